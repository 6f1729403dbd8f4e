"""The screens that fit a twin to a blackbox log: the progress, then its figures and the evidence for them."""

from pathlib import Path

import numpy as np

from dronesim.client.flight.launch import fly_twin
from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import RIGHT, Canvas
from dronesim.client.shell.theme import ACCENT, BAD, GOOD, MUTED, WHITE, Face, Icon, faded
from dronesim.client.ui import Curve, MenuScreen, Rect, Ui, plot
from dronesim.client.ui.dialogs import Dialog
from dronesim.client.ui.working import Advance, WorkingScreen
from dronesim.garage.library import free_name
from dronesim.lab.blackbox.files import read_log
from dronesim.lab.fit.evidence import AxisEvidence, AxisOutcome
from dronesim.lab.fit.report import report_picture
from dronesim.lab.fit.saving import own_path, report_path, save_twin, twin_name
from dronesim.lab.fit.twin import Twin, fit_twin
from dronesim.storage.errors import InputError

FIGURES_WIDTH = 370
VIEWS = ("Gyro", "Less the setpoint")
OUTCOME_COLOURS = {AxisOutcome.WINS: GOOD, AxisOutcome.TIES: MUTED, AxisOutcome.LOSES: BAD}


class TwinScreen(MenuScreen):
    title = "Your twin"

    def __init__(self, app: App, twin: Twin, picture: bytes) -> None:
        super().__init__(app)
        self.twin, self._picture = twin, picture
        self.saved_as: str | None = None
        self._view = VIEWS[0]
        self._axis = twin.evidence.axes[0]
        self._window = self._axis.liveliest
        self.ui.set_focus("Save and fly")

    def back(self) -> None:
        if self.saved_as:
            self.leave()
            return
        answers = {"Cancel": None, "Discard": self.leave, "Save": self._save_and_leave}
        self.app.push(Dialog(self.app, "Keep this twin?", "It is not saved yet.", answers))

    def build(self, ui: Ui, area: Rect) -> None:
        self._figures(ui, area.cut_left(FIGURES_WIDTH, 16))
        axes = self.twin.evidence.axes
        for axis, place in zip(axes, area.cut_top(92).columns(1, 1, 1, gap=10), strict=True):
            self._axis_card(ui, place, axis)
        self._footer(ui, area.cut_bottom(46, 6))
        ui.paragraph(area.cut_bottom(63, 8), f"{self.twin.evidence.verdict} {self.twin.notes[0]}", 15)
        views, windows = area.cut_top(38).columns(1, 1, gap=10)
        self._view = ui.tabs(views, VIEWS, self._view)
        seconds = self.twin.evidence.seconds
        self._window = ui.choice(
            windows, "Held out", range(len(seconds)), self._window, name=lambda n: f"at {seconds[n, 0]:.0f} s"
        )
        ui.canvas.keep(self._plot, area.at, area.size, self._axis, self._window, self._view)

    def _figures(self, ui: Ui, column: Rect) -> None:
        room = ui.panel(column)
        ui.label(room.cut_top(32, 0), self.saved_as or self.twin.drone.name, 26, WHITE, Face.DISPLAY)
        ui.label(room.cut_top(20, 0), self.twin.origin, 14, MUTED)
        ui.label(room.cut_top(20, 8), self.twin.parts.capitalize(), 14, MUTED)
        for figure, row in zip(self.twin.figures, room.rows(*[1] * len(self.twin.figures), gap=0), strict=True):
            ui.canvas.box(row.at, (row.width, 1), faded(WHITE, 0.1))
            first, second = row.centred(row.width, 42).rows(4, 3, gap=0)
            ui.label(first, figure.label, 16, MUTED)
            ui.label(first, figure.text, 18, faded(MUTED, 0.6) if figure.why_not else WHITE, Face.BOLD, RIGHT)
            ui.label(second, figure.verdict, 14, ACCENT if figure.why_not else faded(MUTED, 0.8), align=RIGHT)

    def _axis_card(self, ui: Ui, place: Rect, axis: AxisEvidence) -> None:
        if ui.card(place, axis.name.capitalize(), selected=axis is self._axis).activated:
            self._axis, self._window = axis, axis.liveliest
        head, *lines = place.inset(14, 9).rows(4, 3, 3, gap=0)
        ui.label(head.cut_left(58, 0), axis.name.capitalize(), 21, WHITE, Face.DISPLAY)
        ui.label(head, f"Twin {axis.outcome}", 15, OUTCOME_COLOURS[axis.outcome], Face.BOLD)
        errors = (("Twin's error", axis.rmse), ("Delayed setpoint's", axis.baseline_rmse))
        for line, (label, error) in zip(lines, errors, strict=True):
            ui.label(line, label, 14, MUTED)
            ui.label(line, f"{error:.2f} °/s", 15, WHITE, Face.BOLD, RIGHT)

    def _plot(
        self, canvas: Canvas, at: tuple[float, float], size: tuple[float, float], axis: AxisEvidence, n: int, view: str
    ) -> None:
        seconds = self.twin.evidence.seconds[n].tolist()
        traces = np.array([axis.baseline[n], axis.twin[n], axis.real[n]]) - axis.baseline[n] * (view != VIEWS[0])
        styles = ((faded(MUTED, 0.45), "Delayed setpoint", 1.0), (ACCENT, "Twin", 3.5), (WHITE, "Real gyro", 1.5))
        curves = [
            Curve(list(zip(seconds, trace, strict=True)), *style)
            for trace, style in zip(traces.tolist(), styles, strict=True)
        ]
        span = float(traces.min()) - 2, float(traces.max()) + 2
        plot(
            canvas, Rect(*at, *size), curves, (seconds[0], seconds[-1]), span, y_label=f"{axis.name.capitalize()}, °/s"
        )

    def _footer(self, ui: Ui, row: Rect) -> None:
        notes, save, fly = row.columns(2, 2, 3, gap=10)
        if ui.button(notes, "Notes", icon=Icon.BULB):
            saved = [f"The report is {report_path(own_path(self.saved_as))}"] if self.saved_as else []
            self.message("What to know of this twin", "\n\n".join((*self.twin.notes, *saved)))
        if ui.button(save, "Saved" if self.saved_as else "Save", icon=Icon.SAVE, enabled=not self.saved_as, key="Save"):
            self._save()
        label = "Fly it" if self.saved_as else "Save and fly"
        if ui.button(fly, label, icon=Icon.PLAY, primary=True, size=20, key="Save and fly"):
            fly_twin(self.app, self._save(), "Your twin")

    def _save(self) -> str:
        if not self.saved_as:
            name = free_name(self.twin.drone.name)
            path = own_path(name)
            save_twin(self.twin.drone, self._picture, path, report_path(path))
            self.saved_as = name
            self.app.notices.post(f"{name} is among your drones")
        return self.saved_as

    def _save_and_leave(self) -> None:
        self._save()
        self.leave()


EXPLANATION = (
    "Many drones now fly your logged setpoints, each a little different, until one answers them as your quad did. "
    "A third of the flight is kept back to judge it."
)


class FittingScreen(WorkingScreen[tuple[Twin, bytes]]):
    title = "Making your twin"

    def __init__(self, app: App, path: Path) -> None:
        super().__init__(app, lambda advance: _fit(path, advance), "Reading the log")
        self._path = path

    def succeeded(self, result: tuple[Twin, bytes]) -> None:
        self.leave()
        self.app.push(TwinScreen(self.app, *result))

    def refused(self, error: InputError) -> None:
        self.app.message("No twin from this log", f"{self._path.name}: {error.cause}.")

    def build(self, ui: Ui, area: Rect) -> None:
        self.show_progress(ui, area, Icon.CHART, self._path.name, EXPLANATION, "Cancel")


def _fit(path: Path, advance: Advance) -> tuple[Twin, bytes]:
    """Fit a log, and return the twin and the picture of its report."""
    log = read_log(path)
    twin = fit_twin(log, twin_name(log), progress=advance)
    advance(1.0, "Drawing the report")
    return twin, report_picture(twin)
