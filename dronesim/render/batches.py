"""Pieces sorted into one batch for each mesh, without those that cannot be seen."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from dronesim.camera.view import View
from dronesim.course.pieces import MATERIAL_CODES, Material, Pieces, Shape
from dronesim.render.lens import Lens
from dronesim.render.meshes import BOUGH, FORMS, LEVELS, PINE_TIER, unit

Instances = NDArray[np.float32]
Batch = tuple[int, Instances]  # The mesh, as form x LEVELS + level, and rows of INSTANCE_LAYOUT.
INSTANCE_LAYOUT = ("3f 3f 3f 3f 4f/i", "half_x", "half_y", "half_z", "centre", "paint")
# The radius of a piece over its distance, below which each coarser mesh is used.
FINE_ANGLE, COARSE_ANGLE = 0.075, 0.028
SMALLEST_ANGLE = 0.0016  # Under a pixel at 960 across.


class Batches:
    def __init__(self, pieces: Pieces) -> None:
        half, shape = pieces["half"], pieces["shape"].astype(np.intp)
        halves = (pieces["axes"] * half[:, None, :]).transpose(0, 2, 1).reshape(-1, 9)
        columns = [halves, pieces["position"], pieces["color"], pieces["material"][:, None]]
        self._rows = np.hstack(columns).astype(np.float32)
        leafy = pieces["material"] == MATERIAL_CODES[Material.LEAVES]
        form = np.select([leafy & (shape == Shape.SPHERE), leafy & (shape == Shape.CONE)], [BOUGH, PINE_TIER], shape)
        self._meshes = form * LEVELS
        self._centres = np.ascontiguousarray(pieces["position"].T, np.float32)
        self._radii = np.linalg.norm(half, axis=1).astype(np.float32)
        # A box has one mesh, which an endless girth always picks.
        self._girths = np.where(shape == Shape.BOX, np.inf, half[:, 0] * np.where(leafy, 1, 3)).astype(np.float32)

    def everything(self, level: int) -> Iterator[Batch]:
        order = np.argsort(self._meshes, kind="stable")
        return self._split(order, self._meshes[order] + level)

    def visible(self, view: View, lens: Lens, detail: float) -> Iterator[Batch]:
        """Nearest first within each batch, so that what is hidden is not shaded."""
        across, upward = lens.tangents
        inward = unit(np.array([[across, 1, 0], [across, -1, 0], [upward, 0, 1], [upward, 0, -1]])) @ view.axes.T
        offsets = self._centres - view.position.astype(np.float32)[:, None]
        distances = np.sqrt(np.einsum("ij,ij->j", offsets, offsets)) / np.float32(detail)
        in_view = (inward.astype(np.float32) @ offsets).min(axis=0) > -self._radii
        chosen = np.flatnonzero(in_view & (self._radii > SMALLEST_ANGLE * distances))
        distances, girths = distances[chosen], self._girths[chosen]
        meshes = self._meshes[chosen] + (girths < FINE_ANGLE * distances) + (girths < COARSE_ANGLE * distances)
        order = np.argsort(meshes * 1e6 + distances)
        return self._split(chosen[order], meshes[order])

    def _split(self, chosen: NDArray[np.intp], meshes: NDArray[np.intp]) -> Iterator[Batch]:
        rows = self._rows.take(chosen, axis=0)
        starts = np.searchsorted(meshes, np.arange(FORMS * LEVELS + 1)).tolist()
        for mesh in range(FORMS * LEVELS):
            if starts[mesh] < starts[mesh + 1]:
                yield mesh, rows[starts[mesh] : starts[mesh + 1]]
