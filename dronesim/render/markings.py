"""Paint that follows from a track's route: the start pad, gate numbers and the finish's chequers."""

from dronesim.course.course import Course
from dronesim.course.gates import PANEL_DEPTH
from dronesim.course.objects import Placed
from dronesim.course.openings import panel_width
from dronesim.course.pieces import Material, Piece, Pieces, Shape, place_pieces

INK, WHITE, ACCENT, MAT = "#1b2230", "#f4f4f0", "#ff5a1f", "#4b5668"
PAD_SIZE, PAD_LAYER = 1.0, 0.001
COAT = 0.008  # Thick enough for the depth buffer to tell from its panel across a field.
# The bars of a seven-segment figure, 1 wide and 2 tall: to the right, up, width, height.
_BARS: tuple[tuple[float, float, float, float], ...] = (
    (0, 1, 1, 0),
    (0.5, 0.5, 0, 1),
    (0.5, -0.5, 0, 1),
    (0, -1, 1, 0),
    (-0.5, -0.5, 0, 1),
    (-0.5, 0.5, 0, 1),
    (0, 0, 1, 0),
)
_FIGURES = ("012345", "12", "01643", "01623", "5612", "05623", "056432", "012", "0123456", "650123")


def markings(course: Course) -> Pieces:
    """None is solid, and `owner` does not count into the course's objects."""
    start, by_id = course.track.start, {placed.id: placed for placed in course.track.objects}
    numbers: dict[str, int] = {}
    for number, name in enumerate(course.track.route, 1):
        numbers.setdefault(name, number)
    gates = [by_id[name] for name in numbers]
    groups = [_pad(), *(_header(gate, numbers[gate.id]) for gate in gates)]
    positions = [start.position, *(gate.position for gate in gates)]
    pieces = place_pieces(groups, positions, [(0, 0, start.yaw), *(gate.rotation for gate in gates)])
    pieces["solid"] = False
    return pieces


def _pad() -> list[Piece]:
    def layer(n: int, x: float, y: float, size: tuple[float, float], color: str, yaw: float = 0) -> Piece:
        return Piece(Shape.BOX, (x, y, n * PAD_LAYER / 2), (*size, n * PAD_LAYER), color, Material.FABRIC, (0, 0, yaw))

    inner = PAD_SIZE - 0.08
    pieces = [layer(1, 0, 0, (PAD_SIZE, PAD_SIZE), WHITE), layer(2, 0, 0, (inner, inner), MAT)]
    for x, color in ((-0.24, WHITE), (0.0, WHITE), (0.24, ACCENT)):
        pieces += [layer(3, x, 0.1 * side, (0.353, 0.07), color, -45 * side) for side in (-1, 1)]
    return pieces


def _header(gate: Placed, number: int) -> list[Piece]:
    """On the front of the top panel, which faces -x: there, the reader's right is -y."""
    (width, height), panel, figures = gate.dimensions, panel_width(gate), str(number)
    x, z, step = -min(PANEL_DEPTH, panel / 3) / 2, (height + panel) / 2, 0.3 * panel
    pieces = []
    for place, figure in enumerate(figures):
        middle = 1.8 * (place - (len(figures) - 1) / 2) - (0.5 if figure == "1" else 0)
        for right, up, wide, tall in (_BARS[int(bar)] for bar in _FIGURES[int(figure)]):
            size = COAT, (wide + 0.38) * step, (tall + 0.38) * step
            pieces.append(Piece(Shape.BOX, (x, -(middle + right) * step, z + up * step), size, INK))
    length, color = 0.4 * width, WHITE if number == 1 else INK
    tall, material = (0.66 * panel, Material.CHECKER) if number == 1 else (0.1 * panel, Material.PAINT)
    for side in (-1, 1):
        at = x, side * (width / 2 + 0.8 * panel - length / 2), z
        pieces.append(Piece(Shape.BOX, at, (COAT, length, tall), color, material))
    return pieces
