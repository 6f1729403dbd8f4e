"""The showroom's camera, and the set that a model stands in: a backdrop and a turntable.

Lengths are in radii of the turntable, from the middle of its top, and turn with it.
"""

import math
from dataclasses import dataclass

import moderngl
import numpy as np

from dronesim.camera.view import looking_along
from dronesim.maths import Floats
from dronesim.render.device import Device, Unit, write_uniform
from dronesim.render.lens import Size

Share = tuple[float, float]
Box = tuple[int, int, int, int]  # Left, bottom, width and height, in pixels.
DISTANCE = 4.6  # Of the camera.
TABLE_SHARE = 0.5  # The turntable's radius at zoom 1, as a share of the window's height.
RIM_FROM, RIM_TO = 0.9, 1.2
SHADOW_TEXELS, FLOOR_TEXELS = 512, 128


@dataclass(frozen=True, slots=True, eq=False)
class StudioShot:
    eye: Floats
    axes: Floats
    framing: Floats

    @classmethod
    def of(cls, size: Size, height: float, turn: float, tilt: float, centre: Share, zoom: float) -> "StudioShot":
        tilt = min(max(tilt, -1.55), 1.55)
        axes = looking_along((-math.cos(turn) * math.cos(tilt), math.sin(turn) * math.cos(tilt), -math.sin(tilt)))
        focal = 2 * TABLE_SHARE * DISTANCE * max(zoom, 0.01) * min(size[1], 0.75 * size[0])
        framing = focal / size[0], focal / size[1], 2 * centre[0] - 1, 1 - 2 * centre[1]
        return cls((0, 0, 0.3 * height) - DISTANCE * axes[:, 0], axes, np.array(framing))

    def box_around(self, points: Floats, size: Size) -> Box:
        ahead, left, up = self.axes.T @ (points - self.eye).T
        screen = np.array([-left, up]) / ahead * self.framing[:2, None] + self.framing[2:, None]
        low = np.clip((screen.min(axis=1) + 1) / 2 * size - 2, 0, size).astype(int)
        high = np.clip((screen.max(axis=1) + 1) / 2 * size + 3, 0, size).astype(int)
        return int(low[0]), int(low[1]), int(high[0] - low[0]), int(high[1] - low[1])

    def write(self, program: moderngl.Program) -> None:
        for name, values in (("eye", self.eye), ("axes", self.axes.T), ("framing", self.framing)):
            write_uniform(program, name, values)


class Studio:
    def __init__(self, device: Device) -> None:
        self._context = context = device.context
        self._backdrop, self._floor_pass = device.screen_pass("studio_backdrop"), device.screen_pass("studio_shadow")
        angles = np.arange(33) % 32 * math.tau / 32
        band = np.transpose([np.cos(angles), np.sin(angles)])[:, None] * [[RIM_FROM], [RIM_TO]]
        self._top = device.mesh(device.program("studio_table"), (device.buffer(band[:-1, 0]), "2f", "corner"))
        self._rim = device.mesh(device.program("studio_table", {"RIM": 1}), (device.buffer(band), "2f", "corner"))
        self.heights = device.own(context.depth_texture((SHADOW_TEXELS, SHADOW_TEXELS)))
        self._floor = device.own(context.texture((FLOOR_TEXELS, FLOOR_TEXELS), 1))
        for texture in (self.heights, self._floor):
            texture.repeat_x = texture.repeat_y = False
        self._heights_target = device.own(context.framebuffer(depth_attachment=self.heights))
        self._floor_target = device.own(context.framebuffer([self._floor]))
        self._wall_device = device.own(Device(context))
        self._wall: moderngl.Framebuffer | None = None
        self._painted_for: list[float] = []

    def cast_shadows(self, from_above: moderngl.VertexArray) -> None:
        """Draw the shadow, once for each model: the lamp is overhead, so its shadow turns with it."""
        self._heights_target.use()
        self._heights_target.clear()
        self._context.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        self._context.depth_func = "<="
        from_above.render()
        self._context.enable_only(moderngl.NOTHING)
        self._floor_target.use()
        self.heights.use(Unit.SHADOWS)
        self._floor_pass.render()

    def draw(self, target: moderngl.Framebuffer, size: Size, shot: StudioShot) -> None:
        """Draw the set. It leaves blending on."""
        wall = self._painted_wall(size, shot)
        target.use()
        target.viewport = (0, 0, *size)
        self._context.copy_framebuffer(target, wall)
        from_above = shot.eye[2] > 0.02  # From below, the turntable would be in the way.
        self._floor.use(Unit.GROUND)
        for mesh, mode, flags in (
            (self._top, moderngl.TRIANGLE_FAN, moderngl.NOTHING),
            (self._rim, moderngl.TRIANGLE_STRIP, moderngl.BLEND),
        ):
            self._context.enable_only(flags)
            if from_above:
                shot.write(mesh.program)
                mesh.render(mode)

    def _painted_wall(self, size: Size, shot: StudioShot) -> moderngl.Framebuffer:
        if self._wall is None or self._wall.size != tuple(size):
            self._wall_device.release()
            own = self._wall_device.own
            self._wall, self._painted_for = own(self._context.framebuffer([own(self._context.texture(size, 4))])), []
        if self._painted_for != shot.framing.tolist():
            self._painted_for = shot.framing.tolist()
            self._wall.use()
            write_uniform(self._backdrop.program, "pool", (*(0.8 * DISTANCE / shot.framing[:2]), *shot.framing[2:]))
            self._backdrop.render()
        return self._wall
