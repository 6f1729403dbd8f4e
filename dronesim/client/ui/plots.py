"""A line plot."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from dronesim.client.shell.canvas import CENTRE, RIGHT, Canvas, Point
from dronesim.client.shell.theme import ACCENT, INK, MUTED, WHITE, Colour, Face, faded
from dronesim.client.ui.layout import Rect

Span = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Curve:
    points: Sequence[Point]
    colour: Colour = ACCENT
    label: str = ""
    thickness: float = 2.5
    marker: Point | None = None  # A dot, such as the stick's place on the curve.
    dotted: bool = False  # Whether each point has a dot, as measurements that are few should.


def plot(
    canvas: Canvas,
    rect: Rect,
    curves: Sequence[Curve],
    xs: Span,
    ys: Span,
    *,
    x_label: str = "",
    y_label: str = "",
    x_text: Callable[[int], str] | None = None,
) -> None:
    """Draw curves on a grid. With `x_text`, x is in whole numbers such as days, and that names them."""
    canvas.box(rect.at, rect.size, faded(INK, 0.72), 10)
    canvas.outline(rect.at, rect.size, faded(WHITE, 0.08), 10)
    area = Rect(rect.x + 52, rect.y + 38, rect.width - 74, rect.height - (86 if x_label else 68))

    def place(point: Point) -> Point:
        right, up = ((value - low) / (high - low or 1) for value, (low, high) in zip(point, (xs, ys), strict=True))
        return area.x + right * area.width, area.bottom - min(max(up, -10), 10) * area.height

    for value in ticks(xs, min(area.width / 60, xs[1] - xs[0]) if x_text else area.width / 60):
        x = place((value, 0))[0]
        canvas.box((x, area.y), (1, area.height), faded(WHITE, 0.1))
        canvas.text(
            (x, area.bottom + 14), x_text(round(value)) if x_text else f"{value:g}", 14, MUTED, Face.TEXT, CENTRE
        )
    for value in ticks(ys, area.height / 30):
        y = place((0, value))[1]
        canvas.box((area.x, y), (area.width, 1), faded(WHITE, 0.1 if value else 0.35))
        canvas.text((area.x - 8, y), f"{value:g}", 14, MUTED, Face.TEXT, RIGHT)
    canvas.text((area.centre[0], rect.bottom - 15), x_label, 14, MUTED, Face.TEXT, CENTRE)
    canvas.text((rect.x + 14, rect.y + 18), y_label, 14, MUTED, Face.TEXT)
    with canvas.clipped(area.inset(-7).at, area.inset(-7).size):
        for curve in curves:
            canvas.line([place(point) for point in curve.points], curve.colour, curve.thickness)
        for curve in curves:
            for point in curve.points if curve.dotted else ():
                canvas.disc(place(point), curve.thickness + 1.5, curve.colour)
            if curve.marker:
                canvas.disc(place(curve.marker), 6.5, WHITE)
                canvas.disc(place(curve.marker), 4, curve.colour)
    _legend(canvas, (area.right, rect.y + 18), curves)


def ticks(span: Span, most: float) -> list[float]:
    """Round values within the span, with no more than `most` gaps between them."""
    low, high = span
    if not 0 < high - low < math.inf:
        return []
    least = (high - low) / max(most, 1)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * (1 - 1e-9))
    return [n * step for n in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def _legend(canvas: Canvas, end: Point, curves: Sequence[Curve]) -> None:
    x, y = end
    for curve in reversed(curves):
        if curve.label:
            x -= canvas.text((x, y), curve.label, 14, WHITE, Face.TEXT, RIGHT) + 6
            canvas.line([(x - 16, y), (x, y)], curve.colour, curve.thickness)
            x -= 30
