"""Tables as spreadsheets in any locale save them, and the rules by which their cells become numbers."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from dronesim.storage.errors import InputError, quoted, suggest
from dronesim.storage.headings import Column, Heading, read_heading
from dronesim.storage.quantities import SHARES, DecimalMarks, marks_in, readings, split_quantity
from dronesim.storage.rows import Row, Sheet, open_sheet

__all__ = ["Row", "Table", "read_table", "table_of"]

_USUAL_MARK = {",": ".", ";": ","}  # Spreadsheets turn to semicolons where the comma is the decimal mark.
_FINE_UNIT = 0.01  # In millimetres or centimetres, thousands are as likely as thousandths.
_DIGITS = b"0123456789- \n"
_ANY = Column()


@dataclass(frozen=True)
class Table:
    """Rows whose cells are asked for by the name of their column."""

    path: Path
    columns: dict[str, int]
    rows: list[Row]
    delimiter: str
    headings: Mapping[str, Heading] = field(default_factory=dict)
    expected: Mapping[str, Column] = field(default_factory=dict)

    def text(self, row: Row, column: str) -> str:
        index = self.columns.get(column, len(row.cells))
        return row.cells[index] if index < len(row.cells) else ""

    def number(self, row: Row, column: str, assumed: float = 1.0) -> float:
        """A cell's value in the reader's unit. `assumed` is the size of its unit, if it and its heading name none."""
        if not (cell := self.text(row, column)):
            raise self.error(row, column, "is empty; a number is needed")
        units = self.expected.get(column, _ANY).units
        figures, unit = split_quantity(cell)
        if not (found := readings(figures)) or (unit and unit not in units):
            hint = f"; for its unit, {suggest(unit, units)}" if found and units and unit.isalpha() else ""
            raise self.error(row, column, f"{quoted(cell)} is not a number{hint}")
        size = units[unit] if unit else self._heading_sizes.get(column)
        if size is None and self._lacks_unit(column, assumed) and any(found.values()):
            raise self.error(row, column, f"{quoted(cell)} has no unit; name one in the heading")
        return self._choose(row, column, found, size or assumed)

    def numbers(self, rows: Sequence[Row], column: str, cells: Sequence[str]) -> list[float]:
        """A column's cells in those rows by the same rules, in bulk and in its heading's unit. NaN for no number."""
        text = "\n".join(cells)
        mark = min(self._marks.decimal) if ("." in text or "," in text) and len(self._marks.decimal) == 1 else ""
        if not text.encode().translate(None, _DIGITS + mark.encode()):
            with suppress(ValueError):
                return list(map(float, [cell.replace(",", ".") for cell in cells] if mark == "," else cells))
        meanings = {}
        for cell, row in zip(cells, rows, strict=True):
            if cell not in meanings:
                figures, unit = split_quantity(cell)
                found = readings(figures) if unit in ("", self.headings[column].unit) else {}
                meanings[cell] = self._choose(row, column, found, 1.0) if found else math.nan
        return [meanings[cell] for cell in cells]

    def unit_size(self, column: str) -> float:
        """The size of the unit that the column's heading names, or that its cells agree on; otherwise 1."""
        sizes = self._cell_sizes[column]
        return self._heading_sizes.get(column) or (min(sizes) if len(sizes) == 1 else 1.0)

    def error(self, row: Row, column: str, cause: str) -> InputError:
        return InputError(self.path, cause, f"row {row.line}, column {self._written(column)}")

    def _choose(self, row: Row, column: str, found: dict[str, float], size: float) -> float:
        """One of a cell's readings: by the table's other numbers, then the column's bounds, then the delimiter."""
        if len(found) == 1 or found["."] == found[","]:
            return size * next(iter(found.values()))
        if len(self._marks.decimal) == 1:
            return size * found[min(self._marks.decimal)]
        expected = self.expected.get(column, _ANY)
        decimal, grouped = sorted((size * value for value in found.values()), key=abs)
        if len(possible := [value for value in (decimal, grouped) if expected.low <= value <= expected.high]) == 1:
            return possible[0]
        if not self._marks.decimal:
            if expected.whole:
                return grouped
            if size > _FINE_UNIT and self._marks.doubtful == {_USUAL_MARK.get(self.delimiter)}:
                return decimal
        figures = split_quantity(self.text(row, column))[0]
        cause = f"{quoted(figures)} is ambiguous: the mark may be a decimal or group thousands"
        raise self.error(row, column, f"{cause}; write {figures[:-4]}{figures[-3:]} or {figures}0")

    def _lacks_unit(self, column: str, assumed: float) -> bool:
        """Whether a bare number is in doubt. Among 20 ft and 40 ft, 30 may not be metres; but 0.5 is just 50%."""
        expected = self.expected.get(column, _ANY)
        if not expected.units or expected.units is SHARES:
            return False
        return bool(self._cell_sizes[column] - {assumed}) or (expected.needs_unit and self._written(column) != column)

    def _written(self, column: str) -> str:
        return self.headings[column].written if column in self.headings else column

    @cached_property
    def _heading_sizes(self) -> dict[str, float]:
        sizes = {}
        for column, heading in self.headings.items():
            if (units := self.expected.get(column, _ANY).units) and (unit := heading.unit or heading.under):
                if unit not in units:
                    cause = f"the unit {quoted(unit)} is not known; {suggest(unit, units)}"
                    raise InputError(self.path, cause, f"column {heading.written}")
                sizes[column] = units[unit]
        return sizes

    @cached_property
    def _cell_sizes(self) -> dict[str, set[float]]:
        sizes = {}
        for column, expected in self.expected.items():
            cells = {cell for row in self.rows if not (cell := self.text(row, column))[-1:].isdigit()}
            sizes[column] = {expected.units[unit] for _, unit in map(split_quantity, cells) if unit in expected.units}
        return sizes

    @cached_property
    def _marks(self) -> DecimalMarks:
        labels = {index for name, index in self.columns.items() if self.expected.get(name, _ANY).label}
        cells = {cell for row in self.rows for index, cell in enumerate(row.cells) if index not in labels}
        return marks_in(cells)


