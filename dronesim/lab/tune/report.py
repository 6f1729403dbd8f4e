"""A search's result for people: Betaflight's commands, the figures of a step response, and a picture."""

from typing import NamedTuple

import numpy as np

from dronesim.flight.betaflight import commands_for
from dronesim.flight.betaflight.releases import known_release
from dronesim.flight.tune import AXES, Firmware, Gains, Tune
from dronesim.lab import charts
from dronesim.lab.charts import ACCENT, FAINT, LEFT, MUTED, RIGHT, WHITE, TraceStyle, panel, plot_traces
from dronesim.lab.tune.cost import FAULTS, UNITS
from dronesim.lab.tune.manoeuvres import PACKET
from dronesim.lab.tune.search import Tuning
from dronesim.maths import Floats
from dronesim.storage.figures import PlotAxes, drawing, encode, write

WARNING = (
    "These gains come from a model, not from your quad. The model has no frame resonance and no worn bearings.",
    "Keep your old `diff all`. Hover for 20 seconds somewhere safe, land, and feel the motors: if hot, go back.",
)
_STICK, _BEFORE = TraceStyle("Stick", FAINT, 0.5), TraceStyle("Before", WHITE, 0.75)
_AFTER = TraceStyle("After", ACCENT, 1.75)


class StepFigures(NamedTuple):
    rise_ms: int | None  # From the start of the flick to 90%, if it gets there.
    overshoot: float  # Share of the rate asked for.

    def __str__(self) -> str:
        return f"{'–' if self.rise_ms is None else self.rise_ms} ms, {self.overshoot:.0%} over"


def commands_of(tune: Tune, release: Firmware | None = None) -> str:
    """The gains alone, so that a real quad keeps its own rates. By default they are for the tune's own release."""
    warnings = f"WARNING: {WARNING[0]}", WARNING[1]
    return commands_for(tune, release or known_release(tune.firmware), rates=False, gains=True, warnings=warnings).text


def step_figures(rates: Floats, asked: Floats) -> StepFigures:
    shares = rates / asked[-1]
    rise = round(1000 * PACKET * (int(np.argmax(shares >= 0.9)) + 1)) if shares.max() >= 0.9 else None
    return StepFigures(rise, max(float(shares.max()) - 1, 0.0))


def step_ms(tuning: Tuning) -> Floats:
    return 1000 * PACKET * np.arange(1.0, len(tuning.asked) + 1)


def terms_of(gains: Gains) -> dict[str, int]:
    return {"P": gains.p, "I": gains.i, "D": gains.d, "D max": max(gains.d, gains.d_max), "F": gains.f}


def fault_rows(tuning: Tuning) -> list[tuple[str, str, str]]:
    """Each fault's name, and its mean over the axes before and after."""
    rows = []
    for n, (fault, unit) in enumerate(zip(FAULTS, UNITS, strict=True)):
        means = (verdict.faults[n].mean() for verdict in (tuning.before, tuning.after))
        before, after = (f"{mean:.2f}%" if unit == "%" else f"{mean:.1f} {unit}" for mean in means)
        rows.append(("Tracking error" if n == 0 else fault.replace("_", " ").capitalize(), before, after))
    return [*rows, ("Cost", f"{tuning.before.cost:.2f}", f"{tuning.after.cost:.2f}")]


@drawing(charts.STYLE)
def tuning_picture(tuning: Tuning, *, pdf: bool = False) -> bytes:
    """The step responses before and after, as a PNG or as a PDF."""
    title = f"{tuning.name[:50]}: step responses"
    page = charts.report_page(title, _STICK, _BEFORE, _AFTER)
    for axis in range(3):
        _draw_axis(page, LEFT + 513.5 * axis, tuning, axis)
    panel(page, (LEFT, 790, RIGHT, 900))
    for n, (name, before, after) in enumerate(fault_rows(tuning)):
        x = LEFT + (n + 0.5) * (RIGHT - LEFT) / 5
        write(page, x, 824, name, 18, color=MUTED, ha="center")
        write(page, x, 862, f"{before} to {after}", 26, bold=True, ha="center")
    for n, line in enumerate(WARNING):
        write(page, LEFT, 934 + 26 * n, line.replace("`", ""), 18, color=MUTED if n else ACCENT)
    return encode([page], title, pdf=pdf)[0]


def _draw_axis(page: PlotAxes, x: float, tuning: Tuning, axis: int) -> None:
    panel(page, (x, 100, x + 493, 770), AXES[axis].capitalize())
    traces = {_STICK: tuning.asked, _AFTER: tuning.after.steps[axis], _BEFORE: tuning.before.steps[axis]}
    plot_traces(page, (x + 60, 186, x + 463, 596), "°/s, after a flick to half stick", step_ms(tuning) / 1000, traces)
    for y, style, verdict in ((692, _BEFORE, tuning.before), (732, _AFTER, tuning.after)):
        write(page, x + 20, y, style.label, 17, color=style.color)
        write(page, x + 473, y, str(step_figures(traces[style], tuning.asked)), 15, color=MUTED, ha="right")
        for n, (term, value) in enumerate(terms_of(verdict.tune.gains[axis]).items()):
            write(page, x + 112 + 50 * n, y, str(value), 19, color=style.color, bold=True, ha="center")
            if style is _BEFORE:
                write(page, x + 112 + 50 * n, 658, term, 15, color=MUTED, ha="center")
