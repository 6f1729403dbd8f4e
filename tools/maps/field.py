"""A flying club's mown field on a summer morning."""

import math
import random

from dronesim.course.convex import Material
from dronesim.course.gaps import Gap
from dronesim.course.maps import Ground, Light, Map, Start, Wind
from dronesim.course.objects import Kind, Placed
from dronesim.maths import Vector
from tools.maps.site import DARK, GLASS, LEAF_COLORS, STEEL, TIMBER, WHITE, Site, along, plant
from tools.maps.vehicles import rally_car

FENCE_X, FENCE_Y = 66.0, 48.0  # Courses have the 120 x 90 m inside to themselves.
GRAVEL = "#b3a78f"
RALLY_STAGE = (
    *((-20, -36), (10, -38), (44, -40), (60, -22), (40, -4), (18, -14), (2, 0), (22, 16), (52, 12), (58, 38)),
    *((24, 40), (-6, 26), (-30, 42), (-58, 34), (-50, 10), (-24, 6), (-28, -14), (-58, -14), (-52, -38)),
)
TEAM_COLORS = ("#e5432f", "#2a7de1", "#ffc933", "#f1efe8", "#18a999", "#ff7a2f")


def building(site: Site, size: Vector, pitch: float, wall_color: str, roof_color: str) -> None:
    length, width, height = size
    site.box((0, 0, height / 2), size, wall_color, Material.PLANKS)
    sin, cos = math.sin(math.radians(pitch)), math.cos(math.radians(pitch))
    slope, thick = width / 2 / cos, width / 2 * sin
    for side in (-1, 1):  # A slab under each slope fills the gable.
        centre = (0, side * (width / 4 - thick / 2 * sin), height + slope / 2 * sin - thick / 2 * cos)
        site.box(centre, (length - 0.1 + 0.03 * side, slope, thick), wall_color, Material.PAINT, (-side * pitch, 0, 0))
    site.roof((length + 1, width + 1), height - 0.5 * sin / cos + 0.08, pitch, roof_color, Material.CORRUGATED)


def clubhouse(site: Site) -> None:
    """It faces -y."""
    building(site, (15, 7, 3.2), 26, "#ece4d2", "#b5482f")
    site.box((0, -5, 0.12), (15, 3, 0.24), TIMBER, Material.PLANKS)
    site.box((0, -5.3, 2.72), (15.4, 3, 0.08), "#b5482f", Material.CORRUGATED, (7, 0, 0))
    for x in (-7.2, -2.4, 2.4, 7.2):
        site.box((x, -6.3, 1.4), (0.16, 0.16, 2.35), WHITE)
    for x in (-5.4, -2.8, 2.8, 5.4):
        site.box((x, 0, 1.75), (1.8, 7.06, 1.3), "#2f5d50")
        site.box((x, 0, 1.75), (1.56, 7.12, 1.06), GLASS, Material.GLASS)
    site.box((0, -3.5, 1.3), (1.3, 0.12, 2.15), "#2f5d50")
    site.box((4.5, 1.2, 4.9), (0.8, 0.8, 1.8), "#8d8378", Material.CONCRETE)


def farm(site: Site) -> None:
    building(site, (22, 12, 6), 34, "#a63d32", "#6d747c")
    site.box((0, 0, 2.2), (22.1, 4.9, 4.4), WHITE)
    site.box((0, 0, 2.05), (22.2, 4.3, 4.1), "#6e2a24", Material.PLANKS)
    for x in (-4, 3):
        site.add(Kind.CYLINDER, (x, 11, 7), (5.5, 14), "#c5cad0", Material.CORRUGATED)
        site.add(Kind.CONE, (x, 11, 15), (6, 2), STEEL, Material.METAL)


def gazebo(site: Site, color: str) -> None:
    for x, y in ((-1.5, -1.5), (1.5, -1.5), (-1.5, 1.5), (1.5, 1.5)):
        site.pole(x, y, 0.06, 2.2)
    site.at(0, 0, 90).roof((3.2, 3.2), 2.2, 24, color, Material.FABRIC)
    for x in (-1.6, 1.6):
        site.box((x, 0, 2.09), (0.02, 3.2, 0.26), color, Material.FABRIC)
    site.box((0, 0.5, 0.74), (1.9, 0.75, 0.04), WHITE)
    for x in (-0.8, 0.8):
        site.box((x, 0.5, 0.36), (0.04, 0.6, 0.72), DARK)
    site.box((0.4, 0.5, 0.86), (0.5, 0.35, 0.2), DARK)
    site.box((-0.9, -0.7, 0.2), (0.6, 0.4, 0.4), color)


