"""A whole user folder, as release df2ff7a wrote it, opens with every value in it."""

import hashlib
import json
import shutil
import tomllib

import msgspec
import pytest

from dronesim import Simulation, Sticks, load_drone, load_track
from dronesim.client.flight.ghost_sources import Sources
from dronesim.client.screens.multiplayer.choices import load_names
from dronesim.controls.notices import Notices
from dronesim.controls.profile import Axis, DeviceInfo
from dronesim.controls.store import ProfileStore, keyboard_path, profile_path
from dronesim.course.course import build_course
from dronesim.game.verification import verify
from dronesim.net.address import Address
from dronesim.net.address_book import AddressBook
from dronesim.profile import arena_choices, race_choices
from dronesim.profile.bests import Best, Bests
from dronesim.profile.licence import Licence, Record
from dronesim.profile.settings import SettingsStore
from dronesim.profile.tunes import load_tune
from dronesim.profile.wallet import Wallet
from dronesim.replay import library
from dronesim.replay.reader import read_replay
from dronesim.rules.lessons.judge import Award
from tests.released.layouts import lost

BUILD, TWIN, TRACK = "Zoë's five", "My twin", "Garden loop"
RACE, COMMANDS, HOSTED = (f"20261226-{id_}.dsreplay" for id_ in ("112234-b66751", "112234-9d5e75", "112245-bda1fa"))
RADIO = DeviceInfo("EdgeTX Radiomaster Pocket Joystick", "0300000009120000544f000011010000", 8, 24)
DOCUMENTS = {
    "settings.toml": lambda: SettingsStore(pytest.fail).current,
    "drones/Zoë%27s five.toml": lambda: load_drone(BUILD).build,
    "drones/My twin.toml": lambda: load_drone(TWIN),
    "tunes/Zoë%27s race%2Fday.toml": lambda: load_tune("Zoë's race/day"),
    "tracks/Garden loop.toml": lambda: load_track(TRACK),
    "race.toml": lambda: race_choices.load_choices(pytest.fail),
    "arena.toml": lambda: arena_choices.load_choices(pytest.fail),
    "multiplayer.toml": lambda: load_names(pytest.fail),
}


@pytest.fixture(autouse=True)
def released_home(home, samples):
    """Nothing in it may be found damaged, or vanish."""
    shutil.copytree(samples / "df2ff7a" / "home", home)
    before = set(home.rglob("*"))
    yield
    assert before <= set(home.rglob("*"))
    assert list(home.rglob("*.damaged-*")) == []


def plain(value):
    return msgspec.json.decode(msgspec.json.encode(value))


def stored(path):
    return {key: value for key, value in tomllib.loads(path.read_text(encoding="utf-8")).items() if key != "format"}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_every_value_in_a_document_is_read(name, home):
    assert lost(stored(home / name), plain(DOCUMENTS[name]())) == []


def test_a_change_to_the_settings_keeps_the_rest(home):
    before = stored(home / "settings.toml")
    SettingsStore(pytest.fail).edit("sound", volume=60)
    assert lost(before, stored(home / "settings.toml")) == ["/sound/volume: 35 is now 60"]


def test_the_controller_and_the_keyboard_open_and_save_whole():
    before = stored(profile_path(RADIO)), stored(keyboard_path())
    store = ProfileStore(Notices())
    radio, keyboard = store.load(RADIO), store.load_keyboard()
    assert (radio.calibrated, radio.stick_mode, radio.pitch) == (True, 1, Axis(1, -0.98, 0.01, 0.97, True, 0.02))
    assert keyboard.stick_mode == 3
    store.save(RADIO, radio)
    store.save_keyboard(keyboard)
    assert lost(before, (stored(profile_path(RADIO)), stored(keyboard_path()))) == []


def test_the_saved_server_keeps_its_pin():
    book, server = AddressBook(pytest.fail), Address("127.0.0.1", 5000)
    assert (book.servers, book.pinned(server)) == ([server], "ab" * 32)


@pytest.mark.parametrize("name", [BUILD, TWIN])
def test_the_drones_take_off_from_the_track(name):
    simulation = Simulation(load_drone(name), load_track(TRACK), "angle")
    simulation.step(Sticks(throttle=0.5), 500)
    assert simulation.state.position[2] > 1


def test_credits_parts_and_lessons():
    wallet = Wallet(pytest.fail)
    licence = Licence(wallet, pytest.fail)
    wallet.close()
    assert wallet.credits == 2296
    assert wallet.part_ids == {"wisp-1.2x1x2", *msgspec.structs.astuple(load_drone("trainer").build.parts)}
    assert licence["coordinated-turns"] == Record(Award.GOLD, 0.25, 1, Award.GOLD)
    assert licence["dive-gate"] == Record(Award.BRONZE, 14.5, 1, Award.BRONZE)


@pytest.mark.parametrize(
    ("track", "drone", "times", "medal"),
    [
        (TRACK, BUILD, {"lap": Best(4.002672548346469, RACE), "holeshot-2": Best(10.443988411607412, RACE)}, 2),
        ("split-s", "racer-5", {"lap": Best(9.876)}, 1),
    ],
)
def test_bests_and_medals(track, drone, times, medal):
    bests, wallet = Bests(load_track(track), load_drone(drone), pytest.fail, physics=1), Wallet(pytest.fail)
    assert {measure: bests.get(measure) for measure in times} == times
    assert wallet.earn_with(lambda connection: bests.claim_medal(connection, 0)) == medal
    bests.close()
    wallet.close()


def test_bests_and_medals_show_as_flown_on_older_physics():
    bests = Bests(load_track("split-s"), load_drone("racer-5"), pytest.fail)
    bests.close()
    assert (bests.lap, bests.older) == (None, ({"lap": Best(9.876)}, 1))


def test_the_best_ghost_is_the_record_from_older_physics_until_there_is_a_new_one():
    ghost = Sources(build_course(load_track(TRACK)), load_drone(BUILD)).best.fetch(float)
    assert ghost.time == pytest.approx(4.002672548346469)


def test_verify_cannot_tell_of_a_race_on_older_physics():
    verdict = verify(read_replay(library.folder() / RACE))
    assert verdict.valid is None
    assert "physics version 1" in verdict.reason


def test_the_library_lists_the_replays():
    listed = {one.path.name: (one.error, one.best) for one in library.listing(load_track(TRACK))}
    assert listed == {RACE: ("", True), COMMANDS: ("", False), HOSTED: ("", False)}


@pytest.mark.parametrize("name", [RACE, COMMANDS, HOSTED])
def test_a_replay_reads_as_the_release_read_it_and_is_never_called_false(name, samples):
    released = json.loads((samples / "df2ff7a" / "replays-as-read.json").read_bytes())[name]
    replay = read_replay(library.folder() / name)
    drones = []
    for trace, known in zip(replay.traces, released["drones"], strict=True):
        rows = json.dumps([trace.motion.covering().tolist(), trace.sticks.covering().tolist()])
        assert trace.state_at(trace.end / 2).position == pytest.approx(known.pop("halfway"))
        drones.append(
            {"entrant": trace.entrant, "notes": trace.notes, "laps": [lap.seconds for lap in trace.laps]}
            | {"rows": hashlib.sha256(rows.encode()).hexdigest()}
        )
    now = {"heading": replay.card, "summary": replay.summary, "track": replay.track, "drones": drones}
    assert lost(released, plain(now)) == []
    assert verify(replay).valid is not False
