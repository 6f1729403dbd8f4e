"""The PIDs tab."""

import math
import time

from msgspec.structs import replace

from dronesim.client.screens.settings.editor import AXIS_COLOURS, TRIAL_SECONDS, Editor, draw_figures
from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import Point
from dronesim.client.shell.theme import MUTED, WHITE, Icon, faded
from dronesim.client.ui import Curve, Rect, Ui, plot
from dronesim.flight.rates import rate_deg_s
from dronesim.flight.tune import AXES, Gains, Lowpass, Rates, Tune
from dronesim.game.trials import STEP_TICKS, StepResponse, TrialRunner, step_response
from dronesim.garage.drone import FittedDrone
from dronesim.physics.simulation import Simulation

STICK, THROTTLE = 0.6, 0.25  # On the default rates, whatever the pilot's, so that plots can be compared.
FLICK_TICKS = 40  # A guess at a quick thumb.
MOST_HERTZ = 1000  # The highest cutoff that every Betaflight release takes.
TERMS = {"p": ("P", 250), "i": ("I", 250), "d": ("D", 250), "d_max": ("D max", 250), "f": ("Feedforward", 500)}
ADVICE = {
    "P": "How hard the drone corrects an error in its turn rate. Too much overshoots and rings.",
    "I": "Holds the rate against wind and imbalance. Too much bounces back after a flip.",
    "D": "Damps overshoot. Too much slows the turn and feeds gyro noise to the motors.",
    "D max": "What D rises to in a sharp move. Equal to D, it stays constant.",
    "Feedforward": "Starts the turn as the stick moves, before there is an error. Too much overshoots.",
    "Auto-tune": "Searches for better P, I, D and feedforward. You see the result before anything changes.",
    "Gyro filter": "A higher cutoff has less delay and more noise. 0 is off.",
    "D filter": "A higher cutoff has less delay and more noise. 0 is off.",
}


class PidsTab:
    def __init__(self, editor: Editor, simulation: Simulation, app: App) -> None:
        self._editor, self._simulation, self._app = editor, simulation, app
        self._axis = 0
        self.mine, self.stock = (
            TrialRunner(step_response, time.perf_counter),
            TrialRunner(step_response, time.perf_counter),
        )

    def build(self, ui: Ui, area: Rect) -> None:
        left, right = area.columns(1, 1, gap=24)
        editor, tune = self._editor, self._editor.tune
        advice = left.cut_bottom(46, 0)
        rows = left.rows(*[1] * 9, gap=6)
        self._axis = ui.choice(rows[0], "Axis", range(3), self._axis, lambda axis: AXES[axis].title())
        tune = replace(
            tune,
            **{AXES[self._axis]: _edit_gains(ui, rows[1:6], tune.gains[self._axis])},
            gyro_lpf1=_edit_filter(ui, rows[6], "Gyro filter", tune.gyro_lpf1, MOST_HERTZ),
            dterm_lpf1=_edit_filter(ui, rows[7], "D filter", tune.dterm_lpf1, 300),
        )
        auto, stock = rows[8].columns(1, 1, gap=6)
        if ui.button(auto, "Auto-tune", icon=Icon.SLIDERS, size=16):
            self._open_tuner()
        if ui.button(stock, "Stock tune", size=16, enabled=editor.settings.setup(editor.drone_id).tune is not None):
            tune = editor.stock.tune
        editor.set_gains(tune)
        general = f"These belong to {editor.stock.name}. Each drone keeps its own gains and filters."
        ui.paragraph(advice.inset(2, 0).cut_bottom(38), ADVICE.get(ui.focused.label if ui.focused else "", general), 15)
        self._fly()
        draw_figures(ui, right.cut_bottom(76), _figures(self.mine.result))
        self._plot(ui, right)

    def _open_tuner(self) -> None:
        from dronesim.client.screens.settings.tuner import TunerScreen  # It brings in the fleet.

        stock = self._editor.stock
        # A twin's step counts from the gains that its quad has flown, however often the result is applied here.
        self._app.push(
            TunerScreen(self._app, stock if isinstance(stock, FittedDrone) else self._editor.drone, self._take)
        )

    def _take(self, tune: Tune) -> None:
        self._editor.set_gains(tune)
        self._editor.store.save()

    def _fly(self) -> None:
        """Start a trial flight; one at a time, since they share a simulation."""
        for bench, other, tune in (
            (self.stock, self.mine, self._editor.stock.tune),
            (self.mine, self.stock, self._editor.tune),
        ):
            if not other.busy:
                flown = replace(tune, rates=Rates())
                bench.work(TRIAL_SECONDS, self._simulation, flown, self._axis, STICK, THROTTLE, FLICK_TICKS)

    def _plot(self, ui: Ui, rect: Rect) -> None:
        curves, top = [], 350.0
        if mine := self.mine.result:
            top = max(top, 1.05 * mine.peak * mine.wanted_deg_s)
            ticks = (*range(0, FLICK_TICKS + 1, 4), STEP_TICKS)
            asked = [(tick, rate_deg_s(Rates(), 0, STICK * min(tick / FLICK_TICKS, 1))) for tick in ticks]
            curves.append(Curve(asked, faded(WHITE, 0.8), "Stick", 1))
            if stock := self.stock.result:
                curves.append(Curve(_points(stock), faded(MUTED, 0.5), "Stock", 2.5))
            curves.append(Curve(_points(mine), AXIS_COLOURS[self._axis], "Yours", 3))
        after = "Milliseconds from the start of a flick"
        plot(ui.canvas, rect, curves, (0, STEP_TICKS), (0, top), x_label=after, y_label="Turn rate, °/s")


def _edit_gains(ui: Ui, rows: list[Rect], gains: Gains) -> Gains:
    values: dict[str, int] = {}
    for (term, (label, most)), row in zip(TERMS.items(), rows, strict=True):
        shown = max(gains.d_max, values["d"]) if term == "d_max" else getattr(gains, term)
        values[term] = round(ui.slider(row, label, shown, 0, most))
    # To the firmware, a peak that is no higher than D, or a D of 0, means no boost.
    edited = Gains(**values | {"d_max": values["d_max"] if 0 < values["d"] < values["d_max"] else 0})
    return gains if values == {term: getattr(gains, term) for term in TERMS} else edited


def _edit_filter(ui: Ui, row: Rect, label: str, lowpass: Lowpass, most: int) -> Lowpass:
    before = lowpass.dyn_min_hz or lowpass.static_hz
    hertz = round(ui.slider(row, label, before, 0, most, 5, unit="Hz"))
    if hertz == before:
        return lowpass
    if lowpass.static_hz and not lowpass.dyn_min_hz:
        return replace(lowpass, static_hz=hertz)
    top = min(2 * hertz, MOST_HERTZ)  # The defaults' proportions.
    return replace(lowpass, static_hz=hertz, dyn_min_hz=hertz, dyn_max_hz=top)


def _figures(response: StepResponse | None) -> dict[str, str]:
    titles = ("To 90%", "Overshoot", "Settles within 5%")
    if response is None:
        return dict.fromkeys(titles, "…")
    rise, settling = (f"{1000 * t:.0f} ms" if t < math.inf else "–" for t in (response.rise, response.settling))
    return dict(zip(titles, (rise, f"{max(response.peak - 1, 0):.0%}", settling), strict=True))


def _points(response: StepResponse) -> list[Point]:
    return [(tick + 1, response.wanted_deg_s * float(response.shares[tick])) for tick in range(0, STEP_TICKS, 2)]
