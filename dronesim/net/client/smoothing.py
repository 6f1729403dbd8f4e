"""Hides a jump in where a drone is: the picture starts from where it was, and catches up."""

import math

import numpy as np

from dronesim.maths import product
from dronesim.physics.state import Pose

FADE_SECONDS = 0.12
CUT_METRES = 8.0  # A longer jump is shown as one; sliding so far would pass through walls.
_LEVEL = np.array([0.0, 0.0, 0.0, 1.0])


class Smoothing:
    def __init__(self) -> None:
        self._offset: Pose | None = None

    def absorb(self, before: Pose, after: Pose) -> None:
        shown = self.applied(before)
        turn = product(shown.attitude, after.attitude * (-1, -1, -1, 1))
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
        return Pose(pose.position + self._offset.position, product(self._offset.attitude, pose.attitude))
