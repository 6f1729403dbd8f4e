import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from msgspec import inspect as schema
from msgspec.structs import replace

from dronesim.flight.betaflight import export, parse, read
from dronesim.flight.betaflight.releases import RELEASES
from dronesim.flight.betaflight.settings import SETTINGS
from dronesim.flight.betaflight.values import assemble, flatten, type_at
from dronesim.flight.tune import AXES, Averaging, AxisRates, FilterType, Gains, Lowpass, Rates, Tune
from dronesim.storage.errors import InputError
from tests.flight.rig import Rig


def text(*commands, version="4.5.1"):
    banner = f"# Betaflight / STM32F7X2 (S7X2) {version} Jul 27 2024 / 10:02:11 (77d01ba3b) MSP API: 1.46"
    return "\n".join(["# version", banner, *commands, "save"])


def tune(*commands, version="4.5.1"):
    return parse(text(*commands, version=version)).tune


DIFF = text(
    "batch start",
    "feature -AIRMODE",
    "feature GPS",
    "aux 0 0 0 1700 2100 0 0",
    "set yaw_motors_reversed = ON",
    "set osd_vbat_pos = 2048",
    *("profile 0", "set p_roll = 50", "profile 1", "# profile 1", "set p_roll = 60", "profile 2", "profile 1"),
    *("rateprofile 0", "set roll_srate = 80", "set roll_expo = 30"),
    *("rateprofile 1", "rateprofile 2", "set rates_type = KISS", "set roll_srate = 71", "rateprofile 3"),
    "rateprofile 2",
)


@pytest.fixture
def real(shared_data):
    return lambda number: read(next((shared_data / "betaflight").glob(f"{number}_*.txt")))


@pytest.mark.parametrize(
    ("number", "version", "rate_profile", "kind", "roll", "gains"),
    [
        ("01", "4.3.1", 1, "BETAFLIGHT", (202, 0, 0), (63, 67, 46, 0, 0)),
        ("02", "4.1.1", 0, "BETAFLIGHT", (100, 70, 0), (42, 85, 20, 90, 35)),
        ("06", "4.2.9", 0, "ACTUAL", (1, 78, 20), (67, 85, 43, 99, 0)),
        ("07", "4.2.9", 0, "ACTUAL", (1, 78, 20), (67, 85, 43, 99, 0)),
        ("12", "4.5.3.KAACK_V18", 0, "ACTUAL", (16, 53, 56), (36, 77, 19, 119, 33)),
        ("14", "4.5.0", 1, "ACTUAL", (16, 53, 56), (47, 84, 36, 50, 0)),
        ("15", "2026.6.0-alpha", 0, "ACTUAL", (16, 53, 56), (33, 60, 22, 27, 25)),
    ],
)
def test_real_files(real, number, version, rate_profile, kind, roll, gains):
    imported = real(number)
    assert (imported.version, imported.rate_profile, imported.tune.rates.type) == (version, rate_profile, kind)
    assert (imported.tune.rates.roll, imported.tune.roll) == (AxisRates(*roll), Gains(*gains))
    assert len(imported.warnings) == (number == "14")  # Its airmode is on a switch.
    assert parse(export(imported.tune)).tune == imported.tune


def test_a_diff_filled_from_the_defaults_equals_the_same_quads_dump(real):
    assert real("06").tune == real("07").tune


def test_the_last_selection_of_each_kind_is_active():
    imported = parse(DIFF)
    assert (imported.profile, imported.rate_profile, imported.warnings) == (1, 2, ())
    rates = Rates(type=imported.tune.rates.type.KISS, roll=AxisRates(7, 71, 0))  # The type leaves the defaults alone.
    assert imported.tune == Tune(rates=rates, roll=Gains(60, 80, 30, 120, 40), airmode=False, yaw_motors_reversed=True)
    assert imported.ignored == ("feature GPS", "aux", "osd_vbat_pos")


def test_defaults_resets_and_later_lines_win():
    found = tune("rateprofile 1", "set roll_expo = 9", "defaults nosave", "set yaw_expo = 1", "set yaw_expo = 2")
    assert found.rates == Rates(yaw=AxisRates(expo=2))


def test_a_battery_profile_leaves_the_cursors_alone():
    commands = ("rateprofile 1", "set roll_expo = 9", "rateprofile 2", "battery_profile 2", "rateprofile 1")
    assert tune(*commands, version="2026.6.2").rates.roll.expo == 9


