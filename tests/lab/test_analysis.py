import json
import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from PIL import Image
from scipy.signal import lfilter, lsim
from typer.testing import CliRunner

from dronesim import load_drone
from dronesim.cli.main import app
from dronesim.lab.analysis.analysis import analyse
from dronesim.lab.analysis.envelope import SignalEnvelope
from dronesim.lab.analysis.findings import FindingKind, differences, findings_of
from dronesim.lab.analysis.noise import LineCause
from dronesim.lab.analysis.step import FLICK_DEG_S, FLICK_MS, STEP_DEG_S, figures_of
from dronesim.lab.analysis.twin_steps import steps_of
from dronesim.lab.blackbox.files import read_log
from dronesim.storage.errors import InputError
from tools.flown_logs import as_log, encode, flown_step, header_of, retuned, without, wobbles

SECONDS = 12
TUNES = {"stock": {}, "underdamped": {"p": 1.3, "d": 0.5, "f": 0}, "feedforward": {"f": 2}}


@cache
def flight(tune):
    drone = retuned(load_drone("racer-5"), **TUNES[tune])
    return drone, wobbles(drone, SECONDS, unfiltered=True)


@cache
def analysed(tune):
    drone, columns = flight(tune)
    return analyse(as_log(columns, header_of(drone)))


def second_order(hz, damping, delay=0.0):
    def answer(seconds, asked):
        turn = math.tau * hz
        turning = lsim(([turn**2], [1, 2 * damping * turn, turn**2]), asked, seconds)[1] if hz else asked
        return np.interp(seconds - delay, seconds, turning)

    return answer


def made_up(system=None, rate=1000, size=300, noise=1.0):
    """Columns of a roll stick that moves every 0.3 s, answered by a known system, while the throttle sweeps."""
    random, seconds = np.random.default_rng(1), np.arange(SECONDS * rate) / rate
    wanted, blend = random.uniform(-size, size, 100)[(seconds / 0.3).astype(int)], 30 / rate
    asked = lfilter([blend], [1, blend - 1], wanted)
    gyro = random.normal(0, noise, (3, len(seconds)))
    gyro[0] += (system or second_order(15, 0.5))(seconds, asked)
    setpoints = (asked, 0 * asked, 0 * asked, 200 + 600 * seconds / SECONDS)
    columns = {"loopIteration": np.arange(len(seconds)), "time": 1e6 * seconds}
    columns |= {f"gyroADC[{n}]": values for n, values in enumerate(gyro)}
    columns |= {f"setpoint[{n}]": values for n, values in enumerate(setpoints)}
    return {name: np.rint(values).astype(np.int64) for name, values in columns.items()}


def humming(columns, hz, deg_s, field="gyroADC[0]"):
    turns = np.cumsum(hz * np.diff(columns["time"], prepend=0) / 1e6)
    return columns | {field: columns[field] + np.rint(deg_s * np.sin(math.tau * turns)).astype(np.int64)}


def titles(analysis):
    return [finding.title for finding in findings_of(analysis)]


@pytest.mark.parametrize(("hz", "damping", "rate"), [(15, 0.5, 1000), (8, 0.3, 2000), (20, 0.8, 250)])
def test_a_second_order_system_gives_its_closed_form(hz, damping, rate):
    found = analyse(as_log(made_up(second_order(hz, damping, 0.004), rate), {})).steps[0]
    seconds, ringing = np.arange(0, 0.3, 1e-5), math.sqrt(1 - damping**2)
    turned = math.tau * hz * seconds
    step = 1 - np.exp(-damping * turned) * np.sin(ringing * turned + math.acos(damping)) / ringing
    assert found.step.figures.overshoot == pytest.approx(math.exp(-math.pi * damping / ringing), abs=0.02)
    assert found.step.figures.rise_ms == pytest.approx(4 + 1000 * seconds[np.argmax(step >= 0.9)], rel=0.05)
    assert not found.of_sticks


@pytest.mark.parametrize(("ms", "rate"), [(0, 1000), (20, 1000), (30, 500)])
def test_a_pure_delay_does_not_ring(ms, rate):
    figures = analyse(as_log(made_up(second_order(0, 0, ms / 1000), rate), {})).steps[0].step.figures
    assert figures.rise_ms == pytest.approx(ms, abs=2)
    assert figures.overshoot < 0.05


@pytest.mark.parametrize("tune", ["stock", "underdamped"])
def test_a_simulated_flight_gives_the_step_that_is_flown_directly(tune):
    for axis, found in enumerate(analysed(tune).steps):
        for ours, move in ((found.step, (STEP_DEG_S,)), (found.flick, (FLICK_DEG_S, FLICK_MS))):
            true = figures_of(flown_step(flight(tune)[0], axis, *move))
            assert ours.figures.rise_ms == pytest.approx(true.rise_ms, rel=0.15)
            assert ours.figures.overshoot == pytest.approx(true.overshoot, abs=0.05)


