"""A search's result for people: Betaflight's commands, the figures of a step response, and a picture."""

import io
from typing import NamedTuple

import numpy as np

from dronesim.flight.betaflight import commands_for
from dronesim.flight.betaflight.releases import known_release
from dronesim.flight.tune import AXES, Firmware, Gains, Tune
from dronesim.lab.sheet import ACCENT, FAINT, HEIGHT, MARGIN, MUTED, WHITE, WIDTH, Sheet, plot
from dronesim.lab.tune.cost import FAULTS, UNITS
from dronesim.lab.tune.manoeuvres import PACKET
from dronesim.lab.tune.search import Tuning
from dronesim.physics.state import Floats

WARNING = (
    "These gains come from a model, not from your quad. The model has no frame resonance and no worn bearings.",
    "Keep your old `diff all`. Hover for 20 seconds somewhere safe, land, and feel the motors: if hot, go back.",
)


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


def tuning_picture(tuning: Tuning) -> bytes:
    """A PNG."""
    sheet = Sheet()
    sheet.text(MARGIN, 52, f"{tuning.name[:50]}: step responses", 40, WHITE, "BoldItalic")
    x = WIDTH - MARGIN - 280.0
    for label, colour, thickness in (("Stick", FAINT, 1), ("Before", WHITE, 1.5), ("After", ACCENT, 3.5)):
        sheet.line([x, x + 26], [56, 56], colour, thickness)
        x += 58 + sheet.text(x + 34, 56, label, 16, WHITE)
    width = (WIDTH - 2 * MARGIN - 40) / 3
    for axis in range(3):
        _axis(sheet, tuning, axis, MARGIN + axis * (width + 20), width)
    sheet.panel(MARGIN, 790, WIDTH - 2 * MARGIN, 110)
    for n, (name, before, after) in enumerate(fault_rows(tuning)):
        x = MARGIN + (n + 0.5) * (WIDTH - 2 * MARGIN) / 5
        sheet.text(x, 824, name, 18, MUTED, at="m")
        sheet.text(x, 862, f"{before} to {after}", 26, WHITE, "Bold", "m")
    for n, line in enumerate(WARNING):
        sheet.text(MARGIN, HEIGHT - 66 + 26 * n, line.replace("`", ""), 18, MUTED if n else ACCENT)
    stream = io.BytesIO()
    sheet.picture().save(stream, "PNG")
    return stream.getvalue()


def _axis(sheet: Sheet, tuning: Tuning, axis: int, x: float, width: float) -> None:
    before, after = tuning.before, tuning.after
    sheet.panel(x, 100, width, 670)
    sheet.text(x + 20, 130, AXES[axis].capitalize(), 24, WHITE, "BoldItalic")
    traces = [(tuning.asked, FAINT, 1.0), (after.steps[axis], ACCENT, 3.5), (before.steps[axis], WHITE, 1.5)]
    plot(sheet, (x + 60, 186, width - 90, 410), step_ms(tuning) / 1000, traces, "°/s, after a flick to half stick")
    for y, label, verdict, colour in ((692, "Before", before, WHITE), (732, "After", after, ACCENT)):
        sheet.text(x + 20, y, label, 17, colour)
        sheet.text(x + width - 20, y, str(step_figures(verdict.steps[axis], tuning.asked)), 15, MUTED, at="r")
        for n, (term, value) in enumerate(terms_of(verdict.tune.gains[axis]).items()):
            sheet.text(x + 112 + 50 * n, y, str(value), 19, colour, "Bold", "m")
            if verdict is before:
                sheet.text(x + 112 + 50 * n, 658, term, 15, MUTED, at="m")
