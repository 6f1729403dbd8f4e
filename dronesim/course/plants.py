"""The pieces of trees. A tree's position is the foot of its trunk."""

from dronesim.course.objects import Placed
from dronesim.course.pieces import Material, Piece, Shape

BARK_COLOR, LEAF_COLOR, NEEDLE_COLOR = "#6b5340", "#4f8a3a", "#2f6140"
# Of a crown of diameter 1 whose top is at 0: x, y, z, diameter.
_BOUGHS = (
    (0.02, 0.0, -0.31, 0.62),
    (0.22, 0.08, -0.58, 0.54),
    (-0.17, 0.19, -0.52, 0.5),
    (-0.08, -0.23, -0.62, 0.52),
)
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


def _trunk(diameter: float, height: float) -> Piece:
    return Piece(Shape.CYLINDER, (0, 0, height / 2), (diameter, diameter, height), BARK_COLOR, Material.WOOD)
