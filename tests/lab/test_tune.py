import dataclasses
import json
import shutil

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image
from pytest import approx
from typer.testing import CliRunner

from dronesim import load_drone
from dronesim.cli.main import app
from dronesim.flight.betaflight import parse
from dronesim.flight.tune import Gains, Tune
from dronesim.lab.tune.checkpoint import checkpoint_path, load_checkpoint
from dronesim.lab.tune.cost import TrialRecord, cost_of, faults_of
from dronesim.lab.tune.flights import TuneBatch, fly_tunes
from dronesim.lab.tune.manoeuvres import search_programme
from dronesim.lab.tune.report import commands_of
from dronesim.lab.tune.search import tune_drone
from dronesim.lab.workers import Threads
from dronesim.profile.tunes import load_tune, store_tune
from dronesim.storage.errors import InputError
from tools.bench_tuner import BAD_TUNES, cost_in_pybullet, spoiled

RACER, MUSHY = load_drone("racer-5"), spoiled(*BAD_TUNES["mushy"])


def tune_command(*arguments):
    return CliRunner().invoke(app, ["tune", *map(str, arguments)], catch_exceptions=False).stdout


def test_a_bad_tune_is_mended_for_pybullet_too_on_manoeuvres_that_the_search_never_flew(tmp_path):
    store_tune("mushy", MUSHY.tune)
    options = "--tune", "mushy", "--save", "mended", "--out", tmp_path / "gains.txt", "--rounds", 2
    result = json.loads(tune_command("racer-5", *options, "--export", "2026.6", "--unlimited", "--json"))
    mended = load_tune("mended")
    assert result["cost_after"] < result["cost_before"] / 2
    assert cost_in_pybullet(RACER, mended) < cost_in_pybullet(RACER, MUSHY.tune) / 2
    assert mended.roll.d < mended.roll.p == result["after"]["roll"]["p"]
    assert mended.yaw.d == 0
    assert parse((tmp_path / "gains.txt").read_text()).tune.gains == mended.gains
    assert (result["release"], parse(result["commands"]).version) == ("2026.6", "2026.6.0")
    assert "not for a real quad" in " ".join(result["notes"])
    assert Image.open(result["report"]).size == (1600, 1000)
    with pytest.raises(InputError, match="already have"):
        tune_command("racer-5", "--save", "mended")


def test_a_report_whose_name_ends_in_pdf_is_one(tmp_path):
    tune_command("racer-5", "--rounds", 1, "--report", tmp_path / "steps.PDF")
    pdf = (tmp_path / "steps.PDF").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert b"Racer 5: step responses" in pdf


def test_a_good_tune_keeps_its_roll_and_pitch():
    assert tune_drone(RACER, rounds=2, limited=False).after.tune.gains[:2] == RACER.tune.gains[:2]


def test_a_stopped_search_goes_on_to_the_same_result_on_any_number_of_threads():
    whole, rounds = tune_drone(MUSHY, rounds=2), []

    def stop_in_the_second(share, doing):
        if share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tune_drone(MUSHY, progress=stop_in_the_second, rounds=2)
    resumed = tune_drone(MUSHY, Threads(2), lambda share, doing: rounds.append(doing), rounds=2)
    assert (resumed.after.tune, resumed.after.cost) == (whole.after.tune, whole.after.cost)
    assert rounds == ["Round 2 of 2, resumed", "Checking the result"]
    assert not checkpoint_path(MUSHY, 2).exists()


def test_a_released_checkpoint_resumes_and_a_damaged_one_is_kept_aside(samples):
    path = checkpoint_path(MUSHY, 1, limited=False)
    path.parent.mkdir(parents=True)
    shutil.copy(samples / "tuning-1.toml", path)
    best = load_checkpoint(path).axes[0].best
    tuning = tune_drone(MUSHY, rounds=1, limited=False)
    assert (tuning.resumed_at, tuning.after.tune.roll) == (1, best)
    path.write_text("format = 1\nrounds_done = 1\naxes = [")
    assert load_checkpoint(path) is None
    assert [kept.suffix for kept in path.parent.iterdir()] == [".damaged-1"]
    assert path != checkpoint_path(RACER, 1)


def test_each_fault_is_raised_by_the_gain_that_a_tuner_would_blame():
    own = RACER.tune.roll
    changes = {}, {"f": 0}, {"f": 250}, {"p": 15, "i": 25}, {"d": 70, "d_max": 0}
    tunes = [replace(RACER.tune, roll=replace(own, **change)) for change in changes]
    faults = fly_tunes(TuneBatch(RACER, tunes, search_programme(RACER)))
    roll = faults[:, 0].mean(axis=-1)
    assert (np.diag(roll[:, 1:]) > 1.4 * roll[:, 0]).all()
    assert cost_of(faults)[0].argmin() == 0


def test_lagging_is_no_overshoot_and_a_perfect_flight_costs_nothing():
    programme = search_programme(RACER)

    def fly(manoeuvre):
        wanted = manoeuvre.setpoints
        rates = np.stack([wanted, np.vstack([0 * wanted[:3], wanted[:-3]]), 1.1 * wanted], axis=-1)
        return TrialRecord(rates, np.full((len(rates), 4, 3), 0.3))

    tracking, overshoot, *_ = faults = faults_of(programme, fly)
    assert faults[..., 0] == approx(0)
    assert overshoot[:, 1] == approx(0)
    assert (tracking[:, 1] > 3).all()
    assert (overshoot[:, 2] > 3).all()


@pytest.mark.parametrize("firmware", [(4, 2), (4, 5), (2025, 12)])
def test_the_commands_warn_and_set_nothing_but_gains(firmware):
    tune = Tune(firmware, roll=Gains(51, 77, 31, 99, 44), yaw_motors_reversed=True)
    text = commands_of(tune)
    assert "come from a model" in text
    assert parse(text).tune.gains == tune.gains
    commands = [line for line in text.splitlines() if line and not line.startswith("#")]
    assert commands[15:] == ["set simplified_pids_mode = OFF"] * (firmware >= (4, 3))  # Or sliders would undo them.
    assert len(commands) >= 15


def test_gains_that_the_release_cannot_take_are_refused_and_the_result_is_kept(tmp_path, monkeypatch):
    found = tune_drone(RACER, rounds=1)
    strong = Tune(roll=Gains(220, 80, 30, 120))
    found = dataclasses.replace(found, after=dataclasses.replace(found.after, tune=strong))
    monkeypatch.setattr("dronesim.lab.tune.search.tune_drone", lambda *_, **__: found)
    with pytest.raises(InputError, match=r"Betaflight 4\.2: takes a roll P .* at most 200"):
        tune_command("racer-5", "--export", "4.2", "--save", "strong", "--out", tmp_path / "gains.txt")
    assert load_tune("strong") == strong
    assert not (tmp_path / "gains.txt").exists()


def test_a_drone_that_barely_flies_and_an_output_over_an_input_are_refused(tmp_path):
    with pytest.raises(InputError, match="test flights need"):
        tune_drone(replace(RACER, body=replace(RACER.body, mass=5.0)))
    with pytest.raises(InputError, match="name of its own"):
        tune_command("racer-5", "--out", tmp_path / "a", "--report", tmp_path / "a")
