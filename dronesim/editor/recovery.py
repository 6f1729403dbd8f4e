"""Unsaved work, kept on disk until it is saved or dropped. As JSON, it is quick enough to write between frames."""

import secrets
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec import MsgspecError, Struct, json

from dronesim.course.track import Track
from dronesim.editor.document import Document
from dronesim.storage.atomic import keep_aside, write_atomically
from dronesim.storage.errors import InputError
from dronesim.storage.folders import files_in, user_folder
from dronesim.storage.text import MIB, read_text

EVERY = 3.0  # s.
MAX_BYTES = 32 * MIB


class _Stored(Struct, frozen=True):
    format: Literal[1]
    path: str | None
    track: Track


@dataclass(frozen=True, slots=True)
class Recovered:
    file: Path
    track: Track
    path: Path | None  # Where the track is saved, if it ever was.
    time: float  # Since the epoch.


def recovery_folder() -> Path:
    return user_folder() / "editor" / "recovery"


class Autosave:
    def __init__(self, document: Document, file: Path | None = None) -> None:
        """Watch a document. `file` is the one that it was recovered from."""
        self.file = file or recovery_folder() / f"{secrets.token_hex(6)}.json"
        self._document, self._waited = document, 0.0
        self._seen = document.version
        self._written: int | None = document.version if file else None

    def advance(self, seconds: float) -> None:
        """Autosave when it is due. It keeps out of a frame that has an edit, unless it is long overdue."""
        quiet, self._seen = self._seen == self._document.version, self._document.version
        self._waited += seconds
        if self._waited >= (EVERY if quiet else 2 * EVERY):
            self.write()

    def write(self) -> None:
        """Write the recovery file, or remove it if nothing is unsaved."""
        document, self._waited = self._document, 0.0
        if not document.unsaved:
            self.discard()
        elif self._written != document.version:
            stored = _Stored(1, str(document.path.absolute()) if document.path else None, document.content.track())
            write_atomically(self.file, json.encode(stored, enc_hook=float))
            self._written = document.version

    def discard(self) -> None:
        if self._written is not None:
            forget(self.file)
            self._written = None


def forget(file: Path) -> None:
    with suppress(OSError):
        file.unlink()


def recovered_work() -> tuple[list[Recovered], list[str]]:
    """The recoverable work, newest first, and a word on each file that could not be read."""
    found, troubles = [], []
    for file in files_in(recovery_folder(), "*.json"):
        try:
            stored = json.decode(read_text(file, MAX_BYTES), type=_Stored)
            found.append(
                Recovered(file, stored.track, Path(stored.path) if stored.path else None, file.stat().st_mtime)
            )
        except (InputError, MsgspecError, OSError, RecursionError) as error:
            with suppress(InputError):
                troubles.append(f"Unsaved work could not be read ({error}). It is kept as {keep_aside(file)}")
    return sorted(found, key=lambda work: -work.time), troubles
