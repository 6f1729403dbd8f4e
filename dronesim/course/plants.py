"""The pieces of trees. A tree's position is the foot of its trunk."""

from dronesim.course.objects import Placed
from dronesim.course.pieces import Material, Piece, Shape

BARK_COLOR, LEAF_COLOR, NEEDLE_COLOR = "#5d4634", "#4f8a3a", "#2f6140"
# Of a crown of diameter 1 whose top is at 0: x, y, z, diameter.
_BOUGHS = ((0, 0, -0.36, 0.72), (0.22, 0.08, -0.58, 0.54), (-0.16, 0.18, -0.54, 0.52), (-0.06, -0.24, -0.6, 0.5))


def tree(placed: Placed) -> list[Piece]:
    crown, height = placed.dimensions
    boughs = [
        Piece(
            Shape.SPHERE,
            (x * crown, y * crown, height + z * crown),
            (size * crown, size * crown, size * crown),
            placed.color or LEAF_COLOR,
            Material.LEAVES,
        )
        for x, y, z, size in _BOUGHS
    ]
    return [_trunk(0.07 * crown, max(height - 0.4 * crown, 0.1)), *boughs]


def pine(placed: Placed) -> list[Piece]:
    crown, height = placed.dimensions
    tiers = [
        Piece(
            Shape.CONE,
            (0, 0, middle * height),
            (share * crown, share * crown, 0.42 * height),
            placed.color or NEEDLE_COLOR,
            Material.LEAVES,
        )
        for middle, share in ((0.39, 1.0), (0.6, 0.76), (0.79, 0.52))
    ]
    return [_trunk(0.08 * crown, 0.3 * height), *tiers]


def _trunk(diameter: float, height: float) -> Piece:
    return Piece(Shape.CYLINDER, (0, 0, height / 2), (diameter, diameter, height), BARK_COLOR, Material.WOOD)