@pytest.mark.parametrize(("version", "expected"), [("4.3.2", 20), ("4.4.0", 10)])
def test_tpa_moved_from_the_rate_profile_to_the_pid_profile(version, expected):
    commands = ("profile 1", "rateprofile 0", "set tpa_rate = 10", "profile 0", "rateprofile 1", "set tpa_rate = 20")
    assert tune(*commands, "profile 1", version=version).tpa_rate == expected


@pytest.mark.parametrize(
    ("version", "rates", "pitch", "yaw", "boost", "tpa", "windup", "anti_gravity", "gyro", "angle"),
    [
        ("4.0.6", (100, 70), (46, 70, 22, 75, 38), (35, 100, 0, 0), (27, 20), (50, 1500), 100, 5000, (150, 450), 55),
        ("4.1.7", (100, 70), (46, 90, 22, 95, 38), (30, 90, 0, 90), (27, 20), (65, 1250), 100, 5000, (200, 500), 55),
        ("4.2.11", (100, 70), (46, 90, 25, 95, 38), (45, 90, 0, 90), (37, 20), (65, 1350), 100, 3500, (200, 500), 55),
        ("4.3.2", (7, 67), (47, 84, 34, 125, 46), (45, 80, 0, 120), (37, 20), (65, 1350), 85, 3500, (250, 500), 55),
        ("4.4.3", (7, 67), (47, 84, 34, 125, 46), (45, 80, 0, 120), (37, 20), (65, 1350), 85, 80, (250, 500), 55),
        ("4.6.0", (7, 67), (47, 84, 34, 125, 46), (45, 80, 0, 120), (37, 20), (65, 1350), 80, 80, (250, 500), 60),
        ("2025.12.5", (7, 67), (47, 84, 34, 125, 46), (45, 80, 0, 120), (37, 20), (65, 1350), 80, 80, (250, 500), 60),
        ("2026.6.1", (7, 67), (47, 84, 34, 125, 46), (45, 80, 0, 120), (0, 35), (65, 1350), 80, 80, (250, 500), 60),
    ],
)
def test_each_releases_defaults(version, rates, pitch, yaw, boost, tpa, windup, anti_gravity, gyro, angle):
    found = tune(version=version)
    assert (found.rates.yaw, found.pitch, found.yaw) == (AxisRates(*rates), Gains(*pitch), Gains(*yaw))
    assert ((found.d_max_gain, found.d_max_advance), (found.tpa_rate, found.tpa_breakpoint)) == (boost, tpa)
    assert (found.iterm_windup, found.anti_gravity_gain, found.angle_limit) == (windup, anti_gravity, angle)
    assert (found.gyro_lpf1.dyn_min_hz, found.gyro_lpf1.dyn_max_hz) == gyro


def test_a_new_tune_is_4_5s_defaults():
    assert tune() == Tune()


@pytest.mark.parametrize(
    ("version", "commands", "resting", "peak"),
    [
        ("4.5.1", ["set d_roll = 50"], 30, 50),
        ("4.5.1", ["set d_roll = 25"], 25, 0),
        ("4.5.1", ["set d_min_roll = 0"], 40, 0),
        ("2025.12.1", ["set d_roll = 25"], 25, 40),
        ("2025.12.1", ["set d_roll = 50"], 50, 0),
        ("4.6.0", ["set d_max_roll = 50"], 30, 50),
        ("4.6.0", ["set d_min_roll = 20"], 20, 40),
    ],
)
def test_d_is_resting_and_peak_whatever_the_release_calls_them(version, commands, resting, peak):
    assert tune(*commands, version=version).roll == Gains(45, 80, resting, 120, peak)


