"""Motors are in Betaflight's order: rear right, front right, rear left, front left."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from pytest import approx

from dronesim.flight.block import TURTLE
from dronesim.flight.gains import mixer_table
from dronesim.flight.sticks import Mode
from dronesim.flight.tune import MixerType, Tune
from tests.flight.rig import AIRFRAME, Rig, on_all_axes

QUAD_X = np.array([[-1, 1, -1], [-1, -1, 1], [1, 1, 1], [1, -1, -1]])


def frame(front, rear):
    places = ((rear[0], -rear[1], 0), (front[0], -front[1], 0), (*rear, 0), (*front, 0))
    return replace(AIRFRAME, body=replace(AIRFRAME.body, rotor_positions=places))


def duties(sums, throttle, **settings):
    """The motors' duties while the three PID sums are as given."""
    gyro = -np.array(sums) / (100 * 0.032029e-3)
    return Rig(**on_all_axes(p=100), **settings).run(3, throttle=throttle, gyro=gyro)["duty"]


@pytest.mark.parametrize("airframe", [frame((0.08, 0.08), (-0.08, 0.08)), frame((0.1, 0.06), (-0.1, 0.06))])
def test_square_and_stretched_frames_mix_as_quad_x(airframe):
    assert mixer_table(airframe, props_out=True) == approx(QUAD_X)
    assert mixer_table(airframe, props_out=False) == approx(QUAD_X * [1, 1, -1])


def test_on_a_lopsided_frame_each_axis_leaves_the_others_and_the_thrust_alone():
    airframe = frame((0.05, 0.11), (-0.1, 0.07))
    x, y, _ = np.array(airframe.body.rotor_positions).T
    effects = np.array([y, -x, [1, -1, -1, 1], np.ones(4)]) @ mixer_table(airframe, props_out=False)
    assert np.sign(effects.round(9)) == approx(np.eye(4, 3))


@pytest.mark.parametrize("props_out", [False, True])
@pytest.mark.parametrize(("stick", "expected"), [("roll", [1, 0, 0]), ("pitch", [0, 1, 0]), ("yaw", [0, 0, -1])])
@pytest.mark.parametrize("mode", [Mode.ACRO, Mode.DIRECT])
def test_each_stick_turns_the_frame_its_own_way(props_out, stick, expected, mode):
    rig = Rig(**on_all_axes(p=45), mode=mode, yaw_motors_reversed=props_out).run(300)
    torque = rig.run(100, **{stick: 0.2})["torque"]
    assert torque / np.linalg.norm(torque) == approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("sums", "throttle", "settings", "expected"),
    [
        ((0.1, 0.05, 0.02), 0.5, {}, [0.47, 0.33, 0.63, 0.57]),
        ((0.1, 0.05, 0.02), 0.5, {"yaw_motors_reversed": True}, [0.43, 0.37, 0.67, 0.53]),
        ((0.2, 0, 0), 0, {}, [0, 0, 0.4, 0.4]),  # Airmode lifts the throttle to keep full authority,
        ((0.2, 0, 0), 1, {}, [0.6, 0.6, 1, 1]),  # and lowers it.
        ((0.2, 0, 0), 0, {"airmode": False}, [0, 0, 0.2, 0.2]),
        ((0.1, 0, 0), 0.25, {"airmode": False}, [0.175, 0.175, 0.325, 0.325]),
        ((0.1, 0, 0), 0.25, {"airmode": False, "firmware": (4, 2)}, [0.15, 0.15, 0.35, 0.35]),
        ((0.5, 0.25, 0), 0.1, {}, [1 / 3, 0, 1, 2 / 3]),  # A range of 1.5 is scaled to fit.
        ((0.1, 0, 0), 0.25, {"mixer_type": MixerType.LINEAR}, [0.2, 0.2, 0.4, 0.4]),
        ((0.1, 0, 0), 0.75, {"mixer_type": MixerType.LINEAR}, [0.6, 0.6, 0.8, 0.8]),
        ((0.1, 0.1, 0), 0.25, {"mixer_type": MixerType.LINEAR}, [0.35, 0.15, 0.55, 0.35]),
        ((0.1, 0.1, 0), 0.25, {"mixer_type": MixerType.DYNAMIC}, [0.25, 0.15, 0.55, 0.25]),
        ((0.3, 0, 0), 0, {"mixer_type": MixerType.EZLANDING}, [0, 0, 0.3, 0.3]),  # The mean is held to 15%,
        ((0.3, 0, 0), 0.4, {"mixer_type": MixerType.EZLANDING}, [0.1, 0.1, 0.7, 0.7]),  # or to the throttle.
        ((0.2, 0, 0), 0, {"motor_stop": True, "airmode": False, "motor_idle": 550}, [0] * 4),
        ((0, 0, 0), 0.1, {"motor_stop": True, "airmode": False}, [0.1] * 4),
        ((0, 0, 0), 0, {"motor_stop": True, "motor_idle": 550}, [0.055] * 4),  # Airmode overrules motor stop.
        ((0, 0, 0), 0, {"motor_idle": 550}, [0.055] * 4),
        ((0, 0, 0), 0.5, {"motor_idle": 1000, "motor_output_limit": 80}, [0.45] * 4),
        ((0, 0, 0), 0.5, {"thrust_linear": 40}, [0.5 / 1.08 * (1 + 0.4 * (1 - 0.5 / 1.08) ** 2)] * 4),
    ],
)
def test_duties(sums, throttle, settings, expected):
    assert duties(sums, throttle, **settings) == approx(expected, abs=1e-4)


