"""Turns an airframe and a tune into the gains that kernels read, once, outside the loop."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dronesim.flight.airframe import FULL_CELL_VOLTS, Airframe
from dronesim.flight.block import ACRO, ALTHOLD, ANGLE, DIRECT, HORIZON, LANES, LASTING, STATE, TICK, Block
from dronesim.flight.kernels.maths import STAGE_CUTOFF_SCALE, pt1_blend
from dronesim.flight.rates import curve, deadband, rate_deg_s, throttle_cap, throttle_floor, throttle_table
from dronesim.flight.sticks import Mode
from dronesim.flight.tune import Averaging, FilterType, Lowpass, Relax, TpaMode, Tune

Values = dict[str, Any]
Lanes = int | slice

AIR_DENSITY = 1.2
MODE_CODES = {Mode.ACRO: ACRO, Mode.ANGLE: ANGLE, Mode.HORIZON: HORIZON, Mode.ALTHOLD: ALTHOLD, Mode.DIRECT: DIRECT}
# Betaflight's scales, from its integers to shares of the motor range.
P_SCALE, I_SCALE, D_SCALE, F_SCALE = 0.032029e-3, 0.244381e-3, 0.000529e-3, 0.013754e-5
_STAGES = {FilterType.PT1: 1, FilterType.BIQUAD: 2, FilterType.PT2: 2, FilterType.PT3: 3}
_WIDE_OPEN = 1e6  # A cutoff or a gain so high that its stage does nothing.
_NO_LIMIT = 1e30  # Stands for infinity, which the kernels are compiled never to meet.


def equip(block: Block, lanes: Lanes, airframe: Airframe, tune: Tune) -> None:
    """Give some lanes a drone."""
    filters = (tune.gyro_lpf2, tune.gyro_lpf1, tune.dterm_lpf1, tune.dterm_lpf2)
    values = _airframe(airframe) | _receiver(tune) | _pid(tune) | _mixer(airframe, tune) | _levelling(tune)
    values |= {"cutoff": [_cutoff(f) for f in filters], "filter_shape": [_filter_shape(f) for f in filters]}
    assign(block, lanes, values)
    block["steep_filters"] = block["filter_shape"].any()
    block["yaw_has_d"] = block["kd"][2].any() or block["kd_boost"][2].any()


def assign(block: Block, lanes: Lanes, values: Values) -> None:
    for name, value in values.items():
        block[name][..., lanes] = value if isinstance(lanes, int) else np.asarray(value)[..., None]


def reset(block: Block, lanes: Lanes, rotor_speed: float, *, fresh: bool = True) -> None:
    """Empty the controller's memory and set the rotors turning. `fresh` also fits a full pack and calms the air."""
    for name in STATE | LASTING if fresh else STATE:
        if fresh or name not in ("volts", "resting_volts"):
            block[name][..., lanes] = 0
    if fresh:
        block["resting_volts"][lanes] = block["volts"][lanes] = FULL_CELL_VOLTS * block["cells"][lanes]
    block["rotor_speed"][:, lanes] = block["mean_speed"][lanes] = rotor_speed
    block["thrust_scale"][:, lanes] = block["attitude"][3, lanes] = 1
    block["tick"] = 0


def random_states(seed: int, count: int = LANES) -> NDArray[np.uint32]:
    """One generator state a drone. A drone's state does not depend on how many others there are."""
    return np.random.SeedSequence(seed).generate_state(count).astype(np.uint32)


def mixer_table(airframe: Airframe, *, props_out: bool) -> NDArray[np.float64]:
    """How much each motor moves for roll, pitch and yaw, such that each axis disturbs neither thrust nor another."""
    x, y, _ = np.array(airframe.body.rotor_positions).T
    reaction = np.array([1, -1, -1, 1]) * (-1 if props_out else 1)
    table = np.linalg.inv(np.array([y, -x, reaction, np.ones(4)]))[:, :3]
    return np.asarray(table / np.abs(table).max(axis=0))


def idle_duty(airframe: Airframe, tune: Tune) -> float:
    """Dynamic idle is the duty that holds its speed in still air."""
    if tune.dyn_idle_min_rpm:
        return min(0.2, airframe.steady_duty(tune.dyn_idle_min_rpm * 100 * math.tau / 60))
    return tune.motor_idle / 10_000


