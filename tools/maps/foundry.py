"""The factory's foundry: one long hall under a roof full of holes, with a crane, a kiln and presses.

It is built from the middle of its west gable.
"""

import math
from itertools import pairwise, product

from dronesim.course.convex import Material
from dronesim.course.maps import DecalKind
from dronesim.course.objects import Kind
from tools.maps import ruins
from tools.maps.carpentry import member, railing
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
    wall,
)

BAY, BAYS, HALF, EAVES, RISE = 6.0, 9, 12.0, 11.0, 4.5
LENGTH = BAY * BAYS
PLINTH, SILL, HEAD, RAIL = 4.2, 5.0, 9.2, 7.6
ROSE, ROSE_BORE = 12.6, 3.0
BRIDGE = Span(-8.8, -6.2, 8.4, 10.9)  # Its doorway in the west gable, as seen from outside.
# From the eaves to the ridge, a letter for each half bay: a sheet, one of rust, or none.
ROOF = {
    -1: ("##r#  ####r# ##r##", "#r#    #r##   ## #", "###r  ######  r###"),
    1: ("###r#### ##r###  #", "## ##r#    ###r  #", "#r######   #r#####"),
}
LAMP = "#ffd9a0"


def side_wall(site: Works, doors: dict[int, str], empty: dict[int, str]) -> None:
    """`doors` and `empty` windows are by bay, each with its gap's name."""
    for bay in range(BAYS):
        left, middle = BAY * bay, BAY * (bay + 0.5)
        door = [Span(middle - 1.8, middle + 1.8, 0, 3.4)] * (bay in doors)
        wall(site, Span(left, left + BAY, 0, PLINTH), 0.5, site.faded(DARK_BRICK), BRICK, *door)
        wall(site, Span(left, left + BAY, PLINTH, SILL), 0.62, PALE, CONCRETE)
        wall(site, Span(left, left + BAY, HEAD, EAVES), 0.3, site.faded(TEAL, 0.1), SHEET)
        if bay in doors:
            site.name_gap(doors[bay], (middle, 0, 1.7), (3.6, 3.4), 90, drone="longrange-7")
        else:
            for face in (site.at(middle, -0.25), site.at(middle, 0.25, 180)):
                luck = site.chance.random()
                if luck < 0.75:
                    (face.graffiti if luck < 0.5 else face.tags)(0, 1.7, 4.8 if luck < 0.5 else 3.4)
        if bay in empty:
            site.name_gap(empty[bay], (middle, 0, SILL + 1), (4.2, 2), 90, drone="longrange-7", framed=3)
        else:
            ruins.old_window(site, middle - 2.1, SILL, (8, 7))
    for line in range(BAYS + 1):
        x = BAY * line
        wall(site, Span(max(x - 0.9, 0), min(x + 0.9, LENGTH), SILL, HEAD), 0.5, site.faded(RED_BRICK), BRICK)
        if 0 < line < BAYS:
            site.box((x, -0.45, 4.9), (0.9, 0.6, 9.8), site.faded(RED_BRICK), BRICK)
            site.box((x, 0.55, EAVES / 2), (0.5, 0.6, EAVES), TEAL, RUST)
    for bay in range(0, BAYS, 3):
        site.box((BAY * (bay + 1.5), 1.0, RAIL - 0.3), (3 * BAY - 0.5 * (bay != 3), 0.4, 0.6), OXIDE, RUST)


