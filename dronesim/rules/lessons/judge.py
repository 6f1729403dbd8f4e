"""Watches an attempt at a lesson: hints while it lasts, and a verdict at its end."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from dronesim.course.course import Course
from dronesim.course.openings import Opening
from dronesim.flight.sticks import Mode
from dronesim.garage.drone import Drone
from dronesim.physics.events import CRASH_SPEED, Contact, Event
from dronesim.physics.state import State
from dronesim.rules.lessons.faults import Fault, FaultError
from dronesim.rules.lessons.gates import Dive, Gates
from dronesim.rules.lessons.lesson import SPINS, Lesson, Measure, StepKind
from dronesim.rules.lessons.places import Hover, Land, Orbit
from dronesim.rules.lessons.task import MeasureMeans, Moment, StepJudge, Wording
from dronesim.rules.lessons.tricks import PowerLoop, Spin, SplitS

TAKE_OFF_SECONDS = 10.0  # Armed on the pad.
AIRBORNE = 0.2  # m above it.
FALLING = 5.0  # m/s down, beyond which meeting the ground is a fall and not a sag.
ON_ITS_SIDE = 70.0  # Degrees.
_TASKS: dict[StepKind, type[StepJudge]] = {
    StepKind.HOVER: Hover,
    StepKind.LAND: Land,
    StepKind.ORBIT: Orbit,
    StepKind.GATES: Gates,
    StepKind.DIVE: Dive,
    StepKind.SPLIT_S: SplitS,
    StepKind.POWER_LOOP: PowerLoop,
    **dict.fromkeys(SPINS, Spin),
}


class Award(IntEnum):
    NONE = 0
    BRONZE = 1
    SILVER = 2
    GOLD = 3


@dataclass(frozen=True, slots=True)
class Verdict:
    award: Award
    fault: Fault | None  # None for a pass.
    account: str  # What went wrong.
    steps_done: int
    measures: Mapping[Measure, float]  # For a pass: those that the lesson's medals go by, in its order.
    assisted: bool = False  # Altitude hold worked the throttle, which rules out gold.

    @property
    def passed(self) -> bool:
        return self.fault is None


def award_for(value: float, limits: tuple[float, float]) -> Award:
    return Award(Award.BRONZE + sum(value <= limit for limit in limits))


class Judge:
    def __init__(self, lesson: Lesson, course: Course, drone: Drone, state: State, words: Wording) -> None:
        self.lesson, self.words = lesson, words
        self.verdict: Verdict | None = None
        self.steps_done = 0
        self.seconds = 0.0  # Since take-off.
        self.flying = self._assisted = False
        self._course, self._hover_squares = course, 4 * drone.hover_speed**2
        self._before, self._tally = state, MeasureMeans()
        self._waited, self._gates_done = 0.0, 0
        self.task = self._next_task()

    @property
    def opening(self) -> Opening | None:
        return None if self.verdict else self.task.opening

    @property
    def hint(self) -> str:
        if self.verdict or not self.flying:
            return ""
        state = self._before
        if state.position[2] - self._course.pad[2] + 0.7 * state.velocity[2] > self.lesson.ceiling:
            return "Too high: less throttle"
        if state.tilt_degrees > 0.7 * self.lesson.tilt and self.lesson.tilt < 180:
            return "Level out: stick the other way"
        return self.task.hint

    def observe(self, state: State, events: Sequence[Event], mode: Mode) -> None:
        """Judge the flight so far. Call it every few milliseconds, with the events since the last call."""
        if self.verdict:
            return
        thrust = float(state.rotor_speeds @ state.rotor_speeds) / self._hover_squares
        now, self._before = Moment(self._before, state, state.axes, events, thrust), state
        try:
            if self.flying:
                self._judge(now, mode)
            else:
                self._await_take_off(now)
        except FaultError as error:
            self.verdict = Verdict(Award.NONE, error.fault, error.account, self.steps_done, {})

    def _await_take_off(self, now: Moment) -> None:
        self.flying = bool(now.state.position[2] > self._course.pad[2] + AIRBORNE)
        self._waited = self._waited + now.seconds if now.state.armed else 0.0
        if self._waited > TAKE_OFF_SECONDS and not self.flying:
            raise FaultError(
                Fault.NO_TAKE_OFF, f"The motors ran for {TAKE_OFF_SECONDS:g} s, and the drone stayed down."
            )

    def _judge(self, now: Moment, mode: Mode) -> None:
        lesson = self.lesson
        self.seconds += now.seconds
        self._assisted |= mode is Mode.ALTHOLD
        if not lesson.allows(mode):
            raise FaultError(Fault.WRONG_MODE, f"You flew in {mode} mode.")
        done = self.task.observe(now)
        self._check_contacts(now)
        if now.state.position[2] - self._course.pad[2] > lesson.ceiling:
            raise FaultError(
                Fault.TOO_HIGH, f"You climbed through the ceiling of {self.words.length(lesson.ceiling, 0)}."
            )
        if now.state.tilt_degrees > lesson.tilt:
            raise FaultError(Fault.OVER_TILTED, f"The drone tipped past {lesson.tilt:g}°.")
        if done:
            self._finish_step()
        elif self.seconds > lesson.seconds:
            account = f"The {lesson.seconds:g} s ran out with {self.steps_done} of {len(lesson.steps)} steps done."
            raise self.task.overdue() or FaultError(Fault.OUT_OF_TIME, account)

    def _check_contacts(self, now: Moment) -> None:
        """Fail the attempt for a crash. A brush with a gate, or a slow touch of the ground, is forgiven."""
        before, state = now.before, now.state
        for event in now.events:
            if not isinstance(event, Contact):
                continue
            speed = self.words.speed(before.speed, 0)
            floor = event.obstacle == "ground" or event.position[2] < self._course.pad[2] + AIRBORNE
            if floor and before.velocity[2] < -FALLING:
                raise FaultError(Fault.FELL, f"You fell into the ground at {speed}.")
            if floor and before.speed > CRASH_SPEED:
                raise FaultError(Fault.SANK, f"You lost height until you met the ground at {speed}.")
            if event.crash:
                kinds = {placed.id: placed.kind for placed in self._course.track.objects if placed.opening_ids}
                what = f"the {kinds[event.obstacle].replace('-', ' ')}" if event.obstacle in kinds else "an obstacle"
                raise FaultError(Fault.CRASHED, f"You hit {what} at {speed}.")
        if state.touching and state.speed < 0.5 and state.tilt_degrees > ON_ITS_SIDE:
            raise FaultError(Fault.CRASHED, "The drone tipped over on the ground.")

    def _finish_step(self) -> None:
        self.steps_done += 1
        if self.steps_done < len(self.lesson.steps):
            self.task = self._next_task()
            return
        # Gates flown at a crawl leave no slip to measure, and earn no medal for it.
        taken = {Measure.SLIP: 180.0} | self._tally.means | {Measure.TIME: self.seconds}
        measures = {measure: taken[measure] for measure in self.lesson.medals}
        awards = [award_for(measures[measure], limits) for measure, limits in self.lesson.medals.items()]
        award = min(*awards, Award.SILVER if self._assisted else Award.GOLD)
        self.verdict = Verdict(award, None, "", self.steps_done, measures, self._assisted)

    def _next_task(self) -> StepJudge:
        step, first = self.lesson.steps[self.steps_done], self._gates_done
        self._gates_done += step.gates
        return _TASKS[step.kind](step, self._course.route[first : self._gates_done], self._tally, self.words)
