"""The arm that holds a camera away from a drone."""

import math

from dronesim.course.solids import Solids
from dronesim.maths import Floats

EXTEND_LAG = 0.35  # Seconds.
INSIDE_SPANS = 0.6  # A camera nearer to a drone than this would be among its parts.


class SpringArm:
    """A camera arm that goes in at once when a wall or the ground is in the way, and out again gently."""

    def __init__(self, solids: Solids) -> None:
        self._solids = solids
        self._reach = 1.0

    def snap(self) -> None:
        self._reach = 1.0

    def reach(self, pivot: Floats, arm: Floats, radius: float, seconds: float) -> float:
        """The share of the arm that is out."""
        free = self._solids.sphere_cast(pivot, pivot + arm, radius)
        self._reach = min(free, 1 - (1 - self._reach) * math.exp(-seconds / EXTEND_LAG))
        return self._reach
