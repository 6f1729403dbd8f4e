"""The panel that edits the selection's figures and looks."""

from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec.structs import replace

from dronesim.client.screens.editor.palette import kind_name
from dronesim.client.screens.editor.widgets import LINE, SPACE, NumberFields, chip
from dronesim.client.shell.theme import ACCENT, INK, MUTED, WHITE, Face, Icon, faded
from dronesim.client.ui import Rect, Ui
from dronesim.client.ui.widgets import Question
from dronesim.course.convex import Material
from dronesim.course.objects import MAX_DISTANCE, MAX_LEVELS, ROUTE_KINDS, SIZES, Kind, Placed, Side
from dronesim.editor import edits
from dronesim.editor.changes import PAD
from dronesim.editor.state import EditorState
from dronesim.editor.transforms import DIGITS, LARGEST, SIZE_AXES, SMALLEST, moved_to, positions, wrapped

COLOURS = {
    "Orange": "#ff5a1f",
    "Yellow": "#ffc933",
    "Green": "#2fbf5b",
    "Blue": "#2a7de1",
    "Purple": "#9b4fe0",
    "Pink": "#ff4fa3",
    "White": "#f4f4f0",
    "Black": "#23272e",
}
FIELD = 40.0
HEIGHT = 415.0
NOTHING = (
    "Pick something from the palette, then click the ground to place it.\n\n"
    "Click an object to select it, or drag a box around several."
)


