"""What building materials look like after decades of neglect. Every figure was chosen by eye.

Red, green and blue are half of what multiplies a piece's colour or, where alpha is 1, a colour of their own, such as
that of rust. Rows run upward, and a texture is one storey tall.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from dronesim.course.convex import Material
from dronesim.render.noise import Field, noise, texels

SIZE, TILE = 512, 4.2  # Texels, and the metres in which they repeat.
RUST, OLD_RUST, MOSS, LIME = (0.53, 0.31, 0.18), (0.31, 0.19, 0.14), (0.33, 0.42, 0.2), (0.72, 0.69, 0.62)
_UP = TILE * (np.arange(SIZE, dtype=np.float32)[:, None] + 0.5) / SIZE  # Metres.
_ALONG = _UP.T


@cache
def _fields() -> tuple[Field, Field, Field]:
    """Blotches, runs of rainwater and grit. Each use shifts one, which is much quicker than making another."""
    return noise(SIZE, 1, 1.5, 200, 1.3), noise(SIZE, 2, 5, 200, 0.9, 11), noise(SIZE, 3, 24, 256, 0.5)


def _blotches(shift: int) -> Field:
    return np.roll(_fields()[0], (131 * shift, 83 * shift), (0, 1))


def _runs(shift: int) -> Field:
    return np.roll(_fields()[1], (97 * shift, 173 * shift), (0, 1))


def _grit() -> Field:
    return _fields()[2]


def _over(values: Field, level: float, sharpness: float) -> Field:
    return np.clip((values - level) * sharpness, 0, 1)


def _toned(tone: Field) -> Field:
    """The piece's own colour, times that."""
    layer = np.zeros((4, SIZE, SIZE), np.float32)
    layer[:3] = 0.5 * tone
    return layer


def _coat(layer: Field, cover: Field, color: ArrayLike, tone: Field | float = 1.0) -> None:
    layer[:3] += cover * (np.asarray(color, np.float32)[:, None, None] * tone - layer[:3])
    layer[3] += cover * (1 - layer[3])


def _rusted(layer: Field, amount: Field) -> Field:
    """Stained where `amount` nears 0, rusty above that, and pitted dark from 1."""
    _coat(layer, 0.3 * _over(amount, -0.7, 1.4), RUST)
    _coat(layer, _over(amount + 0.15 * _grit(), 0.05, 5), RUST, 0.92 + 0.07 * _grit())
    _coat(layer, 0.85 * _over(amount + 0.25 * _grit(), 0.45, 1.4), OLD_RUST)
    return layer


@cache
def _bricks() -> Field:
    rows, across = 48, 16
    up = _UP * rows / TILE
    along = _ALONG * across / TILE + 0.5 * np.floor(up)
    luck = np.random.default_rng(1).normal(size=(2, rows, across)).astype(np.float32)
    tone, hue = luck[:, up.astype(int), along.astype(int) % across]
    layer = _toned((1 + 0.085 * tone - 0.3 * (hue > 1.75)) * (1 + 0.04 * _grit()) * (0.93 + 0.12 * (up % 1)))
    layer[1:3] *= 1 + 0.05 * hue
    joints = ((up % 1 < 0.17) | (along % 1 < 0.055)).astype(np.float32)
    _coat(layer, 0.8 * joints, LIME, 0.66 + 0.1 * _blotches(1))
    return layer


def _brick() -> Field:
    layer = _bricks().copy()
    _coat(layer, 0.32 * _over(_blotches(2) + 0.3 * _grit(), 0.9, 1.1), LIME)
    layer[:3] *= 1 + 0.035 * _blotches(3) - 0.26 * _over(_runs(1) + 0.5 * _blotches(4), 0.3, 0.6)
    return layer


def _plaster() -> Field:
    """Whitewash over a green dado, flaking to the plaster and then to the brick."""
    layer, decay = _bricks().copy(), _blotches(5) + 0.06 * _grit()
    layer[:3] *= 1 - 0.4 * _over(-decay, -1.35, 8)  # The plaster's edge shades the brick.
    _coat(layer, _over(-decay, -1.2, 30), (0.66, 0.62, 0.54), 1 + 0.04 * _grit())
    paint = _over(-decay - 0.45 * _blotches(6) - 0.12 * _grit(), -0.95, 20) * (decay < 1.05)
    _coat(layer, paint, (0.88, 0.85, 0.75))
    _coat(layer, paint * (_UP < 1.5), (0.3, 0.56, 0.52), 1 - 0.35 * (_UP > 1.42))
    damp = 0.5 + np.square(2 * _UP / TILE - 1)
    layer[:3] *= 1 + 0.02 * _blotches(7) - 0.2 * damp * _over(_runs(2), -0.2, 0.5)
    return layer