def read_table(path: Path, required: Sequence[str], limit: int, columns: Mapping[str, Column] | None = None) -> Table:
    """The rows under the first line that names all the required columns. `limit` is in bytes."""
    expected = dict.fromkeys(required, _ANY) | dict(columns or {})
    sheet = open_sheet(path, required, limit, partial(read_heading, columns=expected))
    width, rows = len(sheet.headings), []
    for row in sheet.rows():
        if not row.cells:
            raise InputError(path, 'a double quote (") opens a cell and is not closed', f"row {row.line}")
        cells = [cell.strip() for cell in row.cells]
        if any(cells[width:]):
            cause = f"has {len(cells)} cells under {width} columns"
            hint = "; decimal commas need quotes or semicolons between cells" if sheet.delimiter == "," else ""
            raise InputError(path, cause + hint, f"row {row.line}")
        if any(cells):
            rows.append(Row(row.line, cells))
    return table_of(sheet, rows, expected, required)


def table_of(sheet: Sheet, rows: list[Row], expected: Mapping[str, Column], required: Sequence[str] = ()) -> Table:
    """A table of some of a sheet's rows. The first heading for a column counts, but `t` goes before `time`."""
    columns: dict[str, int] = {}
    seen = set()
    for index, heading in enumerate(sheet.headings):
        if heading.name in expected:
            # A sheet may well give z in both metres and feet.
            meaning = heading.word, expected[heading.name].units.get(heading.unit or heading.under, 1.0)
            if meaning in seen:
                raise InputError(sheet.path, f"the column {heading.word} appears twice", f"row {sheet.header_line}")
            seen.add(meaning)
        if (heading.name and heading.name not in columns) or heading.written in required:
            columns[heading.name] = index
        elif heading.name in expected:  # It stays in view, so that a reader can say what it left out.
            columns[f"{heading.written} (column {index + 1})"] = index
    headings = {name: sheet.headings[index] for name, index in columns.items()}
    return Table(sheet.path, columns, rows, sheet.delimiter, headings, expected)
