"""Scripted pilots with one habit each, flown in the real simulation. `tools.check_coach` does this on every course."""

import dataclasses

import pytest

from dronesim import load_drone, load_track
from dronesim.course.course import build_course
from dronesim.pilot.coach.habits import LESSONS, MODEL_SKILL, SYMPTOMS, HabitKind
from dronesim.pilot.coach.review import Review
from dronesim.pilot.racing.plans import racer_of
from dronesim.pilot.racing.search import search
from dronesim.pilot.racing.skills import Skill
from dronesim.rules.lessons.lesson import load_syllabus
from tools.habit_pilots import first_lap, with_habit

TRACK = load_track("split-s")
DRONE, COURSE = load_drone(TRACK.drone), build_course(TRACK)


@pytest.fixture(scope="module")
def rookie():
    return search(DRONE, COURSE, Skill.ROOKIE)


@pytest.fixture(scope="module")
def review():
    model = first_lap(DRONE, COURSE, racer_of(search(DRONE, COURSE, MODEL_SKILL)))
    return lambda plan, seconds=200: Review(
        COURSE, first_lap(DRONE, COURSE, racer_of(plan, seed=1), seconds), model, model=model
    )


@pytest.mark.parametrize("kind", HabitKind)
def test_a_pilot_s_one_habit_is_named_first_and_not_again_under_other_labels(rookie, review, kind):
    seen = review(with_habit(rookie, DRONE, COURSE, kind))
    habit = seen.habits[0]
    assert habit.kind is kind
    if kind is HabitKind.TILT:
        assert habit.camera_tilt == pytest.approx(rookie.camera_tilt, abs=10)
    else:
        assert 0 < habit.loss < seen.losses.sum()
        assert not {finding.fault for finding in seen.findings} & SYMPTOMS[kind]


@pytest.mark.parametrize("pace", [1.0, 0.8])
def test_a_clean_lap_has_no_habit_however_slow(rookie, review, pace):
    plan = dataclasses.replace(rookie, gate_offsets=rookie.gate_offsets_at(pace))
    seen = review(plan)
    assert (seen.habits, len(seen.findings)) == ([], 3)


def test_one_gate_does_not_make_a_habit(rookie, review):
    plan = with_habit(rookie, DRONE, COURSE, HabitKind.BRAKING)
    lap = review(plan).lap
    seen = review(plan, lap.gate_times[1] + 0.2)
    assert (len(seen.lap.sectors), seen.habits) == (1, [])


def test_every_habit_s_lesson_is_in_the_school():
    assert set(LESSONS.values()) <= set(load_syllabus(pytest.fail))
