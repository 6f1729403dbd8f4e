"""A camera on a spring arm behind the drone."""

import math

import numpy as np

from dronesim.camera.arm import INSIDE_SPANS, SpringArm
from dronesim.camera.view import PitchLimits, View, lens_radius, level_axes, span_of
from dronesim.course.course import Course
from dronesim.garage.drone import Drone
from dronesim.maths import heading_of
from dronesim.physics.state import Pose

# By the drone's pitch in degrees, nose down: the arm's length in spans, and its rise in degrees. Leaning into speed,
# the camera drops back and looks further ahead; braking, it closes in and looks down.
PITCHES = (-60.0, -20.0, 0.0, 20.0, 45.0, 75.0)
ARM_SPANS = (2.2, 2.3, 2.4, 2.6, 2.9, 3.1)
RISES = (32.0, 28.0, 24.0, 21.0, 17.0, 15.0)
AIM_ABOVE = math.radians(16)  # The drone sits below the middle, out of the way of the next gate.
TURN_LAG, PITCH_LAG = 0.16, 0.3  # Seconds.


class ChaseCamera:
    pitch_limits = PitchLimits(-15, 0)

    def __init__(self, course: Course) -> None:
        self.fov_degrees = 90.0
        self._arm = SpringArm(course.solids)
        self._heading = self._pitch = 0.0
        self._fresh = True

    def snap(self) -> None:
        self._fresh = True
        self._arm.snap()

    def update(self, pose: Pose, drone: Drone, seconds: float) -> View:
        self._follow(pose, seconds)
        spans = float(np.interp(self._pitch, PITCHES, ARM_SPANS))
        rise = math.radians(np.interp(self._pitch, PITCHES, RISES))
        length = spans * span_of(drone)
        back = -length * math.cos(rise)
        arm = np.array([back * math.cos(self._heading), back * math.sin(self._heading), length * math.sin(rise)])
        reach = self._arm.reach(pose.position, arm, lens_radius(drone), seconds)
        axes = level_axes(self._heading, self.pitch_limits.hold(AIM_ABOVE - rise))
        return View(pose.position + reach * arm, axes, self.fov_degrees, hides_target=reach * spans < INSIDE_SPANS)

    def _follow(self, pose: Pose, seconds: float) -> None:
        x, y, z, w = attitude = pose.attitude.tolist()
        heading, upright = heading_of(attitude), z * z + w * w
        pitch = math.degrees(math.asin(min(max(2 * (w * y - x * z), -1.0), 1.0)))
        if self._fresh:
            self._heading, self._pitch, self._fresh = heading, pitch, False
        # Upside down the heading is undefined, so it is trusted less and less on the way there.
        self._heading += math.remainder(heading - self._heading, math.tau) * -math.expm1(-upright * seconds / TURN_LAG)
        self._pitch += (pitch - self._pitch) * -math.expm1(-seconds / PITCH_LAG)
