"""What the fit works out before it searches: sensors that lie, settings that a header omits, the hover and the size."""

from dataclasses import replace as changed
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from pytest import approx

from dronesim import Simulation, Sticks, load_drone
from dronesim.flight.tune import ThrottleLimit
from dronesim.garage.figures import figures_of, hover_throttle
from dronesim.lab.blackbox.files import read_log
from dronesim.lab.blackbox.settings import read_settings
from dronesim.lab.fit.figures import motor_lag
from dronesim.lab.fit.flight import flight_of
from dronesim.lab.fit.inferred import with_inferred_settings
from dronesim.lab.fit.signals import signals_of
from dronesim.lab.fit.size import QuadSize, inches_of, lift_share, likely_drone, resized
from dronesim.lab.fit.throttle import with_inferred_throttle
from dronesim.lab.fit.twin import fit_twin
from dronesim.storage.errors import InputError
from tests.lab.test_fit import flown, log_of
from tools.bench_logs import logged_hover_stick
from tools.flown_logs import freestyle

RACER = load_drone("racer-5")
EMUFLIGHT = "emuflight_6s_throttle_limit.bbl"


@cache
def racers_signals():
    return signals_of(log_of(flown("racer-5")))


@cache
def prepared(path):
    log = read_log(path)
    signals = signals_of(log)
    tune, notes = with_inferred_throttle(with_inferred_settings(read_settings(log.header).tune, signals), signals)
    return tune, notes, flight_of(log.source, signals, tune)


@pytest.mark.parametrize(
    ("sensor", "spoil", "cause"),
    [
        ("acceleration", lambda felt: felt * (1, 1, -1), "does not follow the motors"),
        ("acceleration", lambda felt: felt[::-1], "does not follow the motors"),
        ("acceleration", lambda felt: 2 * felt, "makes gravity 2."),
        ("acceleration", lambda felt: 0.45 * felt, "makes gravity 0."),
        ("volts", lambda volts: 48 - volts, "rises with the throttle"),
        ("volts", lambda volts: np.where(np.arange(len(volts)) % 4000 < 1000, 6, volts), "which no pack does"),
        ("rotor_speed", lambda speeds: speeds * (1, 1, 0, 1), "motor 3 reads far from"),
        ("rotor_speed", lambda speeds: np.c_[speeds[:, :3], speeds[::-1, 3]], "motor 4's does not follow"),
    ],
)
def test_a_sensor_that_lies_is_dropped_alone_and_named(sensor, spoil, cause):
    signals = racers_signals()
    flight = flight_of("flown", changed(signals, **{sensor: spoil(getattr(signals, sensor))}), RACER.tune)
    assert [name for name in ("acceleration", "volts", "rotor_speed") if getattr(flight.signals, name) is None] == [
        sensor
    ]
    assert [cause in note for note in flight.notes if "left out" in note] == [True]


def test_the_pilots_count_of_cells_wins_over_a_voltage_that_cannot_be_theirs():
    flight = flight_of("flown", racers_signals(), RACER.tune, cells=4)
    assert (flight.cells, flight.signals.volts) == (4, None)
    assert flight.notes[0].endswith("is not that of a 4S pack. If the meter is right, it is 6S.")
    assert flight_of("flown", racers_signals(), RACER.tune, cells=6).notes == ()


@pytest.mark.parametrize(
    ("name", "airmode", "limit", "linear", "sag", "min_check", "dropped"),
    [
        ("bf3.1.5_3s_micro.bbl", False, 100, 0, 0, 1069, False),
        ("bf3.4.0_4s_bad_accelerometer.bfl", True, 100, 0, 0, 1097, True),
        ("bf4.2.8_4s_a.bbl", True, 100, 15, 100, 1050, False),
        ("bf4.3.0_3s.bbl", True, 100, 0, 0, 1050, False),
        (EMUFLIGHT, True, 60, 0, 0, 1050, False),
    ],
)
def test_real_logs_show_what_their_headers_omit(shared_data, name, airmode, limit, linear, sag, min_check, dropped):
    tune, notes, flight = prepared(shared_data / "blackbox" / name)
    assert (tune.airmode, tune.rates.throttle_limit_percent) == (airmode, limit)
    assert (tune.thrust_linear, tune.vbat_sag_compensation) == approx((linear, sag), rel=0.07)
    assert tune.rates.min_check == approx(min_check, abs=3)
    assert bool(notes) == (name != "bf4.3.0_3s.bbl")
    assert (flight.signals.acceleration is None) == dropped


@pytest.mark.parametrize("mixer_throttle", [True, False])
@pytest.mark.parametrize(("kind", "percent"), [(ThrottleLimit.SCALE, 70), (ThrottleLimit.CLIP, 30)])
def test_a_throttle_limit_that_the_header_omits_is_found(kind, percent, mixer_throttle):
    signals = racers_signals()
    stick = signals.sticks[:, 3]
    if kind is ThrottleLimit.SCALE:
        signals = changed(signals, sticks=signals.sticks / (1, 1, 1, 0.7))
    else:
        cut = np.maximum(stick - 0.3, 0)
        signals = changed(signals, throttle=signals.throttle - cut, duty=signals.duty - 0.944 * cut[:, None])
    tune, _ = with_inferred_throttle(RACER.tune, signals if mixer_throttle else changed(signals, throttle=None))
    assert (tune.rates.throttle_limit_type, tune.rates.throttle_limit_percent) == (kind, approx(percent, abs=1))
    assert with_inferred_throttle(RACER.tune, racers_signals()) == (RACER.tune, [])


