import math

import pytest
from pytest import approx

from dronesim.flight.arming import Refusal, arming_refusal
from dronesim.flight.block import ACRO
from dronesim.flight.sticks import Mode, Sticks
from dronesim.flight.tune import Rates, Tune
from tests.flight.rig import Rig


@pytest.mark.parametrize(("axis", "stick"), [(0, "roll"), (1, "pitch")])
def test_angle_mode_asks_for_five_times_the_missing_angle(axis, stick):
    rig = Rig(mode=Mode.ANGLE).tilt(axis, 10).run(100, **{stick: 0.5})
    assert rig["setpoint"][axis] == approx(5 * (30 - 10), 1e-3)


@pytest.mark.parametrize(("firmware", "share"), [((4, 5), 185 / 670), ((4, 4), 0.5)])
def test_the_rate_curve_shapes_the_angle_from_4_5(firmware, share):
    rig = Rig(mode=Mode.ANGLE, rates=Rates(), firmware=firmware).run(100, roll=0.5)
    assert rig["setpoint"][0] == approx(5 * 60 * share, 1e-3)


def test_yaw_in_angle_mode_turns_about_the_vertical():
    rig = Rig(mode=Mode.ANGLE).tilt(1, 30).run(100, pitch=0.5, yaw=-0.2)
    assert rig["setpoint"] == approx([-100 * math.sin(math.pi / 6), 0, 100 * math.cos(math.pi / 6)], abs=0.05)


@pytest.mark.parametrize(("stick", "strength"), [(0, 0.75 * 0.8), (0.375, 0.75 * 0.8 * 0.5), (0.8, 0)])
def test_horizon_levels_less_with_stick_and_tilt(stick, strength):
    rig = Rig(mode=Mode.HORIZON).tilt(0, 27).run(5000, roll=stick)
    assert rig["setpoint"][0] == approx((1 - strength) * 500 * stick + strength * 5 * (60 * stick - 27), 2e-3)


def test_acro_keeps_nothing_of_angle_mode():
    rig = Rig(mode=Mode.ANGLE).tilt(0, 30).run(100)
    rig.block["mode"] = ACRO
    assert rig.run(2)["levelling"] == 0
    assert rig["setpoint"] == approx([0, 0, 0], abs=1e-6)


def test_altitude_hold_idles_until_a_climb_is_asked_for_while_armed():
    rig = Rig(mode=Mode.ALTHOLD)
    rig.block["armed"] = 0
    rig.run(50, throttle=1)
    rig.block["armed"] = 1
    assert rig.run(50, throttle=0.5)["throttle"] == 0
    assert rig.run(50, throttle=0.8)["throttle"] > 0.3


@pytest.mark.parametrize(
    ("mode", "throttle", "tilt", "turtle", "small_angle", "expected"),
    [
        (Mode.ACRO, 0.05, 24, False, 25, None),
        (Mode.ACRO, 0.06, 0, False, 25, Refusal.THROTTLE),
        (Mode.ACRO, 0, 26, False, 25, Refusal.TILTED),
        (Mode.ACRO, 0, 180, False, 180, None),
        (Mode.ACRO, 0, 180, True, 25, None),
        (Mode.ACRO, 0.5, 180, True, 25, Refusal.THROTTLE),
        (Mode.ALTHOLD, 0.5, 0, False, 25, None),
        (Mode.ALTHOLD, 0.6, 0, False, 25, Refusal.THROTTLE),
    ],
)
def test_arming(mode, throttle, tilt, turtle, small_angle, expected):
    assert (
        arming_refusal(Tune(small_angle=small_angle), mode, Sticks(throttle=throttle), tilt, turtle=turtle) is expected
    )
