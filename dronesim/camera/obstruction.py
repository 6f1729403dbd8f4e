"""What lies between the pilot and the drone, and how much of the video signal it takes."""

import math
from dataclasses import dataclass

import numpy as np

from dronesim.camera.ground import height_at
from dronesim.course.convex import Material
from dronesim.course.course import WATER_OWNER, Course
from dronesim.course.objects import Kind
from dronesim.course.solids import Solids, search
from dronesim.maths import Floats

# Guesses, between foliage and masonry at 5.8 GHz. Beyond the cap, what arrives has gone around.
SURFACE_DB, DB_A_METRE, MOST_BLOCKED_DB = 3.0, 1.5, 24.0
_STEP = 0.25
_DEPTHS = _STEP * np.arange(1, (MOST_BLOCKED_DB - SURFACE_DB) / DB_A_METRE / _STEP + 1)
_RAY_RADIUS, _LOWEST = 0.003, 0.2  # A ray that skims the ground takes many steps.
# Cranes, sheds and bridges are built of plain shapes, so only their material says what they are.
_PLAIN_KINDS = (Kind.BOX, Kind.CYLINDER, Kind.SPHERE, Kind.CONE)
_KIND_NAMES = {Kind.PINE: "a tree", Kind.BIRCH: "a tree", Kind.TYRES: "tyres", Kind.MESH: "a structure"}
_MATERIAL_NAMES = {
    Material.CONTAINER: "a container",
    **dict.fromkeys((Material.METAL, Material.RUST, Material.HAZARD), "steelwork"),
    **dict.fromkeys((Material.CORRUGATED, Material.BRICK, Material.WINDOWS, Material.GLASS), "a building"),
    **dict.fromkeys((Material.CONCRETE, Material.ASPHALT), "concrete"),
    **dict.fromkeys((Material.WOOD, Material.PLANKS, Material.BIRCH), "timber"),
    **dict.fromkeys((Material.GRASS, Material.GRAVEL, Material.DIRT), "the ground"),
    Material.LEAVES: "foliage",
    Material.ROCK: "a rock",
}


@dataclass(frozen=True, slots=True, eq=False)
class Obstruction:
    loss_db: float = 0.0
    thickest: Floats | None = None  # Where the ray enters the thing that takes the most.


def obstruction_between(solids: Solids, pilot: Floats, drone: Floats) -> Obstruction:
    ground = height_at(solids.terrain, float(drone[0]), float(drone[1]))
    end = np.array([drone[0], drone[1], max(drone[2], ground + _LOWEST)])
    length, done, loss = math.dist(pilot, end), 0.0, 0.0
    along = (end - pilot) / max(length, 1e-9)
    most_steps, thickest = -1, None
    while done < length and loss < MOST_BLOCKED_DB:
        share = solids.sphere_cast(pilot + done * along, end, _RAY_RADIUS)
        if share >= 1:
            break
        done += share * (length - done)
        depths = done + _DEPTHS
        outside = solids.clearance(pilot + depths[:, None] * along, _STEP) > _RAY_RADIUS
        steps = int(np.append(outside | (depths >= length), True).argmax())
        if steps > most_steps:
            most_steps, thickest = steps, pilot + done * along
        loss += SURFACE_DB + DB_A_METRE * _STEP * steps
        done += _STEP * (steps + 1)
    return Obstruction(min(loss, MOST_BLOCKED_DB), thickest)


def obstacle_name(course: Course, point: Floats) -> str:
    """What a pilot would call the solid that a ray has met at this point, as in "a container"."""
    tree, found = course.solids.tree, np.zeros(2, np.int32)
    x, y, z = point.tolist()
    search(tree, x, y, z, 2 * _RAY_RADIUS, 0.0, found)
    if not found[0]:
        return "the ground"
    piece = tree.pieces[found[1]]
    if piece["owner"] == WATER_OWNER:
        return "water"
    kind = course.objects[piece["owner"]].kind
    if kind in _PLAIN_KINDS:
        return _MATERIAL_NAMES.get(list(Material)[piece["material"]], "a structure")
    return _KIND_NAMES.get(kind, f"a {kind.replace('-', ' ')}")
