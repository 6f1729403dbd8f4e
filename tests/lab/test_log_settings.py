"""The tune in a log's header: each firmware's names and scales, Blackbox Explorer's, and headers with gaps."""

import json
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronesim.flight.betaflight.sliders import with_sliders
from dronesim.flight.rates import rate_deg_s
from dronesim.flight.tune import AxisRates, FilterType, Gains, Lowpass, RatesType, TpaMode
from dronesim.lab.blackbox.binary import decode
from dronesim.lab.blackbox.files import read_log
from dronesim.lab.blackbox.log import Header
from dronesim.lab.blackbox.settings import read_settings
from tools.flown_logs import encode

GAINS = {"rollPID": "67,144,49", "pitchPID": "70,150,55", "yawPID": "67,144,0"}
COLUMNS = {"loopIteration": np.arange(8), "time": 1000 * np.arange(8), "gyroADC[0]": np.arange(8)}


def settings_of(firmware, **lines):
    return read_settings(Header({"Firmware revision": f"{firmware} (0000000) TEST"} | GAINS | lines))


@pytest.fixture
def real(shared_data):
    """The start of a real log: its header and a few frames."""
    return lambda start: next((shared_data / "blackbox").glob(f"{start}*")).read_bytes()[:12_000]


def test_real_headers_give_their_tunes(shared_data):
    names = "bf4.2.8_4s_a.bbl", "bf4.5.1_6s_erpm_flips.bfl"
    old, new = (read_settings(read_log(shared_data / "blackbox" / name).header).tune for name in names)
    assert (old.firmware, old.rates.type, old.rates.yaw) == ((4, 2), RatesType.ACTUAL, AxisRates(10, 70, 60))
    assert (old.pitch, old.dterm_lpf1.type) == (Gains(39, 80, 30, 170, 40), FilterType.BIQUAD)
    assert (new.roll, new.tpa_mode, new.gyro_lpf1.dyn_max_hz) == (Gains(67, 144, 40, 270, 49), TpaMode.D, 450)
    assert (new.rates.type, new.dyn_idle_min_rpm, new.feedforward_averaging) == ("BETAFLIGHT", 35, "2_POINT")


def test_the_oldest_and_newest_headers_mean_what_they_did_then():
    gains = {"rollPID": "40,40,30", "pitchPID": "58,50,35", "yawPID": "70,45,0"}
    old = {"Firmware revision": "Betaflight 3.2.5 (6e69ff0) OMNIBUS", "rc_rate": "120", "rc_rate_yaw": "90"}
    old |= {"dterm_setpoint_weight": "100", "motorOutput": "1070,2000"}
    tune = read_settings(Header(gains | old)).tune
    assert [axis.rc_rate for axis in tune.rates.axes] == [120, 120, 90]
    assert (tune.roll, tune.yaw.i, tune.motor_idle) == (Gains(40, 40, 30, 91), 18, 700)
    new = read_settings(
        Header(gains | {"Firmware revision": "Betaflight 2027.6.0", "d_max": "44,0,0", "thr_mid": "900"})
    )
    assert (new.tune.roll.d, new.tune.roll.d_max, new.tune.pitch.d_max, new.tune.rates.thr_mid) == (30, 44, 0, 50)
    assert "thr_mid" in new.notes[0]
    assert "2026.6" in new.notes[1]


def test_a_real_headers_sliders_give_its_gains_and_cutoffs(real):
    found = read_settings(decode("real", real("bf4.5.1")).header)
    assert (found.tune.sliders.master_multiplier, found.tune.sliders.gyro_filter_multiplier) == (150, 90)
    assert (with_sliders(found.tune, found.tune.sliders), found.notes) == (found.tune, ())


def test_a_real_header_of_3_1_is_read_by_its_own_names_and_scales(real):
    found = read_settings(decode("real", real("bf3.1.7")).header)
    tune = found.tune
    assert (tune.rates.pitch, tune.rates.yaw) == (AxisRates(105, 78, 10), AxisRates(105, 78, 0))
    # Its logged D terms hold 0.48 of the setpoint's speed, and none on yaw.
    assert (tune.roll, tune.yaw) == (Gains(44, 40, 35, 64), Gains(80, 18, 0, 0))
    assert (tune.gyro_lpf1, tune.dterm_lpf1) == (Lowpass(90), Lowpass(100, type=FilterType.BIQUAD))
    assert (tune.tpa_rate, tune.anti_gravity_gain, tune.pidsum_limit_yaw, tune.motor_idle) == (10, 3000, 500, 450)
    assert (tune.airmode_start_throttle_percent, tune.iterm_windup, tune.throttle_boost) == (35, 50, 0)
    assert "delay the gyro by 1.4 ms" in found.notes[-1]


