"""Turns gate crossings into laps."""

from collections.abc import Sequence

from dronesim.course.track import Pass
from dronesim.physics.events import GateCrossing


class LapTimer:
    """The clock starts at the route's first gate, and a lap ends there once every other has been flown in order.

    Where the course is not a `circuit`, a lap ends at the last gate, and the next begins at the first again.
    """

    def __init__(self, route: Sequence[str | Pass], *, circuit: bool = True) -> None:
        self._passes = tuple(Pass(step) if isinstance(step, str) else step for step in route)
        self.route, self.circuit = tuple(step.opening for step in self._passes), circuit
        self.laps: list[float] = []
        self.best: float | None = None
        self.splits: list[float] = []  # Seconds into the lap under way, at each gate after its first.
        self.best_splits: list[float] = []  # Those of the best lap; the last is its time.
        self.delta: float | None = None  # At the last gate, seconds behind what was then the best lap.
        self.passed = 0  # Gates flown in order so far.
        self.lap_start: float | None = None
        self._backed_out = False

    @property
    def next_index(self) -> int:
        """The place in the route of the gate to fly next."""
        return self.passed % len(self.route) if self.route else 0

    @property
    def next_pass(self) -> Pass | None:
        return self._passes[self.next_index] if self.route else None

    @property
    def last_index(self) -> int | None:
        return (self.passed - 1) % len(self.route) if self.passed else None

    def lap_time(self, now: float) -> float | None:
        """Of the lap under way; none before the first gate."""
        return None if self.lap_start is None else max(0.0, now - self.lap_start)

    def observe(self, crossing: GateCrossing) -> bool:
        """Whether the crossing was the one that the route asked for."""
        flown = Pass(crossing.gate, crossing.forward)
        wanted = flown == self.next_pass
        # Backing out through the gate just flown and coming in again is not a second pass of it.
        if (last := self.last_index) is not None and flown.opening == self.route[last]:
            returning, self._backed_out = self._backed_out, flown != self._passes[last]
            wanted &= not returning
        if not wanted:
            return False
        self._split(crossing.time)
        if self.next_index == (0 if self.circuit else len(self.route) - 1):
            self._close_lap(crossing.time)
        if self.next_index == 0:
            self.lap_start = crossing.time
        self.passed += 1
        self._backed_out = False
        return True

    def _split(self, time: float) -> None:
        self.delta = None
        if self.lap_start is not None:
            self.splits.append(time - self.lap_start)
            if self.best_splits:
                self.delta = self.splits[-1] - self.best_splits[len(self.splits) - 1]

    def _close_lap(self, time: float) -> None:
        if self.lap_start is not None:
            self.laps.append(time - self.lap_start)
            if self.best is None or self.laps[-1] < self.best:
                self.best, self.best_splits = self.laps[-1], self.splits
        self.lap_start, self.splits = None, []
