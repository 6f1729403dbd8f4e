"""The strip under the scene: snapping, units and the camera, which a pointer alone can steer from here."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from dronesim.client.screens.editor.widgets import chip
from dronesim.client.shell.canvas import Point
from dronesim.client.shell.theme import Icon
from dronesim.client.ui import Rect, Ui
from dronesim.editor.preferences import ANGLES, FOOT_GRIDS, METRE_GRIDS
from dronesim.editor.state import EditorState
from dronesim.editor.viewpoint import Outlook

T = TypeVar("T")
HAND_ICON, FRAME_ICON = "\uf256", "\uf065"
PRESS = 60.0  # Units of drag that a key's press stands for.


def following(options: Sequence[T], value: T) -> T:
    return options[(options.index(value) + 1) % len(options) if value in options else 0]


def switch_units(state: EditorState) -> None:
    now = state.preferences
    state.preferences = replace(now, feet=not now.feet, grid=(0.5 if now.feet else 1.0) * bool(now.grid))


class ViewBar:
    def __init__(self, ui: Ui, state: EditorState) -> None:
        self._ui, self._state = ui, state
        self._dragged: Point = (0.0, 0.0)

    def next_grid(self) -> None:
        now = self._state.preferences
        self._state.preferences = replace(now, grid=following(FOOT_GRIDS if now.feet else METRE_GRIDS, now.grid))

    def build(self, rect: Rect, *, snapping: bool) -> None:
        if snapping:
            self._snapping(rect.cut_left(0.58 * rect.width, 12))
        self._camera(rect if snapping else rect.centred(260, rect.height))

    def _snapping(self, rect: Rect) -> None:
        ui, state, now = self._ui, self._state, self._state.preferences
        cells = iter(rect.columns(106, 88, 84, 46, gap=4))
        if chip(
            ui, next(cells), "Grid", Icon.MAGNET, text=f"{now.grid:g} {now.unit}" if now.grid else "No grid"
        ).activated:
            self.next_grid()
        if chip(ui, next(cells), "Angle", Icon.MAGNET, text=f"{now.angle:g}°" if now.angle else "Any").activated:
            state.preferences = replace(now, angle=following(ANGLES, now.angle))
        if chip(ui, next(cells), "Ground", Icon.CHECK if now.ground else Icon.CROSS).activated:
            state.preferences = replace(now, ground=not now.ground)
        if chip(ui, next(cells), "Units", text=now.unit).activated:
            switch_units(state)

    def _camera(self, rect: Rect) -> None:
        ui, state, viewpoint = self._ui, self._state, self._state.viewpoint
        cells = iter(rect.columns(80, 36, 36, 36, 36, gap=4))
        if chip(ui, next(cells), "View", Icon.CAMERA, text=viewpoint.outlook).activated:
            viewpoint.outlook = following(list(Outlook), viewpoint.outlook)
        self._pad(next(cells), "Turn view", Icon.TURN, viewpoint.turn)
        self._pad(next(cells), "Pan view", HAND_ICON, viewpoint.pan)
        self._pad(next(cells), "Zoom view", Icon.SEARCH, lambda right, down: viewpoint.zoom(1.01 ** (down - right)))
        if chip(ui, next(cells), "Frame view", FRAME_ICON, text="").activated:
            state.frame()

    def _pad(self, rect: Rect, label: str, icon: str, steer: Callable[[float, float], object]) -> None:
        widget = chip(self._ui, rect, label, icon, text="")
        if widget.accepted:
            steer(PRESS, 0)
        self._dragged = widget.pressed_at or self._dragged
        if widget.dragged_to:
            steer(widget.dragged_to[0] - self._dragged[0], widget.dragged_to[1] - self._dragged[1])
            self._dragged = widget.dragged_to
