"""A container port at golden hour. The quay runs along x, with the sea to the north."""

import math
import random
from itertools import product

import numpy as np

from dronesim.course.convex import Material
from dronesim.course.gaps import Gap
from dronesim.course.maps import Ground, Lamp, Light, Map, Start, Wind
from dronesim.course.objects import Kind, Placed
from dronesim.course.terrain import Relief
from tools.maps import harbour
from tools.maps.harbour import CARGO_COLORS, CREAM, HIGH, LAMP, NAVY, OCHRE, RED, RUST, SKY, TEAL, YELLOW
from tools.maps.lettering import write
from tools.maps.site import DARK, STEEL, TIMBER, WHITE, Site
from tools.maps.vehicles import lorry, pilot_boat

QUAY_EDGE, WATER, SEA_BED, CELL = 45.0, -2.2, -2.35, 5.0
CRANE_LINE = 31.0
BAYS = (-64.6, -51.8, -39.0, -19.0, -6.2, 6.6, 19.4)  # A cross lane is left at x = -29.
# Each block's middle in y, and how high each bay is stacked. The lanes between are at y = -16 and -34.
BLOCKS = ((-8.5, (2, 3, 3, 3, 2, 2, 1)), (-25.0, (2, 3, 4, 4, 3, 3, 2)), (-43.0, (1, 2, 3, 3, 4, 3, 2)))
CONCRETE, LINE = "#b5ada0", "#e9e4d6"
FAIRWAY = (
    *((-70, 82), (-20, 78), (40, 78), (84, 80), (104, 58), (130, 60), (132, 96), (84, 104)),
    *((46, 122), (0, 100), (-36, 112), (-84, 138), (-126, 110), (-124, 60), (-96, 58)),
)
HAULAGE = (
    *(
        (-60, 15.5),
        (-20, 15.5),
        (16, 15.5),
        (38, 15.5),
        (39, -3),
        (32, -16),
        (33, -34),
        (10, -34),
        (-30, -34),
        (-66, -34),
    ),
    *((-83, -34), (-83, -12), (-83, 15.5)),
)
SHED_X, SHED_Y = 63.0, -30.0
SHED_LENGTH, SHED_WIDTH, SHED_EAVES, SHED_PITCH = 42.0, 28.0, 9.0, 10.0


def paint(site: Site, length: float, width: float, color: str) -> None:
    site.paving(length, width, color, Material.CONCRETE, 0.012)


def block(site: Site, tiers: tuple[int, ...], chance: random.Random) -> None:
    """Four rows. The outer two wall the lanes, so they get the detail and the full height."""
    for (bay, x), row in product(enumerate(BAYS), range(4)):
        side = {0: -1, 3: 1}.get(row, 0)
        for tier in range(tiers[bay] if side else max(1, tiers[bay] + chance.choice((-1, 0, 0, 1)))):
            spot, color = site.at(x + chance.uniform(-0.08, 0.08), 2.55 * (row - 1.5)), chance.choice(CARGO_COLORS)
            harbour.container(spot, tier * HIGH, color, framed=bool(side))
            if bay in (0, 3) and tier < 2:
                harbour.door_bars(spot, tier * HIGH, -1)
            if side and tier < 2 and chance.random() < 0.45:
                harbour.brand(spot, tier * HIGH, color, side)


def yard(site: Site, chance: random.Random) -> None:
    for y, tiers in BLOCKS:
        block(site.at(0, y), tiers, chance)
        for side in (-1, 1):
            paint(site.at(-22.6, y + 5.6 * side), 98, 0.16, YELLOW)
    for x, y, color in ((-51.8, -16.7, OCHRE), (6.6, -34, RED)):  # Laid across the lanes, as bridges.
        harbour.container(site.at(x, y, 90), 3 * HIGH, color)
        harbour.brand(site.at(x, y, 90), 3 * HIGH, color, -1)
    for x, y in product(range(-68, 30, 9), (-16.7, -34)):
        paint(site.at(x, y), 3, 0.16, LINE)
    harbour.open_container(site.at(-6, 8), 0, TEAL)
    for y, colors in ((10.6, (RUST, NAVY)), (5.4, (CREAM,))):
        for tier, color in enumerate(colors):
            harbour.container(site.at(-5.6, y), tier * HIGH, color)
            harbour.door_bars(site.at(-5.6, y), tier * HIGH, -1)
    harbour.container(site.at(-5.8, 8), HIGH, OCHRE)


