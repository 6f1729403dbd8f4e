"""A sports hall taken over for a night race: stands, a mezzanine over the pits, a light tunnel and a whoop lounge."""

import math
import random
from itertools import pairwise, product

from dronesim.course.convex import Material
from dronesim.course.gaps import Gap
from dronesim.course.maps import Ground, Lamp, Light, Map, Sky, Start
from dronesim.course.objects import Kind, Placed
from tools.maps.carpentry import member, railing, raised
from tools.maps.lettering import STROKES
from tools.maps.site import DARK, STEEL, TIMBER, WHITE, Site

EAST, NORTH, ROOF = 26.0, 16.0, 10.5  # The inside reaches as far west and south.
TRUSS_FOOT = 8.6
DECK_EDGE, DECK = 19.5, 3.2
BAYS = (-19.5, -13.0, -6.5, 0.0, 6.5, 13.0, 19.5)
CYAN, MAGENTA, VIOLET, AMBER, WARM, MOONLIGHT = "#19d3ff", "#ff2fb3", "#8a4dff", "#ffb020", "#ffd9a0", "#1d2f66"
BRICK, CLADDING, IRON, NAVY = "#8f5a4a", "#59627a", "#6a7488", "#27365e"
TEAMS = ("#e5432f", "#2a7de1", "#ffc933", "#18a999", "#9b59d0")
GLOW, METAL, FABRIC = Material.GLOW, Material.METAL, Material.FABRIC
LETTERS = STROKES | {"C": "9713", "F": "971 45", "G": "971365", "R": "179643"}


def neon(site: Site, words: str, foot: float, tall: float, color: str) -> None:
    """Read by someone who looks along +x."""
    for place, letter in enumerate(words):
        left = (0.75 * (len(words) / 2 - place) - 0.125) * tall
        for stroke in LETTERS[letter].split():
            keys = [divmod(int(key) - 1, 3) for key in stroke]
            points = [(0, left - column * tall / 4, foot + row * tall / 2) for row, column in keys]
            for start, end in pairwise(points):
                member(site, start, end, (0.07 * tall,), color, GLOW)


def wall(site: Site, length: float, color: str) -> None:
    """Its inner face is at x = 0 and looks towards -x."""
    site.box((0.3, 0, 2), (0.6, length + 1.2, 4), BRICK, Material.BRICK)
    site.box((0.35, 0, (ROOF + 4) / 2), (0.6, length + 1.2, ROOF - 4), CLADDING, Material.CORRUGATED)
    site.box((0, 0, 4.05), (0.2, length, 0.2), DARK)
    site.box((-0.06, 0, 4.19), (0.06, length, 0.07), color, GLOW)
    site.box((0, 0, 0.1), (0.06, length, 0.2), DARK)


def shell(site: Site) -> None:
    site.box((0, 0, ROOF + 0.2), (2 * EAST + 1.4, 2 * NORTH + 1.4, 0.4), "#3a4156", Material.CORRUGATED)
    for yaw in (0, 180):
        wall(site.at(0, 0, yaw).at(EAST, 0), 2 * NORTH, MAGENTA)
        side = site.at(0, 0, yaw + 90).at(NORTH, 0)
        wall(side, 2 * EAST, CYAN)
        for y in BAYS:
            side.box((-0.15, y, ROOF / 2), (0.4, 0.4, ROOF), IRON, METAL)
        for y in (3.25 + 6.5 * n for n in range(-4, 4)):
            side.box((0.02, y, 7), (0.12, 4.5, 2.3), DARK)
            for pane in (-1.45, 0, 1.45):
                side.box((0, y + pane, 7), (0.12, 1.33, 2.06), MOONLIGHT, GLOW)
    west = site.at(-EAST, 0, 180)
    west.box((-0.05, 0, 6.6), (0.2, 19, 3.4), "#14162a")
    neon(west.at(-0.25, 0), "NIGHT RACE", 5.5, 2.2, MAGENTA)
    for y in (-0.8, 0.8):
        west.box((0, y - 2, 1.2), (0.14, 1.55, 2.4), NAVY)
    west.box((-0.05, -2, 2.7), (0.1, 0.7, 0.25), "#2bff7a", GLOW)


