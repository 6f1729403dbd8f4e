import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronesim.flight.rates import rate_deg_s, throttle_output
from dronesim.flight.tune import AxisRates, Rates, RatesType, ThrottleLimit
from tests.flight.rig import Rig
from tools.check_firmware import OWN_TRACES


def rates_of(kind, rc_rate, srate, expo, rate_limit=1998, **others):
    axis = AxisRates(rc_rate, srate, expo, rate_limit)
    return Rates(RatesType(kind), axis, axis, axis, **others)


def in_python(rates, stick):
    return rate_deg_s(rates, 0, stick)


def in_kernel(rates, stick):
    return Rig(rates=rates).run(2, roll=stick)["setpoint"][0]


@pytest.fixture(params=[in_python, in_kernel])
def rate(request):
    return request.param


def test_all_five_types_match_the_firmware(rate):
    with (OWN_TRACES / "rates.csv").open() as stream:
        rows = list(csv.reader(stream))[1:]
    errors = [
        abs(rate(rates_of(kind, *map(int, numbers)), float(stick)) - float(expected))
        for kind, *numbers, stick, expected in rows
    ]
    print(f"worst error {max(errors):.4f} deg/s")
    assert len(errors) == 300
    assert max(errors) < 0.01


@pytest.mark.parametrize(
    ("rates", "stick", "expected"),
    [
        (rates_of("BETAFLIGHT", 100, 70, 0), 0.5, 153.85),
        (rates_of("ACTUAL", 7, 67, 0), 0.5, 185),
        (rates_of("RACEFLIGHT", 37, 80, 50), 0.5, 161.88),  # The configurator shows 144.5; the firmware flies this.
        (rates_of("QUICK", 100, 80, 50, quickrates_rc_expo=True), 0.5, 100),
        (rates_of("ACTUAL", 7, 67, 0, rate_limit=400), -1, -400),
        (rates_of("BETAFLIGHT", 255, 100, 0), 1, 1998),
        (rates_of("ACTUAL", 50, 50, 0, deadband=20), 0.04, 0),
        (rates_of("ACTUAL", 50, 50, 0, deadband=20), 0.52, 250),
    ],
)
def test_known_points(rate, rates, stick, expected):
    assert rate(rates, stick) == pytest.approx(expected, abs=0.01)


def test_sticks_turn_the_body_in_its_own_sense():
    setpoint = Rig().run(2, roll=0.1, pitch=0.2, yaw=0.4)["setpoint"]
    assert setpoint == pytest.approx([50, 100, -200], abs=0.01)


@given(st.sampled_from(RatesType), st.integers(1, 255), st.integers(0, 255), st.integers(0, 100), st.floats(0, 0.99))
def test_any_rates_are_odd_and_never_fall_as_the_stick_moves_out(kind, rc_rate, srate, expo, stick):
    rates = rates_of(kind, rc_rate, srate, expo)
    assert in_python(rates, -stick) == -in_python(rates, stick)
    assert 0 <= in_python(rates, stick) <= in_python(rates, stick + 0.01) <= 1998


@pytest.mark.parametrize(
    ("settings", "travel", "expected"),
    [
        ({}, 0.3, 0.3),
        ({"thr_mid": 20}, 0.7, 0.7),  # Up to 4.5 the mid point does nothing without expo.
        ({"thr_expo": 60}, 0.2, 0.5 - 0.3 * (0.4 + 0.6 * 0.36)),
        ({"thr_expo": 100}, 0.25, (0.392 + 0.468) / 2),  # Straight between the table's points.
        ({"thr_mid": 0, "thr_expo": 50}, 0.6, 0.6 * (0.5 + 0.5 * 0.36)),
        ({"thr_mid": 100, "thr_expo": 50}, 1, 1),
        ({"thr_mid": 20, "thr_hover": 50}, 0.2, 0.5),
        ({"thr_hover": 30, "thr_expo": 50}, 0.2, 0.3 * 0.4 * 1.3),
        ({"thr_hover": 30, "thr_expo": 50}, 0.8, 1 - 0.7 * 0.4 * 1.3),
        ({"throttle_limit_type": ThrottleLimit.SCALE, "throttle_limit_percent": 60}, 0.5, 0.3),
        ({"throttle_limit_type": ThrottleLimit.CLIP, "throttle_limit_percent": 60}, 0.5, 0.5),
        ({"throttle_limit_type": ThrottleLimit.CLIP, "throttle_limit_percent": 60}, 0.9, 0.6),
        ({"throttle_limit_percent": 60}, 1, 1),
        ({}, -0.04, 0),
    ],
)
def test_throttle_curve(settings, travel, expected):
    rates, stick = Rates(**settings), 0.05 + 0.95 * travel  # Travel counts from min_check, 1050.
    assert throttle_output(rates, stick) == pytest.approx(expected, abs=1e-9)
    assert Rig(rates=rates).run(2, throttle=stick)["throttle"] == pytest.approx(expected, abs=1e-5)