def quay(site: Site) -> None:
    site.box((0, QUAY_EDGE - 2.75, SEA_BED / 2 + 0.003), (2400, 5.5, -SEA_BED), CONCRETE, Material.CONCRETE)
    site.box((0, QUAY_EDGE - 0.2, 0.12), (420, 0.36, 0.24), YELLOW, Material.HAZARD)
    for x in range(-120, 121, 15):
        site.add(Kind.CYLINDER, (x, QUAY_EDGE - 1.2, 0.3), (0.45, 0.6), DARK)
        site.add(Kind.CYLINDER, (x, QUAY_EDGE - 1.2, 0.66), (0.7, 0.14), DARK)
        site.add(Kind.CYLINDER, (x + 7, QUAY_EDGE + 0.7, -1.2), (1.5, 3), DARK, Material.PAINT, (0, 90, 0))
    for bollard, x, side in ((-90, -66, 53.5), (-75, -62, 52), (75, 61, 47), (90, 62, 50)):
        harbour.strut(site, (bollard, QUAY_EDGE - 1.2, 0.45), (x, side, harbour.DECK - 0.6), 0.09, CREAM)
    for y in (CRANE_LINE - 9, CRANE_LINE + 9):
        site.at(0, y).paving(420, 1.3, "#8d877c", Material.CONCRETE, 0.008)
        site.at(0, y).paving(420, 0.14, DARK, Material.METAL, 0.02)
    for y in (-6.3, -2.1, 2.1, 6.3):
        paint(site.at(0, CRANE_LINE + y), 300, 0.15, YELLOW)
    for y in (1.5, 14.5, 18):
        paint(site.at(0, y), 300, 0.18, LINE)
    for x in range(-96, 100, 4):
        paint(site.at(x, 16.25, 50), 4.3, 0.3, LINE)
    for x, side in product((-56, -26, 22, 52), (-1, 1)):
        paint(site.at(x, 8 + 0.62 * side, -35 * side), 2.3, 0.35, YELLOW)
    for y in range(2, 15, 2):
        paint(site.at(33, y + 0.2), 3.5, 0.9, LINE)


def berth(site: Site, chance: random.Random) -> None:
    harbour.ship(site.at(0, 58.5), WATER, chance)
    for number, (x, raised) in enumerate(((-108, True), (-29, False), (10, False), (88, True)), 1):
        harbour.crane(site.at(x, CRANE_LINE), number, raised)
        harbour.spreader(site.at(x, CRANE_LINE), 6.5 + HIGH if number == 3 else 26.5)
    harbour.open_container(site.at(10, CRANE_LINE), 6.5, RED)
    harbour.lorry(site.at(10, CRANE_LINE + 4.2), WHITE, None)
    harbour.lorry(site.at(-27, CRANE_LINE + 4.2), OCHRE, SKY)
    harbour.lorry(site.at(92, -2, 160), TEAL, RUST)
    for x, y in ((-74, -2), (-46, 19.5), (32, -3), (60, 19.5), (-29, -54), (32, -52), (104, -20)):
        harbour.light_mast(site.at(x, y))


def wall(site: Site, length: float, door: float | None) -> None:
    """Along x, facing -y, with a doorway 7 m by 6 at `door`."""
    half = length / 2
    for low, high in [(-half, half)] if door is None else [(-half, door - 3.5), (door + 3.5, half)]:
        site.box(((low + high) / 2, 0, 0.8), (high - low, 0.4, 1.6), CONCRETE, Material.CONCRETE)
        site.box(((low + high) / 2, 0, 3.8), (high - low, 0.2, 4.4), CREAM, Material.CORRUGATED)
    site.box((0, 0, (SHED_EAVES + 6) / 2), (length, 0.24, SHED_EAVES - 6), TEAL, Material.CORRUGATED)
    if door is not None:
        site.box((door, 0, 6.1), (7.8, 0.7, 0.5), YELLOW, Material.HAZARD)
        for side in (-1, 1):
            site.box((door + 3.6 * side, 0, 3), (0.4, 0.6, 6), YELLOW, Material.HAZARD)


def shed_roof(site: Site) -> None:
    """Seven bays. The second, fourth and sixth have an open skylight, 6 m by 7, in each slope."""
    half, rise = SHED_WIDTH / 2, math.tan(math.radians(SHED_PITCH))
    for bay, side in product(range(7), (-1, 1)):
        x, tilt = 6 * (bay - 3), (-side * SHED_PITCH, 0, 0)
        for near, far in ((0, 3.5), (10.5, half + 0.6)) if bay % 2 else ((0, half + 0.6),):
            y = (near + far) / 2
            size = (6, (far - near) * math.hypot(1, rise), 0.14)
            site.box((x, side * y, SHED_EAVES + (half - y) * rise), size, "#8d9599", Material.CORRUGATED, tilt)
        for edge in (-3, 3) if bay % 2 else ():
            z = SHED_EAVES + half / 2 * rise
            site.box((x + edge, side * 7, z + 0.15), (0.25, 7.3, 0.4), YELLOW, Material.PAINT, tilt)
            site.box((x + edge, side * 7, z - 0.4), (0.3, half, 0.6), RUST, Material.PAINT, tilt)
            site.box((x + edge, side * (half - 0.4), SHED_EAVES / 2), (0.3, 0.5, SHED_EAVES), RUST)
            site.box((x + edge, side * 5, z - 0.45), (0.34, 2.4, 0.1), LAMP, Material.GLOW, tilt)
    for end, side in product((-1, 1), (-1, 1)):  # The gables.
        centre = (end * SHED_LENGTH / 2, side * (half / 2 - 0.22), SHED_EAVES + half / 2 * rise - 1.2)
        site.box(centre, (0.18 + 0.02 * side, half, 2.45), TEAL, Material.CORRUGATED, (-side * SHED_PITCH, 0, 0))


