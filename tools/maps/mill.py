"""The factory's mill: five floors with a corner fallen in, a light well, a lift shaft and a sign on the roof.

It is built from its south-west corner.
"""

from itertools import product

from dronesim.course.convex import Material
from dronesim.course.maps import DecalKind
from dronesim.course.objects import Kind
from tools.maps import ruins
from tools.maps.carpentry import member, railing
from tools.maps.lettering import write
from tools.maps.ruins import (
    BRICK,
    CONCRETE,
    GREY,
    IRON,
    OCHRE,
    OXIDE,
    PALE,
    RED_BRICK,
    RUST,
    SHEET,
    TEAL,
    ZINC,
    Span,
    Works,
    beam,
    slab,
    wall,
)

BAY, STOREY, LONG, DEEP, STOREYS = 5.0, 4.2, 8, 4, 5
ROOF = STOREYS * STOREY
SILL, HEAD, JAMB = 1.0, 3.4, 0.925  # Of a window, from its floor and from the edge of its bay.
WINDOW = BAY - 2 * JAMB, HEAD - SILL
LIFT_BAY, WELL, CHUTE = 4, (2, 1), (5, 3)
FALLEN = {(5, 2, 2), (0, 2, 4), (0, 2, 5), (1, 2, 5), (6, 2, 1), (3, 3, 5)}  # Bay along x and y, and level.
# By side, bay from the left as seen from outside, and storey. The other windows are left to chance.
DOORS = {("south", 1, 0), ("south", 2, 0), ("south", 6, 0), ("north", 5, 0), ("north", 2, 0), ("west", 2, 0)}
DOORS |= {("east", 1, 0), ("east", 3, 2), ("west", 2, 3), *(("south", LIFT_BAY, n) for n in range(STOREYS))}
OPEN = {
    ("south", 2, 3): "Fourth-floor walk-in",
    ("north", 5, 3): "Defenestration",
    ("west", 0, 2): "Night shift",
    ("south", 0, 1): "",
    ("north", 7, 1): "",
    ("west", 2, 1): "",
    ("east", 1, 1): "",
}
BRICKED_UP = {("south", 0, 0), ("south", 3, 0), ("south", 5, 0), ("south", 7, 0), ("east", 0, 0), ("east", 2, 0)}
BRICKED_UP |= {("north", 0, 0), ("north", 4, 0), ("west", 1, 0), ("north", 3, 2), ("north", 6, 1), ("south", 1, 2)}
LAST_PANE = "south", 3, 1


def standing(x: int, y: int) -> int:
    """How many storeys of a bay are left."""
    return STOREYS - max(0, 3 - (LONG - 1 - x + y))


def front(site: Works, side: str, heights: list[int]) -> None:
    for bay, height in enumerate(heights):
        left, top = BAY * bay, STOREY * height
        for storey in range(height):
            window_bay(site, (side, bay, storey))
        if height == STOREYS:
            wall(site, Span(left, left + BAY, top, top + 0.8), 0.4, site.faded(RED_BRICK), BRICK)
            site.box(
                (left + BAY / 2, 0, top + 0.88), (BAY, 0.62, 0.16 + 0.02 * (side in ("east", "west"))), PALE, CONCRETE
            )
        else:
            ends = (3.0, -0.6) if side == "south" else (-0.6, 3.0)
            ruins.broken_wall(
                site, left + JAMB * (side == "south"), left + BAY - JAMB * (side != "south"), top, ends, 0.44
            )
    for line in range(len(heights) + 1):
        left, right = max(BAY * line - JAMB, 0), min(BAY * line + JAMB, BAY * len(heights))
        for storey in range(max(heights[max(line - 1, 0) : line + 1])):
            wall(site, Span(left, right, STOREY * storey, STOREY * (storey + 1)), 0.7, site.faded(RED_BRICK), BRICK)
    for storey in range(heights[0]):  # The corner.
        site.box((0, 0, STOREY * (storey + 0.5)), (0.9, 0.9, STOREY), PALE, CONCRETE)


