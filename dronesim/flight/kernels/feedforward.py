"""Feedforward: how fast the setpoint is moving, in deg/s^2, worked out once a packet by each release's law.

A radio repeats a resting stick, and the laws count those repeats. The game sends only sticks that have changed, so a
packet that is overdue is taken to be a repeat.

Each law gives a value, and the speed and acceleration to remember.
"""

import numpy as np

from dronesim.flight.block import FF_4_1, FF_4_3, FF_4_5, FF_2025, Block
from dronesim.flight.jit import stage
from dronesim.flight.kernels.maths import (
    HALF,
    NOT_DENORMAL,
    ONE,
    PER_TICK,
    TINY,
    TWO,
    ZERO,
    Flag,
    Real,
    clamp,
    f4,
    one_if,
    set_where,
    toward,
)
from dronesim.flight.simd import anywhere, where

LATE_TICKS = f4(2)  # Frames are not evenly spaced, so a packet may be this late without counting as a repeat.
NEAR_FULL, AT_FULL = f4(0.95), f4(0.98)  # Shares of the rate at full stick.
SUDDEN = f4(3)  # A move that is this many times the one before.
NOMINAL_LINK = f4(4)  # Ticks. From 2025.12 smoothing takes the time that its factor gives on such a link.

Outcome = tuple[Real, Real, Real]


@stage
def feed_forward(block: Block, lanes: int) -> None:
    for i in range(lanes):
        due = (block.ff_wait[i] <= ZERO) & (block.link_ticks[i] > ZERO)
        if not anywhere(due):
            continue
        for law in (FF_4_1, FF_4_3, FF_4_5, FF_2025):
            taking = due & (block.ff_law[i] == law)
            if anywhere(taking):
                for axis in range(3):
                    _take_packet(block, axis, i, law, taking)
        wait = block.link_ticks[i] + where(block.packet_age[i] == ZERO, LATE_TICKS, ZERO)
        set_where(due, block.ff_slow_yaw, i, _slow_yaw(block, i))
        set_where(due, block.ff_wait, i, block.ff_wait[i] + wait)
        set_where(due, block.ff_interval, i, block.link_ticks[i])


@stage
def _take_packet(block: Block, axis: int, i: int, law: np.float32, taking: Flag) -> None:
    setpoint, x = block.raw_setpoint[axis, i], block.deflection[axis, i]
    link_rate = PER_TICK / block.ff_interval[i]
    raw = (setpoint - block.ff_setpoint[axis, i]) * link_rate
    step = abs(x - block.ff_deflection[axis, i]) * f4(500) * (ONE - block.deadband[axis, i])  # Microseconds.
    mean_step = HALF * (step + block.ff_step[axis, i])
    transition = where(block.ff_transition[i] > ZERO, min(ONE, abs(x) * block.ff_transition[i]), ONE)

    if law == FF_4_5:
        fade = where(step < block.ff_jitter[i], _jitter_fade(block, i, mean_step), ONE)
        value, speed, acceleration = _law_4_5(block, axis, i, raw, link_rate, step == ZERO, fade)
        value *= transition
    elif law == FF_2025:
        fade = ONE
        value, speed, acceleration = _law_2025(block, axis, i, raw, link_rate, mean_step)
        value *= transition
    elif law == FF_4_3:
        fade = transition
        value, speed, acceleration = _law_4_3(block, axis, i, raw, link_rate, step)
    else:
        fade = transition
        value, speed, acceleration = _law_4_1(block, axis, i, raw, taking)

    average = block.ff_average[0, i] * value
    for older in range(3):
        kept = block.ff_history[axis, older, i]
        average += block.ff_average[older + 1, i] * kept
        set_where(taking, block.ff_history, (axis, older, i), value)
        value = kept
    at = axis, i
    set_where(taking, block.raw_ff, at, _limited(block, axis, i, fade * average) if law == FF_4_5 else fade * average)
    set_where(taking, block.ff_speed, at, speed)
    set_where(taking, block.ff_acceleration, at, acceleration)
    set_where(taking, block.ff_setpoint, at, setpoint)
    set_where(taking, block.ff_deflection, at, x)
    set_where(taking, block.ff_step, at, step)
    set_where(taking, block.ff_repeats, at, where(step == ZERO, min(block.ff_repeats[at] + ONE, TWO), ZERO))


@stage
def _law_2025(block: Block, axis: int, i: int, raw: Real, link_rate: Real, mean_step: Real) -> Outcome:
    """From 2025.12, as with a CRSF receiver: a repeat is a packet like any other, and yaw has a hold for a boost."""
    share = block.link_ticks[i] * block.ff_smoothing[i]
    blend = share / (share + NOMINAL_LINK * (ONE - block.ff_smoothing[i]))
    speed = toward(block.ff_speed[axis, i], raw + NOT_DENORMAL, blend)
    gained = toward(block.ff_acceleration[axis, i], speed - block.ff_speed[axis, i] + NOT_DENORMAL, blend)
    fade = min(ONE, (mean_step + ONE) / (block.ff_jitter[i] + ONE))
    tilting = _limited(block, axis, i, fade * (speed + block.ff_boost[i] * gained * link_rate))
    turning = fade * speed + block.ff_yaw_hold[0, i] * (block.raw_setpoint[2, i] - _slow_yaw(block, i))
    return tilting if axis < 2 else turning, speed, gained


@stage
def _slow_yaw(block: Block, i: int) -> Real:
    blend = block.ff_interval[i] / (block.ff_interval[i] + block.ff_yaw_hold[1, i])
    return toward(block.ff_slow_yaw[i], block.raw_setpoint[2, i] + NOT_DENORMAL, blend)


