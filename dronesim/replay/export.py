"""One drone of a replay as a telemetry table."""

import math
from pathlib import Path

import numpy as np

from dronesim.replay.telemetry import COLUMNS, ROW_FORMAT
from dronesim.replay.trace import Trace
from dronesim.storage.atomic import replacing


def write_telemetry(trace: Trace, path: Path, start: float = 0.0, end: float = math.inf) -> int:
    """Write the table and count its rows. Of the two samples at a respawn the first is kept, as in a flight's own."""
    s = trace.samples(start, end)
    columns = (s.t, s.position, s.velocity, s.attitude, s.body_rates, s.rotor_speeds, s.volts, s.amps, s.sticks)
    rows = np.column_stack((*columns, s.armed))[np.diff(s.t, prepend=-1.0) > 0]
    with replacing(path) as stream:
        stream.write(f"{COLUMNS}\n".encode())
        stream.writelines((ROW_FORMAT % tuple(row.tolist())).encode() for row in rows)
    return len(rows)
