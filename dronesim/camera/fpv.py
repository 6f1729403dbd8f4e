"""The camera in the drone's nose, as the goggles show it."""

import math
from collections import deque

import numpy as np

from dronesim.camera.link import VideoLink
from dronesim.camera.view import MAX_FOV_DEGREES, PitchLimits, View
from dronesim.course.course import Course
from dronesim.garage.build import BuiltDrone
from dronesim.garage.drone import Drone, Video
from dronesim.garage.layout import Role
from dronesim.maths import Floats
from dronesim.physics.hull import hull_points
from dronesim.physics.state import Pose

NOSE_SHARE = 0.75  # Of the way to the front rotors, for a drone that has no camera part.
HULL_SHARE = 0.95  # The lens stays within this much of the collision hull, so it never looks through a wall.
MONITOR_DELAY_MS = 16.0  # A frame at 60 Hz, which the pilot suffers anyway.


def nose_offset(drone: Drone) -> float:
    return NOSE_SHARE * max(x for x, _, _ in drone.body.rotor_positions)


def lens_position(drone: Drone) -> Floats:
    """Where the lens is, in the body frame."""
    x, z = nose_offset(drone), 0.0
    if isinstance(drone, BuiltDrone):
        camera, tilt = drone.layout.of(Role.CAMERA)[0], math.radians(drone.camera_tilt)
        x = camera.centre[0] + camera.size[0] / 2 * math.cos(tilt)
        z = camera.centre[2] + camera.size[0] / 2 * math.sin(tilt)
    # The hull is the same to left and right, so its middle section is its outline seen from the side.
    xs, _, zs = HULL_SHARE * hull_points(drone).T
    z = float(np.clip(z, zs.min(), zs.max()))
    low, high = np.nonzero((zs[:, None] <= z) & (z <= zs) & (zs[:, None] < zs))
    crossings = xs[low] + (xs[high] - xs[low]) * (z - zs[low]) / (zs[high] - zs[low])
    return np.array([min(x, crossings.max()), 0.0, z])


class FpvCamera:
    pitch_limits = PitchLimits(-30, 90)  # Of the mount, above the nose.

    def __init__(self, course: Course) -> None:
        self.pilot_fov: float | None = None  # Degrees. None is the drone's camera's own.
        self.noise = True  # Whether a weak signal shows.
        self.link = VideoLink(course)
        self._past: deque[tuple[float, Pose]] = deque()
        self._clock = 0.0
        self._video = Video()
        self._mounted: tuple[Drone, Floats] | None = None

    @property
    def fov_degrees(self) -> float:
        return self.pilot_fov or min(self._video.fov_degrees, MAX_FOV_DEGREES)

    @fov_degrees.setter
    def fov_degrees(self, degrees: float) -> None:
        self.pilot_fov = degrees

    def snap(self) -> None:
        self._past.clear()
        self.link.snap()

    def update(self, pose: Pose, drone: Drone, seconds: float) -> View:
        self._video = video = drone.video
        if self._mounted is None or self._mounted[0] is not drone:
            self._mounted = drone, lens_position(drone)
        signal = self.link.update(pose.position, video.range_m, seconds) if self.noise else 1.0
        pose = self._delayed(pose, seconds, max(video.delay_ms - MONITOR_DELAY_MS, 0) / 1000)
        axes, tilt = pose.axes, self.pitch_limits.hold(math.radians(drone.camera_tilt))
        cos, sin = math.cos(tilt), math.sin(tilt)
        mount = np.array([[cos, 0.0, -sin], [0.0, 1.0, 0.0], [sin, 0.0, cos]])
        lens = pose.position + axes @ self._mounted[1]
        cause = self.link.loss_cause if self.noise else ""
        return View(
            lens,
            axes @ mount,
            self.fov_degrees,
            hides_target=True,
            signal=signal,
            digital=video.digital,
            loss_cause=cause,
            carrier=pose,
        )

    def _delayed(self, pose: Pose, seconds: float, delay: float) -> Pose:
        past = self._past
        self._clock += seconds
        if past and past[-1][0] >= self._clock:  # Paused.
            past.pop()
        past.append((self._clock, pose))
        shown = self._clock - delay
        while len(past) > 1 and past[1][0] <= shown:
            past.popleft()
        then, early = past[0]
        return early if then >= shown else early.toward(past[1][1], (shown - then) / (past[1][0] - then))
