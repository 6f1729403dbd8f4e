"""Building off the ground: members between two points, railings, and whole things lifted onto a slope or a deck."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from dronesim.course.convex import Material
from dronesim.course.objects import Kind, Placed
from dronesim.maths import Vector
from tools.maps.site import Site


@contextmanager
def raised(site: Site, height: float) -> Iterator[Site]:
    """What is built on the site that this gives stands `height` higher."""
    built: list[Placed] = []
    yield Site(built, site.x, site.y, site.yaw)
    for placed in built:
        x, y, z = placed.position
        site.objects.append(replace(placed, position=(x, y, round(z + height, 3))))


def member(
    site: Site, start: Vector, end: Vector, section: tuple[float, ...], color: str, material: Material = Material.WOOD
) -> None:
    """`section` is a diameter, or a depth and a width."""
    x, y, z = (b - a for a, b in zip(start, end, strict=True))
    middle = start[0] + x / 2, start[1] + y / 2, start[2] + z / 2
    turn = 0, math.degrees(math.atan2(math.hypot(x, y), z)), math.degrees(math.atan2(y, x))
    kind = Kind.CYLINDER if len(section) == 1 else Kind.BOX
    site.add(kind, middle, (*section, math.hypot(x, y, z)), color, material, turn)


def railing(site: Site, start: Vector, end: Vector, bays: int, thick: float, color: str, material: Material) -> None:
    """From foot to foot."""
    for n in range(bays + 1):
        x, y, z = (a + (b - a) * n / bays for a, b in zip(start, end, strict=True))
        site.box((x, y, z + 0.5), (1.2 * thick, 1.2 * thick, 1.0), color, material)
    for up in (0.55, 1.0):
        member(site, (*start[:2], start[2] + up), (*end[:2], end[2] + up), (thick, thick), color, material)
