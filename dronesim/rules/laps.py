"""Turns gate crossings into laps."""

from collections.abc import Sequence

from dronesim.physics.events import GateCrossing


class LapTimer:
    """The clock starts at the route's first gate, and a lap ends there once every other has been flown in order."""

    def __init__(self, route: Sequence[str]) -> None:
        self.route = tuple(route)
        self.laps: list[float] = []
        self.best: float | None = None
        self.passed = 0  # Gates flown in order so far.
        self._lap_start: float | None = None
        self._backed_out = False

    @property
    def next_index(self) -> int:
        """The place in the route of the gate to fly next."""
        return self.passed % len(self.route) if self.route else 0

    @property
    def last_index(self) -> int | None:
        return (self.passed - 1) % len(self.route) if self.passed else None

    def lap_time(self, now: float) -> float | None:
        """Of the lap under way; none before the first gate."""
        return None if self._lap_start is None else max(0.0, now - self._lap_start)

    def observe(self, crossing: GateCrossing) -> bool:
        """Whether the crossing was the one that the route asked for."""
        # Backing out through the gate just flown and coming in again is not a second pass of it.
        if (last := self.last_index) is not None and crossing.gate == self.route[last]:
            returning, self._backed_out = self._backed_out, not crossing.forward
            if returning:
                return False
        if not self.route or not crossing.forward or crossing.gate != self.route[self.next_index]:
            return False
        if self.next_index == 0:
            self._close_lap(crossing.time)
        self.passed += 1
        self._backed_out = False
        return True

    def _close_lap(self, time: float) -> None:
        if self._lap_start is not None:
            self.laps.append(time - self._lap_start)
            self.best = min(self.laps[-1], self.best or self.laps[-1])
        self._lap_start = time
