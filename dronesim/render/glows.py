"""Shots, sparks and flashes: streaks of light, drawn in one instanced call."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dronesim.maths import Floats
from dronesim.render.device import Device

MOST_GLOWS = 1024
_CORNERS = ((-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1))
_FLOATS = 11


class Glow(NamedTuple):
    """A streak of light, white at its core, and fading towards its tail. With both ends in one place it is a ball."""

    head: Floats
    tail: Floats
    radius: float
    color: tuple[float, float, float]
    opacity: float = 1.0


class GlowPainter:
    def __init__(self, device: Device) -> None:
        self._rows = device.own(device.context.buffer(reserve=MOST_GLOWS * _FLOATS * 4, dynamic=True))
        instances = self._rows, "4f 4f 3f /i", "head", "tail", "paint"
        self._mesh = device.mesh(device.program("glows"), (device.buffer(_CORNERS), "2f", "corner"), instances)

    def draw(self, glows: Sequence[Glow]) -> None:
        """Draw the glows. It needs blending."""
        rows = [(*g.head.tolist(), g.radius, *g.tail.tolist(), g.opacity, *g.color) for g in glows[:MOST_GLOWS]]
        self._rows.orphan()
        self._rows.write(np.array(rows, np.float32).tobytes())
        self._mesh.render(instances=len(rows))
