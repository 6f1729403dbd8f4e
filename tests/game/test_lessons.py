"""Whole lessons, flown through the sticks in the real simulation."""

from collections import Counter
from contextlib import contextmanager

import pytest
from msgspec.structs import replace

from dronesim.flight.sticks import Mode, Sticks
from dronesim.game.flight import Flight
from dronesim.game.modes.lesson import LessonMode, demonstration
from dronesim.game.solo import SoloSession
from dronesim.garage.files import load_drone
from dronesim.rules.lessons import judge
from dronesim.rules.lessons.faults import Fault
from dronesim.rules.lessons.judge import TAKE_OFF_SECONDS, Award
from dronesim.rules.lessons.lesson import DemonstrationMove, Grade, Measure, MoveKind, load_lesson
from dronesim.rules.lessons.task import Wording
from dronesim.storage.folders import shipped_folder

LESSONS = {path.stem: load_lesson(path) for path in sorted(shipped_folder("lessons").glob("*.toml"))}
each_lesson = pytest.mark.parametrize("lesson", LESSONS.values(), ids=LESSONS)


def verdict_on(lesson, moves, **options):
    with demonstration(lesson, moves, **options) as session:
        return session.mode.conclude(Sticks())


@contextmanager
def learner(lesson, mode=None):
    with (
        Flight(load_drone(lesson.track.drone), lesson.track, mode or lesson.mode, armed=False) as flight,
        SoloSession(LessonMode(lesson), flight) as session,
    ):
        assert flight.arm(Sticks()) is None
        yield session


def fly(*points, speed=6, **options):
    return DemonstrationMove(through=points, speed=speed, **options)


def roll(degrees, rate=600, throttle=0.06):
    return DemonstrationMove(kind=MoveKind.ROLL, degrees=degrees, rate=rate, throttle=throttle)


def pitch(degrees, rate=600, throttle=0.06):
    return DemonstrationMove(kind=MoveKind.PITCH, degrees=degrees, rate=rate, throttle=throttle)


def hold(seconds, throttle, *sticks):
    return DemonstrationMove(kind=MoveKind.STICKS, seconds=seconds, throttle=throttle, sticks=sticks or (0, 0, 0))


@pytest.mark.parametrize("error", [0.97, 1.03])
def test_the_power_loop_s_demonstration_has_a_margin(error):
    """Its loop is flown blind, so nothing takes up another platform's rounding."""
    lesson = LESSONS["power-loop"]
    moves = [replace(move, throttle=move.throttle * error, rate=move.rate / error) for move in lesson.demonstration]
    assert verdict_on(lesson, moves).award is Award.GOLD


def test_the_syllabus_has_three_grades_and_ends_in_the_exam():
    assert Counter(lesson.grade for lesson in LESSONS.values()) == dict.fromkeys(Grade, 6)
    assert sorted(lesson.number for lesson in LESSONS.values()) == list(range(1, 19))
    assert LESSONS["exam"].number == 18


@each_lesson
def test_the_demonstration_wins_gold(lesson):
    verdict = verdict_on(lesson, lesson.demonstration)
    assert (verdict.fault, verdict.account, verdict.award) == (None, "", Award.GOLD)
    assert verdict.steps_done == len(lesson.steps)


@each_lesson
def test_idle_sticks_fail(lesson, monkeypatch):
    monkeypatch.setattr(judge, "TAKE_OFF_SECONDS", 2.0)  # The whole wait is sat through once, below.
    with learner(lesson) as session:
        verdict = session.mode.conclude(Sticks())
    assert (verdict.fault, verdict.award) == (Fault.NO_TAKE_OFF, Award.NONE)


@each_lesson
def test_the_typical_mistake_fails_and_is_named(lesson):
    verdict = verdict_on(lesson, lesson.mistaken_moves)
    assert (verdict.fault, verdict.award) == (lesson.mistake.fault, Award.NONE)
    assert verdict.account


