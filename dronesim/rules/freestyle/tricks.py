"""The tricks that freestyle knows, and the sample of a flight that its detectors read."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from dronesim.maths import Vector, rotated
from dronesim.physics.reading import Reading


class TrickKind(StrEnum):
    """Each value is the trick's name."""

    FRONT_FLIP = "Front flip"
    BACK_FLIP = "Back flip"
    LEFT_ROLL = "Left roll"
    RIGHT_ROLL = "Right roll"
    YAW_SPIN = "Yaw spin"
    SPLIT_S = "Split-S"
    POWER_LOOP = "Power loop"
    MATTY_FLIP = "Matty flip"
    ORBIT = "Orbit"
    DIVE = "Dive"
    GAP = "Gap"
    NAMED_GAP = "Named gap"
    PROXIMITY = "Proximity"
    CHASE = "Chase"


@dataclass(frozen=True, slots=True)
class Trick:
    """A trick that has just been completed."""

    kind: TrickKind
    time: float  # On the flight's own clock.
    place: str = ""  # A named gap's name.

    @property
    def name(self) -> str:
        return self.place or self.kind.value


class FlightSample(NamedTuple):
    """A drone at one moment, in plain numbers."""

    time: float
    position: Vector
    velocity: Vector
    rates: Vector  # deg/s about the body's axes: + rolls right, pitches forward and yaws left.
    nose: Vector  # The body's axes in the world,
    left: Vector
    upright: float  # and the vertical part of the third: 1 when level, -1 on its back.

    @classmethod
    def of(cls, seen: Reading, time: float) -> "FlightSample":
        turn, (roll, pitch, yaw) = seen.attitude, seen.body_rates
        nose, left = rotated(turn, 1.0, 0.0, 0.0), rotated(turn, 0.0, 1.0, 0.0)
        rates = math.degrees(roll), math.degrees(pitch), math.degrees(yaw)
        return cls(time, seen.position, seen.velocity, rates, nose, left, nose[0] * left[1] - nose[1] * left[0])

    @property
    def speed(self) -> float:
        return math.hypot(*self.velocity)

    @property
    def ground_speed(self) -> float:
        return math.hypot(self.velocity[0], self.velocity[1])

    @property
    def heading(self) -> float:
        """The way that the drone faces, in radians. The body's left still shows it when the nose is straight down."""
        if abs(self.nose[2]) > abs(self.left[2]):
            return math.atan2(-self.left[0], self.left[1])
        return math.atan2(self.nose[1], self.nose[0])


class TrickDetector:
    """Watches an unbroken flight for some kinds of trick."""

    @property
    def busy(self) -> bool:
        """Whether one of its tricks seems to be under way."""
        return False

    def observe(self, before: FlightSample, now: FlightSample) -> list[Trick]:
        raise NotImplementedError
