"""A drone's figures as bars, and how another's differ."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from dronesim.client.osd import SPEED_UNITS
from dronesim.client.shell.canvas import RIGHT
from dronesim.client.shell.theme import ACCENT, BAD, GOOD, MUTED, WARNING_ICON, WHITE, Face, Icon, faded
from dronesim.client.ui import Rect, Ui
from dronesim.garage.figures import FEEBLE, Figures
from dronesim.profile.settings import Units

OUNCE = 0.028349523125  # kg.
ROW_HEIGHT = 50
EASING = 14.0  # Per second.


@dataclass(frozen=True, slots=True)
class Gauge:
    label: str
    read: Callable[[Figures], float]  # In `unit`.
    unit: str
    digits: int
    full: float  # The value that fills the bar.
    more_is_better: bool = True
    curve: float = 1.0  # Under 1, it spreads the small values, so that a whoop's bar can be read beside a 7-inch's.

    def share(self, figures: Figures) -> float:
        return float(min(self.read(figures) / self.full, 1.0) ** self.curve)

    def value(self, figures: Figures) -> str:
        value = self.read(figures)
        return f"{value:,.{self.digits}f}{self.unit}" if 0 < value < math.inf else "–"

    def change(self, before: Figures, after: Figures) -> float:
        """The difference between two figures as they are shown, so that the three agree."""
        old, new = self.read(before), self.read(after)
        return round(new, self.digits) - round(old, self.digits) if math.isfinite(old + new) else 0.0

    def signed(self, change: float) -> str:
        return f"{change:+,.{self.digits}f}".replace("-", "−")


def gauges(units: Units) -> tuple[Gauge, ...]:
    per_speed, speed_unit = SPEED_UNITS[units]
    per_kg, mass_unit, digits = (1 / OUNCE, " oz", 2) if units is Units.IMPERIAL else (1000.0, " g", 1)
    return (
        Gauge("Mass", lambda f: per_kg * f.mass, mass_unit, digits, 1.6 * per_kg, more_is_better=False, curve=0.5),
        Gauge("Thrust to weight", lambda f: f.thrust_to_weight, " : 1", 1, 16),
        Gauge("Hover throttle", lambda f: 100 * f.hover_throttle, "%", 0, 100, more_is_better=False),
        Gauge("Top speed", lambda f: per_speed * f.top_speed, f" {speed_unit}", int(per_speed == 1), 65 * per_speed),
        Gauge("Hover time", lambda f: f.hover_seconds / 60, " min", 1, 40, curve=0.5),
    )


class Readout:
    def __init__(self) -> None:
        self.lines: dict[str, tuple[str, str]] = {}  # By label: the value and the change, as last drawn.
        self.verdict = ""
        self._shares: dict[str, float] = {}

    def draw(self, ui: Ui, room: Rect, units: Units, now: Figures, offered: Figures) -> None:
        for gauge in gauges(units):
            row, change = room.cut_top(ROW_HEIGHT, 0), gauge.change(now, offered)
            value, signed = self.lines[gauge.label] = gauge.value(offered), gauge.signed(change) if change else ""
            colour = GOOD if (change > 0) == gauge.more_is_better else BAD
            line = row.cut_top(26, 4)
            ui.label(line.cut_right(ui.canvas.measure(value, 19) + 2), value, 19, WHITE, Face.BOLD, RIGHT)
            if signed:
                ui.label(line.cut_right(ui.canvas.measure(signed, 15) + 2, 4), signed, 15, colour, Face.BOLD, RIGHT)
            ui.label(line, gauge.label, 15, MUTED)
            bar, old, new = row.cut_top(6), gauge.share(now), self._eased(ui, gauge.label, gauge.share(offered))
            ui.meter(bar, max(old, new), colour if change else faded(ACCENT, 0.5))
            ui.canvas.box(bar.at, (bar.width * min(old, new), bar.height), WHITE if change else ACCENT, 3)

    def draw_verdict(self, ui: Ui, room: Rect, figures: Figures) -> None:
        if figures.warnings:
            self.verdict, icon = figures.warnings[0], WARNING_ICON
            colour = BAD if figures.thrust_to_weight < FEEBLE else ACCENT
        else:
            self.verdict = f"Ready to fly: {figures.full_throttle_amps:.0f} A at full throttle"
            icon, colour = Icon.CHECK, GOOD
        ui.canvas.box(room.at, room.size, faded(colour, 0.12), 6)
        ui.icon(room.cut_left(34, 0), icon, 15, colour)
        height = min(ui.paragraph_height(room.width - 8, self.verdict, 15), room.height)
        ui.paragraph(room.centred(room.width - 8, height), self.verdict, 15, colour)

    def _eased(self, ui: Ui, label: str, goal: float) -> float:
        share = self._shares.get(label, goal)
        self._shares[label] = goal + (share - goal) * math.exp(-EASING * ui.gesture.seconds)
        return self._shares[label]