def window_bay(site: Works, key: tuple[str, int, int]) -> None:
    _, bay, storey = key
    left, right, middle, floor = BAY * bay + JAMB, BAY * (bay + 1) - JAMB, BAY * (bay + 0.5), STOREY * storey
    wall(site, Span(left, right, floor + HEAD, floor + STOREY - 0.01), 0.56, site.faded(PALE), CONCRETE)
    if key in DOORS:
        return
    if key in BRICKED_UP:
        wall(site, Span(left, right, floor, floor + HEAD), 0.4, GREY, CONCRETE)
        site.at(0, -0.2).graffiti(middle, floor + 1.6, 3.1)
        site.at(middle, 0.2, 180).graffiti(0, floor + 1.7, 3.0)
        return
    wall(site, Span(left, right, floor, floor + SILL), 0.4, site.faded(ruins.DARK_BRICK), BRICK)
    if key == LAST_PANE:
        ruins.glazing(site, left, floor + SILL, (6, 4), Span(3, 4, 2, 3))
        centre = left + 3.5 * ruins.PANE[0], 0, floor + SILL + 2.5 * ruins.PANE[1]
        site.name_gap("Pane in the neck", centre, ruins.PANE, 90, drone="toothpick-3")
    elif key not in OPEN:
        ruins.old_window(site, left, floor + SILL, (6, 4))
    elif OPEN[key]:
        site.name_gap(OPEN[key], (middle, 0, floor + (SILL + HEAD) / 2), WINDOW, 90, drone="longrange-7")


def floors(site: Works) -> None:
    for x, y, level in product(range(LONG), range(DEEP), range(1, STOREYS + 1)):
        if level <= standing(x, y) and (x, y) != WELL and (x, y, level) not in FALLEN:
            west, south = BAY * x, BAY * y
            hatch = [Span(west + 1.9, west + 3.1, south + 1.9, south + 3.1)] * ((x, y) == CHUTE)
            slab(site, Span(west, west + BAY, south, south + BAY), STOREY * level, 0.3, GREY, *hatch)
    for line, storey in product(range(1, LONG), range(STOREYS)):
        top = STOREY * (storey + 1) - 0.3
        for y in (1, 3):
            if storey < standing(line - 1, y):
                site.box((BAY * line, BAY * y, top - 1.95), (0.5, 0.5, 3.9), PALE, BRICK)
            if storey < standing(line - 1, y - 1):
                site.box((BAY * line, BAY * y, top - 0.2), (0.4, 2 * BAY, 0.4), GREY, CONCRETE)
    well, chute = (site.at(BAY * (x + 0.5), BAY * (y + 0.5)) for x, y in (WELL, CHUTE))
    for level in range(1, STOREYS + 1):
        ruins.kerb(well, BAY, STOREY * level)
        ruins.kerb(chute, 1.2, STOREY * level)
    well.name_gap("Five floors down", (0, 0, 2 * STOREY - 0.15), (BAY, BAY), 0, 90, drone="longrange-7")
    chute.name_gap("Bobbin chute", (0, 0, 3 * STOREY - 0.15), (1.2, 1.2), 0, 90)


def collapse(site: Works) -> None:
    """The slabs that came down, and the bars that they tore out."""
    for place, turn in (
        ((37.2, 2.6, 9.9), (8, 36, 6)),
        ((32.4, 2.8, 14.1), (-4, 35, -5)),
        ((37.4, 7.6, 14.2), (38, 3, 4)),
        ((27.3, 12.5, 5.6), (0, -33, 0)),
        ((42.5, -3.2, 0.9), (14, 20, 30)),
    ):
        site.box(place, (4.6, 4.2, 0.3), GREY, CONCRETE, turn)
    for x, y in product(range(LONG - 1), range(DEEP)):
        level = standing(x, y)
        for n in range(5 * (level > standing(x + 1, y))):
            start = BAY * (x + 1) - 0.1, BAY * y + 0.6 + 0.9 * n, STOREY * level - 0.15
            reach = site.chance.uniform(0.6, 1.5)
            beam(site, start, (start[0] + reach, start[1] + 0.2, start[2] - site.chance.uniform(0, 0.8)), 0.04)
    for x, y, radius, level in (
        (38, -3.5, 3.2, 0),
        (33, 12.5, 1.6, 0),
        (12.5, 12.5, 1.2, 0),
        (27.5, 2.5, 1.4, 4),
        (2.5, 12.5, 1.6, 3),
    ):
        ruins.rubble(site.at(x, y), radius, STOREY * level)
    for x, y, height, level in ((38.6, 1.4, 4.5, 2), (36.5, 12.5, 5.0, 4), (21, 13, 4.0, 5)):
        ruins.sapling(site.at(x, y), height, STOREY * level + 0.2)
    for x, y, level in ((31, 1.5, 3), (29, 3.5, 4), (1.5, 18, 5), (33, 17.8, 5), (23, 3, 5)):
        ruins.scrub(site.at(x, y), 1.5, STOREY * level + 0.3 * bool(level))


