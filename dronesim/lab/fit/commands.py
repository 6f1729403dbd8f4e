"""All that the controller makes of the sticks before it looks at the gyro: as logged, or else by our own receiver."""

import numpy as np
from msgspec.structs import replace

from dronesim.flight.block import new_blocks
from dronesim.flight.gains import F_SCALE, equip, reset
from dronesim.flight.rates import rate_deg_s, throttle_floor
from dronesim.flight.tune import Rates, ThrottleLimit, Tune
from dronesim.garage.files import load_drone
from dronesim.lab.blackbox.units import RAW_STICKS_FROM
from dronesim.lab.fit.kernels import listen
from dronesim.lab.fit.signals import Signals
from dronesim.maths import Reals
from dronesim.storage.errors import InputError

SETPOINT, FEEDFORWARD, THROTTLE = slice(0, 3), slice(3, 6), 6  # deg/s, deg/s^2 and 0..1.
USUAL_LINK = 4  # Ticks between packets.
FIRST_FLOOR = Rates()  # No header has `min_check`. What a tune has above this one's acts on the logged stick.


def commands_of(source: str, signals: Signals, tune: Tune) -> Reals:
    """A log's commands, with a row for each tick."""
    setpoint, throttle, feedforward = signals.setpoint, signals.throttle, signals.terms.get("F")
    if tune.thrust_linear and tune.firmware < (4, 3) and signals.sticks is not None:
        throttle = None  # It is logged as `thrust_linear` has bent it, which our mixer would do again.
    if feedforward is not None:
        feedforward = feedforward / np.array([F_SCALE * gains.f or np.inf for gains in tune.gains], np.float64)
    if setpoint is None or throttle is None or feedforward is None:
        ours, unsmoothed = _received(source, signals, tune)
        if setpoint is not None and np.abs(setpoint - unsmoothed).mean() < 0.25 * np.abs(setpoint - ours[:, :3]).mean():
            # Some tools work the setpoint out from the sticks, so that it lacks the smoothing.
            setpoint, throttle = np.where(signals.levelling[:, None], setpoint, ours[:, SETPOINT]), None
        setpoint = ours[:, SETPOINT] if setpoint is None else setpoint
        throttle = ours[:, THROTTLE] if throttle is None else throttle
        feedforward = ours[:, FEEDFORWARD] * ~signals.levelling[:, None] if feedforward is None else feedforward
    # The replay takes a throttle of exactly 0 for a closed stick, which rests the I-terms of a quad without airmode.
    closed = throttle < 0.005 if signals.sticks is None else signals.sticks[:, 3] < 0.005
    throttle = np.where(closed & (throttle < 0.02), 0.0, np.maximum(throttle, 1e-4))
    return np.column_stack([np.clip(setpoint, -2000, 2000), np.clip(feedforward, -1e6, 1e6), throttle])


def _received(source: str, signals: Signals, tune: Tune) -> tuple[Reals, Reals]:
    """The commands, and the setpoints before smoothing."""
    # The logged sticks have been through the dead bands and the throttle's curve.
    rates = replace(tune.rates, deadband=0, yaw_deadband=0, thr_mid=50, thr_expo=0, thr_hover=None)
    sticks = signals.sticks
    smoothed = sticks is None or tune.firmware < RAW_STICKS_FROM
    if sticks is None:
        if signals.setpoint is None or signals.throttle is None:
            cause = (
                "has no setpoints or sticks that move; turn on Setpoint among the fields of Betaflight's Blackbox tab"
            )
            raise InputError(source, cause)
        travel = np.linspace(-1, 1, 401)
        curves = ([rate_deg_s(rates, axis, stick) for stick in travel] for axis in range(3))
        deflections = [np.interp(asked, curve, travel) for asked, curve in zip(signals.setpoint.T, curves, strict=True)]
        sticks = np.column_stack([*deflections, signals.throttle])
        rates = replace(rates, min_check=FIRST_FLOOR.min_check, throttle_limit_type=ThrottleLimit.OFF)
    if smoothed:  # Cut into packets again, each from the middle of its time.
        sticks = sticks.take(np.arange(len(sticks)) // USUAL_LINK * USUAL_LINK + USUAL_LINK // 2, axis=0, mode="clip")
    floor, blocks = throttle_floor(FIRST_FLOOR), new_blocks(1)
    equip(blocks[0], 0, load_drone("racer-5"), replace(tune, rates=rates))
    if smoothed:
        blocks["smoothing_floor"] = 1e6
    reset(blocks[0], 0, 0.0)
    out = np.empty((len(sticks), 10))
    listen(blocks, np.ascontiguousarray(sticks * (1, 1, -1, 1 - floor) + (0, 0, 0, floor)), out)
    return out[:, :7], out[:, 7:]