def shed(site: Site, chance: random.Random) -> None:
    """One door faces the southern lane, one the quay and one the east."""
    x, y = SHED_LENGTH / 2, SHED_WIDTH / 2
    wall(site.at(-x, 0, -90), SHED_WIDTH, 4)
    wall(site.at(0, y, 180), SHED_LENGTH, -6)
    wall(site.at(x, 0, 90), SHED_WIDTH, 4)
    wall(site.at(0, -y), SHED_LENGTH, None)
    shed_roof(site)
    site.paving(SHED_LENGTH, SHED_WIDTH, CONCRETE, Material.CONCRETE)
    write(site.at(-x - 0.13, 4, -90), "SHED 4", 7.6, 1.5, WHITE)
    write(site.at(-9, y + 0.13, 180), "SHED 4", 7.6, 1.5, WHITE)
    for along in range(-18, 19, 3):
        site.box((along - 1.5, -11.6, 3), (0.12, 1.3, 6), NAVY)
        for z in (0, 2, 4):
            if chance.random() < 0.7:
                tall = chance.uniform(0.9, 1.5)
                site.box((along, -11.6, z + 0.14 + tall / 2), (2.2, 1.2, tall), TIMBER, Material.PLANKS)
    for shelf in (0.07, 2.07, 4.07):
        site.box((0, -11.6, shelf), (39, 1.36, 0.14), "#e8772a")
    for spot_x, spot_y, size in ((-17, 10.5, 2.4), (-14, 11, 1.6), (-17, 7.6, 1.5), (17, 11, 2.2), (16, -6, 1.8)):
        site.at(spot_x, spot_y, chance.uniform(-12, 12)).box((0, 0, size / 2), (size,) * 3, TIMBER, Material.PLANKS)


def clutter(site: Site, chance: random.Random) -> None:
    """Small things near the racing lines, which give them scale."""
    for x, y in ((-58, 0), (14, -1), (38, -20), (50, 41), (-84, 41), (77, -13)):
        for n in range(4):
            drum = site.at(x, y, 137.5 * n).at(0.62 * math.sqrt(n), 0)
            drum.add(Kind.CYLINDER, (0, 0, 0.44), (0.58, 0.88), chance.choice((NAVY, RED, SKY)), Material.RUST)
        site.at(x + 3, y, chance.uniform(0, 40)).box((0, 0, 0.5), (1.2, 1, 1), TIMBER, Material.PLANKS)
    for x in (-66, -62, -58, 40, 44, 48):
        site.box((x, 19.6, 0.4), (3, 0.5, 0.8), RED if x % 8 in (0, 6) else WHITE, Material.CONCRETE)
    for x, y, yaw, colors in ((-98, -8, 80, (NAVY, OCHRE)), (-92, -34, 100, (RED,)), (76, 10, 0, (TEAL, CREAM))):
        for tier, color in enumerate(colors):
            harbour.container(site.at(x, y, yaw + 3 * tier), tier * HIGH, color)
            harbour.brand(site.at(x, y, yaw + 3 * tier), tier * HIGH, color, -1)


