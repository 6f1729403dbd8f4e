"""The vehicles that a freestyle pilot can chase. Each is built with its nose towards +x."""

from collections.abc import Sequence
from itertools import product

from dronesim.course.convex import Material
from dronesim.course.objects import Kind, Placed
from dronesim.course.vehicles import Vehicle
from dronesim.maths import Vector
from tools.maps.lettering import write
from tools.maps.site import DARK, GLASS, STEEL, WHITE, Site

Plan = Sequence[tuple[float, float]]
HEADLAMP, TAIL_LAMP = "#fff3cf", "#e0231a"
PAINT, GLOW = Material.PAINT, Material.GLOW


def _level(plan: Plan, height: float = 0.0) -> tuple[Vector, ...]:
    return tuple((x, y, height) for x, y in plan)


def wheel(site: Site, diameter: float, width: float, hub: str) -> None:
    for across, wide, color in ((1, 0, DARK), (0.64, 0.02, hub), (0.2, 0.04, DARK)):
        size = across * diameter, width + wide
        site.add(Kind.CYLINDER, (0, 0, diameter / 2), size, color, PAINT, (90, 0, 0))


def hatchback(site: Site, color: str, stripe: str, number: str) -> None:
    """With wide arches, a roof scoop and a wing."""
    site.box((-0.05, 0, 0.56), (3.9, 1.68, 0.52), color)
    site.box((1.3, 0, 0.79), (1.25, 1.62, 0.16), color, PAINT, (0, 7, 0))
    site.box((-0.4, 0, 1.06), (1.7, 1.46, 0.5), GLASS, Material.GLASS)
    site.box((0.55, 0, 0.9), (0.86, 1.44, 0.5), GLASS, Material.GLASS, (0, 36, 0))
    site.box((-1.3, 0, 0.94), (0.7, 1.44, 0.5), GLASS, Material.GLASS, (0, -48, 0))
    site.box((-0.42, 0, 1.33), (1.8, 1.5, 0.06), WHITE)
    site.box((0.15, 0, 1.4), (0.4, 0.36, 0.08), stripe)
    site.box((1.95, 0, 0.38), (0.24, 1.74, 0.32), stripe)
    site.box((2.0, 0, 0.2), (0.36, 1.78, 0.04), DARK)
    site.box((2.07, 0, 0.4), (0.03, 0.9, 0.18), DARK)
    site.box((-2.0, 0, 0.38), (0.16, 1.74, 0.24), DARK)
    site.box((-1.78, 0, 1.4), (0.42, 1.64, 0.04), stripe, PAINT, (0, 10, 0))
    site.add(Kind.CYLINDER, (-2.08, -0.5, 0.3), (0.12, 0.2), STEEL, Material.METAL, (0, 90, 0))
    for y in (-0.39, -0.13, 0.13, 0.39):
        site.add(Kind.CYLINDER, (1.94, y, 0.73), (0.2, 0.1), HEADLAMP, GLOW, (0, 90, 0))
    for side in (-1, 1):
        site.box((1.3, 0.2 * side, 0.8), (1.26, 0.2, 0.16), WHITE, PAINT, (0, 7, 0))
        site.box((1.9, 0.68 * side, 0.68), (0.04, 0.28, 0.11), HEADLAMP, GLOW)
        site.box((-2.0, 0.6 * side, 0.7), (0.04, 0.42, 0.13), TAIL_LAMP, GLOW)
        site.box((-1.78, 0.8 * side, 1.16), (0.36, 0.04, 0.66), color, PAINT, (0, -14, 0))
        site.box((0.72, 0.72 * side, 1.07), (0.86, 0.06, 0.07), color, PAINT, (0, 36, 0))
        site.box((-0.35, 0.72 * side, 1.06), (0.1, 0.06, 0.5), color)
        site.box((-1.25, 0.72 * side, 1.02), (0.42, 0.06, 0.58), color, PAINT, (0, 20, 0))
        site.box((0.7, 0.92 * side, 0.93), (0.1, 0.18, 0.1), stripe)
        site.box((0, 0.85 * side, 0.3), (1.7, 0.08, 0.12), stripe)
        site.box((0.05, 0.84 * side, 0.6), (0.66, 0.03, 0.38), WHITE)
        write(site.at(0.05, 0.835 * side, 90 + 90 * side), number, 0.6, 0.24, DARK)
    for x, side in product((-1.25, 1.28), (-1, 1)):
        wheel(site.at(x, 0.81 * side), 0.66, 0.26, "#d9b64a")
        site.box((x, 0.85 * side, 0.73), (0.92, 0.18, 0.12), color)
        site.box((x - 0.44, 0.82 * side, 0.34), (0.02, 0.28, 0.44), TAIL_LAMP, Material.FABRIC)


def rally_car(plan: Plan) -> Vehicle:
    body: list[Placed] = []
    hatchback(Site(body), "#1f56c4", "#ffd23a", "23")
    return Vehicle("Rally car", _level(plan), tuple(body), top_speed=21, grip=7, acceleration=4.5, drift=38)