# The lesson, how much of its demonstration is kept, what is flown instead, and the verdict.
OTHER_MISTAKES = {
    "half a flip for a split-S": ("split-s", 1, [pitch(180), roll(180), fly((2, 0, 3), (-6, 0, 2.3))], Fault.NO_PULL),
    "a whole roll for a split-S": ("split-s", 1, [roll(360), fly((12, 3, 6), (0, 0, 2.3))], Fault.NO_PULL),
    "a climbing turn for a loop": ("power-loop", 1, [fly((7, -17, 5), (0, -19, 8), (-6, -20, 6))], Fault.NOT_INVERTED),
    "the wrong way round": ("rolls", 3, [roll(-360)], Fault.WRONG_TRICK),
    "a flip for a roll": ("rolls", 3, [pitch(360)], Fault.WRONG_TRICK),
    "a roll and a half": ("rolls", 3, [roll(540)], Fault.OVER_ROTATED),
    "a slanting thumb": ("rolls", 3, [hold(0.9, 0.06, 0.9, 0.55, 0)], Fault.CROOKED),
    "no catch": ("rolls", 4, [hold(3, 0.05)], Fault.FELL),
    "beside the pad": (
        "landing",
        1,
        [DemonstrationMove(kind=MoveKind.LAND, through=((-11.5, 32, 0.4),), speed=1)],
        Fault.MISSED_PAD,
    ),
    "a crawl": (
        "forward-flight",
        0,
        [fly((-14, 28, 2), (-2, 28, 2), speed=9), fly((6, 28, 2), speed=1.5)],
        Fault.TOO_SLOW,
    ),
    "into the frame": ("first-gates", 0, [fly((-14, 28.7, 1.9), (-2, 28.7, 1.9))], Fault.CRASHED),
}


@pytest.mark.parametrize(("name", "kept", "moves", "fault"), OTHER_MISTAKES.values(), ids=OTHER_MISTAKES)
def test_the_verdict_is_on_what_was_really_flown(name, kept, moves, fault):
    lesson = LESSONS[name]
    assert verdict_on(lesson, [*lesson.demonstration[:kept], *moves]).fault is fault


def test_a_missed_gate_may_be_gone_back_for_at_the_cost_of_the_medal():
    lesson = LESSONS["turns"]
    lesson = replace(
        lesson,
        steps=(replace(lesson.steps[0], count=1, slip=180),),
        track=replace(lesson.track, route=("in",)),
        seconds=20,
        limits={Measure.TIME: (6.0, 5.0)},
    )
    way = [
        fly((-8, -12, 4), (4, -12, 7), speed=8, seconds=0.1),
        fly((-3, -12, 6), (-4, -12, 2.4), seconds=0.1, facing=0),
    ]
    hints = set()
    with demonstration(lesson, [*way, fly((6, -12, 2.4), facing=0)]) as session:
        while not session.mode.judge.verdict:
            session.advance(0.05, Sticks())
            hints.add(session.mode.judge.hint)
    assert "Missed: go back for it" in hints
    assert session.mode.judge.verdict.award is Award.BRONZE


def test_the_verdict_does_not_depend_on_the_frame_rate():
    lesson, verdicts = LESSONS["first-hover"], []
    lesson = replace(lesson, steps=(replace(lesson.steps[0], seconds=1),))
    for rate in (30, 144):
        with demonstration(lesson, lesson.demonstration) as session:
            while not session.mode.judge.verdict:
                session.advance(1 / rate, Sticks())
        verdicts.append(session.mode.judge.verdict)
    assert verdicts[0].passed
    assert verdicts[0] == verdicts[1]


def test_an_acro_lesson_cannot_be_passed_with_self_levelling():
    with learner(LESSONS["first-acro"], Mode.ANGLE) as session:
        assert session.mode.conclude(Sticks(throttle=0.5)).fault is Fault.WRONG_MODE


def test_the_wait_for_a_take_off_begins_at_arming():
    with learner(LESSONS["first-hover"]) as session:
        flight = session.flight
        flight.disarm()
        flight.step(Sticks(), 2000)
        flight.arm(Sticks())
        assert session.mode.conclude(Sticks()).fault is Fault.NO_TAKE_OFF
        assert flight.state.time == pytest.approx(2 + TAKE_OFF_SECONDS, abs=0.15)


def test_the_account_is_in_the_pilot_s_units():
    lesson = LESSONS["first-hover"]
    verdict = verdict_on(lesson, lesson.mistaken_moves, words=Wording(lengths=(1 / 0.3048, "ft")))
    assert "33 ft" in verdict.account
