"""The menu toolkit. Every widget works by mouse, by keys, by a pad's buttons and by a pointer moved with a stick.

It is immediate: a screen describes itself each frame, and a widget returns what the pilot did to it.

    class CameraScreen(MenuScreen):
        title = "Camera"
        tab, tilt, shake, lens = "View", 25.0, False, "Wide"

        def build(self, ui: Ui, area: Rect) -> None:
            self.tab = ui.tabs(area.cut_top(40), ("View", "Lens"), self.tab)
            left, right = area.columns(3, 2)
            self.tilt = ui.slider(left.cut_top(), "Tilt", self.tilt, 0, 60, step=1, unit="°")
            self.shake = ui.toggle(left.cut_top(), "Shake", self.shake)
            self.lens = ui.choice(left.cut_top(), "Lens", ("Wide", "Narrow"), self.lens)
            for index, row in ui.rows(left, "presets", len(PRESETS)):
                if ui.button(row, PRESETS[index].name, key=index):
                    self.confirm("Load it?", "Your changes will be lost.", "Load", partial(self.load, index))
            plot(ui.canvas, right, [Curve(points, label="Roll")], (0, 1), (0, 900), x_label="Stick", y_label="°/s")

A widget is known by its label, or by `key` where labels repeat. Sizes are in the canvas's units, at least 1200 by 675.
"""

from dronesim.client.ui.layout import GAP, ROW, Rect
from dronesim.client.ui.plots import Curve, plot
from dronesim.client.ui.screen import MenuScreen
from dronesim.client.ui.text_entry import clipboard_text, set_clipboard_text
from dronesim.client.ui.widgets import Ui

__all__ = ["GAP", "ROW", "Curve", "MenuScreen", "Rect", "Ui", "clipboard_text", "plot", "set_clipboard_text"]
