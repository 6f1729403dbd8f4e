"""A wooded mountain valley on a misty morning: a river, a lake, a covered bridge, a ruin, a cabin and a lookout."""

import math
import random
from itertools import pairwise, product

import numpy as np

from dronesim.course.convex import Material
from dronesim.course.gaps import Gap
from dronesim.course.maps import Ground, Light, Map, Start, Wind
from dronesim.course.objects import Kind, Placed
from dronesim.course.openings import openings_of
from dronesim.course.terrain import Terrain
from dronesim.course.track import load_track
from dronesim.maths import Floats
from dronesim.storage.folders import shipped_folder
from tools.maps import valley
from tools.maps.carpentry import member, railing, raised
from tools.maps.site import DARK, GLASS, WHITE, Site
from tools.maps.valley import CABIN, CAMP, ISLAND, LOOKOUT, RUIN, WATER_LEVEL

COURSES = ("forest-river", "forest-descent", "forest-thicket")  # Nothing grows in their way.
LOG, PLANK, BARN_RED, SHINGLE = "#7a5638", "#b08d62", "#a8402e", "#4f5a5e"
STONE, MOSS, FOAM = "#d2c2a4", "#5d8038", "#eef7f8"
ROCKS = ("#8f9094", "#9c9a94", "#7f8486", "#868c7c")
NEEDLES = ("#27594a", "#2e6650", "#22504a", "#38704e", "#2b5e44")
LARCH = ("#c9a23c", "#b8a040")
LEAVES = ("#d9962e", "#c8642a", "#6f9a3c", "#4f8440", "#b5452a", "#8fa83c", "#5c8f3e")
BIRCHES = ("#e6c240", "#d8b53a", "#b9c04a")
THICKET, THICKET_RADII = (20.0, -36.0), (62.0, 30.0)


def bridge(site: Site) -> None:
    """It spans along x, with room for a race underneath and another through it."""
    deck, eaves, half, side = 4.0, 7.2, 10.0, 2.0
    site.box((0, 0, deck - 0.15), (2 * half, 2 * side, 0.3), PLANK, Material.PLANKS)
    site.roof((2 * half + 1.6, 2 * side + 1.6), eaves - 0.2, 30, SHINGLE, Material.PLANKS)
    posts = np.linspace(-half, half, 7).tolist()
    for y in (-side, side):
        site.box((0, y, deck + 0.3), (2 * half, 0.14, 1.4), BARN_RED, Material.PLANKS)
        site.box((0, y, eaves), (2 * half, 0.3, 0.35), BARN_RED, Material.WOOD)
        for x in posts:
            site.box((x, y, (deck + eaves) / 2), (0.26, 0.26, eaves - deck), BARN_RED, Material.WOOD)
        for left, right in pairwise(posts):
            member(site, (left, y, deck + 1), (right, y, eaves), (0.14, 0.1), WHITE)
            member(site, (right, y, deck + 1), (left, y, eaves), (0.14, 0.08), WHITE)
    for end in (site, site.at(0, 0, 180)):
        end.box((half - 0.6, 0, 1.1), (2.2, 5, 5.2), STONE, Material.BRICK)
        member(end, (half, 0, deck - 0.15), (half + 11, 0, -0.15), (0.3, 2 * side), PLANK, Material.PLANKS)
        for y in (-side, side):
            member(end, (half - 1.6, y, 1.2), (half - 4.6, y, deck - 0.2), (0.28, 0.28), LOG)
            railing(end, (half, y, deck), (half + 11, y, 0), 3, 0.12, LOG, Material.WOOD)
            end.box((half + 4.5, 0.9 * y, 1.05), (0.3, 0.3, 2.3), LOG, Material.WOOD)