def test_a_real_header_of_emuflight_gives_its_filters_and_tpa(real):
    found = read_settings(decode("real", real("emuflight")).header)
    tune = found.tune
    assert (tune.dterm_lpf1, tune.dterm_lpf2) == (Lowpass(115), Lowpass(180))
    assert (tune.gyro_lpf1, tune.gyro_lpf2) == (Lowpass(95, type=FilterType.BIQUAD), Lowpass(0))
    assert (tune.yaw, tune.tpa_rate, tune.rc_smoothing_setpoint_cutoff) == (Gains(60, 25, 12, 0), 30, 50)
    assert "rate dynamics" in " ".join(found.notes)


@pytest.mark.parametrize(
    "lines",
    [
        {"rcRate": "140", "rcExpo": "10", "rcYawRate": "120", "rcYawExpo": "5", "thrExpo": "20"},
        {"rc_rate": "140", "rc_expo": "10", "rc_rate_yaw": "120", "rc_expo_yaw": "5", "thr_expo": "20"},
        {"rc_rates": "140,140,120", "rc_expo": "10,10,5", "THR_EXPO": "20"},
    ],
)
def test_each_spelling_of_old_rates_is_read(lines):
    rates = settings_of("Betaflight 3.1.7", rates="70,70,70", **lines).tune.rates
    assert (rates.roll, rates.pitch, rates.yaw) == (AxisRates(140, 70, 10),) * 2 + (AxisRates(120, 70, 5),)
    assert (round(rate_deg_s(rates, 0, 1)), rates.thr_expo) == (933, 20)


def test_old_filters_that_we_lack_are_flown_with_their_delay():
    found = settings_of("Betaflight 3.2.5", dterm_filter_type="2", dterm_lpf_hz="157", rc_interpolation="0")
    assert (found.tune.dterm_lpf1, found.tune.rc_smoothing) == (Lowpass(50), False)
    assert "FIR" in " ".join(found.notes)
    ramped = settings_of("Betaflight 4.1.0", rc_smoothing_type="0", rc_interpolation="3", rc_interpolation_interval="9")
    assert ramped.tune.rc_smoothing_setpoint_cutoff == 50  # Such a biquad is 4.5 ms late.


def explorer(tmp_path, version, lines):
    rows = {"Firmware revision": f"Betaflight {version} (0000000) TEST"} | lines
    table = "".join(f'"{key}",{json.dumps(value)}\n' for key, value in rows.items())
    (tmp_path / "log.csv").write_text(table + '"loopIteration","time","gyroADC[0]"\n0,1000,0\n1,2000,1\n')
    return read_settings(read_log(tmp_path / "log.csv").header).tune


def on_each_axis(gains):
    return dict.fromkeys(GAINS, gains)


@pytest.mark.parametrize("idle", [7.2, "7,2", 720])
def test_blackbox_explorers_names_and_units_are_read(tmp_path, idle):
    lines = {"thrMid": 55, "thrExpo": 50, "digitalIdleOffset": idle, "dynamic_idle_min_rpm": 35, "ff_averaging": 1}
    lines |= {"gyro_soft2_type": 2, "dterm_lpf_dyn_hz": "80,160", "dterm_lpf2_hz": 170, "pidSumLimit": 900}
    lines |= {"rc_smoothing_auto_factor_setpoint": 52, "ff_smooth_factor": 45, "yaw_p_limit": "", "altPID": ",,"}
    tune = explorer(tmp_path, "4.5.1", on_each_axis("67,144,49,40,270") | lines)
    assert (tune.roll, tune.motor_idle, tune.dyn_idle_min_rpm) == (Gains(67, 144, 40, 270, 49), 720, 35)
    assert (tune.rates.thr_mid, tune.rates.thr_expo, tune.pidsum_limit) == (55, 50, 900)
    assert (tune.gyro_lpf2.type, tune.dterm_lpf1, tune.dterm_lpf2) == ("PT2", Lowpass(75, 80, 160), Lowpass(170))
    assert (tune.rc_smoothing_auto_factor, tune.feedforward_smooth_factor) == (52, 45)
    assert tune.feedforward_averaging == "2_POINT"


