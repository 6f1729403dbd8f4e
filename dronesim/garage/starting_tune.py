"""A tune that flies, worked out from how strongly a drone answers its motors."""

import math

from dronesim.flight.airframe import Airframe
from dronesim.flight.tune import Gains, Tune

# The answers, in rad/s^3 and rad/s^2 per unit of duty, of a 5-inch racer that flies well on Betaflight's defaults.
USUAL_TILT_ANSWER, USUAL_YAW_ANSWER = 1.5e5, 1150.0
MOST_GAIN = 2.2  # Times the defaults. More only heats the motors with gyro noise.
IDLE_THRUST = 0.06  # Share of the weight.


def starting_tune(airframe: Airframe) -> Tune:
    """Betaflight's defaults, scaled so that each loop crosses over where it does on that racer."""
    default, motor, body = Tune(), airframe.motor, airframe.body
    speed = airframe.steady_speed(1.0)
    speed = math.sqrt(speed * min(airframe.hover_speed, speed))
    shaft_torque = airframe.full_volts / (motor.kv * motor.resistance)  # At once, per unit of duty.
    thrust_rate = 2 * airframe.propeller.thrust * speed * shaft_torque / motor.rotor_inertia
    roll, pitch = (sum(abs(at[1 - axis]) for at in body.rotor_positions) / body.inertia[axis] for axis in (0, 1))
    yaw = min(USUAL_YAW_ANSWER * body.inertia[2] / (4 * shaft_torque), MOST_GAIN)
    eagerness = 0.7 * min(1.0, airframe.thrust_to_weight / 2)  # A feeble drone has no thrust to spare for feedforward.
    hover = min(airframe.steady_duty(airframe.hover_speed), 0.9)
    idle = airframe.steady_duty(airframe.hover_speed * math.sqrt(IDLE_THRUST))
    return Tune(
        roll=_tilt_gains(default.roll, USUAL_TILT_ANSWER / (thrust_rate * roll), eagerness),
        pitch=_tilt_gains(default.roll, USUAL_TILT_ANSWER / (thrust_rate * pitch), eagerness),
        # The rotors' inertia already gives yaw a kick, so it needs little feedforward.
        yaw=Gains(_whole(45 * yaw), _whole(80 * yaw), 0, _whole(40 * yaw)),
        feedforward_boost=10,
        tpa_breakpoint=max(default.tpa_breakpoint, 1000 + 50 * round(20 * hover)),  # So that it hovers with all its D.
        motor_idle=round(10_000 * min(max(idle, 0.045), 0.12)),
    )


def _tilt_gains(usual: Gains, wanted: float, eagerness: float) -> Gains:
    """Where D cannot be raised enough the loop is slower, and P and I must fall further to stay damped."""
    scale = min(wanted, MOST_GAIN)
    pace = math.sqrt(scale / wanted)
    p, i = _whole(usual.p * scale * pace), _whole(usual.i * scale * pace**2)
    d, peak = _whole(usual.d * scale), _whole(usual.d_max * scale)
    return Gains(p, i, d, _whole(eagerness * usual.f * scale), peak if peak > d else 0)


def _whole(gain: float) -> int:
    return max(1, round(gain))
