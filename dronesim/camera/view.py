"""Where the picture is taken from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
MIN_FOV_DEGREES, MAX_FOV_DEGREES = 30.0, 150.0


@dataclass(frozen=True, slots=True, eq=False)
class View:
    position: Floats
    axes: Floats  # Columns: forward, left, up.
    fov_degrees: float  # Horizontal.
    hides_target: bool = False  # Whether the camera is inside the drone that it follows.
    signal: float = 1.0  # Of the video link: 1 for a clean picture, 0 for none.
    digital: bool = False  # Which kind of link it is.


def looking_along(direction: ArrayLike) -> Floats:
    """Axes with a level horizon. Straight up or down, left is +y."""
    x, y, z = np.asarray(direction, np.float64).tolist()
    yaw, pitch = np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))
    cy, sy, cp, sp = np.cos(yaw), np.sin(yaw), np.cos(pitch), np.sin(pitch)
    return np.array([[cy * cp, -sy, -cy * sp], [sy * cp, cy, -sy * sp], [sp, 0.0, cp]])