def surroundings(site: Site, chance: random.Random) -> None:
    """What closes the view: more stacks, tanks, an office, and a breakwater with its light."""
    for x, y in [*product(range(-150, 150, 27), (-72, -98)), *product((-178, -150, 128, 156), (-42, -14))]:
        for row in range(2):
            for tier in range(chance.randint(1, 3)):
                at = (x + 12.6 * row, y, (tier + 0.5) * HIGH)
                site.box(at, (12.19, 9.9, HIGH - 0.07), chance.choice(CARGO_COLORS), Material.CONTAINER)
    for x, y in product((215, 250, 285), (-50, -10)):
        site.add(Kind.CYLINDER, (x, y, 9), (27, 18), WHITE)
        site.add(Kind.CONE, (x, y, 19.5), (27, 3), STEEL)
    for x, y, tall in ((-90, -150, 24), (-30, -170, 38), (20, -150, 18), (70, -190, 46), (150, -150, 28)):
        site.box((x, y, tall / 2), (34, 20, tall), CREAM, Material.WINDOWS)
    for x, y in [*product((-420, -330, -245, 360, 460), (-130, -60, 5)), *product(range(-260, 300, 110), (-250,))]:
        eaves = chance.uniform(9, 20)
        site.box((x, y, eaves / 2), (chance.uniform(50, 70), 36, eaves), chance.choice((CREAM, SKY, RUST, STEEL)))
    site.at(-330, 175, -18).box((0, 0, -1), (330, 9, 4), "#8d877c", Material.ROCK)
    harbour.lighthouse(site.at(-176, 125))
    for x, y, color in ((-60, 120, RED), (20, 135, TEAL), (110, 115, RED)):
        site.add(Kind.CYLINDER, (x, y, WATER + 0.3), (2.4, 1), color)
        site.add(Kind.CONE, (x, y, WATER + 2.4), (1.6, 3.2), color)


def basin() -> Relief:
    """Level, but for a step down to the sea bed that the quay wall hides."""
    along = np.arange(-QUAY_EDGE - CELL, QUAY_EDGE + 1.5 * CELL, CELL)
    return Relief.of(np.tile(np.where(along >= QUAY_EDGE, SEA_BED, 0.0), (len(along), 1)), CELL)


def gaps(site: Site) -> tuple[Gap, ...]:
    shed_site, crane, ship, wide = site.at(SHED_X, SHED_Y), site.at(-29, CRANE_LINE), site.at(0, 58.5), "longrange-7"
    roof = SHED_EAVES + 7 * math.tan(math.radians(SHED_PITCH))
    return (
        site.gap("Nothing to declare", (-6, 8, 1.33), (2.24, 2.38), drone=wide),
        site.gap("Air freight", (10, CRANE_LINE, 7.83), (2.24, 2.38), drone=wide),
        site.gap("Troll bridge", (-51.8, -16.75, 3.88), (6.4, 7.76), drone=wide),
        site.gap("Low clearance", (6.6, -34, 3.88), (7.9, 7.76), drone=wide),
        site.gap("Customs inspection", (0.2, -23.7, 3.5), (0.7, 7), 90, framed=3),
        site.gap("Limbo lorry", (10, CRANE_LINE + 4.2, 0.45), (7.1, 0.9), 90, drone=wide),
        crane.gap("Crane kick", (-8, 0, 6.3), (16.6, 12.5), drone=wide),
        crane.gap("Sill skimmer", (0, -9, 1.4), (11, 2.8), 90, drone=wide),
        crane.gap("Boom town", (0, 28, harbour.BOOM), (11.1, 3.8), 0, 90, drone=wide),
        crane.gap("Learning the ropes", (0, 0, 29.1), (4.7, 2.55), 90, drone=wide, framed=2),
        ship.gap("Stowaway", (-9.5, 1.3, 11), (0.8, 8), 90, framed=2),
        ship.gap("Cargo cult", (-29, 1.3, 9.1), (13.8, 5.0), 90, drone=wide, framed=3),
        shed_site.gap("Loading only", (-SHED_LENGTH / 2, -4, 2.92), (6.8, 5.85), drone=wide),
        shed_site.gap("Drop shipping", (0, 7, roof), (5.8, 7.1), 90, 90 + SHED_PITCH, drone=wide),
    )


def port() -> Map:
    objects: list[Placed] = []
    site = Site(objects)
    quay(site)
    yard(site, random.Random(3))
    berth(site, random.Random(5))
    shed(site.at(SHED_X, SHED_Y), random.Random(2))
    clutter(site, random.Random(4))
    surroundings(site, random.Random(8))
    return Map(
        name="Container port",
        ground=Ground(
            material=Material.CONCRETE,
            color="#a89a88",
            mown=(0, 0),
            rough="#a89a88",
            hills=150,
            water_level=WATER,
            water="#1f6074",
        ),
        light=Light(
            sun_azimuth=196,
            sun_elevation=16,
            sun="#ffcb80",
            zenith="#4672b8",
            horizon="#ffc78f",
            clouds=0.38,
            ambient="#9a94ac",
            lamps=tuple(
                Lamp((SHED_X + x, SHED_Y + y, 6), reach=13, strength=0.6) for x, y in product((-12, 0, 12), (-4, 4))
            ),
        ),
        wind=Wind(velocity=(0.6, -1.0, 0.0), gusts=0.3),
        relief=basin(),
        spawn=Start((-52, 5, 0), 4),
        gaps=gaps(site),
        vehicles=(pilot_boat(FAIRWAY, WATER), lorry(HAULAGE)),
        objects=tuple(objects),
    )
