"""Writes that leave either the old file or the whole new one."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from dronesim.storage.errors import InputError
from dronesim.storage.folders import is_there

_IN_USE = (5, 32)  # Windows' ERROR_ACCESS_DENIED and ERROR_SHARING_VIOLATION.
_WAITS = (0.005, 0.02, 0.05, 0.1, 0.3)  # s. A guess at how long a virus scanner holds a small file.


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` if the block ends without an error."""
    draft = path.parent / f".{secrets.token_hex(6)}.tmp"
    try:
        if path.is_dir():
            raise InputError(path, "cannot be written: it is a folder")
        if path.exists() and not path.is_file():  # A pipe or a device is written to, never replaced.
            with path.open("wb") as stream:
                yield stream
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        _move(draft, path)
    except OSError as error:
        raise InputError(path, f"cannot be written: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_atomically(path: Path, content: bytes) -> None:
    with replacing(path) as stream:
        stream.write(content)


def keep_aside(path: Path) -> Path:
    """Move a file that cannot be read to a name of its own, and return that."""
    aside = next(p for n in count(1) if not is_there(p := path.with_name(f"{path.name}.damaged-{n}")))
    try:
        return _move(path, aside)
    except OSError as error:
        raise InputError(path, f"is damaged and cannot be moved aside: {error.strerror or error}") from error


def _move(source: Path, target: Path) -> Path:
    """Windows refuses while another program has either file open, as scanners and indexers do for a moment."""
    for wait in _WAITS:
        try:
            return source.replace(target)
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
        time.sleep(wait)
    return source.replace(target)
