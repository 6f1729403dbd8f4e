"""The glow in the air around glowing pieces, and their blurred reflection in a polished floor."""

import moderngl
import numpy as np

from dronesim.render.device import Device
from dronesim.render.lamps import Bars
from dronesim.render.meshes import grid_triangles

# Which end, how far beyond it, and which side: a ribbon with a cap at each end.
_RIBBON = np.array([[(*end, side) for side in (-1, 1)] for end in ((-1, -1), (-1, 0), (1, 0), (1, 1))], np.float64)


class Halos:
    def __init__(self, device: Device, program: moderngl.Program, bars: Bars, floor_gloss: float) -> None:
        self._context, self._program = device.context, program
        self._count, self._gloss = len(bars.widths), floor_gloss
        ribbon = device.buffer(grid_triangles(_RIBBON)), "3f", "corner"
        rows = device.buffer(np.column_stack(bars)), "3f 3f 1f 3f/i", "centre", "to_end", "width", "paint"
        self._mesh = device.mesh(program, ribbon, rows)

    def draw(self) -> None:
        """Needs blending, and leaves it as laying one colour over another."""
        self._context.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_COLOR
        for mirror in {0.0, self._gloss}:
            self._program["mirror"] = mirror
            self._mesh.render(instances=self._count)
        self._context.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA
