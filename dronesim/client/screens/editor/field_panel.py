"""The track panel's page about the place where it is flown: its wind, boundary, photo and logo."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path, PurePosixPath

import numpy as np
from msgspec.structs import replace

from dronesim.client.screens.editor.fields import FIELD, Answer, NumberFields
from dronesim.client.screens.editor.widgets import SPACE, caption, chip
from dronesim.client.shell.theme import Icon
from dronesim.client.ui import MenuScreen, Rect
from dronesim.client.ui.dialogs import Dialog
from dronesim.course.maps import Wind
from dronesim.course.objects import MAX_DISTANCE
from dronesim.course.photo import SMALLEST_SIDE, GroundPhoto, laid_photo, picture_file, scaled_photo
from dronesim.editor import boundary, edits, typed
from dronesim.editor.state import EditorState, Tool
from dronesim.editor.tool_controller import ToolController
from dronesim.editor.viewpoint import FOCAL_LENGTH, USUAL_WIDTH, Outlook
from dronesim.maths import Floats

STRONGEST, STRONGEST_GUSTS = 50.0, 20.0  # m/s, as a file has them.


class FieldPanel:
    def __init__(self, screen: MenuScreen, state: EditorState, fields: NumberFields, tools: ToolController) -> None:
        self._tools, self._asked = tools, False  # Whether the distance between the photo's two points was asked for.
        self._screen, self._ui, self._state, self._fields = screen, screen.ui, state, fields
        self._towards = 0.0  # Degrees. Still air has no direction of its own.

    def build(self, room: Rect) -> None:
        self._build_wind(room)
        self._build_boundary(room)
        self._build_photo(room)
        self._build_logo(room)

    def picture_dropped(self, path: Path, then: Callable[[], object]) -> None:
        """Ask what a picture is for. `then` is called once it is in the track."""
        logo, app = picture_file(path), self._screen.app

        def lay() -> None:
            viewpoint = self._state.viewpoint
            x, y, _ = viewpoint.target.round().tolist()
            viewpoint.outlook, seen = Outlook.TOP, viewpoint.distance * USUAL_WIDTH / FOCAL_LENGTH
            self._set("Ground photo", photo=laid_photo(path, (x, y), max(round(seen), 1)))
            self._use(Tool.PHOTO)
            then()

        def print_on_gates() -> None:
            self._set("Logo", logo=logo)
            then()

        text = "Lay it on the ground as an aerial photo or a plan, or print it on the gates and banners?"
        app.push(Dialog(app, path.name, text, {"Ground photo": lay, "Club logo": print_on_gates, "Cancel": None}))

    def _use(self, tool: Tool) -> None:
        self._state.tool = Tool.MOVE if self._state.tool is tool is Tool.BOUNDARY else tool
        self._state.document.select(())
        self._tools.tape, self._tools.outlining = [], False

    def _heading(self, room: Rect, text: str, button: str = "", action: Callable[[], object] | None = None) -> None:
        line = room.cut_top(24, 3)
        if (
            action
            and chip(self._ui, line.cut_right(110 if " " in button else 76), button, key=(button, text)).activated
        ):
            action()
        line.cut_top(3, 0)
        caption(self._ui, line, text)

    def _build_boundary(self, room: Rect) -> None:
        state, corners = self._state, self._state.content.header.boundary

        def set_to(new: Sequence[boundary.Corner] | Floats) -> None:
            state.document.do(boundary.set_corners(state.content, new))

        def stretch(axis: int, extent: float) -> None:
            set_to(boundary.stretched(state.content.header.boundary, axis, extent))

        self._heading(room, f"Boundary, {state.preferences.unit}", "Remove", partial(set_to, ()) if corners else None)
        row = room.cut_top(FIELD, 2 * SPACE)
        draw, text = row.cut_left(91, SPACE), "Edit" if corners else "Draw"
        if chip(self._ui, draw, "Draw the boundary", Icon.PEN, text=text, on=state.tool is Tool.BOUNDARY).activated:
            self._use(Tool.BOUNDARY)
        if corners:
            for axis, cell in enumerate(row.columns(1, 1, gap=SPACE)):
                extent = float(np.ptp(corners, axis=0)[axis])
                self._fields.length(cell, f"Along {'XY'[axis]}", extent, (1, MAX_DISTANCE), partial(stretch, axis))
        elif chip(self._ui, row, "Around the course").activated:
            set_to(boundary.rectangle_around(state.layout.places()[1]))

    def _build_photo(self, room: Rect) -> None:
        ui, state, fields, photo = self._ui, self._state, self._fields, self._state.content.header.photo
        remove = partial(self._set, "Ground photo", photo=None) if photo else None
        self._heading(room, f"Ground photo, {state.preferences.unit}", "Remove", remove)
        if photo is None:
            state.tool = Tool.MOVE if state.tool is Tool.PHOTO else state.tool
            ui.paragraph(room.cut_top(40, SPACE), "Drop an aerial photo or a plan on the window, as PNG or JPEG.", 14.5)
            return
        *place, width, yaw = room.cut_top(FIELD, SPACE).columns(1, 1, 1.1, 0.9, gap=SPACE)
        for axis, cell in enumerate(place):
            limits = -MAX_DISTANCE, MAX_DISTANCE
            fields.length(cell, "XY"[axis], photo.position[axis], limits, partial(self._move_photo, axis))
        fields.length(width, "Width", photo.size[0], (SMALLEST_SIDE, MAX_DISTANCE), self._widen_photo)
        fields.angle(yaw, "Yaw", photo.yaw, lambda degrees: self._revise_photo(lambda was: replace(was, yaw=degrees)))
        row, tape, scaling = room.cut_top(FIELD, 2 * SPACE), self._tools.tape, state.tool is Tool.PHOTO
        if scaling and len(tape) == 2:
            first, second = ((float(x), float(y)) for x, y, _ in tape)
            label, apart = "The true distance between the two points", math.dist(first, second)
            fields.length(row, label, apart, (0.01, MAX_DISTANCE), partial(self._scale_photo, first, second))
            if not self._asked and self._screen.on_top:
                fields.start(label)
        else:
            text = f"Click the {'second' if tape else 'first'} point" if scaling else None
            if chip(ui, row, "Scale by two points", Icon.RULER, text=text, on=scaling).activated:
                self._use(Tool.PHOTO)
        self._asked = scaling and len(self._tools.tape) == 2

    def _revise_photo(self, revise: Callable[[GroundPhoto], GroundPhoto]) -> None:
        if photo := self._state.content.header.photo:
            self._set("Ground photo", photo=revise(photo))

    def _move_photo(self, axis: int, to: float) -> None:
        self._revise_photo(lambda was: replace(was, position=(was.position[0], to) if axis else (to, was.position[1])))

    def _widen_photo(self, width: float) -> None:
        def widened(was: GroundPhoto) -> GroundPhoto:
            x, y = was.position
            return scaled_photo(was, (x, y), (x + was.size[0], y), width)

        self._revise_photo(widened)

    def _scale_photo(self, first: boundary.Corner, second: boundary.Corner, distance: float) -> None:
        self._revise_photo(lambda was: scaled_photo(was, first, second, distance))
        self._use(Tool.MOVE)
        if photo := self._state.content.header.photo:
            corners = np.array([(*photo.ground_point(u, u), 0) for u in (0, 1)])
            self._state.viewpoint.frame(corners, 1.0)

    def _build_logo(self, room: Rect) -> None:
        logo = self._state.content.header.logo
        self._heading(room, "Club logo", "Remove", partial(self._set, "Logo", logo=None) if logo else None)
        text = f"{PurePosixPath(logo.file).name} is" if logo else "Drop a picture on the window, and it can be"
        self._ui.paragraph(room, f"{text} printed on the gates and banners.", 14.5)

    @property
    def _wind(self) -> Wind:
        return self._state.content.header.wind or self._state.layout.site.map.wind

    def _build_wind(self, room: Rect) -> None:
        wind, reset = self._wind, partial(self._set, "Wind", wind=None) if self._state.content.header.wind else None
        self._heading(room, "Wind, m/s" if reset else "The map's wind, m/s", "Use the map's", reset)
        x, y, z = wind.velocity
        if x or y:
            self._towards = math.degrees(math.atan2(y, x))
        speed, towards, rising, gusts = room.cut_top(FIELD, 2 * SPACE).columns(1, 1.15, 1, 1, gap=SPACE)
        self._speed(speed, "Wind", math.hypot(x, y), (0, STRONGEST), self._blow)
        self._fields.angle(towards, "Towards", round(self._towards, 1), self._veer)
        self._speed(rising, "Rising", z, (-STRONGEST, STRONGEST), self._rise)
        self._speed(gusts, "Gusts", wind.gusts, (0, STRONGEST_GUSTS), self._gust)

    def _speed(self, rect: Rect, label: str, value: float, limits: tuple[float, float], answer: Answer) -> None:
        def read(text: str) -> float:
            return round(typed.within(typed.speed(text), *limits, "m/s"), 4)

        self._fields.field(rect, label, typed.number_text(value, 2), read, answer)

    def _blow(self, speed: float) -> None:
        x, y = (round(speed * along(math.radians(self._towards)), 4) + 0.0 for along in (math.cos, math.sin))
        self._set("Wind", wind=replace(self._wind, velocity=(x, y, self._wind.velocity[2])))

    def _veer(self, degrees: float) -> None:
        self._towards = degrees
        self._blow(min(math.hypot(*self._wind.velocity[:2]), STRONGEST))

    def _rise(self, speed: float) -> None:
        self._set("Wind", wind=replace(self._wind, velocity=(*self._wind.velocity[:2], speed)))

    def _gust(self, speed: float) -> None:
        self._set("Gusts", wind=replace(self._wind, gusts=speed))

    def _set(self, label: str, **fields: object) -> None:
        self._state.document.do(edits.set_details(self._state.content, label, **fields))
