"""How each thing on a course treats a drone that meets it. Every figure is a judgement; docs/physics.md lists them."""

import math
from typing import NamedTuple

from dronesim.course.convex import Material, Pieces, Shape, rotation_matrix
from dronesim.course.course import WATER_OWNER
from dronesim.course.maps import Ground
from dronesim.course.objects import Kind, Placed
from dronesim.course.openings import flag_on

GROUND = -1  # In place of a piece's index.
LIGHT_CONE_HEIGHT = 1.0  # m. A taller cone is a structure.


class ContactSurface(NamedTuple):
    """A rigid surface, a soft layer that drags, or both."""

    friction: float
    bounce: float
    hardness: float  # The share of a blow's speed that counts, against concrete's.
    bite: float = 4.0  # Its grip on a blade, in multiples of the motor's stall torque.
    pile: float = 0.0  # m that the soft layer stands out from the piece.
    density: float = 0.0  # kg/m³ of a fluid that would drag as the soft layer does.
    rigid: bool = True


STONE = ContactSurface(0.45, 0.3, hardness=1.0)
SMOOTH = ContactSurface(0.35, 0.3, hardness=0.9)
LOOSE = ContactSurface(0.7, 0.1, hardness=0.6, pile=0.01, density=100)
GRASS = ContactSurface(0.9, 0.05, hardness=0.5, bite=2, pile=0.03, density=330)
TAUT_FABRIC = ContactSurface(0.8, 0.05, hardness=0.6)
OPEN_WATER = ContactSurface(3.0, 0.0, hardness=0.5)
FOLIAGE = ContactSurface(0, 0, hardness=0.3, bite=0.6, pile=0.02, density=50, rigid=False)
CLOTH = ContactSurface(0, 0, hardness=0.1, bite=1, pile=0.02, density=100, rigid=False)
LIGHT = ContactSurface(0, 0, hardness=0.15, bite=2, pile=0.02, density=70, rigid=False)

BY_MATERIAL = {
    **dict.fromkeys((Material.CONCRETE, Material.ASPHALT, Material.ROCK, Material.BRICK), STONE),
    **dict.fromkeys((Material.DIRT, Material.GRAVEL, Material.STRAW), LOOSE),
    **dict.fromkeys((Material.FABRIC, Material.BANNER), TAUT_FABRIC),
    Material.GRASS: GRASS,
    Material.LEAVES: FOLIAGE,
}
_HEAVY = (Material.CONCRETE, Material.ROCK, Material.BRICK, Material.METAL)
_MATERIALS = tuple(Material)


class ContactSurfaces:
    """The surfaces of a course's solid pieces and of its ground."""

    def __init__(self, pieces: Pieces, objects: tuple[Placed, ...] = (), ground: Ground | None = None) -> None:
        self._pieces, self._objects, self._ground = pieces, objects, ground or Ground()
        soil = BY_MATERIAL.get(self._ground.material, SMOOTH)
        self._soil = soil if soil.rigid else GRASS
        self._rock_slope = math.tan(math.radians(self._ground.rock_slope))
        self._known: dict[int, ContactSurface] = {}

    def of_ground(self, height: float, slope_x: float, slope_y: float) -> ContactSurface:
        bare = math.hypot(slope_x, slope_y) > self._rock_slope or height > self._ground.rock_height
        return STONE if bare else self._soil

    def of_piece(self, index: int) -> ContactSurface:
        if index not in self._known:
            self._known[index] = self._find(index)
        return self._known[index]

    def _find(self, index: int) -> ContactSurface:
        piece = self._pieces[index]
        if piece["owner"] == WATER_OWNER:
            return OPEN_WATER
        material = _MATERIALS[piece["material"]]
        match self._objects[piece["owner"]] if self._objects else None:
            case Placed(kind=Kind.MESH) if material is Material.LEAVES:  # It has no inside to be soft in.
                return GRASS
            case Placed(kind=Kind.FLAG):
                return CLOTH if piece["shape"] == Shape.BOX else LIGHT
            case Placed(kind=Kind.FLAGGED_GATE) as gate if _is_of_its_flag(piece, gate):
                return CLOTH if piece["shape"] == Shape.BOX else LIGHT
            case Placed(kind=Kind.BARRIER) if material in (Material.FABRIC, Material.BANNER):
                return CLOTH
            case Placed(kind=Kind.MARKER | Kind.CONE) as cone:
                if cone.dimensions[1] <= LIGHT_CONE_HEIGHT and cone.material not in _HEAVY:
                    return LIGHT
        return BY_MATERIAL.get(material, SMOOTH)


def _is_of_its_flag(piece: Pieces, gate: Placed) -> bool:
    """Whether a flagged gate's piece is above the gate itself."""
    up = rotation_matrix(gate.rotation)[:, 2]
    return bool(((piece["position"] - gate.position) * up).sum() > flag_on(gate).position[2])
