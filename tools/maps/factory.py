"""A derelict ironworks on a late summer afternoon, laid out for freestyle. An alley runs north to the chimney."""

from itertools import pairwise, product

from dronesim.course.convex import Material
from dronesim.course.maps import DecalKind, Ground, Lamp, Light, Map, Start, Wind
from dronesim.course.objects import Kind
from tools.maps import foundry, ruins, towers
from tools.maps.mill import mill
from tools.maps.ruins import (
    BRICK,
    CONCRETE,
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
    TIMBER,
    ZINC,
    Span,
    Works,
    beam,
    wall,
)
from tools.maps.site import DARK, LEAF_COLORS, along, plant
from tools.maps.vehicles import pickup

EAST, NORTH = 78.0, 57.0  # The yard's wall, which reaches as far west and south.
MILL, FOUNDRY, CHIMNEY = (-52.0, 10.0), (2.0, 20.0), (-5.0, 45.0)
SIDING = -50.0
SODIUM = "#ffb25e"
STREET_LAMPS = ((-18, -8.5, 0), (24, -2, -90), (-58, -18, 20), (71, -22, 150), (20, 44, -120), (8, -42, 90))
JOYRIDE = (
    *((-5, -8), (-4, 6), (-7, 20), (7, 20), (30, 20), (56, 20), (70, 20), (71, 2), (68, -12), (48, -11)),
    *((32, -7), (28, -26), (10, -28), (-3, -22)),
)


def pipe_rack(site: Works) -> None:
    """Along x, with a loop that takes up the pipes' expansion."""
    for x in (0, 13, 27, 38, 50, 62):
        for y in (-1.1, 1.1):
            site.box((x, y, 2.6), (0.25, 0.25, 5.2), IRON, RUST)
        site.box((x, 0, 5.3), (0.3, 2.9, 0.25), IRON, RUST)
    ruins.pipe(
        site,
        [
            (-1, -0.6, 0),
            (-1, -0.6, 5.85),
            (17.5, -0.6, 5.85),
            (17.5, -0.6, 9.4),
            (22.5, -0.6, 9.4),
            (22.5, -0.6, 5.85),
            (64, -0.6, 5.85),
            (64, 6, 5.85),
        ],
        0.85,
        ZINC,
    )
    for y, diameter, color, end in ((0.35, 0.45, OCHRE, 52), (1.0, 0.35, OXIDE, 40)):
        z = 5.42 + diameter / 2
        ruins.pipe(site, [(-2 + y, 8, z), (-2 + y, y, z), (end, y, z), (end + 3.5, y + 0.6, 0.1)], diameter, color)
    site.name_gap("Expansion joint", (20, -0.6, 7.4), (4.15, 3.1), 90, drone="longrange-7", framed=3)
    site.name_gap("Pipe down", (13, 0, 2.6), (1.95, 5.2), drone="longrange-7")