def lookout(site: Site) -> None:
    """A fire tower."""
    storeys = ((-0.5, 3.8), (6.0, 3.2), (12.0, 2.6), (18.0, 2.0))  # Height and half-width.
    for face in (site.at(0, 0, yaw) for yaw in (0, 90, 180, 270)):
        member(face, (3.8, 3.8, -0.5), (2, 2, 18), (0.4,), LOG)
        for (low, wide), (high, narrow) in pairwise(storeys):
            member(face, (narrow, -narrow, high), (narrow, narrow, high), (0.22, 0.22), LOG)
            for way in (-1, 1) if low > 0 else ():
                member(face, (wide, way * wide, low), (narrow, -way * narrow, high), (0.16,), PLANK)
        railing(face, (3.1, -3.1, 18.2), (3.1, 3.0, 18.2), 2, 0.09, WHITE, Material.PAINT)
        face.box((2, 2, 20), (0.25, 0.25, 1.6), WHITE)
    site.box((0, 0, 18.1), (6.4, 6.4, 0.2), PLANK, Material.PLANKS)
    site.box((0, 0, 18.75), (4.2, 4.2, 1.1), BARN_RED, Material.PLANKS)
    site.box((0, 0, 20), (4, 4, 1.5), GLASS, Material.GLASS)
    site.add(Kind.CONE, (0, 0, 21.8), (8, 2.2), BARN_RED, Material.CORRUGATED)
    site.add(Kind.CYLINDER, (0, 0, 24), (0.08, 3), DARK)


def cabin(site: Site) -> None:
    """Its porch and jetty are towards -y."""
    for n in range(7):
        for way in (-1, 1):
            member(site, (-4.5, 3 * way, 0.2 + 0.42 * n), (4.5, 3 * way, 0.2 + 0.42 * n), (0.46,), LOG)
    for n, way in product(range(11), (-1, 1)):
        z, reach = 0.4 + 0.42 * n, min(3.5, 3.4 - 0.7 * (n - 6))
        member(site, (4 * way, -reach, z), (4 * way, reach, z), (0.46,), LOG)
    site.roof((10, 8.4), 2.55, 31, MOSS, Material.GRASS)
    site.box((2.4, 1, 3), (1, 1, 6), STONE, Material.BRICK)
    site.box((0, -3.2, 1.15), (1.1, 0.2, 2.1), BARN_RED, Material.PLANKS)
    for x in (-2.3, 2.3):
        site.box((x, 0, 1.6), (1.4, 6.52, 1.1), WHITE)
        site.box((x, 0, 1.6), (1.16, 6.58, 0.86), "#ffc66b", Material.GLOW)
    site.box((0, -4.6, 0.1), (9, 3, 0.2), PLANK, Material.PLANKS)
    site.box((0, -16, 0.1), (1.8, 20, 0.12), PLANK, Material.PLANKS)
    for x, y in product((-1, 1), (-15, -20, -25.6)):
        site.add(Kind.CYLINDER, (x, y, -0.3), (0.24, 2.2), LOG, Material.WOOD)
    for row, count in enumerate((4, 3, 2)):
        for n in range(count):
            y, z = 0.5 * n + 0.25 * row - 1, 0.25 + 0.43 * row
            member(site, (5.6, y, z), (8.4, y, z), (0.5,), PLANK)


def arch(site: Site, width: float, spring: float, thick: float) -> None:
    """The ring of stones over an opening that is flown along x."""
    radius, angles = width / 2 + 0.3, np.linspace(0, math.pi, 8)
    for n, (first, second) in enumerate(pairwise(angles.tolist())):
        ends = [(0, radius * math.cos(a), spring + radius * math.sin(a)) for a in (first - 0.06, second + 0.06)]
        member(site, ends[0], ends[1], (0.7, thick + 0.04 * (n % 2)), STONE, Material.ROCK)


