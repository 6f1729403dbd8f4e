"""A tune at a glance, in the Configurator's units."""

from collections.abc import Sequence

from dronesim.client.shell.canvas import RIGHT
from dronesim.client.screens.settings.editor import AXIS_COLOURS
from dronesim.client.screens.settings.rates import TYPE_NAMES
from dronesim.client.shell.theme import MUTED, WHITE, Colour, Face, faded
from dronesim.client.ui import Rect, Ui
from dronesim.flight.betaflight.configurator import COLUMNS
from dronesim.flight.rates import rate_deg_s
from dronesim.flight.tune import AXES, Tune

SHARES = (1.5, 1.3, 1.5, 1.3, 1.3, 0.9, 0.8, 0.8, 1.1, 0.8)


def draw_tune(ui: Ui, area: Rect, tune: Tune) -> None:
    """Takes its room off the top of `area`."""
    rates, columns = tune.rates, COLUMNS[tune.rates.type]
    titles = [column.title.removesuffix(" sensitivity") for column in columns]
    _row(ui, area.cut_top(26, 0), (TYPE_NAMES[rates.type], *titles, "Max °/s", "P", "I", "D", "D max", "F"), MUTED, 14)
    for axis, gains in enumerate(tune.gains):
        ui.canvas.box(area.at, (area.width, 1), faded(WHITE, 0.12))
        row = area.cut_top(30, 0)
        shown = [column.text(getattr(rates.axes[axis], column.field)) for column in columns]
        terms = gains.p, gains.i, gains.d, gains.d_max or "–", gains.f
        ui.label(row, AXES[axis].title(), 17, AXIS_COLOURS[axis], Face.BOLD)
        _row(ui, row, ("", *shown, round(rate_deg_s(rates, axis, 1.0)), *terms), WHITE, 17)
    facts = (
        f"Throttle mid {rates.thr_mid}%, expo {rates.thr_expo / 100:.2f}",
        f"Airmode {'on' if tune.airmode else 'off'}",
        f"Idle {tune.motor_idle / 100:g}%",
        f"Props {'out' if tune.yaw_motors_reversed else 'in'}",
        f"Angle limit {tune.angle_limit}°",
    )
    ui.label(area.cut_top(30), "  ·  ".join(facts), 15, MUTED)


def _row(ui: Ui, rect: Rect, cells: Sequence[object], colour: Colour, size: float) -> None:
    for n, (cell, place) in enumerate(zip(cells, rect.columns(*SHARES, gap=2), strict=True)):
        ui.label(place, str(cell), size, colour, align=RIGHT * (n > 0))
