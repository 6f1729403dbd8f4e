"""From the three sums and the throttle to four motor duties."""

import math

from dronesim.flight.airframe import FULL_CELL_VOLTS
from dronesim.flight.block import Block
from dronesim.flight.jit import stage
from dronesim.flight.kernels.maths import (
    HALF,
    NOT_DENORMAL,
    ONE,
    TINY,
    TWO,
    ZERO,
    Real,
    clamp,
    dot,
    f4,
    one_if,
    toward,
    triple,
)
from dronesim.flight.simd import anywhere, fma, sqrt, where

DIRECT_AUTHORITY = f4(0.1)  # Share of the motor range that a full stick moves with the PID off.
WARNING_CELL_VOLTS = f4(3.5)
TURTLE_THRESHOLD = f4(0.15)
# Turtle power fades out between half of this spin and all of it, as with the firmware's `crashflip_rate`. A judgement:
# it stands for reversed motors that stutter once the quad is tumbling, which otherwise spin it up to 15,000 deg/s.
TURTLE_SPIN = f4(math.radians(1000))
IDLE_LAG_BLEND = f4(0.04)  # Dynamic idle's D looks at the speed some 25 ms ago.
DIAGONAL_COSINE = f4(math.cos(math.radians(30)))


@stage
def note_take_off(block: Block, lanes: int) -> None:
    """With the throttle closed the I-terms rest, unless airmode is on and the drone has taken off."""
    for i in range(lanes):
        raised = (block.raw_throttle[i] >= block.airmode_start[i]) & (block.airmode[i] >= ONE)
        block.flying[i] = where(raised, ONE, block.flying[i]) * block.armed[i]
        opened = block.sticks[3, i] > block.throttle_floor[i]
        block.integrating[i] = where(opened | (block.flying[i] * block.airmode[i] >= ONE), block.armed[i], ZERO)


@stage
def bypass_pid(block: Block, lanes: int) -> None:
    for axis in range(3):
        for i in range(lanes):
            block.pid_sum[axis, i] = DIRECT_AUTHORITY * block.deflection[axis, i]


@stage
def bypass_mixer(block: Block, lanes: int) -> None:
    """The four channels are the motors' own throttles."""
    for rotor in range(4):
        for i in range(lanes):
            block.duty[rotor, i] = toward(block.idle[i], block.top[i], block.sticks[rotor, i]) * block.armed[i]


@stage
def hold_idle(block: Block, lanes: int) -> None:
    """Dynamic idle: a PID that raises the bottom of the motor range while the slowest rotor is too slow."""
    for i in range(lanes):
        block.least_duty[i] = block.motor_floor[i]
        if not anywhere(block.idle_speed[i] > ZERO):
            continue
        slowest = abs(block.rotor_speed[0, i])
        for rotor in range(1, 4):
            slowest = min(slowest, abs(block.rotor_speed[rotor, i]))
        slowest = slowest * f4(1 / math.tau) + NOT_DENORMAL
        slowing = IDLE_LAG_BLEND * (block.idle_slow[i] - slowest)
        block.idle_slow[i] -= slowing
        error = block.idle_speed[i] - slowest
        most = toward(block.idle_limits[0, i], block.idle_limits[1, i], block.flying[i]) * block.armed[i]
        integral = clamp(block.idle_integral[i] + block.idle_gains[1, i] * max(error, -block.idle_fall[i]), ZERO, most)
        block.idle_integral[i] = integral
        lift = clamp(block.idle_gains[0, i] * error + integral + block.idle_gains[2, i] * slowing, ZERO, most)
        block.least_duty[i] += lift * block.top[i]


@stage
def mix(block: Block, lanes: int) -> None:
    for i in range(lanes):
        _share_out(block, i)
        spare_volts = max(ZERO, block.volts[i] - WARNING_CELL_VOLTS * block.cells[i])
        top = block.top[i] * (ONE - block.sag_compensation[i] * spare_volts * f4(1 / FULL_CELL_VOLTS))
        # Without airmode, which motor stop needs, the I-terms rest exactly while the throttle is closed.
        running = block.armed[i] * toward(ONE, block.integrating[i], block.motor_stop[i])
        linearising = anywhere(block.thrust_linear[i] > ZERO)
        for rotor in range(4):
            output = clamp(block.duty[rotor, i], ZERO, ONE)
            if linearising:
                output *= ONE + block.thrust_linear[i] * (ONE - output) * (ONE - output)
            block.duty[rotor, i] = toward(min(block.least_duty[i], top), top, output) * running


