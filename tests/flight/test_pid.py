"""The rate controller against the firmware's published scales. Sums are shares of the motor range."""

import math

import numpy as np
import pytest
from msgspec.structs import replace
from pytest import approx

from dronesim.flight.kernels.gyro import D_INPUT, FILTERED
from dronesim.flight.tune import Averaging, FilterType, Lowpass, Rates, Relax, ThrottleLimit, TpaMode
from tests.flight.rig import AIRFRAME, FULL_RATE, Rig, on_all_axes

D_UNIT = 0.000529e-3  # Per deg/s^2.
F_120 = 1.650e-5


def spin_up(rig, acceleration, ticks=100, **sticks):
    """The sums after the frame has gained speed steadily about every axis."""
    for tick in range(ticks):
        rig.run(gyro=[acceleration * tick / 1000] * 3, **sticks)
    return rig["pid_sum"]


def sweep(rig, step, packets=30, start=0.0):
    """The sums after the roll stick has moved steadily over a 250 Hz link."""
    for packet in range(packets):
        rig.run(4, roll=start + step * packet)
    return rig["pid_sum"]


def test_p_45_gives_14_percent_for_100_degrees_a_second():
    assert Rig(**on_all_axes(p=45)).run(3, gyro=(-100, 100, -50))["pid_sum"] == approx([0.1441, -0.1441, 0.0721], 1e-3)


def test_i_80_gives_2_percent_a_degree_and_more_on_yaw():
    sums = Rig(**on_all_axes(i=80)).run(100, gyro=(-10, -10, -10))["pid_sum"]
    assert sums == approx([0.01955, 0.01955, 0.04888], 1e-3)


def test_iterm_rotation_turns_rolls_i_term_into_pitchs_in_a_quarter_turn_of_yaw():
    rig = Rig(iterm_rotation=True).run()
    rig.block["i_term"][0] = 0.1
    assert rig.run(1000, gyro=(0, 0, 90))["i_term"] == approx([0, -0.1, 0], abs=5e-4)


def test_emuflights_i_decay_shrinks_an_i_term_faster_than_it_grows():
    rig = Rig(**on_all_axes(i=80), i_decay=4).run(100, gyro=(-10, 0, 0))
    assert rig["i_term"][0] == approx(0.01955, 1e-3)
    assert rig.run(20, gyro=(10, 0, 0))["i_term"][0] == approx(0.01955 * (1 - 4 * 20 / 100), 1e-2)


@pytest.mark.parametrize("lowpass", [Lowpass(0), Lowpass(250), Lowpass(200, type=FilterType.BIQUAD)])
def test_the_gyros_delay_holds_a_ramp_back_by_just_that_long(lowpass):
    late = replace(AIRFRAME, body=replace(AIRFRAME.body, gyro_delay=0.002))
    rigs = Rig(gyro_lpf2=lowpass), Rig(gyro_lpf2=lowpass, airframe=late)
    for rig in rigs:
        spin_up(rig, 1000)
    assert rigs[0]["gyro"][FILTERED] - rigs[1]["gyro"][FILTERED] == approx([2, 2, 2], 1e-2)


def test_d_opposes_the_gyros_acceleration_and_ignores_the_stick():
    assert spin_up(Rig(**on_all_axes(d=30)), 1000) == approx([-0.01587] * 3, 2e-3)
    assert sweep(Rig(**on_all_axes(d=30)), 0.02) == approx([0, 0, 0], abs=1e-9)


def test_f_follows_the_setpoints_speed_and_ends_when_the_stick_stops():
    rig = Rig(**on_all_axes(f=120))
    assert sweep(rig, 0.02)[0] == approx(F_120 * 0.02 * FULL_RATE * 250, 2e-3)
    assert rig.run(20, roll=0.58)["pid_sum"][0] == approx(0, abs=1e-6)