def test_an_idle_that_no_header_gave_is_found():
    tune, _ = with_inferred_throttle(replace(RACER.tune, motor_idle=1200), racers_signals())
    assert tune == replace(RACER.tune, motor_idle=approx(RACER.tune.motor_idle, abs=30))


@pytest.mark.parametrize(
    ("name", "props_out"), [("bf4.5.1_6s_erpm_flips.bfl", True), ("bf4.2.8_4s_a.bbl", True), (None, False)]
)
def test_the_props_direction_is_found_without_the_pid_terms(shared_data, name, props_out):
    signals = signals_of(read_log(shared_data / "blackbox" / name)) if name else racers_signals()
    tune = replace(RACER.tune, yaw_motors_reversed=not props_out)
    assert with_inferred_settings(tune, changed(signals, terms={})).yaw_motors_reversed == props_out


def test_the_twin_of_a_quad_with_a_hidden_limit_holds_its_height_at_the_pilots_hover_stick(shared_data):
    log = read_log(shared_data / "blackbox" / EMUFLIGHT)
    twin = fit_twin(log, "Twin")
    assert max(axis.rmse / axis.baseline_rmse for axis in twin.evidence.axes) <= 1.05
    assert 500 < 1000 * twin.drone.mass < 900  # It is on 6S.
    assert 25 < figures_of(twin.drone).top_speed < 55  # Though it never passed 15 m/s.
    for share, sign in ((0.9, -1), (1.1, 1)):
        simulation = Simulation(twin.drone)
        simulation.place((0, 0, 100))
        simulation.step(Sticks(throttle=share * logged_hover_stick(log)), 1500)
        assert np.sign(simulation.state.velocity[2]) == sign


@pytest.mark.parametrize(
    "settings",
    [{}, {"thrust_linear": 60}, {"vbat_sag_compensation": 100}, {"dyn_idle_min_rpm": 30}, {"motor_output_limit": 70}],
)
def test_the_hover_throttle_that_is_shown_holds_the_height(settings):
    drone = RACER.with_tune(replace(RACER.tune, **settings))
    simulation = Simulation(drone)
    simulation.place((0, 0, 100))
    simulation.step(Sticks(throttle=hover_throttle(drone)), 1000)
    assert simulation.state.velocity[2] == approx(0, abs=0.15)


def test_a_long_climb_at_the_end_changes_neither_the_hover_nor_what_counts_as_flying():
    columns, climb = flown("racer-5"), 15_000  # Thirty seconds, in which the accelerometer reads 1 g.
    steady = {"accSmooth[2]": 2048, "rcCommand[3]": 1800, "setpoint[3]": 800, "vbatLatest": 2300}
    steady |= {f"motor[{n}]": 1670 for n in range(4)} | {f"eRPM[{n}]": 1900 for n in range(4)}
    longer = {name: np.r_[column, np.full(climb, steady.get(name, 0))] for name, column in columns.items()}
    longer["time"] = columns["time"][0] + 2000 * np.arange(len(longer["time"]))
    longer["loopIteration"] = np.arange(len(longer["time"]))
    short, long = (flight_of("flown", signals_of(log_of(each)), RACER.tune) for each in (columns, longer))
    assert long.hover.duty == approx(short.hover.duty, rel=0.03)
    assert set(short.fitted + short.held_out) <= set(long.fitted + long.held_out)


def test_the_twin_is_as_noisy_as_its_log():
    noisy = replace(RACER, body=replace(RACER.body, gyro_noise_deg_s=12))
    assert fit_twin(log_of(freestyle(noisy, 12, seed=3)), "Twin").drone.body.gyro_noise_deg_s == approx(12, rel=0.2)


def test_a_size_that_no_quad_has_is_refused():
    with pytest.raises(InputError, match="5-inch propellers weighs 75 to 3,750 g, not 25 g"):
        fit_twin(log_of(flown("racer-5")), "Twin", size=QuadSize(25, 5))


@given(st.floats(15, 10_000), st.floats(0.6, 1.6), st.integers(1, 14))
def test_a_resized_drone_keeps_its_strength_and_quickness(grams, loading, cells):
    inches = loading * 5 * (grams / 520) ** 0.4
    drone = resized(RACER, QuadSize(grams, inches, cells))
    assert (1000 * drone.mass, inches_of(drone), drone.battery.cells) == approx((grams, inches, cells))
    assert (drone.thrust_to_weight, motor_lag(drone)) == approx((RACER.thrust_to_weight, motor_lag(RACER)))
    assert lift_share(drone) == approx(lift_share(RACER))


@pytest.mark.parametrize(
    ("size", "hover_speed", "grams", "inches"),
    [
        (QuadSize(cells=1), None, (18, 40), (1.1, 1.7)),
        (QuadSize(cells=6), None, (500, 900), (4.8, 5.5)),
        (QuadSize(cells=6), 1500, (400, 900), (3.4, 4.6)),  # Fast rotors on 6S are small and heavily laden.
        (QuadSize(cells=6), 650, (600, 1400), (5.8, 7.5)),
        (QuadSize(propeller_inches=7, cells=6), None, (900, 1600), (7, 7)),
        (QuadSize(mass_grams=25), None, (25, 25), (1.1, 1.7)),
    ],
)
def test_the_likely_size_agrees_with_what_is_known(size, hover_speed, grams, inches):
    drone = likely_drone(size, hover_speed)
    assert grams[0] <= round(1000 * drone.mass) <= grams[1]
    assert inches[0] <= round(inches_of(drone), 1) <= inches[1]
