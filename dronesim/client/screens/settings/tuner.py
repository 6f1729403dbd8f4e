"""Runs the PID search in a thread, then shows what it found and lets the pilot take it or leave it."""

from collections.abc import Callable

from dronesim.client.screens.settings.editor import AXIS_COLOURS
from dronesim.client.screens.settings.export import ExportControls
from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import CENTRE, RIGHT, Canvas, Point
from dronesim.client.shell.theme import ACCENT, BAD, MUTED, WHITE, Face, Icon, faded
from dronesim.client.ui import Curve, Rect, Ui, plot
from dronesim.client.ui.working import WorkingScreen
from dronesim.flight.tune import AXES, Tune
from dronesim.garage.drone import Drone
from dronesim.lab.tune.report import WARNING, commands_of, fault_rows, step_figures, step_ms, terms_of
from dronesim.lab.tune.search import Tuning, tune_drone
from dronesim.storage.errors import InputError

EXPLANATION = (
    "Hundreds of copies of your drone now fly flicks, prop wash and a cruise on other gains, with full and tired "
    "packs. If you stop, the next search goes on from there."
)
ARROW = "\uf061"


class TunerScreen(WorkingScreen[Tuning]):
    title = "Auto-tune"
    shade = 0.9

    def __init__(self, app: App, drone: Drone, apply: Callable[[Tune], object]) -> None:
        super().__init__(app, lambda advance: tune_drone(drone, progress=advance), "Getting ready")
        self.tuning: Tuning | None = None
        self._drone, self._apply = drone, apply
        self._export = ExportControls(self)
        self.refusal = ""  # Why the chosen release cannot take the gains found.

    def succeeded(self, result: Tuning) -> None:
        self.tuning = result
        self.ui.set_focus("Apply" if result.changed else "Keep my gains")

    def refused(self, error: InputError) -> None:
        self.app.message("This drone cannot be tuned", f"{error}.")

    def build(self, ui: Ui, area: Rect) -> None:
        if not (tuning := self.tuning):
            self.show_progress(ui, area, Icon.SLIDERS, self._drone.name, EXPLANATION, "Stop")
            return
        self._buttons(ui, area.cut_bottom(42, 8), tuning)
        verdict = WARNING[0] if tuning.changed else "Nothing was clearly better than the gains that you have."
        colour = BAD if self.refusal else MUTED if tuning.changed else ACCENT
        ui.label(area.cut_bottom(22, 8), self.refusal or verdict, 16, colour)
        for (name, *values), place in zip(fault_rows(tuning), area.cut_top(68).columns(*[1] * 5, gap=8), strict=True):
            ui.panel(place)
            inner = place.inset(8)
            ui.label(inner.cut_top(22, 0), name, 15, MUTED, align=CENTRE)
            before, arrow, after = inner.columns(5, 1, 5, gap=6)
            ui.label(before, values[0], 18, MUTED, align=RIGHT)
            ui.icon(arrow, ARROW, 12, MUTED)
            ui.label(after, values[1], 22, WHITE, Face.DISPLAY)
        for axis, column in enumerate(area.columns(1, 1, 1, gap=8)):
            _gains(ui, ui.panel(column.cut_bottom(120)).inset(0, -6), tuning, axis)
            ui.canvas.keep(_plot, column.at, column.size, tuning, axis)

    def _buttons(self, ui: Ui, row: Rect, tuning: Tuning) -> None:
        chooser, copy, write, discard, apply = row.columns(1.55, 1.35, 1.35, 1, 1, gap=8)
        release = self._export.choose_release(ui, chooser, tuning.after.tune)
        try:
            text, self.refusal = commands_of(tuning.after.tune, release), ""
        except InputError as error:
            text, self.refusal = None, f"{error.source} {error.cause}."
        self._export.buttons(ui, copy, write, f"{tuning.name} gains", release, text)
        if tuning.changed and ui.button(apply, "Apply", icon=Icon.CHECK, primary=True):
            self._apply(tuning.after.tune)
            self.app.notices.post("You now fly these gains")
            self.leave()
        if ui.button(discard if tuning.changed else apply, "Discard" if tuning.changed else "Keep my gains"):
            self.leave()


def _gains(ui: Ui, room: Rect, tuning: Tuning, axis: int) -> None:
    old, new = (terms_of(verdict.tune.gains[axis]) for verdict in (tuning.before, tuning.after))
    note, *rows = room.cut_bottom(20, 2), *room.rows(0.8, 1, 1, gap=0)
    heads, befores, afters = (row.columns(1.2, *[1] * len(old), gap=2) for row in rows)
    ui.label(befores[0], "Before", 15, MUTED)
    ui.label(afters[0], "After", 15, AXIS_COLOURS[axis], Face.BOLD)
    for n, term in enumerate(old, 1):
        changed = new[term] != old[term]
        ui.label(heads[n], term, 14, MUTED, align=RIGHT)
        ui.label(befores[n], str(old[term]), 17, MUTED, align=RIGHT)
        ui.label(afters[n], str(new[term]), 17, WHITE if changed else MUTED, Face.BOLD if changed else Face.TEXT, RIGHT)
    was, now = (step_figures(verdict.steps[axis], tuning.asked) for verdict in (tuning.before, tuning.after))
    ui.label(note, f"To 90%: {now}. Was {was}.", 14, MUTED)


def _plot(canvas: Canvas, at: Point, size: Point, tuning: Tuning, axis: int) -> None:
    times = step_ms(tuning).tolist()
    traces = (
        (tuning.asked, faded(WHITE, 0.35), "Stick", 1.0),
        (tuning.after.steps[axis], AXIS_COLOURS[axis], "After", 4.0),
        (tuning.before.steps[axis], WHITE, "Before", 1.5),
    )
    curves = [
        Curve(list(zip(times, rates.tolist(), strict=True)), colour, name, width)
        for rates, colour, name, width in traces
    ]
    top = 1.08 * max(float(trace[0].max()) for trace in traces)
    label = f"{AXES[axis].title()}, °/s"
    plot(canvas, Rect(*at, *size), curves, (0, times[-1]), (0, top), x_label="Milliseconds", y_label=label)
