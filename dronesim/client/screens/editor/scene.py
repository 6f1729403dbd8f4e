"""The editor's 3D picture. The map is set up once, and only the groups of objects that change are made again."""

from dataclasses import replace

import moderngl
import numpy as np

from dronesim.camera.view import View
from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import units
from dronesim.course.convex import MATERIAL_CODES, Material
from dronesim.course.course import Course
from dronesim.course.objects import ROUTE_KINDS, Kind, Placed
from dronesim.course.track import Track
from dronesim.editor.changes import revised
from dronesim.editor.layout import assemble, placed_model
from dronesim.editor.rays import Targets
from dronesim.editor.state import EditorState, Tool
from dronesim.render.batches import Batches, Loose
from dronesim.render.boundary_line import boundary_line
from dronesim.render.device import Device
from dronesim.render.frame import Frame
from dronesim.render.markings import markings
from dronesim.render.renderer import Renderer

GHOST_TINT = (0.62, 0.86, 1.0)
LIVE_SHADOW_PIECES = 3000  # With more, shadows catch up once the editing pauses.
SHADOW_PAUSE = 0.25  # s.


class EditorScene:
    picture: moderngl.Texture  # Only as large as the room between the panels.
    _target: moderngl.Framebuffer
    _course: Course

    def __init__(self, app: App, state: EditorState) -> None:
        self._app, self._state, self._loose = app, state, Loose()
        self._buffers, self._size = Device(app.window.gl), (0, 0)
        self._site: Course | None = None
        self._shown: dict[int, Targets] = {}
        self._pad: Placed | None = None
        self._ghost: Placed | None = None
        self._models: object = None
        self._boundary: object = None
        self._logos_for: tuple[Renderer, int] | None = None  # The document's version is the second.
        self._logos_in: float | None = None
        self._logos_shown = False
        self._shadows_in: float | None = None

    @property
    def drawn(self) -> bool:
        return self._size != (0, 0)

    def draw(self, ghost: Placed | None, seconds: float) -> None:
        state = self._state
        state.layout.update()
        if state.layout.site is not self._site or state.content.header.photo != self._course.track.photo:
            self._site, self._pad, self._logos_for = state.layout.site, None, None
            self._course = self._with_pad()  # Shadows are sharpest around the pad.
        self._follow_groups(seconds)
        self._follow_models()
        self._follow_boundary()
        if (pad := state.layout.pad()) != self._pad:
            self._pad, self._loose.unshadowed["pad"] = pad, Batches(markings(self._with_pad()))
        if ghost != self._ghost:
            self._show_ghost(ghost)
        viewpoint = state.viewpoint
        renderer, frame = (
            self._app.stage.renderer(self._course, self._loose),
            Frame(View(viewpoint.position, viewpoint.axes, viewpoint.fov_degrees)),
        )
        self._follow_logos(renderer, seconds)
        self._fit()
        renderer.draw(self._target, self._size, frame)

    def release(self) -> None:
        self._app.window.gl.screen.use()
        self._buffers.release()
        self._size = (0, 0)

    def _fit(self) -> None:
        gl, scale = self._app.window.gl, units(self._app.window.size)[0]
        width, height = (max(round(side * scale), 1) for side in self._state.viewpoint.size)
        if (width, height) != self._size:
            self.release()
            self._size, self.picture = (width, height), self._buffers.own(gl.texture((width, height), 4))
            self.picture.filter, self.picture.swizzle = (moderngl.NEAREST, moderngl.NEAREST), "RGB1"
            self._target = self._buffers.own(gl.framebuffer([self.picture]))

    def _with_pad(self) -> Course:
        site, header = self._state.layout.site, self._state.content.header
        return replace(site, track=revised(site.track, start=header.start, photo=header.photo))

    def _follow_groups(self, seconds: float) -> None:
        groups, loose = self._state.layout.groups, self._loose
        if self._shadows_in is not None:
            self._shadows_in -= seconds
        for number in self._shown.keys() | groups.keys():
            if groups.get(number) is not self._shown.get(number):
                loose.groups.pop(number, None)
                if number in groups and len(groups[number].pieces):
                    loose.groups[number] = Batches(groups[number].pieces)
                heavy = sum(len(group.pieces) for group in groups.values()) > LIVE_SHADOW_PIECES
                self._shadows_in = SHADOW_PAUSE * heavy
                if heavy:
                    loose.stale_cascades.clear()
        self._shown = dict(groups)
        if self._shadows_in is not None and self._shadows_in <= 0:
            self._shadows_in = None
            loose.refresh_shadows()

    def _follow_models(self) -> None:
        layout, loose = self._state.layout, self._loose
        if layout.models is not self._models or layout.cut_above != loose.cut_above:
            self._models, loose.models, loose.cut_above = layout.models, list(layout.models.values()), layout.cut_above
            if not self._shadows_in:
                loose.refresh_shadows()

    def _follow_boundary(self) -> None:
        """While the boundary's tool is in hand, the line over the scene stands in for its tape."""
        site, state = self._state.layout.site, self._state
        corners = () if state.tool is Tool.BOUNDARY else state.content.header.boundary
        if (site, corners) != self._boundary:
            self._boundary = site, corners
            self._loose.unshadowed.pop("boundary", None)
            if corners:
                tape = boundary_line(replace(site, track=revised(site.track, boundary=corners)))
                self._loose.unshadowed["boundary"] = Batches(tape)

    def _follow_logos(self, renderer: Renderer, seconds: float) -> None:
        """The logos go as an edit begins, and are printed again once the editing pauses."""
        state, logo = self._state, self._state.content.header.logo
        if (renderer, state.document.version) != self._logos_for:
            self._logos_for, self._logos_in = (renderer, state.document.version), SHADOW_PAUSE if logo else None
            if self._logos_shown:
                self._logos_shown = False
                renderer.show_logos(self._course)
        elif self._logos_in is not None:
            self._logos_in -= seconds
            if self._logos_in <= 0:
                self._logos_in, self._logos_shown = None, True
                flown = [p for p in state.content.objects.values() if p.kind in ROUTE_KINDS or p.kind is Kind.BARRIER]
                pieces = assemble(dict(enumerate(flown)), self._course.terrain)
                renderer.show_logos(replace(self._course, track=Track(objects=tuple(flown), logo=logo), pieces=pieces))

    def _show_ghost(self, ghost: Placed | None) -> None:
        self._ghost = ghost
        self._loose.unshadowed.pop("ghost", None)
        carried = self._state.carried(ghost) if ghost else []
        self._loose.unshadowed_models = list(filter(None, map(placed_model, carried)))
        if len(pieces := assemble(dict(enumerate(carried)), self._course.terrain)):
            pieces["color"] = 0.3 * pieces["color"] + 0.7 * np.array(GHOST_TINT)
            pieces["material"] = MATERIAL_CODES[Material.FABRIC]
            self._loose.unshadowed["ghost"] = Batches(pieces)