@pytest.mark.parametrize(
    ("settings", "step", "share"),
    [
        ({"feedforward_jitter_factor": 10}, 0.01, 0.75),  # Steps of 5 microseconds: 1 - (1 - 5/10)^2.
        ({"feedforward_jitter_factor": 10}, 0.02, 1),
        ({"feedforward_transition": 100}, 0.01, 0.29),  # The stick ends at 0.29.
        ({"feedforward_smooth_factor": 50, "feedforward_boost": 15}, 0.01, 1),
        ({"feedforward_max_rate_limit": 90}, 0.034, 90 * (500 - 493) / 4250),
    ],
)
def test_feedforward_fades(settings, step, share):
    assert sweep(Rig(**on_all_axes(f=120), **settings), step)[0] == approx(share * F_120 * step * FULL_RATE * 250, 3e-3)


@pytest.mark.parametrize(
    ("settings", "share"),
    [
        ({"feedforward_smooth_factor": 25}, 0.75 / 2),  # 4.5 spreads a move after a repeat over two packets,
        ({"feedforward_boost": 15}, 1 / 2),  # and gives it no boost.
        ({"feedforward_averaging": Averaging.THREE}, 1 / 6),
        ({"rc_smoothing": False}, 0),
        ({"firmware": (2025, 12), "feedforward_smooth_factor": 25}, 0.75),
        ({"firmware": (2025, 12), "feedforward_boost": 15}, 1 + 15 / 4),  # 15 ms of lead on a packet of 4 ms.
        ({"firmware": (2025, 12), "feedforward_jitter_factor": 9}, (5 / 2 + 1) / (9 + 1)),
        ({"firmware": (4, 4), "feedforward_boost": 15}, (1 + 15 / 4) / 3),  # Over three packets, after a rest.
        ({"firmware": (4, 2), "feedforward_boost": 15, "ff_spike_limit": 0}, 1 + 1.5),
        ({"firmware": (4, 0)}, 1),
    ],
)
def test_feedforward_on_the_first_packet_of_a_move(settings, share):
    rig = Rig(**on_all_axes(f=120), **settings).run(100).run(3, roll=0.01)
    assert rig["pid_sum"][0] == approx(share * F_120 * 0.01 * FULL_RATE * 250, 2e-3)


@pytest.mark.parametrize("firmware", [(4, 2), (4, 4)])
def test_before_4_5_f_is_at_most_what_p_gives_for_the_rate_left_under_the_cap(firmware):
    rig = Rig(**on_all_axes(p=10, f=120), firmware=firmware, feedforward_max_rate_limit=90)
    sweep(rig, 0.03)
    assert rig["feedforward"][0] * F_120 == approx(10 * 0.032029e-3 * (450 - 435), 2e-3)


@pytest.mark.parametrize(("hold_ms", "gain"), [(100, 15), (25, 30)])
def test_from_2025_yaw_feedforward_lingers_after_the_stick_stops(hold_ms, gain):
    rig = Rig(firmware=(2025, 12), feedforward_yaw_hold_time=hold_ms).run(100).run(40, yaw=-0.2)
    # The packet and nine repeats.
    assert rig["feedforward"][2] == approx(gain * 100 * (hold_ms / (hold_ms + 4)) ** 10, 1e-3)


def test_integrated_yaw_adds_up_its_terms_and_leaks():
    rig = Rig(**on_all_axes(p=45), use_integrated_yaw=True)
    settled = 0.01441 * 100 / 16  # It gains 100 times its terms a second, and loses 16 times itself.
    assert rig.run(62, gyro=(-10, 0, -10))["pid_sum"] == approx([0.01441, 0, settled * (1 - 1 / math.e)], 0.02, 1e-9)
    assert rig.run(1000, gyro=(0, 0, -10))["pid_sum"][2] == approx(settled, 0.02)
    assert Rig(**on_all_axes(i=80), use_integrated_yaw=True).run(100, gyro=(0, 0, -10))["i_term"][2] == approx(
        0.01955, 1e-3
    )


def test_fpv_mix_turns_the_drone_about_the_cameras_axes():
    ahead = np.array([math.cos(math.pi / 6), 0, 0.5])  # A camera tilted up by 30 degrees.
    assert Rig(fpv_mix_degrees=30).run(2, roll=0.2)["setpoint"] == approx(100 * ahead, abs=0.01)
    assert Rig(fpv_mix_degrees=30).run(2, yaw=-0.2)["setpoint"] == approx(100 * np.cross(ahead, [0, 1, 0]), abs=0.01)


