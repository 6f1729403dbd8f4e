"""The tab that chooses the OSD's preset and readouts, and the picture's shape, beside a preview."""

from typing import NamedTuple

from dronesim.client.osd.presets import PRESETS, choose_preset
from dronesim.client.screens.settings.editor import Editor
from dronesim.client.screens.settings.osd_editor import OsdEditorScreen
from dronesim.client.screens.settings.osd_preview import OsdPreview
from dronesim.client.screens.settings.osd_samples import Situation
from dronesim.client.shell.app import App
from dronesim.client.shell.theme import ACCENT, WHITE, Face, Icon
from dronesim.client.ui import Rect, Ui
from dronesim.profile.settings import LARGEST_OSD, SMALLEST_OSD, OsdElement, OsdPreset


class Switch(NamedTuple):
    field: str
    label: str
    element: OsdElement | None  # The panel that shows it. None for what lies on the world.
    advice: str


GROUPS = {
    "Race": (
        Switch("clock", "Clock", OsdElement.CLOCK, "The lap's time, and a mark for each gate flown."),
        Switch("laps", "Lap list", OsdElement.LAPS, "Your best lap and your last. The full preset lists five."),
        Switch(
            "splits", "Splits", OsdElement.SPLITS, "At each gate, how far you are ahead of your best lap or behind it."
        ),
        Switch("minimap", "Minimap", OsdElement.MINIMAP, "The track from above, with you and your next gate."),
        Switch("marker", "Gate marker", None, "Points at the next gate, or the way to turn towards it."),
        Switch("crosshair", "Crosshair", None, "The middle of the FPV picture."),
        Switch("horizon", "Horizon", None, "Lies on the true horizon in FPV. Its ends point at the ground."),
        Switch("hints", "Control hints", OsdElement.HINTS, "Your controls, until ten seconds after take-off."),
    ),
    "Drone": (
        Switch("speed", "Speed, height", OsdElement.SPEED, "Speed over the ground, and height above it."),
        Switch("battery", "Battery", OsdElement.BATTERY, "Volts, volts a cell, and the charge that is left."),
        Switch("throttle", "Throttle stick", OsdElement.POWER, "Where the throttle stick is."),
        Switch("current", "Current", OsdElement.POWER, "The amps that the motors draw."),
        Switch("capacity", "Used capacity", OsdElement.POWER, "The mAh taken from this pack."),
        Switch("sticks", "Sticks", OsdElement.STICKS, "Both gimbals, in your controller's stick mode."),
        Switch("status", "Status", OsdElement.STATUS, "The flight mode, and whether you are armed."),
        Switch("frame_time", "Frame time", OsdElement.FRAME_TIME, "Frame rate, frame times and delay from the sticks."),
    ),
}
SWITCHES = {switch.label: switch for group in GROUPS.values() for switch in group}
ADVICE = {
    "Preset": "Clean race keeps the flight path clear. Each preset keeps its own switches and layout.",
    "OSD size": "Scales every panel. A panel that finds no room is drawn smaller.",
    "4:3 picture": "The shape of most FPV cameras: as wide a view, with more above and below.",
    "Props in view": "The FPV camera sees its own propellers. More tilt takes them out of the picture.",
    "Move and resize": "Put each panel where you want it, with the mouse, the keys or the sticks.",
    **{label: switch.advice for label, switch in SWITCHES.items()},
}
ROW = 40


class OsdTab:
    def __init__(self, editor: Editor, app: App) -> None:
        self._editor, self._app, self.preview = editor, app, OsdPreview(app)

    def build(self, ui: Ui, area: Rect) -> None:
        editor, (left, right) = self._editor, area.columns(1.12, 1)
        look, (preset_row, size_row) = editor.settings.osd_look, left.cut_top(ROW, 14).columns(1, 1, gap=8)
        choose_preset(editor.store, ui.choice(preset_row, "Preset", list(OsdPreset), look.preset, _preset_name))
        sizes = range(SMALLEST_OSD, LARGEST_OSD + 1, 10)
        editor.edit("osd_look", scale=ui.choice(size_row, "OSD size", sizes, look.scale, "{}%".format))
        shown = editor.settings.osd
        for (title, switches), column in zip(GROUPS.items(), left.columns(1, 1, gap=8), strict=True):
            ui.heading(column.cut_top(20), title)
            values = {s.field: ui.toggle(column.cut_top(ROW), s.label, getattr(shown, s.field)) for s in switches}
            editor.edit("osd", **values)
        display, (shape_row, props_row) = editor.settings.display, right.cut_top(ROW).columns(1, 1, gap=8)
        editor.edit(
            "display",
            four_by_three=ui.toggle(shape_row, "4:3 picture", display.four_by_three),
            props_in_view=ui.toggle(props_row, "Props in view", display.props_in_view),
        )
        advice = ui.panel(right.cut_bottom(84)).inset(0, -6)
        if ui.button(right.cut_bottom(ROW), "Move and resize", icon=Icon.MOVE):
            self._app.push(OsdEditorScreen(self._app))
        label = ui.focused.label if ui.focused and ui.focused.label in ADVICE else ""
        self._draw_preview(ui, right, SWITCHES.get(label))
        ui.label(advice.cut_top(24, 0), label or "OSD", 20, WHITE, Face.DISPLAY)
        ui.paragraph(advice.inset(0, -1), ADVICE.get(label, "Choose what is drawn over the flight."))

    def _draw_preview(self, ui: Ui, room: Rect, focused: Switch | None) -> None:
        self.preview.draw(ui.canvas, room, Situation.FREE_FLIGHT)
        if focused and focused.element in self.preview.places:
            ring = self.preview.places[focused.element].inset(-2)
            ui.canvas.outline(ring.at, ring.size, ACCENT, 4, 2)


def _preset_name(preset: OsdPreset) -> str:
    return PRESETS[preset].name
