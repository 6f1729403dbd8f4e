"""What keeps a search's result safe to paste into a real quad."""

import dataclasses
import json
from functools import cache

import numpy as np
import pytest
from msgspec.structs import asdict, replace
from pytest import approx
from typer.testing import CliRunner

from dronesim import load_drone
from dronesim.cli.main import app
from dronesim.flight.betaflight import parse
from dronesim.flight.betaflight.sliders import gains_from
from dronesim.flight.tune import AXES, Gains, Rates, SliderMode, Sliders, TpaMode, Tune
from dronesim.game.flight import Flight
from dronesim.game.recording import Recorder
from dronesim.garage.drone import Drone, SourceLog
from dronesim.lab.tune import advice
from dronesim.lab.tune.checkpoint import AxisSearch, Checkpoint, checkpoint_path, save_checkpoint
from dronesim.lab.tune.cost import TOLERATED, tolerated_beside
from dronesim.lab.tune.flights import d_term_noise
from dronesim.lab.tune.limits import GainLimits, terms_of
from dronesim.lab.tune.origin import firmware_fault
from dronesim.lab.tune.report import tuning_commands
from dronesim.lab.tune.search import tune_drone
from dronesim.lab.tune.sliders import slider_tune
from dronesim.lab.tune.space import allowed_at, point_of
from dronesim.profile.pilot_drone import pilot_drone
from dronesim.profile.settings import SettingsStore
from dronesim.storage.errors import InputError
from tests.game.sprint import TRACK
from tests.lab.twins import FOREIGN, TWIN, store_twin

one_step = cache(lambda: tune_drone(TWIN, rounds=2))


def tune_command(*arguments):
    return CliRunner().invoke(app, ["tune", *map(str, arguments)], catch_exceptions=False)


def plain(twin):
    """As a twin's file was before it had a `log`."""
    return Drone(**{name: value for name, value in asdict(twin).items() if name != "log"})


def assert_one_step(old, new):
    for before, after in zip(map(terms_of, old.gains), map(terms_of, new.gains), strict=True):
        assert all(abs(after[term] - before[term]) <= 0.2 * before[term] for term in ("P", "I", "D", "D max"))
        assert all(after[term] <= 1.1 * before[term] for term in ("D", "D max"))
        assert abs(after["F"] - before["F"]) <= max(0.2 * before["F"], 20)


@pytest.mark.parametrize(
    "gains", [Gains(45, 80, 30, 120, 40), Gains(200, 250, 110, 900, 250), Gains(0, 0, 0, 0), Gains(9, 90, 0, 0, 30)]
)
def test_every_point_of_a_search_is_within_a_step_and_the_start_is_among_them(gains):
    own = Tune(roll=gains, pitch=gains, yaw=gains)
    limits, start = GainLimits(own, ("pitch",)), np.array([point_of(gains)] * 3)
    assert allowed_at(start, limits)[1] == own
    for move in np.random.default_rng(0).standard_normal((50, 3, 4)):
        tune = allowed_at(start + move, limits)[1]
        assert_one_step(own, tune)
        assert limits.allow(tune)
        assert (tune.pitch, tune.yaw.d) == (gains, gains.d)


def test_a_step_on_a_twin_keeps_to_the_limits_by_commands_and_by_sliders_and_says_what_held_it_back():
    tuning = one_step()
    for result in (tuning.after, tuning.sliders):
        assert result.cost < 0.95 * tuning.before.cost
        assert_one_step(TWIN.tune, result.tune)
        assert (result.d_noise <= 1.15 * tuning.before.d_noise).all()
        assert result.tune.yaw == TWIN.tune.yaw
    by_sliders = tuning.sliders.tune
    assert gains_from(by_sliders.sliders, (4, 5), TWIN.tune.gains) == by_sliders.gains
    assert "F" in tuning.held_back["roll"]
    text = tuning_commands(tuning, (4, 5))
    words = " ".join(text.replace("#", "").split())
    assert parse(text).tune.gains == tuning.after.tune.gains
    assert all(part in words for part in ("Yaw is left alone", "fit again before", "the log's: 12.0 deg/s"))
    assert f"Stick response {by_sliders.sliders.feedforward_gain / 100:.2f}" in words
    assert parse(text).tune.sliders == by_sliders.sliders  # The quad was tuned by sliders, and stays so.
    assert "exactly these gains" in words
    assert text.isascii()
    assert "slider" not in tuning_commands(tuning, (4, 2))
    assert "from Betaflight 4.5.1, not 4.2" in advice.notes_of(tuning, (4, 2))[-1]


