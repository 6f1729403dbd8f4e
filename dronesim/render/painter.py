"""Draws batches of pieces: scenery and drones alike."""

from collections.abc import Iterable

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from dronesim.course.pieces import MATERIAL_CODES, Material
from dronesim.render.batches import INSTANCE_LAYOUT, Batch
from dronesim.render.device import Device, write_uniform
from dronesim.render.materials import look_table
from dronesim.render.meshes import FORMS, LEVELS, VERTEX_LAYOUT, shape_mesh

IN_PLACE = np.eye(4)


class PiecePainter:
    def __init__(self, device: Device, defines: dict[str, object]) -> None:
        materials = {"MATERIALS": len(Material), "BANNER": MATERIAL_CODES[Material.BANNER]}
        self._lit = device.program("pieces", defines | materials)
        self._depth = device.program("depth")
        write_uniform(self._lit, "looks", look_table())
        self._instances: list[moderngl.Buffer] = []
        self._lit_meshes: list[moderngl.VertexArray] = []
        self._depth_meshes: list[moderngl.VertexArray] = []
        for mesh in range(FORMS * LEVELS):
            corners, rows = device.buffer(shape_mesh(*divmod(mesh, LEVELS))), device.buffer(np.zeros(16))
            self._instances.append(rows)
            self._lit_meshes.append(device.mesh(self._lit, (corners, *VERTEX_LAYOUT), (rows, *INSTANCE_LAYOUT)))
            bare = (corners, "3f 28x", "corner"), (rows, "3f 3f 3f 3f 16x/i", *INSTANCE_LAYOUT[1:5])
            self._depth_meshes.append(device.mesh(self._depth, *bare))

    def draw(self, batches: Iterable[Batch], placement: ArrayLike = IN_PLACE) -> None:
        """`placement` is a 4 x 4 matrix that turns and moves them."""
        write_uniform(self._lit, "placement", np.transpose(placement))
        self._render(self._lit_meshes, batches)

    def draw_depth(self, batches: Iterable[Batch], projection: ArrayLike) -> None:
        write_uniform(self._depth, "projection", np.transpose(projection))
        self._render(self._depth_meshes, batches)

    def _render(self, meshes: list[moderngl.VertexArray], batches: Iterable[Batch]) -> None:
        for mesh, rows in batches:
            self._instances[mesh].orphan(rows.nbytes)
            self._instances[mesh].write(rows.data)
            meshes[mesh].render(instances=len(rows))
