"""The vehicles that a freestyle pilot can chase. Each is built with its nose towards +x."""

import math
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


def pickup(plan: Plan) -> Vehicle:
    """A joyrider's, with a roll bar and a row of lamps."""
    body: list[Placed] = []
    site, color = Site(body), "#f0641e"
    site.box((0, 0, 0.72), (4.7, 1.8, 0.5), color)
    site.box((1.55, 0, 1.02), (1.5, 1.74, 0.22), color, PAINT, (0, 4, 0))
    site.box((1.55, 0, 1.03), (1.3, 0.8, 0.23), DARK, PAINT, (0, 4, 0))
    site.box((-0.02, 0, 1.3), (1.3, 1.58, 0.66), GLASS, Material.GLASS)
    site.box((0.62, 0, 1.2), (0.72, 1.56, 0.5), GLASS, Material.GLASS, (0, 50, 0))
    site.box((-0.02, 0, 1.66), (1.42, 1.64, 0.07), WHITE)
    site.box((-1.5, 0, 0.97), (1.6, 1.62, 0.02), DARK)
    site.box((-2.32, 0, 1.08), (0.07, 1.8, 0.26), color)
    site.box((2.35, 0, 0.85), (0.04, 1.0, 0.26), DARK)
    site.box((-0.85, 0, 1.8), (0.08, 1.5, 0.08), DARK)
    site.add(Kind.CYLINDER, (-1.6, 0.2, 1.1), (0.75, 0.26), DARK)
    for y in (-0.51, -0.17, 0.17, 0.51):
        site.add(Kind.CYLINDER, (-0.8, y, 1.93), (0.2, 0.1), HEADLAMP, GLOW, (0, 90, 0))
    for side in (-1, 1):
        site.box((2.38 * side, 0, 0.52), (0.16, 1.86, 0.16), STEEL, Material.METAL)
        site.box((-1.5, 0.865 * side, 1.08), (1.66, 0.07, 0.26), color)
        site.box((-0.6, 0.78 * side, 1.3), (0.2, 0.07, 0.68), color)
        site.box((0.8, 0.78 * side, 1.34), (0.76, 0.07, 0.08), color, PAINT, (0, 50, 0))
        site.box((-0.85, 0.72 * side, 1.4), (0.08, 0.08, 0.85), DARK)
        site.box((-1.4, 0.72 * side, 1.42), (1.3, 0.07, 0.07), DARK, PAINT, (0, -34, 0))
        site.box((0, 0.9 * side, 0.86), (4.6, 0.02, 0.1), WHITE)
        site.box((2.35, 0.7 * side, 0.86), (0.04, 0.3, 0.2), HEADLAMP, GLOW)
        site.box((-2.35, 0.78 * side, 0.95), (0.04, 0.2, 0.34), TAIL_LAMP, GLOW)
    for x, side in product((-1.4, 1.5), (-1, 1)):
        wheel(site.at(x, 0.84 * side), 0.8, 0.32, WHITE)
        site.box((x, 0.92 * side, 0.88), (1.06, 0.2, 0.1), DARK)
    return Vehicle("Joyrider", _level(plan), tuple(body), top_speed=17, grip=6, acceleration=4, drift=32)