@stage
def _share_out(block: Block, i: int) -> None:
    """Leave in `duty` each motor's share of the range: its demand, scaled to fit, on a throttle moved to make room."""
    low, high, sums = ZERO, ZERO, triple(block.pid_sum, i)
    for rotor in range(4):
        shares = block.mixer[rotor, 0, i], block.mixer[rotor, 1, i], block.mixer[rotor, 2, i]
        block.duty[rotor, i] = demand = dot(shares, sums)
        low, high = min(low, demand), max(high, demand)
    block.mix_range[i] = high - low

    linear = block.thrust_linear[i]
    throttle = clamp(block.throttle[i] + block.idle_throttle[0, i], block.idle_throttle[1, i], ONE)
    if anywhere(linear > ZERO):
        throttle /= ONE + (linear - HALF * linear * linear) * (ONE - throttle) * (ONE - throttle)
    authority = min(ONE, block.least_authority[i] + throttle)
    scale = authority / max(ONE, high - low)

    # EZLANDING gives up authority where airmode would raise the throttle much with the sticks near centre.
    landing = block.landing_limit[0, i] < ONE
    if anywhere(landing):
        stick = max(abs(block.deflection[0, i]), abs(block.deflection[1, i]), abs(block.deflection[2, i]))
        allowed = max(block.landing_limit[0, i], block.landing_limit[1, i] * stick, throttle, TINY)
        excess = where(landing, -low * scale / min(allowed, max(ONE - high * scale, TINY)), ZERO)
        scale /= max(ONE, excess)
        block.mix_range[i] = max(high - low, excess)

    # LINEAR and DYNAMIC make room at every throttle, not only at the ends: for all motors alike, or each by its demand.
    if anywhere(block.mixer_shift[0, i] + block.mixer_shift[1, i] > ZERO):
        lean = ONE - TWO * throttle
        shift = block.mixer_shift[0, i] * lean * HALF * authority * (high - low)
        spread = block.mixer_shift[1, i] * lean
        low, high = low - spread * low + shift, high + spread * high + shift
        for rotor in range(4):
            block.duty[rotor, i] = block.duty[rotor, i] + spread * abs(block.duty[rotor, i]) + shift

    throttle = clamp(throttle, -low * scale, ONE - high * scale)
    for rotor in range(4):
        block.duty[rotor, i] = fma(block.duty[rotor, i], scale, throttle)


@stage
def mix_turtle(block: Block, lanes: int) -> None:
    """Reverse the motors on the side that the stick says to lift."""
    for i in range(lanes):
        roll, pitch, yaw = block.deflection[0, i], block.deflection[1, i], block.deflection[2, i]
        expo = block.turtle[0, i]
        yawing = abs(yaw) > max(abs(roll), abs(pitch))
        diagonal = (abs(roll) + abs(pitch)) / max(sqrt(TWO * (roll * roll + pitch * pitch)), TINY) >= DIAGONAL_COSINE
        sideways = abs(roll) > abs(pitch)
        pushes = (
            where(~yawing & (diagonal | sideways), _sign(roll), ZERO),
            where(~yawing & (diagonal | ~sideways), _sign(pitch), ZERO),
            where(yawing, _sign(yaw), ZERO),
        )
        roll_size, pitch_size = _bend(roll, expo), _bend(pitch, expo)
        size = where(yawing, _bend(yaw, expo), sqrt(roll_size * roll_size + pitch_size * pitch_size))
        threshold = _bend(TURTLE_THRESHOLD, expo)
        start = threshold * block.turtle[2, i]
        rates = triple(block.body_rates, i)
        power = where(size > threshold, (size - start) / (ONE - start), ZERO)
        power *= clamp(TWO - TWO * sqrt(dot(rates, rates)) / TURTLE_SPIN, ZERO, ONE)
        for rotor in range(4):
            vote = ZERO
            for axis in range(3):
                vote -= pushes[axis] * _sign(block.mixer[rotor, axis, i])
            output = min(power * where(vote > ZERO, vote, -vote * block.turtle[1, i]), ONE)
            duty = where(output > ZERO, toward(block.idle[i], block.top[i], output), ZERO)
            block.duty[rotor, i] = -duty * block.armed[i]


@stage
def _sign(value: Real) -> Real:
    return one_if(value > ZERO) - one_if(value < ZERO)


@stage
def _bend(stick: Real, expo: Real) -> Real:
    return toward(abs(stick), abs(stick * stick * stick), expo)
