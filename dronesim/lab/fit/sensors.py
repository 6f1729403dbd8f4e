"""Checks each of a log's sensors against the others, and drops one that cannot be right.

The gyro and the motor commands are what the quad flew by, so they are trusted. The bars are guesses, set far from what
any sound sensor gives.
"""

from dataclasses import replace

import numpy as np
from scipy.ndimage import uniform_filter1d

from dronesim.flight.airframe import FULL_CELL_VOLTS, GRAVITY
from dronesim.lab.fit.motion import attitudes, mean_pushes
from dronesim.lab.fit.signals import Signals
from dronesim.lab.fit.size import cells_of, could_be_cells
from dronesim.maths import Mask, Reals

QUICK, SLOW = 100, 1500  # Ticks. Between these a sensor follows the motors, and neither vibration nor airspeed matters.
THROTTLE_MOVES = 0.015  # RMS duty in that band. With less, nothing can be checked against it.
GRAVITY_RANGE = (0.65, 1.45)  # Of g.


def checked_sensors(signals: Signals, duty: Reals, flying: Mask, cells: int | None) -> tuple[Signals, list[str]]:
    """The signals without the sensors that lie, and a note on each. `duty` is the motors' mean."""
    notes = []
    if signals.acceleration is not None and (fault := _accelerometer_fault(signals, duty, flying)):
        signals = replace(signals, acceleration=None)
        notes.append(f"The accelerometer was left out: {fault}.")
    if signals.volts is not None and (fault := _voltage_fault(signals.volts, duty, flying, cells)):
        signals = replace(signals, volts=None)
        notes.append(f"The battery voltage was left out: {fault}.")
    if signals.rotor_speed is not None and (fault := _rotor_fault(signals.rotor_speed, signals.duty, flying)):
        signals = replace(signals, rotor_speed=None)
        notes.append(f"The rotor speeds were left out: {fault}.")
    return signals, notes


def from_a_full_pack(signals: Signals, cells: int) -> tuple[Signals, list[str]]:
    """The signals with the voltage scaled so that the log's best is a full pack, and a note if that is a large change.

    A simulated flight starts on a full pack, and the twin should then fly as the quad did at its own start. This also
    takes out the error of the meter, which few pilots calibrate, and the extra voltage of LiHV cells.
    """
    assert signals.volts is not None
    best = float(uniform_filter1d(signals.volts, QUICK, mode="nearest").max()) / cells
    note = f"The log began at {best:.2f} V a cell. The twin flies on a full pack as the quad did on that one."
    scaled = replace(signals, volts=signals.volts * FULL_CELL_VOLTS / best)
    return scaled, [note] if abs(best / FULL_CELL_VOLTS - 1) > 0.04 else []


def _accelerometer_fault(signals: Signals, duty: Reals, flying: Mask) -> str | None:
    assert signals.acceleration is not None
    lift = signals.acceleration[:, 2] / GRAVITY
    if (likeness := _likeness(duty, lift, flying)) is not None and likeness < 0.4:
        high = flying & (duty >= np.percentile(duty[flying], 98))
        return f"it does not follow the motors, and reads {np.median(lift[high]):.2f} g at the highest throttle"
    held_up = np.median(mean_pushes(attitudes(signals.gyro), signals.acceleration, flying)) / GRAVITY
    if not GRAVITY_RANGE[0] < held_up < GRAVITY_RANGE[1]:
        return f"turned by the gyro, it makes gravity {held_up:.2f} g"
    return None


def _voltage_fault(volts: Reals, duty: Reals, flying: Mask, cells: int | None) -> str | None:
    low, high = np.percentile(volts[flying], (10, 98))
    if cells and not could_be_cells(high, cells):
        return f"{high:.1f} V is not that of a {cells}S pack. If the meter is right, it is {cells_of(high)}S"
    if low < 0.55 * high:
        return f"it swings between {low:.1f} and {high:.1f} V, which no pack does"
    if (likeness := _likeness(duty, volts, flying)) is not None and likeness > 0.3:
        return "it rises with the throttle, where a pack sags"
    return None


def _rotor_fault(speeds: Reals, duties: Reals | None, flying: Mask) -> str | None:
    usual = np.median(speeds[flying], axis=0)
    for rotor, speed in enumerate(speeds.T):
        if not 0.6 * np.median(usual) < usual[rotor] < 1.6 * np.median(usual):
            return f"motor {rotor + 1} reads far from the other three"
        likeness = None if duties is None else _likeness(duties[:, rotor], speed, flying)
        if likeness is not None and likeness < 0.6:
            return f"motor {rotor + 1}'s does not follow its command"
    return None


def _likeness(duty: Reals, reading: Reals, flying: Mask) -> float | None:
    """The correlation of their quick changes, or None where the duty hardly changes."""
    moves, changes = ((uniform_filter1d(x, QUICK) - uniform_filter1d(x, SLOW))[flying] for x in (duty, reading))
    if moves.std() < THROTTLE_MOVES:
        return None
    return float(np.mean((moves - moves.mean()) * changes) / (moves.std() * max(changes.std(), 1e-9)))
