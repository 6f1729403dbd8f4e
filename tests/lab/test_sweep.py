import csv
import json
from itertools import product

import pytest
from pytest import approx
from typer.testing import CliRunner

from dronesim import load_drone, load_track
from dronesim.cli.main import app
from dronesim.garage.catalogue import parts_of, shipped_parts
from dronesim.garage.fitting import misfits
from dronesim.garage.parts import Kit, PartKind
from dronesim.lab.sweep.builds import power_trains
from dronesim.lab.sweep.ranking import sweep
from dronesim.pilot.racing.skills import Skill
from dronesim.storage.errors import InputError

RACER = load_drone("racer-5").kit


def sweep_command(*arguments):
    return CliRunner().invoke(app, ["sweep", "split-s", *map(str, arguments)], catch_exceptions=False).stdout


@pytest.mark.parametrize("budget", [10**6, RACER.price - 60])
def test_the_power_trains_stand_for_every_legal_build_and_no_other(budget):
    kinds = [list({own: 0, **dict.fromkeys(parts_of(shipped_parts(), own.kind)[3::9][:3])}) for own in RACER[1:]]
    every = (Kit(RACER.frame, *rest) for rest in product(*kinds))
    legal = [kit for kit in every if kit.price <= budget and not misfits(kit)]
    found = list(power_trains(RACER.frame, [part for kind in kinds for part in kind], budget))
    assert sum(train.builds for train in found) == len(legal) > len(found) > 0
    assert {train.drone.kit[:4] for train in found} == {kit[:4] for kit in legal}
    assert {train.drone.kit for train in found} <= set(legal)


def test_the_lightest_esc_is_passed_over_if_it_would_hold_the_motors_back():
    [(drone, _)] = power_trains(RACER.frame, [*RACER[1:4], *parts_of(shipped_parts(), PartKind.ESC), *RACER[5:]])
    assert drone.steady_duty(drone.steady_speed(1.0)) == approx(1)
    assert drone.kit.esc.mass_g < RACER.esc.mass_g


def test_the_winner_is_raced_listed_and_saved(tmp_path):
    fixed = [word for part in (*RACER, shipped_parts()["primer-4s-1300"]) for word in ("--part", part.id)]
    options = "--skill", "club", "--finalists", 1, "--save", "Winner", "--csv", tmp_path / "all.csv", "--json"
    result = json.loads(sweep_command(*fixed, *options))
    first, second = result["ranking"]
    assert (result["builds"], second["flown"], first["flown"]["finished"]) == (2, None, True)
    assert min(first["flown"]["laps"]) == approx(first["estimated_lap"], rel=0.15)
    assert [part.id for part in load_drone("Winner").kit] == list(first["parts"].values())
    with (tmp_path / "all.csv").open(encoding="utf-8-sig") as file:
        assert [row["battery"] for row in csv.DictReader(file)] == [e["parts"]["battery"] for e in (first, second)]


def test_a_weak_build_is_estimated_slower():
    entries = sweep(
        load_track("split-s"), [*RACER, shipped_parts()["primer-4s-1300"]], skill=Skill.ACE, finalists=0
    ).entries
    assert [entry.estimate.kit.battery.cells for entry in entries] == [6, 4]
    assert entries[0].estimate.lap < entries[1].estimate.lap


def test_a_new_pilot_owns_one_build():
    assert sweep_command("--owned", "--finalists", 0).startswith("Legal builds: 1. ")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--part", "lark5"), "did you mean"),
        (("--owned", "--budget", 5), "0 legal builds"),
        (("--save", "racer-5"), "already has this name"),
        (("--budget", -1), "not between"),
    ],
)
def test_bad_options_are_explained(options, cause):
    with pytest.raises(InputError, match=cause):
        sweep_command(*options)