def test_a_quad_tuned_by_hand_is_told_how_the_sliders_differ_from_its_commands():
    by_hand = replace(TWIN.tune, sliders=Sliders(SliderMode.OFF))
    tuning = tune_drone(TWIN.with_tune(by_hand), rounds=1)
    roll, text = tuning.sliders.tune.roll, tuning_commands(tuning, (4, 5))
    assert parse(text).tune.gains == tuning.after.tune.gains != tuning.sliders.tune.gains
    assert_one_step(by_hand, tuning.sliders.tune)
    assert f"they give roll P {roll.p}, I {roll.i}, D {roll.d}," in " ".join(text.replace("#", "").split())


def test_sliders_that_would_move_an_undetermined_axis_are_not_given():
    own = Tune()
    less_feedforward = replace(own, roll=replace(own.roll, f=96))  # One slider sets the F of both axes.
    by_sliders = slider_tune(less_feedforward, GainLimits(own, ("pitch",)))
    assert by_sliders is None or by_sliders.pitch == own.pitch
    assert slider_tune(own, GainLimits(own)) == own
    by_hand = replace(own, roll=Gains(45, 120, 30, 40, 40))
    assert slider_tune(replace(by_hand, yaw=Gains(40, 80, 0, 120)), GainLimits(by_hand)) is None


def test_d_term_noise_is_in_proportion_to_d_and_to_the_gyros_noise():
    own = replace(TWIN.tune, roll=Gains(45, 80, 20, 120, 30))
    usual, more_d = d_term_noise(TWIN, [own, replace(own, roll=Gains(45, 80, 24, 120))])[..., 0]
    quiet = d_term_noise(replace(TWIN, body=replace(TWIN.body, gyro_noise_deg_s=3.0)), [own])[0, :, 0]
    # The loop feeds a little of the noise back, and noise alone lifts D a little towards D max.
    assert more_d / usual[0] == approx([1.2, 1.2], rel=0.05)
    assert usual[1] / usual[0] == approx(1.5, rel=0.05)
    assert usual / quiet == approx([4, 4], rel=0.05)


def test_noise_that_a_quad_flies_with_is_tolerated_and_a_quiet_quad_gets_no_less():
    own = np.zeros((4, 3))
    own[3] = 2.0, 0.1, 0.2
    assert tolerated_beside(own)[:, 3] == approx([3.0, TOLERATED[1, 3], 0.3])
    assert tolerated_beside(own)[:, :3] == approx(TOLERATED[:, :3])


def test_a_checkpoint_cannot_carry_a_result_past_the_limits():
    row = (0.0, 0.0, 0.0, 0.0)
    far = AxisSearch(row, (row, row, row, row), Gains(45, 80, 30, 90, 40), 1.0)
    save_checkpoint(checkpoint_path(TWIN, 1), Checkpoint(1, (far, far, far)))
    tuning = tune_drone(TWIN, rounds=1)
    assert (tuning.resumed_at, tuning.changed) == (1, False)
    others = checkpoint_path(TWIN, 1, limited=False), checkpoint_path(replace(TWIN, log=SourceLog()), 1)
    assert checkpoint_path(TWIN, 1) not in others