def lorry(plan: Plan) -> Vehicle:
    """A rigid one with a twenty-foot container. Its ribs are pieces, since grain would slide as it moves."""
    body: list[Placed] = []
    site, cab, load = Site(body), "#f2c230", "#c0372f"
    site.box((0, 0, 0.95), (8.2, 1.9, 0.3), DARK)
    site.box((3.25, 0, 1.9), (1.9, 2.36, 2.3), cab)
    site.box((3.6, 0, 2.4), (1.24, 2.4, 0.8), GLASS, Material.GLASS)
    site.box((3.1, 0, 3.15), (1.5, 2.1, 0.5), cab, PAINT, (0, 18, 0))
    site.box((4.2, 0, 1.35), (0.05, 1.4, 0.7), DARK)
    site.box((4.2, 0, 0.65), (0.2, 2.4, 0.35), STEEL, Material.METAL)
    site.add(Kind.CYLINDER, (2.15, -0.9, 2.4), (0.18, 2.6), STEEL, Material.METAL)
    site.box((-1.1, 0, 2.4), (6.0, 2.32, 2.55), load)
    for n in range(13):
        site.box((0.492 * n - 4.05, 0, 2.4), (0.16, 2.42, 2.59), "#a82f29")
    for y in (-0.75, -0.25, 0.25, 0.75):
        site.box((-4.15, y, 2.4), (0.05, 0.05, 2.4), STEEL, Material.METAL)
    site.box((-4.15, 0, 0.7), (0.1, 2.3, 0.24), cab)
    for side in (-1, 1):
        site.box((4.21, 0.92 * side, 1.05), (0.04, 0.36, 0.2), HEADLAMP, GLOW)
        site.box((-4.2, 0.9 * side, 0.7), (0.04, 0.4, 0.16), TAIL_LAMP, GLOW)
        site.box((3.9, 1.33 * side, 2.4), (0.08, 0.2, 0.45), DARK)
        site.add(Kind.CYLINDER, (1.2, 0.9 * side, 0.7), (0.6, 1.4), STEEL, Material.METAL, (0, 90, 0))
        write(site.at(-1.1, 1.2 * side, 90 + 90 * side), "APEX", 2.5, 1.0, WHITE)
        for x in (-3.1, -1.9, 3.1):
            wheel(site.at(x, 1.02 * side), 1.04, 0.4, STEEL)
    return Vehicle("Lorry", _level(plan), tuple(body), top_speed=14, grip=3, acceleration=1.6, bank=-1.5)


def pilot_boat(plan: Plan, water: float) -> Vehicle:
    """A launch with a wheelhouse. Its bow is two wedges, and its keel is under the water."""
    body: list[Placed] = []
    site, hull, house = Site(body), "#1d3450", "#ff6a1f"
    for z, tall, beam, color in ((0.15, 0.9, 2.5, hull), (0.66, 0.16, 2.7, WHITE)):
        site.box((-0.9, 0, z), (5.4, beam, tall), color)
        for side in (-1, 1):
            flank = site.at(3.0, side * beam / 4, -side * math.degrees(math.atan2(beam / 2, 2.4)))
            flank.box((-0.28, -side * 0.45, z - 0.004 * side), (2.16, 0.9, tall - 0.02), color)
            flank.box((0, -side * 0.12, z - 0.002 * side), (math.hypot(2.4, beam / 2), 0.24, tall - 0.04), color)
        site.box((2.9, 0, z - 0.01), (1.9, 0.36, tall - 0.02), color)
    site.box((-2.4, 0, 0.75), (2.0, 2.1, 0.02), "#8a6a48")
    site.box((0.2, 0, 1.1), (2.7, 1.9, 0.75), house)
    site.box((0.1, 0, 1.75), (2.3, 1.8, 0.6), GLASS, Material.GLASS)
    site.box((0, 0, 2.1), (2.7, 2.0, 0.1), house)
    site.box((-0.5, 0, 2.7), (0.08, 0.08, 1.2), WHITE)
    site.box((-0.3, 0, 2.35), (0.14, 1.1, 0.12), WHITE)
    site.add(Kind.SPHERE, (-0.5, 0, 3.35), (0.16,), HEADLAMP, GLOW)
    for side in (-1, 1):
        site.box((-3.75, 0.5 * side, 0.6), (0.55, 0.4, 0.8), DARK)
        site.box((-2.4, 1.25 * side, 1.25), (2.2, 0.05, 0.05), STEEL, Material.METAL)
        write(site.at(-0.6, 1.24 * side, 90 + 90 * side), "PILOT", 0.33, 0.34, WHITE)
        for x in (-3.5, -1.3):
            site.box((x, 1.25 * side, 1.0), (0.05, 0.05, 0.5), STEEL, Material.METAL)
        for x in (-1.0, 1.2):
            site.box((x, 0.88 * side, 1.75), (0.16, 0.1, 0.6), house)
    return Vehicle(
        "Pilot boat", _level(plan, water), tuple(body), top_speed=19, grip=4.5, acceleration=2.5, drift=10, bank=9
    )
