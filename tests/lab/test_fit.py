import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from PIL import Image
from pytest import approx

from dronesim import Fleet, load_drone
from dronesim.garage.drone import SourceLog
from dronesim.lab.blackbox.binary import decode
from dronesim.lab.blackbox.files import read_log
from dronesim.lab.fit.evidence import AxisEvidence, Evidence
from dronesim.lab.fit.figures import authority, motor_lag
from dronesim.lab.fit.flight import LEAD, WINDOW, flight_of
from dronesim.lab.fit.inferred import tune_from_terms
from dronesim.lab.fit.report import report_picture
from dronesim.lab.fit.saving import own_path, twin_name
from dronesim.lab.fit.signals import signals_of
from dronesim.lab.fit.size import QuadSize, inches_of
from dronesim.lab.fit.twin import fit_twin
from dronesim.lab.workers import Threads
from dronesim.storage.errors import InputError
from tools.flown_logs import encode, freestyle, header_of, without


@cache
def flown(name, seconds=12, size=1.0):
    return freestyle(load_drone(name), seconds, seed=3, size=size)


def log_of(columns, name="racer-5", **more):
    return decode("flown.bbl", encode(columns, header_of(load_drone(name)) | more))


def hovering(columns):
    """A hover with no hand on the sticks, which the accelerometer cannot tell from standing."""
    steady = {"accSmooth[2]": 2048, "rcCommand[3]": 1170, "setpoint[3]": 170, "vbatLatest": 2450}
    steady |= {f"motor[{n}]": 470 for n in range(4)}
    jitter = np.arange(len(columns["time"])) % 2
    return {name: steady.get(name, 0) + jitter for name in columns} | {k: columns[k] for k in ("time", "loopIteration")}


def figures(drone):
    return [motor_lag(drone), drone.thrust_to_weight, *(authority(drone, axis) for axis in range(3))]


@pytest.mark.parametrize(
    ("name", "missing"),
    [("racer-5", ("eRPM",)), ("toothpick-3", ()), ("racer-5", ("axisP", "axisI", "axisD", "axisF", "setpoint"))],
)
def test_a_simulated_flight_gives_back_its_drones_figures(name, missing):
    # The fit starts from another drone, so it has no way to know them but from the log.
    true = load_drone(name)
    size = QuadSize(1000 * true.mass, inches_of(true))
    twin = fit_twin(log_of(without(flown(name), *missing), name), "Twin", like=load_drone("freestyle-5"), size=size)
    assert figures(twin.drone) == approx(figures(true), rel=0.1)
    assert (twin.drone.mass, twin.drone.propeller.radius) == approx((true.mass, true.propeller.radius))
    assert twin.drone.tune.gains == true.tune.gains
    losses = tuple(twin.evidence.axes_where("loses"))
    assert twin.drone.log == SourceLog("Betaflight 4.5.1", losses, noise_measured=True)
    assert [figure.key for figure in twin.figures[:5] if figure.why_not] == []
    assert bool(twin.figures[-1].why_not) == ("eRPM" in missing)


def test_authority_is_what_the_fleet_does_with_one_per_cent():
    drone = load_drone("uzh-split-s")  # No sag and no air, which the figure leaves out.
    idle, fleet = drone.tune.motor_idle / 10_000, Fleet(drone, 1)
    fleet.place((0, 0, 100))
    duties = (drone.steady_duty(drone.hover_speed) + 0.01 * np.array([-1, -1, 1, 1]) - idle) / (1 - idle)
    fleet.drive(duties, 100)
    before = fleet.state.body_rates[0, 0]
    fleet.drive(duties, 20)
    assert np.degrees(fleet.state.body_rates[0, 0] - before) / 0.02 == approx(authority(drone, 0), rel=0.04)


def test_figures_that_need_a_missing_sensor_are_called_undetermined():
    twin = fit_twin(log_of(without(flown("racer-5"), "accSmooth", "vbatLatest", "eRPM")), "Twin")
    unknown = {figure.key for figure in twin.figures if figure.why_not.endswith("logged")}
    assert unknown == {"thrust_to_weight", "sag_volts_per_cell", "drag", "hover_throttle", "hover_rpm"}


def test_the_held_out_gyro_is_scored_but_not_fitted():
    columns, tune = flown("racer-5"), load_drone("racer-5").tune
    flight = flight_of("flown", signals_of(log_of(columns)), tune)
    assert min(abs(a - b) for a in flight.fitted for b in flight.held_out) >= WINDOW
    shaken = columns["gyroADC[0]"].copy()
    for start in flight.held_out:
        first = (start + LEAD) // 2 + 10
        shaken[first : first + 400] += np.tile([30, 30, -30, -30], 100)
    clean, other = (fit_twin(log_of(c), "Twin") for c in (columns, columns | {"gyroADC[0]": shaken}))
    assert figures(other.drone) == approx(figures(clean.drone), rel=0.01)
    assert other.evidence.axes[0].rmse > 20 > 2 * clean.evidence.axes[0].rmse


def test_threads_give_the_one_threads_twin_which_is_closer_than_the_baseline_on_a_real_flight(shared_data):
    log = read_log(shared_data / "blackbox" / "bf4.2.8_4s_b_44logs.bbl")
    log = replace(log, time_us=log.time_us[:32_000], columns={k: v[:32_000] for k, v in log.columns.items()})
    one, two = (fit_twin(log, "Twin", Threads(count)) for count in (1, 2))
    assert one.fitted_seconds > 32 * WINDOW / 1000  # So there was more than one job.
    assert one.drone == two.drone
    roll = one.evidence.axes[0]
    assert roll.rmse < roll.baseline_rmse  # This part of a gentle flight gives a lead, but not a win.