def lift_shaft(site: Works) -> None:
    """It stands against the south front, open to every floor, to the yard and to the sky."""
    half, top = 1.75, ROOF + 5
    door, slits = Span(-1.2, 1.2, 0, 3.4), [Span(-0.3, 0.3, z, z + 2.2) for z in (10, 18.4)]
    for yaw, holes in ((0, [door]), (90, slits), (270, slits)):
        reach = half + (0.15 if yaw == 0 else -0.15)
        wall(site.at(0, 0, yaw).at(0, -half), Span(-reach, reach, 0, top), 0.3, PALE, CONCRETE, *holes)
    wall(site.at(0, half), Span(-half - 0.15, half + 0.15, ROOF + 0.9, top), 0.3, PALE, CONCRETE)
    for y in (-1.3, 1.3):
        beam(site, (-2.3, y, top + 0.12), (2.3, y, top + 0.12), 0.25, OCHRE)
    face = site.at(0, -half - 0.15)
    face.streaks(0, top, 3.7, 9)
    face.graffiti(0, ROOF - 1, 3.7, "DIVE")
    face.decal(DecalKind.SIGN, 0, 4.3, (2.8, 0.9), ("#23262c", "#e2b437"), "HOIST")
    site.name_gap("Out of order", (0, 0, 15), (3.2, 3.2), 0, 90, drone="longrange-7", framed=3)
    site.name_gap("Ground floor, doors opening", (0, -half, 1.7), (2.4, 3.4), 90, drone="longrange-7")
    site.name_gap("Arrow slit", (half, 0, 19.5), (0.6, 2.2))


def roof(site: Works) -> None:
    sign, foot, tall = site.at(9.8, 1.6), ROOF + 2, 4.0
    write(sign, "ORION", foot + tall / 2, tall, "#e8dcc0", Material.PAINT, depth=0.3)
    for z in (foot - 0.2, foot + tall + 0.2):
        beam(sign, (-8.6, 0.22, z), (8.6, 0.22, z), 0.14, IRON)
    for x in (-8.4, -4.5, -0.7, 4.5, 8.4):
        beam(sign, (x, 0.36, ROOF), (x, 0.36, foot + tall + 0.3), 0.16, IRON)
        beam(sign, (x, 3.2, ROOF), (x, 0.4, foot + tall), 0.12, IRON)
    sign.name_gap("Dot the O", (-6.48, 0, foot + tall / 2), (1.64, 3.24), 90, drone="longrange-7")
    tank = site.at(32.5, 16)
    for x, y in product((-1.5, 1.5), repeat=2):
        tank.box((x, y, ROOF + 1.1), (0.2, 0.2, 2.2), IRON, RUST)
    tank.box((0, 0, ROOF + 3.5), (3.8, 3.8, 2.6), TEAL, RUST)
    tank.at(0, -1.9).graffiti(0, ROOF + 3.5, 3.6, "YAW")
    tank.name_gap("Header tank", (0, -1.5, ROOF + 1.1), (2.8, 2.2), 90, drone="longrange-7")
    for x, y in ((17.5, 8), (22, 8), (6.5, 17.5)):
        site.add(Kind.CYLINDER, (x, y, ROOF + 0.7), (0.9, 1.4), ZINC, RUST)
        site.add(Kind.CONE, (x, y, ROOF + 1.65), (1.5, 0.5), ZINC, RUST)
    site.at(21, 11, 20).puddle(6, ROOF)


def fire_escape(site: Works) -> None:
    """Along x, on the outside of a front."""
    for level in range(1, STOREYS):
        z, way = STOREY * level, (-1) ** level
        site.box((3.3 * way, -1.25, z - 0.05), (2.6, 1.8, 0.1), IRON, RUST)
        member(site, (-2 * way, -1.5, z - STOREY), (2 * way, -1.5, z - 0.05), (0.12, 1.0), OXIDE, SHEET)
        beam(site, (-2 * way, -2, z - STOREY + 1), (2 * way, -2, z + 1), 0.05, IRON)
        railing(site, (2 * way, -2.1, z), (4.6 * way, -2.1, z), 1, 0.05, IRON, RUST)
    for x in (-4.6, 4.6):
        beam(site, (x, -2.1, 0), (x, -2.1, ROOF - STOREY), 0.14, IRON)


