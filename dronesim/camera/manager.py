"""Chooses among the cameras that follow a drone."""

from enum import StrEnum
from typing import Protocol

from dronesim.camera.chase import ChaseCamera
from dronesim.camera.fpv import FpvCamera
from dronesim.camera.view import MAX_FOV_DEGREES, MIN_FOV_DEGREES, View
from dronesim.course.course import Course
from dronesim.garage.drone import Drone
from dronesim.physics.state import Pose


class CameraMode(StrEnum):
    FPV = "fpv"
    CHASE = "chase"


class Camera(Protocol):
    fov_degrees: float

    def snap(self) -> None: ...

    def update(self, pose: Pose, drone: Drone, seconds: float) -> View: ...


class CameraManager:
    def __init__(self, course: Course) -> None:
        self.fpv = FpvCamera(course)
        self._cameras: dict[CameraMode, Camera] = {CameraMode.FPV: self.fpv, CameraMode.CHASE: ChaseCamera(course)}
        self.mode = self._shown = CameraMode.FPV

    @property
    def fov_degrees(self) -> float:
        """Horizontal. Each mode keeps its own."""
        return self._cameras[self.mode].fov_degrees

    @fov_degrees.setter
    def fov_degrees(self, degrees: float) -> None:
        self._cameras[self.mode].fov_degrees = min(max(degrees, MIN_FOV_DEGREES), MAX_FOV_DEGREES)

    def next_mode(self) -> None:
        modes = list(CameraMode)
        self.mode = modes[(modes.index(self.mode) + 1) % len(modes)]

    def snap(self) -> None:
        """Forget all smoothing, as after a respawn."""
        for camera in self._cameras.values():
            camera.snap()

    def update(self, pose: Pose, drone: Drone, seconds: float) -> View:
        """The view `seconds` after the last one."""
        if self.mode != self._shown:
            self._shown = self.mode
            self.snap()
        return self._cameras[self.mode].update(pose, drone, seconds)
