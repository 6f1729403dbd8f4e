"""Logs as CSV: what `blackbox_decode` and Blackbox Explorer write, also after a spreadsheet has saved it again."""

import math
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress, islice, takewhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dronesim.lab.blackbox.binary import MAX_HEADER_LINES, choose, is_position
from dronesim.lab.blackbox.frames import MAX_FIELDS
from dronesim.lab.blackbox.header_gaps import header_faults
from dronesim.lab.blackbox.log import Header, Log, LogSummary
from dronesim.storage.atomic import replacing
from dronesim.storage.errors import InputError, quoted
from dronesim.storage.headings import Column, Heading
from dronesim.storage.quantities import CURRENTS, TIMES, TURN_RATES, VOLTAGES, counted_in, unit_in
from dronesim.storage.rows import MissingColumnsError, Row, Sheet, cells_of, open_sheet
from dronesim.storage.table import Table, table_of
from dronesim.storage.text import MIB, read_text
from dronesim.storage.warning import InputWarning

ROWS_AT_ONCE = 10_000
_HEADING = re.compile(r"([A-Za-z_][\w\[\].]{0,63}?)(?:[\s_]*\((.{1,12})\)|\s+\[(\D{1,12})\])?", re.ASCII)
_WHOLE = re.compile(r" *-?[0-9]+ *")
_NAMES = "loopIteration time axisP axisI axisD axisF rcCommand setpoint vbatLatest amperageLatest gyroADC accSmooth"
_SPELLING = {name.lower(): name for name in f"{_NAMES} gyroUnfilt motor eRPM flightModeFlags".split()}
_MODE_BITS = {"ARM": 1, "ANGLE": 2, "HORIZON": 4, "ANGLE_MODE": 1, "HORIZON_MODE": 2, "MAG": 4}
_MICROSECONDS = counted_in(TIMES, "us")


def write_csv(log: Log, path: Path, progress: Callable[[float], object] = lambda share: None) -> None:
    """In `blackbox_decode`'s layout, with every value as logged."""
    columns = list(log.columns.items())
    columns.insert(int("loopIteration" in log.columns), ("time (us)", log.time_us))  # type: ignore[arg-type]
    row = ", ".join(["%d"] * len(columns)) + "\n"
    with replacing(path) as stream:
        stream.write((", ".join(name for name, _ in columns) + "\n").encode())
        for first in range(0, len(log.time_us), ROWS_AT_ONCE):
            block = np.stack([values[first : first + ROWS_AT_ONCE] for _, values in columns], axis=1)
            stream.write((row * len(block) % tuple(block.ravel().tolist())).encode())
            progress(first / len(log.time_us))


def read_csv(path: Path, limit: int, number: int | None = None) -> Log:
    sheet = _open(path, limit)
    header, place = _header(sheet.title()) or _header_beside(path), f"row {sheet.header_line}"
    if len(sheet.headings) > 2 * MAX_FIELDS:
        raise InputError(path, f"has more columns than the limit of {2 * MAX_FIELDS}", place)
    blocks = _blocks(sheet.rows())
    if not (first := next(blocks, [])):
        raise InputError(path, "has headings but no rows", place)
    wanted = {each.name: each for each in sheet.headings if each.numeric}
    names, width = list(wanted), len(sheet.headings)
    # The first block shows which mark is the decimal one.
    expected = {name: _expected(each) for name, each in wanted.items()}
    table = table_of(sheet, [row for row in first if _is_complete(row, width)], expected)

    lines, parts = list[int](), []
    for block in chain([first], blocks):
        lines += [row.line for row in block]
        parts.append(_numbers(table, block, width))
    values = np.concatenate(parts)
    # A column of words that we have no use for is left out; a row with a gap in any other column is damage.
    numeric = np.isfinite(values).mean(axis=0) > 0.5
    if not numeric[names.index("time")]:
        cause = f"its rows do not hold a number under each of the {width} headings"
        hint = "a number with a comma in it needs quotes, or semicolons between cells"
        raise InputError(path, f"{cause}; {hint}", f"row {lines[0]}")
    for name in (name for name, ok in zip(names, numeric, strict=True) if not ok):
        if name.partition("[")[0] in _SPELLING.values():
            raise InputError(path, "most of its cells are not plain numbers", f"column {name}")
    sound = (np.abs(values[:, numeric]) < 1e15).all(axis=1)
    columns = {
        name: _as_logged(path, header, wanted[name], values[sound, n]) for n, name in enumerate(names) if numeric[n]
    }
    time = np.rint(columns.pop("time")).astype(np.int64)
    if len(back := np.flatnonzero(np.diff(time) < 0)):
        raise InputError(path, f"time runs backwards after {time[back[0]]} us; keep one log in a file, in its order")
    stretches = int(np.count_nonzero(np.diff(sound.astype(int), prepend=1) < 0))
    lost = sum(len(sheet.lines[lines[n] - 1]) + 1 for n in np.flatnonzero(~sound))
    summary = LogSummary(1, len(time), float(np.ptp(time)) / 1e6 if len(time) else 0.0, 0, stretches, lost)
    summary = replace(summary, header_faults=header_faults(header))
    whole = {name: np.rint(column).astype(np.int64).astype(np.int32) for name, column in columns.items()}
    return Log(str(path), header, time, whole, choose(str(path), (summary,), number), (summary,))


