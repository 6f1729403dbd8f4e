"""An A4 page, drawn on in millimetres from its top left."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from dronesim.storage.folders import font_file

DPI, WIDTH, HEIGHT = 200, 210.0, 297.0
INK, GREY, RULE, TINT, ACCENT, WHITE = "#141a26", "#5d6675", "#c9ced6", "#f1f3f6", "#d9480f", "#ffffff"
_FINER = 2  # Pillow does not smooth lines, so they are drawn this much larger.
_DOTS = _FINER * DPI / 25.4
Box = tuple[float, float, float, float]  # Left, top, right, bottom.


class Paper:
    def __init__(self) -> None:
        self._image = Image.new("RGB", (round(WIDTH * _DOTS), round(HEIGHT * _DOTS)), WHITE)
        self._draw = ImageDraw.Draw(self._image)

    def finished(self) -> Image.Image:
        return self._image.reduce(_FINER)

    def line(self, points: ArrayLike, color: str = INK, width: float = 0.2) -> None:
        self._draw.line(_dots(points), color, max(round(width * _DOTS), 1), "curve")

    def shape(self, points: ArrayLike, fill: str | None, outline: str | None = None, width: float = 0.15) -> None:
        corners = np.asarray(points, np.float64)
        if fill:
            self._draw.polygon(_dots(corners), fill)
        if outline:
            self.line(np.vstack([corners, corners[:1]]), outline, width)

    def box(
        self, box: Box, fill: str | None, outline: str | None = None, width: float = 0.2, radius: float = 0
    ) -> None:
        self._draw.rounded_rectangle(_dots(box), radius * _DOTS, fill, outline, round(width * _DOTS))

    def disc(
        self, at: ArrayLike, radius: float, fill: str | None, outline: str | None = None, width: float = 0.2
    ) -> None:
        self._draw.circle(_dots(at), radius * _DOTS, fill, outline, round(width * _DOTS))

    def arrow(self, tail: ArrayLike, tip: ArrayLike, color: str = INK, width: float = 0.3, head: float = 1.6) -> None:
        way = np.subtract(tip, tail)
        way = way * head / max(float(np.hypot(*way)), 1e-9)
        neck, aside = np.subtract(tip, way), 0.42 * way[::-1] * (1, -1)
        self.line([np.asarray(tail), neck], color, width)
        self.shape([np.asarray(tip), neck + aside, neck - aside], color)

    def text(
        self,
        at: ArrayLike,
        text: str,
        size: float,
        color: str = INK,
        anchor: str = "lm",
        *,
        bold: bool = False,
        room: float = WIDTH,
    ) -> None:
        """Cut short with an ellipsis if it is wider than `room`. `anchor` is Pillow's."""
        text = "".join(c if c.isprintable() else " " for c in text)
        while len(text) > 1 and text_width(text, size, bold) > room:
            text = text[:-2] + "…"
        x, y = _dots(at)
        self._draw.text((x, y), text, color, _font(size, bold), anchor)

    def wipe_around(self, box: Box) -> None:
        left, top, right, bottom = box
        for strip in ((0, 0, WIDTH, top), (0, bottom, WIDTH, HEIGHT), (0, 0, left, HEIGHT), (right, 0, WIDTH, HEIGHT)):
            self.box(strip, WHITE)


def text_width(text: str, size: float, bold: bool = False) -> float:
    return _font(size, bold).getlength(text) / _DOTS


def wrapped(words: Iterable[str], size: float, room: float) -> Sequence[str]:
    lines: list[str] = []
    for word in words:
        if lines and text_width(f"{lines[-1]} {word}", size) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def _dots(points: ArrayLike) -> list[float]:
    return list((np.ravel(points) * _DOTS).clip(-1e5, 1e5).tolist())


@cache
def _font(size: float, bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_file("Bold" if bold else "Regular"), size * _DOTS)
