"""One entrant's race: when each gate was flown, and what that comes to under a format."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from dronesim.course.course import Course
from dronesim.rules.formats import Format, RaceKind, StartRule
from dronesim.rules.laps import GatePassed, LapCompleted, LapEvent, OutOfTurn, starts_past_the_line
from dronesim.rules.marshal import Marshal

OFF_THE_GRID = 0.15  # m. A guess: more than settling or idling motors move a drone, less than any launch.
START_WINDOW = 30.0  # s. In a staggered qualifier, the clock of a pilot who waits longer starts without them.
LOOK_MS = 20  # The grid is looked at once in each such span, so all who report at least that often are judged alike.


def best_consecutive(laps: Sequence[float], count: int) -> float | None:
    return min((math.fsum(laps[first : first + count]) for first in range(len(laps) - count + 1)), default=None)


class ScoredLap(NamedTuple):
    seconds: float
    end: float  # On the race's clock.
    void: bool = False


class RaceScore(NamedTuple):
    laps: tuple[float, ...]
    best_lap: float | None
    time: float | None
    finish: float | None  # On the race's clock.
    struck_out: int


class Scorecard:
    """One entrant's gates and laps, as its lap timer reported them."""

    def __init__(self, rules: Format, course: Course, go: float) -> None:
        self._rules, self._go, self._gates = rules, go, len(course.route)
        self._lap_start: float | None = None
        self._past_the_line, self._skipped_the_line = starts_past_the_line(course), False
        self.marshal = Marshal(course)
        self.times: list[float] = []  # Of each gate flown in order.
        self.clock = 0.0
        self.left_at = go  # Earlier after a false start: the pilot's own clock runs from then, so it gains nothing.
        self.retired = False
        self._laps: list[ScoredLap] = []
        self._slot: Sequence[float] | None = None
        self._looked = -1  # The span of the last look at the grid.
        self._score = lru_cache(maxsize=2)(self._score_of)

    @property
    def penalty(self) -> float:
        return self._rules.penalty if self.left_at < self._go else 0.0

    @property
    def handicap(self) -> float:
        """What a false start adds to every moment of this pilot's race."""
        return self._go - self.left_at + self.penalty

    @property
    def start(self) -> float:
        """When this pilot's own clock began."""
        if not self.times or self._rules.start is not StartRule.STAGGERED:
            return self.left_at
        return min(self.times[0], self._go + START_WINDOW if self._rules.kind is RaceKind.QUALIFIER else math.inf)

    @property
    def holeshot(self) -> float | None:
        """Seconds from the start to the first gate flown."""
        return self.times[self._skipped_the_line] - self.left_at if self.times else None

    @property
    def lap_began(self) -> float | None:
        """When the lap under way began; None before the first gate, and between runs from one point to another."""
        return self.left_at if self._on_a_lap_from_the_grid else self._lap_start

    @property
    def _on_a_lap_from_the_grid(self) -> bool:
        return not self._laps and (self._skipped_the_line or self._rules.start is StartRule.FIRST_LAP)

    def observe(self, events: Iterable[object], now: float, position: Sequence[float] | None) -> None:
        for event in events:
            if isinstance(event, LapEvent) and self.score().finish is None:
                self._take(event)
        before, self.clock = self.clock, max(self.clock, now)
        if position is not None:
            self._slot = self._slot or position
            if now < self.left_at and (span := round(1000 * now) // LOOK_MS) > self._looked:
                self._looked = span
                self.left_at = now if _has_left(self._slot, position) else self.left_at
            if self.times or (now > self.left_at and not self._past_the_line):
                self.marshal.watch(position, now - before, len(self.times))

    def void(self, number: int) -> None:
        counted = [index for index, lap in enumerate(self._laps) if not lap.void]
        if not 1 <= number <= len(counted):
            raise ValueError(f"there is no lap {number}; {len(counted)} have been flown")
        self._laps[counted[number - 1]] = self._laps[counted[number - 1]]._replace(void=True)
        self._score.cache_clear()

    def score(self, deadline: float = math.inf) -> RaceScore:
        return self._score(bisect_right(self._laps, deadline, key=lambda lap: lap.end))

    def _take(self, event: LapEvent) -> None:
        match event:
            case OutOfTurn(crossing):
                self.marshal.strayed(crossing, len(self.times))
            case GatePassed(time, index):
                self.marshal.passed()
                self.left_at = min(self.left_at, time)
                if index and not self.times:
                    self._skipped_the_line, self.times = True, [self.left_at]
                self.times.append(time)
                self._lap_start = self._lap_start if index else time
                if self._skipped_the_line and len(self.times) == self._gates + 1:
                    self._laps.append(ScoredLap(time - self.left_at, time))
            case LapCompleted(time, seconds):
                self._laps.append(ScoredLap(time - self.left_at if self._on_a_lap_from_the_grid else seconds, time))
                self._lap_start = time if self._lap_start == time else None

    def _score_of(self, flown: int) -> RaceScore:
        rules, laps = self._rules, self._laps[:flown]
        counted = [lap for lap in laps if not lap.void]
        seconds = tuple(lap.seconds for lap in counted)
        time = finish = None
        if rules.kind is RaceKind.QUALIFIER:
            # A lap that is struck out breaks the run.
            time = best_consecutive([math.inf if lap.void else lap.seconds for lap in laps], rules.consecutive)
            time = None if time is None or time == math.inf else time + self.penalty
            finish = laps[-1].end if laps and laps[-1].end >= self.start + rules.seconds else None
        elif len(counted) >= rules.laps:
            finish = counted[rules.laps - 1].end
            time = finish - self.start + self.penalty
        # From a pad past the line, the first lap is a little short of a whole one.
        best = min((lap.seconds for lap in laps[self._skipped_the_line :] if not lap.void), default=None)
        return RaceScore(seconds, best, time, finish, len(laps) - len(counted))


def _has_left(slot: Sequence[float], position: Sequence[float]) -> bool:
    """Whether a drone has left its slot. Dropping from a start that a track puts in mid-air does not count."""
    return math.hypot(position[0] - slot[0], position[1] - slot[1], max(position[2] - slot[2], 0.0)) > OFF_THE_GRID
