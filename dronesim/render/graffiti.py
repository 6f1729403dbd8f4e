"""Paints the picture of each of a map's decals. The same text always gives the same picture; all is by eye."""

import zlib
from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from dronesim.course.maps import DecalKind
from dronesim.render.noise import Field, noise, texels
from dronesim.storage.folders import font_file

WIDTH, HEIGHT = SIZE = 384, 192
INK = "#17151c"


@lru_cache(maxsize=64)
def decal_texels(kind: DecalKind, text: str, colors: tuple[str, str]) -> bytes:
    """RGBA with the top row first, and the colour multiplied by its alpha."""
    random = np.random.default_rng(zlib.crc32(f"{text}{colors}".encode()))
    return _PAINTERS[kind](text, colors, random).convert("RGBa").tobytes()


@cache
def _noises() -> tuple[Field, Field]:
    return noise(WIDTH, 7, 2, 150, 1.05), noise(WIDTH, 8, 6, 120, 0.9, 12)


def _noise(random: Generator, *, streaked: bool = False) -> Field:
    return np.roll(_noises()[streaked], tuple(random.integers(WIDTH, size=2)), (0, 1))[:HEIGHT]


def _worn(picture: Image.Image, random: Generator, wear: float) -> Image.Image:
    left = np.clip(1.5 - wear * (_noise(random) + 0.5 * _noise(random, streaked=True) + 1.2), 0, 0.92)
    picture.putalpha(Image.fromarray(texels(np.asarray(picture.getchannel("A")) / 255 * left)))
    return picture


def _grown(mask: Image.Image, by: float) -> Image.Image:
    """Wider all round by about that many texels, with its corners rounded."""
    blurred = np.asarray(mask.filter(ImageFilter.GaussianBlur(by * 0.7)))
    return Image.fromarray(9 * (np.clip(blurred, 14, 42) - np.uint8(14)))


def _layer(color: str | Image.Image, mask: Image.Image) -> Image.Image:
    layer = Image.new("RGBA", SIZE, color) if isinstance(color, str) else color.convert("RGBA")
    layer.putalpha(mask)
    return layer


def _lettering(text: str, face: str) -> Image.Image:
    """A mask that the text fills."""
    font = ImageFont.truetype(font_file(face), 96)
    left, top, right, bottom = map(round, font.getbbox(text))
    mask = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
    ImageDraw.Draw(mask).text((-left, -top), text, 255, font)
    return mask


def _piece(text: str, colors: tuple[str, str], random: Generator) -> Image.Image:
    """Fat letters that lean on one another, with a fade, an outline, a block shadow, a halo and drips."""
    pitch, outlines = (WIDTH - 90) / max(len(text), 1), Image.new("L", SIZE)
    fade = Image.fromarray(texels(np.clip(np.linspace(-2, 3, HEIGHT)[:, None] + 0.3 * _noise(random), 0, 1)))
    fill = Image.composite(Image.new("RGB", SIZE, colors[0]), Image.new("RGB", SIZE, "#f4f0e4"), fade)
    letters = Image.new("RGBA", SIZE)
    for n, letter in reversed(list(enumerate(text))):
        size = (
            round(pitch * (0.45 if letter in "I1!" else 1.0) * random.uniform(0.95, 1.1)),
            int(random.integers(84, 112)),
        )
        glyph = _lettering(letter, "BoldItalic").resize(size).rotate(random.uniform(-13, 13), expand=True)
        mask = Image.new("L", SIZE)
        spot = 45 + (n + 0.5) * pitch - glyph.width / 2, 90 + random.uniform(-9, 9) - glyph.height / 2
        mask.paste(glyph, (round(spot[0]), round(spot[1])))
        mask = _grown(mask, 3)
        outline = _grown(mask, 4)
        letters.alpha_composite(_layer(INK, outline))
        letters.alpha_composite(_layer(fill, mask))
        for depth in (0, 3, 6):
            outlines.paste(255, (depth, depth), outline)
    halo = _grown(outlines, 8)
    pen = ImageDraw.Draw(halo)
    for x in random.uniform(50, WIDTH - 50, 9).tolist():
        pen.line((x, 100, x, random.uniform(155, HEIGHT - 3)), 255, 2)
    picture = _layer(colors[1], halo.filter(ImageFilter.GaussianBlur(1)))
    picture.alpha_composite(_layer(INK, outlines))
    picture.alpha_composite(letters)
    return _worn(picture, random, 0.3)


