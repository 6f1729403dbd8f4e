"""From the three sums and the throttle to four motor duties."""

import math

import numpy as np

from dronesim.flight.airframe import FULL_CELL_VOLTS
from dronesim.flight.block import LANES, Block
from dronesim.flight.jit import stage
from dronesim.flight.kernels.maths import HALF, NOT_DENORMAL, ONE, TINY, TWO, ZERO, Real, clamp, f4, toward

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
        block.flying[i] = (ONE if raised else block.flying[i]) * block.armed[i]
        opened = block.sticks[3, i] > block.throttle_floor[i]
        block.integrating[i] = block.armed[i] if opened | (block.flying[i] * block.airmode[i] >= ONE) else ZERO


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
        block.least_duty[i] = block.motor_floor[i] + lift * block.top[i]


@stage
def _demand(block: Block, rotor: int, i: int) -> Real:
    total = ZERO
    for axis in range(3):
        total += block.mixer[rotor, axis, i] * block.pid_sum[axis, i]
    return total


@stage
def mix(block: Block, lanes: int) -> None:
    # The bound is always `lanes`. Given as a constant 32, LLVM unrolls this loop and does not vectorise it.
    for i in range(min(lanes, LANES + block.tick)):
        _share_out(block, i)
    for i in range(lanes):
        spare_volts = max(ZERO, block.volts[i] - WARNING_CELL_VOLTS * block.cells[i])
        top = block.top[i] * (ONE - block.sag_compensation[i] * spare_volts * f4(1 / FULL_CELL_VOLTS))
        # Without airmode, which motor stop needs, the I-terms rest exactly while the throttle is closed.
        running = block.armed[i] * toward(ONE, block.integrating[i], block.motor_stop[i])
        for rotor in range(4):
            output = clamp(block.duty[rotor, i], ZERO, ONE)
            output *= ONE + block.thrust_linear[i] * (ONE - output) * (ONE - output)
            block.duty[rotor, i] = toward(min(block.least_duty[i], top), top, output) * running


@stage
def _share_out(block: Block, i: int) -> None:
    """Leave in `duty` each motor's share of the range: its demand, scaled to fit, on a throttle moved to make room."""
    low = high = ZERO
    for rotor in range(4):
        demand = _demand(block, rotor, i)
        block.duty[rotor, i] = demand
        low, high = min(low, demand), max(high, demand)

    linear = block.thrust_linear[i]
    throttle = clamp(block.throttle[i] + block.idle_throttle[0, i], block.idle_throttle[1, i], ONE)
    throttle /= ONE + (linear - HALF * linear * linear) * (ONE - throttle) * (ONE - throttle)
    authority = min(ONE, block.least_authority[i] + throttle)
    scale = authority / max(ONE, high - low)

    # EZLANDING gives up authority where airmode would raise the throttle much with the sticks near centre.
    stick = max(abs(block.deflection[0, i]), abs(block.deflection[1, i]), abs(block.deflection[2, i]))
    allowed = max(block.landing_limit[0, i], block.landing_limit[1, i] * stick, throttle, TINY)
    excess = -low * scale / min(allowed, max(ONE - high * scale, TINY)) if block.landing_limit[0, i] < ONE else ZERO
    scale /= max(ONE, excess)
    block.mix_range[i] = max(high - low, excess)

    # LINEAR and DYNAMIC make room at every throttle, not only at the ends: for all motors alike, or each by its demand.
    lean = ONE - TWO * throttle
    shift = block.mixer_shift[0, i] * lean * HALF * authority * (high - low)
    spread = block.mixer_shift[1, i] * lean
    throttle = clamp(throttle, -(low - spread * low + shift) * scale, ONE - (high + spread * high + shift) * scale)
    for rotor in range(4):
        demand = block.duty[rotor, i]
        block.duty[rotor, i] = throttle + (demand + spread * abs(demand) + shift) * scale


@stage
def mix_turtle(block: Block, lanes: int) -> None:
    """Reverse the motors on the side that the stick says to lift."""
    for i in range(lanes):
        roll, pitch, yaw = block.deflection[0, i], block.deflection[1, i], block.deflection[2, i]
        expo = block.turtle[0, i]
        roll_size, pitch_size = _bend(roll, expo), _bend(pitch, expo)
        size = np.sqrt(roll_size * roll_size + pitch_size * pitch_size)
        diagonal = (abs(roll) + abs(pitch)) / max(np.sqrt(f4(2) * (roll * roll + pitch * pitch)), TINY)
        if abs(yaw) > max(abs(roll), abs(pitch)):
            roll, pitch, size = ZERO, ZERO, _bend(yaw, expo)
        elif diagonal >= DIAGONAL_COSINE:
            yaw = ZERO
        elif abs(roll) > abs(pitch):
            pitch, yaw = ZERO, ZERO
        else:
            roll, yaw = ZERO, ZERO
        threshold = _bend(TURTLE_THRESHOLD, expo)
        start = threshold * block.turtle[2, i]
        power = (size - start) / (ONE - start) if size > threshold else ZERO
        spin = np.sqrt(block.body_rates[0, i] ** 2 + block.body_rates[1, i] ** 2 + block.body_rates[2, i] ** 2)
        power *= clamp(TWO - TWO * spin / TURTLE_SPIN, ZERO, ONE)
        for rotor in range(4):
            vote = -np.sign(roll) * np.sign(block.mixer[rotor, 0, i])
            vote -= np.sign(pitch) * np.sign(block.mixer[rotor, 1, i])
            vote -= np.sign(yaw) * np.sign(block.mixer[rotor, 2, i])
            output = min(power * (vote if vote > ZERO else -vote * block.turtle[1, i]), ONE)
            duty = toward(block.idle[i], block.top[i], output) if output > ZERO else ZERO
            block.duty[rotor, i] = -duty * block.armed[i]


@stage
def _bend(stick: Real, expo: Real) -> Real:
    return toward(abs(stick), abs(stick * stick * stick), expo)