def roof_frame(site: Site) -> None:
    top = ROOF - 0.12
    for x in BAYS:
        for z in (TRUSS_FOOT, top):
            site.box((x, 0, z), (0.2, 2 * NORTH, 0.2), IRON, METAL)
        knots = [(x, 2.0 * n - NORTH, TRUSS_FOOT if n % 2 else top) for n in range(17)]
        for start, end in pairwise(knots):
            member(site, start, end, (0.1, 0.1), IRON, METAL)
    for y in (-13.0, -9.0, -3.0, 3.0, 9.0, 13.0):
        site.box((0, y, top), (2 * EAST, 0.14, 0.22), IRON, METAL)
    member(site, (-EAST, -6, 9.5), (EAST, -6, 9.5), (0.7,), STEEL, METAL)
    for n, (x, y) in enumerate(product((-13, 0, 13), (-9, 9))):
        site.box((x, y, TRUSS_FOOT / 2), (0.5, 0.5, TRUSS_FOOT), "#9a9ca6", Material.CONCRETE)
        site.box((x, y, 0.7), (0.6, 0.6, 1.4), "#e9b830", Material.HAZARD)
        for size in ((0.54, 0.06, 6), (0.06, 0.54, 6)):
            site.box((x, y, 4.8), size, (VIOLET, CYAN)[n // 2 % 2], GLOW)
    for x, y in product(BAYS[1:-1], (-4.5, 4.5)):
        site.add(Kind.CONE, (x, y, TRUSS_FOOT - 0.3), (0.9, 0.5), DARK, METAL)
        site.add(Kind.CYLINDER, (x, y, TRUSS_FOOT - 0.56), (0.7, 0.04), "#dfe6ff", GLOW)
    for x, color in zip(BAYS[1:-1], TEAMS, strict=True):
        site.box((x, -14, 7.2), (0.02, 1.5, 2.6), color, FABRIC)
        site.box((x, -14, 6.3), (0.04, 1.5, 0.4), WHITE, Material.CHECKER)


def ring(radius: float, height: float, sides: int) -> list[tuple[float, float, float]]:
    turns = [math.tau * n / sides for n in range(sides + 1)]
    return [(radius * math.cos(turn), radius * math.sin(turn), height) for turn in turns]


def halo(site: Site) -> None:
    """A lighting rig over the centre circle, wide enough to dive through."""
    for start, end in pairwise(ring(3.4, 5.2, 16)):
        member(site, start, end, (0.2, 0.2), DARK, METAL)
        member(site, (*start[:2], 5.06), (*end[:2], 5.06), (0.09,), AMBER, GLOW)
    for way in (-1, 1):
        member(site, (0, 3.4 * way, 5.2), (0, 3.4 * way, TRUSS_FOOT), (0.04,), STEEL, METAL)


def court(site: Site) -> None:
    def line(points: list[tuple[float, float, float]]) -> None:
        for (x, y, _), (next_x, next_y, _) in pairwise(points):
            stroke = site.at((x + next_x) / 2, (y + next_y) / 2, math.degrees(math.atan2(next_y - y, next_x - x)))
            stroke.paving(math.hypot(next_x - x, next_y - y) + 0.02, 0.1, WHITE, Material.PAINT, 0.006)

    line([(-14, -7.5, 0), (14, -7.5, 0), (14, 7.5, 0), (-14, 7.5, 0), (-14, -7.5, 0)])
    line([(0, -7.5, 0), (0, 7.5, 0)])
    line(ring(1.8, 0, 20))
    for way in (-1, 1):
        site.at(11.1 * way, 0).paving(5.8, 4.9, "#2c4a9a", Material.SPORTS_FLOOR, 0.003)
        arc = [(way * (12.4 - y), x, 0.0) for x, y, _ in ring(6.6, 0, 32)[:17]]
        line([(14 * way, 6.6, 0), *arc, (14 * way, -6.6, 0)])
    site.at(0, -12.5).paving(24, 4.6, "#1c2033", FABRIC, 0.003)


def tunnel(site: Site) -> None:
    """Along x."""
    outline = ((-1.7, 0.0), (-2.3, 1.5), (-1.3, 3.2), (1.3, 3.2), (2.3, 1.5), (1.7, 0.0))
    for n, color in enumerate((CYAN, "#3f9bff", "#5f6bff", VIOLET, "#c23cf0", MAGENTA)):
        for start, end in pairwise(outline):
            member(site, (2.4 * n, *start), (2.4 * n, *end), (0.09,), color, GLOW)
    for y, z in outline[1:-1]:
        member(site, (0, y, z), (12, y, z), (0.06,), DARK, METAL)


def stands(site: Site, chance: random.Random) -> None:
    """They rise towards +y."""
    for row in range(6):
        y, top = 0.45 + 0.9 * row, 0.45 * (row + 1)
        site.box((0, y, top / 2), (25, 0.9, top), "#777b88", Material.CONCRETE)
        for x in (-4.2, 4.2):
            site.box((x, y - 0.45, top - 0.04), (1.1, 0.03, 0.03), AMBER, GLOW)
        for block, n in product((-8.4, 0, 8.4), range(-4, 5)):
            x, color = block + 0.76 * n, ("#2f62d0", "#d8356f")[block == 0] if chance.random() < 0.9 else WHITE
            site.box((x, y, top + 0.06), (0.56, 0.46, 0.12), color)
            site.box((x, y + 0.26, top + 0.28), (0.56, 0.06, 0.44), color, Material.PAINT, (-10, 0, 0))
    for x in (-12.45, 12.45):
        railing(site, (x, 0.4, 0.45), (x, 5, 2.7), 3, 0.05, STEEL, METAL)
    for n in range(8):
        x = 3.1 * n - 10.85
        site.box((x, -0.5, 0.45), (3, 0.08, 0.9), TEAMS[n % 5], FABRIC)
        site.box((x + 1, -0.5, 0.45), (0.8, 0.1, 0.8), WHITE, Material.CHECKER)


def table(site: Site, length: float, width: float, height: float, color: str) -> None:
    site.box((0, 0, height - 0.02), (length, width, 0.04), color, Material.WOOD)
    for x, y in product((-1, 1), repeat=2):
        site.box(
            (x * (length / 2 - 0.05), y * (width / 2 - 0.05), height / 2 - 0.02), (0.05, 0.05, height - 0.04), DARK
        )


def chair(site: Site, color: str) -> None:
    """It faces +x."""
    table(site, 0.44, 0.44, 0.46, color)
    site.box((-0.21, 0, 0.68), (0.03, 0.44, 0.44), color)


def pit(site: Site, color: str, chance: random.Random) -> None:
    """A bench with its back to +x."""
    table(site, 0.8, 2, 0.75, WHITE)
    laptop = site.at(0, 0.5, chance.uniform(-20, 20))
    laptop.box((-0.05, 0, 0.76), (0.24, 0.36, 0.02), DARK)
    laptop.box((0.1, 0, 0.88), (0.012, 0.36, 0.24), "#8fd0ff", GLOW, (0, 15, 0))
    site.box((0.1, -0.6, 0.86), (0.28, 0.48, 0.22), color)
    for n in range(3):
        site.box((-0.2, 0.08 * n - 0.2, 0.77), (0.1, 0.04, 0.04), AMBER)
    site.box((0.1, 0.3, 0.2), (0.45, 0.7, 0.4), DARK)
    site.box((0.56, 0, 1.9), (0.02, 1.8, 0.9), color, FABRIC)
    site.box((0.5, 0, 2.45), (0.05, 1.5, 0.04), WARM, GLOW)
    chair(site.at(-0.75, chance.uniform(-0.4, 0.4), chance.uniform(-30, 30)), color)


def mezzanine(site: Site, chance: random.Random) -> None:
    site.box(((DECK_EDGE + EAST) / 2, 0, DECK - 0.1), (EAST - DECK_EDGE, 2 * NORTH, 0.2), "#8a8d98", Material.CONCRETE)
    site.box((DECK_EDGE, 0, DECK - 0.2), (0.16, 2 * NORTH, 0.44), NAVY, METAL)
    site.box((DECK_EDGE - 0.09, 0, DECK - 0.3), (0.04, 2 * NORTH, 0.06), AMBER, GLOW)
    railing(site, (DECK_EDGE, -NORTH + 0.4, DECK), (DECK_EDGE, 14.2, DECK), 15, 0.045, STEEL, METAL)
    for y in (-13, -6, 0, 9.5):
        site.box((DECK_EDGE + 0.1, y, DECK / 2 - 0.2), (0.22, 0.22, DECK - 0.4), "#e9b830", Material.HAZARD)
    for n in range(16):
        site.box((DECK_EDGE - 0.15 - 0.3 * n, 15, DECK - 0.2 * n - 0.1), (0.32, 1.4, 0.05), TIMBER, Material.WOOD)
    member(site, (DECK_EDGE, 14.3, DECK - 0.1), (DECK_EDGE - 4.8, 14.3, 0), (0.25, 0.06), NAVY, METAL)
    railing(site, (DECK_EDGE, 14.3, DECK), (DECK_EDGE - 4.8, 14.3, 0), 3, 0.045, STEEL, METAL)
    for n in range(9):
        pit(site.at(EAST - 0.6, 3.1 * n - 12.4), TEAMS[n % 5], chance)
    with raised(site, DECK) as deck:
        for y, color in ((-11, TEAMS[0]), (-7, TEAMS[3]), (8, TEAMS[2]), (12, TEAMS[1])):
            table(deck.at(23.4, y), 0.9, 0.9, 0.75, TIMBER)
            for yaw in (80, 265):
                chair(deck.at(23.4, y, yaw).at(-0.8, 0), color)
        sofa(deck.at(25.3, 0, 180), 3, TEAMS[4])
    site.box((EAST - 0.05, 0, 6.8), (0.2, 9, 3.2), "#14162a")
    neon(site.at(EAST - 0.25, 0), "FPV", 5.7, 2.2, CYAN)
    neon(site.at(DECK_EDGE - 0.06, -10), "PITS", DECK + 0.2, 0.65, AMBER)


def sofa(site: Site, seats: int, color: str) -> None:
    """It faces +x."""
    width = 0.68 * seats
    site.box((0, 0, 0.17), (0.86, width, 0.26), color, FABRIC)
    site.box((-0.38, 0, 0.45), (0.16, width + 0.02, 0.8), color, FABRIC)
    for n in range(seats):
        y = 0.68 * (n + 0.5) - width / 2
        site.box((0.08, y, 0.37), (0.74, 0.65, 0.14), color, FABRIC)
        site.box((-0.22, y, 0.66), (0.16, 0.63, 0.48), color, FABRIC, (0, -12, 0))
    for way in (-1, 1):
        site.box((0, way * (width / 2 + 0.09), 0.31), (0.9, 0.18, 0.58), color, FABRIC)


def shelves(site: Site, chance: random.Random) -> None:
    """With their back to -x."""
    for n in range(5):
        site.box((0, 0, 0.05 + 0.45 * n), (0.36, 1.8, 0.04), TIMBER, Material.WOOD)
    for y in (-0.9, 0, 0.9):
        site.box((0, y, 0.94), (0.38, 0.04, 1.88), TIMBER, Material.WOOD)
    for n, y in product(range(4), (-0.45, 0.45)):
        tall = chance.uniform(0.18, 0.34)
        at = 0, y + chance.uniform(-0.15, 0.15), 0.07 + 0.45 * n + tall / 2
        site.box(at, (0.24, chance.uniform(0.2, 0.5), tall), chance.choice(TEAMS), FABRIC)


def pot_plant(site: Site) -> None:
    site.add(Kind.CYLINDER, (0, 0, 0.22), (0.42, 0.44), "#c5703f")
    site.add(Kind.BIRCH, (0, 0, 0.4), (0.85, 1.45), "#3f8f4a", None)


def lounge(site: Site, chance: random.Random) -> None:
    """The whoop corner, about its rug. The walls are 5.5 m to the west and 5 m to the south."""
    site.paving(11, 10, "#2f5560", FABRIC, 0.003)
    site.paving(4.4, 3.4, "#d9c9a8", FABRIC, 0.005)
    site.paving(4, 3, "#b0433a", FABRIC, 0.007)
    sofa(site.at(1.7, 0, 180), 3, "#e0a02e")
    sofa(site.at(-0.4, 1.5, -100), 1, "#2f9c98")
    sofa(site.at(-0.4, -1.5, 100), 1, "#2f9c98")
    table(site, 0.7, 1.2, 0.42, TIMBER)
    table(site.at(0.9, -3), 0.8, 1.6, 1.05, TIMBER)
    site.add(Kind.CYLINDER, (0.7, 3.45, 0.21), (0.6, 0.42), TEAMS[0], FABRIC)
    site.add(Kind.CYLINDER, (1.9, 1.6, 0.75), (0.04, 1.5), DARK)
    site.add(Kind.CYLINDER, (1.9, 1.6, 1.6), (0.42, 0.3), WARM, GLOW)
    site.box((-5.25, 0, 0.25), (0.5, 2.6, 0.5), TIMBER, Material.PLANKS)
    site.box((-5.44, 0, 1.5), (0.1, 2.3, 1.35), DARK)
    site.box((-5.42, 0, 1.7), (0.1, 2.2, 0.85), "#3f86d8", GLOW)
    site.box((-5.42, 0, 1.07), (0.1, 2.2, 0.41), "#3f9a4a", GLOW)
    for y in (-2.8, 2.8):
        shelves(site.at(-5.3, y), chance)
    site.box((3.4, -4.6, 0.5), (3.4, 0.7, 1), NAVY, Material.PLANKS)
    site.box((3.4, -4.55, 1.03), (3.6, 0.85, 0.06), TIMBER, Material.WOOD)
    neon(site.at(3.4, -4.92, -90), "CAFE", 1.8, 0.6, AMBER)
    for x, color in ((-2.6, TEAMS[0]), (-1.5, TEAMS[1])):
        site.box((x, -4.65, 0.95), (0.95, 0.7, 1.9), color)
        site.box((x - 0.1, -4.3, 1.15), (0.6, 0.04, 1.2), "#4f7f9f", GLOW)
        for row, column in product(range(4), range(4)):
            can = x - 0.31 + 0.14 * column, -4.27, 0.7 + 0.29 * row
            site.add(Kind.CYLINDER, can, (0.08, 0.18), TEAMS[(row + column // 2) % 5])
    for x, y in ((-4.9, -4.4), (-4.9, 4.5), (2.2, -1.5), (5.1, 4.6)):
        pot_plant(site.at(x, y))
    site.pole(4.6, 4.9, 0.06, 3, DARK)
    for x, y in ((-5.5, 4), (-5.5, -1.5), (-3, -5), (2.5, -5)):
        bulbs = [(4.6 + (x - 4.6) * n / 9, 4.9 + (y - 4.9) * n / 9, 3 - n * (9 - n) / 40) for n in range(10)]
        for start, end in pairwise(bulbs):
            member(site, start, end, (0.012,), DARK, Material.PAINT)
            site.add(Kind.SPHERE, (*end[:2], end[2] - 0.05), (0.08,), WARM, GLOW)


def store(site: Site, chance: random.Random) -> None:
    """Gym mats and flight cases, pushed into a corner."""
    for n in range(5):
        site.at(0, 0, chance.uniform(-6, 6)).box((0, 0, 0.15 + 0.3 * n), (3, 2, 0.28), TEAMS[1 - n // 4], FABRIC)
    for x, y, z in ((3.2, 0.6, 0.4), (4.6, 0.5, 0.4), (3.8, 0.6, 1.2), (-1.2, -3, 0.4)):
        case = site.at(x, y, chance.uniform(-12, 12))
        case.box((0, 0, z), (1.2, 0.8, 0.8), "#30343e")
        case.box((0, 0, z + 0.15), (1.23, 0.83, 0.06), STEEL, METAL)


def lamps() -> tuple[Lamp, ...]:
    over_court = [Lamp((x, y, 7.6), "#c8d2ff", 14, 0.3) for x, y in product((-13, 0, 13), (-4.5, 4.5))]
    washes = [
        Lamp((x, y, 5), (VIOLET, CYAN, MAGENTA)[(n + (y > 0)) % 3], 10, 0.7)
        for (n, x), y in product(enumerate((-20, -10, 0, 10, 20)), (-14, 14))
    ]
    pits = [Lamp((23.2, y, 2.5), WARM, 6, 0.7) for y in (-12, -6, 0, 6, 12)]
    deck = [Lamp((22.5, y, 6), "#9fc4ff", 8, 0.5) for y in (-8, 0, 8)]
    lounge_light, sign = Lamp((-20.5, -11, 2.6), WARM, 9, 0.8), Lamp((-23, 0, 6), MAGENTA, 12)
    return (*over_court, *washes, *pits, *deck, lounge_light, sign, Lamp((-12.5, -13, 3), "#e8ecff", 6, 1.2))


def gaps(site: Site) -> tuple[Gap, ...]:
    corner, whoop, small = site.at(5.5 - EAST, 5 - NORTH), "whoop-65", "toothpick-3"
    return (
        site.gap("Saint's halo", (0, 0, 5.2), (6.5, 6.5), 0, 90, round=True),
        site.gap("Light at the end", (7.5, -12.5, 1.6), (4.4, 3.15), drone="longrange-7"),
        site.gap("Truss issues", (0, 0, 9.2), (2.5, 1.0), framed=3),
        site.gap("Over the duct", (3.2, -6, 10.17), (4, 0.64), 90, drone=small, framed=2),
        site.gap("Pit crew", (DECK_EDGE + 0.1, -3, 1.4), (5.8, 2.8), drone="longrange-7"),
        site.gap("Banister", (DECK_EDGE, 1.4, DECK + 0.775), (1.9, 0.4), drone=small),
        site.gap("Cupboard under the stairs", (18.8, 14.3, 1.2), (1.2, 2.4), 90, drone=small, framed=2),
        site.gap("Table for two", (23, 8, DECK + 0.355), (0.75, 0.71), drone=whoop),
        corner.gap("Coffee break", (-0.3, 0, 0.19), (1.05, 0.38), drone=whoop),
        corner.gap("Bar tab", (0.55, -3, 0.5), (1.45, 1.0), drone=small),
    )


def hall() -> Map:
    objects: list[Placed] = []
    site, chance = Site(objects), random.Random(5)
    shell(site)
    roof_frame(site)
    halo(site)
    court(site)
    tunnel(site.at(-4.5, -12.5))
    stands(site.at(0, NORTH - 5.4), chance)
    mezzanine(site, chance)
    lounge(site.at(5.5 - EAST, 5 - NORTH), chance)
    store(site.at(-23.8, 14.4), chance)
    return Map(
        name="Night hall",
        ground=Ground(Material.SPORTS_FLOOR, "#b08a5c", (2 * EAST, 2 * NORTH), "#b08a5c", hills=0, farmland=False),
        light=Light(
            sun_elevation=78,
            sun="#3c4260",
            zenith="#0a0c1c",
            horizon="#1a1636",
            clouds=0,
            visibility=170,
            sky=Sky.INDOOR,
            ambient="#3c4068",
            bounce="#38304c",
            ceiling=TRUSS_FOOT - 0.7,
            lamps=lamps(),
        ),
        spawn=Start((-12, -5, 0), 10),
        gaps=gaps(site),
        objects=tuple(objects),
    )
