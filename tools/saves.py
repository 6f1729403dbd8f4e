"""One of every kind of save, for trying a disk that refuses them. The tests and `check_disk.py` share them.

Each takes a number, which makes one save differ from the last, and somewhere to send what the pilot is told.
"""

import hashlib
from collections.abc import Callable

from dronesim import Sticks, load_drone, load_track
from dronesim.client.flight.recording import Recording
from dronesim.controls.keyboard import KeyLayout
from dronesim.controls.layouts import known_profile
from dronesim.controls.notices import Notices
from dronesim.controls.profile import DeviceInfo
from dronesim.controls.store import ProfileStore
from dronesim.course.saving import save_track, user_track_path
from dronesim.editor import edits
from dronesim.editor.document import Document
from dronesim.editor.recovery import Autosave, recovery_folder
from dronesim.flight.tune import Gains, Tune
from dronesim.game.flight import Flight
from dronesim.game.modes.free_flight import FreeFlight
from dronesim.game.solo import SoloSession
from dronesim.garage.catalogue import load_catalogue, shipped_parts
from dronesim.garage.draft import Draft, set_aside
from dronesim.lab.tune.checkpoint import AxisSearch, Checkpoint, checkpoint_path, save_checkpoint
from dronesim.net.address import Address
from dronesim.net.address_book import AddressBook
from dronesim.net.identity import own_identity
from dronesim.net.messages import Results
from dronesim.net.results import save_results
from dronesim.profile.bests import LAP, Bests
from dronesim.profile.race_choices import RaceChoices, save_choices
from dronesim.profile.settings import SettingsStore
from dronesim.profile.tunes import store_tune
from dronesim.profile.wallet import Wallet
from dronesim.rules.standings import Standing
from dronesim.storage.errors import InputError
from dronesim.storage.folders import user_folder

Tell = Callable[[str], object]


class _Told(Notices):
    def __init__(self, tell: Tell) -> None:
        super().__init__()
        self._tell = tell

    def post(self, text: str, topic: str = "") -> None:
        self._tell(text)


def _controller(n: int, tell: Tell) -> None:
    info = DeviceInfo(f"Radio {n}", axes=8)
    ProfileStore(_Told(tell)).save(info, known_profile(info))


def _draft(n: int) -> Draft:
    draft = Draft.open("trainer", load_catalogue())
    draft.tilt_camera(30 + n)
    return draft


def _purchase(n: int, tell: Tell) -> None:
    wallet = Wallet(tell)
    try:
        wallet.buy(min(wallet.missing(shipped_parts().values()), key=lambda part: part.price))
    finally:
        wallet.close()


def _earnings(n: int, tell: Tell) -> None:
    wallet = Wallet(tell)
    wallet.earn(n)
    wallet.close()


def _best(n: int, tell: Tell) -> None:
    bests = Bests(load_track("split-s"), load_drone("racer-5"), tell)
    bests.offer(LAP, 60 - n)
    bests.close()


def _document(n: int) -> Document:
    document = Document(load_track("split-s"))
    document.do(edits.set_details(document.content, "Laps", laps=10 + n))
    return document


def _autosave(n: int, tell: Tell) -> None:
    document = _document(n)
    autosave = Autosave(document, recovery_folder() / "a.json")
    document.do(edits.set_details(document.content, "Name", name="Mine"))
    autosave.write()


def _replay(n: int, tell: Tell) -> None:
    with Flight(load_drone("racer-5"), load_track("split-s")) as flight, SoloSession(FreeFlight(), flight) as session:
        recording = Recording(_Told(tell), session)
        recording.update()
        flight.step(Sticks(throttle=0.5), 1200)
        recording.close()


def _results(n: int, tell: Tell) -> None:
    save_results(user_folder() / "results", "Club", None, Results(n, n, (Standing("Ada", 1),), ()), 1e9)


def _checkpoint(n: int, tell: Tell) -> None:
    row = (0.0, 0.0, 0.0, 0.0)
    axis = AxisSearch(row, (row, row, row, row), Gains(45, 80, 30, 120), 1.0)
    save_checkpoint(checkpoint_path(load_drone("racer-5"), 14), Checkpoint(n, (axis, axis, axis)))


SAVES: dict[str, Callable[[int, Tell], object]] = {
    "settings": lambda n, tell: SettingsStore(tell).edit("chosen", track=f"track-{n}"),
    "race choices": lambda n, tell: save_choices(RaceChoices(laps=n), tell),
    "controller": _controller,
    "keyboard": lambda n, tell: ProfileStore(_Told(tell)).save_keyboard(KeyLayout(stick_mode=n)),
    "tune": lambda n, _: store_tune("Mine", Tune(tpa_rate=n)),
    "build": lambda n, _: _draft(n).save(f"Mine {n}"),
    "draft": lambda n, _: set_aside(_draft(n)),
    "purchase": _purchase,
    "earnings": _earnings,
    "best lap": _best,
    "track": lambda n, _: save_track(_document(n).content.track(), user_track_path("Mine")),
    "autosave": _autosave,
    "replay": _replay,
    "results": _results,
    "tuner's checkpoint": _checkpoint,
    "certificate": lambda n, _: own_identity(user_folder() / "network" / f"server-{n}.pem"),
    "address book": lambda n, tell: AddressBook(tell).pin(Address("127.0.0.1", n), "ab" * 32),
}


def attempt(kind: str, n: int) -> list[str]:
    """What the pilot is told. The game and the commands both show an `InputError`."""
    told: list[str] = []
    try:
        SAVES[kind](n, told.append)
    except InputError as error:
        told.append(str(error))
    return told


def contents() -> dict[str, str]:
    """A digest of every file in the user folder."""
    files = (path for path in user_folder().rglob("*") if path.is_file())
    return {str(path): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
