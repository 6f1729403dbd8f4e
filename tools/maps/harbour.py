"""The things that stand in a port: containers, cranes, a ship, lorries and lamps."""

import math
import random
from itertools import product

from dronesim.course.convex import Material
from dronesim.course.objects import Kind
from dronesim.maths import Vector
from tools.maps.lettering import write
from tools.maps.site import DARK, GLASS, STEEL, WHITE, Site

LONG, WIDE, HIGH = 12.19, 2.44, 2.59  # A 40-foot ISO container.
RUST, TEAL, NAVY, OCHRE, CREAM, RED, SKY = "#b5502e", "#1f8a8c", "#27507f", "#e0a52e", "#ddd5c2", "#c0372f", "#5b9cc4"
CARGO_COLORS = (RUST, RUST, TEAL, TEAL, NAVY, NAVY, OCHRE, CREAM, RED, SKY)
SHIPPING_LINES = {TEAL: "KITE", NAVY: "VELA", OCHRE: "LYNX", RED: "APEX", CREAM: "VELA"}
CRANE_COLOR, YELLOW, LAMP = "#d8482b", "#f2c230", "#ffe2a8"
DECK = 6.0  # The ship's, above the quay.
BOOM = 32.0


def darker(color: str, share: float) -> str:
    return "#" + bytes(round(share * level) for level in bytes.fromhex(color[1:])).hex()


def strut(site: Site, start: Vector, end: Vector, thick: float, color: str) -> None:
    x, y, z = (b - a for a, b in zip(start, end, strict=True))
    centre = (start[0] + x / 2, start[1] + y / 2, start[2] + z / 2)
    turn = (0, math.degrees(math.atan2(math.hypot(x, y), z)), math.degrees(math.atan2(y, x)))
    site.box(centre, (thick, thick, math.hypot(x, y, z)), color, Material.PAINT, turn)


def container(site: Site, floor: float, color: str, framed: bool = True) -> None:
    """Along x."""
    site.box((0, 0, floor + HIGH / 2 + 0.07), (LONG - 0.1, WIDE - 0.08, HIGH - 0.18), color, Material.CONTAINER)
    site.box((0, 0, floor + 0.08), (LONG - 0.04, WIDE - 0.02, 0.16), darker(color, 0.5))
    for end in (-1, 1) if framed else ():
        site.box((end * (LONG / 2 - 0.16), 0, floor + HIGH / 2), (0.16, WIDE + 0.02, HIGH), darker(color, 0.72))


def door_bars(site: Site, floor: float, end: int) -> None:
    for y in (-0.42, 0.42):
        site.box((end * (LONG / 2 - 0.03), y, floor + HIGH / 2), (0.05, 0.05, HIGH - 0.2), STEEL, Material.METAL)


def brand(site: Site, floor: float, color: str, side: int) -> None:
    if color in SHIPPING_LINES:
        wall = site.at(0, side * (WIDE / 2 - 0.04), 90 + 90 * side).at(-2.2, 0)
        write(wall, SHIPPING_LINES[color], floor + 1.4, 1.05, NAVY if color in (OCHRE, CREAM) else WHITE)


def open_container(site: Site, floor: float, color: str) -> None:
    """A tunnel along x, with a strip light."""
    site.box((0, 0, floor + 0.07), (LONG, WIDE - 0.1, 0.14), "#8a6a48", Material.PLANKS)
    site.box((0, 0, floor + HIGH - 0.04), (LONG, WIDE - 0.1, 0.06), color, Material.CONTAINER)
    site.box((0, 0, floor + HIGH - 0.08), (LONG - 1, 0.08, 0.03), LAMP, Material.GLOW)
    for side in (-1, 1):
        site.box((0, side * (WIDE / 2 - 0.07), floor + HIGH / 2), (LONG, 0.06, HIGH), color, Material.CONTAINER)
        site.box((side * LONG / 2, 0, floor + HIGH - 0.05), (0.18, WIDE + 0.04, 0.14), YELLOW)
        brand(site, floor, color, side)
        for end in (-1, 1):
            site.box((end * LONG / 2, side * (WIDE / 2 - 0.05), floor + HIGH / 2), (0.16, 0.12, HIGH), YELLOW)


