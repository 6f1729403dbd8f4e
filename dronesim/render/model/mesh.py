"""Painted surfaces, and the indexed mesh that they are joined into."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dronesim.garage.parts import PartKind
from dronesim.maths import Floats
from dronesim.render.blocks import srgb

VERTEX_LAYOUT = ("3f 3f 3f 4f", "corner", "normal", "paint", "finish")


class Finish(NamedTuple):
    gloss: float
    metal: float = 0.0
    glow: float = 0.0
    weave: float = 0.0


MATT, SATIN, GLOSSY = Finish(0.15), Finish(0.5), Finish(0.9)
METAL, GLOW, WOVEN = Finish(0.7, metal=1), Finish(0.2, glow=1), Finish(0.45, weave=1)
CARBON, DARK, STEEL, COPPER, GOLD, WHITE = "#3b3e45", "#1c1d22", "#c3c8d0", "#d27a3c", "#e0b64c", "#f2f3f5"


class Surface(NamedTuple):
    grid: Floats
    color: str
    finish: Finish = SATIN


@dataclass(frozen=True, slots=True, eq=False)
class Mesh:
    vertices: NDArray[np.float32]  # Rows of `VERTEX_LAYOUT`.
    triangles: NDArray[np.int32]
    spans: Mapping[PartKind, range]  # Each kind's rows of `triangles`.
    sizes: Floats  # For each triangle, the root of the area of the surface that it is part of.

    def points(self, kind: PartKind) -> NDArray[np.float32]:
        return self.vertices[np.unique(self.triangles[self.spans[kind]]), :3]


def join(groups: Mapping[PartKind, Iterable[Surface]]) -> Mesh:
    grids, paints, faces, ends, count = [], [], [], [0], 0
    for surfaces in groups.values():
        ends.append(ends[-1])
        for grid, color, finish in surfaces:
            grids.append(grid.reshape(-1, 6))
            paints.append((*srgb(color), *finish))
            faces.append(count + _grid_faces(*grid.shape[:2]))
            count += len(grids[-1])
            ends[-1] += len(faces[-1])
    vertices = np.hstack([np.vstack(grids), np.repeat(paints, [len(grid) for grid in grids], axis=0)])
    triangles, areas = _facing_out(vertices, np.vstack(faces))
    owners, kept = np.repeat(np.arange(len(faces)), [len(each) for each in faces]), np.flatnonzero(areas > 1e-13)
    cuts = np.searchsorted(kept, ends).tolist()
    spans = {kind: range(cuts[n], cuts[n + 1]) for n, kind in enumerate(groups)}
    return Mesh(vertices.astype(np.float32), triangles[kept], spans, np.sqrt(np.bincount(owners, areas))[owners[kept]])


@cache
def _grid_faces(rows: int, columns: int) -> NDArray[np.int32]:
    index = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3)


def _facing_out(vertices: Floats, triangles: NDArray[np.int32]) -> tuple[NDArray[np.int32], Floats]:
    """The triangles, wound to agree with their normals, and their areas."""
    a, b, c = vertices[:, :6][triangles.T]
    faces = np.cross((b - a)[:, :3], (c - a)[:, :3])
    facing = np.einsum("ij,ij->i", faces, (a + b + c)[:, 3:])
    return np.where(facing[:, None] > 0, triangles, triangles[:, ::-1]), np.linalg.norm(faces, axis=1) / 2