class ObjectPanel:
    def __init__(self, ui: Ui, state: EditorState, ask: Callable[[Question], None]) -> None:
        self._ui, self._state, self._ask, self._figures = ui, state, ask, NumberFields(ui, ask)

    def build(self, room: Rect, copy: Callable[[], object], paste: Callable[[], object]) -> None:
        ui, state = self._ui, self._state
        several, everything, pasted = room.cut_bottom(LINE, SPACE).columns(4, 3, 3, gap=SPACE)
        state.adding ^= chip(ui, several, "Multi-select", on=state.adding).activated
        if chip(ui, everything, "Select all").activated:
            state.select_all()
        if chip(ui, pasted, "Paste", Icon.PASTE).activated:
            paste()
        if not state.document.selection:
            ui.label(room.cut_top(LINE), "Nothing selected", 21, WHITE, Face.DISPLAY)
            ui.paragraph(room, NOTHING)
            return
        key = state.document.selection[-1]
        placed = state.item(key)
        with ui.scroll(room, "object", HEIGHT) as content:
            self._name(content.cut_top(LINE, SPACE), key, placed)
            self._place(content, key, placed)
            if key != PAD:
                self._size(content, placed)
                self._looks(content, placed)
            self._actions(content, placed, copy, movable_only=state.document.selection == (PAD,))

    def _name(self, row: Rect, key: int, placed: Placed) -> None:
        state, count = self._state, len(self._state.document.selection)
        title = f"{count} selected" if count > 1 else kind_name(None if key == PAD else placed.kind)
        if (
            count == 1
            and key != PAD
            and chip(self._ui, row.cut_right(140), "Name", Icon.PEN, text=placed.id or "No name").activated
        ):

            def fault(text: str) -> str | None:
                return edits.id_fault(state.content, key, replace(placed, id=text.strip()))

            def rename(text: str) -> None:
                state.put({key: replace(placed, id=text.strip())}, "Rename")

            self._ask(Question("Name", placed.id, rename, edits.LONGEST_ID, fault=fault))
        self._ui.label(row, title, 21, WHITE, Face.DISPLAY)

    def _place(self, room: Rect, key: int, placed: Placed) -> None:
        preferences = self._state.preferences
        most, cells = int(MAX_DISTANCE / preferences.metres), self._cells(room, f"Position, {preferences.unit}")
        for axis, (name, cell) in enumerate(zip("XYZ", cells, strict=True)):
            value, answer = placed.position[axis] / preferences.metres, partial(self._move, placed, axis)
            self._figures.field(cell, name, value, (-most, most), answer, preferences.unit)
        for axis, cell in zip((2, 1, 0), self._cells(room, "Rotation"), strict=True):
            if axis == 2 or key != PAD:
                name = ("Roll", "Pitch", "Yaw")[axis]
                self._figures.field(cell, name, placed.rotation[axis], (-360, 360), partial(self._turn, axis), "°")

    def _size(self, room: Rect, placed: Placed) -> None:
        preferences = self._state.preferences
        cells = self._cells(room, f"Size, {preferences.unit}")
        for name, value, cell in zip(SIZES[placed.kind], placed.dimensions, cells, strict=False):
            answer = partial(self._resize, name)
            if name in SIZE_AXES:
                limits = round(SMALLEST / preferences.metres, 2), round(LARGEST / preferences.metres)
                self._figures.field(cell, name.title(), value / preferences.metres, limits, answer, preferences.unit)
            else:
                self._figures.field(cell, name.title(), value, (2, MAX_LEVELS), answer)

    def _looks(self, room: Rect, placed: Placed) -> None:
        ui = self._ui
        room.cut_top(2, 0)
        cells = room.cut_top(26, SPACE + 2).columns(*[1] * len(COLOURS), gap=4)
        for (name, colour), cell in zip(COLOURS.items(), cells, strict=True):
            swatch, (red, green, blue) = ui.interact(cell, name), bytes.fromhex(colour[1:])
            ui.canvas.box(cell.at, cell.size, (red, green, blue, 1.0), 5)
            ui.canvas.outline(cell.at, cell.size, faded(WHITE, 0.25), 5)
            if placed.color == colour:
                ui.icon(cell, Icon.CHECK, 13, WHITE if name == "Black" else INK)
            if swatch.focused:
                ui.canvas.outline(cell.at, cell.size, ACCENT if name == "White" else WHITE, 5, 2.5)
            if swatch.activated:
                self._set("Colour", color=None if placed.color == colour else colour)
        materials = (None, *Material)
        material = ui.choice(room.cut_top(LINE, SPACE), "Material", materials, placed.material, _material_name)
        if material != placed.material:
            self._set("Material", material=material)
        solid, other = room.cut_top(LINE, SPACE).columns(1, 1, gap=SPACE)
        if chip(ui, solid, "Solid", Icon.CHECK if placed.solid else Icon.CROSS).activated:
            self._set("Solid", solid=not placed.solid)
        if placed.kind is Kind.FLAG:
            if chip(ui, other, "Side", text=f"Pass on its {placed.side}").activated:
                self._set("Flag's side", side=Side.LEFT if placed.side is Side.RIGHT else Side.RIGHT)
        elif placed.kind in ROUTE_KINDS - {Kind.HURDLE, Kind.WAYPOINT}:  # noqa: SIM102
            if chip(ui, other, "Legs", Icon.CHECK if placed.legs else Icon.CROSS).activated:
                self._set("Legs", legs=not placed.legs)

    def _actions(self, room: Rect, placed: Placed, copy: Callable[[], object], *, movable_only: bool) -> None:
        state, routed = self._state, placed.kind in ROUTE_KINDS
        rows: list[list[tuple[str, str, Callable[[], object], bool]]] = [
            [("Stand on ground", "", state.drop, True), ("Face the line", "", state.face_the_line, routed)],
            [
                ("Duplicate", "", state.duplicate, not movable_only),
                ("Copy", Icon.COPY, copy, not movable_only),
                ("Delete", Icon.TRASH, state.delete, not movable_only),
            ],
        ]
        for row in rows:
            cells = room.cut_top(LINE, SPACE).columns(*[1] * len(row), gap=SPACE)
            for (label, icon, action, enabled), cell in zip(row, cells, strict=True):
                if chip(self._ui, cell, label, icon, enabled=enabled).activated:
                    action()

    def _cells(self, room: Rect, heading: str) -> list[Rect]:
        self._ui.label(room.cut_top(18, 2), heading, 14, MUTED, Face.BOLD)
        return room.cut_top(FIELD, SPACE).columns(1, 1, 1, gap=SPACE)

    def _objects(self) -> dict[int, Placed]:
        return {key: placed for key, placed in self._state.selected.items() if key != PAD}

    def _set(self, label: str, **fields: object) -> None:
        self._state.document.do(edits.set_fields(self._state.content, self._objects(), label, **fields))

    def _move(self, last: Placed, axis: int, value: float) -> None:
        """Set the selection's position along an axis. Several objects move together."""
        objects, way = self._state.selected, np.eye(3)[axis]
        offset = way * (value * self._state.preferences.metres - last.position[axis])
        self._state.put(moved_to(objects, positions(objects.values()) + offset), "Move")

    def _turn(self, axis: int, degrees: float) -> None:
        objects = self._state.selected
        for key, placed in objects.items():
            angles = tuple(wrapped(degrees) if n == axis else angle for n, angle in enumerate(placed.rotation))
            objects[key] = replace(placed, rotation=angles)
        self._state.put(objects, "Rotate")

    def _resize(self, name: str, value: float) -> None:
        state, resized = self._state, {}
        value = round(value * state.preferences.metres, DIGITS) if name in SIZE_AXES else round(value)
        for key, placed in self._objects().items():
            if name in (sizes := dict(zip(SIZES[placed.kind], placed.dimensions, strict=True))):
                resized[key] = state.reshaped(placed, replace(placed, size=tuple((sizes | {name: value}).values())))
        state.put(resized, "Resize")


def _material_name(material: Material | None) -> str:
    return "Its own" if material is None else material.replace("-", " ").capitalize()
