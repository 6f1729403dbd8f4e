"""Commands for a real quad, against what each release's CLI takes and on top of real pilots' settings."""

import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import astuple, replace

from dronesim.flight.betaflight import commands_for, export, parse, read
from dronesim.flight.betaflight.writer import InexpressibleRatesError
from dronesim.flight.rates import rate_deg_s, throttle_cap, throttle_table
from dronesim.flight.tune import AxisRates, Gains, Rates, RatesType, ThrottleLimit, Tune
from dronesim.storage.errors import InputError

NAMES = ("4.0", "4.1", "4.2", "4.3", "4.4", "4.5", "2025.12", "2026.6")
PILOTS = ("01", "02", "06", "07", "12", "14", "15")
LIMIT = ("throttle_limit_type", "throttle_limit_percent")
PLAIN = Rates(RatesType.BETAFLIGHT, *[AxisRates(100, 70)] * 3)


def accepted(name):
    """The rate and gain settings of a release, with the values that it takes.

    Set down from the firmware's cli/settings.c and runs of its CLI, and never derived from the writer's tables.
    """
    age = NAMES.index(name)
    since = lambda first: age >= NAMES.index(first)  # noqa: E731
    upto = lambda most, least=0: {str(n) for n in range(least, most + 1)}  # noqa: E731
    types = ["BETAFLIGHT", "RACEFLIGHT", "KISS", "ACTUAL", "QUICK"][: (2, 3, 5)[min(age, 2)]]
    rates = {"rates_type": set(types), "deadband": upto(32), "yaw_deadband": upto(100)}
    rates |= {"thr_mid": upto(100), "thr_expo": upto(100), "throttle_limit_percent": upto(100, 25)}
    rates |= {"throttle_limit_type": {"OFF", "SCALE", "CLIP"}}
    rates |= {"quickrates_rc_expo": {"OFF", "ON"}} if since("4.3") else {}
    rates |= {"thr_hover": upto(100)} if since("2025.12") else {}
    gains = {}
    for axis in ("roll", "pitch", "yaw"):
        rates |= {f"{axis}_rc_rate": upto(255, 1), f"{axis}_srate": upto(255), f"{axis}_expo": upto(100)}
        rates[f"{axis}_rate_limit"] = upto(1998, 200)
        gains |= {f"{term}_{axis}": upto(250 if since("4.3") else 200) for term in "pid"}
        gains[f"f_{axis}"] = upto(1000 if since("4.3") else 2000)
        gains[f"d_max_{axis}" if since("2025.12") else f"d_min_{axis}"] = upto(250 if since("4.3") else 100)
    return rates, gains


ACCEPTED = {name: accepted(name) for name in NAMES}


def set_by(text):
    """Fails on any line but a comment or a `set`, and on one that a terminal or the CLI's buffer would spoil."""
    assert text.isascii()
    assert max(map(len, text.splitlines())) < 120
    lines = [line for line in text.splitlines() if line and not line.startswith("#")]
    return dict(re.fullmatch(r"set (\w+) = (\w+)", line).groups() for line in lines)


def assert_taken_whole(text, name, *, gains):
    """Every setting is written, so that nothing the quad had before shows through but a throttle limit."""
    table = ACCEPTED[name][0] | (ACCEPTED[name][1] if gains else {})
    written = set_by(text)
    if gains and NAMES.index(name) >= NAMES.index("4.3"):
        table |= {"simplified_pids_mode": {"OFF", "RP", "RPY"}}
        boost = "dmax_gain" if name.startswith("4") else "d_max_gain"
        sliders = f"master_multiplier i_gain d_gain pi_gain {boost} feedforward_gain pitch_d_gain pitch_pi_gain"
        if written["simplified_pids_mode"] != "OFF":
            table |= {f"simplified_{slider}": set(map(str, range(201))) for slider in sliders.split()}
    assert written.keys() in (table.keys(), table.keys() - set(LIMIT))
    assert {key: value for key, value in written.items() if value not in table[key]} == {}


def curves(rates):
    turns = [rate_deg_s(rates, axis, stick) for axis in range(3) for stick in (0.05, 0.3, 0.6, 0.9, 1)]
    return [*turns, *throttle_table(rates), throttle_cap(rates)]


@pytest.fixture
def pilots(shared_data):
    return {number: next((shared_data / "betaflight").glob(f"{number}_*.txt")) for number in PILOTS}


def test_the_table_agrees_with_a_real_dump(pilots):
    dumped = dict(re.findall(r"^set (\w+) = (\w+)", pilots["07"].read_text(), re.MULTILINE))
    rates, gains = ACCEPTED["4.2"]
    assert all(dumped[key] in values for key, values in (rates | gains).items())
    assert not {"quickrates_rc_expo", "thr_hover", "d_max_roll"} & dumped.keys()


