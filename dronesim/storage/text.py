"""Text as editors, terminals and spreadsheets really save it."""

import codecs
import os
import re
from pathlib import Path

from dronesim.storage.errors import InputError

MIB = 1 << 20
# UTF-32 first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_LINE_END = re.compile(r"\r\r?\n|\r")


def read_bytes(path: Path, limit: int) -> bytes:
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
    """The file's text with plain line ends. `limit` is in bytes."""
    content = read_bytes(path, limit)
    encoding = _encoding(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding != "utf-8" or content.startswith(codecs.BOM_UTF8):
            raise InputError(path, f"is not valid {encoding.upper()} text", f"byte {error.start}") from error
        text = content.decode("cp1252", errors="replace")
    text = tidy(text)
    if "\0" in text:
        raise InputError(path, "is not a text file")
    return text


def tidy(text: str) -> str:
    """Text without byte-order marks, end-of-file padding or foreign line ends."""
    return _LINE_END.sub("\n", text.lstrip("\ufeff").rstrip("\x1a\0"))


def _encoding(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    # Unmarked UTF-16 shows as a zero in every other byte of plain letters.
    head = content[:512]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) // 4 > min(even, odd) * 4:
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"