def test_sums_are_limited():
    assert Rig(**on_all_axes(p=100)).run(3, gyro=(-900, 900, -900))["pid_sum"] == approx([0.5, -0.5, 0.4])


@pytest.mark.parametrize(
    ("settings", "limits"),
    [({"iterm_limit": 150}, [0.15] * 3), ({"firmware": (2025, 12), "iterm_windup": 80}, [0.4, 0.4, 0.32])],
)
def test_i_is_limited_as_its_release_does_it(settings, limits):
    assert Rig(**on_all_axes(i=80), **settings).run(500, gyro=(-200,) * 3)["i_term"] == approx(limits)


def test_i_stops_growing_while_the_motors_are_saturated():
    free = Rig(**on_all_axes(p=100, i=80)).run(50, gyro=(-200, -200, 0))
    guarded = Rig(**on_all_axes(p=100, i=80), iterm_windup=85).run(50, gyro=(-200, -200, 0))
    assert guarded["i_term"][0] == approx(free["i_term"][0] / 50, 1e-3)  # Only the first tick had room.


@pytest.mark.parametrize(("acceleration", "gain"), [(100, 30.08), (5000, 34.23), (20_000, 40)])
def test_d_rises_to_its_peak_with_the_gyros_acceleration(acceleration, gain):
    # Resting + (peak - resting) x min(1, 37 x 0.00008 / 35 x acceleration).
    assert spin_up(Rig(**on_all_axes(d=30, d_max=40)), acceleration)[0] == approx(-D_UNIT * gain * acceleration, 2e-3)