def test_a_gyro_that_no_controller_closed_is_measured_against_the_setpoint():
    drone, columns = flight("stock")
    gyro = second_order(12, 0.4)(np.arange(len(columns["time"])) * 0.002, columns["setpoint[0]"])
    found = analyse(as_log(columns | {"gyroADC[0]": np.rint(gyro).astype(np.int64)}, header_of(drone))).steps
    assert [axis.of_sticks for axis in found] == [False, True, True]
    assert found[0].step.figures.overshoot == pytest.approx(0.254, abs=0.02)


def test_without_setpoints_they_come_from_the_sticks_but_not_in_a_levelling_mode():
    drone, columns = flight("underdamped")
    columns = without(columns, "setpoint")
    found = analyse(as_log(columns, header_of(drone))).steps[0].step.figures
    assert found.rise_ms == pytest.approx(analysed("underdamped").steps[0].step.figures.rise_ms, rel=0.15)
    levelled = analyse(as_log(columns | {"flightModeFlags": np.full(len(columns["time"]), 3)}, header_of(drone)))
    assert all("levelling mode" in reason for reason in levelled.steps)


def test_ground_a_crash_and_a_gap_are_left_out():
    columns, random = made_up(), np.random.default_rng(2)
    columns["setpoint[3]"][:1500] = columns["gyroADC[0]"][:1500] = 0
    columns["gyroADC[0]"][6000:6300] = 1500 + random.integers(-400, 400, 300)
    found = analyse(as_log({name: np.delete(values, slice(9000, 9700)) for name, values in columns.items()}, {}))
    airtime = found.airtime
    assert (airtime.ground_seconds, airtime.gap_seconds) == pytest.approx((1.5, 0.7), abs=0.35)
    assert 0.3 < airtime.crash_seconds < 1.5
    assert found.steps[0].step.figures.overshoot == pytest.approx(0.163, abs=0.02)


def test_a_still_stick_or_a_slow_one_gets_a_reason_and_the_noise_is_still_found():
    calm = analyse(as_log(humming(made_up(size=6), 173.3, 4), {}))
    assert all(reason.startswith("Too little stick movement") for reason in calm.steps)
    assert calm.noise.axes[0].lines[0].hz == pytest.approx(173.3, abs=0.2)
    columns = made_up()
    columns["setpoint[0]"] = np.rint(200 * np.sin(math.pi * columns["time"] / 1e6)).astype(np.int64)
    columns["gyroADC[0]"] = np.roll(columns["setpoint[0]"], 15) + columns["gyroADC[1]"]
    assert "too slow" in analyse(as_log(columns, {})).steps[0]


def test_a_line_has_its_frequency_and_size_and_white_noise_its_level_and_no_line():
    found = analyse(as_log(humming(made_up(rate=2000, noise=3), 311.7, 10), {}))
    (line,), quiet = found.noise.axes[0].lines, found.noise.axes[1]
    assert (line.hz, line.deg_s) == pytest.approx((311.7, 10 / math.sqrt(2)), abs=0.2)
    assert line.cause is LineCause.FIXED
    assert quiet.gyro.rms == pytest.approx(3 * math.sqrt(920 / 1000), rel=0.03)
    assert (quiet.lines, found.noise.motors) == ((), None)
    assert "Vibration at 312 Hz on roll" in titles(found)


def test_a_ridge_gives_the_motors_speed_even_where_it_is_aliased():
    columns = made_up(rate=500)
    found = analyse(as_log(humming(columns, 450 * (0.05 + 0.95e-3 * columns["setpoint[3]"]) ** 0.8, 8), {}))
    assert found.noise.usual_motor_hz == pytest.approx(450 * 0.525**0.8, rel=0.05)
    assert "Spectra stop at 250 Hz" in titles(found)


@pytest.mark.parametrize(("field", "header"), [("gyroUnfilt", {}), ("debug", {"debug_mode": 6})])
def test_a_low_pass_delays_by_its_time_constant(field, header):
    raw = made_up(rate=2000, noise=20)
    columns = raw | {f"{field}[{n}]": raw[f"gyroADC[{n}]"] for n in range(3)}
    for n in range(3):  # Its time constant is three frames.
        columns[f"gyroADC[{n}]"] = np.rint(lfilter([0.25], [1, -0.75], raw[f"gyroADC[{n}]"])).astype(np.int64)
    assert analyse(as_log(columns, header)).gyro_delay == (pytest.approx(1.5, rel=0.05), True)
    assert (analyse(as_log(columns, {"debug_mode": 5})).gyro_delay is None) == (field == "debug")


def test_the_delay_from_the_header_agrees_with_the_measured_one():
    drone, columns = flight("stock")
    moving = {"gyro_lpf1_dyn_hz": (250, 500), "dterm_lpf1_dyn_hz": (75, 150)}
    listed = analyse(as_log(without(columns, "gyroUnfilt", "axisD"), header_of(drone) | moving))
    assert listed.gyro_delay == (pytest.approx(analysed("stock").gyro_delay.ms, rel=0.15), False)
    assert analysed("stock").d_term_delay == (pytest.approx(listed.d_term_delay.ms + 0.5, rel=0.15), True)
    assert "The log lacks the unfiltered gyro" in titles(listed)