def crane(site: Site, number: int, raised: bool) -> None:
    """A ship-to-shore gantry on rails 18 m apart, with its boom towards +y."""
    _portal(site)
    write(site.at(0, -9.6), str(number), BOOM - 2, 1.1, WHITE)
    write(site.at(-8.55, 0, -90), f"APEX {number}", 13.5, 1.0, WHITE)
    lift = math.radians(76 if raised else 0)

    def out(x: float, reach: float) -> Vector:
        return x, 10 + reach * math.cos(lift), BOOM + reach * math.sin(lift)

    for x in (-2.4, 2.4):
        site.box((x, -8, BOOM), (1.0, 36, 2.0), WHITE)
        for n in range(4):
            color = WHITE if n % 2 == 0 else CRANE_COLOR
            site.box(out(x, 4.5 + 9 * n), (1.0, 9, 2.0), color, Material.PAINT, (math.degrees(lift), 0, 0))
        apex = (x / 2, 8, BOOM + 17)
        strut(site, (8 * x / 2.4, 9, BOOM - 1.5), apex, 0.9, CRANE_COLOR)
        strut(site, (x, -9, BOOM), apex, 0.6, CRANE_COLOR)
        for anchor in (out(x, 17), out(x, 33), (x, -25, BOOM + 1)):
            strut(site, anchor, apex, 0.22, WHITE)
    for spot in (out(0, 12), out(0, 24), out(0, 35), (0, -25, BOOM), (0, 8, BOOM + 17)):
        site.box(spot, (4, 0.9, 0.9), CRANE_COLOR)
    site.add(Kind.SPHERE, (0, 8, BOOM + 17.8), (0.7,), "#ff3b30", Material.GLOW)
    site.box((0, -14, BOOM + 3.2), (8, 11, 4.4), WHITE, Material.CORRUGATED)
    site.box((0, -14, BOOM + 5.5), (8.4, 11.4, 0.3), CRANE_COLOR)
    site.box((0, 0, BOOM - 1.3), (6, 4.5, 0.6), DARK)
    site.box((4, 3, BOOM - 3), (2.2, 3, 2.6), WHITE)
    site.box((4, 3.3, BOOM - 3), (2.3, 2.6, 1.3), GLASS, Material.GLASS)


def _portal(site: Site) -> None:
    for x, y in product((-8, 8), (-9, 9)):
        site.box((x, y, BOOM / 2 + 0.3), (1.4, 1.4, BOOM - 2.6), CRANE_COLOR)
        site.box((x, y, 1.1), (5, 1.1, 1.0), YELLOW, Material.HAZARD)
        site.box((x, y, 0.32), (4.5, 0.7, 0.64), DARK)
    for side in (-1, 1):
        x, y = 8 * side, 9 * side
        site.box((0, y, 3.6), (16, 1.2, 1.6), CRANE_COLOR)
        site.box((0, y, BOOM - 2), (16, 1.2, 1.8), CRANE_COLOR)
        site.box((x, 0, 13.5), (1.1, 18, 1.8), CRANE_COLOR)
        site.box((x, 0, BOOM - 2), (1.0, 18, 1.2), CRANE_COLOR)
        site.box((x, 0, 12.55), (0.5, 2.0, 0.12), LAMP, Material.GLOW)
        for end in (-9, 9):
            strut(site, (x, 0, 14), (x, end, BOOM - 2.5), 0.7, CRANE_COLOR)


def spreader(site: Site, z: float) -> None:
    """What a crane grips a container's roof with, on its ropes."""
    site.box((0, 0, z + 0.45), (LONG - 0.4, 1.1, 0.5), YELLOW)
    site.box((0, 0, z + 1.0), (5, 1.8, 0.7), DARK)
    for end in (-1, 1):
        site.box((end * (LONG / 2 - 0.3), 0, z + 0.22), (0.5, WIDE, 0.44), YELLOW)
        for y in (-0.7, 0.7):
            strut(site, (2.2 * end, y, z + 1), (2.6 * end, 2 * y, BOOM - 1.4), 0.07, DARK)


def _hull_layer(site: Site, low: float, high: float, bow: float, beam: float, color: str) -> None:
    """The bow, towards -x, is a taper and then a right angle. The tops differ a little so that none flickers."""
    z, tall, shoulder = (low + high) / 2, high - low, bow + 5
    site.box((6, 0, z), (88 + beam, beam, tall), color)
    start = -38 - beam / 2
    run, inward = start - shoulder, beam / 2 - 5
    site.box((shoulder + run / 2, 0, z - 0.01), (run, 10, tall), color)
    site.box((shoulder, 0, z - 0.02), (5 * math.sqrt(2), 5 * math.sqrt(2), tall), color, Material.PAINT, (0, 0, 45))
    for side in (-1, 1):
        flank = site.at(shoulder + run / 2, side * (5 + inward / 2), side * math.degrees(math.atan2(inward, run)))
        flank.box((0, -side * 3.5, z - 0.035 - 0.005 * side), (math.hypot(run, inward), 7, tall), color)


