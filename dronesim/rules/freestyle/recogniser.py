"""Names the tricks in a flight as it is flown."""

import math

from dronesim.course.course import Course
from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.physics.reading import Reading
from dronesim.rules.freestyle.circling import OrbitDetector, YawSpinDetector
from dronesim.rules.freestyle.inversions import BACK, InversionDetector
from dronesim.rules.freestyle.lines import ChaseDetector, DiveDetector, GapDetector, ProximityDetector
from dronesim.rules.freestyle.tricks import FlightSample, Trick, TrickDetector

RECOVERY_SECONDS = 0.5  # After a knock, in which the drone's turning is not the pilot's doing.
LONGEST_STEP = 0.1  # s between two looks, beyond which the flight between them is not known.


class TrickRecogniser:
    """Show it the drone a hundred times a second, and call `interrupt` whenever that is knocked or put somewhere."""

    def __init__(self, course: Course, radius: float) -> None:
        self._course, self._radius = course, radius
        self._before: FlightSample | None = None
        self.interrupt()

    @property
    def busy(self) -> bool:
        """Whether a trick seems to be under way."""
        return any(detector.busy for detector in (*self._turns, *self._lines))

    @property
    def chase(self) -> float:
        """The share that has been flown of a chase's next reward."""
        return self._chase.progress

    def interrupt(self) -> None:
        """Forget every trick that is under way."""
        solids, scenery = self._course.solids, self._course.map
        self._before, self._chase = None, ChaseDetector(scenery.vehicles)
        self._lines = [GapDetector(solids, scenery.gaps), ProximityDetector(solids, self._radius), self._chase]
        self._turns: list[TrickDetector] = []
        self._knocked = -math.inf

    def knock(self, time: float) -> None:
        """Note a touch. It spoils a rotation, and a tumble is none, but a gap may be scraped through."""
        self._turns, self._knocked = [], time

    def observe(self, seen: Reading) -> list[Trick]:
        now = FlightSample.of(seen, seen.tick / TICKS_PER_SECOND)
        if self._before and not (seen.armed and 0 <= now.time - self._before.time <= LONGEST_STEP):
            self.interrupt()
        before, self._before = self._before, now if seen.armed else None
        if before is None or now.time == before.time:
            return []
        if seen.touching:
            self.knock(now.time)
        elif not self._turns and now.time - self._knocked >= RECOVERY_SECONDS and now.upright > BACK:
            self._turns = [InversionDetector(), YawSpinDetector(), OrbitDetector(), DiveDetector()]
        return [trick for detector in (*self._turns, *self._lines) for trick in detector.observe(before, now)]
