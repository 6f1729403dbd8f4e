"""A lesson, flown by a learner or by the instructor under its judge's eye."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from dronesim.flight.sticks import Sticks
from dronesim.game.events import Announcement, FlightEvent
from dronesim.game.flight import Flight
from dronesim.game.session import Entrant, GameMode, Result
from dronesim.game.solo import SoloSession
from dronesim.garage.files import load_drone
from dronesim.physics.events import Event
from dronesim.pilot.lessons.instructor import Instructor
from dronesim.pilot.pilot import PilotMaker
from dronesim.rules.lessons.judge import TAKE_OFF_SECONDS, Judge, Verdict
from dronesim.rules.lessons.lesson import DemonstrationMove, Lesson
from dronesim.rules.lessons.task import Wording

JUDGE_TICKS = 10  # The judge looks this often, whatever the frame rate.
SI = Wording()


class LessonMode(GameMode):
    """One lesson, which ends in a verdict. `lesson_id` is the name under which a learner's medal is kept."""

    replay_kind = "lesson"
    allows_damage = False
    beat_ticks = JUDGE_TICKS

    def __init__(self, lesson: Lesson, words: Wording = SI, lesson_id: str = "") -> None:
        self.lesson, self.lesson_id, self._words = lesson, lesson_id, words

    def begin(self) -> None:
        self.flight, self._unjudged = self.session.entrants[0].flight, list[Event]()
        self.judge = Judge(self.lesson, self.flight.course, self.flight.drone, self.flight.state, self._words)

    def seconds_to_fly(self, seconds: float) -> float:
        if not (self.flight.pilot or self.lesson.allows(self.flight.mode)):
            self.flight.set_mode(self.lesson.mode)
            self.session.emit(Announcement("This lesson is flown in acro"))
        return seconds

    def observe(self, entrant: Entrant, events: list[FlightEvent]) -> None:
        self._unjudged += [event for event in events if isinstance(event, Event)]
        if entrant.tick % JUDGE_TICKS == 0:
            self.judge.observe(entrant.state, self._unjudged, entrant.flight.mode)
            self._unjudged = []

    def respawn(self, entrant: Entrant) -> None:
        """Start again, since a lesson is flown whole."""
        self.session.restart()

    def result(self) -> Result | None:
        return Result(verdict=self.judge.verdict) if self.judge.verdict else None

    def conclude(self, sticks: Sticks) -> Verdict:
        """Fly on, armed, to the verdict."""
        for _ in range(round(10 * (self.lesson.seconds + TAKE_OFF_SECONDS + 1))):
            self.flight.step(sticks, 100)
            if self.judge.verdict:
                return self.judge.verdict
        raise RuntimeError("a drone that is not armed gets no verdict")


@contextmanager
def demonstration(
    lesson: Lesson, moves: Sequence[DemonstrationMove], words: Wording = SI, seed: int = 0
) -> Iterator[SoloSession[LessonMode]]:
    """The instructor's session, on the school's drone as it comes: the moves' throttles are written for its curve."""
    instructor: PilotMaker = lambda drone, _, mode: Instructor(moves, drone, mode)  # noqa: E731
    with (
        Flight(load_drone(lesson.track.drone), lesson.track, lesson.mode, seed=seed, pilot=instructor) as flight,
        SoloSession(LessonMode(lesson, words), flight) as session,
    ):
        yield session
