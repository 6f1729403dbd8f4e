"""Mid-air collisions between drones that each fly in a world of their own, on clocks that may lag one another."""

import math
from dataclasses import dataclass, field

import numpy as np

from dronesim.game.events import Collided
from dronesim.game.flight import Flight
from dronesim.maths import Floats, Vector
from dronesim.physics.hull import hull_radius

BEAT_TICKS = 20  # Paths are compared as straight lines this long.
KEPT_BEATS = 150
CLEAR_TICKS = 1500  # A drone that was put somewhere touches nobody for so long.
SAME_BUMP_TICKS = 1500  # A lagging drone flies on through the other before its blow reaches it.
SOLID_SHARE = 0.75  # Of the hull's radius: a drone is a flat cross, and a whole ball would hit too often. A guess.
BOUNCE, GRIP, MOST_TWIST = 0.3, 0.1, 25.0  # Guesses: restitution, the share of a blow that spins, and rad/s.
_LEAP = 150.0 * BEAT_TICKS / 1000  # m. Nothing flies so far in a beat.


@dataclass(slots=True)
class _Trail:
    flight: Flight
    radius: float
    points: dict[int, Vector] = field(default_factory=dict)  # By beat.
    steps: dict[int, tuple[Vector, float]] = field(default_factory=dict)  # Where a beat ended, and how far it reached.
    respawns: int = 0
    clear_until: int = 0


class DroneCollisions:
    """Finds and resolves collisions. Two drones collide if they were in one place at one tick.

    Each takes its blow at the tick that it has reached.
    """

    def __init__(self, flights: dict[int, Flight]) -> None:
        self._trails = {key: _Trail(each, SOLID_SHARE * hull_radius(each.drone)) for key, each in flights.items()}
        self._last: dict[frozenset[int], int] = {}

    def remove(self, key: int) -> None:
        self._trails.pop(key, None)

    def clear(self, key: int) -> None:
        """Let a drone pass through the others for a while."""
        if trail := self._trails.get(key):
            trail.clear_until = trail.flight.simulation.tick + CLEAR_TICKS

    def note(self, key: int) -> list[Collided]:
        """Note a drone's place, and resolve its collisions. Call it at each multiple of `BEAT_TICKS` on its clock."""
        if not (trail := self._trails.get(key)):
            return []
        flight, points, state = trail.flight, trail.points, trail.flight.simulation.reading
        beat = state.tick // BEAT_TICKS
        points.pop(beat - KEPT_BEATS, None)
        trail.steps.pop(beat - KEPT_BEATS, None)
        if flight.held or flight.respawns != trail.respawns:
            trail.respawns = flight.respawns
            self.clear(key)
        if state.touching or state.tick < trail.clear_until:
            return []
        here = points[beat] = state.position
        if beat - 1 not in points or math.dist(here, points[beat - 1]) > _LEAP:
            return []
        reach = math.dist(here, points[beat - 1]) + trail.radius
        trail.steps[beat] = here, reach
        near = [
            name
            for name, other in self._trails.items()
            if (step := other.steps.get(beat)) and math.dist(here, step[0]) < reach + step[1] and name != key
        ]
        return [collision for name in near if (collision := self._meet(key, name, beat))]

    def _meet(self, first: int, second: int, beat: int) -> Collided | None:
        ours, theirs = self._trails[first], self._trails[second]
        if _cannot_meet(ours, theirs, beat):
            return None
        pair = frozenset((first, second))
        if beat * BEAT_TICKS - self._last.get(pair, -math.inf) < SAME_BUMP_TICKS:
            return None
        apart = np.subtract(ours.points[beat - 1], theirs.points[beat - 1])
        change = np.subtract(ours.points[beat], theirs.points[beat]) - apart
        share = _first_touch(apart, change, ours.radius + theirs.radius)
        if share is None:
            return None
        normal = (apart + share * change) / (ours.radius + theirs.radius)
        velocity = change * 1000 / BEAT_TICKS
        speed = -float(velocity @ normal)
        masses = ours.flight.drone.mass, theirs.flight.drone.mass
        impulse = (1 + BOUNCE) * speed * math.prod(masses) / sum(masses)
        for trail, sign in ((ours, 1), (theirs, -1)):
            twist = GRIP * np.cross(normal, velocity) / trail.radius * sum(masses) / 2 / trail.flight.drone.mass
            trail.flight.push(sign * impulse * normal, twist / max(1.0, float(np.linalg.norm(twist)) / MOST_TWIST))
        self._last[pair] = beat * BEAT_TICKS
        start = np.array(ours.points[beat - 1])
        x, y, z = (start + share * (ours.points[beat] - start) - ours.radius * normal).tolist()
        return Collided((first, second), (x, y, z), speed)


def _cannot_meet(ours: _Trail, theirs: _Trail, beat: int) -> bool:
    """A quick test that rules out most of a pack flying side by side: they overlap already, or close too slowly."""
    start, other = ours.points[beat - 1], theirs.points[beat - 1]
    gap = math.dist(start, other) - ours.radius - theirs.radius
    (a, b, c), (p, q, r), (x, y, z), (u, v, w) = start, other, ours.points[beat], theirs.points[beat]
    return not -1e-9 < gap < math.hypot(x - a - u + p, y - b - v + q, z - c - w + r) + 1e-9


def _first_touch(apart: Floats, change: Floats, reach: float) -> float | None:
    """The share of the beat at which two balls meet. Those that began it overlapping are left to part."""
    a, b, c = float(change @ change), float(apart @ change), float(apart @ apart) - reach**2
    if c <= 0 or b >= 0 or b * b < a * c:
        return None
    share = (-b - math.sqrt(b * b - a * c)) / a
    return share if share <= 1 else None
