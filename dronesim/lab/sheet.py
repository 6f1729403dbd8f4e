"""A page of text and plots, drawn with no window."""

import math
import textwrap
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from dronesim.physics.state import Floats
from dronesim.storage.folders import font_file

WIDTH, HEIGHT, MARGIN = 1600, 1000, 40
FINER = 2  # Drawn this much larger and then reduced, since Pillow's lines have hard edges.
INK, PANEL, GRID, FAINT = "#0a0e16", "#141b28", "#2a3344", "#7f8da3"
WHITE, MUTED, ACCENT, GOOD, BAD = "#f5f8fc", "#c4cedc", "#ffb824", "#54e68c", "#ff5c54"
Box = tuple[float, float, float, float]  # Left, top, width, height.


@cache
def _font(size: int, face: str) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_file(face), size * FINER)


class Sheet:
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

    def picture(self) -> Image.Image:
        return self.image.reduce(FINER)


def plot(sheet: Sheet, box: Box, seconds: Floats, traces: list[tuple[Floats, str, float]], title: str) -> None:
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
