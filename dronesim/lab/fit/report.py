"""The evidence for a twin, as one page."""

import textwrap

from dronesim.lab import charts
from dronesim.lab.charts import ACCENT, BAD, FAINT, GOOD, LEFT, MUTED, RIGHT, WHITE, TraceStyle, panel, plot_traces
from dronesim.lab.fit.evidence import AxisEvidence, AxisOutcome
from dronesim.lab.fit.size import inches_of
from dronesim.lab.fit.twin import Twin
from dronesim.maths import Reals
from dronesim.storage.figures import PlotAxes, drawing, encode, write

OUTCOME_COLOURS = {AxisOutcome.WINS: GOOD, AxisOutcome.TIES: MUTED, AxisOutcome.LOSES: BAD}
NOTES_TOP, NOTE_LINE = 973, 23
_REAL, _TWIN = TraceStyle("Real gyro", WHITE, 0.6), TraceStyle("Twin", ACCENT, 1.3)
_SETPOINT = TraceStyle("Delayed setpoint", FAINT, 0.5)


@drawing(charts.STYLE)
def report_picture(twin: Twin, *, pdf: bool = False) -> bytes:
    """The report as a PNG, or as a PDF."""
    notes = [line for note in twin.notes for line in textwrap.wrap(note, 210)]
    height = NOTES_TOP + 96 + NOTE_LINE * len(notes) if notes else 1000
    page = charts.report_page(twin.drone.name, _REAL, _TWIN, _SETPOINT, height=height)
    write(page, LEFT, 94, f"{twin.origin[:100]} · {twin.parts}", 17, color=MUTED, room=RIGHT - LEFT)
    _draw_figures(page, twin)
    for n, axis in enumerate(twin.evidence.axes):
        _draw_axis(page, 124 + 283 * n, axis, twin.evidence.seconds[axis.liveliest])
    if notes:
        _draw_notes(page, notes)
    return encode([page], twin.drone.name, pdf=pdf)[0]


def _draw_figures(page: PlotAxes, twin: Twin) -> None:
    panel(page, (LEFT, 124, 440, 960))
    left, right, y = 60, 420, 156
    for figure in twin.figures:
        write(page, left, y, figure.label, 17, color=MUTED)
        write(page, right, y, figure.text, 19, color=FAINT if figure.why_not else WHITE, bold=True, ha="right")
        write(page, right, y + 22, figure.verdict, 14, color=ACCENT if figure.why_not else FAINT, ha="right")
        y += 58
    drone = twin.drone
    size = f"{1000 * drone.mass:,.0f} g · {inches_of(drone):.1f} in · {drone.battery.cells}S"
    for label, text in (("Gyro noise", f"{drone.body.gyro_noise_deg_s:.1f} °/s"), ("Size", size)):
        write(page, left, y, label, 17, color=MUTED)
        write(page, right, y, text, 19, color=WHITE, bold=True, ha="right")
        y += 40
    for line in textwrap.wrap(twin.evidence.verdict, 50):
        write(page, left, y + 12, line, 15, color=WHITE)
        y += 21


def _draw_notes(page: PlotAxes, lines: list[str]) -> None:
    panel(page, (LEFT, NOTES_TOP, RIGHT, NOTES_TOP + 56 + NOTE_LINE * len(lines)), "Notes")
    for n, line in enumerate(lines):
        write(page, 60, NOTES_TOP + 60 + NOTE_LINE * n, line, 15, color=MUTED, room=RIGHT - 80)


def _draw_axis(page: PlotAxes, y: float, axis: AxisEvidence, seconds: Reals) -> None:
    panel(page, (460, y, RIGHT, y + 270), axis.name.capitalize())
    errors = f"RMS error on all held-out flying: twin {axis.rmse:.2f} °/s, "
    errors += f"setpoint {axis.baseline_rmse:.2f} °/s at its best delay of {axis.delay_ms} ms"
    write(page, 560, y + 27, errors, 16, color=MUTED)
    write(page, 1540, y + 27, f"Twin {axis.outcome}", 17, color=OUTCOME_COLOURS[axis.outcome], bold=True, ha="right")
    n = axis.liveliest
    traces = {_SETPOINT: axis.baseline[n], _TWIN: axis.twin[n], _REAL: axis.real[n]}
    plot_traces(page, (520, y + 74, 995, y + 234), "°/s, in the liveliest held-out window", seconds, traces)
    traces = {style: values - axis.baseline[n] for style, values in traces.items()}
    plot_traces(page, (1060, y + 74, 1535, y + 234), "The same, less the delayed setpoint", seconds, traces)
