"""Settings that a log does not state, worked out from what its controller did."""

import numpy as np
from msgspec.structs import replace
from scipy.ndimage import gaussian_filter1d, uniform_filter1d
from scipy.optimize import least_squares

from dronesim.flight.block import TICK
from dronesim.flight.gains import D_SCALE, F_SCALE, I_SCALE, P_SCALE
from dronesim.flight.tune import AxisRates, Gains, Rates, Tune
from dronesim.lab.fit.signals import MIX, Signals
from dronesim.maths import Reals

SMOOTHING_TICKS = 20  # Long beside the controller's filters, whose delays then hardly matter.


def with_inferred_settings(tune: Tune, signals: Signals) -> Tune:
    """The tune, with the props' direction and airmode as the log shows them.

    The header says neither which way the props turn nor whether a switch turned airmode on.
    """
    if signals.duty is not None and "P" in signals.terms:
        asked = sum(term[:, 2] for term in signals.terms.values())
        tune = replace(tune, yaw_motors_reversed=bool(np.dot(signals.duty @ MIX[:, 2], asked) < 0))
    if not tune.airmode and signals.sticks is not None and "I" in signals.terms:
        closed = signals.sticks[:, 3] < 0.005
        tune = replace(tune, airmode=bool(np.count_nonzero(signals.terms["I"][closed].any(axis=1)) > 200))
    return tune


def tune_from_terms(signals: Signals) -> Tune | None:
    """A tune worked out from the logged PID terms.

    Each gain is the slope of its logged term on what it acts on. Filters and the rest keep their defaults.
    """
    if signals.setpoint is None or "P" not in signals.terms:
        return None
    roll, pitch, yaw = (_gains(signals, signals.setpoint[:, axis], axis) for axis in range(3))
    rates = Rates()
    if signals.sticks is not None:
        acro = np.flatnonzero(~signals.levelling)[::20]
        axes = [_rates(signals.sticks[acro, axis], signals.setpoint[acro, axis]) for axis in range(3)]
        rates = Rates(roll=axes[0], pitch=axes[1], yaw=axes[2])
    return Tune(rates=rates, roll=roll, pitch=pitch, yaw=yaw)


def _gains(signals: Signals, setpoint: Reals, axis: int) -> Gains:
    def gain(term: str, cause: Reals, scale: float, most: int = 255, order: int = 0, where: Reals | float = 1) -> int:
        if term not in signals.terms:
            return 0
        effect = _smooth(signals.terms[term][:, axis], order)
        slope = np.sum(where * cause * effect) / max(float(np.sum(where * cause * cause)), 1e-9)
        return int(np.clip(round(slope / scale), 0, most))

    gyro = signals.gyro[:, axis]
    error, turning = _smooth(setpoint - gyro), _smooth(setpoint, order=1)
    # I-term relax holds the integral back while the setpoint moves.
    calm = np.exp(-np.sqrt(np.maximum(uniform_filter1d(turning**2, 100), 0)) / 300) if axis < 2 else np.ones(len(gyro))
    calm = calm * (signals.logged & (np.abs(error) < 50))
    return Gains(
        p=gain("P", error, P_SCALE),
        i=gain("I", error, I_SCALE * (2.5 if axis == 2 else 1), order=1, where=calm),
        d=gain("D", -_smooth(gyro, order=1), D_SCALE),
        f=gain("F", turning, F_SCALE, 2000),
    )


def _smooth(values: Reals, order: int = 0) -> Reals:
    return np.asarray(gaussian_filter1d(values, SMOOTHING_TICKS, order=order) / TICK**order)


def _rates(stick: Reals, setpoint: Reals) -> AxisRates:
    """The ACTUAL rates that come nearest. Where the stick never went, they lean to the defaults."""
    usual, a = AxisRates(), np.abs(stick)
    start = np.array([usual.rc_rate, usual.srate, 30.0])

    def misfit(x: Reals) -> Reals:
        expo = x[2] / 100
        rate = 10 * stick * (x[0] + max(0.0, x[1] - x[0]) * a * (1 - expo + expo * a**4))
        return np.concatenate([rate - setpoint, 0.1 * (x - start)])

    centre, full, expo = least_squares(misfit, start, bounds=([1, 1, 0], [200, 200, 100]), loss="soft_l1").x
    return AxisRates(round(centre), round(full), round(expo))