def gable(site: Works, door: str, rose: str, *holes: Span) -> None:
    """Crow-stepped, with a doorway for a lorry and a round window."""
    doorway, eye = Span(-4.5, 4.5, 0, 7), Span(-1.6, 1.6, ROSE - 1.6, ROSE + 1.6)
    for left, right in pairwise(range(-12, 13, 3)):
        top = EAVES + 0.7 + RISE * (1 - min(abs(left), abs(right)) / HALF)
        wall(site, Span(left, right, 0, PLINTH), 0.6, DARK_BRICK, BRICK, doorway)
        wall(site, Span(left, right, PLINTH, top), 0.6, RED_BRICK, BRICK, doorway, eye, *holes)
        site.box(((left + right) / 2, 0, top + 0.1), (3.2 if abs(left + right) > 3 else 3, 0.85, 0.2), PALE, CONCRETE)
    for x in (-HALF, HALF):
        site.box((x, 0, 5.8), (1.1, 1.1, 11.6), PALE, CONCRETE)
    ruins.tube(site.at(0, 0, 90), ROSE, 0.9, ROSE_BORE, 0.8, PALE, CONCRETE)
    site.box((0, 0, 7.3), (10.2, 0.9, 0.62), OXIDE, RUST)
    for x in (-4.6, 4.6):
        site.box((x, 0, 1.2), (0.3, 0.8, 2.4), OCHRE, Material.HAZARD)
    outside, inside = site.at(0, -0.3), site.at(0, 0.3, 180)
    outside.decal(DecalKind.SIGN, 0, 8.95, (10.5, 2.1), ("#e8dcc0", "#27424f"), "ORION FOUNDRY")
    for face, x in product((outside, inside), (-8.2, 8.2)):
        face.graffiti(x, 2.0, 6.2)
    site.name_gap(door, (0, 0, 3.5), (9, 7), 90, drone="longrange-7")
    site.name_gap(rose, (0, 0, ROSE), (ROSE_BORE, ROSE_BORE), 90, drone="longrange-7", round=True)


def roof(site: Works) -> None:
    def slope(y: float) -> float:
        return EAVES + RISE * (1 - abs(y) / HALF)

    for x in (BAY * line for line in range(1, BAYS)):
        beam(site, (x, -HALF, EAVES - 0.1), (x, HALF, EAVES - 0.1), 0.2)
        for side in (-1, 1):
            beam(site, (x, side * HALF, EAVES - 0.1), (x, 0, EAVES + RISE - 0.1), 0.22)
            knots = ((0, True), (3, False), (4.5, True), (7, False), (8.5, True))
            for start, end in pairwise((x, side * y, (slope(y) if up else EAVES) - 0.1) for y, up in knots):
                beam(site, start, end, 0.11)
    pitch, run = math.degrees(math.atan2(RISE, HALF)), (HALF + 0.5) / 3
    for side, rows in ROOF.items():
        for row, sheets in enumerate(rows):
            y = side * (2.5 - row) * run
            site.box(
                (LENGTH / 2, y + side * run * 0.45, slope(y + side * run * 0.45) + 0.04),
                (LENGTH, 0.1, 0.14),
                IRON,
                RUST,
            )
            for n, sheet in enumerate(sheets):
                if sheet != " ":
                    color, size = (
                        site.faded(OXIDE if sheet == "r" else ZINC, 0.08),
                        (3, run * math.hypot(1, RISE / HALF), 0.06),
                    )
                    site.box((3 * n + 1.5, y, slope(y) + 0.16), size, color, SHEET, (-side * pitch, 0, 0))
    site.box((LENGTH / 2, 0, EAVES + RISE + 0.12), (LENGTH, 0.4, 0.16), IRON, RUST)
    site.name_gap("Rafter party", (BAY * 4, 0, EAVES + 1.1), (4.2, 2.2), drone="longrange-7", framed=3)
    site.name_gap(
        "Skylight robbery",
        (15, -2 * run + 2.1, slope(2 * run - 2.1)),
        (5.8, 4.2),
        90,
        90 - round(pitch),
        drone="longrange-7",
    )