def test_findings_name_the_fault_that_was_put_in_and_no_other():
    warned = {tune: [f.title for f in findings_of(analysed(tune)) if f.kind is FindingKind.WARNING] for tune in TUNES}
    assert warned["stock"] == []
    assert warned["underdamped"] == ["Roll and pitch ring"]
    assert [title.split()[0] for title in warned["feedforward"]] == ["Feedforward"]
    assert "roll overshoots more" in differences(analysed("stock"), analysed("underdamped"))[0].title
    assert [f.title for f in differences(*[analysed("stock")] * 2)] == ["No clear change in roll, pitch and yaw"]


def test_the_drone_that_flew_a_log_has_its_step_response_on_the_same_sticks():
    for real, again in zip(
        analysed("underdamped").steps, steps_of(flight("underdamped")[0], analysed("underdamped")), strict=True
    ):
        assert np.abs(real.step.curve - again.step.curve).max() < 0.05


@pytest.mark.parametrize("span", [(0, 99_999), (500, 9000), (77_700, 77_800)])
def test_an_envelope_keeps_the_peaks_in_few_points(span):
    values = np.random.default_rng(0).normal(size=100_000)
    values[span[0] + 40], values[span[1] - 9] = 9, -9
    samples, shown = SignalEnvelope(values).between(*span, 100)
    assert (shown.max(), shown.min()) == (9, -9)
    assert len(samples) <= 204


def test_a_real_log_s_ridge_is_at_its_logged_motor_speed(shared_data):
    log = read_log(shared_data / "blackbox" / "bf4.5.1_6s_erpm_flips.bfl")
    logged, found = analyse(log).noise, analyse(replace(log, columns=without(log.columns, "eRPM"))).noise
    assert (logged.motors.logged, found.motors.logged) == (True, False)
    assert found.usual_motor_hz == pytest.approx(logged.usual_motor_hz, rel=0.08)


@pytest.mark.parametrize("name", ["bf3.1.5_3s_micro.bbl", "bf4.3.0_3s.bbl", "emuflight_6s_throttle_limit.bbl"])
def test_real_quads_settle_at_the_rate_asked_for(shared_data, name):
    for axis in analyse(read_log(shared_data / "blackbox" / name)).steps:
        assert axis.step.curve[200:].mean() == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda columns: without(columns, "gyroADC"), "has no gyro"),
        (lambda columns: {name: values[:50] for name, values in columns.items()}, "only 50 frames"),
        (lambda columns: {name: values[::20] for name, values in columns.items()}, "50 frames a second"),
        (
            lambda columns: columns | {"time": columns["time"] + columns["loopIteration"] // 64 * 30_000},
            "without a gap",
        ),
    ],
)
def test_a_log_that_cannot_be_analysed_says_why(change, cause):
    with pytest.raises(InputError, match=cause):
        analyse(as_log(change(made_up()), {}))


def run(*arguments):
    return CliRunner().invoke(app, ["analyze", *map(str, arguments)], catch_exceptions=False).stdout


def test_the_command_compares_two_logs_of_a_file_and_its_report_holds_no_folder(tmp_path):
    (drone, columns), path = flight("stock"), tmp_path / "secret folder" / "[b]$x^$.bbl"
    path.parent.mkdir()
    path.write_bytes(encode(columns, header_of(drone) | {"Craft name": "$\\frac$"}) + encode(made_up(), {}))
    found = json.loads(run(path, "--log", 1, "--log2", 2, "--json", "--report", tmp_path / "both.png"))
    assert found["step"]["roll"]["rise_ms"] == pytest.approx(analysed("stock").steps[0].step.figures.rise_ms)
    assert found["noise"]["roll"]["peaks"] == []
    assert found["second"]["step"]["pitch"] is None
    assert "Too little stick movement" in found["second"]["no_step"]["pitch"]
    with Image.open(tmp_path / "both.png") as picture:
        assert picture.width == 1600
        assert "secret" not in str(picture.info)
    assert "[b]$x^$.bbl, log 2" in run(path, "--log", 2, "--report", tmp_path / "one.PDF")
    assert (tmp_path / "one.PDF").read_bytes().startswith(b"%PDF")


def test_the_command_keeps_its_inputs_and_refuses_an_unknown_kind_of_report(tmp_path):
    (path := tmp_path / "log.png").write_bytes(content := encode(made_up(), {}))
    with pytest.raises(InputError, match="inputs"):
        run(path, "--report", path)
    with pytest.raises(InputError, match=r"\.png or \.pdf"):
        run(path, "--report", tmp_path / "report.html")
    assert path.read_bytes() == content