def _airframe(airframe: Airframe) -> Values:
    body, prop, motor, battery = airframe.body, airframe.propeller, airframe.motor, airframe.battery
    x, y, z = np.array(body.rotor_positions).T
    return {
        "mass": body.mass,
        "inertia": body.inertia,
        "speed_gain": TICK / body.mass,
        "spin_gain": TICK / np.array(body.inertia),
        "body_drag": body.drag,
        "rotor_x": x,
        "rotor_y": y,
        "rotor_z": z.mean(),
        "arm_squared": airframe.arm**2,
        "thrust_gain": prop.thrust,
        "torque_per_thrust": prop.torque / prop.thrust,
        "rotor_drag": prop.drag,
        "inflow_gain": math.tau / prop.zero_thrust_advance if prop.zero_thrust_advance else 0.0,
        "downwash_gain": math.sqrt(prop.thrust / (2 * AIR_DENSITY * math.pi * prop.radius**2)),
        "lift": prop.lift,
        "heave": prop.heave,
        "ram": prop.ram,
        "wash": prop.wash,
        "cushion": (2 * prop.radius / 4) ** 2,  # Cheeseman and Bennett, for one rotor with the area of all four.
        "emf_gain": 1 / motor.kv,
        "conductance": 1 / motor.resistance,
        "idle_amps": motor.idle_amps,
        "max_amps": min(motor.max_amps, _NO_LIMIT),
        "rotor_inertia": motor.rotor_inertia,
        "spin_up": TICK / motor.rotor_inertia,
        "cells": battery.cells,
        "pack_resistance": battery.resistance,
        "drain": TICK / (3.6 * battery.capacity_mah) if battery.capacity_mah else 0.0,
        "gyro_noise": np.array([0.1, 0.9 / max(airframe.steady_speed(1.0), 1.0)]) * body.gyro_noise_deg_s,
    }


def _receiver(tune: Tune) -> Values:
    rates = tune.rates
    table = throttle_table(rates)
    points = list(Averaging).index(tune.feedforward_averaging) + 1
    smoothing = math.tau * STAGE_CUTOFF_SCALE[3] * _cutoff_over_link_rate(tune)
    return {
        "rate_curve": [curve(rates, axis) for axis in rates.axes],
        "full_rate": [rate_deg_s(rates, axis, 1.0) for axis in range(3)],
        "deadband": [deadband(rates, axis) for axis in range(3)],
        "throttle_floor": throttle_floor(rates),
        "throttle_curve": np.diff(table, prepend=0.0),
        "throttle_cap": throttle_cap(rates),
        "throttle_boost": tune.throttle_boost / 10,
        "smoothing_ratio": smoothing if tune.rc_smoothing else _WIDE_OPEN,
        "ff_smoothing": 1 - tune.feedforward_smooth_factor / 100,
        "ff_boost": tune.feedforward_boost / 1000,
        "ff_jitter": 500 / tune.feedforward_jitter_factor if tune.feedforward_jitter_factor else _WIDE_OPEN,
        "ff_transition": 100 / tune.feedforward_transition if tune.feedforward_transition else 0.0,
        "ff_average": [(n < points) / points for n in range(4)],
        "ff_limit": tune.feedforward_max_rate_limit,
    }


def _cutoff_over_link_rate(tune: Tune) -> float:
    """Up to 4.2 the factor is a percentage, at most 50, taken off half the link rate."""
    factor = tune.rc_smoothing_auto_factor
    return 1.5 / (1 + factor / 10) if tune.firmware >= (4, 3) else 0.5 * (1 - min(factor, 50) / 100)


