"""What every map is laid out with: a movable frame to place things in, trees, and the file's text."""

import copy
import json
import math
import random
from collections.abc import Iterator
from typing import Any, Self

import msgspec

from dronesim.course.convex import Material
from dronesim.course.gaps import Gap
from dronesim.course.maps import Map
from dronesim.course.objects import Kind, Placed
from dronesim.maths import Vector

WHITE, DARK, STEEL, GLASS, TIMBER = "#f1efe8", "#23262c", "#9aa1a9", "#2b4158", "#a8865e"
LEAF_COLORS = ("#4f8a3a", "#5f9a3c", "#447d3a", "#74a542", "#548f45", "#4f8a3a", "#8fae40", "#3f7a40")
AUTUMN_COLORS = ("#c9a53a", "#c97a35")
NEEDLE_COLORS = ("#2f6545", "#38714a", "#2c5c48")


class Site:
    """Places things relative to a spot on the ground and a heading."""

    def __init__(self, objects: list[Placed], x: float = 0, y: float = 0, yaw: float = 0) -> None:
        self.objects, self.x, self.y, self.yaw = objects, x, y, yaw

    def at(self, x: float, y: float, yaw: float = 0) -> Self:
        cos, sin = math.cos(math.radians(self.yaw)), math.sin(math.radians(self.yaw))
        moved = copy.copy(self)
        moved.x, moved.y, moved.yaw = self.x + cos * x - sin * y, self.y + sin * x + cos * y, self.yaw + yaw
        return moved

    def add(
        self,
        kind: Kind,
        position: Vector,
        size: tuple[float, ...],
        color: str,
        material: Material | None = Material.PAINT,
        rotation: Vector = (0, 0, 0),
        solid: bool = True,
    ) -> None:
        spot = self.at(position[0], position[1], rotation[2])
        self.objects.append(
            Placed(
                kind=kind,
                position=(round(spot.x, 2), round(spot.y, 2), round(position[2], 3)),
                rotation=(round(rotation[0], 1), round(rotation[1], 1), round(spot.yaw % 360, 1)),
                size=tuple(round(length, 3) for length in size),
                color=color,
                material=material,
                solid=solid,
            )
        )

    def gap(
        self, name: str, centre: Vector, size: tuple[float, float], yaw: float = 0, pitch: float = 0, **more: Any
    ) -> Gap:
        """A named gap, flown along x unless it is turned."""
        spot = self.at(centre[0], centre[1], yaw)
        place = round(spot.x, 2), round(spot.y, 2), round(centre[2], 3)
        return Gap(name, place, (round(spot.yaw % 360, 1), pitch), size, **more)

    def box(self, position: Vector, size: Vector, color: str, *more: Any) -> None:
        self.add(Kind.BOX, position, size, color, *more)

    def pole(self, x: float, y: float, diameter: float, height: float, color: str = STEEL) -> None:
        self.add(Kind.CYLINDER, (x, y, height / 2), (diameter, height), color)

    def paving(self, length: float, width: float, color: str, material: Material, top: float = 0.004) -> None:
        self.add(Kind.BOX, (0, 0, top / 2), (length, width, top), color, material, solid=False)

    def roof(self, size: tuple[float, float], eaves: float, pitch: float, color: str, material: Material) -> None:
        """Two slopes, with the ridge along x."""
        run, rise = size[1] / 2, size[1] / 2 * math.tan(math.radians(pitch))
        slope = (size[0], math.hypot(run, rise) + 0.02, 0.015 * size[1])
        for side in (-1, 1):
            self.box((0, side * run / 2, eaves + rise / 2), slope, color, material, (-side * pitch, 0, 0))


def plant(site: Site, chance: random.Random, pines: float, scale: float = 1.0) -> None:
    size, turn = scale * chance.uniform(0.75, 1.3), (0, 0, chance.uniform(0, 360))
    if chance.random() < pines:
        shape = (round(6.2 * size, 1), round(size * chance.uniform(13, 17), 1))
        site.add(Kind.PINE, (0, 0, 0), shape, chance.choice(NEEDLE_COLORS), None, turn)
    else:
        color = chance.choice(AUTUMN_COLORS if chance.random() < 0.07 else LEAF_COLORS)
        shape = (round(9.5 * size, 1), round(size * chance.uniform(10.2, 12.2), 1))
        site.add(Kind.TREE, (0, 0, 0), shape, color, None, turn)


def along(site: Site, length: float, step: float, scatter: float, chance: random.Random) -> Iterator[Site]:
    for n in range(round(length / step) + 1):
        yield site.at(n * step + chance.uniform(-0.3, 0.3) * step, chance.uniform(-scatter, scatter))


def _short(value: Any) -> Any:
    """Six figures, so that the last bit of a sine, which differs between systems, does not show."""
    if isinstance(value, dict):
        return {key: _short(item) for key, item in value.items() if (key, item) != ("rotation", (0, 0, 0))}
    if isinstance(value, tuple | list):
        return [_short(item) for item in value]
    return float(f"{value:g}") + 0.0 if isinstance(value, float) else value


def map_text(scenery: Map) -> str:
    """JSON with one object to a line, which keeps a change to a map readable."""
    tables = _short(msgspec.to_builtins(scenery))
    lists = {key: ",\n".join(map(json.dumps, tables.pop(key))) for key in ("decals", "gaps", "vehicles", "objects")}
    return json.dumps(tables)[:-1] + "".join(f', "{key}": [\n{rows}\n]' for key, rows in lists.items() if rows) + "}\n"
