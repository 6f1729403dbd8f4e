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


@pytest.mark.parametrize(("stick", "strength"), [(0, 1), (0.3, 1 - 0.3 / (0.75 * (1 - 0.75 * 36 / 180))), (0.7, 0)])
def test_before_4_5_horizon_adds_its_levelling_to_the_sticks_rate(stick, strength):
    rig = Rig(mode=Mode.HORIZON, firmware=(4, 4), horizon_level_strength=50, horizon_delay_ms=0)
    rig.tilt(0, 36).run(200, roll=stick)
    assert rig["setpoint"][0] == approx(500 * stick + strength * 5 * (60 * stick - 36), 2e-3)


def test_before_4_5_the_angle_has_an_expo_of_its_own():
    rig = Rig(mode=Mode.ANGLE, firmware=(4, 4), roll_level_expo=100).run(100, roll=0.5, pitch=0.5)
    assert rig["setpoint"][:2] == approx([5 * 60 * 0.125, 5 * 60 * 0.5], 1e-3)


@pytest.mark.parametrize(
    ("firmware", "mode", "kept"),
    [
        ((4, 5), Mode.ANGLE, [0, 0, 1]),
        ((4, 5), Mode.HORIZON, [1, 1, 1]),
        ((4, 4), Mode.ANGLE, [0.5] * 3),
        ((4, 4), Mode.HORIZON, [1, 1, 1]),
        ((4, 2), Mode.HORIZON, [0, 0, 0]),
    ],
)
def test_each_release_keeps_its_own_share_of_feedforward_while_levelling(firmware, mode, kept):
    rig = Rig(mode=mode, firmware=firmware)
    for packet in range(10):
        rig.run(4, roll=0.01 * packet, pitch=0.01 * packet, yaw=-0.01 * packet)
    assert rig["feedforward"] / (0.01 * 500 * 250) == approx(kept, abs=1e-3)


@pytest.mark.parametrize(("mode", "lean"), [(Mode.ANGLE, 30), (Mode.ALTHOLD, 10)])
def test_angle_mode_turns_by_the_lean_asked_for_and_altitude_hold_by_the_lean_reached(mode, lean):
    setpoint = Rig(mode=mode).tilt(1, 10).run(100, pitch=0.5, yaw=-0.2)["setpoint"]
    assert setpoint[::2] == approx([-100 * math.sin(math.radians(lean)), 100 * math.cos(math.radians(lean))], abs=0.05)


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