def ruin(site: Site, chance: random.Random) -> None:
    """A roofless chapel along x, open at both ends, with a broken tower."""
    for x, tops in ((-11.0, (11.5, 8.5)), (11.0, (7.0, 9.5))):
        arch(site.at(x, 0), 5, 4.5, 1.3)
        for way, top in zip((-1, 1), tops, strict=True):
            site.box((x, 3.4 * way, top / 2), (1.1, 1.8, top), STONE, Material.BRICK)
            site.box((x, 5 * way, top / 2 - 1), (1.0, 1.6, top - 2), STONE, Material.BRICK)
    for height, width, y in ((8.3, 5.0, 0.0), (10.2, 3.4, -0.8), (12.1, 2.4, -1.6)):
        site.box((-11, y, height), (1.04, width, 1.9), STONE, Material.BRICK)
    for y in (-5.2, 5.2):
        for x in (-6.6, -2.2, 2.2, 6.6):
            site.box((x, y, 1.8), (0.9, 0.9, 3.6), STONE, Material.BRICK)
        for x in (-8.8, -4.4, 0.0, 8.8) if y < 0 else (-8.8, -4.4):
            arch(site.at(x, y, 90), 3.5, 3.5, 0.8)
    for (x, y), height in zip(product((-1.2, 1.2), repeat=2), (16, 14.5, 12, 15.2), strict=True):
        site.box((-9 + x, 8.2 + y, height / 2), (2.4, 2.4, height), STONE, Material.BRICK)
    for _ in range(12):
        spot = site.at(chance.uniform(-12, 13), chance.choice((-1, 1)) * chance.uniform(4, 8), chance.uniform(0, 90))
        spot.box((0, 0, 0.2), (chance.uniform(0.7, 1.5), 0.7, 0.7), STONE, Material.ROCK, (chance.uniform(0, 25), 0, 0))
    for x, y, z in ((-11, 4.6, 6.6), (11, -4.4, 5.4), (-7.8, 7, 12), (-11.2, -5.4, 0.6), (6.6, 5.2, 3.8)):
        site.add(Kind.SPHERE, (x, y, z), (2.2,), MOSS, Material.LEAVES)


def waterfall(site: Site) -> None:
    """It falls towards -x, off a crag."""
    for n, (x, y, z, across) in enumerate(
        ((13.0, 0.0, 3.0, 22), (6, -9, 1, 16), (6, 9.5, 2, 17), (14, -11, 8, 17), (15, 10, 9, 18), (24, 0, 7, 22))
    ):
        site.add(Kind.SPHERE, (x, y, z), (across,), ROCKS[n % 3], Material.ROCK, (0, 0, 70 * n))
    course = ((15.0, 14.6), (8.0, 14.2), (3.6, 11.6), (0.6, 6.5), (-0.8, -1))
    for n, ((x, z), (next_x, next_z)) in enumerate(pairwise(course)):
        member(site, (x, 0, z), (next_x, 0, next_z), (1.2, 2.2 + 0.4 * n), "#cfe8ee", Material.WOOD)
        for streak in range(4):  # They shine, as falling water does with the sun behind it.
            y = (streak - 1.5 + 0.25 * (-1) ** (n + streak)) * (0.5 + 0.1 * n)
            member(site, (x, y, z), (next_x, y, next_z), (1.3, 0.12 + 0.08 * (streak % 3)), "#c4dde4", Material.GLOW)
    for n in range(5):
        site.add(Kind.SPHERE, (0.5 * (n % 2) - 1.6, n - 2, WATER_LEVEL), (2.3 - 0.3 * abs(n - 2),), FOAM, Material.ROCK)


def camp(site: Site) -> None:
    for x, y, yaw, color in ((-4, 3, 60, "#f08a24"), (2, 5, 100, "#2a8fb8"), (6, 1, 160, "#e6c240")):
        site.at(x, y, yaw).roof((2.8, 2.4), 0, 52, color, Material.FABRIC)
    site.add(Kind.CYLINDER, (0, 0, 0.08), (1.2, 0.16), ROCKS[2], Material.ROCK)
    site.add(Kind.CONE, (0, 0, 0.45), (0.6, 0.6), "#ff8a2a", Material.GLOW)
    for yaw in (200, 290):
        member(site.at(0, 0, yaw), (2, -1, 0.2), (2, 1, 0.2), (0.45,), LOG)


def racing_lines() -> Floats:
    """Points along smooth curves through each course's gates."""
    share, lines = np.linspace(0, 1, 40)[:, None], []
    for name in COURSES:
        track = load_track(shipped_folder("tracks") / f"{name}.toml")
        openings = {opening.id: opening for placed in track.objects for opening in openings_of(placed)}
        route = [openings[step.opening] if step.forward else openings[step.opening].reversed() for step in track.passes]
        lines.append(track.start.position + share * (route[0].aim - track.start.position))
        for start, end in pairwise(route + route[: track.circuit]):
            pull = max(float(np.linalg.norm(end.aim - start.aim)), 16.0)
            bow = pull * share * (1 - share) * ((1 - share) * start.normal - share * end.normal)
            lines.append(start.aim + (end.aim - start.aim) * share**2 * (3 - 2 * share) + bow)
    return np.vstack(lines)


