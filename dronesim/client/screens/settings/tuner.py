"""Runs the PID search in a thread, then shows what it found and lets the pilot take it or leave it."""

from collections.abc import Callable

from dronesim.client.screens.settings.editor import AXIS_COLOURS
from dronesim.client.screens.settings.export import ExportControls
from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import CENTRE, RIGHT, Canvas, Point
from dronesim.client.shell.theme import ACCENT, BAD, MUTED, WHITE, Face, Icon, faded
from dronesim.client.ui import Curve, Rect, Ui, plot
from dronesim.client.ui.dialogs import PADDING, Modal
from dronesim.client.ui.working import WorkingScreen
from dronesim.flight.betaflight.releases import RELEASES, release_name
from dronesim.flight.betaflight.sliders import HIGHEST
from dronesim.flight.tune import AXES, Firmware, Tune
from dronesim.garage.drone import Drone
from dronesim.lab.tune import advice
from dronesim.lab.tune.limits import terms_of
from dronesim.lab.tune.origin import firmware_fault, logged_release, simulator_only, source_log
from dronesim.lab.tune.report import fault_rows, noise_text, step_figures, step_ms, tuning_commands
from dronesim.lab.tune.search import Tuning, tune_drone
from dronesim.storage.errors import InputError

EXPLANATION = (
    "Hundreds of copies of your drone now fly flicks, prop wash and a cruise on other gains, with full and tired "
    "packs. If you stop, the next search goes on from there."
)
ARROW = "\uf061"
COMMANDS_SHARE = 0.68  # Of the last row's width.


class TunerScreen(WorkingScreen[Tuning]):
    title = "Auto-tune"
    shade = 0.9

    def __init__(self, app: App, drone: Drone, apply: Callable[[Tune], object], *, limited: bool = True) -> None:
        super().__init__(app, lambda advance: tune_drone(drone, progress=advance, limited=limited), "Getting ready")
        self.tuning: Tuning | None = None
        self._drone, self._apply = drone, apply
        self._export = ExportControls(self)
        self._twins_release = logged_release(drone)  # It wins over the release that was last chosen for another quad.
        self._foreign = firmware_fault(drone)
        self.refusal = ""  # Why there are no commands.

    def succeeded(self, result: Tuning) -> None:
        self.tuning = result
        self.ui.set_focus("Apply" if result.changed else "Keep my gains")

    def refused(self, error: InputError) -> None:
        self.app.message("This drone cannot be tuned", f"{error}.")

    def build(self, ui: Ui, area: Rect) -> None:
        if not (tuning := self.tuning):
            self.show_progress(ui, area, Icon.SLIDERS, self._drone.name, EXPLANATION, "Stop")
            return
        _subject(ui, Rect(area.x + 280, area.y - 56, area.width - 280, 28), self._drone)
        last_row, release = area.cut_bottom(42, 8), None
        commands = last_row.cut_left(COMMANDS_SHARE * last_row.width)
        if self._foreign:
            self.refusal = f"{self._foreign}. There are no commands for it."
            ui.paragraph(commands, self.refusal, 15, BAD)
        else:
            release = self._commands(ui, commands, tuning)
        self._decision(ui, last_row, tuning)
        self._advice(ui, area.cut_bottom(42, 8), tuning, release)
        _faults(ui, area.cut_top(60), tuning)
        for axis, column in enumerate(area.columns(1, 1, 1, gap=8)):
            _gains(ui, ui.panel(column.cut_bottom(146)).inset(0, -8), tuning, axis)
            ui.canvas.keep(_plot, column.at, column.size, tuning, axis)

    def _commands(self, ui: Ui, row: Rect, tuning: Tuning) -> Firmware:
        """Offer the commands, and return the release that they are for."""
        chooser, copy, write = row.columns(1.55, 1.35, 1.35, gap=8)
        if self._twins_release:
            release = self._twins_release = ui.choice(chooser, "Release", RELEASES, self._twins_release, release_name)
        else:
            release = self._export.choose_release(ui, chooser, tuning.after.tune)
        try:
            text, self.refusal = tuning_commands(tuning, release), ""
        except InputError as error:
            text, self.refusal = None, f"{error.source} {error.cause}."
        self._export.buttons(ui, copy, write, f"{tuning.name} gains", release, text)
        return release

    def _decision(self, ui: Ui, row: Rect, tuning: Tuning) -> None:
        discard, apply = row.columns(1, 1, gap=8)
        if tuning.changed and ui.button(apply, "Apply", icon=Icon.CHECK, primary=True):
            self._apply(tuning.after.tune)
            self.app.notices.post(f"{tuning.name} now flies these gains")
            self.leave()
        if ui.button(discard if tuning.changed else apply, "Discard" if tuning.changed else "Keep my gains"):
            self.leave()

    def _advice(self, ui: Ui, row: Rect, tuning: Tuning, release: Firmware | None) -> None:
        width, notes = ((1 - COMMANDS_SHARE) * row.width - 16) / 2, advice.notes_of(tuning, release)
        if ui.button(row.cut_right(width), f"Notes ({len(notes)})", icon=Icon.BULB, key="Notes"):
            warning = () if self._foreign else (" ".join(advice.WARNING).replace("`", ""),)
            self.message("What to know of these gains", "\n\n".join((*notes, *warning)))
        has_sliders = release and tuning.changed and advice.offers_sliders(tuning, release)
        if has_sliders and ui.button(row.cut_right(width), "Sliders", icon=Icon.SLIDERS):
            self.app.push(SlidersDialog(self.app, tuning))
        if simulator_only(self._drone) and tuning.limits.stepped and ui.button(row.cut_right(width), "Go all the way"):
            self.leave()
            self.app.push(TunerScreen(self.app, self._drone, self._apply, limited=False))
        refusal = "" if self._foreign else self.refusal
        text = refusal or advice.headline(tuning)
        height = min(ui.paragraph_height(row.width, text, 16), row.height)
        ui.paragraph(row.centred(row.width, height), text, 16, BAD if refusal else ACCENT)


