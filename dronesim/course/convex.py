"""The convex pieces that every obstacle is made of. Physics collides with the same array that the renderer draws."""

from enum import IntEnum, StrEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dronesim.maths import Vector, matmul, sin_cos, transformed

Pieces = NDArray[Any]  # Of dtype PIECE.


class Shape(IntEnum):
    """The shape of a piece.

    Each fills its box. Round shapes stand along their own z, a cone with its point up, and have one radius.
    """

    BOX = 0
    CYLINDER = 1
    SPHERE = 2
    CONE = 3


MODEL = 255  # In place of a shape, on the box around an imported model. Only `Solids` has such pieces.


class Material(StrEnum):
    """What a surface is made of. A piece stores the position in this list."""

    PAINT = "paint"
    FABRIC = "fabric"
    METAL = "metal"
    CONCRETE = "concrete"
    WOOD = "wood"
    LEAVES = "leaves"
    GRASS = "grass"
    CHECKER = "checker"
    GLOW = "glow"  # Shines in its own colour. Unless it is day, it has a halo and lights what is near.
    BANNER = "banner"  # Printed on the side that faces -x, and plain and pale on the other.
    PLANKS = "planks"
    CORRUGATED = "corrugated"
    GRAVEL = "gravel"
    STRAW = "straw"
    GLASS = "glass"
    CARBON = "carbon"
    CONTAINER = "container"  # Upright ribs of a shipping container's pitch, a little weathered.
    RUST = "rust"  # The piece's colour, with rust coming through it.
    ASPHALT = "asphalt"
    ROCK = "rock"  # A sphere of it is drawn as a boulder.
    WATER = "water"
    BRICK = "brick"
    DIRT = "dirt"
    SPORTS_FLOOR = "sports-floor"  # Varnished strips of wood.
    BIRCH = "birch"
    WINDOWS = "windows"  # A wall with a row of them every 3 m, for buildings seen from afar.
    HAZARD = "hazard"  # Slanting black stripes over the piece's colour.


MATERIAL_CODES = {material: code for code, material in enumerate(Material)}

PIECE = np.dtype(
    [
        ("position", "f8", (3,)),  # Of the centre of its box.
        ("axes", "f8", (3, 3)),  # Columns are its own axes in the world.
        ("half", "f8", (3,)),  # Half its size along them.
        ("color", "f4", (3,)),  # sRGB, 0..1.
        ("owner", "i4"),  # Index in `Course.objects`.
        ("shape", "u1"),
        ("material", "u1"),
        ("solid", "?"),
        ("root", "i4"),  # Of a model's triangles, in `Bvh.nodes`.
    ],
    align=True,
)


class Piece(NamedTuple):
    """One piece, in the frame of the object that it belongs to."""

    shape: Shape
    position: Vector
    size: Vector
    color: str  # As "#rrggbb".
    material: Material = Material.PAINT
    rotation: Vector = (0.0, 0.0, 0.0)
    solid: bool = True


def rotation_matrix(degrees: ArrayLike) -> NDArray[np.float64]:
    """The matrix of a roll about x, pitch about y, then yaw about z, all fixed axes; (..., 3) gives (..., 3, 3)."""
    angles = np.radians(np.asarray(degrees, np.float64))
    # One rotation is several times quicker in plain numbers.
    turns = angles.tolist() if angles.ndim == 1 else np.moveaxis(angles, -1, 0)
    (sr, cr), (sp, cp), (sy, cy) = map(sin_cos, turns)
    rows = [
        [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
        [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
        [-sp, cp * sr, cp * cr],
    ]
    return np.moveaxis(np.array(rows), (0, 1), (-2, -1))


def extents(pieces: Pieces) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The lowest and highest corner of the upright box around each."""
    reach = transformed(np.abs(pieces["axes"]), pieces["half"])
    return pieces["position"] - reach, pieces["position"] + reach


def place_pieces(groups: list[list[Piece]], positions: ArrayLike, rotations: ArrayLike) -> Pieces:
    """Each group's pieces, moved to that group's position and rotation in degrees."""
    flat = [piece for group in groups for piece in group]
    pieces = np.zeros(len(flat), PIECE)
    if not flat:
        return pieces
    shape, offset, size, color, material, rotation, solid = zip(*flat, strict=True)
    owner = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    frames = rotation_matrix(rotations)[owner]
    pieces["position"] = np.asarray(positions)[owner] + transformed(frames, offset)
    pieces["axes"] = matmul(frames, rotation_matrix(rotation))
    pieces["half"] = np.array(size) / 2
    pieces["color"] = np.frombuffer(bytes.fromhex("".join(color).replace("#", "")), np.uint8).reshape(-1, 3) / 255
    pieces["material"] = [MATERIAL_CODES[name] for name in material]
    pieces["owner"], pieces["shape"], pieces["solid"] = owner, shape, solid
    return pieces
