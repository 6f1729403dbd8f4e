"""Which of a reader's columns a table's heading names, and in what unit."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from dronesim.storage.quantities import Units, unit_in

_AFTER_WORD = re.compile(r"|[_,]*[(\[](?P<bracketed>.*)[)\]]|(?:[_,/]+(?:in_)?|(?=\W))(?P<bare>.+)")
_LONGEST_HEADING = 100


@dataclass(frozen=True)
class Column:
    """What a reader expects of a column."""

    names: tuple[str, ...] = ()  # Other words for it, in lower case and with underscores.
    units: Units = field(default_factory=dict)
    needs_unit: bool = False  # Under one of those other words: `mass_g` says what 30 means, and `mass` does not.
    low: float = -math.inf  # The bounds only settle what 1.250 means. The reader enforces them.
    high: float = math.inf
    whole: bool = False  # It never has decimals, so its 1.250 is 1250.
    label: bool = False  # It holds names, so its 1.1 says nothing of the decimal mark.


class Heading(NamedTuple):
    """A cell of the header, as a reader understands it."""

    written: str  # For messages.
    name: str  # The reader's name for the column.
    word: str = ""  # The heading without its unit.
    unit: str = ""
    numeric: bool = False  # The reader takes numbers from it.
    under: str = ""  # Its cell in a row of units.


def read_heading(cell: str, columns: Mapping[str, Column]) -> Heading:
    """The column that a heading names: x for `X (ft)`, `x_ft`, `x/ft` and `x in feet`. Others name themselves."""
    written = "_".join(cell.lstrip("# ").lower().split())[:_LONGEST_HEADING]
    if written in columns:
        return Heading(written, written, written, "", not columns[written].label)
    text, nearest = written.replace("-", "_").strip(":*"), Heading(written, written)
    for name, column in columns.items():
        for word in (name, *column.names):
            if text.startswith(word) and (after := _AFTER_WORD.fullmatch(text, len(word))):
                unit = after["bare"] or unit_in((after["bracketed"] or "").replace("_", " "))
                if not unit or unit in column.units:
                    return Heading(written, name, word, unit, not column.label)
                if after["bracketed"]:  # An unknown unit is refused later, but `x_error` is simply another column.
                    nearest = Heading(written, name, word, unit, not column.label)
    return nearest