def test_the_twin_of_a_real_flight_with_flips_wins_every_axis(shared_data):
    twin = fit_twin(read_log(shared_data / "blackbox" / "bf4.5.1_6s_erpm_flips.bfl"), "Twin")
    assert [axis.outcome for axis in twin.evidence.axes] == ["wins"] * 3
    assert report_picture(twin, pdf=True).startswith(b"%PDF")


def test_the_command_makes_a_drone_and_a_report_from_real_flips(cli, shared_data, tmp_path):
    log = shared_data / "blackbox" / "bf4.5.1_6s_erpm_flips.bfl"
    result = json.loads(cli("fit", log, "--out", "My quad", "--threads", 1, "--json").stdout)
    assert all(result["gyro_rmse"][axis] < result["baseline_rmse"][axis] for axis in ("roll", "pitch", "yaw"))
    assert "drag" in result["undetermined"]  # It never flew fast.
    drone = load_drone("My quad")
    assert (drone.name, drone.battery.cells, drone.tune.roll.p) == ("My quad", 6, 67)
    assert Image.open(result["report"]).width == 1600
    assert own_path("My quad") == tmp_path / "home" / "drones" / "My quad.toml"  # It may be fitted again.


def test_a_table_with_no_header_gives_its_gains_and_rates_from_the_terms():
    true, found = load_drone("racer-5").tune, tune_from_terms(signals_of(log_of(flown("racer-5"))))
    for ours, theirs in zip(found.gains, true.gains, strict=True):
        assert (ours.p, ours.d) == approx((theirs.p, theirs.d), rel=0.2)
    assert found.rates.roll.srate == approx(true.rates.roll.srate, rel=0.05)


def test_a_crash_and_a_pause_are_left_out():
    columns = {name: np.delete(column, np.s_[1000:1030]) for name, column in flown("racer-5", 14).items()}
    columns["gyroADC[1]"][5000:5020] = 1900
    flight = flight_of("flown", signals_of(log_of(columns)), load_drone("racer-5").tune)
    assert flight.knocks
    for start in flight.fitted + flight.held_out:
        assert not any(start <= tick < start + LEAD + WINDOW for tick in (2030, 10_080))


def test_a_logger_that_drops_frames_every_second_still_gives_windows():
    columns = {name: column[np.arange(len(column)) % 500 > 15] for name, column in flown("racer-5").items()}
    flight = flight_of("flown", signals_of(log_of(columns)), load_drone("racer-5").tune)
    assert flight.bridged
    assert len(flight.fitted + flight.held_out) >= 8


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            lambda: {k: v[:2000] for k, v in flown("racer-5").items()},
            "too short: it lasts 4.0 s.*sharp rolls and flips",
        ),
        (lambda: flown("racer-5", 10, 0.1), "too calm: the roll and pitch stick.*sharp rolls and flips"),
        (lambda: hovering(flown("racer-5")), "too calm: the roll and pitch stick"),
        (lambda: {k: v[::10] for k, v in flown("racer-5").items()}, "50 frames a second"),
        (lambda: without(flown("racer-5"), "gyroADC"), "has no gyro"),
        (lambda: without(flown("racer-5"), "setpoint", "rcCommand"), "no setpoints or sticks"),
        (lambda: flown("racer-5") | {"motor[4]": flown("racer-5")["motor[0]"]}, "four motors"),
    ],
)
def test_a_log_that_cannot_give_a_twin_is_refused_with_what_to_do(change, cause):
    with pytest.raises(InputError, match=cause):
        fit_twin(log_of(change()), "Twin")


def axis_with(name, twin_errors, baseline_errors):
    """The errors are one for each window."""
    real = np.zeros((len(twin_errors), 4))
    return AxisEvidence(name, real, real + np.c_[twin_errors], real + np.c_[baseline_errors], 0)


@pytest.mark.parametrize(
    ("twin", "baseline", "outcome"),
    [
        ([0.89] * 3, [1] * 3, "wins"),
        ([0.5, 0.5, 1.1], [1] * 3, "wins"),
        ([0.91] * 3, [1] * 3, "ties"),
        ([3.45] * 3, [3.48] * 3, "ties"),
        ([1.1, 1.1, 1], [1, 1, 30], "ties"),
        ([1] * 3, [1] * 3, "loses"),
        ([0] * 3, [0] * 3, "loses"),
        ([np.nan] * 3, [1] * 3, "loses"),
    ],
)
def test_a_twin_wins_an_axis_only_by_a_tenth_and_in_most_windows(twin, baseline, outcome):
    axis = axis_with("roll", twin, baseline)
    assert (axis.outcome, axis.wins) == (outcome, outcome == "wins")


def test_the_verdict_names_each_axis_with_its_outcome():
    axes = [axis_with(name, [error], [1]) for name, error in (("roll", 0.5), ("pitch", 0.99), ("yaw", 2))]
    verdict = Evidence(np.zeros((1, 4)), tuple(axes)).verdict
    assert verdict.startswith("The twin wins on roll; it ties on pitch; it loses on yaw. A win takes 10% less")
    assert verdict.endswith("On yaw it is no better than that baseline, so do not tune by it there.")
    assert "hardly better" in Evidence(np.zeros((1, 4)), (axes[1],)).verdict
    assert "better than" not in Evidence(np.zeros((1, 4)), tuple(axes[:2])).verdict


def test_names_stay_names():
    columns = {k: v[:20] for k, v in flown("racer-5").items()}
    assert own_path(twin_name(log_of(columns, **{"Craft name": "../x"}))).parent.name == "drones"
    with pytest.raises(InputError, match="already has this name"):
        own_path("Racer-5")