def _open(path: Path, limit: int) -> Sheet:
    try:
        return open_sheet(path, ("time", "gyroADC[0]"), limit, _heading, MAX_HEADER_LINES)
    except MissingColumnsError:
        cause = "it has neither Betaflight's header nor a row of headings with time and gyroADC[0]"
        raise InputError(path, f"is not a blackbox log: {cause}") from None


def _heading(cell: str) -> Heading:
    if not (found := _HEADING.fullmatch(cell.lstrip("# "))):
        return Heading(cell, "")
    stem, bracket, index = found[1].partition("[")
    name = _SPELLING.get(stem.lower(), stem) + bracket + index
    return Heading(name, name, name, unit_in(found[2] or found[3] or ""), numeric=not is_position(name))


def _header(rows: Iterable[list[str]]) -> Header:
    """The rows of names and values, which are in the column that has `rollPID`."""
    rows = list(rows)
    at = next((n for row in rows for n, cell in enumerate(row) if cell.lower() == "rollpid"), None)
    if at is None:
        return Header()
    # Where a list lost its quotes, its numbers fill the next cells. Words there are somebody's remarks.
    return Header(
        (row[at], ",".join([row[at + 1], *takewhile(_WHOLE.fullmatch, row[at + 2 :])]))
        for row in rows
        if len(row) > at + 1
    )


def _header_beside(path: Path) -> Header:
    """`blackbox_decode --save-headers` writes one."""
    beside = path.with_suffix(".headers.csv")
    lines = read_text(beside, MIB).split("\n")[:MAX_HEADER_LINES] if beside.is_file() else []
    return _header(cells_of(line, ",") for line in lines) or _header(cells_of(line, ";") for line in lines)


def _blocks(rows: Iterator[Row]) -> Iterator[list[Row]]:
    while block := list(islice(rows, ROWS_AT_ONCE)):
        yield block


def _expected(heading: Heading) -> Column:
    """What a column may hold. The firmware logs whole numbers, and no quad reaches 1,000 of a large unit."""
    unit = heading.unit or heading.under
    if unit in ("", "raw", "flags") or _MICROSECONDS.get(unit) == 1:
        return Column(whole=True)
    return Column(low=-999, high=999) if unit in ("v", "a", "g", "m/s/s", "rad/s") else Column()


def _is_complete(row: Row, width: int) -> bool:
    return len(row.cells) == width or (len(row.cells) > width and not "".join(row.cells[width:]).strip())


def _numbers(table: Table, block: Sequence[Row], width: int) -> NDArray[np.float64]:
    """The expected columns of a block of rows. NaN stands for whatever is not a number."""
    values = np.full((len(block), len(table.expected)), np.nan)
    complete = np.array([_is_complete(row, width) for row in block])
    if rows := list(compress(block, complete)):
        columns = list(zip(*(row.cells for row in rows), strict=False))
        for place, name in enumerate(table.expected):
            cells = columns[table.columns[name]]
            numbers = table.numbers(rows, name, cells)
            if name == "flightModeFlags":
                modes = {cell: _modes(cell) for cell in set(cells)}
                numbers = [modes[cell] if math.isnan(n) else n for cell, n in zip(cells, numbers, strict=True)]
            values[complete, place] = numbers
    return values


def _modes(cell: str) -> float:
    """Older releases of the tool put Cleanflight's names on the bits, so that armed reads as ANGLE_MODE."""
    words = [word.strip() for word in cell.upper().split("|")]
    return float(sum({_MODE_BITS.get(word, 0) for word in words if word != "MAG" or "ANGLE_MODE" in words}))


def _as_logged(path: Path, header: Header, heading: Heading, values: NDArray[np.float64]) -> NDArray[np.float64]:
    one_g = header.number("acc_1G", 2048)
    per_volt = 10 if (header.release or (4, 0)) < (4, 0) else 100
    per_degree = 10 if header.number("blackbox_high_resolution", 0) else 1
    units, scale = {
        "time": (_MICROSECONDS, 1),
        "vbatLatest": (VOLTAGES, per_volt),
        "amperageLatest": (CURRENTS, 100),
        "gyroADC": (TURN_RATES, per_degree),
        "accSmooth": ({"g": 1.0} | dict.fromkeys(("m/s/s", "m/s2", "m/s^2", "m/s²"), 1 / 9.80665), one_g),
    }.get(heading.name.partition("[")[0], ({}, 1))
    unit, place = heading.unit or heading.under, f"column {heading.name}"
    if not units or unit in ("", "raw"):
        return values
    if heading.unit and unit not in units:
        raise InputError(path, f"the unit {quoted(unit)} is not known", place)
    # A row of units is added by hand, often over values as logged: 1653 under V is in hundredths of a volt.
    as_logged = scale > 1 and units.get(unit) == 1 and not (values % 1).any()
    if not heading.unit and (unit not in units or as_logged):
        cause = f"is read as the firmware logs it, although the row of units says {quoted(unit)}"
        warnings.warn(InputWarning(path, cause, place), stacklevel=1)
        return values
    return values * (units[unit] * scale)