@pytest.mark.parametrize(
    ("version", "lines"),
    [
        ("2025.12.1", on_each_axis("67,144,40,49,270")),
        ("4.3.1", on_each_axis("67,144,49,270") | {"d_min": "40,40,40"}),
        ("4.2.9", on_each_axis("67,144,49,40") | {"dtermSetpointWeight": 270}),
    ],
)
def test_each_way_that_explorer_packs_the_gains_gives_the_same(tmp_path, version, lines):
    assert explorer(tmp_path, version, lines).roll == Gains(67, 144, 40, 270, 49)


def test_a_header_that_ends_after_the_gains_is_told_of(cli, tmp_path):
    content = encode(COLUMNS, {"Firmware revision": "Betaflight 4.5.1 (0000000) TEST"} | GAINS)
    (note,) = read_settings(decode("cut", content).header).notes
    assert re.match("The header lacks the rates, .*feedforward, .*the gyro filters", note)
    (tmp_path / "cut.bbl").write_bytes(content)
    assert "cut.bbl: log 1: the header lacks the rates" in cli("blackbox", "cut.bbl", "--json").stderr


@pytest.mark.parametrize("start", ["bf3.1.7", "bf3.4.0", "bf4.2.8_4s_a", "bf4.3.0", "bf4.5.1", "emuflight"])
def test_a_real_header_has_no_faults_until_a_line_is_lost(real, start):
    whole = decode("whole", real(start))
    assert whole.summary.header_faults == ()
    holed = decode("holed", re.sub(rb"H motorOutput:[0-9]+,", b"", real(start)))
    assert holed.summary.header_faults == ("the header lacks motorOutput, so motor values may be shifted",)
    assert "motorOutput" in " ".join(read_settings(holed.header).notes)
    assert (holed.group("motor", 4) == whole.group("motor", 4)).all()  # Worked out from the idle.
    assert "the rates" in decode("holed", real(start).replace(b"H rates:", b"")).summary.remarks[-1]


@pytest.mark.parametrize(
    ("first", "last", "lacks"),
    [
        (b"H acc_1G", b"H vbat_scale", "acc_1G, so the scale of accelerations is a guess"),
        (b"H tpa_mode", b"H tpa_low_rate", "TPA"),
        (b"H dyn_idle_min", b"H thrust_linear", "the throttle limit"),
    ],
)
def test_lines_lost_anywhere_in_a_real_header_are_told_of(real, first, last, lacks):
    content = real("bf4.5.1")
    holed = decode("holed", content[: content.index(first)] + content[content.index(last) :])
    assert holed.summary.header_faults == (f"the header lacks {lacks}",)


def test_a_spreadsheets_split_lists_and_remarks_leave_the_header_whole(tmp_path):
    rows = "".join(f";{key};{value.replace(',', ';')};checked\n" for key, value in GAINS.items())
    (tmp_path / "log.csv").write_text(f"{rows};time;gyroADC[0]\n;1000;0\n;2000;1\n")
    assert read_log(tmp_path / "log.csv").header == GAINS


_KEYS = """rollPID yawPID rcRate d_min d_max ff_weight dtermSetpointWeight setpointRelaxRatio anti_gravity_gain features
    pidSumLimit airmode_activate_throttle dterm_filter_type dterm_lpf_hz rc_interpolation rc_interpolation_interval
    rc_smoothing_cutoffs gyro_notch_hz gyro_notch_cutoff motorOutput digitalIdleOffset tpa_rate_d feathered_pids"""
_NUMBERS = st.lists(st.integers(-3, 300) | st.integers(-(2**31), 2**32), max_size=5).map(lambda n: str(n)[1:-1])


@given(
    st.sampled_from(["Betaflight 3.1.7", "Betaflight 3.5.7", "EmuFlight 0.4.1", "Betaflight 4.2.0", "INAV 8.0.0", ""]),
    st.dictionaries(st.sampled_from(_KEYS.split()), _NUMBERS | st.text(max_size=5)),
)
def test_any_header_gives_a_tune_or_has_no_gains(firmware, lines):
    found = settings_of(firmware, **lines)
    assert found.notes if found else {"rollPID", "yawPID"} & lines.keys()
