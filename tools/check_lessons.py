"""Flies every lesson in many gusts with sticks 1% out, and with unsteady hands. Exits 1 if the first changes a verdict.

python -m tools.check_lessons [--seeds N] [LESSON ...]
"""

import argparse
import math
import sys
from collections import Counter, deque
from contextlib import contextmanager

import numpy as np

from dronesim.flight.sticks import Sticks
from dronesim.game.flight import Flight
from dronesim.game.modes.lesson import LessonMode
from dronesim.game.solo import SoloSession
from dronesim.garage.files import load_drone
from dronesim.pilot.lessons.instructor import Instructor
from dronesim.rules.lessons.judge import Award
from dronesim.rules.lessons.lesson import load_syllabus

# A guess at a learner who knows what to do: each stick wanders by this much, RMS, over this long, and acts this late.
WANDER, WANDER_SECONDS, LATE_BEATS = np.array([0.08, 0.08, 0.08, 0.025]), 0.4, 3
ASKEW = 0.01


@contextmanager
def attempt(lesson, drone, seed=0):
    """A lesson's mode, with its drone armed on the pad."""
    with (
        Flight(drone, lesson.track, lesson.mode, seed=seed) as flight,
        SoloSession(LessonMode(lesson), flight) as session,
    ):
        flight.arm(Sticks())
        yield session.mode


def flown_askew(lesson, moves, seed, error=ASKEW):
    """Each stick is out by a share of itself throughout: far more than another platform's rounding could do."""
    drone, scale = load_drone(lesson.track.drone), 1 + np.random.default_rng(seed).uniform(-error, error, 4)
    instructor = Instructor(moves, drone, lesson.mode)
    with attempt(lesson, drone, seed) as mode:
        while not mode.judge.verdict:
            sticks = instructor.sticks(mode.flight.state, 0)
            mode.flight.step(Sticks(*scale * (sticks.roll, sticks.pitch, sticks.yaw, sticks.throttle)), 10)
        return mode.judge.verdict


def flown_unsteadily(lesson, seed):
    drone, chance = load_drone(lesson.track.drone), np.random.default_rng(seed)
    instructor, late = Instructor(lesson.demonstration, drone, lesson.mode), deque([Sticks()] * LATE_BEATS)
    wander, kept = np.zeros(4), math.exp(-0.01 / WANDER_SECONDS)
    with attempt(lesson, drone, seed) as mode:
        while not mode.judge.verdict:
            late.append(instructor.sticks(mode.flight.state, 0))
            wander = kept * wander + math.sqrt(1 - kept**2) * WANDER * chance.normal(size=4)
            sticks = late.popleft()
            shaken = np.add((sticks.roll, sticks.pitch, sticks.yaw, sticks.throttle), wander * bool(sticks.throttle))
            mode.flight.step(Sticks(*shaken), 10)
        return mode.judge.verdict


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    troubles = []
    for name, lesson in load_syllabus(troubles.append).items():
        if options.lessons and name not in options.lessons:
            continue
        seeds = range(1, options.seeds + 1)
        gold = sum(flown_askew(lesson, lesson.demonstration, seed).award is Award.GOLD for seed in seeds)
        named = sum(flown_askew(lesson, lesson.mistaken_moves, seed).fault is lesson.mistake.fault for seed in seeds)
        with attempt(lesson, load_drone(lesson.track.drone)) as idle:
            if idle.conclude(Sticks()).passed:
                troubles.append(f"{name}: idle sticks pass")
        verdicts = [flown_unsteadily(lesson, seed) for seed in seeds]
        unsteady = dict(Counter(str(verdict.fault or verdict.award.name.lower()) for verdict in verdicts))
        print(
            f"{name:18} gold {gold}/{len(seeds)}  mistake named {named}/{len(seeds)}  unsteady {unsteady}", flush=True
        )
        if min(gold, named) < len(seeds):
            troubles.append(f"{name}: a verdict changed with the gusts and small errors")
    print("\n".join(troubles))
    return bool(troubles)


if __name__ == "__main__":
    sys.exit(main())
