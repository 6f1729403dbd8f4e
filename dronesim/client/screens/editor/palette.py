"""Everything that can be placed, each with a picture taken by the game's own renderer."""

import math
from dataclasses import replace as replace_field

import moderngl
import numpy as np
from msgspec.structs import replace

from dronesim.camera.view import View, level_axes
from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import CENTRE
from dronesim.client.shell.theme import ACCENT, INK, WHITE, Face, Icon, faded
from dronesim.client.ui import Rect, Ui
from dronesim.course.convex import extents
from dronesim.course.course import build_course
from dronesim.course.objects import KIND_NAMES, ROUTE_KINDS, Kind, Placed
from dronesim.course.obstacles import rest_height
from dronesim.editor.layout import assemble
from dronesim.editor.state import EditorState, Tool
from dronesim.render.batches import Batches, Loose
from dronesim.render.frame import Frame
from dronesim.render.markings import markings
from dronesim.render.offscreen import photograph

SHELVES: dict[str, list[Kind | None]] = {  # None is the start pad.
    "Course": [*(kind for kind in Kind if kind in ROUTE_KINDS), None],
    "Scenery": [kind for kind in sorted(Kind, key=KIND_NAMES.__getitem__) if kind not in {*ROUTE_KINDS, Kind.MESH}],
}
PICTURE, FOV = (240, 168), 40.0
TILE = 90.0


def kind_name(kind: Kind | None) -> str:
    return "Start pad" if kind is None else KIND_NAMES[kind]


class Palette:
    def __init__(self, app: App) -> None:
        self.shelf = "Course"
        self._pictures = _take_pictures(app)

    def build(self, ui: Ui, room: Rect, state: EditorState) -> bool:
        """Show the palette, and return whether an object was picked up."""
        self.shelf = ui.tabs(room.cut_top(34), tuple(SHELVES), self.shelf)
        kinds, taken = SHELVES[self.shelf], False
        for index, place in ui.rows(room, self.shelf, len(kinds), TILE, columns=2):
            kind = kinds[index]
            card = ui.card(place, kind_name(kind), key=("palette", kind))
            in_hand = state.tool is Tool.PLACE and kind == (state.in_hand and state.in_hand.kind)
            inner = place.inset(3)
            caption = inner.cut_bottom(20, 0)
            ui.canvas.picture(inner.at, inner.size, self._pictures[kind], 4)
            if in_hand:
                ui.canvas.box(caption.at, caption.size, ACCENT, 3)
                ui.canvas.disc((inner.right - 12, inner.y + 12), 10, ACCENT)
                ui.icon(Rect(inner.right - 22, inner.y + 2, 20, 20), Icon.CHECK, 12, INK)
            ui.label(caption, kind_name(kind), 15, INK if in_hand else faded(WHITE, 0.95), Face.BOLD, CENTRE)
            if card.activated:
                state.take_up(kind)
                taken = True
        return taken

    def release(self) -> None:
        for texture in self._pictures.values():
            texture.release()


def _take_pictures(app: App) -> dict[Kind | None, moderngl.Texture]:
    course, loose, pictures = replace_field(build_course(None)), Loose(), {}
    renderer = app.stage.renderer(course, loose)
    axes = level_axes(math.radians(-32), math.radians(-14))
    for kind in (kind for shelf in SHELVES.values() for kind in shelf):
        if kind is None:
            pieces, axes_here = markings(course), level_axes(math.radians(20), math.radians(-50))
        else:
            placed = Placed(kind=kind, position=(0, 0, 0))
            long = kind not in ROUTE_KINDS and len(set(placed.dimensions)) > 1
            placed = replace(placed, position=(0, 0, rest_height(placed)), rotation=(0, 0, 90 * long))
            pieces, axes_here = assemble({0: placed}, course.terrain), axes
        lows, highs = extents(pieces)
        low, high = np.maximum(lows.min(axis=0), (-np.inf, -np.inf, 0)), highs.max(axis=0)
        wide, tall = ((high - low) @ np.abs(axes_here))[1:]
        across = 1.32 * max(wide, tall * PICTURE[0] / PICTURE[1]) * (2.5 if kind is Kind.WAYPOINT else 1)
        eye = (low + high) / 2 - axes_here[:, 0] * across / 2 / math.tan(math.radians(FOV / 2))
        loose.groups[0] = Batches(pieces)
        loose.stale_cascades[:] = [0]
        pixels = photograph(renderer, PICTURE, Frame(View(eye, axes_here, FOV)))
        pictures[kind] = texture = app.window.gl.texture(PICTURE, 3, pixels[::-1].tobytes())
        texture.build_mipmaps()
    return pictures