def ship(site: Site, water: float, chance: random.Random) -> None:
    """A feeder, 135 m by 24, with two bays left empty to fly across."""
    _hull_layer(site, water - 1, -0.6, -71, 23.8, "#a8352c")
    _hull_layer(site, -0.7, DECK - 0.9, -72, 24, "#1d3450")
    _hull_layer(site, DECK - 1, DECK - 0.1, -73, 24.3, CREAM)
    _hull_layer(site, DECK - 0.2, DECK, -72.4, 23.6, "#7d4034")
    for side in (-1, 1):
        write(site.at(-6, 12 * side, 90 + 90 * side), "VELA LINE", 2.6, 2.8, WHITE)
    for x, tiers in ((-42, 3), (-29, 0), (-16, 4), (-3, 4), (10, 2), (23, 4), (36, 0)):
        site.box((x, 0, DECK + 0.3), (12.4, 21, 0.6), "#5c6a6e", Material.RUST)
        _deck_cargo(site.at(x, 0), tiers, chance)
    _bridge(site.at(52, 0))
    strut(site, (-67, 0, DECK), (-67, 0, DECK + 11), 0.4, WHITE)
    site.box((-67, 0, DECK + 8.5), (0.2, 3.4, 0.2), WHITE)
    for y in (-3, 3):
        site.add(Kind.CYLINDER, (-63, y, DECK + 0.7), (1.4, 2), DARK, Material.METAL, (90, 0, 0))


def _deck_cargo(site: Site, tiers: int, chance: random.Random) -> None:
    for row in range(8 if tiers else 0):
        for tier in range(tiers - (chance.random() < 0.35)):
            z = DECK + 0.6 + (tier + 0.5) * HIGH
            site.box(
                (0, 2.55 * (row - 3.5), z), (LONG, WIDE, HIGH - 0.07), chance.choice(CARGO_COLORS), Material.CONTAINER
            )


def _bridge(site: Site) -> None:
    site.box((0, 0, DECK + 7.5), (10, 18, 15), WHITE)
    for floor in range(1, 6):
        site.box((0, 0, DECK + 2.8 * floor - 2.6), (11, 20, 0.15), CREAM)
        for y in (-6, -2, 2, 6):
            site.box((0, y, DECK + 2.8 * floor - 1), (10.1, 1.6, 0.8), GLASS, Material.GLASS)
        site.box((0, 0, DECK + 2.8 * floor - 1), (4, 18.1, 0.8), GLASS, Material.GLASS)
    site.box((-1, 0, DECK + 15.5), (8, 25, 1.1), WHITE)
    site.box((-1, 0, DECK + 16.7), (7, 19, 1.4), GLASS, Material.GLASS)
    site.box((-1, 0, DECK + 17.6), (8, 20, 0.4), WHITE)
    strut(site, (-1, 0, DECK + 17.6), (-1, 0, DECK + 25), 0.35, WHITE)
    site.box((-1, 0, DECK + 22), (0.3, 5, 0.3), WHITE)
    site.box((7, 0, DECK + 10), (4, 5, 20), NAVY)
    site.box((7, 0, DECK + 18), (4.1, 5.1, 1.6), OCHRE)
    site.add(Kind.CYLINDER, (7, -8, DECK + 2.4), (2.4, 6), "#ff6a1f", Material.PAINT, (0, 105, 0))


def lorry(site: Site, color: str, load: str | None) -> None:
    """It faces +x."""
    site.box((0.6, 0, 1.05), (14.4, 2.2, 0.3), DARK)
    site.box((7.6, 0, 1.9), (2.1, 2.4, 2.5), color)
    site.box((7.95, 0, 2.45), (1.46, 2.44, 0.8), GLASS, Material.GLASS)
    for x in (-5, -3.8, 4.4, 7.5):
        site.add(Kind.CYLINDER, (x, 0, 0.52), (1.04, 2.5), DARK, Material.PAINT, (90, 0, 0))
    if load:
        container(site, 1.2, load)


def light_mast(site: Site) -> None:
    site.add(Kind.CYLINDER, (0, 0, 0.5), (1.5, 1), YELLOW, Material.CONCRETE)
    site.pole(0, 0, 0.45, 26)
    site.add(Kind.CYLINDER, (0, 0, 26.2), (3.4, 0.4), DARK)
    site.add(Kind.CYLINDER, (0, 0, 25.8), (3.0, 0.4), LAMP, Material.GLOW)


def lighthouse(site: Site) -> None:
    for n in range(4):
        site.add(Kind.CYLINDER, (0, 0, 2.5 + 5 * n), (6 - 0.5 * n, 5), RED if n % 2 else WHITE)
    site.add(Kind.CYLINDER, (0, 0, 21.2), (3, 2.4), LAMP, Material.GLOW)
    site.add(Kind.CONE, (0, 0, 23.6), (5, 2.4), DARK)
