"""A camera on a spring arm behind the drone."""

import math

import numpy as np

from dronesim.camera.view import Floats, View, looking_along
from dronesim.course.course import Course
from dronesim.garage.drone import Drone
from dronesim.physics.state import Pose

ARM_SPANS = 2.4  # The arm's length in spans of the drone, so that a whoop fills as much of the picture as a racer.
RISE = math.radians(24)  # Of the arm above level.
AIM_ABOVE = 0.28  # Of the arm's length: the drone sits below the middle, out of the way of the next gate.
SHORTEST = 0.02  # Of the arm's length.
# Time constants, in seconds.
TURN_LAG, EXTEND_LAG = 0.16, 0.35


class ChaseCamera:
    def __init__(self, course: Course) -> None:
        self.fov_degrees = 90.0
        self._course = course
        self._heading: float | None = None
        self._reach = 1.0  # Share of the arm that is out.

    def snap(self) -> None:
        self._heading, self._reach = None, 1.0

    def update(self, pose: Pose, drone: Drone, seconds: float) -> View:
        heading = self._turn_towards(pose, seconds)
        span = 2 * (drone.arm + drone.propeller.radius)
        back = (-math.cos(heading) * math.cos(RISE), -math.sin(heading) * math.cos(RISE), math.sin(RISE))
        arm = ARM_SPANS * span * np.array(back)
        reach = self._extend(pose.position, arm, 0.4 * min(drone.body.bottom, drone.body.top), seconds)
        aim = looking_along((0.0, 0.0, AIM_ABOVE * ARM_SPANS * span) - arm)
        return View(pose.position + reach * arm, aim, self.fov_degrees, hides_target=reach * ARM_SPANS < 0.5)

    def _turn_towards(self, pose: Pose, seconds: float) -> float:
        # The twist about the vertical, which a flip or a roll leaves alone; the nose's bearing jumps by half a turn.
        _, _, z, w = pose.attitude.tolist()
        wanted, upright = 2 * math.atan2(z, w), z * z + w * w
        if self._heading is None:
            self._heading = wanted
        # Upside down the twist is undefined, so it is trusted less and less on the way there.
        self._heading += math.remainder(wanted - self._heading, math.tau) * -math.expm1(-upright * seconds / TURN_LAG)
        return self._heading

    def _extend(self, pivot: Floats, arm: Floats, radius: float, seconds: float) -> float:
        """In at once when something is in the way, and out again gently."""
        free = max(self._course.solids.free_share(pivot, pivot + arm, radius), SHORTEST)
        self._reach = min(free, 1 - (1 - self._reach) * math.exp(-seconds / EXTEND_LAG))
        return self._reach
