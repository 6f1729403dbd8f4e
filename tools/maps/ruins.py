"""What the factory is built with: walls with holes in them, hollow tubes, broken windows, graffiti and rubbish."""

import math
import random
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, product
from typing import Any, NamedTuple

from dronesim.course.convex import Material
from dronesim.course.gaps import Gap
from dronesim.course.maps import Decal, DecalKind
from dronesim.course.objects import Kind
from dronesim.maths import Vector
from tools.maps.carpentry import member
from tools.maps.site import DARK, Site

RED_BRICK, DARK_BRICK, GREY, PALE = "#a8634f", "#8f5546", "#aaa69b", "#c4bfb0"
TEAL, OXIDE, OCHRE, IRON, ZINC, PANES, TIMBER = (
    "#4f8f8c",
    "#96452f",
    "#dba62e",
    "#4c5158",
    "#98a3a6",
    "#7fa3a8",
    "#96795a",
)
BRICK, CONCRETE, SHEET, RUST, PAINT = (
    Material.BRICK,
    Material.CONCRETE,
    Material.CORRUGATED,
    Material.RUST,
    Material.PAINT,
)
PANE = 0.525, 0.6  # As the renderer draws them.
LONGEST = 8.5  # Light is worked out at a piece's corners, so a longer wall is cut up.
GRAFFITI = {
    "BANDO": ("#ff4f9a", "#27c4d8"),
    "SEND": ("#ffc933", "#7a3fd0"),
    "DIVE": ("#35d0e8", "#f0532f"),
    "ACRO": ("#8fe03a", "#27408f"),
    "RIP": ("#ff6a2a", "#2fb39a"),
    "YAW": ("#b98cff", "#f2c230"),
    "FLOW": ("#3f8cff", "#ff7fb0"),
    "LIPO": ("#f0413a", "#e9e4d6"),
    "GAPS": ("#2fd0a0", "#c2307a"),
    "ZOOM": ("#c9d2da", "#d8392c"),
    "KWAD": ("#ff9a2a", "#1f4fa8"),
}
TAG_COLORS = (("#ff4f9a", "#35d0e8"), ("#f2c230", "#e5432f"), ("#8fe03a", "#3f6cff"))


class Span(NamedTuple):
    """A rectangle: along a wall and up it, or along x and y on a floor."""

    left: float
    right: float
    low: float
    high: float


class Works(Site):
    """A site that also collects its gaps and decals, so that each is written beside what frames or carries it."""

    def __init__(self, seed: int) -> None:
        super().__init__([])
        self.chance = random.Random(seed)
        self.gaps: list[Gap] = []
        self.decals: list[Decal] = []

    def name_gap(self, name: str, centre: Vector, size: tuple[float, float], *turn: float, **more: Any) -> None:
        self.gaps.append(self.gap(name, centre, size, *turn, **more))

    def decal(
        self, kind: DecalKind, x: float, z: float, size: tuple[float, float], colors: tuple[str, str], text: str = ""
    ) -> None:
        """On a face at y = 0 that looks towards -y."""
        spot = self.at(x, 0, 90)
        self.decals.append(
            Decal(kind, (round(spot.x, 3), round(spot.y, 3), z), (round(spot.yaw % 360, 1), 0), size, colors, text)
        )

    def graffiti(self, x: float, z: float, width: float, word: str | None = None) -> None:
        word = word or list(GRAFFITI)[len(self.decals) % len(GRAFFITI)]
        self.decal(DecalKind.GRAFFITI, x, z, (width, width / 2), GRAFFITI[word], word)

    def tags(self, x: float, z: float, width: float) -> None:
        self.decal(DecalKind.TAGS, x, z, (width, width / 2), self.chance.choice(TAG_COLORS))

    def streaks(self, x: float, top: float, width: float, height: float, color: str = "#26221e") -> None:
        self.decal(DecalKind.STREAKS, x, top - height / 2, (width, height), (color, color))

    def puddle(self, length: float, z: float = 0.0) -> None:
        place, facing = (round(self.x, 2), round(self.y, 2), z), (round(self.yaw % 360, 1), 90)
        colors, shape = ("#9db9d2", "#35342f"), self.chance.choice("ab")
        self.decals.append(Decal(DecalKind.PUDDLE, place, facing, (length, 0.6 * length), colors, shape))

    def faded(self, color: str, spread: float = 0.05) -> str:
        share = 1 + self.chance.uniform(-spread, spread)
        return "#" + bytes(min(round(share * level), 255) for level in bytes.fromhex(color[1:])).hex()


def around(whole: Span, holes: Sequence[Span]) -> Iterator[Span]:
    """Rectangles that cover all of it but the holes."""
    cuts = sorted({whole.left, whole.right, *(x for hole in holes for x in hole[:2] if whole.left < x < whole.right)})
    for left, right in pairwise(cuts):
        low = whole.low
        within = sorted(hole[2:] for hole in holes if hole.left < (left + right) / 2 < hole.right)
        for start, end in [*within, (whole.high, whole.high)]:
            if min(start, whole.high) - low > 0.01:
                yield from _cut_up(Span(left, right, low, min(start, whole.high)))
            low = max(low, end)


