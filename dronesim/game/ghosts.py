"""Which ghosts the pilot has chosen, and fetching their laps without holding up a frame."""

from collections.abc import Callable, Iterable
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from dronesim.course.track import Track
from dronesim.pilot.racing.skills import Skill
from dronesim.replay import library
from dronesim.replay.ghost import FlownLap, recorded_ghost
from dronesim.replay.header import track_digest
from dronesim.replay.reader import Replay, read_replay
from dronesim.storage.atomic import user_folder_lock
from dronesim.storage.document import merged, write_document
from dronesim.storage.errors import InputError, quoted
from dronesim.storage.folders import is_there, user_folder
from dronesim.storage.jobs import Job, Progress, job_queue
from dronesim.storage.remembered import Warn, recall

GHOSTS_FORMAT = 1
MOST_FILES = 4  # On one track.
FileName = Annotated[str, Meta(pattern=r"^[^/\\\x00]{1,255}\Z")]


class GhostChoices(Struct, frozen=True):
    best: bool = False
    last: bool = False
    skills: Annotated[tuple[Skill, ...], Meta(max_length=len(Skill))] = ()
    files: dict[str, Annotated[tuple[FileName, ...], Meta(max_length=MOST_FILES)]] = {}  # In the library, by track.

    @classmethod
    def load(cls, warn: Warn = lambda _: None) -> "GhostChoices":
        return recall(_path(), cls, GHOSTS_FORMAT, warn, "No ghosts are chosen.") or cls()

    def save(self, before: "GhostChoices | None" = None) -> None:
        """Write the choices. Given what they were changed from, it keeps another window's changes too."""
        with user_folder_lock():
            write_document(_path(), self if before is None else merged(before, self, self.load()), GHOSTS_FORMAT)

    def files_for(self, track: Track) -> list[Path]:
        """The replays chosen as ghosts on a track, without those that have been deleted."""
        names = dict.fromkeys(self.files.get(track_digest(track), ()))
        return [path for name in names if is_there(path := library.folder() / name)]

    def with_file(self, track: Track, path: Path, *, chosen: bool = True) -> "GhostChoices":
        names = [known.name for known in self.files_for(track) if known != path] + ([path.name] if chosen else [])
        if len(names) > MOST_FILES:
            raise InputError(quoted(track.name), f"has {MOST_FILES} replays as ghosts already; take one off first")
        files = self.files | {track_digest(track): tuple(names)}
        return replace(self, files={digest: names for digest, names in files.items() if names})


def _path() -> Path:
    return user_folder() / "ghosts.toml"


def ghost_in(replay: Replay, track: Track) -> FlownLap:
    """The main pilot's best lap. Raises InputError with the reason if it cannot be raced on this track."""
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
class GhostSource:
    key: str
    name: str
    fetch: Callable[[Progress], FlownLap | None]  # None where there is no such lap yet.
    slow: bool = False


class Fetcher:
    """Fetches ghosts' laps in the background. Slow sources have a queue of their own, so no file waits for a search."""

    def __init__(self, sources: Iterable[GhostSource] = ()) -> None:
        self._queues = {slow: job_queue("ghosts") for slow in (False, True)}
        self._jobs: dict[str, Job[FlownLap | None]] = {}
        for source in sources:
            self.want(source)

    def want(self, source: GhostSource) -> None:
        if source.key not in self._jobs:
            self._jobs[source.key] = Job(source.name, lambda job: source.fetch(job.report), self._queues[source.slow])

    def busy(self, source: GhostSource) -> bool:
        return source.key in self._jobs and not self._jobs[source.key].done

    def share(self, source: GhostSource) -> float:
        return self._jobs[source.key].share if source.key in self._jobs else 0.0

    def lap(self, source: GhostSource) -> FlownLap | None:
        """A source's lap; None until it has been fetched, and if it never will be."""
        if (job := self._jobs.get(source.key)) and job.done:
            with suppress(InputError, CancelledError):
                return job.result()
        return None

    def fault(self, source: GhostSource) -> InputError | None:
        error = self._jobs[source.key].error if source.key in self._jobs else None
        return error if isinstance(error, InputError) else None

    def cancel(self) -> None:
        for job in self._jobs.values():
            job.cancel()
        for queue in self._queues.values():
            queue.shutdown(wait=False)
