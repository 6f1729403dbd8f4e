"""A drone or a single part on a turntable, for the workbench and the shop."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import moderngl
import numpy as np

from dronesim.camera.view import Floats, looking_along
from dronesim.garage.drone import Drone
from dronesim.garage.parts import Part, PartKind
from dronesim.render.device import Device, Unit, write_uniform
from dronesim.render.lens import Size
from dronesim.render.model.assembly import drone_mesh, part_mesh
from dronesim.render.model.mesh import VERTEX_LAYOUT, Mesh

Share = tuple[float, float]
Box = tuple[int, int, int, int]  # Left, bottom, width and height, in pixels.
DISTANCE = 4.6  # Of the camera. Like the other lengths here, in radii of the turntable.
TABLE_SHARE = 0.5  # The turntable's radius at zoom 1, as a share of the window's height.
REACH, TALLEST, HOVER = 0.97, 0.85, 0.05
PART_TILT = 0.5
THREADS_A_METRE = 130.0
SHADOW_TEXELS, FLOOR_TEXELS = 512, 128
SAMPLES = 4  # OpenGL 3.3 promises four.
_HIDDEN_KINDS = (PartKind.ESC, PartKind.FLIGHT_CONTROLLER, PartKind.VIDEO_TRANSMITTER, PartKind.CAMERA)
_OCTAGON = [(math.cos(n * math.pi / 4), math.sin(n * math.pi / 4)) for n in range(8)]


@dataclass(frozen=True, slots=True, eq=False)
class _Exhibit:
    subject: Drone | Part
    spans: dict[PartKind, range]
    triangles: moderngl.VertexArray
    points: Floats  # On the turntable.


@dataclass(frozen=True, slots=True, eq=False)
class _Shot:
    eye: Floats
    axes: Floats
    framing: Floats

    @classmethod
    def of(cls, size: Size, height: float, turn: float, tilt: float, centre: Share, zoom: float) -> "_Shot":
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


class Showroom:
    """Both ways of drawing fill `target`, which needs no depth buffer, and leave it bound with tests and blending off.

    `centre` is in shares of the window, from its top left. At a `turn` of 0 the nose points at the viewer, and it turns
    anticlockwise seen from above; `tilt` is how far the viewer looks down.
    """

    def __init__(self, context: moderngl.Context) -> None:
        self.context, before = context, context.fbo
        self._device = device = Device(context)
        self._exhibit_device, self._film_device = device.own(Device(context)), device.own(Device(context))
        self._lit, self._overhead = device.program("studio_model"), device.program("studio_model", {"OVERHEAD": 1})
        self._backdrop, self._paste = device.screen_pass("studio_backdrop"), device.screen_pass("studio_paste")
        self._floor_pass = device.screen_pass("studio_shadow")
        self._table = device.mesh(device.program("studio_table"), (device.buffer(_OCTAGON), "2f", "corner"))
        self._heights = device.own(context.depth_texture((SHADOW_TEXELS, SHADOW_TEXELS)))
        self._floor = device.own(context.texture((FLOOR_TEXELS, FLOOR_TEXELS), 1))
        for texture in (self._heights, self._floor):
            texture.repeat_x = texture.repeat_y = False
        self._heights_target = device.own(context.framebuffer(depth_attachment=self._heights))
        self._floor_target = device.own(context.framebuffer([self._floor]))
        self._exhibit: _Exhibit | None = None
        self._film_size = (0, 0)
        before.use()

    def draw(
        self,
        target: moderngl.Framebuffer,
        size: Size,
        drone: Drone,
        *,
        turn: float,
        tilt: float,
        centre: Share = (0.5, 0.5),
        zoom: float = 1.0,
        highlight: PartKind | None = None,
        time: float = 0.0,
    ) -> None:
        if min(size) >= 1:
            exhibit = self._exhibit_of(drone, drone_mesh, REACH)
            shot = _Shot.of(size, exhibit.points[:, 2].max(), turn, tilt, centre, zoom)
            self._photograph(target, size, exhibit, shot, highlight, 0.6 + 0.4 * math.sin(4 * time))

    def draw_part(
        self,
        target: moderngl.Framebuffer,
        size: Size,
        part: Part,
        *,
        turn: float,
        centre: Share = (0.5, 0.5),
        zoom: float = 1.0,
    ) -> None:
        if min(size) >= 1:
            exhibit = self._exhibit_of(part, part_mesh, 0.85)
            shot = _Shot.of(size, exhibit.points[:, 2].max(), turn, PART_TILT, centre, zoom)
            self._photograph(target, size, exhibit, shot, None, 0.0)

    def release(self) -> None:
        self._device.release()
        self._exhibit = None

    def _exhibit_of(self, subject: Drone | Part, make: Callable[[Any], Mesh], reach: float) -> _Exhibit:
        if self._exhibit is None or (self._exhibit.subject is not subject and self._exhibit.subject != subject):
            self._exhibit = self._set_up(subject, make(subject), reach)
        return self._exhibit

    def _set_up(self, subject: Drone | Part, mesh: Mesh, reach: float) -> _Exhibit:
        context, device = self.context, self._exhibit_device
        device.release()
        points = mesh.vertices[:, :3].astype(np.float64)
        foot, scale = _fit(points, subject, reach)
        vertices, indices = device.buffer(mesh.vertices), device.own(context.buffer(mesh.triangles.tobytes()))
        for program in (self._lit, self._overhead):
            write_uniform(program, "fit", (*foot, scale))
        self._lit["threads"] = THREADS_A_METRE / scale
        self._cast_shadows(device.own(context.vertex_array(self._overhead, [(vertices, "3f 40x", "corner")], indices)))
        triangles = device.own(context.vertex_array(self._lit, [(vertices, *VERTEX_LAYOUT)], indices))
        return _Exhibit(subject, dict(mesh.spans), triangles, (points - foot) * scale)

    def _cast_shadows(self, triangles: moderngl.VertexArray) -> None:
        self._heights_target.use()
        self._heights_target.clear()
        self.context.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        self.context.depth_func = "<="
        triangles.render()
        self.context.enable_only(moderngl.NOTHING)
        self._floor_target.use()
        self._heights.use(Unit.SHADOWS)
        self._floor_pass.render()

    def _photograph(
        self,
        target: moderngl.Framebuffer,
        size: Size,
        exhibit: _Exhibit,
        shot: _Shot,
        kind: PartKind | None,
        pulse: float,
    ) -> None:
        # Only the box around the model is multisampled, which is what keeps this cheap in software.
        box = shot.box_around(exhibit.points, size)
        self._heights.use(Unit.SHADOWS)
        self.context.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        self._begin_film(size, box)
        shot.write(self._lit)
        self._draw_model(exhibit, kind, pulse)
        self.context.enable_only(moderngl.NOTHING)
        self.context.copy_framebuffer(self._resolved, self._film)
        target.use()
        target.viewport = (0, 0, *size)
        self._draw_set(shot)
        target.viewport = box
        self._picture.use(Unit.PICTURE)
        self._paste.program["origin"] = box[:2]
        self._paste.render()
        target.viewport = (0, 0, *size)
        self.context.enable_only(moderngl.NOTHING)
        self.context.blend_func = moderngl.DEFAULT_BLENDING

    def _begin_film(self, size: Size, box: Box) -> None:
        wanted = -(-max(box[2], 1) // 64) * 64, -(-max(box[3], 1) // 64) * 64
        spare = np.subtract(self._film_size, wanted)
        if spare.min() < 0 or spare.max() > 192:
            self._film_device.release()
            context, own = self.context, self._film_device.own
            self._film_size, self._picture = wanted, own(context.texture(wanted, 4))
            color = own(context.renderbuffer(wanted, samples=SAMPLES))
            self._film = own(context.framebuffer([color], own(context.depth_renderbuffer(wanted, samples=SAMPLES))))
            self._resolved = own(context.framebuffer([self._picture]))
        self._film.use()
        self._film.viewport = (-box[0], -box[1], *size)
        self._film.clear()

    def _draw_model(self, exhibit: _Exhibit, kind: PartKind | None, pulse: float) -> None:
        def draw(span: range, strength: float, opacity: float = 1.0) -> None:
            self._lit["marking"] = strength, opacity
            exhibit.triangles.render(vertices=3 * len(span), first=3 * span.start)

        solid = moderngl.DEPTH_TEST | moderngl.CULL_FACE
        self.context.enable_only(solid)
        self.context.depth_func = "<="
        for other, span in exhibit.spans.items():
            if other is not kind:
                draw(span, 0.0)
        if kind is None or kind not in exhibit.spans:
            return
        if kind in _HIDDEN_KINDS:  # A ghost of it shows through whatever is in the way.
            self.context.enable_only(moderngl.BLEND | moderngl.CULL_FACE)
            draw(exhibit.spans[kind], pulse, 0.12 + 0.12 * pulse)
            self.context.enable_only(solid)
        draw(exhibit.spans[kind], pulse)

    def _draw_set(self, shot: _Shot) -> None:
        """Leaves blending on."""
        write_uniform(self._backdrop.program, "pool", (*(0.8 * DISTANCE / shot.framing[:2]), *shot.framing[2:]))
        self._backdrop.render()
        self.context.enable_only(moderngl.BLEND)
        if shot.eye[2] > 0.02:  # From below it would be in the way.
            self._floor.use(Unit.GROUND)
            shot.write(self._table.program)
            self._table.render(moderngl.TRIANGLE_FAN)


def _fit(points: Floats, subject: Drone | Part, reach: float) -> tuple[Floats, float]:
    """The point that goes on the middle of the turntable, and the scale."""
    low, high = points.min(axis=0), points.max(axis=0)
    if isinstance(subject, Drone):  # By its rotors, so that it keeps still while other parts are tried on it.
        rotors = np.array(subject.body.rotor_positions)
        middle = rotors.mean(axis=0)
        least = np.linalg.norm(rotors[0] - middle) + subject.propeller.radius
    else:
        middle, least = (low + high) / 2, 0.0
    radius = max(least, np.linalg.norm(points[:, :2] - middle[:2], axis=1).max())
    scale = float(min(reach / radius, TALLEST / (high[2] - low[2])))
    return np.array([*middle[:2], low[2] - HOVER / scale]), scale
