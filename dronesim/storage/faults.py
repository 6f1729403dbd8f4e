"""Errors that no code expected: a disk's refusal is put into words, and anything else into a log."""

import errno
import os
import platform
import secrets
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

from dronesim.storage.atomic import write_atomically
from dronesim.storage.errors import InputError
from dronesim.storage.folders import files_in, user_folder

KEPT_LOGS = 20
_LIBRARIES = (
    "dronesim",
    "numba",
    "numpy",
    "pybullet",
    "pybullet-arm64",
    "pygame-ce",
    "moderngl",
    "imgui-bundle",
    "aioquic",
)
_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_FORBIDDEN = (errno.EROFS, errno.EACCES, errno.EPERM, errno.ENAMETOOLONG)


def as_input_error(error: BaseException) -> InputError | None:
    """The error in words for the pilot, if it is theirs to cure. None for a fault in the program."""
    if isinstance(error, InputError):
        return error
    if isinstance(error, OSError):
        path = os.fsdecode(error.filename) if isinstance(error.filename, str | bytes | os.PathLike) else ""
        if error.errno in _FULL:
            return InputError(path or "the output", f"cannot be written: {error.strerror}")
        if error.errno in _FORBIDDEN and path:
            return InputError(path, f"cannot be used: {error.strerror}")
    return None


def log_folder() -> Path:
    return user_folder() / "logs"


def report(error: BaseException, **facts: str) -> str:
    """Write a log, and return a few words that name it. With nowhere to write, the words say where it happened."""
    from importlib.metadata import PackageNotFoundError, version

    # The arguments are left out: they may hold a room's password, and a log is for passing on.
    lines = [time.strftime("%Y-%m-%d %H:%M:%S %z"), f"{platform.platform()}, Python {sys.version}"]
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            lines.append(f"{library} {version(library)}")
    lines += [*(f"{name}: {fact}" for name, fact in facts.items()), "", "".join(traceback.format_exception(error))]
    summary = traceback.format_exception_only(error)[0].strip().splitlines()[0][:200]
    if path := _write("\n".join(lines).encode(errors="backslashreplace")):
        return f"An unexpected error ({summary}). The details are in {path}"
    places = [f"{Path(frame.filename).name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
    return f"An unexpected error ({summary}) at {' > '.join(places[-4:])}. No log could be written"


def _write(content: bytes) -> Path | None:
    name = f"dronesim-error-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}.log"
    for folder in (log_folder, lambda: Path(tempfile.gettempdir())):
        with suppress(InputError, OSError):
            write_atomically(path := folder() / name, content)
            others = [log for log in files_in(log_folder(), "dronesim-error-*.log") if log != path]
            for old in others[: 1 - KEPT_LOGS]:
                with suppress(OSError):
                    old.unlink()
            return path
    return None
