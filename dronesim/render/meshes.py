"""Triangles for each shape of piece, filling the box from -1 to 1, at each level of detail."""

from collections.abc import Callable
from itertools import combinations, product

import numpy as np

from dronesim.course.convex import Shape
from dronesim.maths import Floats

LEVELS = 3  # Level 0 is the finest.
# A sphere and a cone of leaves, a sphere of rock, and all the leaves of a distant tree or pine.
BOUGH, PINE_TIER, BOULDER, FAR_CROWN, FAR_PINE = range(len(Shape), len(Shape) + 5)
VERTEX_LAYOUT = ("3f 3f 3f 1f", "corner", "normal", "face", "tone")
_SIDES = (24, 10, 4)
_UP = np.array([0.0, 0.0, 1.0])


def shape_mesh(form: int, level: int) -> Floats:
    """The mesh of a shape.

    Rows of `VERTEX_LAYOUT`, three a triangle. `form` is a `Shape` or one of the forms that follow them.
    """
    return _BUILDERS[form](level)


def grid_triangles(points: Floats) -> Floats:
    """(rows, columns, n) as (triangles, 3, n), anticlockwise where rows run to the right and columns upward."""
    a, b, c, d = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, points.shape[-1])


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def _faces(triangles: Floats) -> Floats:
    normals = unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))
    return np.repeat(normals[:, None], 3, axis=1)


def _rows(triangles: Floats, normals: Floats | None = None, tones: Floats | float = 1.0) -> Floats:
    faces = _faces(triangles)
    tones = np.broadcast_to(tones, triangles.shape[:2])[..., None]
    return np.concatenate([triangles, faces if normals is None else normals, faces, tones], axis=2).reshape(-1, 10)


def _smooth(triangles: Floats, normals: Floats, tones: Floats | float = 1.0) -> Floats:
    """A mesh with fewer distinct corners.

    Grain is laid on from one side, so that triangles can share their corners. For what is too far to show it.
    """
    rows = _rows(triangles, normals, tones)
    rows[:, 6:9] = (1, 0, 0)
    return rows


def _box(level: int) -> Floats:
    top = grid_triangles(np.array([[[x, y, 1.0] for y in (-1, 1)] for x in (-1, 1)]))
    ends = np.concatenate([top, top * (1, -1, -1)])
    return _rows(np.concatenate([np.roll(ends, turn, axis=2) for turn in range(3)]))


def _ring(sides: int, z: float) -> Floats:
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    return np.stack([np.cos(angles), np.sin(angles), np.full(sides + 1, z)], axis=1)


def _fan(ring: Floats, z: float) -> Floats:
    return np.stack([ring[:-1], ring[1:], np.broadcast_to(z * _UP, ring[1:].shape)], axis=1)


def _cylinder(level: int) -> Floats:
    low, high = _ring(_SIDES[level], -1), _ring(_SIDES[level], 1)
    wall = grid_triangles(np.stack([low, high], axis=1))
    if level == LEVELS - 1:
        lids = [_rows(_fan(rim, 0)[1:-1] * [[1], [1], [0]] + [0 * _UP, 0 * _UP, rim[0]]) for rim in (high, low[::-1])]
        return np.vstack([_smooth(wall, wall * (1, 1, 0)), *lids])
    return np.vstack([_rows(wall, wall * (1, 1, 0)), _rows(_fan(high, 1)), _rows(_fan(low[::-1], -1))])


def _cone(level: int) -> Floats:
    rim = _ring(_SIDES[level], -1)
    flank = _fan(rim, 1)
    normals = unit(flank * (1, 1, 0) + 0.5 * _UP)
    normals[:, 2] = _faces(flank)[:, 2]
    return np.vstack([_rows(flank, normals), _rows(_fan(rim[::-1], -1))])


def _ball(splits: int) -> Floats:
    """An icosahedron with each face split in four, `splits` times over."""
    golden = (1 + 5**0.5) / 2
    points = [np.roll((0, a, b * golden), turn) for a, b, turn in product((-1, 1), (-1, 1), range(3))]
    trios = np.array(points)[np.array(list(combinations(range(12), 3)))]
    triangles = unit(trios[np.linalg.norm(trios - np.roll(trios, 1, axis=1), axis=2).max(axis=1) < 2.1])
    triangles = np.where(np.linalg.det(triangles)[:, None, None] > 0, triangles, triangles[:, ::-1])
    for _ in range(splits):
        six = np.concatenate([triangles, unit(triangles + np.roll(triangles, -1, axis=1))], axis=1)
        triangles = six[:, [[0, 3, 5], [3, 1, 4], [5, 4, 2], [3, 4, 5]]].reshape(-1, 3, 3)
    return np.asarray(triangles)


