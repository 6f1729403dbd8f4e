"""Angle, horizon and altitude hold: outer loops that replace the sticks' setpoints and throttle."""

import numpy as np

from dronesim.flight.airframe import GRAVITY
from dronesim.flight.block import TICK, Block
from dronesim.flight.jit import stage
from dronesim.flight.kernels.maths import DT, HALF, ONE, TWO, ZERO, Real, atan2_degrees, clamp, f4, pt1_blend, toward

DEMAND_BLEND = pt1_blend(50, stages=3)
TARGET_LAG = 0.08  # s; the smoothing of the levelling feedforward.

HOLD_BAND = f4(0.1)  # Of the throttle's half travel, either side of centre.
HEIGHT_GAIN, CLIMB_GAIN, CLIMB_INTEGRAL_GAIN = f4(3), f4(8), f4(12)  # 1/s, 1/s, 1/s^2.
G = f4(GRAVITY)


@stage
def _tilt(block: Block, axis: int, i: int) -> Real:
    """Roll or pitch in degrees."""
    x, y, z = block.up[0, i], block.up[1, i], block.up[2, i]
    return atan2_degrees(y if axis == 0 else -x, z if axis == 0 else np.sqrt(y * y + z * z))


@stage
def level_all_or_nothing(block: Block, lanes: int, wanted: bool) -> None:
    for i in range(lanes):
        block.levelling[i] = ONE if wanted else ZERO


@stage
def level_near_centre(block: Block, lanes: int) -> None:
    """Horizon mode: levelling fades with stick and tilt, at once, and comes back slowly."""
    for i in range(lanes):
        tilt = max(abs(_tilt(block, 0, i)), abs(_tilt(block, 1, i)))
        stick = max(abs(block.deflection[0, i]), abs(block.deflection[1, i]))
        strength = block.horizon[0, i] * max(ZERO, ONE - tilt * block.horizon[1, i])
        strength *= max(ZERO, ONE - stick * block.horizon[2, i])
        block.levelling[i] = min(strength, toward(block.levelling[i], strength, block.horizon[3, i]))


@stage
def level(block: Block, lanes: int) -> None:
    for axis in range(2):
        for i in range(lanes):
            acro = block.setpoint[axis, i]
            share = toward(block.deflection[axis, i], acro / block.full_rate[axis, i], block.angle_follows_rates[i])
            target = block.angle_limit[i] * share
            target_speed = (target - block.angle_target[axis, i]) * f4(1 / TARGET_LAG)
            block.angle_target[axis, i] += target_speed * DT
            demand = block.angle_gain[i] * (target - _tilt(block, axis, i)) + block.angle_ff[i] * target_speed
            for n in range(3):
                demand = toward(block.level_stages[axis, n, i], demand, DEMAND_BLEND)
                block.level_stages[axis, n, i] = demand
            demand += block.earth_reference[i] * block.setpoint[2, i] * block.up[axis, i]
            block.setpoint[axis, i] = toward(acro, demand, block.levelling[i])
            block.feedforward[axis, i] *= ONE - block.levelling[i]
    for i in range(lanes):
        block.setpoint[2, i] *= toward(ONE, max(block.up[2, i], ZERO), block.earth_reference[i] * block.levelling[i])


@stage
def hold_height(block: Block, lanes: int) -> None:
    """Throttle becomes a climb rate. On the ground the motors idle until a climb is asked for."""
    for i in range(lanes):
        stick = TWO * block.sticks[3, i] - ONE
        climb = block.climb_rate[i] * (stick - clamp(stick, -HOLD_BAND, HOLD_BAND)) / (ONE - HOLD_BAND)
        height, rising = block.position[2, i], block.velocity[2, i]
        landed = (block.touching[i] > ZERO) & (climb < ZERO) & (rising < f4(0.2))
        flying = block.armed[i] * (ONE if climb > ZERO else (ZERO if landed else block.flying[i]))
        block.flying[i] = block.integrating[i] = flying

        # The height is fixed once the climb has died away, so letting go never pulls the drone back.
        locked = (climb == ZERO) & (flying > ZERO) & ((block.height_locked[i] > ZERO) | (abs(rising) < f4(0.3)))
        target = block.height_target[i] if locked & (block.height_locked[i] > ZERO) else height
        block.height_target[i] = target
        block.height_locked[i] = ONE if locked else ZERO

        error = climb + clamp(HEIGHT_GAIN * (target - height), -TWO, TWO) - rising
        integral = block.height_integral[i] + CLIMB_INTEGRAL_GAIN * clamp(error, -HALF, HALF) * f4(TICK)
        integral = clamp(integral, -HALF * G, HALF * G) * flying
        block.height_integral[i] = integral
        lift = block.mass[i] * (G + clamp(CLIMB_GAIN * error + integral, f4(-0.8) * G, G))
        # The air's share is what the rotors gave last tick beyond their thrust at rest.
        lift -= _lift_from_air(block, i)
        throttle = _throttle_for(block, i, max(lift, ZERO) / max(block.up[2, i], f4(0.3)))
        block.throttle[i] = clamp(throttle, ZERO, ONE) * flying * (ONE if block.up[2, i] > ZERO else ZERO)


@stage
def _lift_from_air(block: Block, i: int) -> Real:
    lift = ZERO
    for axis in range(3):
        lift += block.force[axis, i] * block.up[axis, i]
    for rotor in range(4):
        speed = block.rotor_speed[rotor, i]
        lift -= block.thrust_gain[i] * speed * speed * block.up[2, i]
    return lift


@stage
def _throttle_for(block: Block, i: int, thrust: Real) -> Real:
    share = thrust * f4(0.25)
    amps = block.torque_per_thrust[i] * share / block.emf_gain[i] + block.idle_amps[i]
    volts = np.sqrt(share / block.thrust_gain[i]) * block.emf_gain[i] + amps / block.conductance[i]
    return (volts / max(block.volts[i], ONE) - block.idle[i]) / max(block.top[i] - block.idle[i], f4(0.01))
