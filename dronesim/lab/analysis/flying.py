"""Finds the part of a log that is free flight: no ground, no crash and no gap."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from dronesim.lab.analysis.traces import Traces
from dronesim.maths import Mask, Reals, first_to_last

# All guesses, which part flying from the rest in the real logs that the tests read.
OPEN_THROTTLE, LIFTING_SHARE, IDLING_SHARE = 0.08, 0.7, 0.4  # The two shares are of the flight's usual throttle.
SURELY_LIFTING, STILL_DEG_S, KNOCK_DEG_S = 0.25, 5.0, 150.0


@dataclass(frozen=True, slots=True, eq=False)
class Airtime:
    """Which samples are free flight, and how many seconds went to what."""

    flying: Mask
    seconds: float
    ground_seconds: float
    crash_seconds: float
    gap_seconds: float


def airtime_of(traces: Traces) -> Airtime:
    turning = uniform_filter1d(traces.gyro, _samples(traces, 0.02), axis=0)
    airborne, knocked = _airborne(traces, turning), _knocked(traces, turning)
    flying = traces.logged & airborne & ~knocked
    ground, crashes = traces.logged & ~airborne, traces.logged & airborne & knocked
    gaps = float(np.diff(traces.seconds)[~traces.logged[:-1]].clip(0).sum())
    seconds, on_ground, crashing = (float(mask.sum() / traces.rate) for mask in (flying, ground, crashes))
    return Airtime(flying, seconds, on_ground, crashing, gaps)


def _samples(traces: Traces, seconds: float) -> int:
    return 2 * round(seconds * traces.rate / 2) + 1


def _airborne(traces: Traces, turning: Reals) -> Mask:
    """From the first lift-off to the last landing, less the time spent idling and still between two hops."""
    if (throttle := traces.throttle) is None:
        return np.ones(len(turning), bool)
    if not (opened := throttle > OPEN_THROTTLE).any():
        return opened
    usual = float(np.median(throttle[opened]))
    lifting = throttle > min(LIFTING_SHARE * usual, SURELY_LIFTING)
    still = (throttle < IDLING_SHARE * usual) & (np.abs(turning).max(axis=1) < STILL_DEG_S)
    standing = maximum_filter1d(minimum_filter1d(still, _samples(traces, 1.0)), _samples(traces, 1.6))
    return np.asarray(first_to_last(lifting) & ~standing)


def _knocked(traces: Traces, turning: Reals) -> Mask:
    """The samples around a turn far beyond anything lately asked for."""
    if traces.setpoint is None:
        return np.zeros(len(turning), bool)
    size = _samples(traces, 0.3)
    low = minimum_filter1d(traces.setpoint, size, axis=0, origin=size * 2 // 5)
    high = maximum_filter1d(traces.setpoint, size, axis=0, origin=size * 2 // 5)
    slack = KNOCK_DEG_S + 0.75 * (high - low)
    knock = ((turning < low - slack) | (turning > high + slack)).any(axis=1)
    if not traces.setpoint_logged:
        knock &= ~traces.levelling
    return np.asarray(maximum_filter1d(knock, _samples(traces, 0.8)))