def crane(site: Works) -> None:
    for x in (-1.1, 1.1):
        site.box((x, 0, RAIL + 0.9), (0.5, 2 * HALF - 1.8, 1.1), OCHRE, PAINT)
    for y in (1 - HALF, HALF - 1):
        site.box((0, y, RAIL + 0.3), (4, 0.6, 0.6), OCHRE, Material.HAZARD)
    site.box((0, 5, RAIL + 1.9), (2.8, 2.4, 0.9), TEAL, RUST)
    site.box((0, -9, RAIL - 0.7), (2, 2, 2.1), OCHRE, PAINT)
    site.box((0, -8.9, RAIL - 0.5), (2.1, 1.9, 1.2), ruins.PANES, Material.GLASS)
    site.at(-1.35, 0, -90).decal(DecalKind.SIGN, 1.5, RAIL + 0.9, (4.2, 0.8), ("#23262c", "#e8dcc0"), "SWL 40 TONS")
    for y in (3.9, 6.1):
        beam(site, (0, y, RAIL + 1.5), (0, y, 3.4), 0.1, IRON)
    site.box((0, 5, 6.3), (0.3, 2.5, 0.4), OCHRE, Material.HAZARD)
    site.add(Kind.CYLINDER, (0, 5, 3.5), (2.1, 2), IRON, RUST)
    site.add(Kind.CYLINDER, (0, 5, 4.4), (2.3, 0.25), OXIDE, RUST)
    site.name_gap("Ladle it on", (0, 5, 5.31), (2.1, 1.58), drone="longrange-7")
    site.name_gap("Girder your loins", (0, -2, RAIL + 0.9), (11.6, 1.7), 0, 90, drone="longrange-7", framed=3)


def kiln(site: Works) -> None:
    """Its body is dark and its lips are bright, or from its end it would pass for a solid drum."""
    ruins.tube(site, 2.8, 11, 2.4, 0.14, "#4a4240", RUST)
    for way in (-1, 1):
        site.box((4.2 * way, 0, 0.74), (1.4, 2.8, 1.48), GREY, CONCRETE)
        ruins.tube(site.at(5.5 * way, 0), 2.8, 0.5, 2.36, 0.34, OCHRE, PAINT)
    site.name_gap("Kiln time", (1, 0, 2.8), (2.4, 2.4), drone="longrange-7", round=True)
    site.name_gap("Cold feet", (0, 0, 0.73), (7, 1.46), 90)


def press(site: Works, color: str, daylight: float, name: str, drone: str) -> None:
    """Flown along x, between its bed and its ram."""
    site.box((0, 0, 0.55), (1.8, 3.0, 1.1), IRON, RUST)
    site.box((0, 0, 4.7), (1.7, 3.1, 1.4), color, PAINT)
    site.box((0, 0, (5.1 + daylight) / 2), (1.2, 1.9, 2.9 - daylight), ZINC, RUST)
    for y in (-1.2, 1.2):
        site.box((0, y, 2.55), (1.4, 0.5, 2.9), color, PAINT)
    site.add(Kind.CYLINDER, (0, 1.75, 4.7), (2.2, 0.3), OXIDE, RUST, (90, 0, 0))
    site.name_gap(name, (0, 0, 1.1 + daylight / 2), (1.9, daylight), drone=drone)


def gallery(site: Works) -> None:
    """A steel deck along the south wall, about its middle."""
    for x in (-6, 0, 6):
        site.box((x, 0, PLINTH - 0.1), (6, 3.4, 0.2), GREY, CONCRETE)
    for x in (-8.8, -3, 3, 8.8):
        site.box((x, 1.5, 2), (0.22, 0.22, 4), OCHRE, Material.HAZARD)
    railing(site, (-9, 1.6, PLINTH), (3, 1.6, PLINTH), 6, 0.05, OCHRE, PAINT)
    member(site, (-14, 0.9, 0), (-9, 0.9, PLINTH - 0.1), (0.14, 1.1), OXIDE, SHEET)
    beam(site, (-14, 1.45, 1), (-9, 1.45, PLINTH + 1), 0.05, OCHRE)
    site.name_gap("Health and safety", (-2, 1.6, PLINTH + 0.775), (1.94, 0.4), 90, drone="toothpick-3")
    ruins.pallets(site.at(5, -0.4), 4)
    ruins.drums(site.at(-5.5, -0.3), 4)