def test_old_names():
    old = """gyro_lowpass_hz 1 gyro_lowpass2_hz 2 gyro_lowpass2_type BIQUAD dyn_lpf_gyro_min_hz 3 dyn_lpf_gyro_max_hz 4
        dterm_lowpass_hz 5 dterm_lowpass_type BIQUAD dterm_lowpass2_hz 6 dyn_lpf_dterm_min_hz 7 dyn_lpf_dterm_max_hz 8
        dyn_lpf_dterm_curve_expo 9 d_min_boost_gain 10 d_min_advance 11 ff_interpolate_sp AVERAGED_3 ff_smooth_factor 12
        ff_boost 13 ff_max_rate_limit 14 idle_min_rpm 15 rc_smoothing_auto_smoothness 16 angle_level_strength 17
        level_limit 18 dshot_idle_value 19 horizon_transition 0"""
    commands = [f"set {name} = {value}" for name, value in re.findall(r"(\S+) (\S+)", old)]
    assert tune(*commands, version="4.2.9") == replace(
        tune(version="4.2.9"),
        gyro_lpf1=Lowpass(1, 3, 4),
        gyro_lpf2=Lowpass(2, type=FilterType.BIQUAD),
        dterm_lpf1=Lowpass(5, 7, 8, 9, FilterType.BIQUAD),
        dterm_lpf2=Lowpass(6),
        d_max_gain=10,
        d_max_advance=11,
        feedforward_averaging=Averaging.THREE,
        feedforward_smooth_factor=12,
        feedforward_boost=13,
        feedforward_max_rate_limit=14,
        dyn_idle_min_rpm=15,
        dshot_bidir=False,
        rc_smoothing_auto_factor=16,
        angle_p_gain=17,
        angle_limit=18,
        motor_idle=19,
        horizon_limit_sticks=0,
    )


def test_felt_settings_are_flown_and_the_rest_still_ignored():
    flown = "feature MOTOR_STOP\nset mixer_type = LINEAR\nset use_integrated_yaw = ON\nset fpv_mix_degrees = 20\n"
    imported = parse(f"# Betaflight / STM32F405 (S405) 4.5.1\n{flown}set abs_control_gain = 5")
    assert imported.tune == Tune(motor_stop=True, mixer_type="LINEAR", use_integrated_yaw=True, fpv_mix_degrees=20)
    assert imported.ignored == ("abs_control_gain",)


def test_dynamic_idle_needs_bidirectional_dshot():
    text = "# Betaflight / STM32F405 (S405) 4.5.1\nset dyn_idle_min_rpm = 30\n"
    without, with_it = parse(text), parse(text + "set dshot_bidir = ON")
    assert (without.tune.dshot_bidir, with_it.tune.dshot_bidir, with_it.warnings) == (False, True, ())
    assert "dshot_bidir" in without.warnings[0]


def each_line(pattern):
    return lambda clean: "\n".join(pattern.format(line) for line in clean.split("\n"))


PASTINGS = {
    "indented": each_line("\t  {}  "),
    "quoted reply": each_line("> > {}"),
    "spreadsheet cells": each_line('"{}"'),
    "inline code": each_line("`{}`"),
    "terminal colours": each_line("\x1b[0;32m{}\x1b[0m"),
    "comments": each_line("{} # was: set roll_srate = 1"),
    "double spaced": each_line("{}\r\n\r"),
    "fenced": lambda clean: f"Here is my diff:\n\n```text\n{clean}\n```",
    "forum tags": lambda clean: f"[CODE]{clean}[/CODE]",
    "prompt": lambda clean: f"Entering CLI Mode, type 'exit' to return, or 'help'\n\n# diff all\n{clean}\n# ",
    "reset first": lambda clean: f"\ufeffdefaults nosave\n\n{clean}",
    "twice": lambda clean: f"{clean}\n{clean}",
    "no-break spaces": lambda clean: clean.replace(" ", "\u00a0"),
    "zero-width spaces": lambda clean: clean.replace("_", "_\u200b"),
    "dashes": lambda clean: clean.replace("-", "\u2013"),
    "escaped": lambda clean: clean.replace("_", "\\_").replace("#", "\\#"),
    "tight": lambda clean: clean.replace(" = ", "="),
    "upper": str.upper,
    "lower": str.lower,
    "typed": lambda clean: re.sub(r"set (\w+) = (.*)", r"# \g<0>\n\1 set to \2", clean),
}


@pytest.mark.parametrize("pasting", PASTINGS)
def test_pasted_text_reads_like_the_clean_one(pasting):
    assert parse(PASTINGS[pasting](DIFF)) == parse(DIFF)


def test_comments_that_lost_their_marks_to_markdown_change_nothing():
    assert parse(DIFF.replace("# ", "")).tune == parse(DIFF).tune


