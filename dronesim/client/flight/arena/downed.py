"""The camera of a pilot who is down: it backs away from the wreck, and then flies to the attacker."""

import math

import numpy as np

from dronesim.camera.blend import blended, out_of_solids
from dronesim.camera.manager import CameraManager, CameraMode, Target
from dronesim.camera.view import View, looking_along, smoothstep
from dronesim.course.course import Course
from dronesim.maths import Floats, attitude_of
from dronesim.render.wreck import Wreck

WATCHING, FLYING = 1.3, 0.7  # s.
BACK_SPANS, FOV_DEGREES, BACKING = 4.5, 80.0, 0.12


class DownedCamera:
    def __init__(self, course: Course, last: View, wreck: Wreck, attacker: Target | None) -> None:
        self._solids, self._wreck, self._age = course.solids, wreck, 0.0
        self._chase = CameraManager(course, attacker) if attacker else None
        if self._chase:
            self._chase.cut(CameraMode.CHASE)
        x, y, _ = last.axes[:, 0].tolist()
        self._back = np.array([-x, -y, 0.0]) / max(math.hypot(x, y), 1e-6) + (0, 0, 0.35)

    def follow(self, seconds: float) -> View:
        self._age += seconds
        watching = self._watch_wreck()
        if not (self._chase and self._chase.target):
            return watching
        chasing, share = self._chase.follow(seconds), smoothstep(min(max((self._age - WATCHING) / FLYING, 0.0), 1.0))
        if share in (0, 1):
            return chasing if share else watching
        first, second, subject = attitude_of(watching.axes), attitude_of(chasing.axes), self._chase.target.pose.position
        view = blended(
            (watching, chasing), (first, math.copysign(1, first @ second) * second), (1 - share, share), subject
        )
        position: Floats = watching.position + share * (chasing.position - watching.position)
        return View(out_of_solids(self._solids, position, subject, 0.02), view.axes, view.fov_degrees)

    def _watch_wreck(self) -> View:
        wreck, solids = self._wreck, self._solids
        centre = np.add(wreck.centre, (0, 0, 0.5 * wreck.fragments.span))
        arm = self._back * (BACK_SPANS * wreck.fragments.span * (1 - 0.6 * math.exp(-self._age / BACKING)))
        reach = max(solids.free_share(centre, centre + arm, 0.02), 0.05)
        return View(centre + reach * arm, looking_along(-arm), FOV_DEGREES)