def office(site: Works) -> None:
    """Two rooms at a whoop's scale, about their middle. Half the roof is gone."""
    windows = [Span(x, x + 1.575, 1, 2.2) for x in (-4.6, 3.2)]
    for face, half, thick, holes in (
        (site.at(0, -3.5), 6, 0.3, [*windows, Span(1, 2, 0, 2.1)]),
        (site.at(0, 3.5), 6, 0.3, windows),
        (site.at(5.85, 0, 90), 3.35, 0.3, [Span(-2.6, -1, 1, 2.2)]),
        (site.at(0, 0, 90), 3.35, 0.16, [Span(1.6, 2.5, 0, 2.1), Span(-1.6, -1, 1.1, 1.5)]),
    ):
        wall(face, Span(-half, half, 0, 3.2), thick, RED_BRICK, BRICK, *holes)
        for hole in holes:
            ruins.surround(face, hole, thick, "#e8dcc0" if thick > 0.2 else OCHRE)
    ruins.broken_wall(site.at(-5.85, 0, 90), -3.35, 3.35, 0, (3.0, 0.6), 0.3)
    ruins.slab(site, Span(-1.5, 6.4, -3.9, 3.9), 3.4, 0.2, GREY)
    for x in (-2.6, -3.7, -4.8):
        site.box((x, 0, 3.28), (0.08, 7.4, 0.18), TIMBER, Material.PLANKS)
    ruins.glazing(site.at(0, 3.5), 3.2, 1, (3, 2), Span(1, 2, 0, 1))
    wall(site.at(0, -3.5), Span(1, 2, 0, 2.1), 0.05, OXIDE, PAINT, letterbox := Span(1.32, 1.68, 1.0, 1.16))
    ruins.surround(site.at(0, -3.5), letterbox, 0, OCHRE, 0.05)
    site.at(0, -3.65).decal(DecalKind.SIGN, 1.5, 2.65, (2.6, 0.6), ("#e8dcc0", "#27424f"), "WAGES")
    site.at(0, -3.65).graffiti(-1, 1.4, 3.6, "FLOW")
    site.at(0, 3.65, 180).graffiti(0, 1.6, 5.4, "ACRO")
    site.at(6, 0, 90).graffiti(1.2, 1.5, 4.0, "BANDO")
    site.at(3, 3.35).tags(-1.4, 1.6, 2.4)
    desk = site.at(3.4, 0.6, 15)
    desk.box((0, 0, 0.74), (0.8, 1.6, 0.04), TIMBER, Material.PLANKS)
    for y in (-0.58, 0.58):
        desk.box((0, y, 0.36), (0.74, 0.42, 0.72), ZINC, PAINT)
    for n, tilt in enumerate((0, 0, 14)):
        site.box((0.4, -2.9 + 0.45 * n + 0.02 * tilt, 0.9), (0.5, 0.42, 1.8), TEAL, PAINT, (tilt, 0, 0))
    ruins.rubble(site.at(-4.4, 1.8), 1.2)
    ruins.scrub(site.at(-2.2, -2.4), 1.3)
    site.name_gap("Letterbox", (1.5, -3.5, 1.08), (0.34, 0.14), 90, drone="whoop-65")
    site.name_gap("Pay day", (0, -1.3, 1.3), (0.6, 0.4), drone="toothpick-3")
    site.name_gap("Broken pane", (3.99, 3.5, 1.3), ruins.PANE, 90, drone="toothpick-3")
    desk.name_gap("Desk job", (0, 0, 0.36), (0.74, 0.72), drone="toothpick-3")


def bus(site: Works) -> None:
    """The works bus, with no glass left. It faces +x."""
    color, cream = "#c8642a", "#ddd5c4"
    site.box((0, 0, 0.55), (9.9, 2.3, 0.3), IRON, RUST)
    site.box((0, 0, 2.75), (10.1, 2.5, 0.3), cream, PAINT)
    site.box((0, 0, 2.95), (9.5, 1.9, 0.12), cream, PAINT)
    for side in (-1, 1):
        site.box((0, 1.2 * side, 1.0), (10, 0.08, 1.2), color, PAINT)
        site.box((0, 1.22 * side, 1.52), (10.04, 0.08, 0.14), cream, PAINT)
        site.box((4.96 * side, 0, 0.95), (0.08, 2.32, 1.1), color, PAINT)
        site.box((5.05 * side, 0, 0.55), (0.14, 2.5, 0.2), ZINC, RUST)
        site.add(Kind.CYLINDER, (5.0, 0.85 * side, 1.0), (0.26, 0.08), cream, PAINT, (0, 90, 0))
        for n in range(7):
            site.box((1.64 * (n - 3), 1.2 * side, 2.1), (0.16, 0.08, 1.0), cream, PAINT)
        for x in (-3.2, -1.6, 0, 1.6):
            site.box((x, 0.8 * side, 1.1), (0.14, 0.7, 0.8), "#6b3a34", Material.FABRIC, (0, -10, 0))
        site.add(Kind.CYLINDER, (3.1 * side, 0, 0.42), (1.0, 2.56), DARK, Material.FABRIC, (90, 0, 0))
        site.at(0, 0, 90 + 90 * side).at(0, -1.24).tags(0, 0.92, 2.0)
    site.name_gap("Last bus home", (4.96, 0, 2.05), (2.32, 1.1), drone="longrange-7")
    site.name_gap("Window seat", (0.82, 1.2, 2.1), (1.48, 1.0), 90)