@pytest.mark.parametrize("name", NAMES)
def test_each_pilots_export_is_taken_and_reads_back_or_is_refused(pilots, name):
    refused = set()
    for number, path in pilots.items():
        tune = read(path).tune
        for gains in (False, True):
            try:
                text = commands_for(tune, name, gains=gains).text
            except InexpressibleRatesError:
                refused.add(number)
                continue
            assert_taken_whole(text, name, gains=gains)
            back = parse(text)
            assert (back.version, back.ignored, back.warnings) == (f"{name}.0", (), ())
            assert (back.tune.rates.type, back.tune.rates.axes) == (tune.rates.type, tune.rates.axes)
            assert curves(back.tune.rates) == pytest.approx(curves(tune.rates))
            assert back.tune.gains == tune.gains or not gains
    actual, throttle_expo = {"06", "07", "12", "14", "15"}, {"06", "07"}
    assert refused == {"4.0": actual, "4.1": actual, "2025.12": throttle_expo, "2026.6": throttle_expo}.get(name, set())


@pytest.mark.parametrize("number", PILOTS)
def test_a_paste_over_a_real_quad_gives_the_rates_and_gains_and_changes_nothing_else(pilots, number):
    diff, before = pilots[number].read_text(), read(pilots[number])
    for tune in (Tune(), *(read(pilots[other]).tune for other in ("01", "06", "14", "15"))):
        for gains in (False, True):
            commands = commands_for(tune, before.version, gains=gains, nearest=True)
            after, alone = parse(f"{diff}\n{commands.text}"), parse(commands.text).tune
            assert (after.profile, after.rate_profile) == (before.profile, before.rate_profile)
            kept = {key: getattr(before.tune.rates, key) for key in {"min_check", *LIMIT} - set(set_by(commands.text))}
            expected = replace(before.tune, rates=replace(alone.rates, **kept))
            if gains:
                expected = replace(expected, roll=tune.roll, pitch=tune.pitch, yaw=tune.yaw)
                expected = replace(expected, sliders=after.tune.sliders)
                assert parse(f"{diff}\n{commands.text}simplified_tuning apply").tune.gains == tune.gains
                assert astuple(after.tune.sliders)[-4:] == astuple(before.tune.sliders)[-4:]  # The filters'.
            assert after.tune == expected


def test_commands_for_another_release_are_not_read_as_part_of_a_diff(pilots):
    with pytest.raises(InputError, match=r"both 4\.5\.0 and 2025\.12\.0"):
        parse(pilots["14"].read_text() + "\n" + commands_for(Tune(), "2025.12").text)


_PERCENT = st.sampled_from([0, 50]) | st.integers(0, 100)
_AXIS = st.builds(AxisRates, st.integers(1, 210), st.integers(0, 105), _PERCENT, st.integers(200, 1998))
_GAIN = st.integers(0, 90) | st.integers(0, 255)
_GAINS = st.builds(Gains, _GAIN, _GAIN, _GAIN, st.integers(0, 1100), _GAIN)
_RATES = st.builds(
    Rates,
    st.sampled_from(RatesType),
    *[_AXIS] * 3,
    quickrates_rc_expo=st.booleans(),
    deadband=st.integers(0, 32),
    yaw_deadband=_PERCENT,
    thr_mid=_PERCENT,
    thr_expo=st.just(0) | _PERCENT,
    thr_hover=st.none() | _PERCENT,
    throttle_limit_type=st.sampled_from(ThrottleLimit),
    throttle_limit_percent=st.integers(25, 100),
)


@given(_RATES, st.sampled_from(NAMES))
def test_any_rates_read_back_the_same_or_are_refused(rates, name):
    with suppress(InexpressibleRatesError):
        text = commands_for(Tune(rates=rates), name).text
        assert_taken_whole(text, name, gains=False)
        assert curves(parse(text).tune.rates) == pytest.approx(curves(rates))


@settings(max_examples=12)  # Each is a search.
@given(_RATES, st.sampled_from(NAMES))
def test_the_nearest_to_any_rates_are_taken_and_need_no_further_change(rates, name):
    text = commands_for(Tune(rates=rates), name, nearest=True).text
    assert_taken_whole(text, name, gains=False)
    assert set_by(commands_for(parse(text).tune, name).text) == set_by(text)


@given(_GAINS, st.sampled_from(NAMES))
def test_any_gains_read_back_the_same_or_are_refused(gains, name):
    try:
        text = commands_for(Tune(rates=PLAIN, pitch=gains), name, gains=True).text
    except InputError as error:
        assert "pitch" in error.cause  # noqa: PT017
    else:
        assert_taken_whole(text, name, gains=True)
        assert parse(text).tune.pitch == replace(gains, d_max=gains.d_max if gains.d_max > gains.d else 0)


