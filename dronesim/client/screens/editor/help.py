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
        ("Ctrl,G", "Group; Shift ungroups"),
        ("Del", "Delete"),
        ("Ctrl,S", "Save"),
        ("Ctrl,Shift,S", "Save as"),
        ("Ctrl,E", "Save the set-up sheet"),
        ("F5", "Fly, and come back"),
        ("F6", "Have the AI fly a lap"),
    ),
    "Table": (
        ("Ctrl,T", "Open, close"),
        ("Tab", "Enter it, go right"),
        ("Enter", "Enter it, next row"),
        ("F2", "Amend a cell"),
        ("Del", "Empty a cell"),
        ("Shift,Up,Down", "Select rows"),
        ("Ctrl,Enter", "Enter in them all"),
        ("Ctrl,Del", "Delete rows"),
        ("Ctrl,C,V", "Copy, paste cells"),
        ("Ctrl,M", "Measure from"),
        ("Ctrl,L", "To centre or leg"),
        ("Ctrl,U", "Metres or feet"),
    ),
}
_SELECTING = (Hint(("Click",), "Select"), Hint(("Drag",), "Handle, object or box"), Hint(("Shift",), "Add"))
TOOL_HINTS = {
    Tool.MOVE: _SELECTING,
    Tool.ROTATE: _SELECTING,
    Tool.SCALE: _SELECTING,
    Tool.ROUTE: (Hint(("Click",), "Add a gate after the selected one"), Hint(("Shift", "Click"), "Take it off")),
    Tool.TAPE: (Hint(("Click",), "Measure from here"), Hint(("Esc",), "Clear")),
    Tool.BOUNDARY: (
        Hint(("Click",), "Add a corner"),
        Hint(("Drag",), "Move one"),
        Hint(("Shift", "Click"), "Remove one"),
        Hint(("Esc",), "Done"),
    ),
    Tool.PHOTO: (Hint(("Click",), "Two points whose distance you know"), Hint(("Esc",), "Cancel")),
    Tool.PLACE: (Hint(("Click",), "Place"), Hint(("Drag",), "Aim"), Hint(("R",), "Turn"), Hint(("Esc",), "Done")),
}
TABLE_HINTS = (
    Hint(("Tab",), "Next cell"),
    Hint(("Enter",), "Next row"),
    Hint(("F2",), "Amend"),
    Hint(("Ctrl", "V"), "Paste rows"),
    Hint(("Esc",), "Cancel, close"),
    Hint(("F1",), "Shortcuts"),
)
TIPS = {
    "Table": "Type every object's figures (Ctrl+T)",
    "From this row": "Measure from the selected object (Ctrl+M)",
    "Left leg": "Measure to the outer edge of a gate's left side (Ctrl+L)",
    "Right leg": "Measure to the outer edge of a gate's right side (Ctrl+L)",
    "Delete rows": "Delete the selected rows (Ctrl+Del)",
    "Opening": "Go through its next opening, such as the rung above",
    "Mirror X": "Swap +x and -x. Directions and flags' sides follow",
    "Mirror Y": "Swap +y and -y. Directions and flags' sides follow",
    "Space evenly": "On the line between the two at the ends",
    "Towards": "Degrees anticlockwise from the map's x",
    "See inside": "Hide the upper part of models while you edit",
    "With my ghost": "Put your best lap of this track in the pack",
    "Model's unit": "The unit that the model was drawn in",
    "Grid": "Snap to a grid (G)",
    "Angle": "Snap to angles",
    "Ground": "What is moved keeps its height over the ground",
    "Units": "Metres or feet",
    "View": "Orbit, free or top view (C, T)",
    "Turn view": "Hold and drag to turn the view",
    "Pan view": "Hold and drag to pan",
    "Zoom view": "Hold and drag to zoom",
    "Frame view": "Frame the selection, or everything (F)",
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
        for (heading, shortcuts), column in zip(
            SHORTCUTS.items(), area.columns(1.1, 1.1, 1.05, 0.95, gap=8), strict=True
        ):
            room = ui.panel(column)
            ui.heading(room.cut_top(22), heading)
            for keys, action in shortcuts:
                row, caps = room.cut_top(32, 5), keys.split(",")
                place = row.cut_right(keycaps_width(ui.canvas, caps))
                draw_keycaps(ui.canvas, (place.x, place.centre[1]), caps)
                ui.label(row, action, 16, WHITE)
