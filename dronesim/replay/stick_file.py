"""Stick movements from a table with the columns t, roll, pitch, yaw and throttle."""

from pathlib import Path

from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.flight.sticks import Sticks
from dronesim.storage.errors import InputError
from dronesim.storage.headings import Column
from dronesim.storage.quantities import SHARES, TIMES
from dronesim.storage.table import read_table
from dronesim.storage.text import MIB

MAX_STICK_BYTES = 64 * MIB
MAX_SECONDS = 7200
_COLUMNS = {
    "t": Column(("time",), TIMES, low=0, high=MAX_SECONDS),
    **dict.fromkeys(("roll", "pitch", "yaw"), Column(units=SHARES, low=-1, high=1)),
    "throttle": Column(units=SHARES, low=0, high=1),
}


def read_sticks(path: Path) -> list[tuple[int, Sticks]]:
    """Read each row's sticks, and the tick from which they hold. The last row marks the end."""
    table = read_table(path, list(_COLUMNS), MAX_STICK_BYTES, _COLUMNS)
    moves, latest = [], 0.0
    for row in table.rows:
        values = []
        for name, column in _COLUMNS.items():
            values.append(table.number(row, name))
            if not column.low - 1e-6 <= values[-1] <= column.high + 1e-6:
                raise table.error(row, name, f"{values[-1]:g} is not between {column.low} and {column.high}")
        if values[0] < latest - 1e-6:
            raise table.error(row, "t", f"{values[0]:g} is before the row above, at {latest:g}")
        latest = max(latest, values[0])
        moves.append((round(latest * TICKS_PER_SECOND), Sticks(*values[1:])))
    if not moves:
        raise InputError(path, "has no rows under its header")
    return moves
