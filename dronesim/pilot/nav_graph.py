"""The air that a match is fought in: clear places around a course, joined where one can fly straight between them."""

import math
from collections.abc import Sequence

import numpy as np

from dronesim.course.course import Course
from dronesim.maths import Floats

PLACES, TRIES, NEIGHBOURS = 140, 2500, 8
_FAR = 1e9


class NavGraph:
    """A graph of the clear places around a course.

    It is grown from the pad and the gates near it, so no place is shut inside a container or outside the hall.
    """

    def __init__(self, course: Course, radius: float) -> None:
        """Build the graph. `radius` is the largest drone's."""
        self.solids, self.radius = course.solids, radius
        self.size = 70 * math.sqrt(radius)  # From the middle to the edge: 30 m for a five-inch, 16 m for a whoop.
        self.room = 0.3 + 3 * radius  # Kept beside a drone in flight.
        seeds = self._seeds(course)
        self.centre: Floats = seeds.mean(axis=0)
        self.places = self._grow(seeds)
        self._distances = self._join()

    def sees(self, start: Floats, end: Floats) -> bool:
        return self.solids.sphere_cast(start, end, 0.004) == 1

    def spawn(self, others: Sequence[Floats], random: np.random.Generator) -> tuple[Floats, float]:
        """A place away from the others, and a heading that faces the middle or else open air."""
        gaps = np.full(len(self.places), self.size)
        for other in others:
            gaps = np.minimum(gaps, np.linalg.norm(self.places - other, axis=1))
        place = self.places[random.choice(np.flatnonzero(gaps >= 0.85 * gaps.max()))]
        inward = math.atan2(self.centre[1] - place[1], self.centre[0] - place[0])
        yaws = [inward + turn for turn in (0, 0.7, -0.7, 1.5, -1.5, math.pi)]
        ends = [place + 0.4 * self.size * np.array([math.cos(yaw), math.sin(yaw), 0]) for yaw in yaws]
        return place, yaws[int(np.argmax([self.solids.sphere_cast(place, end, self.radius) for end in ends]))]

    def towards(self, start: Floats, goal: Floats) -> Floats:
        """The place to make for next, on the shortest way round whatever is between."""
        gaps = np.linalg.norm(self.places - start, axis=1)
        onward = self._distances[self._nearest(goal)]
        near = np.argsort(gaps)[: 2 * NEIGHBOURS]
        for place in near[np.argsort(0.8 * gaps[near] + onward[near])]:  # Under 1, so that one reached is left.
            if self.solids.sphere_cast(start, self.places[place], self.radius) == 1:
                return np.asarray(self.places[place])
        return np.asarray(self.places[near[0]])

    def _nearest(self, point: Floats) -> int:
        near = np.argsort(np.linalg.norm(self.places - point, axis=1))[:NEIGHBOURS].tolist()
        return int(next((place for place in near if self.sees(self.places[place], point)), near[0]))

    def _seeds(self, course: Course) -> Floats:
        pad = np.add(course.pad, (0, 0, 1.2 * self.radius))
        lift = 2 * self.room * self.solids.sphere_cast(pad, np.add(pad, (0, 0, 2 * self.room)), self.radius)
        gates = [opening.aim for opening in course.route[:PLACES] if math.dist(opening.aim, pad) < 1.5 * self.size]
        return np.array([np.add(pad, (0, 0, lift)), *gates])

    def _grow(self, seeds: Floats) -> Floats:
        random, step = np.random.default_rng(0), 0.3 * self.size
        points, places = seeds, list[Floats]()
        low, high = seeds[:, 2].min(), np.median(seeds[:, 2]) + 0.22 * self.size
        for turn, out, up in random.random((TRIES, 3)).tolist():
            wish = self.centre + self.size * math.sqrt(out) * np.array([*_round(turn), 0])
            floor = float(self.solids.terrain.height(wish[0], wish[1])) + 2 * self.room
            wish[2] = max(low, floor) + up * max(high - max(low, floor), 0.1 * self.size)
            gaps = np.linalg.norm(points - wish, axis=1)
            parent, gap = points[gaps.argmin()], gaps.min()
            point = parent + (wish - parent) * min(step / max(gap, 1e-9), 1.0)
            if gap < 0.3 * step or self.solids.clearance(point, 2 * self.room)[0] < 1.5 * self.room:
                continue
            if self.solids.sphere_cast(parent, point, self.radius) == 1:
                points = np.vstack([points, point])
                places.append(point)
                if len(places) == PLACES:
                    break
        return np.array(places) if places else seeds

    def _join(self) -> Floats:
        """The length of the shortest way between every two places, by Floyd and Warshall."""
        gaps = np.linalg.norm(self.places[:, None] - self.places, axis=2)
        ways = np.where(gaps == 0, 0.0, _FAR)
        for one, row in enumerate(np.argsort(gaps, axis=1)[:, 1 : 1 + NEIGHBOURS]):
            for other in row:
                if self.solids.sphere_cast(self.places[one], self.places[other], 0.6 * self.room) == 1:
                    ways[one, other] = ways[other, one] = gaps[one, other]
        for via in range(len(ways)):
            ways = np.minimum(ways, ways[:, via, None] + ways[via])
        return np.where(ways < _FAR, ways, 10 * self.size + gaps)


def _round(share: float) -> tuple[float, float]:
    return math.cos(math.tau * share), math.sin(math.tau * share)
