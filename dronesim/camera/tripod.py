"""Cameras that stand still and turn to follow the drone."""

import math

from dronesim.camera.link import pilot_spot
from dronesim.camera.view import PitchLimits, View, level_axes, span_of, yaw_and_pitch
from dronesim.course.course import Course
from dronesim.garage.drone import Drone
from dronesim.maths import Floats
from dronesim.physics.state import Pose

PAN_LAG, LENS_LAG = 0.025, 0.12  # Seconds.


class Tripod:
    """A fixed camera that turns to follow the drone.

    It narrows its view as the drone recedes, so as to keep `framed_spans` across the picture.
    """

    def __init__(self, pitch_limits: PitchLimits, framed_spans: float, narrowest_degrees: float) -> None:
        self._limits, self._framed_spans, self._narrowest = pitch_limits, framed_spans, narrowest_degrees
        self._aim: tuple[float, float, float] | None = None

    def snap(self) -> None:
        self._aim = None

    def view(self, spot: Floats, pose: Pose, drone: Drone, widest: float, seconds: float) -> View:
        yaw, pitch = yaw_and_pitch(pose.position - spot)
        framing = 2 * math.atan2(self._framed_spans * span_of(drone) / 2, math.dist(pose.position, spot))
        pitch, fov = self._limits.hold(pitch), min(max(math.degrees(framing), self._narrowest), widest)
        if self._aim:
            pan, lens = math.exp(-seconds / PAN_LAG), math.exp(-seconds / LENS_LAG)
            yaw += math.remainder(self._aim[0] - yaw, math.tau) * pan
            pitch += (self._aim[1] - pitch) * pan
            fov += (self._aim[2] - fov) * lens
        self._aim = yaw, pitch, fov
        return View(spot, level_axes(yaw, pitch), fov)


class SightCamera:
    """The pilot's own eyes. A screen has fewer pixels than they do, which the narrowing makes up for."""

    pitch_limits = PitchLimits(-60, 80)

    def __init__(self, course: Course) -> None:
        self.fov_degrees = 70.0
        self.spot = pilot_spot(course)
        self._tripod = Tripod(self.pitch_limits, framed_spans=24, narrowest_degrees=24)

    def snap(self) -> None:
        self._tripod.snap()

    def update(self, pose: Pose, drone: Drone, seconds: float) -> View:
        return self._tripod.view(self.spot, pose, drone, self.fov_degrees, seconds)