class SlidersDialog(Modal):
    """The positions of the Configurator's sliders for a result, and how their gains differ from it."""

    def __init__(self, app: App, tuning: Tuning) -> None:
        super().__init__(app)
        self.positions = advice.slider_positions(tuning.sliders.tune.sliders) if tuning.sliders else {}
        self.text = advice.slider_note(tuning)
        self.ui.set_focus("OK")

    def compose(self, ui: Ui, whole: Rect) -> None:
        height = ui.paragraph_height(640 - 2 * PADDING, self.text)
        inner = self.box(whole, "The Configurator's sliders", 640, 32 * len(self.positions) + height + 72)
        for label, position in self.positions.items():
            row = inner.cut_top(32, 0)
            ui.label(row.cut_left(200), label, 17, MUTED)
            ui.label(row.cut_right(56), f"{position:.2f}", 18, WHITE, Face.BOLD, RIGHT)
            ui.meter(row.centred(row.width, 6), 100 * position / HIGHEST)
        inner.cut_top(12, 0)
        if ui.button(inner.cut_bottom().columns(1, 1)[1], "OK"):
            self.leave()
        ui.paragraph(inner, self.text)


def _subject(ui: Ui, line: Rect, drone: Drone) -> None:
    log = source_log(drone)
    source = "from the log" if log.noise_measured else "not measured"
    noise = f"gyro noise {drone.body.gyro_noise_deg_s:.1f} °/s, {source}"
    ui.label(line, " · ".join(filter(None, (drone.name, log.firmware, noise))), 16, MUTED, align=RIGHT)


def _faults(ui: Ui, row: Rect, tuning: Tuning) -> None:
    for (name, *values), place in zip(fault_rows(tuning), row.columns(*[1] * 5, gap=8), strict=True):
        ui.panel(place)
        inner = place.inset(8, 5)
        ui.label(inner.cut_top(22, 0), name, 15, MUTED, align=CENTRE)
        before, arrow, after = inner.columns(5, 1, 5, gap=6)
        ui.label(before, values[0], 18, MUTED, align=RIGHT)
        ui.icon(arrow, ARROW, 12, MUTED)
        ui.label(after, values[1], 22, WHITE, Face.DISPLAY)


def _gains(ui: Ui, room: Rect, tuning: Tuning, axis: int) -> None:
    old, new = (terms_of(verdict.tune.gains[axis]) for verdict in (tuning.before, tuning.after))
    flagged = AXES[axis] in (*tuning.limits.frozen_axes, *tuning.held_back)
    ui.label(room.cut_top(22, 0), advice.axis_status(tuning, axis), 15, ACCENT if flagged else WHITE, Face.BOLD)
    ui.label(room.cut_bottom(19, 0), noise_text(tuning, axis), 14, MUTED)
    was, now = (step_figures(verdict.steps[axis], tuning.asked) for verdict in (tuning.before, tuning.after))
    ui.label(room.cut_bottom(19, 2), f"To 90%: {now}. Was {was}.", 14, MUTED)
    heads, befores, afters = (row.columns(1.2, *[1] * len(old), gap=2) for row in room.rows(0.8, 1, 1, gap=0))
    ui.label(befores[0], "Before", 15, MUTED)
    ui.label(afters[0], "After", 15, AXIS_COLOURS[axis], Face.BOLD)
    for n, term in enumerate(old, 1):
        changed = new[term] != old[term]
        ui.label(heads[n], term, 14, MUTED, align=RIGHT)
        ui.label(befores[n], str(old[term]), 17, MUTED, align=RIGHT)
        ui.label(afters[n], str(new[term]), 17, WHITE if changed else MUTED, Face.BOLD if changed else Face.TEXT, RIGHT)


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