@given(st.tuples(*[st.floats(-1, 1)] * 3), st.floats(0, 1), st.booleans(), st.integers(0, 150))
def test_duties_stay_between_idle_and_full(sums, throttle, airmode, linear):
    motors = duties(sums, throttle, airmode=airmode, motor_idle=550, thrust_linear=linear)
    assert motors.min() >= 0.055 - 1e-6
    assert motors.max() <= 1 + 1e-6


def test_ez_landing_gives_authority_back_as_a_stick_moves():
    rig = Rig(**on_all_axes(p=100), mixer_type=MixerType.EZLANDING)
    duty = rig.run(3, roll=0.1, throttle=0, gyro=(-100, 0, 0))["duty"]
    assert duty == approx([0, 0, 0.4, 0.4], abs=1e-4)  # A tenth of stick is a fifth of the way to twice 25%.


def test_disarmed_motors_stop():
    rig = Rig(motor_idle=550).run(200)
    rig.block["armed"] = 0
    assert not rig.run(1000, roll=1, throttle=1)["rotor_speed"].any()


@pytest.mark.parametrize("firmware", [(4, 2), (4, 5)])
def test_dynamic_idle_holds_its_speed(firmware):
    rig = Rig(dyn_idle_min_rpm=35, firmware=firmware).run(200).run(5000, throttle=0)
    assert rig["rotor_speed"] * 60 / math.tau == approx([3500] * 4, 0.01)


@pytest.mark.parametrize(
    ("settings", "duty"), [({}, 0.4), ({"firmware": (4, 2)}, 0.455), ({"dshot_bidir": False}, 0.055 + 0.945 * 0.4)]
)
def test_dynamic_idle_leaves_the_range_alone_in_flight(settings, duty):
    rig = Rig(dyn_idle_min_rpm=35, motor_idle=550, **settings).run(4000, throttle=0.4)
    assert rig["duty"] == approx([duty] * 4, abs=1e-4)


def test_dynamic_idle_is_gentle_until_take_off():
    assert Rig(dyn_idle_min_rpm=200).run(500, throttle=0)["duty"] == approx([0.05 + 0.95 * 0.01] * 4, 1e-3)


def test_sag_compensation_gives_back_what_the_pack_loses_under_load():
    rig = Rig(vbat_sag_compensation=100).run(500, throttle=1)
    cell = rig["volts"] / 4
    assert cell < 3.9
    assert rig["duty"] == approx([1 - (cell - 3.5) / 4.2] * 4, 1e-3)


@pytest.mark.parametrize(
    ("sticks", "settings", "expected"),
    [
        ({"roll": 1}, {}, [1, 1, 0, 0]),
        ({"pitch": 1, "roll": 0.1}, {}, [0, 1, 0, 1]),
        ({"roll": -1, "pitch": -1}, {}, [0, 0, 1, 0]),
        ({"yaw": 1, "roll": 0.5}, {}, [1, 0, 0, 1]),
        ({"roll": 0.14, "throttle": 1}, {}, [0, 0, 0, 0]),
        ({"roll": 0.575}, {"crashflip_expo": 0}, [0.5, 0.5, 0, 0]),
        ({"roll": 1}, {"crashflip_motor_percent": 30}, [1, 1, 0.3, 0.3]),
    ],
)
def test_turtle_reverses_the_motors_that_the_stick_picks(sticks, settings, expected):
    rig = Rig(**settings)
    rig.block["mode"] = TURTLE
    assert -rig.run(2, **sticks)["duty"] == approx(expected, abs=1e-5)


@pytest.mark.parametrize("props_out", [False, True])
@pytest.mark.parametrize(("stick", "expected"), [("roll", [1, 0, 0]), ("pitch", [0, 1, 0]), ("yaw", [0, 0, -1])])
def test_turtle_turns_the_frame_as_the_same_stick_does_in_flight(props_out, stick, expected):
    rig = Rig(Tune(), yaw_motors_reversed=props_out)
    rig.block["mode"] = TURTLE
    torque = rig.run(300, **{stick: 1})["torque"]
    assert torque / np.linalg.norm(torque) == approx(expected, abs=1e-3)
