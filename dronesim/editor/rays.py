"""Ray casts against pieces and the ground."""

import math
from typing import NamedTuple

import numpy as np

from dronesim.course.convex import Pieces, Shape
from dronesim.course.terrain import Terrain
from dronesim.maths import Floats

REACH = 3000.0


class Ray(NamedTuple):
    origin: Floats
    way: Floats  # Of unit length.

    def at(self, distance: float) -> Floats:
        return self.origin + distance * self.way

    def on_plane(self, point: Floats, normal: Floats) -> Floats | None:
        slope = float(self.way @ normal)
        distance = float((point - self.origin) @ normal) / slope if slope else math.inf
        return self.at(distance) if 0 < distance < REACH else None

    def along(self, point: Floats, axis: Floats) -> float | None:
        """How far along a line the ray passes nearest to it. None if it runs along the line."""
        offset, cosine = self.origin - point, float(self.way @ axis)
        if 1 - cosine**2 < 1e-4:
            return None
        return float(offset @ axis - cosine * (offset @ self.way)) / (1 - cosine**2)


class Targets:
    """Pieces, with balls around them that rule most out at once."""

    def __init__(self, pieces: Pieces) -> None:
        self.pieces = pieces
        self._centres = np.ascontiguousarray(pieces["position"])
        self._radii = np.sqrt(np.einsum("ij,ij->i", pieces["half"], pieces["half"]))

    def hits(self, ray: Ray, slack: float = 0.0) -> tuple[Floats, Pieces]:
        """The pieces that a ray enters, and how far off. `slack` is an angle by which it may miss a thin one."""
        offsets = self._centres - ray.origin
        ahead = offsets @ ray.way
        margin = slack * np.abs(ahead)
        near = np.flatnonzero(np.einsum("ij,ij->i", offsets, offsets) - ahead**2 <= (self._radii + 2 * margin) ** 2)
        if not len(near):
            return np.zeros(0), self.pieces[:0]
        pieces = self.pieces[near]
        half = np.maximum(pieces["half"], margin[near, None] + 1e-9)
        start = np.einsum("nij,ni->nj", pieces["axes"], -offsets[near]) / half
        distances = _entries(start, np.einsum("nij,i->nj", pieces["axes"], ray.way) / half, pieces["shape"])
        return distances[distances < REACH], pieces[distances < REACH]

    def owners_near(self, ray: Ray) -> set[int]:
        """The owners of pieces that it passes within a few of their own lengths, such as those around an opening."""
        offsets = self._centres - ray.origin
        aside = np.einsum("ij,ij->i", offsets, offsets) - (offsets @ ray.way) ** 2
        return set(self.pieces["owner"][aside <= (7 * self._radii).clip(max=self._radii + 2) ** 2].tolist())


def _entries(start: Floats, step: Floats, shapes: Pieces) -> Floats:
    """How far along a ray it enters each shape.

    Into shapes that fill the cube from -1 to 1; a cone counts as its cylinder. Infinite on a miss or inside.
    """
    step = np.where(np.abs(step) < 1e-12, 1e-12, step)
    faces = (np.array([-1.0, 1.0])[:, None, None] - start) / step
    enter, leave = faces.min(axis=0).max(axis=1), faces.max(axis=0).min(axis=1)
    curved = np.where((shapes == Shape.SPHERE)[:, None], (1, 1, 1), (1, 1, 0))
    a, b, c = ((curved * rows).sum(axis=1) for rows in (step * step, start * step, start * start))
    square = b * b - a * (c - 1)
    root, rounded = np.sqrt(np.maximum(square, 0)), shapes != Shape.BOX
    enter = np.where(rounded, np.maximum(enter, (-b - root) / a), enter)
    leave = np.where(rounded, np.where(square < 0, -np.inf, np.minimum(leave, (root - b) / a)), leave)
    return np.where((enter > 0) & (enter <= leave), enter, np.inf)


def ground_distance(terrain: Terrain, ray: Ray) -> float:
    """How far along the ray the ground is; infinite if it never comes down."""
    distances = np.concatenate([[0.0], np.geomspace(0.1, REACH, 800)])
    for _ in range(3):
        x, y, z = (ray.origin + distances[:, None] * ray.way).T
        above = z - terrain.height(x, y)
        landings = np.flatnonzero((above[:-1] > 0) & (above[1:] <= 0))
        if not len(landings):
            return math.inf
        n = landings[0]
        near, far, share = distances[n], distances[n + 1], above[n] / (above[n] - above[n + 1])
        distances = np.linspace(near, far, 32)
    return float(near + share * (far - near))
