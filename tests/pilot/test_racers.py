import json

import numpy as np
import pytest
from msgspec.structs import replace
from pytest import approx

from dronesim import Contact, Sticks, load_drone, load_track
from dronesim.course.course import build_course
from dronesim.game.flight import Flight
from dronesim.game.headless import fly_autopilot
from dronesim.pilot.racing import line, plans
from dronesim.pilot.racing.plans import cached_plan, medal_times, plan_for, racer_of
from dronesim.pilot.racing.skills import Skill
from dronesim.pilot.racing.tracker import MEMORY, Path, join
from tests.pilot.test_autopilot import TRACKS

RACER, SPLIT_S = load_drone("racer-5"), load_track("split-s")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(plans, "cache_folder", lambda: tmp_path)
    return tmp_path / "lines"


def race(track, skill, laps=2, drone=RACER, seed=0):
    plan = plan_for(drone, build_course(track), skill)
    with Flight(drone, track, laps=laps, pilot=racer_of(plan, seed)) as flight:
        while not flight.finished:
            assert not any(isinstance(event, Contact) for event in flight.step(Sticks(), 100))
            assert not flight.respawns
    return flight.timer.laps, plan


def test_the_ace_is_near_the_published_optimum(cli):
    result = cli("run", "split-s", "--drone", "uzh-split-s", "--skill", "ace", "--laps", 3, "--json")
    report = json.loads(result.stdout)
    assert (report["finished"], report["crashes"]) == (True, 0)
    assert 5.5 < min(report["laps"]) < 6.5  # 6.13 s is the optimum through smaller openings than ours.


def test_each_skill_beats_the_one_below_and_flies_the_lap_that_the_fleet_promised():
    results = [race(SPLIT_S, skill) for skill in ("rookie", "club", "pro")]
    for laps, plan in results:
        assert laps[1] == approx(plan.lap, 0.02)
    times = [plan.lap for _, plan in results]
    assert times[0] > 1.2 * times[1] > 1.4 * times[2]
    assert list(medal_times(RACER, build_course(SPLIT_S)).values()) == times


def test_a_closed_line_is_joined_gently_even_where_its_first_gate_lies_before_knot_0():
    ring = 30 * np.array([(np.cos(angle), np.sin(angle), 1) for angle in np.linspace(0, 2 * np.pi, 40, endpoint=False)])
    memories = np.zeros(1, MEMORY)
    join(Path(ring, True, 0.1, np.array([-0.2])), memories, -0.2, np.array([0, 0.3 * 30 * np.pi / 2, 0]))
    assert memories["eagerness"][0] == approx(0.3, 0.02)


def test_rookies_differ_from_one_another_and_from_lap_to_lap():
    (first, _), (second, _) = (race(TRACKS["in a row"], "rookie", 3, seed=seed) for seed in (1, 2))
    assert len({round(lap, 3) for lap in (*first, *second)}) >= 5


@pytest.mark.parametrize("name", ["every kind", "one gate", "wall between"])
def test_a_home_made_course_gets_a_line_clear_of_its_solids(name):
    _, plan = race(TRACKS[name], "club", laps=2 if TRACKS[name].circuit else 1)
    points, speeds = plan.racing_line()
    assert build_course(TRACKS[name]).solids.clearance(points).min() > 0.2
    assert 2 < speeds.max() < 30


@pytest.mark.parametrize(("knock", "respawns"), [((4, -6, 2), 0), (None, 1)])
def test_it_recovers_from_a_knock_and_respawns_after_a_crash(knock, respawns):
    plan = plan_for(RACER, build_course(SPLIT_S), "club")
    with Flight(RACER, SPLIT_S, laps=2, pilot=racer_of(plan)) as flight:
        flight.step(Sticks(), 3000)
        state = flight.state
        if knock:
            flight.simulation.place(state.position, state.velocity + knock, state.attitude, (15, 5, 9), resume=True)
        else:
            flight.simulation.place((0, 15, 0.05), attitude=(1, 0, 0, 0), resume=True)
        fly_autopilot(flight)
    assert (flight.finished, flight.respawns) == (True, respawns)
    assert flight.timer.laps[1] == approx(plan.lap, 0.03)


def test_a_plan_is_kept_by_course_drone_and_physics(cache, monkeypatch):
    track, shares = TRACKS["one gate"], []
    plan = plan_for(RACER, build_course(track), "club", shares.append)
    assert shares == sorted(shares)
    assert shares[-1] == 1
    renamed = cached_plan(replace(RACER, name="Other"), build_course(replace(track, name="Other")), Skill.CLUB)
    assert (renamed.path.points == plan.path.points).all()
    moved = replace(track, objects=(replace(track.objects[0], position=(5, 0, 1.01)),))
    assert cached_plan(RACER, build_course(moved), Skill.CLUB) is None
    assert cached_plan(load_drone("trainer"), build_course(track), Skill.CLUB) is None
    next(cache.iterdir()).write_text("{")
    assert plan_for(RACER, build_course(track), "club").lap == plan.lap
    monkeypatch.setattr(plans, "PHYSICS_VERSION", -1)
    assert cached_plan(RACER, build_course(track), Skill.CLUB) is None


@pytest.mark.parametrize("name", ["every kind", "facing away"])
def test_the_line_s_gradient_is_that_of_its_cost(name):
    course, random = build_course(TRACKS[name]), np.random.default_rng(0)
    limits = line.envelope_of(RACER, Skill.PRO.style)
    problem = line._Problem(course, limits, line._safe_line(course, 0.17, limits))
    here, way = random.normal(size=(2, problem.size))
    above, below = (problem.cost(here + step * way, 30)[0] for step in (1e-5, -1e-5))
    assert problem.cost(here, 30)[1] @ way == approx((above - below) / 2e-5, 1e-2)
