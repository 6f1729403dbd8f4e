"""Depth maps of a course, drawn once: its shadows from the sun, and where it is paved."""

import moderngl
import numpy as np

from dronesim.camera.view import Floats, looking_along
from dronesim.course.course import Course
from dronesim.course.pieces import Pieces
from dronesim.render.batches import Batches
from dronesim.render.blocks import sun_direction
from dronesim.render.device import Device, Unit
from dronesim.render.painter import PiecePainter
from dronesim.render.quality import Preset

# Half-widths of the three cascades, which share a centre: the track, its surroundings, the scenery.
INNER_LIMITS, MIDDLE, OUTER = (12.0, 45.0), 85.0, 260.0
DEPTH = 1500.0  # Towards and away from the sun.
FLAT = 0.06  # What rises no higher than this is paving: it casts no shadow, and no grass grows through it.
PAVING_REACH, PAVING_SIZE = 100.0, 1024


class Shadows:
    def __init__(self, device: Device, painter: PiecePainter, course: Course, pieces: Pieces, preset: Preset) -> None:
        self._device, self._painter, size = device, painter, preset.shadow_size
        stops = np.array([course.track.start.position, *(opening.centre for opening in course.openings.values())])
        self._centre = (stops.min(axis=0) + stops.max(axis=0)) / 2
        inner = float(np.clip(np.linalg.norm(stops - self._centre, axis=1).max() + 5, *INNER_LIMITS))
        forward, left, up = looking_along(-sun_direction(course.map.light)).T
        self._axes, self._reaches, self._size = np.array([-left, up, forward]), (inner, MIDDLE, OUTER), size

        tops = pieces["position"][:, 2] + (np.abs(pieces["axes"][:, 2]) * pieces["half"]).sum(axis=1)
        cascades = [self._projection(self._axes, reach) for reach in self._reaches]
        self._sun = self._depth_map(pieces[tops > FLAT], cascades, size)
        plan = self._projection(np.diag([1.0, 1.0, -1.0]), PAVING_REACH)
        self._paving = self._depth_map(pieces[tops <= FLAT], [plan], PAVING_SIZE if preset.grass_blades else 1)

    @property
    def block_rows(self) -> Floats:
        """The end of the World block."""
        sizes = [(*self._reaches, 1 / self._size), (*self._centre[:2], 1 / PAVING_REACH, 0)]
        return np.vstack([self._projection(self._axes, 1.0).T, sizes])

    def bind(self) -> None:
        self._sun.use(Unit.SHADOWS)
        self._paving.use(Unit.PAVING)

    def _projection(self, axes: Floats, reach: float) -> Floats:
        matrix = np.eye(4)
        matrix[:3, :3] = axes / np.array([[reach], [reach], [DEPTH]])
        matrix[:3, 3] = -matrix[:3, :3] @ self._centre
        return matrix

    def _depth_map(self, pieces: Pieces, projections: list[Floats], size: int) -> moderngl.Texture:
        """One square for each projection, side by side."""
        context = self._device.context
        depths = self._device.own(context.depth_texture((size * len(projections), size)))
        depths.compare_func, depths.filter = "<=", (moderngl.LINEAR, moderngl.LINEAR)
        depths.repeat_x = depths.repeat_y = False
        target = self._device.own(context.framebuffer(depth_attachment=depths))
        target.use()
        target.clear()
        context.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        context.polygon_offset = 2.5, 60.0  # Keeps a surface out of its own shadow, over the width of the filter.
        batches = Batches(pieces)
        for n, projection in enumerate(projections):
            target.viewport = (n * size, 0, size, size)
            self._painter.draw_depth(batches.everything(level=n), projection)
        context.polygon_offset = 0.0, 0.0
        return depths
