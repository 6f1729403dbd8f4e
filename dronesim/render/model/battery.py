"""A pack with its label, straps and leads, about its own centre."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from dronesim.garage.parts import BatteryPart
from dronesim.maths import Floats, Vector
from dronesim.render.blocks import srgb
from dronesim.render.model.mesh import DARK, GLOSSY, MATT, METAL, STEEL, WHITE, Surface
from dronesim.render.model.shapes import block, placed, wire

RED, PLUG = "#d8262b", "#f5c518"
# Each is one stroke, as x and y digits on a grid 4 wide and 8 tall.
_GLYPHS = {
    "0": "10 30 41 47 38 18 07 01 10",
    "1": "16 38 30",
    "2": "07 18 38 47 45 02 00 40",
    "3": "07 18 38 47 45 34 24 34 43 41 30 10 01",
    "4": "30 38 02 42",
    "5": "48 08 05 35 44 41 30 00",
    "6": "38 18 07 01 10 30 41 44 35 05",
    "7": "08 48 10",
    "8": "14 05 07 18 38 47 45 34 14 03 01 10 30 41 43 34",
    "9": "10 30 41 47 38 18 07 04 13 43",
    "S": "47 38 18 07 05 43 41 30 10 01",
}


def battery(part: BatteryPart, size: Vector, towards_frame: float, trim: str) -> Iterator[Surface]:
    """A pack's surfaces. `towards_frame` is 1 for a pack that hangs underneath and -1 for one on top."""
    long, wide, tall = size
    skin = 0.015 * min(wide, tall)
    yield Surface(block((long, wide - 4 * skin, tall - 4 * skin), 0.13, 3), "#23252c", GLOSSY)
    yield Surface(block((0.84 * long, wide - 2 * skin, tall - 2 * skin), 0.1, 3), part.look, GLOSSY)
    for x in (-0.08, 0.36):
        strap = block((tall + skin, wide + skin, 0.11 * long), 0.3, 3)
        yield Surface(placed(strap, (x * long, 0, 0), pitch=math.pi / 2), DARK, MATT)
        tab = block((0.07 * long, 0.5 * wide, 2 * skin), steps=1)
        yield Surface(placed(tab, (x * long, 0, -towards_frame * (tall / 2 + skin))), trim, MATT)
        buckle = block((0.13 * long, 5 * skin, 0.12 * tall), 0.3, 1)
        yield Surface(placed(buckle, (x * long, wide / 2, 0.15 * tall)), STEEL, METAL)
    ink = DARK if srgb(part.look) @ (0.3, 0.6, 0.1) > 0.55 else WHITE
    for text, x, room in ((f"{part.cells}S", -0.275, 0.2), (f"{part.capacity_mah:.0f}", 0.14, 0.27)):
        for stroke in _lettering(text, room * long, 0.5 * tall):
            for side in (-1, 1):
                at = x * long, side * (wide / 2 - 0.6 * skin), 0
                yield Surface(placed(stroke, at, roll=math.pi / 2, yaw=math.pi * (side > 0)), ink)
    yield from _leads(part.cells, size, towards_frame)


def _lettering(text: str, width: float, height: float) -> Iterator[Floats]:
    """A label's lettering: italic, about the origin, facing z."""
    scale = min(width / (6 * len(text)), height / 8)
    for n, letter in enumerate(text):
        points = [complex(int(at[0]) + 6 * n - 3 * len(text) + 1, int(at[1]) - 4) for at in _GLYPHS[letter].split()]
        for a, b in pairwise(points):
            way = (b - a) / abs(b - a)
            corners = np.array([[a], [b]]) + way * np.array([[-0.35], [0.35]]) + way * np.array([-0.6j, 0.6j])
            grid = np.zeros((2, 2, 6))
            grid[..., 0], grid[..., 1] = scale * (corners.real + 0.2 * corners.imag), scale * corners.imag
            grid[..., 5] = 1
            yield grid


def _leads(cells: int, size: Vector, towards_frame: float) -> Iterator[Surface]:
    """The main pair and its plug, and a balance lead with a wire more than there are cells."""
    long, wide, tall = size
    gauge, back = 0.035 * math.sqrt(wide * tall) + 0.0003, -long / 2
    plug = np.array([back - 3.5 * gauge, 0.2 * wide, towards_frame * 0.25 * tall])
    for lane, color in ((-1.1, RED), (1.1, DARK)):
        y, z = plug[1] + lane * gauge, -towards_frame * 0.32 * tall
        yield Surface(
            wire([(back + gauge, y, z), (plug[0] - 2 * gauge, y, 1.4 * z), (plug[0], y, plug[2])], gauge), color
        )
        end = 0.4 * back, 0.3 * y, towards_frame * 0.75 * tall
        yield Surface(wire([(plug[0], y, plug[2]), (plug[0], y, end[2]), end], gauge), color)
    yield Surface(placed(block((3.6 * gauge, 6.4 * gauge, 7 * gauge), 0.2), plug), PLUG if cells > 1 else WHITE)
    if cells > 1:
        pitch, end_at = gauge, np.array([back - 2 * gauge, -0.22 * wide, towards_frame * 0.1 * tall])
        for n in range(cells + 1):
            y, z = end_at[1] + (n - cells / 2) * pitch, -towards_frame * 0.34 * tall
            path = [(back + gauge, y, z), (back - 4 * gauge, y, 1.2 * z), (end_at[0], y, end_at[2])]
            yield Surface(wire(path, 0.36 * gauge, 4), RED if n == 0 else STEEL)
        yield Surface(placed(block((1.6 * gauge, (cells + 2) * pitch, 3 * gauge), steps=1), end_at), WHITE)
