"""Motors and propellers, each about its own centre."""

import math
from collections.abc import Iterator

import numpy as np

from dronesim.garage.parts import MotorPart
from dronesim.maths import Floats, Vector
from dronesim.render.model.mesh import COPPER, DARK, GLOSSY, MATT, METAL, STEEL, Surface
from dronesim.render.model.shapes import block, drum, lathe, loft, placed

GUNMETAL = "#4a4e58"
_STATIONS = np.array([0.06, 0.14, 0.25, 0.38, 0.52, 0.66, 0.79, 0.89, 0.96, 1.0])
_WIDTHS = np.array([0.42, 0.62, 1.02, 1.27, 1.3, 1.17, 0.96, 0.72, 0.46, 0.1])  # In mean chords.


def motor(part: MotorPart, size: Vector, hub_height: float) -> Iterator[Surface]:
    r, h = size[0] / 2, size[2]
    scale, shaft = np.array([r, h]), part.shaft_mm / 2000
    yield Surface(drum(0.86 * r, -0.5 * h, -0.36 * h, 16, 0.04 * h), GUNMETAL, METAL)
    yield Surface(drum(0.8 * r, -0.36 * h, 0.22 * h), DARK, MATT)
    yield Surface(lathe(scale * [(0.8, -0.31), (1, -0.31), (1, -0.22)], 24), part.look, METAL)
    yield Surface(lathe(scale * [(1, -0.22), (1, 0.14)], 24), GUNMETAL, METAL)
    yield Surface(lathe(scale * [(1, 0.14), (1, 0.29), (0.92, 0.37), (0.82, 0.38), (0.8, 0.2)], 24), part.look, METAL)
    yield Surface(drum(0.34 * r, 0.2 * h, 0.5 * h, 12, 0.03 * h), part.look, METAL)
    spoke, coil = block((0.62 * r, 0.17 * r, 0.08 * h), 0.2, 1), block((0.42 * r, 0.27 * r, 0.14 * h), 0.3, 1)
    yield from _ring_of(Surface(placed(spoke, (0.58 * r, 0, 0.38 * h), pitch=0.2), part.look, METAL), 6)
    yield from _ring_of(Surface(placed(coil, (0.57 * r, 0, 0.23 * h)), COPPER, METAL), 9)
    top = 0.5 * h + hub_height
    yield Surface(drum(shaft, 0.5 * h, top + 2 * shaft, 8), STEEL, METAL)
    if part.shaft_mm >= 3:  # Smaller propellers are pushed on.
        yield Surface(lathe(np.array([(2.1, 0), (2.1, 0.3), (1.5, 0.5)]) * shaft + (0, top), 12), STEEL, METAL)
        yield Surface(drum(1.75 * shaft, top, top + 1.6 * shaft, 6, 0.3 * shaft), part.look, METAL)


def propeller(radius: float, pitch: float, chord: float, blades: int, sense: float, color: str) -> Iterator[Surface]:
    """A propeller's surfaces. `sense` is 1 for one that lifts when it turns anticlockwise, seen from above."""
    yield Surface(
        drum(max(0.1 * radius, 0.3 * chord), -0.05 * radius, 0.05 * radius, 14, 0.012 * radius), color, GLOSSY
    )
    yield from _ring_of(Surface(loft(_blade(radius, pitch, chord) * (1, sense, 1)), color, GLOSSY), blades)


def _blade(radius: float, pitch: float, chord: float) -> Floats:
    """One blade, along x, with its leading edge towards y. Outside the root, each section lies on the pitch's helix."""
    out, width = _STATIONS[:, None] * radius, _WIDTHS[:, None] * chord
    twist = np.minimum(np.arctan2(pitch, math.tau * out), 0.55)
    around = np.arange(8) * math.tau / 8
    along = width * np.cos(around) / 2
    thick = width * (0.07 * np.sin(around) ** 2 + 0.03 * np.sin(around) * (1 + 0.006 / _STATIONS[:, None] ** 2))
    sweep = chord * (0.5 * _STATIONS - 0.85 * _STATIONS**3)[:, None]
    y, z = sweep + along * np.cos(twist) - thick * np.sin(twist), along * np.sin(twist) + thick * np.cos(twist)
    x = np.minimum(out, np.sqrt(np.maximum(radius**2 - y**2, 0)))
    return np.stack([x, y, z], axis=2)


def _ring_of(surface: Surface, count: int) -> Iterator[Surface]:
    for n in range(count):
        yield surface._replace(grid=placed(surface.grid, yaw=n * math.tau / count))
