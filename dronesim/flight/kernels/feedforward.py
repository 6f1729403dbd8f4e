"""Feedforward: how fast the setpoint is moving, in deg/s^2, worked out once a packet by each release's law.

A radio repeats a resting stick, and the laws count those repeats. The game sends only sticks that have changed, so a
packet that is overdue is taken to be a repeat.

Each law gives a value, and the speed and acceleration to remember.
"""

from dronesim.flight.block import FF_4_1, FF_4_3, FF_4_5, FF_2025, Block
from dronesim.flight.jit import stage
from dronesim.flight.kernels.maths import HALF, NOT_DENORMAL, ONE, PER_TICK, TINY, TWO, ZERO, Real, clamp, f4, toward

LATE_TICKS = f4(2)  # Frames are not evenly spaced, so a packet may be this late without counting as a repeat.
NEAR_FULL, AT_FULL = f4(0.95), f4(0.98)  # Shares of the rate at full stick.
SUDDEN = f4(3)  # A move that is this many times the one before.
NOMINAL_LINK = f4(4)  # Ticks. From 2025.12 smoothing takes the time that its factor gives on such a link.

Outcome = tuple[Real, Real, Real]


@stage
def feed_forward(block: Block, lanes: int) -> None:
    law, due, alike = block.ff_law[0], 0, 0
    for i in range(lanes):
        due += _is_due(block, i)
        alike += block.ff_law[i] == law
    # As in `receive`, the usual case for a fleet has no condition. It vectorises only with law and axis as constants.
    if lanes > 1 and due == lanes and alike == lanes and law >= FF_4_5:
        if law == FF_4_5:
            _take_packets(block, lanes, FF_4_5)
        else:
            _take_packets(block, lanes, FF_2025)
        for i in range(lanes):
            _await_packet(block, i)
    elif due:
        for i in range(lanes):
            if _is_due(block, i):
                for axis in range(3):
                    _take_packet(block, axis, i, block.ff_law[i])
                _await_packet(block, i)


@stage
def _is_due(block: Block, i: int) -> bool:
    return bool((block.ff_wait[i] <= ZERO) & (block.link_ticks[i] > ZERO))


@stage
def _await_packet(block: Block, i: int) -> None:
    block.ff_slow_yaw[i] = _slow_yaw(block, i)
    block.ff_wait[i] += block.link_ticks[i] + (LATE_TICKS if block.packet_age[i] == ZERO else ZERO)
    block.ff_interval[i] = block.link_ticks[i]


@stage
def _take_packets(block: Block, lanes: int, law: Real) -> None:
    for i in range(lanes):
        _take_packet(block, 0, i, law)
    for i in range(lanes):
        _take_packet(block, 1, i, law)
    for i in range(lanes):
        _take_packet(block, 2, i, law)


