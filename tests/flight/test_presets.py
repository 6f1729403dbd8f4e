"""Text that is not a whole diff of 4.0 or later: presets, bare blocks of settings, and diffs from 3.x."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from dronesim.flight.betaflight import TunePart, export, parse, read
from dronesim.flight.betaflight.importer import holds_settings
from dronesim.flight.betaflight.releases import RELEASES, release_name
from dronesim.flight.rates import rate_deg_s
from dronesim.flight.tune import AxisRates, Gains, Lowpass, Rates, RatesType, SliderMode, Tune
from dronesim.storage.errors import InputError
from tests.flight.test_betaflight import PASTINGS, text

PASTED = Path(__file__).parent / "pasted"
PRESET = (PASTED / "preset.txt").read_text()
MINE = Tune(
    rates=Rates(RatesType.BETAFLIGHT, *[AxisRates(120, 70, 30)] * 3, deadband=4, thr_expo=20),
    roll=Gains(39, 70, 26, 73, 35),
    gyro_lpf2=Lowpass(300),
    feedforward_boost=10,
    anti_gravity_gain=100,
    yaw_motors_reversed=True,
)


def top_rates(tune):
    return [round(rate_deg_s(tune.rates, axis, 1)) for axis in range(3)]


def test_bare_rates_are_read_and_an_axis_without_numbers_keeps_the_default_curve():
    found = read(PASTED / "rates-only.txt")
    assert (found.version, found.holds, found.tune.rates.type) == ("4.5", (TunePart.RATES,), RatesType.KISS)
    assert top_rates(found.tune) == pytest.approx([1160, 670, 670], abs=6)
    assert ("4.5 is assumed" in found.warnings[0], "pitch or yaw" in found.warnings[1]) == (True, True)


def test_applied_sliders_are_read():
    assert read(PASTED / "sliders.txt").tune.roll == Gains(67, 120, 45, 180, 60)


@pytest.mark.parametrize(
    ("block", "version", "top"),
    [
        ("set roll_rc_rate = 120\nset roll_srate = 75", "4.2", 960),
        ("set roll_rc_rate = 12\nset roll_srate = 75", "4.5", 750),
        ("set roll_rc_rate = 70\nset roll_srate = 70", "4.5", 700),
        ("set rates_type = BETAFLIGHT\nset roll_srate = 75", "4.2", 800),
        ("My rates:\nroll_srate = 80\nyaw_srate=50", "4.5", 800),
        ("set roll_srate = 80\nset thr_hover = 30", "2026.6", 800),
        ("set roll_srate = 80\nset ff_smooth_factor = 10", "4.2", 1000),
        ("set roll_srate = 80\nset anti_gravity_gain = 5000\nset feedforward_boost = 9", "4.3", 800),
        ("set rc_rate = 120\nset roll_srate = 70", "3.1", 800),
    ],
)
def test_the_release_of_a_bare_block_follows_from_its_names_and_numbers(block, version, top):
    found = parse(block)
    assert (found.version, top_rates(found.tune)[0], found.quad_release) == (version, top, None)
    (warning,) = found.warnings
    assert f"Betaflight {version} is assumed" in warning


def test_the_release_can_be_given_unless_the_text_has_a_version_line():
    assert parse("set d_roll = 50", release=(4, 5)).tune.roll == Gains(45, 80, 30, 120, 50)
    assert parse("set d_roll = 50", release=(2025, 12)).tune.roll == Gains(45, 80, 50, 120)
    with pytest.raises(InputError, match=r"is from Betaflight 4\.5\.1, and cannot be read as another"):
        parse(text(), release=(4, 4))


@pytest.mark.parametrize("banner", ["", "# Betaflight / STM32F405 (S405) 4.4.2\n", "# Betaflight / NAZE 3.5.7\n"])
def test_rates_alone_change_nothing_else(banner):
    found = parse(f"{banner}set rates_type = BETAFLIGHT\nset roll_rc_rate = 90\nset roll_srate = 70", over=MINE)
    assert (found.has_more, found.tune.rates.roll) == (False, AxisRates(90, 70, 0))
    assert replace(found.tune, rates=MINE.rates) == MINE
    assert (found.tune.rates.deadband, found.tune.rates.thr_expo) == ((0, 0) if banner else (4, 20))


def test_a_few_lines_change_only_what_they_name():
    assert parse("set p_roll = 50", over=MINE).tune.gains == (replace(MINE.roll, p=50), *MINE.gains[1:])
    assert parse("set thr_expo = 5", over=MINE).tune.rates == replace(MINE.rates, thr_expo=5)
    filtered = parse("set simplified_gyro_filter_multiplier = 50\nsimplified_tuning apply", over=MINE).tune
    assert (filtered.gains, filtered.gyro_lpf2, filtered.rates) == (MINE.gains, Lowpass(250), MINE.rates)
    assert parse("batch start\nset p_yaw = 50\nrateprofile 0", over=MINE).tune.roll == Tune().roll  # A diff.


def test_what_is_kept_means_the_same_in_the_release_that_the_text_is_for():
    newer, older = (parse("set tpa_rate = 9", over=MINE, release=release).tune for release in ((2026, 6), (4, 3)))
    assert (newer.gains, newer.rates, newer.iterm_windup, newer.anti_gravity_gain) == (MINE.gains, MINE.rates, 80, 100)
    assert (older.gains, older.anti_gravity_gain) == (MINE.gains, 3500)


def test_a_preset_is_read_with_its_checked_options_for_its_newest_release():
    found = parse(PRESET)
    assert (found.preset, found.version, found.releases) == ('Club tune for a 5"', "4.5", ((4, 4), (4, 5)))
    assert (found.tune.roll, found.tune.gyro_lpf2, found.tune.tpa_rate) == (Gains(54, 96, 36, 72, 48), Lowpass(400), 75)
    assert (found.tune.dterm_lpf2, found.tune.rates, TunePart.RATES in found.holds) == (Lowpass(150), Rates(), False)
    assert [option.checked for option in found.options] == [True, False, False, False, True]
    assert found.warnings == ("it is for 4.4, 4.5; of these, Betaflight 4.5 is assumed",)


@pytest.mark.parametrize(
    "pasting", ["indented", "quoted reply", "double spaced", "fenced", "escaped", "tight", "upper"]
)
def test_a_pasted_preset_reads_like_the_clean_one(pasting):
    assert parse(PASTINGS[pasting](PRESET)).tune == parse(PRESET).tune


def test_options_are_chosen_by_name_and_an_exclusive_one_unchecks_its_rival():
    found = parse(PRESET, options={"very smooth": True, "Club rates": True, "link": True, "Less D": False})
    assert (found.tune.gyro_lpf2, found.tune.dterm_lpf2, found.tune.tpa_rate) == (Lowpass(500), Lowpass(210), 65)
    assert top_rates(found.tune) == [900, 670, 670]
    assert "not followed, so paste that too: presets/4.5/rc_link/club_link.txt" in found.warnings[-1]
    for name, cause in (("l", "several options like 'l'"), ("Club rats", "has no option 'Club rats'.*Club rates")):
        with pytest.raises(InputError, match=cause):
            parse(PRESET, options={name: True})


@pytest.mark.parametrize("release", RELEASES[2:])  # The first presets are for 4.2.
def test_includes_of_defaults_restore_that_releases_and_leave_the_pilots_own(release):
    name = release_name(release)
    head = f"#$ FIRMWARE_VERSION: {name}.0\n"
    lines = [
        f"#$ INCLUDE: presets/{name}/{folder}/defaults.txt\n" for folder in ("tune", "filters", "rc_link", "rates")
    ]
    found, fresh = parse(head + "".join(lines), over=MINE), parse(text(version=f"{name}.0")).tune
    kept = replace(fresh.rates, deadband=4, thr_expo=20, thr_hover=None)
    assert replace(found.tune, sliders=fresh.sliders) == replace(
        fresh, rates=kept, yaw_motors_reversed=True, dshot_bidir=False
    )
    assert (found.warnings, parse(head + lines[1], over=MINE).tune.gains) == ((), MINE.gains)


def test_a_preset_turns_on_the_sliders_of_a_drone_whose_gains_were_set_by_hand():
    found = parse(PRESET, over=MINE).tune
    assert (found.gains, found.sliders.pids_mode, found.rates) == (parse(PRESET).tune.gains, SliderMode.RPY, MINE.rates)


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (PRESET.replace("tpa_rate = 75", "tpa_rate = 750"), "skipped line 34: tpa_rate must be"),
        (PRESET[: PRESET.index("set simplified_gyro")], "ends inside an option"),
        (PRESET.replace("simplified_tuning apply", ""), "its sliders do not match"),
        (
            PRESET.replace("VERSION: 4.", "VERSION: 2031."),
            "2031.5, which is not known, so Betaflight 2026.6 is assumed",
        ),
        ("rateprofile 1\nset roll_srate = 80\nrateprofile 0", "it ends in `rateprofile 0`"),
        ("set rates_type = KISS\nset roll_srate = 70", "under 100 deg/s on roll"),
        (PRESET + "set dyn_idle_min_rpm = 30", "dynamic idle needs"),
    ],
    ids=lambda value: value[-20:],
)
def test_doubts_about_a_part_are_reported(content, warning):
    assert warning in " ".join(parse(content).warnings)


def test_a_preset_for_something_that_is_not_flown_says_so():
    found = parse("#$ FIRMWARE_VERSION: 4.5\n#$ INCLUDE: presets/4.5/osd/defaults.txt\nset osd_vbat_pos = 1", over=MINE)
    assert (found.summary, found.tune, found.warnings) == ("nothing that is flown", MINE, ())


def test_an_old_diff_gives_its_rates():
    found = read(PASTED / "old-diff.txt")
    assert (found.version, top_rates(found.tune), found.has_more) == ("3.5.7", [800, 667, 667], False)
    assert "only the rates" in found.warnings[0]


def test_in_3_1_roll_and_pitch_share_a_rate_and_each_profile_has_its_own_rate_profiles():
    first = "profile 0", "set anti_gravity_gain = 2.500", "rateprofile 0", "rateprofile 1", "set rc_rate = 140"
    second = "set rc_yaw_expo = 9", "rateprofile 1", "profile 1", "rateprofile 1", "set rc_rate = 50", "rateprofile 0"
    found = parse("\n".join(["# Betaflight / OMNIBUSF4 3.1.7 Apr  3 2017 / 22:28:24", *first, *second, "profile 0"]))
    assert found.tune.rates.axes == (AxisRates(140, 70), AxisRates(140, 70), AxisRates(100, 70, 9))
    assert found.ignored == ("anti_gravity_gain",)


def test_settings_are_told_from_other_dropped_files(tmp_path):
    (tmp_path / "gates.txt").write_text("# Set out on the field\nname = 'x'\nx,y,z\n1,2,3\n")
    assert all(map(holds_settings, PASTED.iterdir()))
    assert not any(map(holds_settings, (tmp_path / "gates.txt", tmp_path / "absent.txt", tmp_path)))


@pytest.mark.parametrize("line", ["simplified_tuning apply", "#$ INCLUDE: presets/4.5/osd/defaults.txt"])
def test_endless_repeats_are_refused_at_their_limit(line):
    with pytest.raises(InputError, match=r"line \d+: .* the limit of [15]00"):
        parse("set p_roll = 1\n" + f"{line}\n" * 600)


@given(
    st.lists(
        st.sampled_from(PRESET.split("\n")) | st.text(max_size=20) | st.text(max_size=20).map("#$ ".__add__),
        max_size=12,
    ),
    st.sampled_from([None, MINE]),
)
def test_any_part_of_a_preset_is_read_or_refused(lines, over):
    try:
        found = parse("\n".join(lines), over=over).tune
    except InputError as error:
        assert error.source == "pasted text"  # noqa: PT017
    else:
        assert parse(export(found)).tune == found
