"""Smooth surfaces, as grids of (rows, columns, 6): a position and its outward normal."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from dronesim.maths import Floats, unit

CREASE = math.cos(math.radians(55))  # A profile that turns by more than this keeps a sharp edge.
QUADRANTS = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])


def lathe(profile: ArrayLike, sides: int = 16, arc: tuple[float, float] = (0, math.tau)) -> Floats:
    """A surface of (radius, z) points, going up the outside, turned about z."""
    angles = np.linspace(*arc, sides + 1)
    return _sweep(np.zeros((sides + 1, 2)), angles, _with_normals(profile))


def drum(radius: float, low: float, high: float, sides: int = 12, bevel: float = 0.0) -> Floats:
    return lathe([(0, low), *_wall(radius, low, high, bevel), (0, high)], sides)


def plate(corners: ArrayLike, radius: float, low: float, high: float, bevel: float = 0.0, steps: int = 3) -> Floats:
    """A convex, anticlockwise outline, grown all round by `radius`."""
    points = np.asarray(corners, np.float64)
    edges = np.roll(points, -1, axis=0) - points
    after = np.arctan2(-edges[:, 0], edges[:, 1])
    before = np.roll(after, 1)
    angles = np.linspace(before, before + (after - before) % math.tau, steps + 1).T.ravel()
    anchors = np.repeat(points, steps + 1, axis=0)
    profile = [(max(radius - 2 * bevel, 0) / 2, low), *_wall(radius, low, high, bevel)]
    profile.append((profile[0][0], high))
    grid = _sweep(np.vstack([anchors, anchors[0]]), np.append(angles, angles[0]), _with_normals(profile))
    grid[:, [0, -1], :2] = points.mean(axis=0)
    grid[:, :2, 3:], grid[:, -2:, 3:] = (0, 0, -1), (0, 0, 1)
    return grid


def block(size: ArrayLike, rounding: float = 0.12, steps: int = 2) -> Floats:
    """A box about the origin. `rounding` is a share of its shortest side, under a half."""
    half = np.asarray(size, np.float64) / 2
    radius = 2 * rounding * half.min()
    return plate(QUADRANTS * (half[:2] - radius), radius, -half[2], half[2], 0.7 * radius, steps)


def loft(rings: Floats) -> Floats:
    """A skin over (rings, points, 3) closed loops."""
    around = np.roll(rings, -1, axis=1) - np.roll(rings, 1, axis=1)
    normals = unit(np.cross(unit(around), unit(np.gradient(rings, axis=0))))
    outward = np.sum(normals * (rings - rings.mean(axis=1, keepdims=True)))
    grid = np.concatenate([rings, normals if outward > 0 else -normals], axis=2)
    return np.concatenate([grid, grid[:, :1]], axis=1)


def wire(controls: ArrayLike, radius: float, sides: int = 5) -> Floats:
    """A tube along the Bezier curve of its control points."""
    points = np.asarray(controls, np.float64)
    path = _bezier_weights(len(points) - 1) @ points
    along = unit(np.gradient(path, axis=0))
    across = unit(np.cross(along, np.eye(3)[np.abs(along).max(axis=0).argmin()]))
    angles = np.arange(sides + 1)[:, None] * math.tau / sides
    normals = across[:, None] * np.cos(angles) + np.cross(along, across)[:, None] * np.sin(angles)
    return np.concatenate([path[:, None] + radius * normals, normals], axis=2)


def placed(grid: Floats, at: ArrayLike = (0, 0, 0), *, yaw: float = 0, pitch: float = 0, roll: float = 0) -> Floats:
    """A surface rolled about x, pitched about y (nose down), yawed about z, then moved."""
    result = grid.copy()
    for angle, first, second in ((roll, 1, 2), (pitch, 2, 0), (yaw, 0, 1)):
        if angle:
            a, b, cos, sin = result[..., first::3], result[..., second::3], math.cos(angle), math.sin(angle)
            a[...], b[...] = cos * a - sin * b, sin * a + cos * b
    result[..., :3] += np.asarray(at)
    return result


@cache
def _bezier_weights(degree: int) -> Floats:
    t = np.linspace(0, 1, 3 * degree - 1)
    return np.transpose([math.comb(degree, k) * t**k * (1 - t) ** (degree - k) for k in range(degree + 1)])


def _wall(radius: float, low: float, high: float, bevel: float) -> list[tuple[float, float]]:
    if not bevel:
        return [(radius, low), (radius, high)]
    return [(radius - bevel, low), (radius, low + bevel), (radius, high - bevel), (radius - bevel, high)]


def _with_normals(profile: ArrayLike) -> Floats:
    """Rows of radius, z and normal. Long faces outweigh short ones, so a face stays flat up to its bevel."""
    points = np.asarray(profile, np.float64)
    steps = np.diff(points, axis=0)[:, ::-1] * (1, -1)
    faces = (steps * np.linalg.norm(steps, axis=1, keepdims=True)).tolist()
    rows = []
    for point, a, b in zip(points.tolist(), [faces[0], *faces], [*faces, faces[-1]], strict=True):
        smooth = a[0] * b[0] + a[1] * b[1] >= CREASE * math.hypot(*a) * math.hypot(*b)
        for x, z in [(a[0] + b[0], a[1] + b[1])] if smooth else [a, b]:
            length = math.hypot(x, z) or 1
            rows.append((*point, x / length, z / length))
    return np.array(rows)


def _sweep(anchors: Floats, angles: Floats, profile: Floats) -> Floats:
    out = np.stack([np.cos(angles), np.sin(angles)], axis=1)[:, None]
    grid = np.empty((len(angles), len(profile), 6))
    grid[..., :2], grid[..., 2] = anchors[:, None] + out * profile[:, :1], profile[:, 1]
    grid[..., 3:5], grid[..., 5] = out * profile[:, 2:3], profile[:, 3]
    return grid