def _cut_up(span: Span) -> Iterator[Span]:
    def parts(start: float, end: float) -> Iterator[tuple[float, float]]:
        count = math.ceil((end - start) / LONGEST - 1e-6)
        return pairwise(start + (end - start) * n / count for n in range(count + 1))

    return (Span(*along, *up) for along, up in product(parts(*span[:2]), parts(*span[2:])))


def wall(site: Site, whole: Span, thick: float, color: str, material: Material, *holes: Span) -> None:
    """Along x, about y = 0. Its parts overlap a little, since places are rounded to a centimetre."""
    for left, right, low, high in around(whole, holes):
        site.box(((left + right) / 2, 0, (low + high) / 2), (right - left + 0.012, thick, high - low), color, material)


def surround(site: Site, hole: Span, thick: float, color: str, width: float = 0.1) -> None:
    """A frame round a hole in a wall of that thickness, which makes it easy to see. A doorway has no sill."""
    left, right, low, high = hole.left + 0.01, hole.right - 0.01, hole.low + 0.01, hole.high - 0.01
    sill = 0 if hole.high - hole.low > 2 else width
    wall(
        site,
        Span(left - width, right + width, low - sill, high + width),
        thick + 0.08,
        color,
        PAINT,
        Span(left, right, low, high),
    )


def kerb(site: Site, across: float, floor: float) -> None:
    """Warning stripes round a square hole in a slab."""
    for yaw in (0, 90, 180, 270):
        site.at(0, 0, yaw).box(
            (0.12, across / 2 + 0.1, floor - 0.1), (across + 0.2, 0.24, 0.44), OCHRE, Material.HAZARD
        )


def slab(site: Site, whole: Span, top: float, thick: float, color: str, *holes: Span) -> None:
    for left, right, low, high in around(whole, holes):
        size = right - left + 0.012, high - low + 0.012, thick
        site.box(((left + right) / 2, (low + high) / 2, top - thick / 2), size, color, CONCRETE)


def broken_wall(
    site: Works, left: float, right: float, foot: float, heights: tuple[float, float], thick: float
) -> None:
    """Brick that steps down, or up, from one end to the other."""
    count = max(round((right - left) / 0.8), 2)
    for n in range(count):
        tall = heights[0] + (heights[1] - heights[0]) * (n + 0.5) / count + site.chance.uniform(-0.3, 0.3)
        ends = (left + (right - left) * (n + end) / count for end in (0, 1))
        wall(site, Span(*ends, foot, foot + max(round(tall, 1), 0.2)), thick, RED_BRICK, BRICK)


def glazing(site: Works, left: float, foot: float, panes: tuple[int, int], *holes: Span) -> None:
    """A window of so many panes, less the holes, which are counted in panes too."""

    def metres(span: Span) -> Span:
        return Span(*(left + PANE[0] * n for n in span[:2]), *(foot + PANE[1] * n for n in span[2:]))

    whole = metres(Span(0, panes[0], 0, panes[1]))
    wall(site, whole, 0.05, site.faded(PANES, 0.15), Material.GLASS, *map(metres, holes))


def old_window(site: Works, left: float, foot: float, panes: tuple[int, int]) -> None:
    """Empty, whole, smashed, boarded or down to its frame, by chance."""
    chance, (across, up) = site.chance, panes
    width, height, luck = across * PANE[0], up * PANE[1], chance.random()
    if luck < 0.12:
        glazing(site, left, foot, panes)
    elif luck < 0.47:
        first, last = chance.randint(0, 2), across - chance.randint(0, 2)
        bite = Span(first, last, chance.randint(0, 1), up - 1), Span(first + 1, last, up - 1, up)
        glazing(site, left, foot, panes, *bite[: chance.randint(1, 2)])
    elif luck < 0.62:
        site.box((left + width / 2, 0, foot + height / 2), (0.07, 0.08, height), IRON, RUST)
        site.box((left + width / 2, 0, foot + height - PANE[1]), (width, 0.06, 0.07), IRON, RUST)
    elif luck < 0.68:
        for n in range(2):
            place, tilt = (left + width / 2, 0.04 * n, foot + (0.3 + 0.4 * n) * height), chance.uniform(-12, 12)
            site.box(place, (width + 0.2, 0.04, 0.4), TIMBER, Material.PLANKS, (0, tilt, 0))


def shell(
    site: Works,
    profile: Sequence[tuple[float, float]],
    sides: int,
    thick: float,
    color: str,
    material: Material,
    missing: Collection[tuple[int, int]] = (),
) -> None:
    """A hollow tower through those inner radii and heights. `missing` counts rings from the foot, and sides from +x."""
    for (ring, ((wide, low), (narrow, high))), side in product(enumerate(pairwise(profile)), range(sides)):
        if (ring, side) not in missing:
            width = 2 * (max(wide, narrow) + thick) * math.tan(math.pi / sides)
            size = thick, width, math.hypot(high - low, wide - narrow) + 0.03 + 0.02 * (side % 2)
            lean = 0, math.degrees(math.atan2(narrow - wide, high - low)), 0
            middle = (wide + narrow + thick) / 2, 0, (low + high) / 2
            site.at(0, 0, 360 * side / sides).box(middle, size, site.faded(color, 0.025), material, lean)


