"""From sticks to smoothed setpoints, throttle and feedforward."""

from dronesim.flight.block import THROTTLE_SEGMENTS, Block
from dronesim.flight.jit import stage
from dronesim.flight.kernels.maths import HALF, ONE, PER_TICK, TWO, ZERO, Real, clamp, f4, pt1_blend, toward

FASTEST_LINK, USUAL_LINK, SLOWEST_LINK = f4(2), f4(4), f4(42)  # Ticks between packets: 500, 250 and 24 Hz.
BOOST_BLEND = pt1_blend(15)
SEGMENTS = f4(THROTTLE_SEGMENTS)
NOT_DENORMAL = f4(1e-18)  # Filters that decay to exactly zero pass through numbers that some processors crawl on.


@stage
def shape_stick(x: Real, curve: tuple[Real, ...]) -> Real:
    """deg/s for a deflection. All five rate types are this one rational curve with different coefficients."""
    c0, c1, c2, c3, c5, d1, d3, limit = curve
    a = abs(x)
    rise = c0 + a * (c1 + a * (c2 + a * (c3 + a * a * c5)))
    return min(max(x * rise / min(max(ONE - a * (d1 + a * a * d3), f4(0.01)), ONE), -limit), limit)


@stage
def receive(block: Block, lanes: int) -> None:
    """Take in `block.sticks`. Sticks that have not changed are no packet, so calling this again changes nothing."""
    packets = 0
    for i in range(lanes):
        packets += _is_new(block, i)
    # Storing to only some lanes of a vector is many times slower than to all, so the usual case has no condition.
    if lanes > 1 and packets == lanes:
        for axis in range(3):
            for i in range(lanes):
                _receive_axis(block, axis, i)
        for i in range(lanes):
            _receive_throttle(block, i)
        for i in range(lanes):
            _measure_link(block, i)
    elif packets:
        for i in range(lanes):
            if _is_new(block, i):
                for axis in range(3):
                    _receive_axis(block, axis, i)
                _receive_throttle(block, i)
                _measure_link(block, i)


@stage
def _is_new(block: Block, i: int) -> bool:
    change = ZERO
    for channel in range(4):
        change += abs(block.sticks[channel, i] - block.packet[channel, i])
    return bool((change > ZERO) | (block.link_ticks[i] == ZERO))


@stage
def _receive_axis(block: Block, axis: int, i: int) -> None:
    stick = block.sticks[axis, i] * (-ONE if axis == 2 else ONE)  # Nose right is a negative turn about z.
    band = block.deadband[axis, i]
    x = (stick - clamp(stick, -band, band)) / (ONE - band)
    c = block.rate_curve
    curve = (
        c[axis, 0, i], c[axis, 1, i], c[axis, 2, i], c[axis, 3, i],
        c[axis, 4, i], c[axis, 5, i], c[axis, 6, i], c[axis, 7, i],
    )  # fmt: skip
    setpoint = shape_stick(x, curve)
    _feed_forward(block, axis, i, x, setpoint)
    block.deflection[axis, i] = x
    block.raw_setpoint[axis, i] = setpoint


@stage
def _feed_forward(block: Block, axis: int, i: int, x: Real, setpoint: Real) -> None:
    link = block.link_ticks[i] if block.link_ticks[i] > ZERO else USUAL_LINK
    age = block.packet_age[i]
    moving = (age > ZERO) & (age <= min(f4(3) * link + f4(8), SLOWEST_LINK))
    memory = ONE if moving else ZERO  # After a rest, the packets in between would have emptied the filters.
    link_rate = PER_TICK / (max(age, FASTEST_LINK) if moving else link)

    before = memory * block.ff_speed[axis, i]
    speed = toward(before, (setpoint - block.raw_setpoint[axis, i]) * link_rate, block.ff_smoothing[i])
    acceleration = toward(memory * block.ff_acceleration[axis, i], (speed - before) * link_rate, block.ff_smoothing[i])
    block.ff_speed[axis, i] = speed
    block.ff_acceleration[axis, i] = acceleration

    step = abs(x - block.deflection[axis, i])
    jitter = max(ZERO, ONE - HALF * (step + memory * block.ff_step[axis, i]) * block.ff_jitter[i])
    block.ff_step[axis, i] = step
    fade = ONE - jitter * jitter
    fade *= min(ONE, abs(x) * block.ff_transition[i]) if block.ff_transition[i] > ZERO else ONE
    value = fade * (speed + block.ff_boost[i] * acceleration)
    room = block.ff_limit[i] * max(ZERO, block.full_rate[axis, i] - abs(setpoint))
    limited = (axis < 2) & (value * setpoint > ZERO) & (block.ff_limit[i] > ZERO)
    fade *= min(ONE, room / (abs(value) + ONE)) if limited else ONE
    value = clamp(value, -room, room) if limited else value

    # A radio repeats a resting stick, and those packets take the boost back. We get none, so this is their sum.
    lingering = ONE / block.ff_smoothing[i] - ONE
    boost = block.ff_boost[i] * (acceleration * lingering - speed * link_rate)
    block.closing_ff[axis, i] = fade * (speed * lingering + boost)

    average = block.ff_average[0, i] * value
    for older in range(3):
        kept = memory * block.ff_history[axis, older, i]
        average += block.ff_average[older + 1, i] * kept
        block.ff_history[axis, older, i] = value
        value = kept
    block.raw_ff[axis, i] = average


