"""What a log's raw numbers stand for."""

import numpy as np

from dronesim.lab.blackbox.log import Header
from dronesim.maths import Reals

LEVELLING_MODES = 0b110  # Of `flightModeFlags`.
RAW_STICKS_FROM = (4, 3)  # Before, the logged sticks were already smoothed.


def resolution(header: Header) -> float:
    """What one count of the gyro, the setpoints or the sticks is worth."""
    return 0.1 if header.number("blackbox_high_resolution", 0) else 1.0


def gyro_scale(header: Header) -> float:
    """deg/s for each count, written as the bits of a float. It is 1 in all but the oldest logs."""
    try:
        scale = float(np.array(int(header.get("gyro_scale", ""), 16), np.uint32).view(np.float32))
    except (ValueError, OverflowError):
        return 1.0
    return scale if 1e-3 < scale < 10 else 1.0


def stick_positions(commands: Reals) -> Reals:
    """The four `rcCommand` fields as deflections -1..1 and a throttle 0..1."""
    throttle = commands[:, 3] * (10 if commands[:, 3].max() < 900 else 1)  # High resolution has not always covered it.
    return np.column_stack([np.clip(commands[:, :3] / 500, -1, 1), np.clip(throttle / 1000 - 1, 0, 1)])