def machine(site: Works, floor: float) -> None:
    """A spinning frame, with room for a small drone under its bed."""
    for x in (-1.5, 1.5):
        site.box((x, 0, floor + 0.7), (0.3, 0.9, 1.4), TEAL, RUST)
    site.box((0, 0, floor + 0.65), (2.7, 0.7, 0.2), IRON, RUST)
    site.add(Kind.CYLINDER, (0, 0, floor + 1.2), (0.22, 2.7), ZINC, RUST, (0, 90, 0))


def rooms(site: Works) -> None:
    for level in (0, 1, 3):
        for x in (7.5, 17.5, 22.5):
            machine(site.at(x, 15.6 - 0.4 * level, site.chance.uniform(-5, 5)), STOREY * level)
    machine(site.at(7.5, 3), STOREY)
    site.at(7.5, 3).name_gap("Dropped stitch", (0, 0, STOREY + 0.275), (2.7, 0.55), 90, drone="toothpick-3")
    for x, level, name in ((20, 2, "Knock-through"), (10, 4, "Mouse hole"), (25, 3, "")):
        floor, partition = STOREY * level, site.at(x, 10, 90)
        hole = Span(1, 1.3, floor, floor + 0.24) if level == 4 else Span(0.4, 2.2, floor + 0.9, floor + 2.5)
        doorway = Span(3.2, 4.2, floor, floor + 2.1)
        wall(partition, Span(-4.75, 4.75, floor, floor + 3.5), 0.24, RED_BRICK, BRICK, hole, doorway)
        ruins.surround(partition, hole, 0.24, OCHRE)
        ruins.surround(partition, doorway, 0.24, OXIDE)
        partition.at(0, -0.12).graffiti(-2.2, floor + 1.7, 4.6)
        partition.at(0, 0.12, 180).graffiti(2.2, floor + 1.7, 4.6)
        if name:
            centre, size = (
                ((hole.left + hole.right) / 2, 0, (hole.low + hole.high) / 2),
                (hole.right - hole.left, hole.high - hole.low),
            )
            partition.name_gap(name, centre, size, 90, drone="whoop-65" if level == 4 else "longrange-7")
    for level in (0, 1, 2):
        z = STOREY * level + 3.25
        ruins.pipe(site, [(0.3, 14, z), (33, 14, z), (35, 13.6, z - 1.4)], 0.3, (ZINC, OXIDE, OCHRE)[level])
    duct = site.at(17.5, 3.2)
    ruins.tube(duct, 2 * STOREY + 3.0, 7, 0.9, 0.04, IRON, RUST)
    for x in (-3.5, 3.5):
        ruins.tube(duct.at(x, 0), 2 * STOREY + 3.0, 0.16, 0.88, 0.13, OCHRE, Material.PAINT)
    duct.name_gap("Duct and cover", (0, 0, 2 * STOREY + 3.0), (0.9, 0.9), round=True)
    for x, y, level in ((2, 2.4, 0), (36, 17, 0), (27, 2.5, 1), (2.5, 3, 2), (22, 17.5, 4), (17, 2, 3), (37, 17, 3)):
        ruins.drums(site.at(x, y), 3, STOREY * level)
    for x, y, level in ((17, 2.5, 0), (2.4, 17.5, 0), (33, 17.5, 1), (7, 11.5, 2), (27, 12, 3), (17, 12, 4)):
        ruins.pallets(site.at(x, y, 9 * x), 2 + level % 2, STOREY * level)
    for x, y, level in ((22, 12, 0), (7, 12, 1), (27, 7.5, 2), (22, 12, 3), (7, 3, 4)):
        ruins.rubble(site.at(x, y), 0.9, STOREY * level)
    for x, y, level in ((17.5, 11.5, 0), (23, 12, 2)):
        ruins.brazier(site.at(x, y), STOREY * level)
    site.at(13, 11.5, 30).puddle(6)


def mill(site: Works) -> None:
    front(site, "south", [standing(x, 0) for x in range(LONG)])
    front(site.at(LONG * BAY, 0, 90), "east", [standing(LONG - 1, y) for y in range(DEEP)])
    front(site.at(LONG * BAY, DEEP * BAY, 180), "north", [STOREYS] * LONG)
    front(site.at(0, DEEP * BAY, 270), "west", [STOREYS] * DEEP)
    floors(site)
    collapse(site)
    lift_shaft(site.at(BAY * (LIFT_BAY + 0.5), -1.95))
    roof(site)
    fire_escape(site.at(32.5, DEEP * BAY, 180))
    rooms(site)
