"""`replay_controller`, and through it the controller against recordings of the real firmware."""

import math

import numpy as np
import pytest
from msgspec.structs import replace
from pytest import approx

from dronesim import InputError, replay_controller
from dronesim.flight.betaflight import parse
from dronesim.flight.betaflight.releases import RELEASES, version_line
from dronesim.flight.tune import Tune
from tests.flight.rig import FULL_RATE, PLAIN, Rig, on_all_axes
from tools.check_firmware import OWN_TRACES, compare, misses

HOVER, STILL = np.tile([0, 0, 0, 0.5], (20, 1)), np.zeros((20, 3))


def faults(trace):
    found = compare(trace)
    # P and I differ because ours sees the sticks 0.4 ms later, which an open loop adds up.
    loose = [
        term for term, most in {"P": 0.1, "I": 0.15, "D": 0.12, "motors": 0.03}.items() if found[term].share > most
    ]
    return loose + [term for term in found if misses(term, found[term])]


@pytest.mark.parametrize("number", ["01", "02", "05", "06", "07", "11"])
def test_the_controller_follows_the_firmware(number):
    (trace,) = OWN_TRACES.glob(f"{number}_*.csv.gz")
    assert faults(trace) == []


@pytest.mark.parametrize("number", ["03", "04", "08", "09", "10"])
def test_it_follows_the_firmware_on_pilots_settings(shared_data, number):
    (trace,) = (shared_data / "firmware").glob(f"{number}_*.csv.gz")
    assert faults(trace) == []


@pytest.mark.parametrize("firmware", RELEASES)
def test_a_game_that_sends_only_changes_gets_the_feedforward_of_a_radio_that_repeats(firmware):
    tune = replace(parse(version_line(firmware) + "\nprofile 0").tune, rates=PLAIN.rates)
    rolls = np.concatenate([np.zeros(10), 0.03 * np.arange(16), np.full(40, 0.03 * 15)])
    radio = replay_controller(tune, np.repeat(HOVER[0] + np.outer(rolls, [1, 0, 0, 0]), 4, 0), np.zeros((264, 3)))
    rig = Rig(tune).run(40)
    game = np.array([rig.run(roll=roll)["feedforward"][0] for roll in np.repeat(rolls, 4)]) * rig["kf"][0]
    assert game[:104] == approx(radio.f[:104, 0], abs=0.01 * radio.f.max())
    # The last packet of a move is held for 2 ticks longer, of the 60 that this one takes.
    assert game.sum() == approx(radio.f[:, 0].sum(), 0.05)
    assert game[-1] == approx(0, abs=1e-4)


def test_the_terms_are_in_si_and_add_up_to_the_motors():
    tune = replace(PLAIN, **on_all_axes(p=45, i=80, d=30))
    gyro = np.radians(np.outer(np.arange(20), [1, 0, 0]))  # 1000 deg/s^2 of roll.
    out = replay_controller(tune, HOVER, gyro)
    assert (out.p[-1, 0], out.i[-1, 0], out.d[-1, 0]) == approx((-19 * 0.001441, -0.19 * 0.01955, -0.01587), 2e-3)
    assert out.motors == approx(0.5 + np.outer((out.p + out.i + out.d + out.f)[:, 0], [-1, -1, 1, 1]), abs=1e-6)
    assert out.throttle == approx(0.5)


def test_sticks_arrive_only_with_a_packet_and_the_first_row_has_been_held():
    sticks = HOVER + np.outer(0.1 + np.arange(20) / 100, [1, 0, 0, 0])
    out = replay_controller(PLAIN, sticks, STILL, link_ticks=5)
    assert out.setpoint[:, 0] == approx(np.repeat(sticks[::5, 0], 5) * math.radians(FULL_RATE), 1e-4)
    assert replay_controller(Tune(), sticks, STILL).setpoint[0, 0] == approx(math.radians(13), 1e-4)


def test_tilt_is_levelled_and_the_cell_voltage_is_compensated():
    tune = replace(PLAIN, vbat_sag_compensation=100)
    out = replay_controller(tune, HOVER, STILL, np.tile([0.2, -0.1], (20, 1)), "angle", cell_volts=3.92)
    assert out.setpoint[-1] == approx([-1, 0.5, 0], abs=1e-3)
    assert out.motors == approx(0.5 * (1 - 0.42 / 4.2))


def test_no_rows_give_no_rows():
    assert replay_controller(Tune(), HOVER[:0], STILL[:0]).motors.shape == (0, 4)


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        ("tune", "racer-5", TypeError),
        ("sticks", HOVER[0], ValueError),
        ("sticks", "up", TypeError),
        ("gyro", STILL[1:], ValueError),
        ("gyro", STILL + math.nan, ValueError),
        ("gyro", STILL + 1e30, ValueError),
        ("tilt", STILL, ValueError),
        ("mode", "althold", ValueError),
        ("mode", "sport", InputError),
        ("link_ticks", 0, ValueError),
        ("link_ticks", 2.5, TypeError),
        ("cell_volts", 16.8, ValueError),
        ("cell_volts", math.nan, ValueError),
        ("cell_volts", None, TypeError),
    ],
)
def test_a_bad_argument_is_named(name, value, error):
    with pytest.raises(error, match=name):
        replay_controller(**{"tune": Tune(), "sticks": HOVER, "gyro": STILL} | {name: value})
