"""Undoes what forums, chats and terminals do to a pasted line."""

import re
import unicodedata
from collections.abc import Iterator

from dronesim.storage.text import tidy

MAX_LINE_LENGTH = 1000  # The firmware's own buffer holds 256 characters; the rest of a longer line is no command.

_MARKUP = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\[/?(?:code|quote)[^\]]*\]|</?(?:pre|code|br|p)\s*/?>|\\", re.IGNORECASE)
_FENCE = re.compile(r"^(?:```|~~~)[\w-]*$")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"))
_DASHES = dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2014\u2212"), "-")
_QUOTES = "\"'`\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb"


def clean_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that hold something, with their numbers, and with single spaces between words."""
    for number, raw in enumerate(tidy(text).split("\n"), 1):
        line = " ".join(raw.split())[:MAX_LINE_LENGTH]
        line = _MARKUP.sub("", unicodedata.normalize("NFKC", line).translate(_INVISIBLE | _DASHES))
        line = _FENCE.sub("", line.lstrip(" >|$%"))
        quotes = "" if line.startswith("#$") else _QUOTES  # A preset's title may end in inches.
        if line := " ".join(line.strip(" " + quotes).split()):
            yield number, line
