"""What the judges of all the kinds of step share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from dronesim.course.openings import Opening
from dronesim.maths import Floats
from dronesim.physics.events import Event
from dronesim.physics.state import State
from dronesim.rules.lessons.faults import FaultError
from dronesim.rules.lessons.lesson import Measure, Step


@dataclass(frozen=True, slots=True)
class Wording:
    """The pilot's units: how many there are in a metre and in a metre a second, and their names."""

    lengths: tuple[float, str] = (1.0, "m")
    speeds: tuple[float, str] = (1.0, "m/s")

    def length(self, metres: float, decimals: int = 1) -> str:
        return f"{self.lengths[0] * metres:.{decimals}f} {self.lengths[1]}"

    def speed(self, speed: float, decimals: int = 1) -> str:
        return f"{self.speeds[0] * speed:.{decimals}f} {self.speeds[1]}"


@dataclass(frozen=True, slots=True)
class Moment:
    """The flight between two looks at it."""

    before: State
    state: State
    axes: Floats  # Of `state`.
    events: Sequence[Event]
    thrust: float  # In weights.

    @property
    def seconds(self) -> float:
        return self.state.time - self.before.time

    @property
    def heading(self) -> float:
        return math.atan2(self.axes[1, 0], self.axes[0, 0])

    @property
    def ground_speed(self) -> float:
        return math.hypot(self.state.velocity[0], self.state.velocity[1])

    def turn_to(self, heading: float) -> float:
        """Degrees that the nose must turn, + left."""
        return math.degrees(math.remainder(heading - self.heading, math.tau))

    def seen(self, offset: Floats) -> tuple[float, float]:
        """An offset as the drone sees it: how far ahead, and how far to the left."""
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        return offset[0] * cos + offset[1] * sin, offset[1] * cos - offset[0] * sin


@dataclass(slots=True)
class MeasureMeans:
    """Weighted means of the measures, over all of an attempt's steps."""

    _sums: dict[Measure, tuple[float, float]] = field(default_factory=dict)

    def add(self, measure: Measure, value: float, weight: float = 1.0) -> None:
        total, weights = self._sums.get(measure, (0.0, 0.0))
        self._sums[measure] = total + float(value * weight), weights + float(weight)

    @property
    def means(self) -> dict[Measure, float]:
        return {measure: total / weights for measure, (total, weights) in self._sums.items() if weights}


class StepJudge:
    """Judges one step."""

    def __init__(self, step: Step, gates: Sequence[Opening], tally: MeasureMeans, words: Wording) -> None:
        self.step, self.gates, self.tally, self.words = step, gates, tally, words
        self.hint = ""  # What to do right now.
        self.progress = 0.0
        self.passed = 0  # Of its gates.
        self.begin()

    @property
    def opening(self) -> Opening | None:
        return self.gates[self.passed] if self.passed < len(self.gates) else None

    def begin(self) -> None:
        """Set up what the kind of step keeps track of."""

    def observe(self, now: Moment) -> bool:
        """Judge a moment, and say whether the step is done. Raises `FaultError`."""
        raise NotImplementedError

    def overdue(self) -> FaultError | None:
        """Why the time ran out, if there is more to say than that it did."""
        return None
