"""The rates tab."""

from functools import lru_cache

from msgspec.structs import replace

from dronesim.client.screens.settings.editor import AXIS_COLOURS, Editor
from dronesim.client.screens.settings.live_sticks import LiveSticks
from dronesim.client.shell.canvas import RIGHT, Point
from dronesim.client.shell.theme import WHITE, Face
from dronesim.client.ui import Curve, Rect, Ui, plot
from dronesim.flight.betaflight.configurator import COLUMNS, converted, limits
from dronesim.flight.rates import rate_deg_s
from dronesim.flight.tune import AXES, AxisRates, Rates, RatesType

TYPE_NAMES = {kind: kind.value.title() for kind in RatesType} | {RatesType.KISS: "KISS"}


class RatesTab:
    def __init__(self, editor: Editor, live: LiveSticks) -> None:
        self._editor, self._live = editor, live
        # Each change of type converts from the same rates, so that looking through the types loses nothing.
        self._origin = self._converted = editor.tune.rates

    def build(self, ui: Ui, area: Rect) -> None:
        left, right = area.columns(1, 1, gap=24)
        self._choose_type(ui, left.cut_top(38, 4))
        rates = self._editor.tune.rates
        for axis, place in enumerate(left.rows(1, 1, 1, gap=0)):
            rates = replace(rates, **{AXES[axis]: _edit_axis(ui, place, rates, axis)})
        trying, copy, own = right.cut_bottom(38).columns(1.15, 1, 0.85, gap=8)
        self._live.button(ui, trying)
        if ui.button(copy, "Copy roll to pitch", size=16, enabled=rates.roll != rates.pitch):
            rates = replace(rates, pitch=rates.roll)
        stock = self._editor.stock.tune.rates
        plain = replace(rates, type=stock.type, roll=stock.roll, pitch=stock.pitch, yaw=stock.yaw)
        if ui.button(own, "Stock rates", size=16, enabled=rates != plain):
            rates = plain
        self._editor.set_rates(rates)
        self._plot(ui, right, rates)

    def _choose_type(self, ui: Ui, rect: Rect) -> None:
        rates = self._editor.tune.rates
        kind = ui.choice(rect, "Rates type", list(RatesType), rates.type, TYPE_NAMES.__getitem__)
        if kind is not rates.type:
            if rates != self._converted:
                self._origin = rates
            self._converted = converted(self._origin, kind)
            self._editor.set_rates(self._converted)

    def _plot(self, ui: Ui, rect: Rect, rates: Rates) -> None:
        sticks, curves = self._live.sticks, []
        for axis, stick in enumerate((sticks.roll, sticks.pitch, sticks.yaw)):
            rate = rate_deg_s(rates, axis, abs(stick))
            # Each is thinner than the one under it, so that equal curves all show.
            label, thickness = f"{AXES[axis].title()} {rate:.0f}", 7 - 2.5 * axis
            curves.append(Curve(_points(rates, axis), AXIS_COLOURS[axis], label, thickness, (100 * abs(stick), rate)))
        top = max(1000, 1.05 * max(curve.points[-1][1] for curve in curves))
        plot(ui.canvas, rect, curves, (0, 100), (0, top), x_label="Stick, %", y_label="Turn rate, °/s")


def _edit_axis(ui: Ui, area: Rect, rates: Rates, axis: int) -> AxisRates:
    heading, values = area.cut_top(32, 0).inset(2, 0), rates.axes[axis]
    heading.y += 2
    ui.label(heading, AXES[axis].upper(), 15, AXIS_COLOURS[axis], Face.BOLD)
    ui.label(heading, f"{rate_deg_s(rates, axis, 1.0):.0f} °/s at full stick", 15, WHITE, Face.BOLD, RIGHT)
    for column, row in zip(COLUMNS[rates.type], area.rows(1, 1, 1, gap=3), strict=True):
        low, high = (end * column.scale for end in limits(rates.type, column.field))
        value, key = getattr(values, column.field) * column.scale, f"{AXES[axis]} {column.field}"
        value = ui.slider(row, column.title, value, low, high, column.scale, key=key)
        values = replace(values, **{column.field: round(value / column.scale)})
    return values


@lru_cache(maxsize=3)
def _points(rates: Rates, axis: int) -> list[Point]:
    return [(percent, rate_deg_s(rates, axis, percent / 100)) for percent in range(0, 101, 2)]
