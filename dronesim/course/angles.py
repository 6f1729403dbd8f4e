"""Turns an object's axes back into the angles that a track file gives it."""

import math

from dronesim.maths import Floats, Vector


def angles(axes: Floats) -> Vector:
    """The inverse of `rotation_matrix`. Pointing straight up or down, roll and yaw are one, and it is called yaw."""
    level = math.hypot(axes[0, 0], axes[1, 0])
    pitch = math.atan2(-axes[2, 0], level)
    if level < 1e-6:
        roll, yaw = 0.0, math.atan2(-axes[0, 1], axes[1, 1])
    else:
        roll, yaw = math.atan2(axes[2, 1], axes[2, 2]), math.atan2(axes[1, 0], axes[0, 0])
    return math.degrees(roll), math.degrees(pitch), math.degrees(yaw)
