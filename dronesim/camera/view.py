"""Where the picture is taken from."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from dronesim.garage.drone import Drone
from dronesim.maths import Floats
from dronesim.physics.state import Pose

MIN_FOV_DEGREES, MAX_FOV_DEGREES = 30.0, 150.0


@dataclass(frozen=True, slots=True, eq=False)
class View:
    position: Floats
    axes: Floats  # Columns: forward, left, up.
    fov_degrees: float  # Horizontal.
    hides_target: bool = False  # Whether the camera is inside the drone that it follows.
    signal: float = 1.0  # Of the video link: 1 for a clean picture, 0 for none.
    digital: bool = False  # Which kind of link it is.
    loss_cause: str = ""  # Why the picture is going, as in "out of range". Empty while it can be flown.
    carrier: Pose | None = None  # Of the drone that an FPV camera is on, at the moment that its picture shows.


@dataclass(frozen=True, slots=True, eq=False)
class Sweep:
    """How the camera moved over the last frame, for motion blur."""

    earlier: View
    seconds: float


@dataclass(frozen=True, slots=True)
class PitchLimits:
    """A camera's lowest and highest pitch, in degrees above the horizon."""

    lowest: float
    highest: float

    def hold(self, radians: float) -> float:
        return min(max(radians, math.radians(self.lowest)), math.radians(self.highest))


def level_axes(yaw: float, pitch: float) -> Floats:
    """Axes with a level horizon. Pitch is positive upwards."""
    cy, sy, cp, sp = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
    return np.array([[cy * cp, -sy, -cy * sp], [sy * cp, cy, -sy * sp], [sp, 0.0, cp]])


def yaw_and_pitch(direction: Floats) -> tuple[float, float]:
    x, y, z = direction.tolist()
    return math.atan2(y, x), math.atan2(z, math.hypot(x, y))


def smoothstep(share: float) -> float:
    return share * share * (3 - 2 * share)


def span_of(drone: Drone) -> float:
    """A drone's width across the propellers' tips.

    Cameras measure in it, so that a whoop fills as much of the picture as a racer.
    """
    x, y, _ = drone.body.rotor_positions[0]
    return 2 * (math.hypot(x, y) + drone.propeller.radius)


def lens_radius(drone: Drone) -> float:
    """The room that a camera keeps from solids: less than the drone's own centre can ever have."""
    return 0.4 * min(drone.body.bottom, drone.body.top)


def looking_along(direction: ArrayLike) -> Floats:
    """Axes with a level horizon. Straight up or down, left is +y."""
    return level_axes(*yaw_and_pitch(np.asarray(direction, np.float64)))