def _tags(text: str, colors: tuple[str, str], random: Generator) -> Image.Image:
    """Scrawls that cross one another, each a line of loops with a slash under it."""
    picture = Image.new("RGBA", (2 * WIDTH, 2 * HEIGHT))
    pen = ImageDraw.Draw(picture)
    for n, color in enumerate((colors[1], INK, colors[0], "#f4f0e4")):
        corners = (
            np.arange(20) * 11 + random.uniform(-26, 26, 20) + 1j * random.uniform(12, 62, 20) * (-1) ** np.arange(20)
        )
        corners -= 0.3 * corners.imag
        corners = np.append(corners, (250 + 50j, -20 + 72j, -15 + 72j)) - 110
        for _ in range(2):  # Chaikin's corner cutting.
            corners = (corners[:-1, None] * (0.85, 0.15) + corners[1:, None] * (0.15, 0.85)).ravel()
        middle = complex(190 + 125 * n, 180 + 62 * (-1) ** n)
        line = middle + corners * random.uniform(0.85, 1.2) * np.exp(1j * random.uniform(-0.3, 0.1))
        pen.line(line.view(np.float64).tolist(), color, 9, "curve")
    return _worn(picture.reduce(2), random, 0.3)


def _sign(text: str, colors: tuple[str, str], random: Generator) -> Image.Image:
    """Sign-writing on a painted panel, half gone."""
    picture = Image.new("RGBA", SIZE)
    ImageDraw.Draw(picture).rectangle((2, 2, WIDTH - 3, HEIGHT - 3), colors[1])
    picture.paste(colors[0], (16, 28), _lettering(text, "Bold").resize((WIDTH - 32, HEIGHT - 56)))
    return _worn(picture, random, 0.42)


def _inward() -> Field:
    """1 in the middle, and 0 at the largest ellipse that fits."""
    return np.asarray(1 - np.hypot(np.linspace(-1, 1, HEIGHT)[:, None], np.linspace(-1, 1, WIDTH)))


def _streaks(text: str, colors: tuple[str, str], random: Generator) -> Image.Image:
    """What has run down from its top edge."""
    down, sides = np.linspace(1, 0, HEIGHT)[:, None], np.clip(5 - 5 * np.abs(np.linspace(-1, 1, WIDTH)), 0, 1)
    cover = sides * down * np.clip(down + 0.35 * _noise(random, streaked=True), 0, 0.8)
    return _layer(colors[0], Image.fromarray(texels(cover)))


def _puddle(text: str, colors: tuple[str, str], random: Generator) -> Image.Image:
    """The sky's colour within a damp margin."""
    blurred = Image.fromarray(texels(0.5 + 0.15 * _noise(random))).filter(ImageFilter.GaussianBlur(4))
    depth = _inward() * (0.2 + 1.6 * np.asarray(blurred) / 255) + 0.9 * (np.asarray(blurred) / 255 - 0.5)
    picture = _layer(colors[1], Image.fromarray(texels(np.clip(2.5 * np.minimum(depth, _inward()), 0, 0.55))))
    picture.alpha_composite(_layer(colors[0], Image.fromarray(texels(np.clip(25 * (depth - 0.33), 0, 0.8)))))
    return picture


_PAINTERS: dict[DecalKind, Callable[[str, tuple[str, str], Generator], Image.Image]] = {
    DecalKind.GRAFFITI: _piece,
    DecalKind.TAGS: _tags,
    DecalKind.SIGN: _sign,
    DecalKind.STREAKS: _streaks,
    DecalKind.PUDDLE: _puddle,
}