def _sphere(level: int) -> Floats:
    triangles = _ball(3 - level if level == 0 else 2 - level)
    return _rows(triangles, triangles)


def _lumps(directions: Floats) -> Floats:
    """The radius of a bough each way, around that of the solid sphere."""
    waves = np.array([[3.1, 1.7, -2.3], [-2.2, 4.1, 1.3], [1.2, -2.6, 4.4]])
    return np.asarray(0.98 + 0.055 * np.sin(directions @ waves.T + (0.3, 1.9, 4.0)).sum(axis=-1, keepdims=True))


def _bough(level: int) -> Floats:
    ball = _ball((1, 1, 0)[level])
    core = ball * _lumps(ball) * (0.94, 0.98, 1.12)[level]
    tones = (0.8, 0.88, 0.92)[level] + 0.14 * ball[..., 2]
    if level == LEVELS - 1:
        return _smooth(core, ball, tones)
    rows = _rows(core, unit(ball + 0.45 * _faces(core)), tones) if level == 0 else _smooth(core, ball, tones)
    return np.vstack([rows, _leaves(*((260, 0.14), (30, 0.26))[level])])


def _boulder(level: int) -> Floats:
    ball = _ball((1, 1, 0)[level])
    return _rows(ball * (1.03 + 1.1 * (_lumps(2.3 * ball) - 0.98)), tones=0.92 + 0.12 * ball[..., 2])


def _far_crown(level: int) -> Floats:
    ball = _ball(0)
    return _smooth(1.08 * ball * _lumps(ball), ball, 0.9 + 0.16 * ball[..., 2])


def _far_pine(level: int) -> Floats:
    flanks = np.concatenate([_fan(_ring(5, -1.1) * (1.1, 1.1, 1), 0.5), _fan(_ring(4, -0.1) * (-0.7, -0.7, 1), 1)])
    outward = unit(flanks * (1, 1, 0))
    # Normals are divided by the piece's size, which is some 2.3 times as much upward.
    return _smooth(flanks, unit(outward + 1.9 * _UP), 0.76 + 0.3 * np.linalg.norm(outward, axis=2))


def _leaves(count: int, size: float) -> Floats:
    """Sprays that break a bough's outline. They are lit like the bough under them, so that it keeps its form."""
    random = np.random.default_rng(count)
    height, turn = 1 - (2 * np.arange(count) + 1) / count, 2.39996 * np.arange(count)  # The golden angle.
    level = np.sqrt(1 - height**2)
    out = unit(np.stack([level * np.cos(turn), level * np.sin(turn), height], 1) + random.normal(0, 0.07, (count, 3)))
    facing = unit(out + random.normal(0, 0.55, (count, 3)))
    along = unit(np.cross(facing, random.normal(size=(count, 3))))
    across, root = np.cross(facing, along), out * _lumps(out) * random.uniform(0.96, 1.06, (count, 1))
    blades = root[:, None] + size * np.stack([1.2 * along, 0.8 * across - 0.6 * along, -0.8 * across - 0.6 * along], 1)
    normals = np.repeat(unit(out + 0.4 * facing)[:, None], 3, axis=1)
    tones = (random.uniform(0.88, 1.14, count) + 0.14 * out[:, 2])[:, None]
    return np.vstack([_rows(blades, normals, tones), _rows(blades[:, ::-1], normals, tones)])


def _pine_tier(level: int) -> Floats:
    """A skirt of drooping points, dark where the tier above shades it."""
    sides = (26, 14, 6)[level]
    rim = _ring(sides, -1)
    if level < LEVELS - 1:
        rim[::2] *= (1.1, 1.1, 1.12)
        rim[1::2] *= (0.78, 0.78, 0.74)
        rim[1:-1] *= np.random.default_rng(sides).uniform(0.93, 1.07, (sides - 1, 1))
    flank = _fan(rim, 1)
    normals = unit(unit(flank * (1, 1, 0)) + 0.9 * _UP + 0.7 * _faces(flank))
    tones = 0.76 + 0.36 * np.linalg.norm(flank[..., :2], axis=2)
    under = _fan(rim[::-1], -0.7)
    top = _rows(flank, normals, tones) if level < LEVELS - 1 else _smooth(flank, unit(flank * (1, 1, 0) + _UP), tones)
    return np.vstack([top, _smooth(under, 0 * under - _UP, 0.75)])


_BUILDERS: dict[int, Callable[[int], Floats]] = {
    Shape.BOX: _box,
    Shape.CYLINDER: _cylinder,
    Shape.SPHERE: _sphere,
    Shape.CONE: _cone,
    BOUGH: _bough,
    PINE_TIER: _pine_tier,
    BOULDER: _boulder,
    FAR_CROWN: _far_crown,
    FAR_PINE: _far_pine,
}
FORMS = len(_BUILDERS)