class Woods:
    """Plants things on the terrain. Far from any course a tree is one cone, which is what pays for so many."""

    def __init__(self, site: Site, terrain: Terrain, chance: random.Random) -> None:
        self._site, self._terrain, self._chance, self._lines = site, terrain, chance, racing_lines()
        self._clearings = [(*CABIN, 11.0), (*RUIN, 17.0), (*LOOKOUT, 17.0), (0, -10, 10.0), (0, 18, 10.0)]
        self._clearings += [(*CAMP, 11.0), (valley.SPRING_X + 12, -5, 17.0)]

    def grow(self) -> None:
        for x, y in self._scatter(7.0):
            out, ground = float(valley.from_middle(x, y)), self._ground(x, y)
            thinning = float(valley.swell(x, y, 75, 8))
            if ground < -0.05 or ground > 50 + 10 * thinning or self._is_cleared(x, y):
                continue
            if math.hypot(*np.divide(np.subtract((x, y), THICKET), THICKET_RADII)) < 1:
                self._thicket_tree(x, y)
            elif out < 44:
                if self._chance.random() < (0.3 if out > 30 else 0.14):
                    self._waterside_tree(x, y)
            elif thinning > -0.45:
                self._conifer(x, y, whole=out < 54 or self._room(x, y) < 15)

    def litter(self) -> None:
        """Boulders along the water and beside the courses, and bushes."""
        chance = self._chance
        for x, y in self._scatter(4.5):
            ground, room, luck = self._ground(x, y), self._room(x, y), chance.random()
            across = round(chance.uniform(1.2, 3.2) + min(ground, 30) * chance.uniform(0, 0.12), 1)
            if room < 2.5 + across / 2 or self._is_cleared(x, y):
                continue
            if luck < (0.22 if -1.1 < ground < -0.3 else 0.035 * (room < 16 and ground >= 0)):
                self._put(Kind.ROCK, x, y, (across, 0.55 * across), ROCKS)
            elif luck > 0.89 and room < 12 and -0.2 < ground < 40:
                self._put(Kind.BUSH, x, y, (min(across, 3), 0.6 * min(across, 3)), LEAVES)

    def _thicket_tree(self, x: float, y: float) -> None:
        """Bare trunks at racing height, under a roof of leaves."""
        uniform = self._chance.uniform
        if self._room(x, y) < 2.3:
            return
        if self._chance.random() < 0.6:
            self._put(Kind.BIRCH, x, y, (uniform(5, 6.4), uniform(17, 21)), BIRCHES)
        else:
            self._put(Kind.TREE, x, y, (uniform(9, 12), uniform(19, 24)), LEAVES)

    def _waterside_tree(self, x: float, y: float) -> None:
        size = self._chance.uniform(0.8, 1.25)
        if self._room(x, y) < 7:
            return
        if self._chance.random() < 0.5:
            self._put(Kind.BIRCH, x, y, (5 * size, 11 * size), BIRCHES)
        else:
            self._put(Kind.TREE, x, y, (9 * size, 11 * size), LEAVES)

    def _conifer(self, x: float, y: float, *, whole: bool) -> None:
        size = self._chance.uniform(0.75, 1.3) * (1 - self._ground(x, y) / 170)
        colors = LARCH if self._chance.random() < 0.6 * valley.swell(x, y, 90, 9) - 0.05 else NEEDLES
        if self._room(x, y) < 4 + 4 * size:
            return
        if whole:
            self._put(Kind.PINE, x, y, (8 * size, 20 * size), colors)
        else:
            self._put(Kind.CONE, x, y, (8.5 * size, 20 * size), colors, 10 * size - 1.5)

    def _put(
        self, kind: Kind, x: float, y: float, size: tuple[float, float], colors: tuple[str, ...], lift: float = 0
    ) -> None:
        at, turn = (x, y, round(self._ground(x, y) + lift, 1)), (0, 0, self._chance.randrange(360))
        material = Material.LEAVES if kind is Kind.CONE else None
        self._site.add(kind, at, (round(size[0], 1), round(size[1], 1)), self._chance.choice(colors), material, turn)

    def _scatter(self, step: float) -> list[tuple[float, float]]:
        line, uniform = np.arange(-225, 225, step).tolist(), self._chance.uniform
        spots = [(x + step * uniform(-0.4, 0.4), y + step * uniform(-0.4, 0.4)) for x, y in product(line, line)]
        return [(round(x, 1), round(y, 1)) for x, y in spots if valley.from_middle(x, y) < 150]

    def _ground(self, x: float, y: float) -> float:
        return float(self._terrain.height(x, y))

    def _room(self, x: float, y: float) -> float:
        return float(np.hypot(self._lines[:, 0] - x, self._lines[:, 1] - y).min())

    def _is_cleared(self, x: float, y: float) -> bool:
        return any(math.hypot(x - middle_x, y - middle_y) < reach for middle_x, middle_y, reach in self._clearings)


