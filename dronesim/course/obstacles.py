"""The pieces of each kind of object."""

from collections.abc import Callable

from dronesim.course.objects import Kind, Placed
from dronesim.course.pieces import Material, Piece, Shape
from dronesim.course.plants import pine, tree

PANEL_WIDTH = 0.305  # A MultiGP gate's, on an opening of 1.524 m; smaller gates have panels in proportion.
PANEL_DEPTH = 0.05
GATE_COLOR, TRIM_COLOR, POLE_COLOR, BLOCK_COLOR = "#ff5a1f", "#f4f4f0", "#3a3f47", "#b9b6ae"


def pieces_of(placed: Placed) -> list[Piece]:
    pieces = _BUILDERS[placed.kind](placed)
    return pieces if placed.solid else [piece._replace(solid=False) for piece in pieces]


def panel_width(placed: Placed) -> float:
    return min(PANEL_WIDTH, 0.2 * min(placed.dimensions))


def _gate(placed: Placed) -> list[Piece]:
    width, height = placed.dimensions
    panel = panel_width(placed)
    depth = min(PANEL_DEPTH, panel / 3)
    color, material = placed.color or GATE_COLOR, placed.material or Material.BANNER
    side, top = (width + panel) / 2, (height + panel) / 2
    pieces = [Piece(Shape.BOX, (0, y, 0), (depth, panel, height), color, material) for y in (-side, side)]
    pieces += [Piece(Shape.BOX, (0, 0, z), (depth, 2 * side + panel, panel), TRIM_COLOR, material) for z in (-top, top)]
    leg = placed.position[2] - height / 2 - panel
    if placed.legs and leg > 0 and placed.rotation[:2] == (0, 0):
        pole, z = (0.8 * depth, 0.8 * depth, leg), leg / 2 - placed.position[2]
        pieces += [Piece(Shape.CYLINDER, (0, y, z), pole, POLE_COLOR, Material.METAL) for y in (-side, side)]
    return pieces


def _plain(shape: Shape, order: tuple[int, int, int]) -> Callable[[Placed], list[Piece]]:
    """One shape about the object's centre; `order` says which number of `size` runs along x, y and z."""

    def build(placed: Placed) -> list[Piece]:
        x, y, z = (placed.dimensions[n] for n in order)
        return [Piece(shape, (0, 0, 0), (x, y, z), placed.color or BLOCK_COLOR, placed.material or Material.CONCRETE)]

    return build


_BUILDERS: dict[Kind, Callable[[Placed], list[Piece]]] = {
    Kind.GATE: _gate,
    Kind.BOX: _plain(Shape.BOX, (0, 1, 2)),
    Kind.CYLINDER: _plain(Shape.CYLINDER, (0, 0, 1)),
    Kind.SPHERE: _plain(Shape.SPHERE, (0, 0, 0)),
    Kind.CONE: _plain(Shape.CONE, (0, 0, 1)),
    Kind.TREE: tree,
    Kind.PINE: pine,
}
