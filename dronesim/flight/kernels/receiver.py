"""From sticks to smoothed setpoints, throttle and feedforward."""

from dronesim.flight.block import FF_4_5, FF_FILTER, SETPOINT_FILTER, THROTTLE_FILTER, THROTTLE_SEGMENTS, Block
from dronesim.flight.jit import stage
from dronesim.flight.kernels.feedforward import LATE_TICKS, capped_feedforward, feed_forward
from dronesim.flight.kernels.maths import HALF, NOT_DENORMAL, ONE, ZERO, Flag, Real, clamp, f4, set_where, toward
from dronesim.flight.simd import anywhere, where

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
    for i in range(lanes):
        new = block.link_ticks[i] == ZERO
        for channel in range(4):
            new |= block.sticks[channel, i] != block.packet[channel, i]
        if anywhere(new):
            for axis in range(3):
                _receive_axis(block, axis, i, new)
            _receive_throttle(block, i, new)
            _measure_link(block, i, new)


@stage
def _receive_axis(block: Block, axis: int, i: int, new: Flag) -> None:
    stick = block.sticks[axis, i] * (-ONE if axis == 2 else ONE)  # Nose right is a negative turn about z.
    band = block.deadband[axis, i]
    x = (stick - clamp(stick, -band, band)) / (ONE - band)
    c = block.rate_curve
    curve = (
        c[axis, 0, i], c[axis, 1, i], c[axis, 2, i], c[axis, 3, i],
        c[axis, 4, i], c[axis, 5, i], c[axis, 6, i], c[axis, 7, i],
    )  # fmt: skip
    set_where(new, block.deflection, (axis, i), x)
    set_where(new, block.raw_setpoint, (axis, i), shape_stick(x, curve))


@stage
def _receive_throttle(block: Block, i: int, new: Flag) -> None:
    floor = block.throttle_floor[i]
    travel = (block.sticks[3, i] - floor) / (ONE - floor) * SEGMENTS
    throttle = block.throttle_curve[0, i]
    for segment in range(THROTTLE_SEGMENTS):
        throttle += block.throttle_curve[segment + 1, i] * clamp(travel - f4(segment), ZERO, ONE)
    set_where(new, block.raw_throttle, i, throttle)
    placed = block.link_ticks[i] == ZERO  # A drone just placed has had this throttle all along.
    for n in range(3):
        set_where(placed, block.throttle_stages, (n, i), throttle)
    throttle = min(throttle, block.throttle_cap[i])
    set_where(placed, block.throttle_slow, i, throttle)
    set_where(placed, block.last_throttle, i, throttle)


@stage
def _measure_link(block: Block, i: int, new: Flag) -> None:
    """Smoothing follows the rate at which sticks arrive, as the firmware's follows the radio link."""
    link = where(block.link_ticks[i] > ZERO, block.link_ticks[i], USUAL_LINK)
    age = block.packet_age[i]
    punctual = (age > ZERO) & (age < link + LATE_TICKS + ONE)  # No repeat has come between.
    measured = toward(link, max(age, FASTEST_LINK), where(age < link, HALF, f4(0.2)))
    link = where((age > ZERO) & (age <= SLOWEST_LINK), measured, link)  # A longer gap is a resting thumb.
    note_packet(block, i, link, where(punctual, max(age, FASTEST_LINK), link), new)
    for channel in range(4):
        block.packet[channel, i] = block.sticks[channel, i]


@stage
def note_packet(block: Block, i: int, link: Real, interval: Real, come: Flag) -> None:
    """Count a packet that has come, `interval` ticks after the last, on a link that usually takes `link`."""
    for row in range(3):
        z = max(block.smoothing_ratio[row, i] / link, block.smoothing_floor[row, i])
        set_where(come, block.stick_blend, (row, i), z / (ONE + z))
    set_where(come, block.link_ticks, i, link)
    set_where(come, block.ff_interval, i, interval)
    set_where(come, block.packet_age, i, ZERO)
    set_where(come, block.ff_wait, i, ZERO)


@stage
def smooth_sticks(block: Block, lanes: int) -> None:
    feed_forward(block, lanes)
    for i in range(lanes):
        cosine, sine = block.camera_mix[0, i], block.camera_mix[1, i]
        roll, yaw = block.raw_setpoint[0, i], block.raw_setpoint[2, i]
        block.setpoint[0, i] = cosine * roll - sine * yaw
        block.setpoint[1, i] = block.raw_setpoint[1, i]
        block.setpoint[2, i] = cosine * yaw + sine * roll
        capping = anywhere(block.ff_law[i] < FF_4_5)
        for axis in range(3):
            setpoint = block.setpoint[axis, i] + NOT_DENORMAL
            for n in range(3):
                setpoint = toward(block.setpoint_stages[axis, n, i], setpoint, block.stick_blend[SETPOINT_FILTER, i])
                block.setpoint_stages[axis, n, i] = setpoint
            block.setpoint[axis, i] = setpoint

            value = capped_feedforward(block, axis, i) if capping and axis < 2 else block.raw_ff[axis, i]
            value += NOT_DENORMAL
            for n in range(3):
                value = toward(block.ff_stages[axis, n, i], value, block.stick_blend[FF_FILTER, i])
                block.ff_stages[axis, n, i] = value
            block.feedforward[axis, i] = value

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
