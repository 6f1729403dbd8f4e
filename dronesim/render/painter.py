"""Draws batches of pieces."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import product

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from dronesim.course.convex import MATERIAL_CODES, Material, Shape
from dronesim.render.batches import INSTANCE_LAYOUT, Batch, Instances
from dronesim.render.device import Device, write_uniform
from dronesim.render.foliage import CARD_LAYOUT, card_mesh
from dronesim.render.materials import ALL_LOOKS, look_table
from dronesim.render.meshes import CARD_FORMS, FORMS, LEVELS, VERTEX_LAYOUT, shape_mesh
from dronesim.render.weathered_looks import FACES, TILE

WEATHERED = "WEATHERED"  # The switch that chooses weathered.glsl.
GL_SAMPLE_ALPHA_TO_COVERAGE = 0x809E
FIRST_CARDS = CARD_FORMS.start * LEVELS  # The meshes from this one on are foliage.


@contextmanager
def cutting_out(context: moderngl.Context) -> Iterator[None]:
    """The state for cards: both sides show, and with several samples a pixel their outlines are smooth."""
    context.disable(moderngl.CULL_FACE)
    context.enable_direct(GL_SAMPLE_ALPHA_TO_COVERAGE)
    yield
    context.disable_direct(GL_SAMPLE_ALPHA_TO_COVERAGE)
    context.enable(moderngl.CULL_FACE)


class PiecePainter:
    def __init__(self, device: Device, defines: dict[str, object]) -> None:
        codes = {"BANNER": MATERIAL_CODES[Material.BANNER], "MATERIALS": len(ALL_LOOKS)}
        self._device, self._defines = device, defines | codes
        self._shapes = [
            device.indexed((shape_mesh if mesh < FIRST_CARDS else card_mesh)(*divmod(mesh, LEVELS)))
            for mesh in range(FORMS * LEVELS)
        ]
        self._instances = [device.buffer(np.zeros(16)) for _ in self._shapes]
        self._depth = device.program("depth"), device.program("foliage", {"DEPTH": 1})
        self._depth_meshes = [self._mesh(self._depth[n >= FIRST_CARDS], n) for n in range(FORMS * LEVELS)]
        self._lit_meshes: dict[tuple[str, ...], list[moderngl.VertexArray]] = {}

    def draw(self, batches: Iterable[Batch], switches: tuple[str, ...] = (), detail: float = 1.0) -> None:
        """Draw the batches, which were chosen at that `detail`. `switches` are defined for the shaders."""
        if switches not in self._lit_meshes:
            self._lit_meshes[switches] = self._lit(switches)
        meshes = self._lit_meshes[switches]
        if not (cards := self._render_solids(meshes, batches)):
            return
        meshes[FIRST_CARDS].program["fineness"] = detail
        with cutting_out(self._device.context):
            for mesh, rows in cards:
                self._render(meshes, mesh, rows)

    def draw_depth(self, batches: Iterable[Batch], projection: ArrayLike) -> None:
        for program in self._depth:
            write_uniform(program, "projection", np.transpose(projection))
        cards = self._render_solids(self._depth_meshes, batches)
        self._device.context.disable(moderngl.CULL_FACE)
        for mesh, rows in cards:
            # Without fine shading, the one large card of each piece casts all its shadow.
            self._render(self._depth_meshes, mesh if "FINE" in self._defines else mesh - mesh % LEVELS + 2, rows)
        self._device.context.enable(moderngl.CULL_FACE)

    def _lit(self, switches: tuple[str, ...]) -> list[moderngl.VertexArray]:
        defines = self._defines | dict.fromkeys(switches, 1)
        if WEATHERED in switches:
            return self._weathered(defines)

        def solid(*more: str) -> moderngl.Program:
            program = self._device.program("pieces", defines | dict.fromkeys(more, 1))
            write_uniform(program, "looks", look_table())
            return program

        programs = [solid()] * FIRST_CARDS
        if "FINE" not in defines:  # The coarsest meshes are then coloured at their corners alone.
            programs[LEVELS - 1 :: LEVELS] = [solid("FAR")] * CARD_FORMS.start
            programs[0] = solid("NO_GRAIN")
        programs += [self._device.program("foliage", defines)] * len(CARD_FORMS) * LEVELS
        return [self._mesh(program, n) for n, program in enumerate(programs)]

    def _weathered(self, defines: dict[str, object]) -> list[moderngl.VertexArray]:
        """The meshes of the plain shapes alone. Boxes are most of a ruin, so only their near halves are drawn."""
        defines = defines | {"TILE": TILE, "MATERIALS": len(Material), "GLASS": MATERIAL_CODES[Material.GLASS]}

        @cache
        def program(*, box: bool, far: bool) -> moderngl.Program:
            more = [name for name, wanted in (("HALF_BOX", box), ("FAR", far)) if wanted]
            made = self._device.program("weathered", defines | dict.fromkeys(more, 1))
            write_uniform(made, "faces", [FACES.get(material, (0, 0, 0)) for material in Material])
            return made

        faces = shape_mesh(Shape.BOX, 0)
        half_box, meshes = self._device.indexed(faces[faces[:, 6:9].sum(axis=1) > 0]), []
        for mesh, (shape, level) in enumerate(product(Shape, range(LEVELS))):
            box, far = shape is Shape.BOX, level == LEVELS - 1 and "FINE" not in defines
            meshes.append(self._mesh(program(box=box, far=far), mesh, half_box if box else None))
        return meshes

    def _mesh(
        self, program: moderngl.Program, mesh: int, shape: tuple[moderngl.Buffer, moderngl.Buffer] | None = None
    ) -> moderngl.VertexArray:
        (corners, indices), layout = shape or self._shapes[mesh], VERTEX_LAYOUT if mesh < FIRST_CARDS else CARD_LAYOUT
        content = [(corners, *layout), (self._instances[mesh], *INSTANCE_LAYOUT)]
        return self._device.own(self._device.context.vertex_array(program, content, indices, skip_errors=True))

    def _render_solids(self, meshes: list[moderngl.VertexArray], batches: Iterable[Batch]) -> list[Batch]:
        """Draw all but the foliage, and return that."""
        cards = []
        for mesh, rows in batches:
            if mesh < FIRST_CARDS:
                self._render(meshes, mesh, rows)
            else:
                cards.append((mesh, rows))
        return cards

    def _render(self, meshes: list[moderngl.VertexArray], mesh: int, rows: Instances) -> None:
        self._instances[mesh].orphan(rows.nbytes)
        self._instances[mesh].write(rows.data)
        meshes[mesh].render(instances=len(rows))