def _pid(tune: Tune) -> Values:
    modern = tune.firmware >= (2025, 12)
    sum_limits = np.array([tune.pidsum_limit, tune.pidsum_limit, tune.pidsum_limit_yaw]) / 1000
    relaxed = tune.iterm_relax is not Relax.OFF
    anti_gravity = tune.anti_gravity * _anti_gravity_gain(tune)
    advance = tune.d_max_advance * (1 if modern else tune.d_max_gain / 100)
    tpa_start = min(max(tune.tpa_breakpoint / 1000 - 1, 0.0), 0.99)
    return {
        "kp": [P_SCALE * gains.p for gains in tune.gains],
        "ki": np.array([I_SCALE * gains.i * TICK for gains in tune.gains]) * (1, 1, 2.5),
        "kd": [D_SCALE * gains.d for gains in tune.gains],
        "kd_boost": [D_SCALE * max(0, gains.d_max - gains.d) for gains in tune.gains],
        "kf": [F_SCALE * gains.f for gains in tune.gains],
        "sum_limit": sum_limits,
        "i_limit": sum_limits * tune.iterm_windup / 100 if modern else [tune.iterm_limit / 1000] * 3,
        "windup_gain": 0.0 if modern or tune.iterm_windup == 100 else 100 / (100 - tune.iterm_windup),
        "p_blend": [1.0, 1.0, pt1_blend(tune.yaw_lowpass_hz)],
        "relax_gain": np.array([relaxed, relaxed, "Y" in tune.iterm_relax]) / 40,
        "relax_growth_only": tune.iterm_relax.endswith("INC"),
        "relax_blend": pt1_blend(tune.iterm_relax_cutoff),
        "boost_gains": np.array([tune.d_max_gain, advance]) * 0.00008 / 35,
        "anti_gravity_gains": [0.34e-3 * anti_gravity * TICK, 0.0034 * anti_gravity * tune.anti_gravity_p_gain / 100],
        "tpa_start": tpa_start,
        "tpa_slope": tune.tpa_rate / 100 / (1 - tpa_start),
        "tpa_on_p": tune.tpa_mode is TpaMode.PD,
    }


def _anti_gravity_gain(tune: Tune) -> float:
    """Before 4.4 it had another law, and a scale that began at 1000. That default, 3500, is taken to match today's."""
    return tune.anti_gravity_gain if tune.firmware >= (4, 4) else max(0, tune.anti_gravity_gain - 1000) * 80 / 2500


def _cutoff(lowpass: Lowpass) -> tuple[float, float, float]:
    stages = 1 if lowpass.type is FilterType.BIQUAD else _STAGES[lowpass.type]
    scale = math.tau * TICK * STAGE_CUTOFF_SCALE[stages]
    if lowpass.dyn_min_hz:
        return (
            scale * lowpass.dyn_min_hz,
            scale * max(0, lowpass.dyn_max_hz - lowpass.dyn_min_hz),
            lowpass.dyn_expo / 10,
        )
    return scale * lowpass.static_hz or _WIDE_OPEN, 0.0, 0.0


def _filter_shape(lowpass: Lowpass) -> tuple[float, float, float]:
    stages = _STAGES[lowpass.type] if lowpass.static_hz or lowpass.dyn_min_hz else 1
    return stages > 1, stages > 2, (2 - math.sqrt(2)) * (stages > 1 and lowpass.type is FilterType.BIQUAD)


def _mixer(airframe: Airframe, tune: Tune) -> Values:
    return {
        "spin": 1 if tune.yaw_motors_reversed else -1,
        "mixer": mixer_table(airframe, props_out=tune.yaw_motors_reversed),
        "airmode_floor": 1.0 if tune.airmode else 0.5,
        "airmode_start": tune.airmode_start_throttle_percent / 100,
        "idle": idle_duty(airframe, tune),
        "top": tune.motor_output_limit / 100,
        "thrust_linear": tune.thrust_linear / 100,
        "sag_compensation": tune.vbat_sag_compensation / 100 / airframe.battery.cells,
        "turtle": [tune.crashflip_expo / 100, tune.crashflip_motor_percent / 100],
    }


def _levelling(tune: Tune) -> Values:
    modern = tune.firmware >= (4, 5)
    recovery = TICK / (TICK + tune.horizon_delay_ms / 1000)
    strength = min(1.0, tune.horizon_level_strength / 100)
    return {
        "angle_limit": tune.angle_limit,
        "angle_gain": tune.angle_p_gain / 10,
        "angle_ff": tune.angle_feedforward / 100,
        "angle_follows_rates": modern,
        "earth_reference": tune.angle_earth_ref / 100,
        "horizon": [strength, 1 / tune.horizon_limit_degrees, 100 / max(1, tune.horizon_limit_sticks), recovery],
        "climb_rate": tune.alt_hold_climb_rate / 10,
    }