@stage
def _law_4_5(block: Block, axis: int, i: int, raw: Real, link_rate: Real, repeat: Flag, fade: Real) -> Outcome:
    """4.5: one repeat is bridged at the speed that the stick had, and the move after it is spread over two packets."""
    before, acceleration = block.ff_speed[axis, i], block.ff_acceleration[axis, i]
    resting, blend = block.ff_repeats[axis, i] > ZERO, block.ff_smoothing[i]
    bridged = before + where(_share_of_full(block, axis, i) < NEAR_FULL, f4(0.01) * acceleration, ZERO)
    raw = where(repeat, bridged, raw * where(resting, HALF, ONE))
    speed = where(repeat & resting, ZERO, toward(before, raw, blend))
    acceleration = where(repeat | resting, ZERO, toward(acceleration, (speed - before) * link_rate, blend))
    return speed + fade * block.ff_boost[i] * acceleration, speed, acceleration


@stage
def _law_4_3(block: Block, axis: int, i: int, raw: Real, link_rate: Real, step: Real) -> Outcome:
    """4.3 and 4.4: one repeat changes nothing, and a stick that is arriving at its end gives no feedforward."""
    before, earlier, repeats = block.ff_speed[axis, i], block.ff_acceleration[axis, i], block.ff_repeats[axis, i]
    fade, blend = _jitter_fade(block, i, step), block.ff_smoothing[i]
    speed = toward(before, raw / (ONE + repeats), blend)
    acceleration = fade * toward(earlier, (speed - before) * link_rate, blend)
    value = fade * (speed + block.ff_boost[i] * acceleration)
    arriving = (_share_of_full(block, axis, i) > NEAR_FULL) & (abs(raw) < SUDDEN * abs(before))
    first_repeat, stopped = (step == ZERO) & (repeats == ZERO), (step == ZERO) | arriving
    return (
        where(first_repeat, block.raw_ff[axis, i], where(stopped, ZERO, value)),
        where(first_repeat, before, where(stopped, ZERO, speed)),
        where(first_repeat, earlier, where(stopped, ZERO, acceleration)),
    )


@stage
def _law_4_1(block: Block, axis: int, i: int, raw: Real, taking: Flag) -> Outcome:
    """4.1 and 4.2: the boost is the speed gained in a packet, less any spike, and the sum is smoothed.

    A repeat that would be an abrupt stop is bridged, and the move after it is spread over two packets.
    """
    before, earlier, repeats = block.ff_speed[axis, i], block.ff_acceleration[axis, i], block.ff_repeats[axis, i]
    share, per_point = _share_of_full(block, axis, i), block.ff_average[0, i]
    gained, repeat = raw - before, (raw == ZERO) & (share < AT_FULL)
    bridging = repeat & (repeats == ZERO) & (abs(gained) > SUDDEN * abs(earlier))
    spreading = (block.ff_bridged[axis, i] > ZERO) & ~repeat
    raw = where(spreading, HALF * raw, raw)
    speed = where(bridging, before, raw)
    boost = where(spreading, HALF * (earlier + gained), gained * where(repeats == TWO, per_point, ONE))
    boost = where(bridging, earlier, boost)
    set_where(taking, block.ff_bridged, (axis, i), one_if(bridging))

    sudden = abs(raw) > SUDDEN * abs(before)
    leaving_full = sudden & (abs(block.ff_setpoint[axis, i]) > NEAR_FULL * block.full_rate[axis, i])
    damping = where(leaving_full, ONE, ONE / (ONE + block.ff_spike[i] * gained * gained))
    boost *= where((share < NEAR_FULL) | sudden, block.ff_boost[i] * damping * damping, ZERO)
    centred = where(per_point < HALF, min(ONE, abs(block.raw_setpoint[axis, i]) * per_point), ONE)  # From 3 points.
    value = toward(block.ff_history[axis, 0, i], centred * (speed + boost) + NOT_DENORMAL, block.ff_smoothing[i])
    return value, raw, gained


@stage
def _share_of_full(block: Block, axis: int, i: int) -> Real:
    return abs(block.raw_setpoint[axis, i]) / block.full_rate[axis, i]


@stage
def _jitter_fade(block: Block, i: int, step: Real) -> Real:
    shortfall = max(ZERO, ONE - step / max(block.ff_jitter[i], TINY))
    return ONE - shortfall * shortfall


@stage
def _limited(block: Block, axis: int, i: int, value: Real) -> Real:
    """From 4.5, feedforward on roll and pitch gives way as the setpoint nears its full rate."""
    setpoint = block.raw_setpoint[axis, i]
    room = block.ff_limit[i] * max(ZERO, block.full_rate[axis, i] - abs(setpoint))
    limited = (axis < 2) & (value * setpoint > ZERO) & (block.ff_limit[i] > ZERO)
    return where(limited, clamp(value, -room, room), value)


@stage
def capped_feedforward(block: Block, axis: int, i: int) -> Real:
    """Before 4.5, F on roll and pitch is at most what P would give for the rate that is left under a cap."""
    value, setpoint = block.raw_ff[axis, i], block.setpoint[axis, i]
    cap, reach = block.ff_cap[axis, i], block.ff_reach[axis, i]
    capped = where(abs(setpoint) <= cap, clamp(value, -(cap + setpoint) * reach, (cap - setpoint) * reach), ZERO)
    return where((value * setpoint > ZERO) | (block.ff_law[i] == FF_4_1), capped, value)
