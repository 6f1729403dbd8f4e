"""What a simulation shows of itself."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dronesim.flight.block import TICKS_PER_SECOND

Floats = NDArray[np.float64]


@dataclass(frozen=True, slots=True, eq=False)
class Pose:
    position: Floats
    attitude: Floats  # x, y, z, w; body to world.

    @property
    def axes(self) -> Floats:
        """Columns: the body's forward, left and up in the world."""
        x, y, z, w = self.attitude.tolist()
        return np.array(
            [
                [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
                [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
                [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
            ]
        )

    @property
    def tilt_degrees(self) -> float:
        return tilt_of(self.attitude.tolist())

    def toward(self, later: "Pose", share: float) -> "Pose":
        """The pose a share of the way to one that is a small turn away."""
        turn = later.attitude if self.attitude @ later.attitude >= 0 else -later.attitude
        attitude = self.attitude + share * (turn - self.attitude)
        return Pose(self.position + share * (later.position - self.position), attitude / np.linalg.norm(attitude))


@dataclass(frozen=True, slots=True, eq=False)
class State(Pose):
    """A copy: it does not change as the simulation goes on."""

    velocity: Floats  # World frame.
    body_rates: Floats
    rotor_speeds: Floats  # Rear right, front right, rear left, front left; negative in turtle mode.
    volts: float
    amps: float
    charge_used: float  # 0 full, 1 empty.
    prop_damage: Floats  # Share of each rotor's thrust that is lost.
    armed: bool
    touching: bool
    tick: int

    @property
    def time(self) -> float:
        return self.tick / TICKS_PER_SECOND

    @property
    def speed(self) -> float:
        return math.hypot(*self.velocity.tolist())

    def copy(self) -> "State":
        """One with arrays of its own."""
        return State(
            self.position.copy(),
            self.attitude.copy(),
            self.velocity.copy(),
            self.body_rates.copy(),
            self.rotor_speeds.copy(),
            self.volts,
            self.amps,
            self.charge_used,
            self.prop_damage.copy(),
            self.armed,
            self.touching,
            self.tick,
        )


def tilt_of(attitude: Sequence[float]) -> float:
    """Degrees from upright."""
    x, y, _, _ = attitude
    return math.degrees(math.acos(max(-1.0, 1 - 2 * (x * x + y * y))))


def heading_attitude(yaw: float) -> tuple[float, float, float, float]:
    """Level, with the nose `yaw` radians anticlockwise from +x."""
    return 0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2)