@pytest.mark.parametrize("name", NAMES)
def test_gains_are_refused_exactly_past_the_releases_limits(name):
    table = ACCEPTED[name][1]
    most = {key.removesuffix("_roll"): max(map(int, table[key])) for key in table if key.endswith("_roll")}
    resting = min(most.get("d_min", 250), most["d"] - 2)
    edge = Gains(most["p"], most["i"], resting, most["f"], most["d"])
    assert parse(commands_for(Tune(roll=edge), name, rates=False, gains=True).text).tune.roll == edge
    for term in ("p", "i", "f", "d_max", *["d"] * (resting == 100)):
        past = getattr(edge, term) + 1
        with pytest.raises(InputError, match=f"^Betaflight {name}: takes a roll .* at most {past - 1}, not {past}$"):
            commands_for(Tune(roll=replace(edge, **{term: past})), name, rates=False, gains=True)


@pytest.mark.parametrize(
    ("name", "d_max", "expected"),
    [
        ("4.5", 35, {"d_min_roll": "26", "d_roll": "35"}),
        ("4.5", 0, {"d_min_roll": "0", "d_roll": "26"}),
        ("2025.12", 35, {"d_roll": "26", "d_max_roll": "35"}),
        ("2026.6", 0, {"d_roll": "26", "d_max_roll": "0"}),
    ],
)
def test_the_resting_and_peak_d_go_under_the_releases_names(name, d_max, expected):
    text = commands_for(Tune(roll=Gains(39, 70, 26, 73, d_max)), name, gains=True).text
    assert set_by(text).items() >= expected.items()


@pytest.mark.parametrize(
    ("tune", "name", "cause"),
    [
        (Tune(), "4.1", "has no ACTUAL rates, which came with 4.2"),
        (Tune(rates=Rates(RatesType.KISS)), "4.0", "has no KISS rates, which came with 4.1"),
        (Tune(rates=Rates(RatesType.QUICK, AxisRates(expo=9), quickrates_rc_expo=True)), "4.2", "no quickrates_rc"),
        (Tune(rates=replace(PLAIN, yaw=AxisRates(100, 120))), "4.0", "yaw_srate of at most 100 with BETAFLIGHT"),
        (Tune(rates=Rates(thr_hover=30)), "4.5", "has no throttle curve like yours"),
        (Tune(rates=Rates(thr_expo=40)), "2026.6", "gives a thr_expo of 40 another shape"),
        (Tune(yaw=Gains(45, 80, 0, 120, 20)), "4.5", "cannot raise a yaw D of 0"),
        (Tune(), "4.6", "is not a known Betaflight release; choose from 4.0, "),
        (Tune(), (3, 5), "'3.5' is not a known"),
    ],
)
def test_what_a_release_cannot_express_is_refused_with_the_reason(tune, name, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        commands_for(tune, name, gains=True)


@pytest.mark.parametrize(("rates", "name"), [(Rates(thr_hover=30), "4.1"), (Rates(thr_mid=30, thr_expo=60), "2025.12")])
def test_the_nearest_rates_are_as_close_as_their_notes_say(rates, name):
    commands = commands_for(Tune(rates=rates), name, nearest=True)
    back, notes = parse(commands.text).tune.rates, " ".join(commands.notes)
    turn = max(abs(rate_deg_s(back, 0, n / 50) - rate_deg_s(rates, 0, n / 50)) for n in range(51))
    throttle = 100 * max(abs(a - b) for a, b in zip(throttle_table(back), throttle_table(rates), strict=True))
    assert turn <= max(map(int, re.findall(r"within (\d+) deg/s", notes)), default=0) < 67  # A tenth of the top rate.
    assert 0 < throttle <= float(re.search(r"at most ([\d.]+)%", notes)[1]) < 10


@pytest.mark.parametrize(("kind", "percent"), [("OFF", 100), ("OFF", 80), ("CLIP", 100), ("CLIP", 80)])
def test_a_quads_throttle_limit_is_replaced_only_by_another_and_never_lifted(kind, percent):
    quad = "# Betaflight / STM32F405 (S405) 4.5.1\nset throttle_limit_type = SCALE\nset throttle_limit_percent = 70\n"
    rates = Rates(throttle_limit_type=ThrottleLimit(kind), throttle_limit_percent=percent)
    commands = commands_for(Tune(rates=rates), "4.5")
    after, limits = parse(quad + commands.text).tune.rates, (kind, percent) == ("CLIP", 80)
    assert (after.throttle_limit_type, after.throttle_limit_percent) == (("CLIP", 80) if limits else ("SCALE", 70))
    assert ("limit of 80% replaces" in commands.text) == limits


def test_leaving_out_min_check_is_said():
    assert "# Your min_check of 1005 is left out" in commands_for(Tune(rates=Rates(min_check=1005)), "4.5").text


@pytest.mark.parametrize(("version", "has_it"), [("4.5.1", True), ("2025.12.1", False), ("2026.6.1", False)])
def test_the_whole_tunes_text_has_crashflip_expo_only_where_the_release_does(version, has_it):
    tune = parse(f"# Betaflight / STM32F405 (S405) {version}\nsave").tune
    assert ("crashflip_expo" in export(tune)) == has_it
