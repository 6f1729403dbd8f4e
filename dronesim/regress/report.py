"""A check's verdict as a picture: a panel for each manoeuvre."""

import math
from textwrap import wrap

import numpy as np

from dronesim.lab import charts
from dronesim.lab.charts import ACCENT, BAD, FAINT, GOOD, LEFT, MUTED, RIGHT, WHITE, TraceStyle, panel, plot_traces
from dronesim.regress.differences import differences
from dronesim.regress.flying import TIME
from dronesim.regress.headlines import watched_signal
from dronesim.regress.tolerances import QUANTITIES
from dronesim.regress.verdict import ManoeuvreResult, RegressionVerdict
from dronesim.storage.figures import Box, PlotAxes, drawing, encode, write

_NOW, _RECORDED = TraceStyle("Now", ACCENT, 1.75), TraceStyle("Baseline", WHITE, 0.75)
_TOLERANCE = TraceStyle("Tolerance", FAINT, 0.75)
_ACROSS, _GAP, _HEIGHT = 4, 16, 500
_WIDTH = (RIGHT - LEFT + _GAP) / _ACROSS - _GAP


@drawing(charts.STYLE)
def verdict_picture(verdict: RegressionVerdict, *, pdf: bool = False) -> bytes:
    """One page, as a PNG or as a PDF. It grows with the number of manoeuvres."""
    title = f"{verdict.drone[:24]}: {verdict.outcome}"
    notes = [line for note in verdict.notes for line in wrap(note, 160)]
    top, rows = 100 + 26 * len(notes), math.ceil(len(verdict.results) / _ACROSS)
    page = charts.report_page(title, _RECORDED, _NOW, _TOLERANCE, height=top + rows * (_HEIGHT + _GAP) + 24)
    for number, line in enumerate(notes):
        write(page, LEFT, 98 + 26 * number, line, 18, color=MUTED, room=RIGHT - LEFT)
    for number, result in enumerate(verdict.results):
        row, column = divmod(number, _ACROSS)
        _draw_result(page, LEFT + column * (_WIDTH + _GAP), top + row * (_HEIGHT + _GAP), result)
    return encode([page], title, pdf=pdf)[0]


def _draw_result(page: PlotAxes, x: float, y: float, result: ManoeuvreResult) -> None:
    left, right, color = x + 20, x + _WIDTH - 20, BAD if result.drifts else GOOD
    panel(page, (x, y, x + _WIDTH, y + _HEIGHT))
    write(page, left, y + 27, result.name, 22, bold=True, style="italic", room=_WIDTH - 130)
    write(page, right, y + 27, "Drifted" if result.drifts else "OK", 20, bold=True, color=color, ha="right")
    _plot_signal(page, (x + 62, y + 80, right - 6, y + 220), result)
    _plot_difference(page, (x + 62, y + 280, right - 6, y + 370), result)
    summary = str(result.drifts[0]).partition(";")[0] if result.drifts else result.margin
    write(page, left, y + 418, summary[0].upper() + summary[1:], 16, color=color, room=_WIDTH - 40)
    for number, (name, (then, now)) in enumerate(result.figures.items()):
        write(page, left, y + 447 + 26 * number, name.capitalize(), 16, color=MUTED)
        write(page, right, y + 447 + 26 * number, then if then == now else f"{then} to {now}", 16, ha="right")


def _plot_signal(page: PlotAxes, box: Box, result: ManoeuvreResult) -> None:
    signal, times = watched_signal(result.manoeuvre), result.recorded[:, TIME]
    cut = result.compared_until < times[-1]
    title = signal.title + (" (shaded: not compared)" if cut else "")
    axes = plot_traces(page, box, title, times, {_NOW: signal.of(result.flown), _RECORDED: signal.of(result.recorded)})
    low, high = axes.get_ylim()
    spare = max(0, 0.2 - (high - low)) / 2  # A level line should look level.
    axes.set_ylim(low - spare, high + spare)
    if cut:
        axes.axvspan(max(result.compared_until, times[0]), times[-1], color=FAINT, alpha=0.15, lw=0)
    _thin_ticks(axes)


def _plot_difference(page: PlotAxes, box: Box, result: ManoeuvreResult) -> None:
    """The traced quantity that the verdict names first, or that is nearest to its tolerance."""
    worst = next((deviation for deviation in result.deviations if deviation.time is not None), None)
    if worst is None:
        return
    compared, quantity = result.recorded[:, TIME] <= result.compared_until, QUANTITIES[worst.quantity]
    gaps = differences(result.recorded[compared], result.flown[compared])[worst.quantity]
    traces = {
        _TOLERANCE: np.full_like(gaps, worst.tolerance),
        TraceStyle("", BAD if worst.drifted else GOOD, 1.25): gaps,
    }
    title = f"Difference in {quantity.label}, {quantity.unit}"
    _thin_ticks(plot_traces(page, box, title, result.recorded[compared, TIME], traces))


def _thin_ticks(axes: PlotAxes) -> None:
    axes.locator_params(nbins=4)
    axes.yaxis.set_major_formatter("{x:zg}")
