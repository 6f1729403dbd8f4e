"""Draws batches of pieces."""

from collections.abc import Iterable

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from dronesim.course.convex import MATERIAL_CODES, Material
from dronesim.maths import Floats
from dronesim.render.batches import INSTANCE_LAYOUT, Batch
from dronesim.render.device import Device, write_uniform
from dronesim.render.materials import look_table
from dronesim.render.meshes import BOUGH, FORMS, LEVELS, PINE_TIER, VERTEX_LAYOUT, shape_mesh

# Without fine shading, these are coloured at their corners alone.
FAR_MESHES = {*range(LEVELS - 1, FORMS * LEVELS, LEVELS), BOUGH * LEVELS + 1, PINE_TIER * LEVELS + 1}


class PiecePainter:
    def __init__(self, device: Device, defines: dict[str, object]) -> None:
        codes = {material.name: MATERIAL_CODES[material] for material in (Material.BANNER, Material.LEAVES)}
        self._device, self._defines = device, defines | codes | {"MATERIALS": len(Material)}
        self._shapes = [_indexed(device, shape_mesh(*divmod(mesh, LEVELS))) for mesh in range(FORMS * LEVELS)]
        self._instances = [device.buffer(np.zeros(16)) for _ in self._shapes]
        self._depth = device.program("depth")
        bare = ("3f 28x", "corner"), ("3f 3f 3f 3f 16x/i", *INSTANCE_LAYOUT[1:5])
        self._depth_meshes = self._meshes(self._depth, *bare)
        self._lit_meshes: dict[tuple[str, ...], list[moderngl.VertexArray]] = {}

    def draw(self, batches: Iterable[Batch], switches: tuple[str, ...] = ()) -> None:
        """Draw the batches. `switches` are defined for pieces.glsl."""
        if switches not in self._lit_meshes:
            meshes = self._lit(switches)
            if "FINE" not in self._defines:
                plain = self._lit((*switches, "FAR"))
                meshes = [plain[n] if n in FAR_MESHES else mesh for n, mesh in enumerate(meshes)]
                meshes[0] = self._lit((*switches, "NO_GRAIN"))[0]
            self._lit_meshes[switches] = meshes
        self._render(self._lit_meshes[switches], batches)

    def draw_depth(self, batches: Iterable[Batch], projection: ArrayLike) -> None:
        write_uniform(self._depth, "projection", np.transpose(projection))
        self._render(self._depth_meshes, batches)

    def _lit(self, switches: tuple[str, ...]) -> list[moderngl.VertexArray]:
        program = self._device.program("pieces", self._defines | dict.fromkeys(switches, 1))
        write_uniform(program, "looks", look_table())
        return self._meshes(program, VERTEX_LAYOUT, INSTANCE_LAYOUT)

    def _meshes(
        self, program: moderngl.Program, vertex: tuple[str, ...], instance: tuple[str, ...]
    ) -> list[moderngl.VertexArray]:
        context = self._device.context
        return [
            self._device.own(context.vertex_array(program, [(corners, *vertex), (rows, *instance)], indices))
            for (corners, indices), rows in zip(self._shapes, self._instances, strict=True)
        ]

    def _render(self, meshes: list[moderngl.VertexArray], batches: Iterable[Batch]) -> None:
        for mesh, rows in batches:
            self._instances[mesh].orphan(rows.nbytes)
            self._instances[mesh].write(rows.data)
            meshes[mesh].render(instances=len(rows))


def _indexed(device: Device, corners: Floats) -> tuple[moderngl.Buffer, moderngl.Buffer]:
    """A mesh as vertices and indices. A corner that triangles share is shaded once."""
    distinct, indices = np.unique(np.round(corners, 5) + 0.0, axis=0, return_inverse=True)
    return device.buffer(distinct), device.own(device.context.buffer(indices.astype(np.uint32).tobytes()))
