"""What belongs to the whole track, and its files."""

from collections.abc import Callable

from dronesim.client.screens.editor.files import Files
from dronesim.client.screens.editor.widgets import LINE, SPACE, Figures, chip
from dronesim.client.shell.theme import MUTED, Icon
from dronesim.client.ui import Rect, Ui
from dronesim.client.ui.widgets import Question
from dronesim.course.maps import map_ids
from dronesim.course.track import MAX_LAPS
from dronesim.editor import edits
from dronesim.editor.desk import Desk
from dronesim.storage.folders import MAX_NAME_LENGTH, named_files

ROW = 36.0


class TrackPanel:
    def __init__(self, ui: Ui, desk: Desk, ask: Callable[[Question], None], files: Files) -> None:
        self._ui, self._desk, self._files, self._figures = ui, desk, files, Figures(ui, ask)
        self._drones = tuple(named_files("drones"))

    def build(self, room: Rect) -> None:
        ui, desk, header = self._ui, self._desk, self._desk.content.header
        name = ui.text_field(room.cut_top(ROW, SPACE), "Name", header.name, limit=MAX_NAME_LENGTH, key="track name")
        self._set("name", name if name.strip() else header.name)
        self._set("description", ui.text_field(room.cut_top(ROW, SPACE), "About", header.description, limit=400))
        self._set("map", ui.choice(room.cut_top(ROW, SPACE), "Map", map_ids(), header.map, str.title))
        self._set("drone", ui.choice(room.cut_top(ROW, SPACE), "Drone", self._drones, header.drone, _drone_name))
        shape = ui.choice(room.cut_top(ROW, SPACE), "Shape", (True, False), header.circuit, _shape_name)
        self._set("circuit", shape)
        laps, pad = room.cut_top(40).columns(2, 3, gap=SPACE)
        self._figures.field(laps, "Laps", header.laps, (1, MAX_LAPS), lambda count: self._set("laps", round(count)))
        if chip(ui, pad, "Move the pad", Icon.MOVE).activated:
            desk.take_up(None)
        ui.heading(room.cut_top(24, 2), "Files")
        if chip(ui, room.cut_top(LINE, SPACE), "Save as", Icon.SAVE).activated:
            self._files.save_as()
        if chip(ui, room.cut_top(LINE), "Save set-up sheet", Icon.EXPORT, enabled=not self._files.printing).activated:
            self._files.save_sheet(feet=desk.preferences.feet)
        ui.paragraph(room, f"Saved in {desk.document.path}" if desk.document.path else "Not saved yet.", 14, MUTED)

    def _set(self, field: str, value: object) -> None:
        if value != getattr(self._desk.content.header, field):
            self._desk.document.do(edits.set_details(self._desk.content, field.capitalize(), **{field: value}))


def _shape_name(circuit: bool) -> str:
    return "Circuit" if circuit else "A to B"


def _drone_name(drone_id: str) -> str:
    return drone_id if drone_id.endswith(".toml") else drone_id.replace("-", " ").title()
