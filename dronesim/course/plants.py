"""The pieces of plants and rocks. The position of each is where it meets the ground."""

from dronesim.course.convex import Material, Piece, Shape
from dronesim.course.objects import Placed
from dronesim.maths import Vector

BARK_COLOR, LEAF_COLOR, NEEDLE_COLOR = "#6b5340", "#4f8a3a", "#2f6140"
BIRCH_BARK_COLOR, BIRCH_COLOR, BUSH_COLOR, ROCK_COLOR = "#e6e2d6", "#8fb045", "#4c7f3c", "#8b8a86"
ROOTS = 0.4  # A trunk goes this far into the ground, so that on a slope it does not hang in the air.
# Of a crown of diameter 1 whose top is at 0: x, y, z, diameter.
_BOUGHS = (
    (0.02, 0.0, -0.31, 0.62),
    (0.22, 0.08, -0.58, 0.54),
    (-0.17, 0.19, -0.52, 0.5),
    (-0.08, -0.23, -0.62, 0.52),
)
_BIRCH_BOUGHS = ((0.03, 0.0, -0.28, 0.56), (-0.1, 0.08, -0.72, 0.78), (0.12, -0.07, -1.15, 0.74))
# Of a pine of diameter 1 and height 1: middle, diameter, height.
_TIERS = ((0.33, 1.0, 0.38), (0.51, 0.8, 0.34), (0.68, 0.6, 0.3), (0.86, 0.38, 0.28))


def tree(placed: Placed) -> list[Piece]:
    crown, height = placed.dimensions
    boughs = [
        Piece(
            Shape.SPHERE,
            (x * crown, y * crown, height + z * crown),
            (size * crown, size * crown, size * crown),
            placed.color or LEAF_COLOR,
            Material.LEAVES,
            (0, 0, 83 * n),  # Turned so that no two show the same lumps.
        )
        for n, (x, y, z, size) in enumerate(_BOUGHS)
    ]
    return [_trunk(0.07 * crown, max(height - 0.4 * crown, 0.1)), *boughs]


def pine(placed: Placed) -> list[Piece]:
    crown, height = placed.dimensions
    tiers = [
        Piece(
            Shape.CONE,
            (0, 0, middle * height),
            (across * crown, across * crown, tall * height),
            placed.color or NEEDLE_COLOR,
            Material.LEAVES,
            (0, 0, 83 * n),
        )
        for n, (middle, across, tall) in enumerate(_TIERS)
    ]
    return [_trunk(0.08 * crown, 0.3 * height), *tiers]


def birch(placed: Placed) -> list[Piece]:
    crown, height = placed.dimensions
    boughs = [
        _ball((x * crown, y * crown, height + z * crown), size * crown, placed.color or BIRCH_COLOR, Material.LEAVES, n)
        for n, (x, y, z, size) in enumerate(_BIRCH_BOUGHS)
    ]
    return [_trunk(0.06 * crown, max(height - 0.4 * crown, 0.1), BIRCH_BARK_COLOR, Material.BIRCH), *boughs]


def bush(placed: Placed) -> list[Piece]:
    return _mound(placed, placed.color or BUSH_COLOR, Material.LEAVES)


def rock(placed: Placed) -> list[Piece]:
    return _mound(placed, placed.color or ROCK_COLOR, Material.ROCK)


def _mound(placed: Placed, color: str, material: Material) -> list[Piece]:
    """A ball sunk to leave the height showing, and a smaller one against it."""
    across, height = placed.dimensions
    large, small = 0.85 * across, 0.55 * across
    top = min(height, 0.85 * large)
    return [
        _ball((-0.075 * across, 0, top - large / 2), large, color, material, 0),
        _ball((0.225 * across, 0.1 * across, 0.6 * top - small / 2), small, color, material, 1),
    ]


def _ball(at: Vector, diameter: float, color: str, material: Material, number: int) -> Piece:
    return Piece(Shape.SPHERE, at, (diameter, diameter, diameter), color, material, (0, 0, 83 * number))


def _trunk(diameter: float, height: float, color: str = BARK_COLOR, material: Material = Material.WOOD) -> Piece:
    return Piece(Shape.CYLINDER, (0, 0, (height - ROOTS) / 2), (diameter, diameter, height + ROOTS), color, material)
