"""A lesson being flown, by a learner or by the instructor, under its judge's eye."""

from collections.abc import Sequence

from dronesim.course.openings import Opening
from dronesim.flight.sticks import Mode, Sticks
from dronesim.game.flight import Flight
from dronesim.garage.drone import Drone
from dronesim.garage.files import load_drone
from dronesim.physics.events import Event
from dronesim.pilot.lessons.instructor import Instructor
from dronesim.rules.lessons.judge import TAKE_OFF_SECONDS, Judge, Verdict
from dronesim.rules.lessons.lesson import Lesson, Move
from dronesim.rules.lessons.task import Wording

JUDGE_TICKS = 10  # The judge looks this often, whatever the frame rate.
SI = Wording()


class LessonFlight(Flight):
    """With `moves` the instructor flies; otherwise the drone waits, disarmed, for the learner."""

    instructor: Instructor | None = None
    _unjudged: list[Event]

    def __init__(
        self,
        lesson: Lesson,
        drone: Drone,
        mode: Mode | None = None,
        *,
        moves: Sequence[Move] = (),
        words: Wording = SI,
        seed: int = 0,
    ) -> None:
        self.lesson, self._moves, self._words = lesson, moves, words
        pilot = (lambda drone, _, mode: self._new_instructor(drone, mode)) if moves else None
        super().__init__(drone, lesson.track, mode or lesson.mode, armed=False, seed=seed, pilot=pilot)
        self._new_judge()

    @property
    def next_opening(self) -> Opening | None:
        return self.judge.opening

    def step(self, sticks: Sticks, ticks: int) -> list[Event]:
        events = []
        while ticks > 0:
            chunk = min(ticks, JUDGE_TICKS - self.simulation.tick % JUDGE_TICKS)
            events += (new := super().step(sticks, chunk))
            self._unjudged += new
            ticks -= chunk
            if self.simulation.tick % JUDGE_TICKS == 0:
                self.judge.observe(self.state, self._unjudged, self.mode)
                self._unjudged = []
        return events

    def restart(self, armed: bool | None = None) -> None:
        super().restart(armed)
        self._new_judge()

    def respawn(self) -> None:
        """A lesson is flown whole."""
        self.restart()

    def conclude(self, sticks: Sticks) -> Verdict:
        """Fly on, armed, to the verdict."""
        for _ in range(round(10 * (self.lesson.seconds + TAKE_OFF_SECONDS + 1))):
            self.step(sticks, 100)
            if self.judge.verdict:
                return self.judge.verdict
        raise RuntimeError("a drone that is not armed gets no verdict")

    def _new_instructor(self, drone: Drone, mode: Mode) -> Instructor:
        self.instructor = Instructor(self._moves, drone, mode)
        return self.instructor

    def _new_judge(self) -> None:
        self.judge = Judge(self.lesson, self.course, self.drone, self.state, self._words)
        self._unjudged = []


def demonstrate(lesson: Lesson, moves: Sequence[Move], words: Wording = SI, seed: int = 0) -> LessonFlight:
    """On the school's drone as it comes: the moves' throttles are written for its curve."""
    return LessonFlight(lesson, load_drone(lesson.track.drone), moves=moves, words=words, seed=seed)