@stage
def _take_packet(block: Block, axis: int, i: int, law: Real) -> None:
    setpoint, x = block.raw_setpoint[axis, i], block.deflection[axis, i]
    link_rate = PER_TICK / block.ff_interval[i]
    raw = (setpoint - block.ff_setpoint[axis, i]) * link_rate
    step = abs(x - block.ff_deflection[axis, i]) * f4(500) * (ONE - block.deadband[axis, i])  # Microseconds.
    mean_step = HALF * (step + block.ff_step[axis, i])
    transition = min(ONE, abs(x) * block.ff_transition[i]) if block.ff_transition[i] > ZERO else ONE

    if law == FF_4_5:
        fade = _jitter_fade(block, i, mean_step) if step < block.ff_jitter[i] else ONE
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
        value, speed, acceleration = _law_4_1(block, axis, i, raw)

    average = block.ff_average[0, i] * value
    for older in range(3):
        kept = block.ff_history[axis, older, i]
        average += block.ff_average[older + 1, i] * kept
        block.ff_history[axis, older, i] = value
        value = kept
    block.raw_ff[axis, i] = _limited(block, axis, i, fade * average) if law == FF_4_5 else fade * average
    block.ff_speed[axis, i], block.ff_acceleration[axis, i] = speed, acceleration
    block.ff_setpoint[axis, i], block.ff_deflection[axis, i], block.ff_step[axis, i] = setpoint, x, step
    block.ff_repeats[axis, i] = min(block.ff_repeats[axis, i] + ONE, TWO) if step == ZERO else ZERO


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
def _law_4_5(block: Block, axis: int, i: int, raw: Real, link_rate: Real, repeat: bool, fade: Real) -> Outcome:
    """4.5: one repeat is bridged at the speed that the stick had, and the move after it is spread over two packets."""
    before, acceleration = block.ff_speed[axis, i], block.ff_acceleration[axis, i]
    resting, blend = block.ff_repeats[axis, i] > ZERO, block.ff_smoothing[i]
    bridged = before + (f4(0.01) * acceleration if _share_of_full(block, axis, i) < NEAR_FULL else ZERO)
    raw = bridged if repeat else raw * (HALF if resting else ONE)
    speed = ZERO if repeat & resting else toward(before, raw, blend)
    acceleration = ZERO if repeat | resting else toward(acceleration, (speed - before) * link_rate, blend)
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
    if (step == ZERO) & (repeats == ZERO):
        value, speed, acceleration = block.raw_ff[axis, i], before, earlier
    elif (step == ZERO) | arriving:
        value, speed, acceleration = ZERO, ZERO, ZERO
    return value, speed, acceleration


@stage
def _law_4_1(block: Block, axis: int, i: int, raw: Real) -> Outcome:
    """4.1 and 4.2: the boost is the speed gained in a packet, less any spike, and the sum is smoothed.

    A repeat that would be an abrupt stop is bridged, and the move after it is spread over two packets.
    """
    before, earlier, repeats = block.ff_speed[axis, i], block.ff_acceleration[axis, i], block.ff_repeats[axis, i]
    share, per_point = _share_of_full(block, axis, i), block.ff_average[0, i]
    gained, repeat = raw - before, (raw == ZERO) & (share < AT_FULL)
    bridging = repeat & (repeats == ZERO) & (abs(gained) > SUDDEN * abs(earlier))
    speed, boost = raw, gained * (per_point if repeats == TWO else ONE)
    if bridging:
        speed, boost = before, earlier
    elif (block.ff_bridged[axis, i] > ZERO) & (not repeat):
        raw, speed, boost = HALF * raw, HALF * raw, HALF * (earlier + gained)
    block.ff_bridged[axis, i] = ONE if bridging else ZERO

    sudden = abs(raw) > SUDDEN * abs(before)
    leaving_full = sudden & (abs(block.ff_setpoint[axis, i]) > NEAR_FULL * block.full_rate[axis, i])
    damping = ONE if leaving_full else ONE / (ONE + block.ff_spike[i] * gained * gained)
    boost *= block.ff_boost[i] * damping * damping if (share < NEAR_FULL) | sudden else ZERO
    centred = min(ONE, abs(block.raw_setpoint[axis, i]) * per_point) if per_point < HALF else ONE  # From 3 points.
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
    return clamp(value, -room, room) if (axis < 2) & (value * setpoint > ZERO) & (block.ff_limit[i] > ZERO) else value


@stage
def capped_feedforward(block: Block, axis: int, i: int) -> Real:
    """Before 4.5, F on roll and pitch is at most what P would give for the rate that is left under a cap."""
    value, setpoint = block.raw_ff[axis, i], block.setpoint[axis, i]
    cap, reach = block.ff_cap[axis, i], block.ff_reach[axis, i]
    capped = clamp(value, -(cap + setpoint) * reach, (cap - setpoint) * reach) if abs(setpoint) <= cap else ZERO
    return capped if (value * setpoint > ZERO) | (block.ff_law[i] == FF_4_1) else value