def wagon(site: Works, color: str, name: str | None) -> None:
    """A van with both doors open, or a tank if it has no gap's name."""
    site.box((0, 0, 1.05), (11, 2.7, 0.3), IRON, RUST)
    for x in (-4.4, -3, 3, 4.4):
        site.add(Kind.CYLINDER, (x, 0, 0.55), (0.9, 1.6), IRON, RUST, (90, 0, 0))
    if name is None:
        site.add(Kind.CYLINDER, (0, 0, 2.45), (2.5, 10), color, RUST, (0, 90, 0))
        site.add(Kind.CYLINDER, (0, 0, 3.8), (1.0, 0.5), color, RUST)
        return
    site.roof((11.2, 3.0), 3.78, 10, ZINC, SHEET)
    for yaw in (0, 180):
        side = site.at(0, 0, yaw).at(0, -1.3)
        wall(side, Span(-5.4, 5.4, 1.2, 3.8), 0.1, color, Material.PLANKS, Span(-1.2, 1.2, 1.2, 3.5))
        side.box((5.35, 1.3, 2.6), (0.1, 2.5, 2.8), color, Material.PLANKS)
        side.at(0, -0.05).graffiti(-3.3, 2.3, 4.0)
        side.at(0, -0.05).tags(3.3, 2.3, 3.2)
    site.name_gap(name, (0, 1.3, 2.35), (2.4, 2.3), 90, drone="longrange-7")


def siding(site: Works) -> None:
    for x in range(-66, 67, 12):
        site.at(x, 0).paving(12, 3.6, "#7d756a", Material.GRAVEL, 0.02)
    for x in range(-71, 72, 2):
        site.at(x, 0).paving(0.3, 2.5, "#54463a", Material.PLANKS, 0.04)
    for y in (-0.72, 0.72):
        site.box((0, y, 0.06), (144, 0.08, 0.12), "#6b4430", Material.METAL)
    wagon(site.at(-14, 0), OXIDE, "Hobo")
    wagon(site.at(-2, 0), "#5a7a5c", "Freight fright")
    wagon(site.at(10, 0), "#3c4148", None)
    site.name_gap("Mind the gap", (-8, 0, 2.5), (1.2, 2.6), 90, framed=2)
    site.name_gap("Undercarriage", (10, 0, 0.5), (5.1, 0.8), 90, framed=3)


def stock(site: Works) -> None:
    """Pipes of every bore, and what else was never collected."""
    for x, y, yaw, bore, name, drone in (
        (8, -37, 20, 1.8, "Storm drain", "longrange-7"),
        (9.5, -34.4, 24, 1.0, "Culvert", "freestyle-5"),
        (-21, -22, 100, 0.5, "Drainpipe", "toothpick-3"),
        (-20, -21.6, 94, 0.26, "Pea shooter", "whoop-65"),
    ):
        spot, thick = site.at(x, y, yaw), 0.09 * bore
        ruins.tube(spot, bore / 2 + thick, 0.6 + 1.6 * bore, bore, thick, PALE if bore > 0.6 else OXIDE, CONCRETE)
        spot.name_gap(name, (0, 0, bore / 2 + thick), (bore, bore), drone=drone, round=True)
    for x, y, count in (
        (-16.5, -17, 5),
        (6, 5, 4),
        (-40, 5.5, 3),
        (46, 4.8, 6),
        (-56, -24, 4),
        (8, 38, 5),
        (30, -41, 3),
    ):
        ruins.drums(site.at(x, y), count)
    for x, y, count in ((-36, -10, 4), (-37.6, -9.4, 2), (20, 5.4, 3), (-24, 36, 4), (60, 36, 3)):
        ruins.pallets(site.at(x, y, 7 * x), count)
    for x, y, diameter in ((4, -10, 2.2), (-54, -12, 1.6), (36, 38, 2.4), (22, -36, 1.8)):
        ruins.reel(site.at(x, y, 11 * x), diameter)
    for x, y, radius in ((-62, 24, 3), (22, -20, 1.6), (-30, 46, 3.5), (66, 44, 3), (-30, -43, 2), (40, -1.5, 1.4)):
        ruins.rubble(site.at(x, y), radius)
    for x, y in ((7.6, -17), (8.3, -17.4), (-40, -6.5), (64, 28)):
        site.add(Kind.TYRES, (x, y, 0), (0.7, 0.7), DARK, None)
    for x, y, length in ((-9, -13, 7), (-3, 10, 6), (20, -7, 9), (-34, -26, 10), (64, 6, 8), (14, 40, 8), (-40, -2, 6)):
        site.at(x, y, 13 * x).puddle(length)
    for x, y, z, yaw, color in (
        (-46, 46, 0, 8, TEAL),
        (-45, 49, 0, 4, OXIDE),
        (-44, 47.5, 2.59, 30, OCHRE),
        (69, -44, 0, 80, OXIDE),
    ):
        site.add(Kind.CONTAINER, (x, y, z), (6.06, 2.44, 2.59), color, None, (0, 0, yaw))
    ruins.brazier(site.at(-18, -15))