@pytest.mark.parametrize(
    ("damaged", "warning"),
    [
        (DIFF[: DIFF.rindex("rateprofile 2")], "ends before"),
        (DIFF[: DIFF.index("rateprofile 0")], "ends before"),
        (DIFF + "\nset up like this, any ideas?", "skipped line 26"),
        (DIFF + "\naux 5 28 3 1475 2100 0 0", "airmode is on a switch"),
    ],
)
def test_doubts_are_reported(damaged, warning):
    (found,) = parse(damaged).warnings
    assert warning in found


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \n", "is empty"),
        ("Betaflight 4.5 is out, and I like my rates.", "not a Betaflight diff or dump"),
        ("set osd_vbat_pos = 70", "not a Betaflight diff or dump"),
        ("# INAV/MATEKF405 7.1.2 Jun 12 2024 / 09:11:00 (4e1e59eb)\nset roll_rate = 70", "is from INAV 7.1.2"),
        (text().replace("Betaflight", "EmuFlight"), "is from EmuFlight"),
        (text(version="2.9.1"), "2.9.1 is too old"),
        (text(version="2026.12.0"), "2026.12.0 is too new"),
        (text(version="5.0.0"), "5.0.0 is not a known release"),
        (text().removesuffix("save"), "no settings"),
        (text() + "\n" + text(version="4.4.3"), "line 5: holds settings from both 4.5.1 and 4.4.3"),
        (text("set roll_srate = 0.7"), "line 3: roll_srate must be a whole number from 0 to 255, not '0.7'"),
        (text("set roll_rc_rate = 0"), "line 3: roll_rc_rate must be"),
        (text("set roll_expo = 101"), "line 3: roll_expo must be"),
        (text("set d_min_roll ="), "line 3: d_min_roll must be"),
        (text("set rates_type = FAST"), "line 3: rates_type must be one of BETAFLIGHT, "),
        (text("set roll_srate 70"), "line 3: is not of the form"),
        (text("[12:00:01] set roll_srate = 70"), "line 3: is not of the form"),
        (text("set osd_vbat_pos = 1 set roll_srate = 70"), "line 3: holds more than one"),
        (text("rateprofile 12"), "line 3: rateprofile must be a number"),
        ("#" * 2_000_000, "larger than the limit"),
    ],
    ids=lambda value: value[-30:],
)
def test_refusals_name_the_source_and_the_cause(content, cause):
    with pytest.raises(InputError, match=f"^mine.txt: .*{re.escape(cause)}"):
        parse(content, "mine.txt")


_LINES = (
    st.sampled_from(DIFF.split("\n"))
    | st.text()
    | st.builds("set {0.name} = {1}".format, st.sampled_from(SETTINGS), st.integers(-1, 300))
)


@given(st.lists(_LINES, max_size=8), st.sampled_from(["4.0.0", "4.2.9", "4.5.1", "2026.6.1"]))
def test_any_text_is_read_or_refused(lines, version):
    try:
        found = tune(*lines, version=version)
    except InputError as error:
        assert error.source == "pasted text"  # noqa: PT017
    else:
        assert parse(export(found)).tune == found


def any_value(path):
    kind = type_at(path)
    if isinstance(kind, schema.IntType):
        return st.integers(kind.ge, kind.le)
    return st.sampled_from(kind.cls) if isinstance(kind, schema.EnumType) else st.booleans()


@st.composite
def tunes(draw):
    """Any tune that CLI text can describe."""
    paths = [path for path in flatten(Tune()) if not re.fullmatch(r"firmware|i_decay|.*lpf2\.dyn_.*", path)]
    values = flatten(Tune(firmware=draw(st.sampled_from(RELEASES)))) | {path: draw(any_value(path)) for path in paths}
    for axis in AXES:
        if not 0 < values[f"{axis}.d"] < values[f"{axis}.d_max"]:
            values[f"{axis}.d_max"] = 0
    return assemble(values)


@given(tunes())
@example(Tune())
@example(Tune(firmware=(2025, 12), rates=Rates(thr_mid=30, thr_expo=40)))
def test_export_and_parse_are_inverses(original):
    imported = parse(export(original))
    assert (imported.tune, imported.ignored, imported.warnings) == (original, (), ())


@given(tunes())
def test_any_tune_gives_the_motors_sane_duties(any_tune):
    duty = Rig(any_tune).run(20, roll=1, yaw=-0.3, throttle=1, gyro=(-300, 50, 0)).run(20, throttle=0)["duty"]
    assert ((duty >= 0) & (duty <= 1.0001)).all()


def test_export_uses_only_names_that_the_release_has(shared_data, real):
    dump = next((shared_data / "betaflight").glob("07_*.txt")).read_text()
    names = re.compile(r"^set (\w+)", re.MULTILINE)
    assert set(names.findall(export(real("07").tune))) < set(names.findall(dump))
