"""The tuning sliders, against the gains that real flight controllers worked out from them."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from dronesim.flight.betaflight import commands_for, parse, read
from dronesim.flight.betaflight.sliders import (
    PID_SLIDERS,
    edited_by_hand,
    gains_from,
    has_sliders,
    nearest_sliders,
    sliders_in_force,
    with_sliders,
)
from dronesim.flight.tune import Gains, Lowpass, SliderMode, Sliders, Tune

RELEASES = [(4, 3), (4, 5), (2025, 12), (2026, 6)]


def test_sliders_came_with_4_3():
    assert [has_sliders(release) for release in ((3, 5), (4, 2), (4, 3), (2026, 6))] == [False, False, True, True]


@pytest.mark.parametrize("release", RELEASES)
def test_centred_sliders_give_the_defaults_and_the_master_scales_them(release):
    assert with_sliders(Tune(release), Sliders()) == Tune(release)
    assert gains_from(Sliders(master_multiplier=150), release)[0] == Gains(67, 120, 45, 180, 60)


@pytest.mark.parametrize("number", ["01", "12", "14", "15"])
def test_real_pilots_sliders_give_their_gains_and_cutoffs(shared_data, number):
    tune = read(next((shared_data / "betaflight").glob(f"{number}_*.txt"))).tune
    assert tune.sliders != Sliders()
    assert with_sliders(tune, tune.sliders) == tune
    assert sliders_in_force(tune) == tune.sliders


def test_gains_from_a_build_that_rounds_otherwise_still_count_as_the_sliders():
    sliders = Sliders(SliderMode.RP, master_multiplier=120, d_gain=120)
    tune = Tune(roll=Gains(53, 95, 43, 143, 57), pitch=Gains(56, 100, 48, 149, 66), sliders=sliders)
    assert (gains_from(sliders, (4, 5))[0], sliders_in_force(tune)) == (Gains(54, 96, 43, 144, 57), sliders)


def test_the_mode_says_which_axes_are_set_and_gains_stop_at_the_firmwares_limits():
    own = (Gains(1, 2, 3, 4),) * 3
    most = Sliders(SliderMode.RP, *[200] * 8)
    assert gains_from(most, (4, 5), own) == (Gains(180, 250, 120, 480, 200), Gains(250, 250, 250, 1000), own[2])
    assert gains_from(replace(most, pids_mode=SliderMode.OFF), (4, 5), own) == own


def test_a_filter_slider_scales_the_default_cutoffs_and_leaves_off_what_is_off():
    tune = Tune(gyro_lpf1=Lowpass(0, 0, 500), dterm_lpf2=Lowpass(0))
    moved = with_sliders(tune, Sliders(gyro_filter_multiplier=135, dterm_filter_multiplier=105))
    assert (moved.gyro_lpf1, moved.gyro_lpf2) == (Lowpass(0, 0, 500), Lowpass(675))
    assert (moved.dterm_lpf1, moved.dterm_lpf2) == (Lowpass(78, 78, 157), Lowpass(0))


def test_what_was_set_by_hand_turns_its_own_sliders_off():
    assert sliders_in_force(Tune(yaw=Gains(60, 80, 0, 120))) == Sliders(SliderMode.OFF)
    assert sliders_in_force(Tune(gyro_lpf2=Lowpass(300))) == Sliders(gyro_filter=False)
    assert sliders_in_force(Tune(yaw=Gains(60, 80, 0, 120), sliders=Sliders(SliderMode.RP))) == Sliders(SliderMode.RP)


@settings(max_examples=6)  # Each is a search.
@given(st.lists(st.integers(4, 40), min_size=8, max_size=8), st.sampled_from(RELEASES))
def test_gains_that_sliders_can_give_are_found_exactly(steps, release):
    gains = gains_from(Sliders(**{name: 5 * n for name, n in zip(PID_SLIDERS, steps, strict=True)}), release)
    found = nearest_sliders(gains, release)
    assert (found.pids_mode, gains_from(found, release)) == (SliderMode.RPY, gains)


def test_the_nearest_sliders_move_least_and_leave_a_yaw_of_its_own_alone():
    start = Sliders(master_multiplier=120, d_gain=90, gyro_filter_multiplier=80)
    assert nearest_sliders(gains_from(start, (4, 5)), (4, 5), start) == start
    gains = (Gains(52, 91, 37, 133, 44), Gains(58, 101, 41, 150, 52), Gains(90, 30, 0, 0))
    found = nearest_sliders(gains, (4, 5))
    assert found.pids_mode is SliderMode.RP
    for got, wanted in zip(gains_from(found, (4, 5), gains), gains, strict=True):
        assert (got.p, got.i, got.d, got.f) == pytest.approx((wanted.p, wanted.i, wanted.d, wanted.f), rel=0.03)


def test_a_change_of_one_by_hand_turns_off_only_the_sliders_that_set_it():
    tune = Tune(sliders=Sliders(SliderMode.RP))
    assert edited_by_hand(tune, replace(tune, roll=replace(tune.roll, p=46))).sliders == Sliders(SliderMode.OFF)
    assert edited_by_hand(tune, replace(tune, yaw=replace(tune.yaw, p=46))).sliders == tune.sliders
    assert not edited_by_hand(tune, replace(tune, dterm_lpf1=Lowpass(0))).sliders.dterm_filter


def after(*commands, version="4.5.1"):
    return parse("\n".join([f"# Betaflight / STM32F7X2 (S7X2) {version}", *commands])).tune


@pytest.mark.parametrize("version", ["4.3.2", "4.5.1", "4.6.0", "2026.6.1"])
def test_apply_sets_the_gains_and_cutoffs_at_that_point_in_the_text(version):
    moved = "set simplified_master_multiplier = 150", "set simplified_gyro_filter_multiplier = 50"
    found = after("set i_roll = 1", *moved, "simplified_tuning apply", "set p_pitch = 2", version=version)
    assert (found.roll, found.pitch.p, found.gyro_lpf2) == (Gains(67, 120, 45, 180, 60), 2, Lowpass(250))
    assert after(*moved, version=version).gains == Tune().gains


def test_apply_and_disable_act_on_every_profile_and_only_where_there_are_sliders():
    moved = "profile 1", "set simplified_pi_gain = 200", "profile 0"
    assert after(*moved, "simplified_tuning apply", "profile 1").roll.p == 90
    off = after(*moved, "simplified_tuning disable", "simplified_tuning apply", "profile 1")
    assert (off.roll.p, off.sliders) == (
        45,
        Sliders(SliderMode.OFF, pi_gain=200, dterm_filter=False, gyro_filter=False),
    )
    assert after(*moved, "simplified_tuning apply", "profile 1", version="4.2.9").roll.p == 42


@pytest.mark.parametrize("release", ["4.3", "2025.12"])
def test_exported_gains_bring_their_sliders_or_turn_the_quads_off_and_never_touch_a_filter(release):
    by_sliders = with_sliders(Tune(), Sliders(SliderMode.RP, d_gain=120, d_max_gain=0, gyro_filter_multiplier=50))
    by_hand = replace(by_sliders, roll=replace(by_sliders.roll, p=46))
    quad = "set simplified_master_multiplier = 150", "simplified_tuning apply"
    for tune, mode in ((by_sliders, SliderMode.RP), (by_hand, SliderMode.OFF)):
        text = commands_for(tune, release, gains=True).text
        assert not re.search("filter|lpf|apply", text)
        pasted = after(*quad, text, "simplified_tuning apply", version=f"{release}.1")
        assert (pasted.gains, pasted.sliders.pids_mode) == (tune.gains, mode)
    assert "simplified" not in commands_for(by_sliders, release).text + commands_for(by_sliders, "4.2", gains=True).text