def gaps(crossing: Site, chapel: Site, tower: Site, foot: float, house: Site) -> tuple[Gap, ...]:
    """`foot` is the height that the tower stands at."""
    wide = "longrange-7"
    return (
        crossing.gap("Troll's toll", (0, 0, 1.5), (16, 4.4), 90, drone=wide),
        crossing.gap("Kissing bridge", (0, 0, 6.1), (3.75, 4.2), drone=wide),
        crossing.gap("Barn dance", (10 / 6, 2, 6.72), (0.9, 0.6), 90, drone="toothpick-3", framed=1),
        crossing.gap("Ramp rat", (12.4, 0, 1.4), (3.8, 2.8), 90, drone=wide, framed=3),
        chapel.gap("Pearly gates", (-11, 0, 3.45), (5, 6.9), drone=wide),
        chapel.gap("Down the aisle", (11, 0, 3.45), (5, 6.9), drone=wide),
        chapel.gap("Confession", (0, -5.2, 2.6), (3.5, 5.2), 90, drone=wide),
        chapel.gap("Leap of faith", (-4.4, 0, 5.6), (9.6, 13), 0, 90, drone=wide, framed=2),
        tower.gap("Fire drill", (3.2, 0, foot + 2.95), (6.6, 5.9), drone=wide, framed=2),
        tower.gap("Ranger danger", (2.12, 0, foot + 16.8), (1.8, 2.3), framed=3),
        house.gap("Gone fishing", (0, -22.8, -0.33), (5.3, 0.74), framed=2),
    )


def forest() -> Map:
    objects: list[Placed] = []
    site, chance, relief = Site(objects), random.Random(11), valley.relief()
    terrain = Terrain.of(relief)
    crossing, house, chapel = site.at(0, float(valley.river_y(0)), 110), site.at(*CABIN, -35), site.at(*RUIN)
    tower, foot = site.at(LOOKOUT[0] + 5, LOOKOUT[1] + 5, 15), float(terrain.height(*LOOKOUT))
    bridge(crossing)
    cabin(house)
    ruin(chapel, chance)
    camp(site.at(*CAMP))
    waterfall(site.at(valley.SPRING_X, float(valley.river_y(valley.SPRING_X))))
    with raised(tower, foot) as top:
        lookout(top)
    site.add(Kind.TREE, (*ISLAND, 1.2), (11, 12), LEAVES[4], None)
    woods = Woods(site, terrain, chance)
    woods.grow()
    woods.litter()
    return Map(
        name="Forest valley",
        ground=Ground(
            color="#6d8f3e",
            mown=(0, 0),
            rough="#6d8f3e",
            hills=450,
            farmland=False,
            dirt="#7d6c4c",
            rock="#8d9096",
            rock_height=58,
            snow_height=78,
            water_level=WATER_LEVEL,
            water="#2a6f74",
        ),
        light=Light(
            sun_azimuth=-28,
            sun_elevation=27,
            sun="#ffe0b0",
            zenith="#5b93d1",
            horizon="#e4e2da",
            clouds=0.3,
            visibility=430,
        ),
        wind=Wind(velocity=(-0.6, 0.1, 0.0), gusts=0.2),
        relief=relief,
        spawn=Start((-44, 12, 0), 0),
        gaps=gaps(crossing, chapel, tower, foot, house),
        objects=tuple(objects),
    )
