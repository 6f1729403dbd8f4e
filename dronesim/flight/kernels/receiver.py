"""From sticks to smoothed setpoints, throttle and feedforward."""

from dronesim.flight.block import FF_FILTER, SETPOINT_FILTER, THROTTLE_FILTER, THROTTLE_SEGMENTS, Block
from dronesim.flight.jit import stage
from dronesim.flight.kernels.feedforward import LATE_TICKS, capped_feedforward, feed_forward
from dronesim.flight.kernels.maths import HALF, NOT_DENORMAL, ONE, ZERO, Real, clamp, f4, toward

FASTEST_LINK, USUAL_LINK, SLOWEST_LINK = f4(2), f4(4), f4(42)  # Ticks between packets: 500, 250 and 24 Hz.
SEGMENTS = f4(THROTTLE_SEGMENTS)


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
    block.deflection[axis, i] = x
    block.raw_setpoint[axis, i] = shape_stick(x, curve)


@stage
def _receive_throttle(block: Block, i: int) -> None:
    floor = block.throttle_floor[i]
    travel = (block.sticks[3, i] - floor) / (ONE - floor) * SEGMENTS
    throttle = block.throttle_curve[0, i]
    for segment in range(THROTTLE_SEGMENTS):
        throttle += block.throttle_curve[segment + 1, i] * clamp(travel - f4(segment), ZERO, ONE)
    block.raw_throttle[i] = throttle
    placed = ONE if block.link_ticks[i] == ZERO else ZERO  # A drone just placed has had this throttle all along.
    for n in range(3):
        block.throttle_stages[n, i] = toward(block.throttle_stages[n, i], throttle, placed)
    throttle = min(throttle, block.throttle_cap[i])
    block.throttle_slow[i] = toward(block.throttle_slow[i], throttle, placed)
    block.last_throttle[i] = toward(block.last_throttle[i], throttle, placed)


@stage
def _measure_link(block: Block, i: int) -> None:
    """Smoothing follows the rate at which sticks arrive, as the firmware's follows the radio link."""
    link = block.link_ticks[i] if block.link_ticks[i] > ZERO else USUAL_LINK
    age = block.packet_age[i]
    punctual = (age > ZERO) & (age < link + LATE_TICKS + ONE)  # No repeat has come between.
    if (age > ZERO) & (age <= SLOWEST_LINK):  # A longer gap is a resting thumb, not a slow link.
        link = toward(link, max(age, FASTEST_LINK), HALF if age < link else f4(0.2))
    note_packet(block, i, link, max(age, FASTEST_LINK) if punctual else link)
    for channel in range(4):
        block.packet[channel, i] = block.sticks[channel, i]


@stage
def note_packet(block: Block, i: int, link: Real, interval: Real) -> None:
    """Count a packet as come, `interval` ticks after the last, on a link that usually takes `link`."""
    for row in range(3):
        z = max(block.smoothing_ratio[row, i] / link, block.smoothing_floor[row, i])
        block.stick_blend[row, i] = z / (ONE + z)
    block.link_ticks[i] = link
    block.ff_interval[i] = interval
    block.packet_age[i] = block.ff_wait[i] = ZERO


@stage
def smooth_sticks(block: Block, lanes: int) -> None:
    feed_forward(block, lanes)
    for i in range(lanes):
        cosine, sine = block.camera_mix[0, i], block.camera_mix[1, i]
        roll, yaw = block.raw_setpoint[0, i], block.raw_setpoint[2, i]
        block.setpoint[0, i] = cosine * roll - sine * yaw
        block.setpoint[1, i] = block.raw_setpoint[1, i]
        block.setpoint[2, i] = cosine * yaw + sine * roll
    for axis in range(3):
        for i in range(lanes):
            setpoint = block.setpoint[axis, i] + NOT_DENORMAL
            for n in range(3):
                setpoint = toward(block.setpoint_stages[axis, n, i], setpoint, block.stick_blend[SETPOINT_FILTER, i])
                block.setpoint_stages[axis, n, i] = setpoint
            block.setpoint[axis, i] = setpoint
    for i in range(lanes):
        for axis in range(3):
            value = (capped_feedforward(block, axis, i) if axis < 2 else block.raw_ff[axis, i]) + NOT_DENORMAL
            for n in range(3):
                value = toward(block.ff_stages[axis, n, i], value, block.stick_blend[FF_FILTER, i])
                block.ff_stages[axis, n, i] = value
            block.feedforward[axis, i] = value
    for i in range(lanes):
        throttle = block.raw_throttle[i] + NOT_DENORMAL
        for n in range(3):
            throttle = toward(block.throttle_stages[n, i], throttle, block.stick_blend[THROTTLE_FILTER, i])
            block.throttle_stages[n, i] = throttle
        throttle = min(throttle, block.throttle_cap[i])
        slow = toward(block.throttle_slow[i], throttle, block.throttle_boost_blend[i])
        block.throttle_slow[i] = slow
        block.steady_throttle[i] = throttle
        block.throttle[i] = clamp(throttle + block.throttle_boost[i] * (throttle - slow), ZERO, ONE)
        block.packet_age[i] += ONE
        block.ff_wait[i] -= ONE