@stage
def _receive_throttle(block: Block, i: int) -> None:
    floor = block.throttle_floor[i]
    travel = (block.sticks[3, i] - floor) / (ONE - floor) * SEGMENTS
    throttle = block.throttle_curve[0, i]
    for segment in range(THROTTLE_SEGMENTS):
        throttle += block.throttle_curve[segment + 1, i] * clamp(travel - f4(segment), ZERO, ONE)
    throttle = min(throttle, block.throttle_cap[i])
    block.raw_throttle[i] = throttle
    placed = ONE if block.link_ticks[i] == ZERO else ZERO  # A drone just placed has had this throttle all along.
    for n in range(3):
        block.throttle_stages[n, i] = toward(block.throttle_stages[n, i], throttle, placed)
    block.throttle_slow[i] = toward(block.throttle_slow[i], throttle, placed)
    block.last_throttle[i] = toward(block.last_throttle[i], throttle, placed)


@stage
def _measure_link(block: Block, i: int) -> None:
    """Smoothing follows the rate at which sticks arrive, as the firmware's follows the radio link."""
    link = block.link_ticks[i] if block.link_ticks[i] > ZERO else USUAL_LINK
    age = block.packet_age[i]
    if (age > ZERO) & (age <= SLOWEST_LINK):  # A longer gap is a resting thumb, not a slow link.
        link = toward(link, max(age, FASTEST_LINK), HALF if age < link else f4(0.2))
    z = max(block.smoothing_ratio[i] / link, f4(0.185))  # Never under 15 Hz.
    block.stick_blend[i] = z / (ONE + z)
    block.link_ticks[i] = link
    block.packet_age[i] = ZERO
    for channel in range(4):
        block.packet[channel, i] = block.sticks[channel, i]


@stage
def smooth_sticks(block: Block, lanes: int) -> None:
    for i in range(lanes):
        age, due, blend = block.packet_age[i], block.link_ticks[i] + TWO, block.stick_blend[i]
        fresh = ONE if age < due else ZERO
        closing = (ONE if age < TWO * due else ZERO) - fresh
        for axis in range(3):
            setpoint = block.raw_setpoint[axis, i] + NOT_DENORMAL
            feedforward = NOT_DENORMAL + fresh * block.raw_ff[axis, i] + closing * block.closing_ff[axis, i]
            for n in range(3):
                setpoint = toward(block.setpoint_stages[axis, n, i], setpoint, blend)
                block.setpoint_stages[axis, n, i] = setpoint
                feedforward = toward(block.ff_stages[axis, n, i], feedforward, blend)
                block.ff_stages[axis, n, i] = feedforward
            block.setpoint[axis, i] = setpoint
            block.feedforward[axis, i] = feedforward
    for i in range(lanes):
        throttle = block.raw_throttle[i] + NOT_DENORMAL
        for n in range(3):
            throttle = toward(block.throttle_stages[n, i], throttle, block.stick_blend[i])
            block.throttle_stages[n, i] = throttle
        slow = toward(block.throttle_slow[i], throttle, BOOST_BLEND)
        block.throttle_slow[i] = slow
        block.throttle[i] = clamp(throttle + block.throttle_boost[i] * (throttle - slow), ZERO, ONE)
        block.packet_age[i] += ONE
