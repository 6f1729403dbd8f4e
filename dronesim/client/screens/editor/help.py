"""The words that explain the editor: its shortcuts, its tools and its buttons."""

from dronesim.client.shell.drawing import draw_keycaps, keycaps_width
from dronesim.client.shell.theme import WHITE
from dronesim.client.ui import MenuScreen, Rect, Ui
from dronesim.controls.hints import Hint
from dronesim.editor.state import Tool

SHORTCUTS = {
    "Build": (
        ("1,2,3", "Move, rotate, scale"),
        ("4,5", "Route, tape measure"),
        ("6", "Place a gate"),
        ("Shift,Click", "Add to the selection"),
        ("Drag", "Move, or select a box"),
        ("Up,Down,Left,Right", "Nudge"),
        ("Shift,Up,Down", "Raise, lower"),
        ("R", "Turn; with Shift, back"),
        ("End", "Stand on the ground"),
        ("X", "Flip the direction"),
        ("G", "Next grid"),
        ("Esc", "Cancel, deselect, leave"),
    ),
    "Look": (
        ("Right drag", "Turn"),
        ("Middle drag", "Pan"),
        ("Wheel,=,-", "Zoom"),
        ("W,A,S,D", "Travel; Shift is faster"),
        ("Q,E", "Down, up"),
        ("I,J,K,L", "Turn"),
        ("F", "Frame the selection"),
        ("T", "Top view"),
        ("C", "Orbit or free camera"),
        ("V", "Focus on the scene"),
        ("Enter", "Click at the sight"),
        ("Tab", "Next panel"),
    ),
    "Edit and try": (
        ("Ctrl,Z", "Undo"),
        ("Ctrl,Y", "Redo"),
        ("Ctrl,A", "Select all"),
        ("Ctrl,D", "Duplicate"),
        ("Ctrl,C,X,V", "Copy, cut, paste"),
        ("Del", "Delete"),
        ("Ctrl,S", "Save"),
        ("Ctrl,Shift,S", "Save as"),
        ("Ctrl,E", "Save the set-up sheet"),
        ("F5", "Fly, and come back"),
        ("F6", "Have the AI fly a lap"),
        ("F1", "This page"),
    ),
}
_SELECTING = (Hint(("Click",), "Select"), Hint(("Drag",), "Handle, object or box"), Hint(("Shift",), "Add"))
TOOL_HINTS = {
    Tool.MOVE: _SELECTING,
    Tool.ROTATE: _SELECTING,
    Tool.SCALE: _SELECTING,
    Tool.ROUTE: (Hint(("Click",), "Add a gate after the selected one"), Hint(("Shift", "Click"), "Take it off")),
    Tool.TAPE: (Hint(("Click",), "Measure from here"), Hint(("Esc",), "Clear")),
    Tool.PLACE: (Hint(("Click",), "Place"), Hint(("Drag",), "Aim"), Hint(("R",), "Turn"), Hint(("Esc",), "Done")),
}
TIPS = {
    "Grid": "Snap to a grid (G)",
    "Angle": "Snap to angles",
    "Ground": "What is moved keeps its height over the ground",
    "Units": "Metres or feet",
    "View": "Orbit, free or top view (C, T)",
    "Turn view": "Hold and drag to turn the view",
    "Pan view": "Hold and drag to pan",
    "Zoom view": "Hold and drag to zoom",
    "Frame": "Frame the selection, or everything (F)",
    "Fly": "Fly from the selected gate, or from the pad (F5)",
    "AI lap": "Have the autopilot fly a lap (F6)",
    "Help": "Shortcuts (F1)",
    "Face the line": "Turn it half way between the way in and the way out",
    "Repeat": "Fly this gate again, at the end of the route",
    "Flip": "Fly it from the other side (X)",
}


class HelpScreen(MenuScreen):
    title = "Editor shortcuts"

    def build(self, ui: Ui, area: Rect) -> None:
        for (heading, shortcuts), column in zip(SHORTCUTS.items(), area.columns(1, 1, 1), strict=True):
            room = ui.panel(column)
            ui.heading(room.cut_top(22), heading)
            for keys, action in shortcuts:
                row, caps = room.cut_top(32, 5), keys.split(",")
                place = row.cut_right(keycaps_width(ui.canvas, caps))
                draw_keycaps(ui.canvas, (place.x, place.centre[1]), caps)
                ui.label(row, action, 17, WHITE)