def test_undetermined_axes_stay_even_without_limits():
    twin = replace(TWIN, log=replace(TWIN.log, undetermined_axes=("pitch", "yaw")))
    tuning = tune_drone(twin, rounds=1, limited=False)
    assert tuning.after.tune.gains[1:] == TWIN.tune.gains[1:]
    assert tuning.after.tune.roll.f < 0.8 * TWIN.tune.roll.f
    assert advice.headline(tuning) == advice.PAST_LIMITS


def test_the_json_gives_noise_limits_and_sliders(monkeypatch):
    tuning = one_step()
    monkeypatch.setattr("dronesim.lab.tune.search.tune_drone", lambda *_, **__: tuning)
    monkeypatch.setattr("dronesim.lab.tune.report.tuning_picture", lambda *_, **__: b"")
    result = json.loads(tune_command(store_twin(TWIN), "--json").stdout)
    assert (result["undetermined_axes"], result["noise_measured"], result["refusal"]) == (["yaw"], True, None)
    assert result["held_back"] == tuning.held_back
    assert [result["after"]["roll"][key] for key in ("d_noise", "d_max_noise")] == approx(tuning.after.d_noise[:, 0])
    assert result["sliders"]["positions"]["d_gain"] == tuning.sliders.tune.sliders.d_gain
    assert result["sliders"]["pitch"]["p"] == tuning.sliders.tune.pitch.p
    assert json.loads(tune_command(TWIN.name, "--export", "4.2", "--json").stdout)["sliders"] is None


def test_a_twin_of_other_firmware_gets_no_commands(tmp_path, monkeypatch):
    monkeypatch.setattr("dronesim.lab.tune.report.tuning_picture", lambda *_, **__: b"")
    result = json.loads(tune_command(store_twin(FOREIGN), "--json").stdout)
    assert (result["commands"], result["release"], result["sliders"], result["changed"]) == ("", None, None, False)
    assert "Betaflight 3.4.0" in result["refusal"]
    assert result["undetermined_axes"] == list(AXES)
    with pytest.raises(InputError, match=r"Betaflight 3\.4\.0"):
        tune_command(FOREIGN.name, "--export", "4.5", "--out", tmp_path / "gains.txt")
    assert not (tmp_path / "gains.txt").exists()


@pytest.mark.parametrize(
    ("firmware", "refused"),
    [
        *((name, False) for name in ("Betaflight 4.0.6", "Betaflight 2025.12.1", "")),
        *((name, True) for name in ("EmuFlight 4.2.0", "Cleanflight 2.5.0", "Betaflight 4.6.0", "Betaflight 2031.6.0")),
    ],
)
def test_only_known_releases_of_betaflight_get_commands(firmware, refused):
    assert bool(firmware_fault(replace(TWIN, log=SourceLog(firmware)))) == refused


def test_a_twin_saved_without_its_log_is_told_that_its_noise_was_not_measured():
    assert "not measured" in advice.notes_of(dataclasses.replace(one_step(), drone=plain(TWIN)))[-1]
    assert firmware_fault(plain(FOREIGN)) is None
    assert "older" in firmware_fault(plain(FOREIGN).with_tune(replace(FOREIGN.tune, tpa_mode=TpaMode.PD)))


def test_a_step_from_another_tune_than_the_logs_says_so():
    tuning = dataclasses.replace(one_step(), drone=TWIN.with_tune(Tune()))
    assert "not from the log's" in advice.notes_of(tuning)[-1]


def test_a_twin_keeps_its_log_through_its_file_and_the_settings_and_its_replay_opens():
    store = SettingsStore()
    store.change(rates=Rates(thr_expo=20))
    store.edit_drone(TWIN.name, tune=Tune(), camera_tilt=40.0)
    flown = pilot_drone(store.current, load_drone(store_twin(TWIN)), TWIN.name).with_rates(Rates())
    assert (flown.log, flown.tune.gains) == (TWIN.log, Tune().gains)
    with Flight(flown, TRACK) as flight, Recorder({"You": flight}, None) as recorder:
        flight.step(flight.sticks, 50)
    assert recorder.replay().traces[0].drone == plain(flown)