def car(site: Site, color: str, van: bool) -> None:
    cabin, back, tall = (3.3, -0.45, 0.85) if van else (2.1, -0.4, 0.5)
    site.box((0, 0, 0.6), (4.3, 1.76, 0.62), color)
    site.box((back, 0, 0.9 + tall / 2), (cabin, 1.6, tall), GLASS, Material.GLASS)
    site.box((back, 0, 0.93 + tall), (cabin + 0.06, 1.66, 0.07), color)
    site.box((back - 0.3 * van * cabin, 0, 0.9 + tall / 2), (0.42 * cabin if van else 0.14, 1.65, tall), color)
    site.box((back + cabin / 2 + 0.05, 0, 0.6 + 0.72 * tall), (0.8, 1.56, 0.5), GLASS, Material.GLASS, (0, 42, 0))
    site.box((0, 0, 0.38), (4.42, 1.7, 0.2), DARK)
    site.box((2.15, 0, 0.73), (0.04, 1.5, 0.12), WHITE)
    site.box((-2.15, 0, 0.75), (0.04, 1.5, 0.1), "#b01e1e")
    for x in (-1.35, 1.35):
        for diameter, length, shade in ((0.68, 1.84, DARK), (0.38, 1.88, STEEL)):
            site.add(Kind.CYLINDER, (x, 0, 0.34), (diameter, length), shade, Material.PAINT, (90, 0, 0))


def flag(site: Site, color: str) -> None:
    site.pole(0, 0, 0.04, 4.2, DARK)
    site.box((0.37, 0, 2.9), (0.7, 0.01, 2.5), color, Material.FABRIC)
    site.box((0.37, 0, 1.45), (0.7, 0.01, 0.4), WHITE, Material.CHECKER)


def windsock(site: Site) -> None:
    site.pole(0, 0, 0.09, 6, WHITE)
    for n in range(5):
        position, color = (0.25 + 0.33 * n, 0, 5.8 - 0.23 * n), WHITE if n % 2 else "#ff5a1f"
        site.add(Kind.CYLINDER, position, (0.5 - 0.06 * n, 0.41), color, Material.FABRIC, (0, 125, 0))


def turbine(site: Site, phase: float) -> None:
    site.pole(0, 0, 2.6, 62, WHITE)
    site.box((0, 0, 63), (8, 3, 3), WHITE)
    for roll in (phase, phase + 120, phase + 240):
        centre = (-4.4, -14 * math.sin(math.radians(roll)), 63 + 14 * math.cos(math.radians(roll)))
        site.add(Kind.CONE, centre, (2.6, 28), WHITE, Material.PAINT, (roll, 0, 0))


def fence(site: Site, length: float) -> None:
    """Along +x."""
    bays = round(length / 4)
    for n in range(bays + 1):
        site.box((n * length / bays, 0, 0.6), (0.14, 0.14, 1.2), WHITE)
    for height in (0.55, 1.0):
        site.box((length / 2, 0, height), (length, 0.05, 0.13), WHITE)


def pits(site: Site, chance: random.Random) -> list[Site]:
    """North of the fence: gazebos, the clubhouse, the car park and its lane. It returns the gazebos' places."""
    pitches = [site.at(-32 + 4.8 * n, 52.5, chance.uniform(-4, 4)) for n in range(len(TEAM_COLORS))]
    for pitch, color in zip(pitches, TEAM_COLORS, strict=True):
        gazebo(pitch, color)
    clubhouse(site.at(10, 61))
    site.at(39, 61).paving(32, 18, GRAVEL, Material.GRAVEL)
    site.at(52, 270, 90).paving(400, 4.5, GRAVEL, Material.GRAVEL)
    site.at(8, 51.2).paving(5, 6.6, GRAVEL, Material.GRAVEL)
    for n, color in enumerate(("#d8dade", "#c8362b", "#2a5fa8", "#e9b830", "#3c4148", "#3f8f7a")):
        car(
            site.at(26.5 + 3.7 * n + 3 * (n > 3), 56.5, chance.choice((90, -90)) + chance.uniform(-4, 4)),
            color,
            n % 3 == 0,
        )
    windsock(site.at(-42, 51, 20))
    for x, y, yaw in ((-42, 62, 8), (-50, 61.5, 2)):
        site.at(x, y, yaw).box((0, 0, 1.3), (6.06, 2.44, 2.6), "#2a6f97" if x > -45 else "#c8552b", Material.CORRUGATED)
    return pitches


def boundary(site: Site) -> None:
    x, y = FENCE_X, FENCE_Y
    for start, length in (((-x, -y, 0), 2 * x), ((x, -y, 90), 2 * y), ((-x, -y, 90), 2 * y)):
        fence(site.at(*start), length)
    fence(site.at(-x, y), x + 5)
    fence(site.at(11, y), x - 11)
    for n, along_x in enumerate(range(-56, 57, 16)):
        for side in (-1, 1):
            flag(site.at(along_x + 2, side * (y - 1), 20), TEAM_COLORS[(n + side) % 3])
    for n, along_y in enumerate(range(-30, 31, 12)):
        for side in (-1, 1):
            board = site.at(side * (x - 0.14), along_y)
            board.box((0, 0, 0.7), (0.04, 4, 0.9), TEAM_COLORS[(n + 2 + side) % 6], Material.FABRIC)
            board.box((0, 1.4, 0.7), (0.08, 0.8, 0.8), WHITE, Material.CHECKER)


