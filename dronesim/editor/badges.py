"""Places the route's numbers on the screen, each beside its own gate and clear of the other gates and numbers."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

Point = tuple[float, float]

BADGE_HEIGHT, CLEARANCE = 23.0, 6.0  # Screen units.
_TURNS = np.radians(np.arange(0, 360, 22.5))
_RINGS = (0.0, 14.0, 30.0, 50.0, 75.0)
_ALONG = np.linspace(-1, 1, 7)
# A spot's cost, in units of distance from its gate.
COVERS_BADGE, COVERS_GATE, NEARER_ANOTHER, PER_RADIAN = 4000.0, 1000.0, 100.0, 4.0


class Badge(NamedTuple):
    """A number to be placed. Its gate is the line through `at` that reaches `half` to each side."""

    at: Point
    half: Point
    width: float
    way: float  # The direction from the gate in which it goes if there is room: radians, clockwise from the right.


@lru_cache(maxsize=1)
def place_badges(badges: Sequence[Badge]) -> list[Point]:
    """The middle of each badge, from a tuple of them. Those of the most crowded gates choose first."""
    if not badges:
        return []
    middles, halves = np.array([badge.at for badge in badges]), np.array([badge.half for badge in badges])
    gates = middles[:, None] + _ALONG[:, None] * halves[:, None]
    sizes = np.array([(badge.width / 2, BADGE_HEIGHT / 2) for badge in badges])
    gaps = np.linalg.norm(middles[:, None] - middles, axis=2)
    placed = np.full((len(badges), 2), np.inf)
    for n in np.argsort(-(1 / (1 + gaps)).sum(axis=1), kind="stable"):
        ways = np.column_stack([np.cos(badges[n].way + _TURNS), np.sin(badges[n].way + _TURNS)])
        least = np.abs(ways @ halves[n]) + np.abs(ways) @ sizes[n] + CLEARANCE
        spots = np.concatenate([middles[n] + ways * (least + ring)[:, None] for ring in _RINGS])
        near = np.flatnonzero(gaps[n] < least.max() + _RINGS[-1] + sizes[n, 0] + np.linalg.norm(halves, axis=1) + 40)
        offsets = np.abs(spots[:, None, None] - gates[near])
        distances = np.hypot(offsets[..., 0], offsets[..., 1]).min(axis=2)
        cost = np.add.outer(_RINGS, PER_RADIAN * np.minimum(_TURNS, 2 * np.pi - _TURNS)).ravel()
        cost += NEARER_ANOTHER * (near[distances.argmin(axis=1)] != n)
        cost += COVERS_GATE * (offsets < sizes[n] + CLEARANCE / 2).all(axis=3).any(axis=2).sum(axis=1)
        cost += COVERS_BADGE * (np.abs(spots[:, None] - placed) < sizes[n] + sizes + 1).all(axis=2).sum(axis=1)
        placed[n] = spots[cost.argmin()]
    return [(x, y) for x, y in placed.tolist()]
