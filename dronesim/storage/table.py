"""Tables as spreadsheets in any locale save them."""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from dronesim.storage.errors import InputError, quoted
from dronesim.storage.text import read_text

MAX_TITLE_LINES = 30
_DELIMITERS = ",;\t|"
_PLAIN = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")  # 1,300 is 1.3 in Berlin and 1300 in Boston.
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([, '’]\d{3})+(\.\d*)?"),  # noqa: RUF001
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([. '’]\d{3})+(,\d*)?"),  # noqa: RUF001
}
_COMMENT = re.compile(r"#(?!#*$|[A-Z/0]+[!?]?$)|#$")  # But not a spreadsheet's #N/A, #DIV/0! or ####.
_TYPOGRAPHY = str.maketrans({"\u2212": "-", "\u00a0": " ", "\u202f": " "})


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    path: Path
    columns: dict[str, int]
    rows: list[Row]
    delimiter: str

    def text(self, row: Row, column: str) -> str:
        index = self.columns.get(column, len(row.cells))
        return row.cells[index] if index < len(row.cells) else ""

    def number(self, row: Row, column: str) -> float:
        cell = self.text(row, column).translate(_TYPOGRAPHY)
        if not cell:
            raise self.error(row, column, "is empty; a number is needed")
        marks = self._decimal_marks if _EITHER_WAY.fullmatch(cell) else ".,"
        readings = {value for mark in marks if (value := _read(cell, mark)) is not None}
        if not readings:
            raise self.error(row, column, f"{quoted(cell)} is not a number")
        if len(readings) > 1:
            raise self.error(row, column, f"{quoted(cell)} is ambiguous: the mark may be a decimal or group thousands")
        return readings.pop()

    def error(self, row: Row, column: str, cause: str) -> InputError:
        return InputError(self.path, cause, f"row {row.line}, column {column}")

    @cached_property
    def _decimal_marks(self) -> str:
        """The marks that cells with only one reading use for decimals; failing those, the delimiter's custom."""
        seen: set[str] = set()
        unsure = set()
        for row in self.rows:
            for cell in row.cells:
                if _EITHER_WAY.fullmatch(cell):
                    unsure.add(cell[-4])
                else:
                    seen.update(mark for mark in ".," if mark in cell and _read(cell, mark) is not None)
        if seen:
            return "".join(seen)
        if unsure == {"."}:
            return "."
        return "," if unsure == {","} and self.delimiter == ";" else ".,"


def read_table(path: Path, required: Sequence[str], limit: int) -> Table:
    """The rows under the first line that names all the required columns. `limit` is in bytes."""
    text = read_text(path, limit)
    header_line, delimiter, names = _find_header(path, text, required)
    if repeated := [name for name in required if names.count(name) > 1]:
        raise InputError(path, f"the column {repeated[0]} appears twice", f"row {header_line}")
    width = max(index for index, name in enumerate(names) if name) + 1
    rows = []
    for row in _rows(path, text, delimiter, header_line):
        if any(row.cells[width:]):
            cause = f"has {len(row.cells)} cells under {width} columns"
            hint = "; decimal commas need quotes or semicolons between cells" if delimiter == "," else ""
            raise InputError(path, cause + hint, f"row {row.line}")
        rows.append(row)
    return Table(path, {name: index for index, name in enumerate(names) if name}, rows, delimiter)


def _read(cell: str, mark: str) -> float | None:
    if _GROUPED[mark].fullmatch(cell):
        cell = "".join(c for c in cell if c.isdigit() or c in "+-" + mark)
    elif mark == "," and "." in cell:
        return None
    cell = cell.replace(mark, ".")
    return value if _PLAIN.fullmatch(cell) and math.isfinite(value := float(cell)) else None


def _find_header(path: Path, text: str, required: Sequence[str]) -> tuple[int, str, list[str]]:
    nearest: tuple[list[str], int] = (list(required), 1)
    lines = ((number, line) for number, line in enumerate(io.StringIO(text), 1) if line.strip())
    for number, line in islice(lines, MAX_TITLE_LINES):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            names = ["_".join(cell.strip().lstrip("#").lower().split()) for cell in cells]
            missing = [name for name in required if name not in names]
            if not missing:
                return number, delimiter, names
            if len(missing) < len(nearest[0]):
                nearest = (missing, number)
    if not text.strip():
        raise InputError(path, "is empty")
    raise InputError(path, f"the header has no column named {', '.join(nearest[0])}", f"row {nearest[1]}")


def _rows(path: Path, text: str, delimiter: str, header_line: int) -> Iterator[Row]:
    reader = csv.reader(islice(io.StringIO(text), header_line, None), delimiter=delimiter, skipinitialspace=True)
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            if any(cells) and not _COMMENT.match(cells[0]):
                yield Row(header_line + reader.line_num, cells)
    except csv.Error as error:
        raise InputError(path, str(error), f"row {header_line + reader.line_num}") from error
