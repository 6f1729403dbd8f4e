"""The evidence for a twin, as one picture."""

import io
import math
import textwrap
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from dronesim.lab.fit.evidence import AxisEvidence
from dronesim.lab.fit.signals import Floats
from dronesim.lab.fit.twin import Twin

WIDTH, HEIGHT, MARGIN, COLUMN = 1600, 1000, 40, 400
FINER = 2  # Drawn this much larger and then reduced, since Pillow's lines have hard edges.
INK, PANEL, GRID, FAINT = "#0a0e16", "#141b28", "#2a3344", "#7f8da3"
WHITE, MUTED, ACCENT, GOOD, BAD = "#f5f8fc", "#c4cedc", "#ffb824", "#54e68c", "#ff5c54"
Box = tuple[float, float, float, float]  # Left, top, width, height.


@cache
def _font(size: int, face: str) -> ImageFont.FreeTypeFont:
    """The game's own, found without importing the menus' library."""
    spec = find_spec("imgui_bundle")
    assert spec
    assert spec.origin
    return ImageFont.truetype(Path(spec.origin).parent / "assets/fonts/Roboto" / f"Roboto-{face}.ttf", size * FINER)


class _Sheet:
    def __init__(self) -> None:
        self.image = Image.new("RGB", (WIDTH * FINER, HEIGHT * FINER), INK)
        self._draw = ImageDraw.Draw(self.image)

    def text(
        self, x: float, y: float, text: str, size: int, colour: str, face: str = "Regular", at: str = "l"
    ) -> float:
        """Returns its width."""
        self._draw.text((x * FINER, y * FINER), text, colour, _font(size, face), f"{at}m")
        return _font(size, face).getlength(text) / FINER

    def paragraph(self, x: float, y: float, text: str, colour: str) -> float:
        """Returns where the next one goes."""
        for line in textwrap.wrap(text, 52):
            self.text(x, y, line, 15, colour)
            y += 20
        return y + 8

    def line(self, xs: Floats | list[float], ys: Floats | list[float], colour: str, width: float = 1) -> None:
        self._draw.line((np.column_stack([xs, ys]) * FINER).ravel().tolist(), colour, round(width * FINER), "curve")

    def panel(self, x: float, y: float, width: float, height: float) -> None:
        self._draw.rounded_rectangle([FINER * v for v in (x, y, x + width, y + height)], 10 * FINER, PANEL)


def report_picture(twin: Twin) -> bytes:
    """A PNG."""
    sheet = _Sheet()
    sheet.text(MARGIN, 52, twin.drone.name[:50], 40, WHITE, "BoldItalic")
    sheet.text(MARGIN, 94, f"{twin.origin[:100]} · {twin.parts}", 17, MUTED)
    x = WIDTH - MARGIN - 400.0
    for label, colour, width in (("Real gyro", WHITE, 1.5), ("Twin", ACCENT, 3), ("Delayed setpoint", FAINT, 1)):
        sheet.line([x, x + 26], [56, 56], colour, width)
        x += 58 + sheet.text(x + 34, 56, label, 16, WHITE)
    left = MARGIN + COLUMN + 20
    for n, axis in enumerate(twin.evidence.axes):
        _axis(sheet, (left, 124 + 283 * n, WIDTH - MARGIN - left, 270), axis, twin.evidence.seconds)
    _column(sheet, twin)
    stream = io.BytesIO()
    sheet.image.reduce(FINER).save(stream, "PNG")
    return stream.getvalue()


def _column(sheet: _Sheet, twin: Twin) -> None:
    sheet.panel(MARGIN, 124, COLUMN, 836)
    left, right, y = MARGIN + 20, MARGIN + COLUMN - 20, 156.0
    for figure in twin.figures:
        sheet.text(left, y, figure.label, 17, MUTED)
        sheet.text(right, y, figure.text, 19, FAINT if figure.why_not else WHITE, "Bold", "r")
        sheet.text(right, y + 22, figure.verdict, 14, ACCENT if figure.why_not else FAINT, at="r")
        y += 54
    y = sheet.paragraph(left, y + 6, twin.evidence.verdict, WHITE)
    for note in twin.notes:
        y = sheet.paragraph(left, y, note, MUTED)


def _axis(sheet: _Sheet, box: Box, axis: AxisEvidence, seconds: Floats) -> None:
    x, y, width, height = box
    sheet.panel(*box)
    sheet.text(x + 20, y + 26, axis.name.capitalize(), 22, WHITE, "BoldItalic")
    errors = f"RMS error on all held-out flying: twin {axis.rmse:.2f} °/s, "
    errors += f"setpoint {axis.baseline_rmse:.2f} °/s at its best delay of {axis.delay_ms} ms"
    sheet.text(x + 100, y + 27, errors, 16, MUTED)
    verdict, colour = ("Twin wins", GOOD) if axis.wins else ("Twin loses", BAD)
    sheet.text(x + width - 20, y + 27, verdict, 17, colour, "Bold", "r")
    n, half = axis.liveliest, (width - 150) / 2
    traces = [(axis.baseline[n], FAINT, 1.0), (axis.twin[n], ACCENT, 2.5), (axis.real[n], WHITE, 1.0)]
    _plot(sheet, (x + 60, y + 74, half, height - 110), seconds[n], traces, "°/s, in the liveliest held-out window")
    traces = [(values - axis.baseline[n], colour, thickness) for values, colour, thickness in traces]
    _plot(
        sheet, (x + 125 + half, y + 74, half, height - 110), seconds[n], traces, "The same, less the delayed setpoint"
    )


def _plot(sheet: _Sheet, box: Box, seconds: Floats, traces: list[tuple[Floats, str, float]], title: str) -> None:
    x, y, width, height = box
    low, high = min(t[0].min() for t in traces) - 1, max(t[0].max() for t in traces) + 1
    sheet.text(x, y - 15, title, 14, FAINT)
    for value in _ticks(low, high):
        at = y + height * (high - value) / (high - low)
        sheet.line([x, x + width], [at, at], GRID)
        sheet.text(x - 8, at, f"{value:g}", 13, MUTED, at="r")
    for value in _ticks(seconds[0], seconds[-1]):
        at = x + width * (value - seconds[0]) / np.ptp(seconds)
        sheet.line([at, at], [y, y + height], GRID)
        sheet.text(at, y + height + 15, f"{value:g} s", 13, MUTED, at="m")
    for values, colour, thickness in traces:
        xs = x + width * (seconds - seconds[0]) / np.ptp(seconds)
        sheet.line(xs, y + height * (high - values) / (high - low), colour, thickness)


def _ticks(low: float, high: float) -> list[float]:
    power = 10.0 ** math.floor(math.log10((high - low) / 6))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor * 6.5 >= high - low)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]
