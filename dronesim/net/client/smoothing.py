"""Hides a jump in where a drone is: the picture starts from where it was, and catches up."""

import math

import numpy as np

from dronesim.physics.state import Floats, Pose

FADE_SECONDS = 0.12
CUT_METRES = 8.0  # A longer jump is shown as one; sliding so far would pass through walls.
_LEVEL = np.array([0.0, 0.0, 0.0, 1.0])


def turned(first: Floats, second: Floats) -> Floats:
    """The product of two quaternions."""
    (a, b, c, d), (x, y, z, w) = first.tolist(), second.tolist()
    return np.array(
        [
            d * x + a * w + b * z - c * y,
            d * y + b * w + c * x - a * z,
            d * z + c * w + a * y - b * x,
            d * w - a * x - b * y - c * z,
        ]
    )


def spun(attitude: Floats, body_rates: Floats, seconds: float) -> Floats:
    x, y, z = body_rates.tolist()
    rate = math.hypot(x, y, z)
    scale = math.sin(rate * seconds / 2) / rate if rate else 0.0
    return turned(attitude, np.array([x * scale, y * scale, z * scale, math.cos(rate * seconds / 2)]))


class Smoothing:
    def __init__(self) -> None:
        self._offset: Pose | None = None

    def absorb(self, before: Pose, after: Pose) -> None:
        shown = self.applied(before)
        turn = turned(shown.attitude, after.attitude * (-1, -1, -1, 1))
        near = math.dist(shown.position, after.position) < CUT_METRES
        self._offset = Pose(shown.position - after.position, turn if turn[3] >= 0 else -turn) if near else None

    def clear(self) -> None:
        self._offset = None

    def fade(self, seconds: float) -> None:
        if self._offset:
            left = self._offset.toward(Pose(np.zeros(3), _LEVEL), 1 - math.exp(-max(seconds, 0.0) / FADE_SECONDS))
            self._offset = left if max(map(abs, (*left.position, *left.attitude[:3]))) > 1e-5 else None

    def applied(self, pose: Pose) -> Pose:
        if not self._offset:
            return pose
        return Pose(pose.position + self._offset.position, turned(self._offset.attitude, pose.attitude))
