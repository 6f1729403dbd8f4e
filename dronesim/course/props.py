"""The pieces of what stands about a flying field. The position of each is the middle of its foot."""

from itertools import product

from dronesim.course.convex import Material, Piece, Shape
from dronesim.course.objects import Kind, Placed
from dronesim.maths import Vector

WHITE, DARK, STEEL, ORANGE = "#f4f4f0", "#24272c", "#8d949c", "#ff5a1f"
MOST_POSTS = 12  # A fence of any length is a bounded number of pieces.


def container(placed: Placed) -> list[Piece]:
    length, width, height = placed.dimensions
    color, post = placed.color or "#2a6fb0", 0.06 * min(placed.dimensions)
    shell = (length - post / 2, width - post / 2, height - post / 2)
    corners = product((-(length - post) / 2, (length - post) / 2), (-(width - post) / 2, (width - post) / 2))
    return [
        _box((0, 0, 0), shell, color, placed.material or Material.CONTAINER),
        *(_box((x, y, 0), (post, post, height), color, Material.PAINT) for x, y in corners),
    ]


def wall(placed: Placed) -> list[Piece]:
    """A wall. Like a gate, it stands across its own x."""
    length, height, thick = placed.dimensions
    return [
        _box((0, 0, 0), (thick, length, 0.97 * height), placed.color or "#a5573f", placed.material or Material.BRICK),
        _box((0, 0, 0.97 * height), (1.2 * thick, length, 0.03 * height), "#b9b6ae", Material.CONCRETE),
    ]


def fence(placed: Placed) -> list[Piece]:
    length, height = placed.dimensions
    color, material, post = placed.color or "#b08d62", placed.material or Material.WOOD, 0.08 * min(height, length)
    bays = min(max(round(length / (1.7 * height)), 1), MOST_POSTS - 1)
    return [
        *(
            _box((0, (n / bays - 0.5) * (length - post), 0), (post, post, height), color, material)
            for n in range(bays + 1)
        ),
        *(_box((0, 0, z * height), (post / 2, length, 0.1 * height), color, material) for z in (0.25, 0.53, 0.81)),
    ]


def barrier(placed: Placed) -> list[Piece]:
    """A banner on two feet, as along a spectators' line."""
    length, height = placed.dimensions
    tube = 0.04 * min(height, length)
    ends = (-(length - tube) / 2, (length - tube) / 2)
    color, material = placed.color or "#2a7de1", placed.material or Material.FABRIC
    return [
        _box((0, 0, 0.15 * height), (tube / 2, length - tube, 0.7 * height), color, material),
        _box((0, 0, 0.85 * height), (tube, length - tube, 0.15 * height), WHITE, material),
        *(_post((0, y, 0), tube, height, STEEL) for y in ends),
        *(_box((0, y, 0), (0.5 * height, tube, tube), STEEL, Material.METAL) for y in ends),
    ]


def bale(placed: Placed) -> list[Piece]:
    length, width, height = placed.dimensions
    twine = (0.02 * length, 1.01 * width, 1.01 * height)
    return [
        _box((0, 0, 0), (length, width, height), placed.color or "#d9b95c", placed.material or Material.STRAW),
        *(_box((x * length, 0, 0), twine, "#7a5638", Material.FABRIC) for x in (-0.22, 0.22)),
    ]


def tyres(placed: Placed) -> list[Piece]:
    across, height = placed.dimensions
    count = min(max(round(3 * height / across), 1), 8)
    tall, colors = height / count, (DARK, placed.color or WHITE)
    return [
        _post((0, 0, 0), 0.85 * across, 0.99 * height, "#101114", Material.FABRIC),
        *(_post((0, 0, (n + 0.12) * tall), across, 0.8 * tall, colors[n % 2], Material.FABRIC) for n in range(count)),
    ]


def barrel(placed: Placed) -> list[Piece]:
    across, height = placed.dimensions
    color, material = placed.color or "#c8372d", placed.material or Material.PAINT
    return [
        _post((0, 0, 0), 0.95 * across, 0.99 * height, color, material),
        *(_post((0, 0, z * height), across, 0.03 * height, color, material) for z in (0.0, 0.32, 0.65, 0.97)),
    ]


def tent(placed: Placed) -> list[Piece]:
    """A round gazebo, which can be flown under."""
    across, height = placed.dimensions
    color, material, out = placed.color or ORANGE, placed.material or Material.FABRIC, 0.34 * across
    return [
        Piece(Shape.CONE, (0, 0, 0.87 * height), (across, across, 0.26 * height), color, material),
        _post((0, 0, 0.68 * height), across, 0.06 * height, WHITE, material),
        *(_post((x, y, 0), 0.012 * across, 0.7 * height, STEEL) for x, y in product((-out, out), repeat=2)),
    ]


def table(placed: Placed) -> list[Piece]:
    length, width, height = placed.dimensions
    color, material = placed.color or "#b08d62", placed.material or Material.PLANKS
    corners = product((-0.44 * length, 0.44 * length), (-0.4 * width, 0.4 * width))
    return [
        _box((0, 0, 0.94 * height), (length, width, 0.06 * height), color, material),
        *(_post((x, y, 0), 0.05 * min(length, width), 0.94 * height, DARK) for x, y in corners),
    ]


def floodlight(placed: Placed) -> list[Piece]:
    """A floodlight, whose lamps face its own +x."""
    (height,) = placed.dimensions
    lamp, color = (0.012 * height, 0.07 * height, 0.05 * height), placed.color or "#fff1d8"
    return [
        _post((0, 0, 0), 0.02 * height, 0.95 * height, STEEL),
        _box((0, 0, 0.93 * height), (0.03 * height, 0.26 * height, 0.07 * height), DARK, Material.METAL),
        *(_box((0.018 * height, y * height, 0.94 * height), lamp, color, Material.GLOW) for y in (-0.085, 0, 0.085)),
    ]


def marker(placed: Placed) -> list[Piece]:
    """A traffic cone."""
    across, height = placed.dimensions
    color, material = placed.color or ORANGE, placed.material or Material.PAINT
    return [
        _box((0, 0, 0), (across, across, 0.05 * height), color, material),
        Piece(Shape.CONE, (0, 0, height / 2), (0.8 * across, 0.8 * across, height), color, material),
        Piece(Shape.CONE, (0, 0, 0.66 * height), (0.47 * across, 0.47 * across, 0.42 * height), WHITE, material),
    ]


def _box(foot: Vector, size: Vector, color: str, material: Material) -> Piece:
    return Piece(Shape.BOX, (foot[0], foot[1], foot[2] + size[2] / 2), size, color, material)


def _post(foot: Vector, across: float, height: float, color: str, material: Material = Material.METAL) -> Piece:
    return _box(foot, (across, across, height), color, material)._replace(shape=Shape.CYLINDER)


BUILDERS = {
    Kind.CONTAINER: container,
    Kind.WALL: wall,
    Kind.FENCE: fence,
    Kind.BARRIER: barrier,
    Kind.BALE: bale,
    Kind.TYRES: tyres,
    Kind.BARREL: barrel,
    Kind.TENT: tent,
    Kind.TABLE: table,
    Kind.FLOODLIGHT: floodlight,
    Kind.MARKER: marker,
}
