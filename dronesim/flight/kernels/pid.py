"""Betaflight's rate controller. Sums are shares of the motor range."""

from dronesim.flight.block import Block
from dronesim.flight.jit import stage
from dronesim.flight.kernels.gyro import D_INPUT, FILTERED
from dronesim.flight.kernels.maths import HALF, NOT_DENORMAL, ONE, PER_TICK, ZERO, Real, clamp, f4, pt1_blend, toward
from dronesim.flight.simd import anywhere, fma, where

BOOST_INPUT_BLEND = pt1_blend(85, stages=2)
BOOST_OUTPUT_BLEND = pt1_blend(35, stages=2)


@stage
def anti_gravity_and_tpa(block: Block, lanes: int) -> None:
    """Anti-gravity and throttle PID attenuation."""
    for i in range(lanes):
        throttle = block.steady_throttle[i]
        change = throttle - block.last_throttle[i]
        block.last_throttle[i] = toward(block.last_throttle[i], throttle, block.anti_gravity_blends[0, i])
        gap = block.throttle_gap[i] = abs(throttle - block.last_throttle[i])
        spare = ONE - throttle
        by_speed = abs(change) * PER_TICK * spare * spare * where(change > ZERO, HALF * spare, ONE)
        by_gap = gap * max(ZERO, HALF - throttle) * where(change > ZERO, HALF, ONE)
        push = where(block.anti_gravity_by_speed[i] > ZERO, by_speed, by_gap)
        push += NOT_DENORMAL
        for n in range(2):
            push = toward(block.anti_gravity_stages[n, i], push, block.anti_gravity_blends[n + 1, i])
            block.anti_gravity_stages[n, i] = push
        block.tpa[i] = ONE - block.tpa_slope[i] * max(ZERO, throttle - block.tpa_start[i])


@stage
def rate_pid(block: Block, lanes: int) -> None:
    """The rate controller's PID sum for each axis."""
    for i in range(lanes):
        if anywhere(block.i_rotation[i] > ZERO):
            _rotate_integrals(block, i)
        roll, pitch, yaw = _sum_terms(block, 0, i), _sum_terms(block, 1, i), _sum_terms(block, 2, i)
        kept = block.yaw_sum_gains[0, i] * block.yaw_sum[i] * block.armed[i] + NOT_DENORMAL
        block.yaw_sum[i] = yaw = kept + block.yaw_sum_gains[1, i] * yaw
        for axis, total in enumerate((roll, pitch, yaw)):
            block.pid_sum[axis, i] = clamp(total, -block.sum_limit[axis, i], block.sum_limit[axis, i])


@stage
def _rotate_integrals(block: Block, i: int) -> None:
    """`iterm_rotation`: the three I-terms keep their direction in the world while the quad turns."""
    for axis in range(3):
        first, second = (axis + 1) % 3, (axis + 2) % 3
        angle, before = block.i_rotation[i] * block.gyro[FILTERED, axis, i], block.i_term[first, i]
        block.i_term[first, i] += angle * block.i_term[second, i]
        block.i_term[second, i] -= angle * before


@stage
def _sum_terms(block: Block, axis: int, i: int) -> Real:
    error = block.setpoint[axis, i] - block.gyro[FILTERED, axis, i]
    anti_gravity = block.anti_gravity_stages[1, i]
    total = _proportional(block, axis, i, error, anti_gravity) + _integral(block, axis, i, error, anti_gravity)
    total = fma(block.kf[axis, i], block.feedforward[axis, i], total)
    if axis < 2 or anywhere(block.kd[axis, i] + block.kd_boost[axis, i] > ZERO):
        block.d_term[axis, i] = _derivative(block, axis, i)
        total += block.d_term[axis, i]
    return total


@stage
def _proportional(block: Block, axis: int, i: int, error: Real, anti_gravity: Real) -> Real:
    boost = block.anti_gravity_gains[axis, 1, i] * anti_gravity / max(ONE, abs(block.setpoint[axis, i]) * f4(1 / 50))
    gain = fma(block.kp[axis, i], boost, block.kp[axis, i]) * toward(ONE, block.tpa[i], block.tpa_on_p[i])
    term = toward(block.p_term[axis, i], gain * error, block.p_blend[axis, i])
    block.p_term[axis, i] = term
    return term


@stage
def _integral(block: Block, axis: int, i: int, error: Real, anti_gravity: Real) -> Real:
    setpoint = block.setpoint[axis, i]
    slow = toward(block.slow_setpoint[axis, i], setpoint, block.relax_blend[i])
    block.slow_setpoint[axis, i] = slow
    term = block.i_term[axis, i]
    in_angle_mode = block.levelling[i] * block.angle_follows_rates[i] >= ONE
    threshold = block.relax_gain[axis, i] * where(in_angle_mode, f4(5), ONE)
    relax = max(ZERO, fma(-abs(setpoint - slow), threshold, ONE))
    relax = where(block.unwind_gain[i] * term * error < ZERO, block.unwind_gain[i], relax)
    headroom = clamp((ONE - block.mix_range[i]) * block.windup_gain[axis, i], ZERO, ONE)
    headroom = where(block.windup_gain[axis, i] > ZERO, headroom, ONE)
    gains = block.anti_gravity_gains
    extra = fma(gains[axis, 0, i], anti_gravity, gains[axis, 2, i] * block.throttle_gap[i])
    gain = fma(block.ki[axis, i], headroom, extra * max(headroom, block.anti_gravity_winds_up[i]))
    term = fma(gain, relax * error, term)
    term = clamp(term, -block.i_limit[axis, i], block.i_limit[axis, i]) * block.integrating[i]
    block.i_term[axis, i] = term
    return term


@stage
def _derivative(block: Block, axis: int, i: int) -> Real:
    acceleration = (block.gyro[D_INPUT, axis, i] - block.last_d_input[axis, i]) * PER_TICK
    block.last_d_input[axis, i] = block.gyro[D_INPUT, axis, i]
    shake = acceleration
    for n in range(2):
        shake = toward(block.boost_stages[axis, n, i], shake, BOOST_INPUT_BLEND)
        block.boost_stages[axis, n, i] = shake
    boost = max(block.boost_gains[0, i] * abs(shake), block.boost_gains[1, i] * abs(block.feedforward[axis, i]))
    for n in range(2, 4):
        boost = toward(block.boost_stages[axis, n, i], boost, BOOST_OUTPUT_BLEND)
        block.boost_stages[axis, n, i] = boost
    return -fma(block.kd_boost[axis, i], min(ONE, boost), block.kd[axis, i]) * block.tpa[i] * acceleration
