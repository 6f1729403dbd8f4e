"""The editor's 3D picture. The map is set up once, and only the groups of objects that change are made again."""

from dataclasses import replace

import moderngl
import numpy as np

from dronesim.camera.view import View
from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import units
from dronesim.course.convex import MATERIAL_CODES, Material
from dronesim.course.course import Course
from dronesim.course.objects import Placed
from dronesim.editor.changes import revised
from dronesim.editor.layout import assemble
from dronesim.editor.rays import Targets
from dronesim.editor.state import EditorState
from dronesim.render.batches import Batches, Loose
from dronesim.render.device import Device
from dronesim.render.frame import Frame
from dronesim.render.markings import markings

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
        self._shadows_in: float | None = None

    @property
    def drawn(self) -> bool:
        return self._size != (0, 0)

    def draw(self, ghost: Placed | None, seconds: float) -> None:
        state = self._state
        state.layout.update()
        if state.layout.site is not self._site:
            self._site, self._pad = state.layout.site, None
            self._course = self._with_pad()  # Shadows are sharpest around the pad.
        self._follow_groups(seconds)
        if (pad := state.layout.pad()) != self._pad:
            self._pad, self._loose.unshadowed["pad"] = pad, Batches(markings(self._with_pad()))
        if ghost != self._ghost:
            self._show_ghost(ghost)
        viewpoint = state.viewpoint
        renderer, frame = (
            self._app.stage.renderer(self._course, self._loose),
            Frame(View(viewpoint.position, viewpoint.axes, viewpoint.fov_degrees)),
        )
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
        site = self._state.layout.site
        return replace(site, track=revised(site.track, start=self._state.content.header.start))

    def _follow_groups(self, seconds: float) -> None:
        groups, loose = self._state.layout.groups, self._loose
        if self._shadows_in is not None:
            self._shadows_in -= seconds
        for number in self._shown.keys() | groups.keys():
            if groups.get(number) is not self._shown.get(number):
                loose.groups.pop(number, None)
                if number in groups:
                    loose.groups[number] = Batches(groups[number].pieces)
                heavy = sum(len(group.pieces) for group in groups.values()) > LIVE_SHADOW_PIECES
                self._shadows_in = SHADOW_PAUSE * heavy
                if heavy:
                    loose.stale_cascades.clear()
        self._shown = dict(groups)
        if self._shadows_in is not None and self._shadows_in <= 0:
            self._shadows_in = None
            loose.refresh_shadows()

    def _show_ghost(self, ghost: Placed | None) -> None:
        self._ghost = ghost
        self._loose.unshadowed.pop("ghost", None)
        if ghost:
            pieces = assemble(dict(enumerate(self._state.carried(ghost))), self._course.terrain)
            pieces["color"] = 0.3 * pieces["color"] + 0.7 * np.array(GHOST_TINT)
            pieces["material"] = MATERIAL_CODES[Material.FABRIC]
            self._loose.unshadowed["ghost"] = Batches(pieces)
