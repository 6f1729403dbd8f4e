"""Draws a course and the drones on it."""

from dataclasses import dataclass

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from dronesim.camera.view import View
from dronesim.course.course import Course
from dronesim.render.batches import Batches
from dronesim.render.blocks import camera_block, world_block
from dronesim.render.device import Block, Device
from dronesim.render.drones import DronePainter
from dronesim.render.film import Film
from dronesim.render.frame import Frame
from dronesim.render.highlight import Highlight
from dronesim.render.landscape import Landscape
from dronesim.render.lens import Lens, Size, project
from dronesim.render.markings import markings
from dronesim.render.materials import Textures
from dronesim.render.painter import PiecePainter
from dronesim.render.quality import PRESETS, Quality
from dronesim.render.shadows import Shadows

GL_DEPTH_CLAMP = 0x864F


@dataclass(frozen=True, slots=True, eq=False)
class _Stage:
    """What is made once for a course."""

    course: Course
    batches: Batches
    shadows: Shadows
    world: moderngl.Buffer


class Renderer:
    def __init__(self, context: moderngl.Context, quality: Quality) -> None:
        self.context, self.quality = context, Quality(quality)
        self._preset = preset = PRESETS[self.quality]
        self._device = device = Device(context)
        self._course_device = device.own(Device(context))
        defines: dict[str, object] = {"FINE": 1} if preset.fine_shading else {}
        self._textures = Textures(device, preset.anisotropy)
        self._pieces = PiecePainter(device, defines)
        self._landscape = Landscape(device, defines, preset)
        self._drones = DronePainter(device, preset.detail)
        self._highlight = Highlight(device)
        self._film = Film(device, preset)
        self._camera = device.buffer(np.zeros((8, 4)))
        self._stage: _Stage | None = None

    def set_course(self, course: Course) -> None:
        device, target = self._course_device, self.context.fbo
        device.release()
        pieces = np.concatenate([course.pieces, markings(course)])
        shadows = Shadows(device, self._pieces, course, pieces, self._preset)
        world = device.buffer(world_block(course.map, shadows.block_rows))
        self._stage = _Stage(course, Batches(pieces), shadows, world)
        self.context.enable_only(moderngl.NOTHING)
        world.bind_to_uniform_block(Block.WORLD)
        shadows.bind()
        self._textures.bind()
        self._landscape.paint()
        target.use()

    def draw(self, target: moderngl.Framebuffer, size: Size, frame: Frame) -> None:
        """Fills `target`, which needs no depth buffer, and leaves it bound with tests and blending off."""
        if self._stage is None:
            raise RuntimeError("set_course comes before draw")
        if min(size) < 1:  # A minimised window.
            return
        lens = Lens.of(frame.view.fov_degrees, size, self._preset.bends)
        self._bind(self._stage, frame, lens)
        self._drones.spin(frame.drones, frame.time)
        self._film.begin(size, lens)
        self.context.enable_direct(GL_DEPTH_CLAMP)
        self._draw_opaque(self._stage, frame, lens)
        self._draw_translucent(frame)
        self.context.disable_direct(GL_DEPTH_CLAMP)
        self.context.enable_only(moderngl.NOTHING)
        self._film.develop(target, size, lens, frame)

    def project(self, view: View, size: Size, point: ArrayLike) -> tuple[float, float, bool]:
        """Pixels from the top left, and whether the point is ahead. One behind lands on the side to turn towards."""
        return project(view, Lens.of(view.fov_degrees, size, self._preset.bends), size, point)

    def release(self) -> None:
        self._device.release()
        self._stage = None

    def _bind(self, stage: _Stage, frame: Frame, lens: Lens) -> None:
        self._camera.orphan()
        self._camera.write(camera_block(frame.view, lens, frame.time).data)
        self._camera.bind_to_uniform_block(Block.CAMERA)
        stage.world.bind_to_uniform_block(Block.WORLD)
        stage.shadows.bind()
        self._textures.bind()

    def _draw_opaque(self, stage: _Stage, frame: Frame, lens: Lens) -> None:
        self.context.depth_func = "<="
        self.context.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        self._drones.draw_bodies(frame.drones, frame.view.position)
        self._pieces.draw(stage.batches.visible(frame.view, lens, self._preset.detail))
        self.context.enable_only(moderngl.DEPTH_TEST)
        self._landscape.draw(frame.view, stage.course.map.ground)

    def _draw_translucent(self, frame: Frame) -> None:
        self.context.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
        self.context.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA
        with self._film.keeping_depth():
            self._drones.draw_shadows(frame.drones)
            if frame.next_opening is not None:
                self._highlight.draw(frame.next_opening)
            self._drones.draw_blurs(frame.drones)