def _concrete() -> Field:
    """The marks of its shuttering, rain streaks, and patches where it has spalled to the bars."""
    lifts = (_UP % (TILE / 3) < 0.02) * 0.16 + 0.02 * np.sin(12.9 * np.floor(_UP * 15 / TILE))
    spalled = _over(_blotches(8) + 0.1 * _grit(), 1.75, 12)
    streaks = 0.24 * _over(_runs(3) + 0.4 * _blotches(9), 0, 0.5) * (0.45 + 0.55 * (_UP * 3 / TILE % 1))
    layer = _toned(
        (1 + 0.04 * _blotches(10) + 0.025 * _grit() - lifts - streaks) * (1 - spalled * (0.24 + 0.08 * _grit()))
    )
    _coat(layer, 0.3 * _over(_runs(4), 1.5, 1.2), RUST)
    _coat(layer, spalled * ((_UP % 0.21 < 0.022) | (_ALONG % 0.21 < 0.022)), OLD_RUST)
    return layer


def _floor() -> Field:
    """Damp, moss, cracks and crumbs of brick."""
    cracks = np.exp(-np.square(26 * _blotches(11))) * (_blotches(12) > 0.1)
    layer = _toned(1 + 0.03 * _blotches(13) + 0.04 * _grit() - 0.16 * _over(_blotches(14), 0.3, 1.3) - 0.3 * cracks)
    _coat(layer, 0.5 * _over(_blotches(14) + 0.35 * _grit(), 1.6, 1.5), MOSS)
    _coat(layer, _over(_grit() + 0.5 * _blotches(15), 2.5, 4), (0.55, 0.33, 0.25))
    _coat(layer, _over(0.5 * _blotches(15) - _grit(), 2.5, 4), LIME)
    return layer


def _sheeting() -> Field:
    sheet, lap = np.floor(_ALONG * 4 / TILE), _UP * 2 / TILE % 1
    age = np.sin(12.9 * sheet + 4.4 * np.floor(_UP * 2 / TILE))
    layer = _rusted(_toned(1 + 0.06 * age), 0.42 * _runs(5) + 0.25 * _blotches(16) + 0.3 * age - 0.7 * lap - 0.1)
    layer[:3] *= 1 + 0.11 * np.sin(2 * np.pi * 24 * _ALONG / TILE) - 0.3 * (lap > 0.985)
    return layer


def _steel() -> Field:
    return _rusted(_toned(1 + 0.03 * _blotches(17)), 0.55 * _blotches(18) + 0.25 * _runs(6) - 0.3)


def _paint() -> Field:
    layer = _toned(1 + 0.02 * _blotches(19) - 0.14 * _over(_runs(7), 0, 0.5))
    return _rusted(layer, 0.6 * _blotches(20) + 0.25 * _runs(8) - 0.95)


def _hazard() -> Field:
    stripes = np.clip(12 * np.sin(2 * np.pi * 7 * (_ALONG + _UP) / TILE), -1, 1)
    return _rusted(_toned(0.6 + 0.38 * stripes), 0.6 * _blotches(21) - 0.5)


def _boards() -> Field:
    board = _UP * 21 / TILE
    layer = _toned(1 + 0.08 * np.sin(12.9 * np.floor(board)) + 0.06 * _runs(9).T - 0.45 * (board % 1 < 0.1))
    _coat(layer, 0.55 * _over(_blotches(22) + 0.7 * _runs(10).T, 0.5, 1.5), (0.5, 0.47, 0.42), layer[0] * 2)
    return layer


def _panes() -> Field:
    """Small, grimy panes between iron bars."""
    across, up = _ALONG * 8 / TILE, _UP * 7 / TILE
    tone = np.random.default_rng(2).normal(1, 0.15, (7, 8)).astype(np.float32)[up.astype(int), across.astype(int)]
    layer = _toned(tone * (0.92 + 0.2 * (up % 1)))
    _coat(layer, 0.4 * _over(_runs(11) + _blotches(23), 0, 0.4), (0.55, 0.53, 0.44))
    _coat(
        layer,
        ((np.abs(across % 1 - 0.5) > 0.455) | (np.abs(up % 1 - 0.5) > 0.46)).astype(np.float32),
        (0.2, 0.17, 0.15),
    )
    return layer


_LOOKS: tuple[Callable[[], Field], ...] = (
    *(_brick, _plaster, _concrete, _floor, _sheeting, _steel, _paint, _hazard, _boards, _panes),
)
# For each material that weathers: its look on a wall, on a room's wall, and facing up.
FACES = {
    material: tuple(map(_LOOKS.index, looks))
    for material, looks in {
        Material.BRICK: (_brick, _plaster, _brick),
        Material.CONCRETE: (_concrete, _concrete, _floor),
        Material.CORRUGATED: (_sheeting,) * 3,
        Material.CONTAINER: (_sheeting,) * 3,
        Material.RUST: (_steel,) * 3,
        Material.PAINT: (_paint,) * 3,
        Material.HAZARD: (_hazard,) * 3,
        Material.PLANKS: (_boards,) * 3,
        Material.GLASS: (_panes,) * 3,
    }.items()
}
LAYERS = len(_LOOKS)


@cache
def weathered_texels() -> bytes:
    layers = b"".join(texels(look()).transpose(1, 2, 0).tobytes() for look in _LOOKS)
    _fields.cache_clear()
    _bricks.cache_clear()
    return layers
