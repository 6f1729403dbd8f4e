"""Marks the next opening: a cased rim, and arrows that run through it the way it is flown."""

import numpy as np

from dronesim.course.objects import Kind
from dronesim.course.openings import Opening
from dronesim.maths import Floats
from dronesim.render import guides
from dronesim.render.device import Device, write_uniform
from dronesim.render.meshes import grid_triangles

ARROWS = 4
LARGEST_ARROWS = 1.8  # Metres of opening beyond which they grow no more.
FRAME, RING, CURTAIN, DIAMOND = range(4)  # As in highlight.glsl. A curtain fades away from a pole or a bar.
STYLES = {Kind.HOOP: RING, Kind.FLAG: CURTAIN, Kind.HURDLE: CURTAIN, Kind.WAYPOINT: DIAMOND}


class Highlight:
    def __init__(self, device: Device) -> None:
        self._program = device.program("highlight", {"ARROWS": float(ARROWS)})
        self._mesh = device.mesh(self._program, (device.buffer(_triangles()), "3f 2f", "corner", "arrow"))
        self._opening: Opening | None = None  # Whose figures the shader has.
        for name, color in (("go", guides.GO), ("stop", guides.STOP), ("casing", guides.CASING)):
            write_uniform(self._program, name, np.divide(color, 255))

    def draw(self, opening: Opening) -> None:
        """Draw the mark. It needs blending."""
        if opening is not self._opening:
            self._aim_at(opening)
        self._mesh.render()

    def _aim_at(self, opening: Opening) -> None:
        self._opening = opening
        style, least = STYLES.get(opening.kind, FRAME), min(opening.width, opening.height)
        halves = np.array([min(least, LARGEST_ARROWS), opening.width, opening.height]) / 2
        if style == CURTAIN:
            halves[0] = opening.height / 7
        elif style == DIAMOND:
            halves[:] = least / 10
        self._program["style"] = style
        write_uniform(self._program, "aim", opening.aim_offset @ opening.axes)
        write_uniform(self._program, "axes", opening.axes.T)
        write_uniform(self._program, "centre", opening.centre)
        write_uniform(self._program, "halves", halves)


def _triangles() -> Floats:
    """The pane, numbered -1, then each arrow, whose last column runs from its back edge to its front one.

    An arrow's point is raised, so that it shows from dead ahead too.
    """
    pane = np.array([[(0, y, z, -1, 0) for z in (-1, 1)] for y in (-1, 1)], np.float64)
    outline = ((-0.3, -0.3, -0.07), (0.0, 0.0, 0.04), (-0.3, 0.3, -0.07))
    arrows = [
        np.array([[(x - 0.17, y, z - 0.05, n, 0), (x, y, z, n, 1)] for x, y, z in outline]) for n in range(ARROWS)
    ]
    return np.concatenate([grid_triangles(grid) for grid in (pane, *arrows)])