def tank_farm(site: Works) -> None:
    for x in (0, 9.2):
        site.add(Kind.CYLINDER, (x, 0, 4.5), (8, 9), site.faded("#d9d2bf"), RUST)
        site.add(Kind.CONE, (x, 0, 9.6), (8.1, 1.2), ZINC, RUST)
    site.box((4.6, 0, 8.1), (2, 1.2, 0.2), OCHRE, Material.HAZARD)
    ruins.pipe(site, [(0, -3, 7), (0, -8, 7), (0, -8, 4.6), (0, -14.8, 4.6)], 0.6, OXIDE)
    site.name_gap("Tanks for nothing", (4.6, 0, 4), (1.2, 8), 90)


def street_lamp(site: Works) -> None:
    beam(site, (0, 0, 0), (0, 0, 8), 0.18, IRON)
    beam(site, (0, 0, 7.7), (1.6, 0, 8.2), 0.09, IRON)
    site.box((1.8, 0, 8.2), (0.8, 0.32, 0.14), ZINC, RUST)
    site.box((1.8, 0, 8.1), (0.6, 0.24, 0.08), SODIUM, Material.GLOW)


def boundary(site: Works) -> None:
    """Concrete panels, some fallen, with scrub along their foot."""
    chance = site.chance
    for yaw, out, half in ((0, NORTH, EAST), (90, EAST, NORTH), (180, NORTH, EAST), (270, EAST, NORTH)):
        side = site.at(0, 0, yaw).at(0, out)
        for left in range(round(-half), round(half), 6):
            luck = chance.random()
            if luck < 0.12:
                side.box((left + 3, 1.2, 0.25), (5.6, 2.8, 0.16), GREY, CONCRETE, (9, 0, chance.uniform(-12, 12)))
                continue
            wall(side, Span(left + 0.2, left + 6, 0, 2.9), 0.16, site.faded(GREY, 0.1), CONCRETE)
            side.box((left, 0, 1.6), (0.4, 0.4, 3.2), PALE, CONCRETE)
            if luck > 0.62:
                side.at(0, -0.08).graffiti(left + 3, 1.5, 5.2)
            elif luck < 0.36:
                ruins.scrub(side.at(left + chance.uniform(1, 5), -1), chance.uniform(2, 3.6))


def pylon(site: Works) -> None:
    for face in (site.at(0, 0, yaw) for yaw in (0, 90, 180, 270)):
        beam(face, (4, 4, 0), (0.3, 0.3, 42), 0.4, IRON)
        for n, (low, high) in enumerate(pairwise((0, 11, 20, 27))):
            wide, narrow, way = 4 - low * 0.088, 4 - high * 0.088, (-1) ** n
            beam(face, (wide, way * wide, low), (narrow, -way * narrow, high), 0.3, IRON)
    for z, reach in ((28, 8), (33, 6.5), (38, 5)):
        beam(site, (0, -reach, z), (0, reach, z), 0.5, IRON)


