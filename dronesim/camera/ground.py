"""The ground's height at one point, at a small part of the cost of `Terrain.height`, which is made for arrays."""

from dronesim.course.terrain import Terrain, ground_under
from dronesim.flight.jit import kernel


@kernel
def height_at(terrain: Terrain, x: float, y: float) -> float:
    return ground_under(terrain, x, y)[0]
