"""Logs as CSV: what `blackbox_decode` and Blackbox Explorer write, also after a spreadsheet has saved it again."""

import csv
import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dronesim.lab.blackbox.binary import MAX_HEADER_LINES, choose, is_position
from dronesim.lab.blackbox.frames import MAX_FIELDS
from dronesim.lab.blackbox.log import Header, Log, Summary
from dronesim.storage.atomic import replacing
from dronesim.storage.errors import InputError, quoted
from dronesim.storage.text import MIB, read_text

ROWS_AT_ONCE = 10_000
_HEADING = re.compile(r"([A-Za-z_][\w\[\].]{0,63}?)(?:[\s_]*\((.{1,12})\))?", re.ASCII)
_NAMES = "loopIteration time axisP axisI axisD axisF rcCommand setpoint vbatLatest amperageLatest gyroADC accSmooth"
_SPELLING = {name.lower(): name for name in f"{_NAMES} gyroUnfilt motor eRPM flightModeFlags".split()}
_MODE_BITS = {"ARM": 1, "ANGLE": 2, "HORIZON": 4, "ANGLE_MODE": 1, "HORIZON_MODE": 2, "MAG": 4}
_TIME_UNITS = {"": 1.0, "us": 1.0, "ms": 1e3, "s": 1e6}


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
    lines = read_text(path, limit).split("\n")
    start, delimiter, headings = _find_headings(path, lines)
    header = _header(lines[:start], delimiter) or _header_beside(path)
    body = [line for line in lines[start + 1 :] if line.strip(' \t,;|"')]
    if not body:
        raise InputError(path, "has headings but no rows", f"row {start + 1}")
    if len(headings) > 2 * MAX_FIELDS:
        raise InputError(path, f"has more columns than the limit of {2 * MAX_FIELDS}", f"row {start + 1}")
    wanted = {index: heading for index, heading in enumerate(headings) if heading[0] and not is_position(heading[0])}
    names = [name for name, _ in wanted.values()]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(path, f"the column {repeated[0]} appears twice", f"row {start + 1}")

    blocks = range(0, len(body), ROWS_AT_ONCE)
    values = np.concatenate([_numbers(body[n : n + ROWS_AT_ONCE], delimiter, headings, list(wanted)) for n in blocks])
    # A column of words that we have no use for is left out; a row with a gap in any other column is damage.
    numeric = np.isfinite(values).mean(axis=0) > 0.5
    if not numeric[names.index("time")]:
        cause = f"its rows do not hold a number under each of the {len(headings)} headings"
        raise InputError(
            path, f"{cause}; do not group thousands, and use semicolons with decimal commas", f"row {start + 2}"
        )
    for name in (name for name, ok in zip(names, numeric, strict=True) if not ok):
        if name.partition("[")[0] in _SPELLING.values():
            raise InputError(path, "most of its cells are not plain numbers", f"column {name}")
    sound = (np.abs(values[:, numeric]) < 1e15).all(axis=1)
    columns = {
        name: _as_logged(path, header, name, unit, values[sound, n])
        for n, (name, unit) in enumerate(wanted.values())
        if numeric[n]
    }
    time = np.rint(columns.pop("time")).astype(np.int64)
    if len(back := np.flatnonzero(np.diff(time) < 0)):
        raise InputError(path, f"time runs backwards after {time[back[0]]} us; keep one log in a file, in its order")
    stretches = int(np.count_nonzero(np.diff(sound.astype(int), prepend=1) < 0))
    lost = sum(len(body[n]) + 1 for n in np.flatnonzero(~sound))
    summary = Summary(1, len(time), float(np.ptp(time)) / 1e6 if len(time) else 0.0, 0, stretches, lost)
    whole = {name: np.rint(column).astype(np.int64).astype(np.int32) for name, column in columns.items()}
    return Log(str(path), header, time, whole, choose(str(path), (summary,), number), (summary,))


