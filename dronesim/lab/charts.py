"""The look that the lab's reports share: a dark page measured in its PNG's pixels, with panels and plots."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from dronesim.physics.state import Floats
from dronesim.storage.figures import Box, as_pdf, as_png, drawing, inset, new_page, rounded_box, write

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LEFT, RIGHT = 40, 1560
PANEL, FAINT, MUTED, WHITE = "#141b28", "#7f8da3", "#c4cedc", "#f5f8fc"
ACCENT, GOOD, BAD = "#ffb824", "#54e68c", "#ff5c54"
_DPI = 144
_STYLE = {"figure.facecolor": "#0a0e16", "text.color": WHITE, "grid.color": "#2a3344", "grid.linewidth": 0.5}


class TraceStyle(NamedTuple):
    label: str
    colour: str
    points: float  # The line's width.


def draw_report(title: str, legend: Sequence[TraceStyle], draw: Callable[["Axes"], None], pdf: bool) -> bytes:
    """A PNG or a PDF of a page with a title, a legend, and what `draw` puts on it."""
    with drawing(_STYLE):
        page = new_page(1600, 1000, _DPI)
        write(page, LEFT, 52, title, 40, bold=True, style="italic", room=1080)
        for label, colour, points in legend:
            page.plot([], [], label=label, color=colour, linewidth=points)
        page.legend(loc="right", bbox_to_anchor=(0.98, 0.944), ncols=len(legend), frameon=False, fontsize=8)
        draw(page)
        return as_pdf([page], title) if pdf else as_png(page, _DPI)


def panel(page: "Axes", box: Box, heading: str = "") -> None:
    rounded_box(page, box, 10, color=PANEL, linewidth=0, zorder=0)
    write(page, box[0] + 20, box[1] + 27, heading, 22, bold=True, style="italic")


def plot_traces(page: "Axes", box: Box, title: str, seconds: Floats, traces: Mapping[TraceStyle, Floats]) -> None:
    write(page, box[0], box[1] - 15, title, 14, color=FAINT)
    axes = inset(page, box)
    for style, values in traces.items():
        axes.plot(seconds, values, color=style.colour, linewidth=style.points)
    axes.set(frame_on=False, xmargin=0, ymargin=0.03)
    axes.grid()
    axes.locator_params(nbins=7, steps=[1, 2, 5, 10])
    axes.tick_params(length=0, labelsize=6.5, labelcolor=MUTED)
    axes.xaxis.set_major_formatter("{x:g} s")
