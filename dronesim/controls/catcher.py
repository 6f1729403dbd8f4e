"""Finds the one button, hat or switch that a pilot moves when asked to."""

from collections.abc import Collection, Sequence, Set
from dataclasses import dataclass

from dronesim.controls.bindings import AxisRange, Control

LATCH_SECONDS = 0.8  # Longer than a press, and than a three-position switch's way through its middle.
LEAST_THROW = 0.3  # A six-position switch steps by 0.4.
GRACE_SECONDS = 0.15  # A device that was just plugged in is still reporting what it holds.


@dataclass(frozen=True, slots=True)
class Catch:
    control: Control
    latched: bool  # It stayed where it was put.
    on_release: bool = False  # A switch that arrives as a button was turned off.
    came_from: AxisRange | None = None


def position(axis: int, reading: float, throw: float) -> AxisRange:
    """The range about one position of a switch. A third of the throw each way keeps it clear of the next."""
    margin = min(throw / 3, 0.3)
    low, high = (-1.0 if reading < -0.85 else reading - margin), (1.0 if reading > 0.85 else reading + margin)
    return AxisRange(axis, round(max(low, -1.0), 3), round(min(high, 1.0), 3))


class Catcher:
    """Finds the control that a pilot moves. Only change counts, so a resting trigger or a stuck button is ignored."""

    def __init__(self, stick_axes: Collection[int], *, releases: bool) -> None:
        """Watch all but the sticks. With `releases`, a button that comes up counts too, as a radio's switch may."""
        self._stick_axes, self._releases = stick_axes, releases
        self._age = self._steady = 0.0
        self._rest: Sequence[float] = ()
        self._held: Set[Control] = frozenset()
        self._moved: Control | int | None = None  # A button, or an axis's index.
        self._reading = self._peak = 0.0

    @property
    def progress(self) -> float:
        return min(self._steady / LATCH_SECONDS, 1.0)

    def advance(self, readings: Sequence[float], held: Set[Control], seconds: float) -> Catch | None:
        if self._age < GRACE_SECONDS:
            self._age += seconds
            self._rest, self._held = tuple(readings), frozenset(held)
            return None
        if self._moved is None:
            self._find_change(readings, held)
            return None
        self._steady += seconds
        if isinstance(self._moved, int):
            return self._follow_axis(self._moved, readings[self._moved])
        if (self._moved in held) == (self._moved in self._held):
            return Catch(self._moved, latched=False)
        return Catch(self._moved, latched=True, on_release=self._moved in self._held) if self.progress == 1 else None

    def _find_change(self, readings: Sequence[float], held: Set[Control]) -> None:
        throws = {n: abs(now - self._rest[n]) for n, now in enumerate(readings) if n not in self._stick_axes}
        if not self._releases:
            self._held = self._held & held
        if changed := (held - self._held) or (self._held - held):
            self._moved = min(changed, key=repr)
        elif throws and max(throws.values()) >= LEAST_THROW:
            self._moved = max(throws, key=lambda axis: throws[axis])
            self._reading = self._peak = readings[self._moved]

    def _follow_axis(self, axis: int, reading: float) -> Catch | None:
        rest = self._rest[axis]
        self._peak = max(self._peak, reading, key=lambda value: abs(value - rest))
        if (throw := abs(reading - rest)) < LEAST_THROW / 2:
            return Catch(position(axis, self._peak, abs(self._peak - rest)), latched=False)
        if abs(reading - self._reading) > LEAST_THROW / 2:
            self._reading, self._steady = reading, 0.0
        if self.progress < 1:
            return None
        return Catch(position(axis, reading, throw), latched=True, came_from=position(axis, rest, throw))
