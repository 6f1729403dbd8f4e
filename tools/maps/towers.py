"""What gives the factory its skyline: a chimney, silos with their conveyor, a gasholder and two towers."""

import math
from itertools import pairwise, product

from dronesim.course.convex import Material
from dronesim.course.maps import DecalKind
from dronesim.course.objects import Kind
from tools.maps import ruins
from tools.maps.carpentry import member
from tools.maps.ruins import (
    BRICK,
    CONCRETE,
    DARK_BRICK,
    GREY,
    IRON,
    OCHRE,
    OXIDE,
    PAINT,
    PALE,
    RED_BRICK,
    RUST,
    SHEET,
    TEAL,
    ZINC,
    Span,
    Works,
    beam,
    shell,
    wall,
)

SILO_TOP, GALLERY = 23.0, 2.6  # The conveyor's gallery is this wide and tall inside.


def chimney(site: Works) -> None:
    """Open from its top to a furnace chamber, which has a way out on every side."""
    half, plinth = 5.0, 9.0
    for yaw in (0, 90, 180, 270):
        face = site.at(0, 0, yaw).at(0, -half)
        wall(face, Span(0.3 - half, half + 0.3, 0, plinth), 0.6, DARK_BRICK, BRICK, Span(-2.4, 2.4, 0, 5.6))
        face.box((0, 0, 5.9), (5.8, 0.8, 0.62), PALE, CONCRETE)
        face.at(0, -0.3).graffiti(0, 7.6, 5.2, ("DIVE", "SEND", "RIP", "BANDO")[yaw // 90])
        face.at(0, -0.3).tags(3.8, 1.5, 2.6)
    ruins.slab(site, Span(-5.7, 5.7, -5.7, 5.7), plinth + 0.5, 0.5, PALE, Span(-2.6, 2.6, -2.6, 2.6))
    for yaw in (45, 135, 225, 315):
        site.at(0, 0, yaw).box((3.3, 0, plinth + 0.24), (1.3, 2.6, 0.5), PALE, CONCRETE)
    profile = [(2.6 - 0.1 * n, plinth + 0.5 + 5.5 * n) for n in range(8)]
    shell(site, profile[:6], 12, 0.5, RED_BRICK, BRICK, {(2, 9), (2, 3)})
    shell(site, profile[5:7], 12, 0.5, "#ddd5c4", BRICK)
    shell(site, profile[6:], 12, 0.5, "#6b4238", BRICK)
    shell(site, [(1.9, 48), (1.9, 49.2)], 12, 0.85, "#4a3a36", BRICK, {(0, 7)})
    for radius, z in profile[1:7:2]:
        shell(site, [(radius + 0.45, z - 0.15), (radius + 0.45, z + 0.15)], 12, 0.14, IRON, RUST)
    site.add(Kind.SPHERE, (2.3, 0, 49.4), (0.5,), "#ff3b30", Material.GLOW)
    ruins.brazier(site.at(3.6, 3.6))
    site.name_gap("Father Christmas", (0, 0, 45), (3.9, 3.9), 0, 90, drone="longrange-7", round=True)
    site.name_gap("Flue jab", (0, -2.6, 23.25), (1.1, 5.5), 90)
    site.name_gap("Out of the fire", (0, -half, 2.8), (4.8, 5.6), 90, drone="longrange-7")


def silos(site: Works) -> None:
    """Three along x: two on legs under a head house, and the westernmost hollow, with a hole at its foot."""
    for x in (0, -8.7):
        silo = site.at(x, 0)
        for low, high in pairwise((7, 15, SILO_TOP)):
            silo.add(Kind.CYLINDER, (0, 0, (low + high) / 2), (8, high - low), site.faded(PALE), CONCRETE)
        for z in (7, 15):
            silo.add(Kind.CYLINDER, (0, 0, z), (8.16, 0.4), GREY, CONCRETE)
        silo.add(Kind.CONE, (0, 0, 5.1), (7, 3.4), OXIDE, RUST, (180, 0, 0))
        for leg_x, leg_y in product((-2.5, 2.5), repeat=2):
            silo.box((leg_x, leg_y, 3.4), (0.7, 0.7, 6.8), GREY, CONCRETE)
    hollow = site.at(-18.3, 0)
    holes = {(0, side) for side in (2, 3, 4, 8, 9, 10)}
    shell(hollow, [(3.7, z) for z in (0, 5, 11, 17, SILO_TOP)], 12, 0.3, PALE, CONCRETE, holes)
    house = site.at(-4.35, 0)
    house.box((0, 0, SILO_TOP + 0.1), (17, 4.4, 0.2), GREY, CONCRETE)
    house.roof((17.6, 5.2), SILO_TOP + 3.2, 22, OXIDE, SHEET)
    for yaw in (0, 180):
        side = house.at(0, 0, yaw).at(0, -2.1)
        windows = [Span(x, x + 1.6, SILO_TOP + 1.3, SILO_TOP + 2.5) for x in (-7, 5.4)]
        wall(side, Span(-8.5, 8.5, SILO_TOP + 0.2, SILO_TOP + 3.4), 0.12, TEAL, SHEET, *windows)
        side.at(0, -0.06).decal(DecalKind.SIGN, 0, SILO_TOP + 1.7, (8.5, 2), ("#e8dcc0", "#8c3a2c"), "ORION")
    site.name_gap("Thin ice", (-4.35, 0, 11), (0.7, 7.6), 90, framed=2)
    site.name_gap("Grain of doubt", (-13.5, 0, 11), (1.6, 7.6), 90, drone="longrange-7", framed=2)
    site.name_gap("Hopper popper", (0, 0, 1.7), (4.3, 3.4), 90, drone="longrange-7", framed=2)
    hollow.name_gap("Down the hatch", (0, 0, 20), (7.4, 7.4), 0, 90, drone="longrange-7", round=True)
    conveyor(site.at(4.15, 0), 36, SILO_TOP + 0.2, 3.0)


def conveyor(site: Works, run: float, top: float, foot: float) -> None:
    """A covered belt that slopes down towards +x, with some of its cladding gone."""
    slope, bays = math.atan2(top - foot, run), 8
    turn, length = (0, math.degrees(slope), 0), math.hypot(run, top - foot) / bays

    def at(along: float, y: float, up: float) -> tuple[float, float, float]:
        return run * along / bays + up * math.sin(slope), y, top + (foot - top) * along / bays + up * math.cos(slope)

    for bay in range(bays):
        site.box(at(bay + 0.5, 0, -0.1), (length, GALLERY + 0.2, 0.2), IRON, RUST, turn)
        if bay not in (2, 5):
            site.box(at(bay + 0.5, 0, GALLERY + 0.04), (length, GALLERY + 0.4, 0.08), site.faded(OXIDE), SHEET, turn)
        for side in (-1, 1):
            y = side * (GALLERY / 2 + 0.04)
            beam(site, at(bay + 1, y, 0), at(bay + 1, y, GALLERY), 0.16, IRON)
            if (bay + side) % 3 and bay != 5:
                site.box(at(bay + 0.5, y, GALLERY / 2), (length, 0.08, GALLERY), site.faded(ZINC, 0.1), SHEET, turn)
            else:
                beam(site, at(bay, y, 0), at(bay + 1, y, GALLERY), 0.1, IRON)
    for y in (-GALLERY / 2, GALLERY / 2):
        beam(site, at(0, y, GALLERY - 0.05), at(bays, y, GALLERY - 0.05), 0.14, IRON)
    for bay in (3, 5.5, 7.9):
        x, _, z = at(bay, 0, -0.2)
        spread = 1.3 + 0.12 * z
        for side in (-1, 1):
            beam(site, (x, side * spread, 0), (x, side * 1.3, z), 0.3)
            if z > 6:
                beam(site, (x, side * (spread + 1.3) / 2, z / 2), (x, -side * 1.3, z), 0.13)
        if z > 6:
            beam(site, (x, -(spread + 1.3) / 2, z / 2), (x, (spread + 1.3) / 2, z / 2), 0.18)
    site.name_gap(
        "Belt and braces", at(3.5, 0, GALLERY / 2), (GALLERY, GALLERY), 0, round(turn[1], 1), drone="longrange-7"
    )


def gasholder(site: Works) -> None:
    """Its frame, round a tank that has lost its bell and two of its sides."""
    radius, sides, tiers = 14.0, 12, (7.0, 14.0, 21.0)
    half = radius * math.tan(math.pi / sides)
    shell(site, [(radius - 0.9, 0), (radius - 0.9, 3.2)], sides, 0.15, TEAL, RUST, {(0, 2), (0, 6)})
    for n in range(sides):
        face = site.at(0, 0, 360 * n / sides).at(radius, 0)
        face.add(Kind.CYLINDER, (0, half, 10.8), (0.75, 21.6), OXIDE, RUST)
        face.add(Kind.CONE, (0, half, 22.2), (1.1, 1.2), IRON, RUST)
        for z in tiers:
            face.box((0, 0, z), (0.25, 2 * half, 0.7), IRON, RUST)
        for (tier, (low, high)), way in product(enumerate(pairwise(tiers)), (-1, 1)):
            if (n + tier) % 3:
                beam(face, (0.05 * way, way * half, low), (0.05 * way, -way * half, high), 0.09, IRON)
        if n in (1, 3, 4, 5, 8, 10):
            face.at(-0.75, 0, 90).graffiti(0, 1.6, 5.6)
    site.at(1, -2, 30).puddle(15)
    for x, y, height in ((-5, -8, 8), (7, -5, 6)):
        ruins.sapling(site.at(x, y), height)
    site.name_gap("Gas money", (-radius, 0, 10.5), (2 * half - 0.75, 6.3), drone="longrange-7")
    site.name_gap("Full tank", (0, 0, 21), (2 * radius, 2 * radius), 0, 90, drone="longrange-7", round=True)


def water_tower(site: Works) -> None:
    storeys = ((0.0, 4.0), (7.0, 3.4), (14.0, 2.8), (21.0, 2.2))  # Height and half-width.
    for face in (site.at(0, 0, yaw) for yaw in (0, 90, 180, 270)):
        beam(face, (4, 4, 0), (2.2, 2.2, 21), 0.34, IRON)
        for (low, wide), (high, narrow) in pairwise(storeys):
            beam(face, (narrow, -narrow, high), (narrow, narrow, high), 0.22, IRON)
            for way in (-1, 1) if low != 7 else ():
                beam(face, (wide, way * wide, low), (narrow, -way * narrow, high), 0.09, OXIDE)
    site.add(Kind.CYLINDER, (0, 0, 21.1), (8.6, 0.2), IRON, RUST)
    site.add(Kind.CYLINDER, (0, 0, 23.7), (7, 5), "#d9d2bf", PAINT)
    site.add(Kind.CYLINDER, (0, 0, 24), (7.06, 1.4), "#b8392c", PAINT)
    site.add(Kind.CONE, (0, 0, 27.2), (7.8, 2), OXIDE, RUST)
    ruins.pipe(site, [(1.6, 1.6, 0), (1.6, 1.6, 21)], 0.4, OCHRE)
    site.name_gap("Water under the bridge", (3.1, 0, 10.5), (5.8, 6.8), drone="longrange-7", framed=2)


def cooling_tower(site: Works) -> None:
    """A hyperboloid on raking legs."""
    sides, foot = 20, 5.0
    profile = [(9 * math.hypot(1, (z - 35) / 24), z) for z in (foot, 11, 17, 23, 29, 35, 41, 46)]
    shell(site, profile, sides, 0.35, PALE, CONCRETE, {(2, 14), (4, 17), (5, 17), (6, 11), (6, 12), (5, 12)})
    radius = profile[0][0] + 0.2
    half = radius * math.tan(math.pi / sides)
    for n, way in product(range(sides), (-1, 1)):
        member(
            site.at(0, 0, 360 * n / sides),
            (radius + 1.6, way * half * 1.1, -0.2),
            (radius, 0, foot + 0.1),
            (0.45, 0.45),
            GREY,
            CONCRETE,
        )
    site.puddle(22)
    site.name_gap("Cool runnings", (0, 0, 35), (18, 18), 0, 90, drone="longrange-7", round=True)
    site.at(0, 0, 252).name_gap("Letting off steam", (10.83, 0, 20), (3.2, 6.1), 0, -11, drone="longrange-7")
