"""Which ghosts the pilot has chosen, and fetching their laps without holding up a frame."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from dronesim.course.track import Track
from dronesim.game.background import CalledOffError, giving_way
from dronesim.game.headless import Progress
from dronesim.pilot.racing.skills import Skill
from dronesim.replay import library
from dronesim.replay.ghost import FlownLap, recorded_ghost
from dronesim.replay.header import track_digest
from dronesim.replay.reader import Replay, read_replay
from dronesim.storage.atomic import user_folder_lock
from dronesim.storage.document import merged, write_document
from dronesim.storage.errors import InputError, quoted
from dronesim.storage.folders import is_there, user_folder
from dronesim.storage.remembered import Warn, recall

GHOSTS_FORMAT = 1
MOST_FILES = 4  # On one track.
FileName = Annotated[str, Meta(pattern=r"^[^/\\\x00]{1,255}\Z")]


class Choices(Struct, frozen=True):
    best: bool = False
    last: bool = False
    skills: Annotated[tuple[Skill, ...], Meta(max_length=len(Skill))] = ()
    files: dict[str, Annotated[tuple[FileName, ...], Meta(max_length=MOST_FILES)]] = {}  # In the library, by track.

    @classmethod
    def load(cls, warn: Warn = str) -> "Choices":
        return recall(_path(), cls, GHOSTS_FORMAT, warn, "No ghosts are chosen.") or cls()

    def save(self, before: "Choices | None" = None) -> None:
        """Given what these were changed from, it keeps another window's changes too."""
        with user_folder_lock():
            write_document(_path(), self if before is None else merged(before, self, self.load()), GHOSTS_FORMAT)

    def files_for(self, track: Track) -> list[Path]:
        """Without those that have been deleted."""
        names = dict.fromkeys(self.files.get(track_digest(track), ()))
        return [path for name in names if is_there(path := library.folder() / name)]

    def with_file(self, track: Track, path: Path, *, chosen: bool = True) -> "Choices":
        names = [known.name for known in self.files_for(track) if known != path] + [path.name] * chosen
        if len(names) > MOST_FILES:
            raise InputError(quoted(track.name), f"has {MOST_FILES} replays as ghosts already; take one off first")
        files = self.files | {track_digest(track): tuple(names)}
        return replace(self, files={digest: names for digest, names in files.items() if names})


def _path() -> Path:
    return user_folder() / "ghosts.toml"


def ghost_in(replay: Replay, track: Track) -> FlownLap:
    """The main pilot's best lap, or the reason why it cannot be raced on this track."""
    if track_digest(replay.track) != track_digest(track):
        if replay.track.name == track.name:
            cause = f"was flown on another layout of {quoted(track.name)}: its gates, scenery or wind differ"
        else:
            cause = f"was flown on {quoted(replay.track.name)}, and this track is {quoted(track.name)}"
        raise InputError(replay.source, cause)
    if (lap := recorded_ghost(replay.traces[0], track)) is None:
        raise InputError(replay.source, "holds no whole lap to race against")
    return lap


def adopt(path: Path, track: Track) -> Path:
    """Check a replay as a ghost, and give its place in the library, copying it there if need be."""
    ghost_in(read_replay(path), track)
    return (
        library.folder() / path.name if path.resolve().parent == library.folder().resolve() else library.take_in(path)
    )


@dataclass(frozen=True, slots=True)
class Source:
    key: str
    name: str
    fetch: Callable[[Progress], FlownLap | None]  # None where there is no such lap yet.
    slow: bool = False


class Fetcher:
    """Slow sources have a thread of their own, so that a file never waits for a search."""

    def __init__(self, sources: Iterable[Source] = ()) -> None:
        self._threads = {slow: ThreadPoolExecutor(1, "ghosts") for slow in (False, True)}
        self._futures: dict[str, Future[FlownLap | None]] = {}
        self._shares: dict[str, float] = {}
        self._called_off = False
        for source in sources:
            self.want(source)

    def want(self, source: Source) -> None:
        if source.key not in self._futures:
            self._futures[source.key] = self._threads[source.slow].submit(self._fetch, source)

    def busy(self, source: Source) -> bool:
        return source.key in self._futures and not self._futures[source.key].done()

    def share(self, source: Source) -> float:
        return self._shares.get(source.key, 0.0)

    def lap(self, source: Source) -> FlownLap | None:
        """None until it is there, and if it never will be."""
        if (future := self._futures.get(source.key)) and future.done():
            with suppress(InputError):
                return future.result()
        return None

    def fault(self, source: Source) -> InputError | None:
        future = self._futures.get(source.key)
        error = future.exception() if future and future.done() else None
        return error if isinstance(error, InputError) else None

    def call_off(self) -> None:
        """An AI's plan that is complete stays in the cache."""
        self._called_off = True
        for threads in self._threads.values():
            threads.shutdown(wait=False)

    def _fetch(self, source: Source) -> FlownLap | None:
        def progress(share: float) -> None:
            if self._called_off:
                raise CalledOffError
            self._shares[source.key] = share

        with suppress(CalledOffError), giving_way():
            progress(0.0)
            return source.fetch(progress)
        return None