def _cells(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line[:20_000]], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _find_headings(path: Path, lines: Sequence[str]) -> tuple[int, str, list[tuple[str, str]]]:
    """The line, its delimiter, and each column's name and unit."""
    for index, line in enumerate(lines[:MAX_HEADER_LINES]):
        for delimiter in ",;\t|" if "gyroadc" in line.lower() else "":
            headings = [_heading(cell) for cell in _cells(line, delimiter)]
            if {"time", "gyroADC[0]"} <= {name for name, _ in headings}:
                while not headings[-1][0]:
                    headings.pop()
                return index, delimiter, headings
    cause = "is not a blackbox log: it has neither Betaflight's header nor a row of headings with time and gyroADC[0]"
    raise InputError(path, cause if any(lines) else "is empty")


def _heading(cell: str) -> tuple[str, str]:
    if not (found := _HEADING.fullmatch(cell.lstrip("# "))):
        return "", ""
    stem, bracket, index = found[1].partition("[")
    return _SPELLING.get(stem.lower(), stem) + bracket + index, (found[2] or "").lower()


def _header(lines: Sequence[str], delimiter: str) -> Header:
    rows = (_cells(line, delimiter) for line in lines[:MAX_HEADER_LINES])
    header = Header((row[0], ",".join(filter(None, row[1:]))) for row in rows if len(row) > 1)
    return header if "rollPID" in header else Header()


def _header_beside(path: Path) -> Header:
    """`blackbox_decode --save-headers` writes one."""
    beside = path.with_suffix(".headers.csv")
    return _header(read_text(beside, MIB).split("\n"), ",") if beside.is_file() else Header()


def _numbers(
    lines: Sequence[str], delimiter: str, headings: Sequence[tuple[str, str]], wanted: Sequence[int]
) -> NDArray[np.float64]:
    """NaN stands for whatever is not a number."""
    width, values = len(headings), np.full((len(lines), len(wanted)), np.nan)
    rows = [_cells(line, delimiter) if '"' in line else line.split(delimiter) for line in lines]
    whole = [n for n, row in enumerate(rows) if len(row) >= width and not "".join(row[width:]).strip()]
    if whole:
        columns = list(zip(*(rows[n] for n in whole), strict=False))
        for place, index in enumerate(wanted):
            try:
                values[whole, place] = list(map(float, columns[index]))
            except ValueError:
                read = _modes if headings[index][0] == "flightModeFlags" else _number
                meanings = {cell: read(cell) for cell in set(columns[index])}
                values[whole, place] = [meanings[cell] for cell in columns[index]]
    return values


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan


def _modes(cell: str) -> float:
    """Older releases of the tool put Cleanflight's names on the bits, so that armed reads as ANGLE_MODE."""
    words = cell.strip().upper().split("|")
    return float(sum({_MODE_BITS.get(word, 0) for word in words if word != "MAG" or "ANGLE_MODE" in words}))


def _as_logged(path: Path, header: Header, name: str, unit: str, values: NDArray[np.float64]) -> NDArray[np.float64]:
    one_g = header.number("acc_1G", 2048)
    per_volt = 10 if (header.release or (4, 0)) < (4, 0) else 100
    per_degree = 10 if header.number("blackbox_high_resolution", 0) else 1
    scales = {
        "time": _TIME_UNITS,
        "vbatLatest": {"v": per_volt, "mv": per_volt / 1000},
        "amperageLatest": {"a": 100, "ma": 0.1},
        "gyroADC": {"deg/s": per_degree, "rad/s": math.degrees(per_degree)},
        "accSmooth": {"g": one_g, "m/s/s": one_g / 9.80665},
    }.get(name.partition("[")[0])
    if scales is None or unit in ("", "raw"):
        return values
    if unit not in scales:
        raise InputError(path, f"the unit {quoted(unit)} is not known", f"column {name}")
    return values * scales[unit]
