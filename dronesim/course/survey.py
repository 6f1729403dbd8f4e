"""Figures of a track that need no map."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from dronesim.course.objects import Kind
from dronesim.course.openings import opening_kind, openings_of
from dronesim.course.track import Track
from dronesim.maths import Floats


def route_length(track: Track) -> float:
    """The length of one lap, in straight lines between the points where a pilot would go through."""
    aims = {opening.id: opening.aim for placed in track.objects for opening in openings_of(placed)}
    points = [aims[step.opening] for step in track.passes]
    return sum(math.dist(a, b) for a, b in pairwise(points + points[:1] if track.circuit else points))


def route_text(kinds: Iterable[Kind]) -> str:
    """What a route's steps go through and round, as in "9 gates, 2 flags". Waypoints only bend the line."""
    counts = Counter(kind.value if kind in (Kind.FLAG, Kind.HURDLE, Kind.WAYPOINT) else "gate" for kind in kinds)
    words = [word for word in ("gate", "flag", "hurdle") if counts[word]] or ["waypoint" if counts else "gate"]
    return ", ".join(f"{counts[word]} {word}{'' if counts[word] == 1 else 's'}" for word in words)


def route_kinds(track: Track) -> list[Kind]:
    owners = {name: placed for placed in track.objects for name in placed.opening_ids}
    return [opening_kind(owners[step.opening], step.opening) for step in track.passes]


def plan_curve(places: Floats, ways: Floats, most_points: int, per_leg: int = 16) -> Floats:
    """The route on a plan, as cubic Béziers.

    Gates that stand above each other get a loop in proportion to the track.
    """
    legs = np.linalg.norm(np.diff(places, axis=0), axis=1, keepdims=True)
    reach = np.maximum(legs / 3, min(legs.max() / 4, 2.0) or 2.0)
    t = np.linspace(0, 1, max(min(most_points // len(legs), per_leg), 1), endpoint=False)[:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    handles = np.stack([places[:-1], places[:-1] + reach * ways[:-1], places[1:] - reach * ways[1:], places[1:]], 1)
    return np.vstack([(weights @ handles).reshape(-1, 2), places[-1:]])
