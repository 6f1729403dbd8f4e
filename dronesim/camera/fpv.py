"""The camera in the drone's nose."""

import math

import numpy as np

from dronesim.camera.view import View
from dronesim.garage.drone import Drone
from dronesim.physics.state import Pose

NOSE_SHARE = 0.75  # Of the way to the front rotors: inside the collision shape, so never through a wall.


def nose_offset(drone: Drone) -> float:
    """How far ahead of the centre of gravity the lens sits."""
    return NOSE_SHARE * max(x for x, _, _ in drone.body.rotor_positions)


class FpvCamera:
    def __init__(self) -> None:
        self.fov_degrees = 120.0

    def snap(self) -> None:
        """It is bolted to the frame, and has no past to forget."""

    def update(self, pose: Pose, drone: Drone, seconds: float) -> View:
        axes, tilt = pose.axes, math.radians(drone.camera_tilt)
        cos, sin = math.cos(tilt), math.sin(tilt)
        mount = np.array([[cos, 0.0, -sin], [0.0, 1.0, 0.0], [sin, 0.0, cos]])
        return View(pose.position + nose_offset(drone) * axes[:, 0], axes @ mount, self.fov_degrees, hides_target=True)