def floor(site: Works) -> None:
    for x, y, turn in ((14, -5.6, (9, 4, 20)), (27, 5.4, (-7, 8, 70)), (39, -5.2, (5, -9, 140))):
        site.box((x, y, 0.3), (3, 4.2, 0.06), ZINC, SHEET, turn)
        ruins.rubble(site.at(x + 1, y), 1.1)
    ruins.sapling(site.at(17.5, -7.2), 7.5)
    ruins.sapling(site.at(29, 9.6), 6)
    for x, y in ((15.6, -8), (30.5, 8), (49, 10.2)):
        ruins.scrub(site.at(x, y), 1.8)
    for x, y, length in ((15, -1.5, 8), (29, 2, 7), (42, -1.5, 5)):
        site.at(x, y, 80 + x).puddle(length)
    for x, y in ((4, -7), (51, 6), (24, -5.4)):
        ruins.brazier(site.at(x, y))
    ruins.reel(site.at(3.5, 9.5, 30), 1.8)
    ruins.drums(site.at(51, -9.5), 5)
    for y in (-0.75, 0.75):
        site.at(LENGTH / 2, y).paving(LENGTH + 8, 0.09, "#4a382e", Material.METAL, 0.02)
    ruins.pipe(site, [(1, 10.9, 0), (1, 10.9, 4.5), (53, 10.9, 4.5), (53, 10.9, 0)], 0.45, ZINC)
    for x, y in product((12, 30, 48), (-5, 5)):  # Squatters keep some lamps burning.
        beam(site, (x, y, EAVES), (x, y, 9.9), 0.03, IRON)
        site.add(Kind.CONE, (x, y, 9.75), (0.9, 0.4), TEAL, PAINT)
        site.add(Kind.CYLINDER, (x, y, 9.53), (0.6, 0.05), LAMP, Material.GLOW)


def footbridge(site: Works, length: float) -> None:
    """Covered, along x from the gable."""
    floor_level, top, half = BRIDGE.low, BRIDGE.high, (BRIDGE.right - BRIDGE.left) / 2
    site.box((length / 2, 0, floor_level - 0.2), (length, 2 * half + 0.3, 0.39), GREY, CONCRETE)
    site.box((length / 2, 0, top + 0.05), (length, 2 * half + 0.6, 0.1), OXIDE, SHEET)
    windows = [Span(x, x + 2, floor_level + 1, top - 0.4) for x in (1.5, 6, 10.5)]
    for side in (-1, 1):
        wall(site.at(0, side * (half + 0.05)), Span(0, length, floor_level, top), 0.1, TEAL, SHEET, *windows)
        for foot, head in ((0.3, 4), (length - 0.3, length - 4)):
            beam(site, (foot, side * 1.4, floor_level - 3), (head, side * 1.2, floor_level - 0.3), 0.22)
    site.name_gap(
        "Bridge of sighs", (4.7, 0, (floor_level + top) / 2), (2 * half, top - floor_level), drone="longrange-7"
    )
    site.name_gap("Crossing the bridge", (7, half + 0.05, floor_level + 1.55), (2, 1.1), 90)


def foundry(site: Works, alley: float) -> None:
    side_wall(site.at(0, -HALF), {1: "Tradesman's entrance"}, {4: "French window"})
    side_wall(site.at(LENGTH, HALF, 180), {3: "Smoke break"}, {4: "Northern lights"})
    gable(site.at(0, 0, -90), "Goods in", "Rose window", BRIDGE)
    gable(site.at(LENGTH, 0, 90), "Goods out", "Bull's-eye")
    roof(site)
    crane(site.at(21, 0))
    kiln(site.at(42, 7.4))
    press(site.at(8, 7), TEAL, 1.5, "Press on", "longrange-7")
    press(site.at(14.5, 7), "#c8642a", 0.6, "Hard pressed", "freestyle-5")
    gallery(site.at(39, -HALF + 2))
    floor(site)
    footbridge(site.at(0, -(BRIDGE.left + BRIDGE.right) / 2, 180), alley)
