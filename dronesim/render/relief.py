"""The terrain's triangles, in square chunks. A chunk is drawn coarser only where that moves it by under a pixel."""

import moderngl
import numpy as np
from numpy.typing import NDArray

from dronesim.camera.view import Floats, View
from dronesim.course.terrain import Terrain
from dronesim.render.batches import inward_normals
from dronesim.render.device import Device
from dronesim.render.lens import Lens
from dronesim.render.meshes import grid_triangles, unit

CHUNK = 16  # Cells a side.
STRIDES = (1, 2, 4, 8)
FARTHEST = 40_000.0  # How far the heights of the grid's edge are carried on.
ERROR_ANGLE = 0.003  # Radians, at a detail of 1.
EXACT_WITHIN = 40.0  # Metres.
Indices = NDArray[np.uint32]


class Chunks:
    def __init__(self, terrain: Terrain) -> None:
        points = _extended(terrain)
        side = len(points)
        starts = range(0, side - 1, CHUNK)
        windows = np.lib.stride_tricks.sliding_window_view(points, (CHUNK + 1, CHUNK + 1), axis=(0, 1))
        patches = windows[::CHUNK, ::CHUNK].reshape(-1, 3, CHUNK + 1, CHUNK + 1)
        low, high = patches.min(axis=(2, 3)), patches.max(axis=(2, 3))
        self._centres, self._halves = (low + high) / 2, (high - low) / 2
        self._errors = np.maximum.accumulate([_error(patches[:, 2], stride) for stride in STRIDES])
        normals = unit(np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1)))
        surface = np.dstack([points, normals]).reshape(-1, 6)
        # A second, lower copy, for the skirts that close the gap between neighbours of different strides.
        self.vertices = np.vstack([surface, surface - (0, 0, self._errors.max() + 0.1, 0, 0, 0)])
        self._corners = np.array([i * side + j for i in starts for j in starts], np.uint32)
        self._patterns = [_pattern(side, stride) for stride in STRIDES]

    def visible(self, view: View, lens: Lens, detail: float) -> Indices:
        """Finest first, and so roughly nearest first."""
        offsets, inward = self._centres - view.position, inward_normals(view, lens).T
        chosen = np.flatnonzero((offsets @ inward + self._halves @ np.abs(inward)).min(axis=1) > 0)
        gaps = np.linalg.norm(np.maximum(np.abs(offsets[chosen]) - self._halves[chosen], 0), axis=1)
        levels = (self._errors[1:, chosen] < ERROR_ANGLE / detail * gaps).sum(axis=0) * (gaps > EXACT_WITHIN)
        order = np.argsort(gaps)
        return self._indices(chosen[order], levels[order])

    def within(self, projection: Floats) -> Indices:
        """Every triangle of the chunks that a shadow map covers."""
        across = projection[:2, :3].T
        outside = np.abs(self._centres @ across + projection[:2, 3]) - self._halves @ np.abs(across)
        chosen = np.flatnonzero(outside.max(axis=1) < 1)
        return self._indices(chosen, np.zeros_like(chosen))

    def _indices(self, chosen: NDArray[np.intp], levels: NDArray[np.intp]) -> Indices:
        corners = self._corners[chosen, None]
        return np.concatenate([(corners[levels == n] + each).ravel() for n, each in enumerate(self._patterns)])


class ReliefMesh:
    def __init__(self, device: Device, terrain: Terrain, lit: moderngl.Program, depth: moderngl.Program) -> None:
        self.chunks, context = Chunks(terrain), device.context
        vertices, self._indices = device.buffer(self.chunks.vertices), device.buffer([0])
        self._lit = device.own(context.vertex_array(lit, [(vertices, "3f 3f", "at", "normal")], self._indices))
        self._depth = device.own(context.vertex_array(depth, [(vertices, "3f 12x", "at")], self._indices))

    def draw(self, view: View, lens: Lens, detail: float) -> None:
        self._render(self._lit, self.chunks.visible(view, lens, detail))

    def draw_depth(self, projection: Floats) -> None:
        self._depth.program["projection"] = tuple(projection.T.ravel())
        self._render(self._depth, self.chunks.within(projection))

    def _render(self, mesh: moderngl.VertexArray, indices: Indices) -> None:
        if len(indices):
            self._indices.orphan(indices.nbytes)
            self._indices.write(indices.data)
            mesh.render(vertices=len(indices))


def _extended(terrain: Terrain) -> Floats:
    """The grid's points, with ever wider cells around them to make up whole chunks."""
    count, half = len(terrain.heights), terrain.half_width
    extra = CHUNK, CHUNK + (1 - count) % CHUNK
    before, after = (half + np.geomspace(terrain.cell, FARTHEST, cells) for cells in extra)
    along = np.concatenate([-before[::-1], np.linspace(-half, half, count), after])
    return np.dstack([*np.meshgrid(along, along, indexing="ij"), np.pad(terrain.heights, extra, mode="edge")])


def _error(heights: Floats, stride: int) -> Floats:
    """For each chunk, how far its surface moves when only every so many points are kept."""
    cell = np.minimum(np.arange(CHUNK + 1) // stride, CHUNK // stride - 1) * stride
    share = (np.arange(CHUNK + 1) - cell) / stride
    i, j, u, v = cell[:, None], cell[None], share[:, None], share[None]
    first, last = heights[:, i, j], heights[:, i + stride, j + stride]
    middle = np.where(u > v, heights[:, i + stride, j], heights[:, i, j + stride])
    coarse = first + np.maximum(u, v) * (middle - first) + np.minimum(u, v) * (last - middle)
    return np.asarray(np.abs(coarse - heights).max(axis=(1, 2)))


def _pattern(side: int, stride: int) -> Indices:
    """The triangles of the chunk whose corner is vertex 0, and of its skirt."""
    steps = np.arange(0, CHUNK + 1, stride)
    grid = steps[:, None] * side + steps
    rim = np.concatenate([grid[:-1, 0], grid[-1, :-1], grid[:0:-1, -1], grid[0, ::-1]])
    sheets = grid, np.stack([rim + side * side, rim], axis=1)
    return np.concatenate([grid_triangles(sheet[..., None]).ravel() for sheet in sheets]).astype(np.uint32)