def surroundings(site: Works) -> None:
    """What closes the view: woods, a line of pylons, slag heaps, and the town that worked here."""
    chance = site.chance
    for x, y, yaw, length in ((-92, -76, 0, 184), (-96, -56, 90, 120), (96, -56, 90, 110), (-80, 74, 0, 84)):
        for spot in along(site.at(x, y, yaw), length, 23, 7, chance):
            plant(spot, chance, 0.15, 1.2)
    for bearing, out, count in (
        (8, 170, 9),
        (112, 160, 10),
        (160, 175, 11),
        (205, 180, 9),
        (255, 175, 11),
        (305, 170, 10),
    ):
        for spot in along(site.at(0, 0, bearing).at(out, -5 * count, 90), 10 * count, 10, 9, chance):
            size = round(chance.uniform(13, 21))  # From so far, a crown alone passes for a tree.
            spot.add(Kind.SPHERE, (0, 0, 0.33 * size), (size,), chance.choice(LEAF_COLORS), Material.LEAVES)
    for x, y, height in (
        (-58, 36, 11),
        (-20, 38, 9),
        (62, 40, 10),
        (-70, -46, 9),
        (26, -45, 8),
        (-72, 18, 7),
        (36, 4.5, 7),
        (-37, -17, 8),
    ):
        ruins.sapling(site.at(x, y), height)
    for x, y in (
        (-49, 8),
        (-22, 8.4),
        (14.5, 6.4),
        (28, 6.5),
        (52, 6.2),
        (-13, 33),
        (-33, -16),
        (17, -18.5),
        (-54, 18),
        (58, 30),
        (-44, -30),
        (3.5, 36),
    ):
        ruins.scrub(site.at(x, y), chance.uniform(1.6, 2.8))
    for n in range(5):
        pylon(site.at(-260 + 120 * n, -105 - 9 * n, -4))
    for x, y, across in ((-230, 190, 170), (-130, 260, 130), (290, -170, 150)):
        site.add(Kind.CONE, (x, y, 0.13 * across), (across, 0.26 * across), "#6f7560", Material.DIRT)
    for x, y, tall in (
        (250, 120, 36),
        (290, 60, 42),
        (210, 190, 30),
        (330, 150, 39),
        (-300, -40, 33),
        (-280, -110, 27),
    ):
        site.at(x, y, x).box((0, 0, tall / 2), (38, 15, tall), "#c4bfb0", Material.WINDOWS)


def lamps(site: Works) -> tuple[Lamp, ...]:
    street = [site.at(*place).at(1.8, 0) for place in STREET_LAMPS]
    outside = [Lamp((round(spot.x, 1), round(spot.y, 1), 5), SODIUM, 16, 0.45) for spot in street]
    hall = [
        Lamp((FOUNDRY[0] + x, FOUNDRY[1] + y, 6), foundry.LAMP, 14, 0.35) for x, y in product((12, 30, 48), (-5, 5))
    ]
    fires = [Lamp(place, "#ff9a4a", 14, 0.55) for place in ((-34.5, 21.5, 2), (-29, 22, 10.4), (-2, 48, 2))]
    return (*outside, *hall, *fires)


def factory() -> Map:
    site = Works(seed=4)
    mill(site.at(*MILL))
    foundry.foundry(site.at(*FOUNDRY), alley=14)
    towers.chimney(site.at(*CHIMNEY))
    towers.silos(site.at(-44, -36))
    towers.gasholder(site.at(52, -32))
    towers.water_tower(site.at(-66, -6))
    towers.cooling_tower(site.at(48, 86))
    pipe_rack(site.at(-25, 2))
    office(site.at(-27, -12))
    bus(site.at(14, -14, 155))
    siding(site.at(0, SIDING))
    tank_farm(site.at(40, 47))
    stock(site)
    for place in STREET_LAMPS:
        street_lamp(site.at(*place))
    boundary(site)
    surroundings(site)
    return Map(
        name="Derelict factory",
        ground=Ground(Material.CONCRETE, "#9d978a", (2 * EAST, 2 * NORTH), "#708a4a", hills=220),
        light=Light(
            sun_azimuth=228,
            sun_elevation=31,
            sun="#ffe3b4",
            zenith="#3f74b8",
            horizon="#d5dde0",
            clouds=0.55,
            visibility=900,
            ambient="#a4acb6",
            lamps=lamps(site),
        ),
        wind=Wind(velocity=(0.5, 0.4, 0.0), gusts=0.2),
        objects=tuple(site.objects),
        derelict=True,
        decals=tuple(site.decals),
        spawn=Start((-11.5, -17, 0), 80),
        gaps=tuple(site.gaps),
        vehicles=(pickup(JOYRIDE),),
    )