def tube(site: Site, z: float, length: float, bore: float, thick: float, color: str, material: Material) -> None:
    """A hollow pipe along x."""
    sides = 12 if bore > 1.5 else 8
    radius, width = (bore + thick) / 2, (bore + 2 * thick) * math.tan(math.pi / sides)
    for side in range(sides):
        turn, size = math.tau * side / sides, (length - 0.01 * (side % 2), width, thick)
        site.box(
            (0, -radius * math.sin(turn), z + radius * math.cos(turn)),
            size,
            color,
            material,
            (math.degrees(turn), 0, 0),
        )


def pipe(site: Site, points: Sequence[Vector], diameter: float, color: str) -> None:
    for start, end in pairwise(points):
        member(site, start, end, (diameter,), color, RUST)
    for bend in points[1:-1]:
        site.add(Kind.SPHERE, bend, (1.04 * diameter,), color, RUST)


def beam(site: Site, start: Vector, end: Vector, thick: float, color: str = OXIDE) -> None:
    member(site, start, end, (thick, thick), color, RUST)


def rubble(site: Works, radius: float, floor: float = 0.0) -> None:
    """A heap of brickwork and concrete."""
    chance = site.chance
    for n in range(round(3 + 3 * radius)):
        out = math.sqrt(n / (3 + 3 * radius))
        size = chance.uniform(0.5, 0.9) * radius * (1 - 0.75 * out)
        color, material = chance.choice(((RED_BRICK, BRICK), (DARK_BRICK, BRICK), (GREY, CONCRETE)))
        turn = chance.uniform(-30, 30), chance.uniform(-25, 25), chance.uniform(0, 180)
        place = radius * out, 0, floor + (0.16 if floor else 0.1) * size
        site.at(0, 0, 137.5 * n).box(place, (size, 0.7 * size, (0.25 if floor else 0.45) * size), color, material, turn)


def drums(site: Works, count: int, floor: float = 0.0) -> None:
    """The last has fallen over."""
    for n in range(count):
        color, lying = site.chance.choice(("#2f5f9a", "#b8392c", OCHRE, TEAL)), n == count - 1
        spot, turn = site.at(0, 0, 137.5 * n).at(0.66 * math.sqrt(n) + 0.5 * lying, 0), (90 * lying, 0, 40)
        spot.add(Kind.CYLINDER, (0, 0, floor + (0.29 if lying else 0.44)), (0.58, 0.88), color, RUST, turn)


def brazier(site: Site, floor: float = 0.0) -> None:
    site.add(Kind.CYLINDER, (0, 0, floor + 0.44), (0.58, 0.88), IRON, RUST)
    for x, y, tall in ((0.08, 0, 0.5), (-0.1, 0.07, 0.32), (-0.04, -0.11, 0.38)):
        site.add(Kind.CONE, (x, y, floor + 0.88 + tall / 2), (0.3, tall), "#ff8a2a", Material.GLOW, solid=False)


def pallets(site: Works, count: int, floor: float = 0.0) -> None:
    for n in range(count):
        pallet = site.at(0, 0, site.chance.uniform(-12, 12))
        pallet.box((0, 0, floor + 0.15 * n + 0.13), (1.2, 1.0, 0.04), "#b89a70", Material.PLANKS)
        for y in (-0.45, 0.45):
            pallet.box((0, y, floor + 0.15 * n + 0.055), (1.2, 0.09, 0.11), TIMBER, Material.PLANKS)


def reel(site: Site, diameter: float, floor: float = 0.0) -> None:
    """A cable drum on its rims."""
    middle = floor + diameter / 2
    site.add(Kind.CYLINDER, (0, 0, middle), (0.5 * diameter, 0.6 * diameter), DARK, PAINT, (90, 0, 0))
    for y in (-0.3 * diameter, 0.3 * diameter):
        site.add(Kind.CYLINDER, (0, y, middle), (diameter, 0.08), "#b89a70", Material.PLANKS, (90, 0, 0))


def sapling(site: Works, height: float, floor: float = 0.0) -> None:
    color = site.chance.choice(("#7d9a42", "#8f9c42", "#628a3c", "#b09c3e"))
    site.add(
        Kind.BIRCH, (0, 0, floor), (round(0.42 * height, 1), height), color, None, (0, 0, site.chance.randrange(360))
    )


def scrub(site: Works, across: float, floor: float = 0.0) -> None:
    color = site.chance.choice(("#476e38", "#557a38", "#62803a", "#3f6636"))
    turn = 0, 0, site.chance.randrange(360)
    site.add(Kind.SPHERE, (0, 0, floor + 0.22 * across), (round(across, 1),), color, Material.LEAVES, turn)
