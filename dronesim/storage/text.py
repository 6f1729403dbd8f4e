"""Text as editors, terminals and spreadsheets really save it."""

import math
import os
import re
import warnings
from pathlib import Path

from dronesim.storage.errors import InputError
from dronesim.storage.inputs import note_input
from dronesim.storage.warning import InputWarning

MIB = 1 << 20
# Latin-1 is Windows-1252 to a reader, and takes the five bytes that Windows-1252 leaves undefined.
_CODE_PAGES = {"cp1252": "Windows-1252", "latin_1": "Latin-1"}
_WIDE = ("utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be")
# The library's `best()` judges prose: it takes some short tables in valid UTF-8 for Windows-1252, and that for UTF-16.
_RANKS = {"utf_8": 0, "cp1252": 1, "latin_1": 2} | dict.fromkeys(_WIDE, 3)
_LINE_END = re.compile(r"\r\r?\n|\r")


def read_bytes(path: Path, limit: int) -> bytes:
    note_input(path)
    try:
        with path.open("rb") as stream:
            content = stream.read(limit + 1)
    except (OSError, ValueError) as error:
        # Windows calls opening a folder a lack of permission.
        cause = "it is a folder" if os.path.isdir(path) else getattr(error, "strerror", error)  # noqa: PTH112
        raise InputError(path, f"cannot be read: {cause}") from error
    if len(content) > limit:
        raise InputError(path, f"is larger than the limit of {limit / MIB:g} MiB")
    return content


def read_text(path: Path, limit: int) -> str:
    """The file's text with plain line ends, and an `InputWarning` if it is not Unicode. `limit` is in bytes."""
    from charset_normalizer import from_bytes  # Commands that read no file start without it.

    # No threshold, since a table of figures is as messy as text gets. What a file declares is often untrue.
    content = read_bytes(path, limit)
    matches = from_bytes(content, cp_isolation=list(_RANKS), threshold=math.inf, preemptive_behaviour=False)
    for match in sorted(matches, key=lambda match: _RANKS[match.encoding]):
        if "\0" not in (text := tidy(str(match))):
            if page := _CODE_PAGES.get(match.encoding):
                cause = f"is not UTF-8, so it was read as {page}; if names look wrong, save it as UTF-8"
                warnings.warn(InputWarning(path, cause), stacklevel=2)
            return text
    raise InputError(path, "is not a text file, or is damaged")


def tidy(text: str) -> str:
    """Text without byte-order marks, end-of-file padding or foreign line ends."""
    text = text.lstrip("\ufeff").removeprefix("ï»¿").rstrip("\x1a\0")  # The second is UTF-8's mark in a code page.
    return _LINE_END.sub("\n", text) if "\r" in text else text