@pytest.mark.parametrize(("firmware", "advance"), [((4, 5), 37 * 20 / 100), ((2025, 12), 20)])
def test_d_rises_ahead_of_a_stick_move(firmware, advance):
    rig = Rig(**on_all_axes(d=30, d_max=40), firmware=firmware)
    for tick in range(100):
        rig.run(roll=0.02 * (tick // 4), gyro=(0.1 * tick, 0, 0))
    assert rig["pid_sum"][0] == approx(-D_UNIT * (30 + 10 * advance * 0.00008 / 35 * 2500) * 100, 2e-3)


def test_relax_holds_i_back_during_a_stick_move_on_roll_but_not_yaw():
    rig = Rig(**on_all_axes(i=80), iterm_relax=Relax.RP).run(10).run(15, roll=1, yaw=-1)
    assert rig["i_term"] == approx([0, 0, 0.04888 * 500 * 0.015], 1e-3)
    before = rig.run(15, roll=1, gyro=(500, 0, 0)).run(100, roll=1, gyro=(500, 0, 0))["i_term"][0]
    assert rig.run(100, roll=1, gyro=(490, 0, 0))["i_term"][0] - before == approx(0.01955, 5e-3)


@pytest.mark.parametrize(("speed", "weight"), [(-0.5, 0.25), (0.5, 0.25 * 0.25)])
def test_anti_gravity_raises_p_and_i_while_the_throttle_moves(speed, weight):
    rig = Rig(**on_all_axes(p=45, i=80), anti_gravity=True)
    # The 5 Hz filter lags 41 ms, so the throttle runs that far past one half.
    for tick in range(-400, 42):
        before = rig["i_term"]
        rig.run(throttle=0.5 + speed * tick / 1000, gyro=(-10, 0, -10))
    strength = 80 * 0.5 * weight
    assert rig["p_term"][0] / rig["p_term"][2] - 1 == approx(0.0034 * strength, 0.03)
    assert (rig["i_term"] - before)[0] / 1e-5 - 0.244381 * 80 == approx(0.34 * strength, 0.03)


@pytest.mark.parametrize(
    ("firmware", "extra", "extra_on_yaw"),
    [
        ((4, 1), 0.244381 * 80 * 25, 0.244381 * 200 * 25),
        ((4, 2), 21.587 * 25, 21.587 * 25),
        ((4, 3), 21.587 * 35, 21.587 * 35),
    ],
)
def test_before_4_4_anti_gravity_follows_the_throttles_lead_over_a_lagged_copy(firmware, extra, extra_on_yaw):
    rig = Rig(**on_all_axes(i=80), firmware=firmware, anti_gravity=True, anti_gravity_gain=3500)
    for tick in range(150):  # Above half throttle, where 4.3's boost of P is idle.
        before = rig["i_term"]
        rig.run(throttle=0.6 + 2 * tick / 1000, gyro=(-10, 0, -10))
    lead = 2 / (math.tau * 15)
    gains = (rig["i_term"] - before) / 1e-5 - 0.244381 * np.array([80, 80, 200])
    assert gains[::2] == approx([extra * lead, extra_on_yaw * lead], 0.01)


def test_the_old_anti_gravity_scale_is_off_at_1000():
    assert not Rig(firmware=(4, 2), anti_gravity=True, anti_gravity_gain=1000)["anti_gravity_gains"].any()


@pytest.mark.parametrize(("throttle", "factor"), [(0.3, 1), (0.675, 0.675), (1, 0.35)])
@pytest.mark.parametrize("mode", TpaMode)
def test_tpa_fades_d_and_perhaps_p(throttle, factor, mode):
    tpa = {"tpa_rate": 65, "tpa_breakpoint": 1350, "tpa_mode": mode}
    assert spin_up(Rig(**on_all_axes(d=30), **tpa), 1000, 10, throttle=throttle)[0] == approx(-0.01587 * factor, 2e-3)
    p_term = Rig(**on_all_axes(p=45), **tpa).run(3, throttle=throttle, gyro=(-100, 0, 0))["pid_sum"][0]
    assert p_term == approx(0.1441 * (factor if mode is TpaMode.PD else 1), 1e-3)


def test_i_rests_on_the_pad_until_take_off_and_then_works_at_zero_throttle():
    rig = Rig(**on_all_axes(i=80))
    assert rig.run(50, throttle=0.2).run(50, throttle=0, gyro=(-10, 0, 0))["i_term"][0] == 0
    assert rig.run(50, throttle=0.3).run(100, throttle=0, gyro=(-10, 0, 0))["i_term"][0] == approx(0.01955, 1e-3)


def test_throttle_raised_while_disarmed_is_no_take_off():
    rig = Rig(**on_all_axes(i=80))
    rig.block["armed"] = 0
    assert rig.run(200, roll=1, throttle=0.8)["i_term"][0] == 0
    rig.block["armed"] = 1
    assert rig.run(200, roll=1, throttle=0)["i_term"][0] == 0


def delay_ms(responses):
    """The mean delay of a unit step's response, which for one low-pass stage is 1 / (2 pi cutoff)."""
    assert responses[-1] == approx(1, 1e-3)
    return sum(1 - value for value in responses)


def gyro_step(rig, row, throttle=0.5, ticks=150):
    rig.run(8, throttle=throttle)
    return [rig.run(gyro=(100, 0, 0), throttle=throttle)["gyro"][row, 0] / 100 for _ in range(ticks)]


@pytest.mark.parametrize("name", ["gyro_lpf1", "gyro_lpf2", "dterm_lpf1", "dterm_lpf2"])
@pytest.mark.parametrize(
    ("kind", "stages"), [("PT1", 1), ("PT2", 2 / 1.553774), ("PT3", 3 / 1.961459), ("BIQUAD", 2**0.5)]
)
def test_each_filter_delays_as_its_type_and_cutoff_say(name, kind, stages):
    lowpass = {name: Lowpass(100, type=FilterType(kind))}
    expected = stages * 1000 / (math.tau * 100)
    assert delay_ms(gyro_step(Rig(**lowpass), D_INPUT)) == approx(expected, 0.01)
    assert delay_ms(gyro_step(Rig(**lowpass), FILTERED)) == approx(expected * name.startswith("gyro"), 0.01, abs=1e-3)


@pytest.mark.parametrize("kind", FilterType)
def test_each_filter_type_is_3_db_down_at_its_cutoff(kind):
    rig = Rig(gyro_lpf1=Lowpass(10, type=kind))  # Low enough that a 1 ms step is no part of the answer.
    output = [rig.run(gyro=(math.sin(math.tau * n / 100), 0, 0))["gyro"][FILTERED, 0] for n in range(500)]
    assert np.abs(output[-100:]).max() == approx(0.5**0.5, 0.05)


@pytest.mark.parametrize(("throttle", "cutoff"), [(0, 75), (0.5, 75 + 75 * 0.625), (1, 150)])
def test_a_dynamic_cutoff_follows_the_throttle(throttle, cutoff):
    responses = gyro_step(Rig(dterm_lpf1=Lowpass(20, 75, 150)), D_INPUT, throttle)
    assert delay_ms(responses) == approx(1000 / (math.tau * cutoff), 0.01)


def test_yaw_p_has_its_own_low_pass():
    rig = Rig(**on_all_axes(p=45), yaw_lowpass_hz=100)
    terms = np.array([rig.run(gyro=(-100, 0, -100))["p_term"] for _ in range(50)])
    assert delay_ms(terms[:, 2] / terms[:, 0]) == approx(1000 / (math.tau * 100), 0.01)


@pytest.mark.parametrize(
    ("link_ticks", "settings", "cutoff"),
    [
        (4, {}, 0.375 * 250),
        (10, {}, 0.375 * 100),
        (4, {"rc_smoothing_auto_factor": 140}, 25),
        (20, {"rc_smoothing_auto_factor": 140}, 15),
        (4, {"rc_smoothing_setpoint_cutoff": 20}, 20),
        (4, {"firmware": (4, 2), "rc_smoothing_auto_factor": 20}, 0.4 * 250 * 3 / 1.961459 / 2**0.5),  # A biquad.
    ],
)
def test_stick_smoothing_follows_the_link(link_ticks, settings, cutoff):
    rig = Rig(rc_smoothing=True, **settings)
    for packet in range(40):
        rig.run(link_ticks, pitch=0.001 * packet)
    responses = [rig.run(roll=1)["setpoint"][0] / FULL_RATE for _ in range(200)]
    assert delay_ms(responses) == approx(3000 / (math.tau * 1.961459 * cutoff), 0.01)


@pytest.mark.parametrize(
    ("settings", "cutoff"),
    [
        ({"rc_smoothing_auto_factor": 140}, 0.375 * 250),
        ({"rc_smoothing_auto_factor_throttle": 140}, 25),
        ({"rc_smoothing_throttle_cutoff": 30}, 30),
        ({"rc_smoothing_setpoint_cutoff": 50}, 15),
        ({"rc_smoothing_setpoint_cutoff": 50, "firmware": (4, 4)}, 0.375 * 250),
    ],
)
def test_the_throttle_has_its_own_smoothing(settings, cutoff):
    rig = Rig(rc_smoothing=True, **settings).run(4, throttle=0)
    responses = [rig.run(throttle=1)["throttle"] for _ in range(200)]
    assert delay_ms(responses) == approx(3000 / (math.tau * 1.961459 * cutoff), 0.01)


def test_a_clipped_throttle_is_clipped_after_its_smoothing():
    clipped = Rates(min_check=1000, throttle_limit_type=ThrottleLimit.CLIP, throttle_limit_percent=60)
    free, limited = Rig(rc_smoothing=True).run(4, throttle=0), Rig(rc_smoothing=True, rates=clipped).run(4, throttle=0)
    for _ in range(20):
        assert limited.run(throttle=1)["throttle"] == approx(min(0.6, free.run(throttle=1)["throttle"]))


@pytest.mark.parametrize("cutoff", [5, 15])
def test_throttle_boost_overshoots_a_step_and_dies_away(cutoff):
    rig = Rig(throttle_boost=5, throttle_boost_cutoff=cutoff).run(10, throttle=0.3)
    kept = 1 / (1 + math.tau * cutoff / 1000)
    assert rig.run(throttle=0.5)["throttle"] == approx(0.5 + 0.5 * 0.2 * kept, 1e-3)
    assert rig.run(200, throttle=0.5)["throttle"] == approx(0.5, 1e-3)
