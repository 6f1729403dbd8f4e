"""Cameras beside the route, and the cuts from one to the next."""

import math
from functools import cached_property

import numpy as np

from dronesim.camera.tripod import Tripod
from dronesim.camera.view import PitchLimits, View, lens_radius, level_axes, span_of, yaw_and_pitch
from dronesim.course.course import Course
from dronesim.course.solids import Solids
from dronesim.garage.drone import Drone
from dronesim.maths import Floats
from dronesim.physics.state import Pose

# Where a post may stand, best first: degrees off the way the gate is flown, and above level. One beyond the gate sees
# the drone come through it.
STANCES = tuple((side * off, up) for up in (6, 28) for off in (24, 50, 90, 140) for side in (1, -1))
POST_GATES, LARGEST_GATE = 2.8, 2.0  # A post's distance in widths of its gate, which counts as no more metres than so.
RANGE_SPANS, LEAST_RANGE = 65, 8.0  # Beyond both, a post is of no use.
LOOK_INTERVAL, LEAD = 0.1, 0.45  # Seconds between choices, and how far ahead of the drone they are made.
SHORTEST_SHOT, USUAL_SHOT, LONGEST_HIDDEN = 0.6, 1.5, 0.3
POSTS_TRIED = 3
_RAY_RADIUS = 0.003


def posts_of(course: Course) -> Floats:
    """A camera post for each opening on the route.

    Each is reached from its opening, so indoors it is in the same room.
    """
    aims = [opening.aim for opening in course.route]
    posts = []
    for n, opening in enumerate(course.route):
        before = aims[n - 1] if n or course.track.circuit else np.add(course.pad, (0, 0, 0.3))
        size = min(max(opening.width, opening.height), LARGEST_GATE)
        coming, going = before - aims[n], aims[(n + 1) % len(aims)] - aims[n]
        watched = [aims[n] + way * min(0.5, 6 * size / max(math.hypot(*way), 1e-9)) for way in (coming, going)]
        bearing = yaw_and_pitch(opening.normal if abs(opening.normal[2]) < 0.9 else -coming)[0]
        posts.append(best_post(course.solids, aims[n], bearing, POST_GATES * size, watched, 0.1 * size))
    return np.reshape([post for post in posts if post is not None], (-1, 3))


def best_post(
    solids: Solids, subject: Floats, bearing: float, distance: float, watched: list[Floats], room: float
) -> Floats | None:
    """A spot that sees the subject and most of `watched`, with `room` around it; None if there is none."""
    best, best_score = None, 0.0
    for off, up in STANCES:
        way = distance * level_axes(bearing + math.radians(off), math.radians(up))[:, 0]
        share = solids.sphere_cast(subject, subject + way, _RAY_RADIUS)
        share = 1.0 if share >= 1 else 0.8 * share
        spot = subject + share * way
        if solids.clearance(spot, 2 * room)[0] > room:
            score = share * (1 + sum(_sees(solids, spot, point) for point in watched))
            if score > best_score:
                best, best_score = spot, score
            if score == 1 + len(watched):
                break
    return best


def _sees(solids: Solids, spot: Floats, point: Floats) -> bool:
    return solids.sphere_cast(spot, point, _RAY_RADIUS) > 0.99


class TracksideCamera:
    pitch_limits = PitchLimits(-80, 80)

    def __init__(self, course: Course) -> None:
        self.fov_degrees = 65.0
        self.may_cut = True
        self.cuts = 0
        self._course = course
        self._tripod = Tripod(self.pitch_limits, framed_spans=9, narrowest_degrees=14)
        self._spot: Floats | None = None
        self._seen_at = np.zeros(3)
        self._held = self._hidden = self._since_look = 0.0

    @cached_property
    def _posts(self) -> Floats:
        return posts_of(self._course)

    def snap(self) -> None:
        self._spot = None

    def update(self, pose: Pose, drone: Drone, seconds: float) -> View:
        self._held += seconds
        self._since_look += seconds
        if self._spot is None:
            self._seen_at, self._since_look = pose.position, 0.0
            self._spot = self._cut_to(self._choose(pose, pose.position, drone))
        elif self._since_look >= LOOK_INTERVAL and self.may_cut:
            self._spot = self._reconsider(self._spot, pose, drone)
        return self._tripod.view(self._spot, pose, drone, self.fov_degrees, seconds)

    def _reconsider(self, spot: Floats, pose: Pose, drone: Drone) -> Floats:
        ahead = pose.position + (pose.position - self._seen_at) * (LEAD / self._since_look)
        distance = math.dist(spot, pose.position)
        in_sight = distance < _range(drone) and _sees(self._course.solids, spot, pose.position)
        self._hidden = 0.0 if in_sight else self._hidden + self._since_look
        self._seen_at, self._since_look = pose.position, 0.0
        if self._hidden >= LONGEST_HIDDEN and self._held >= SHORTEST_SHOT:
            return self._cut_to(self._choose(pose, ahead, drone))
        if self._held >= USUAL_SHOT:
            post = self._nearest_post(pose.position, ahead, drone)
            if post is not None and math.dist(post, ahead) < 0.7 * math.dist(spot, ahead):
                return self._cut_to(post)
        return spot

    def _cut_to(self, spot: Floats) -> Floats:
        self._held = self._hidden = 0.0
        self.cuts += 1
        self._tripod.snap()
        return spot

    def _choose(self, pose: Pose, ahead: Floats, drone: Drone) -> Floats:
        """Choose the post to look from. Away from the route, a post is put up in the drone's path."""
        post = self._nearest_post(pose.position, ahead, drone)
        if post is None:
            travel = math.dist(ahead, pose.position)
            bearing = yaw_and_pitch(ahead - pose.position if travel > 0.1 else pose.axes[:, 0])[0]
            distance = min(10 * span_of(drone) + 1.5 * travel, 0.8 * _range(drone))
            post = best_post(self._course.solids, pose.position, bearing, distance, [], lens_radius(drone))
        return pose.position if post is None else post

    def _nearest_post(self, position: Floats, ahead: Floats, drone: Drone) -> Floats | None:
        posts = self._posts[np.argsort(np.square(self._posts - ahead).sum(axis=1))[:POSTS_TRIED]]
        near = (post for post in posts if math.dist(post, position) < _range(drone))
        return next((post for post in near if _sees(self._course.solids, post, position)), None)


def _range(drone: Drone) -> float:
    return max(RANGE_SPANS * span_of(drone), LEAST_RANGE)
