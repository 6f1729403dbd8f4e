"""The cameras that a spectator steers."""

import math
from dataclasses import dataclass

import numpy as np

from dronesim.camera.arm import INSIDE_SPANS, SpringArm
from dronesim.camera.view import PitchLimits, View, lens_radius, level_axes, span_of, yaw_and_pitch
from dronesim.course.course import Course
from dronesim.garage.drone import Drone
from dronesim.maths import Floats, heading_of
from dronesim.physics.state import Pose

TURN_RATE = 1.7  # Rad/s at full stick.
ORBIT_SPANS, NEAREST_SPANS, FARTHEST_SPANS = 2.8, 1.0, 120.0
ORBIT_PITCH = math.radians(-12)
ORBIT_SIDES = (0.7, -0.7, 1.6, -1.6, 2.5, -2.5)  # Radians from straight behind at which it may start, best first.
NOTCH = 1.18  # What one notch of the wheel does to a distance or a speed.
FREE_SPANS_A_SECOND, SLOWEST, FASTEST = 20.0, 0.05, 12.0  # The last two multiply the first.


@dataclass(frozen=True, slots=True)
class Steering:
    """One frame of a spectator's steering. Sticks are rates, -1..1; the mouse gives amounts."""

    right: float = 0.0
    ahead: float = 0.0
    turn: float = 0.0  # To the right.
    lift: float = 0.0
    drag: tuple[float, float] = (0.0, 0.0)  # Radians, to the right and up.
    wheel: float = 0.0  # Notches, away from the hand.


class OrbitCamera:
    pitch_limits = PitchLimits(-85, 30)

    def __init__(self, course: Course) -> None:
        self.fov_degrees = 65.0
        self._solids, self._arm = course.solids, SpringArm(course.solids)
        self._yaw: float | None = None
        self._pitch, self._spans = ORBIT_PITCH, ORBIT_SPANS

    def snap(self) -> None:
        self._yaw = None
        self._arm.snap()

    def steer(self, steering: Steering, seconds: float) -> None:
        if self._yaw is not None:
            self._yaw += (steering.right + steering.turn) * TURN_RATE * seconds - steering.drag[0]
        self._pitch = self.pitch_limits.hold(self._pitch - steering.lift * TURN_RATE / 2 * seconds + steering.drag[1])
        closer = NOTCH**steering.wheel * math.exp(1.5 * steering.ahead * seconds)
        self._spans = min(max(self._spans / closer, NEAREST_SPANS), FARTHEST_SPANS)

    def update(self, pose: Pose, drone: Drone, seconds: float) -> View:
        if self._yaw is None:
            self._yaw = self._clearest_side(pose, drone)
        axes = level_axes(self._yaw, self._pitch)
        arm = -self._spans * span_of(drone) * axes[:, 0]
        reach = self._arm.reach(pose.position, arm, lens_radius(drone), seconds)
        inside = reach * self._spans < INSIDE_SPANS
        return View(pose.position + reach * arm, axes, self.fov_degrees, hides_target=inside)

    def _clearest_side(self, pose: Pose, drone: Drone) -> float:
        def room(yaw: float) -> float:
            arm = -self._spans * span_of(drone) * level_axes(yaw, self._pitch)[:, 0]
            return self._solids.sphere_cast(pose.position, pose.position + arm, lens_radius(drone))

        heading = heading_of(pose.attitude.tolist())
        return max((heading + side for side in ORBIT_SIDES), key=room)


class FreeCamera:
    """A camera that moves the way that it looks, and slides along what is solid."""

    pitch_limits = PitchLimits(-89, 89)

    def __init__(self, course: Course) -> None:
        self.fov_degrees = 80.0
        self._solids, self._orbit = course.solids, OrbitCamera(course)
        self._position: Floats | None = None
        self._yaw = self._pitch = self._span = 0.0
        self._pace = 1.0

    def snap(self) -> None:
        self._position = None

    def start_from(self, view: View) -> None:
        self._position = view.position
        self._yaw, pitch = yaw_and_pitch(view.axes[:, 0])
        self._pitch = self.pitch_limits.hold(pitch)

    def steer(self, steering: Steering, seconds: float) -> None:
        self._yaw -= steering.turn * TURN_RATE * seconds + steering.drag[0]
        self._pitch = self.pitch_limits.hold(self._pitch + steering.lift * TURN_RATE / 2 * seconds + steering.drag[1])
        self._pace = min(max(self._pace * NOTCH**steering.wheel, SLOWEST), FASTEST)
        if self._position is not None and (steering.ahead or steering.right):
            way = level_axes(self._yaw, self._pitch) @ (steering.ahead, -steering.right, 0.0)
            self._position = self._slide(self._position, way * FREE_SPANS_A_SECOND * self._span * self._pace * seconds)

    def update(self, pose: Pose, drone: Drone, seconds: float) -> View:
        self._span = span_of(drone)
        if self._position is None:
            self._orbit.snap()
            self.start_from(self._orbit.update(pose, drone, 0.0))
        assert self._position is not None
        inside = math.dist(self._position, pose.position) < INSIDE_SPANS * self._span
        return View(self._position, level_axes(self._yaw, self._pitch), self.fov_degrees, hides_target=inside)

    def _slide(self, position: Floats, step: Floats) -> Floats:
        """Move the camera an axis at a time. One that starts too near a surface may still move away from it."""
        wanted = 0.25 * self._span
        for part in np.diag(step):
            here, there = self._solids.clearance([position, position + part], wanted)
            if there >= here - 1e-9 and self._solids.sphere_cast(position, position + part, 0.5 * here) >= 1:
                position = position + part
        return position
