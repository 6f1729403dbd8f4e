"""The tab that switches the OSD's readouts, beside a sketch of where each one goes."""

from typing import NamedTuple

from dronesim.client.osd.presets import PRESETS, choose_preset
from dronesim.client.screens.settings.editor import Editor
from dronesim.client.shell.canvas import CENTRE
from dronesim.client.shell.theme import ACCENT, INK, WHITE, Face, faded
from dronesim.client.ui import Rect, Ui
from dronesim.profile.settings import OsdPreset

SKY, GROUND = (58, 92, 132, 1.0), (48, 78, 56, 1.0)


class Switch(NamedTuple):
    field: str
    label: str
    place: tuple[float, float, float, float]  # Left, top, width and height, in percent of the picture.
    advice: str


GROUPS = {
    "Race": (
        Switch("clock", "Clock", (40, 3, 20, 13), "The lap's time, and a mark for each gate flown."),
        Switch("laps", "Lap list", (2, 3, 15, 20), "The track's name, your best lap and your last five."),
        Switch(
            "splits", "Splits", (61, 3, 10, 10), "At each gate, how far you are ahead of your best lap or behind it."
        ),
        Switch("minimap", "Minimap", (83, 17, 15, 19), "The track from above, with you and your next gate."),
        Switch("marker", "Gate marker", (58, 26, 17, 8), "Points at the next gate, or the way to turn towards it."),
        Switch("crosshair", "Crosshair", (43, 46, 14, 8), "The middle of the FPV picture."),
        Switch("horizon", "Horizon", (34, 58, 32, 6), "Lies on the true horizon in FPV. Its ends point at the ground."),
        Switch("hints", "Control hints", (28, 91, 44, 6), "Your controls, until ten seconds after take-off."),
    ),
    "Drone": (
        Switch("speed", "Speed, height", (80, 86, 18, 11), "Speed over the ground, and height above it."),
        Switch("battery", "Battery", (2, 86, 19, 11), "Volts, volts a cell, and the charge that is left."),
        Switch("throttle", "Throttle stick", (2, 65, 19, 6), "Where the throttle stick is."),
        Switch("current", "Current", (2, 72, 19, 6), "The amps that the motors draw."),
        Switch("capacity", "Used capacity", (2, 79, 19, 6), "The mAh taken from this pack."),
        Switch("sticks", "Sticks", (44, 80, 12, 9), "Both gimbals, in your controller's stick mode."),
        Switch(
            "status", "Status", (83, 3, 15, 13), "The flight mode, whether you are armed, and the controller in use."
        ),
        Switch("frame_time", "Frame time", (80, 74, 18, 11), "Frames a second, and the mean and longest frame."),
    ),
}
SWITCHES = {switch.label: switch for group in GROUPS.values() for switch in group}


class OsdTab:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor

    def build(self, ui: Ui, area: Rect) -> None:
        preset = ui.choice(
            area.cut_top(),
            "Preset",
            list(OsdPreset),
            self._editor.settings.osd_look.preset,
            lambda each: PRESETS[each].name,
        )
        choose_preset(self._editor.store, preset)
        shown, (*columns, right) = self._editor.settings.osd, area.columns(1, 1, 1.8, gap=16)
        for (title, switches), column in zip(GROUPS.items(), columns, strict=True):
            ui.heading(column.cut_top(22), title)
            values = {s.field: ui.toggle(column.cut_top(), s.label, getattr(shown, s.field)) for s in switches}
            self._editor.edit("osd", **values)
        focused = SWITCHES.get(ui.focused.label if ui.focused else "")
        self._sketch(ui, right.cut_top(min(right.width * 9 / 16, right.height - 130)), focused)
        inner = ui.panel(right).inset(8)
        ui.label(inner.cut_top(36), focused.label if focused else "OSD", 28, WHITE, Face.DISPLAY)
        ui.paragraph(inner, focused.advice if focused else "Choose what is drawn over the flight.", 18)

    def _sketch(self, ui: Ui, area: Rect, focused: Switch | None) -> None:
        ui.canvas.box(area.at, area.size, SKY)
        ui.canvas.box((area.x, area.y + 0.61 * area.height), (area.width, 0.39 * area.height), GROUND)
        across, down = area.width / 100, area.height / 100
        for switch in SWITCHES.values():
            (left, top, width, height), on = switch.place, getattr(self._editor.settings.osd, switch.field)
            rect = Rect(area.x + left * across, area.y + top * down, width * across, height * down)
            ui.canvas.box(rect.at, rect.size, faded(INK, 0.8 if on else 0.15), 4)
            ui.canvas.text(rect.centre, switch.label, 13, faded(WHITE, 1 if on else 0.35), align=CENTRE)
            if switch is focused:
                ui.canvas.outline(rect.at, rect.size, ACCENT, 4, 2)