def countryside(site: Site, chance: random.Random) -> None:
    # x, y, heading, length, spacing, share of pines.
    rows = (
        (-80, -58, 0, 100, 7.5, 0.15),
        (-84, -69, 0, 84, 9, 0.5),
        (-77, -48, 90, 118, 7, 0.6),
        (-88, -52, 90, 126, 8, 0.85),
        (-66, 77, 0, 104, 8, 0.2),
        (-62, 89, 0, 96, 11, 0.5),
        (77, 14, 90, 60, 8, 0.1),
        (60, 96, 90, 150, 19, 0.0),
        (44, 104, 90, 150, 19, 0.0),
    )
    for x, y, heading, length, step, pines in rows:
        for spot in along(site.at(x, y, heading), length, step, 2.2, chance):
            plant(spot, chance, pines)
    copses = (
        (165, 55, 14),
        (190, -105, 14),
        (75, -165, 16),
        (-45, -175, 14),
        (-175, -70, 16),
        (-165, 110, 14),
        (-30, 190, 10),
    )
    for x, y, count in copses:
        for n in range(count):
            plant(site.at(x, y, 137.5 * n).at(7 * math.sqrt(n), 0), chance, 0.35, 1.25)
    for x, y, heading, length in (
        (26, -52, 0, 38),
        (70, -44, 90, 22),
        (-62, 52, 0, 12),
        (20, 51, 0, 0),
        (-2, 57, 0, 0),
    ):
        for spot in along(site.at(x, y, heading), length, 2.6, 0.5, chance):
            size = round(chance.uniform(1.9, 3.0), 1)
            turn = (0, 0, chance.uniform(0, 360))
            spot.add(Kind.SPHERE, (0, 0, 0.25 * size), (size,), chance.choice(LEAF_COLORS), Material.LEAVES, turn)
    for row in range(4):
        for spot in along(site.at(76 + 9 * row, -74, 90), 66, 16, 3, chance):
            spot.add(
                Kind.CYLINDER, (0, 0, 0.72), (1.5, 1.25), "#d9b861", Material.STRAW, (90, 0, chance.uniform(0, 180))
            )
    farm(site.at(128, -22, 15))
    for x, y in ((420, -250), (330, -380), (520, -130)):
        turbine(site.at(x, y, -20), chance.uniform(0, 120))


def gaps(site: Site, pitches: list[Site]) -> tuple[Gap, ...]:
    house, yard = site.at(10, 61), site.at(128, -22, 15)
    return (
        site.gap("Members only", (8, FENCE_Y, 0.6), (5.8, 1.2), 90, drone="longrange-7", framed=3),
        site.gap("Fence sitter", (0, -FENCE_Y, 0.775), (3.8, 0.32), 90, drone="toothpick-3"),
        site.gap("Limbo", (-FENCE_X, 2, 0.24), (3.8, 0.48), drone="toothpick-3"),
        pitches[3].gap("Pit stop", (-1.5, 0, 1.0), (2.95, 2.0), framed=3),
        pitches[0].gap("Under the table", (0, 0.5, 0.36), (1.5, 0.7), 90, drone="whoop-65"),
        house.gap("Tea on the veranda", (0, -4.9, 1.5), (2.7, 2.45), drone="longrange-7", framed=3),
        site.gap("Valet parking", (28.35, 56.5, 0.5), (1.9, 1.0), 90, framed=3),
        site.gap("Tin alley", (-46, 61.7, 1.3), (1.8, 2.6), 95, drone="longrange-7", framed=3),
        yard.gap("Silo squeeze", (-0.5, 11, 7), (1.5, 14), 90, framed=3),
        yard.gap("Barn owl", (-4, 7.15, 2.8), (2.2, 5.6), framed=3),
    )


def field() -> Map:
    objects: list[Placed] = []
    site, chance = Site(objects), random.Random(7)
    boundary(site)
    pitches = pits(site, chance)
    countryside(site, chance)
    return Map(
        name="Club field",
        ground=Ground(color="#62983f", mown=(2 * FENCE_X, 2 * FENCE_Y), rough="#7f9c49"),
        light=Light(sun_azimuth=215, sun_elevation=38, sun="#fff0d2", zenith="#3a7fdb", horizon="#cde3f3"),
        wind=Wind(velocity=(0.95, 0.35, 0.0), gusts=0.25),
        spawn=Start((0, 17, 0), 85),
        gaps=gaps(site, pitches),
        vehicles=(rally_car(RALLY_STAGE),),
        objects=tuple(objects),
    )
