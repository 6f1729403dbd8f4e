"""What each material looks like, and the textures that give it its grain."""

from collections.abc import Callable
from typing import NamedTuple

import moderngl
import numpy as np

from dronesim.course.convex import Material
from dronesim.render.device import Device, Unit
from dronesim.render.leaf_atlas import CELL, COARSEST_MIPMAP, COLUMNS, ROWS, leaf_atlas
from dronesim.render.noise import Field, noise, texels
from dronesim.render.texture_cache import cached_texels

SIZE, NOISE_SIZE = 256, 512
_V, _U = (np.mgrid[:SIZE, :SIZE].astype(np.float32) + 0.5) / SIZE


def _noise(seed: int, lowest: float, highest: float = SIZE, falloff: float = 1.0, stretch: float = 1.0) -> Field:
    return noise(SIZE, seed, lowest, highest, falloff, stretch)


def _wave(phase: Field) -> Field:
    return np.asarray(np.sin(2 * np.pi * phase))


def _grass() -> Field:
    """Short strokes that lie every way, with dark gaps between them."""
    strokes = np.maximum(_noise(1, 20, 110, 0.4, 4), _noise(2, 20, 110, 0.4, 4).T)
    return np.asarray(0.07 * (strokes - strokes.mean()) + 0.055 * _noise(3, 4, 50, 0.9))


def _planks() -> Field:
    board = np.floor(_V * 8)
    gap = (_V * 8 - board < 0.09).astype(np.float32)
    return np.asarray(0.04 * np.sin(board * 12.9) + 0.025 * _noise(4, 6, stretch=14).T - 0.3 * gap)


def _checks(count: int) -> Field:
    return np.asarray(np.sign(_wave(_U * count / 2) * _wave(_V * count / 2)))


def _banner_print() -> Field:
    """Piping down both edges and chevrons between. The texture covers one width and one repeat of a panel."""
    across = np.abs(2 * _U - 1)
    chevrons = (across < 0.55) & ((_V + 0.3 * across) % 1 < 0.2)
    return np.asarray(chevrons | (np.abs(across - 0.82) < 0.05), np.float32)


def _ribs() -> Field:
    """Each has a flank in the light and one in shade."""
    flanks = np.clip(3 * _wave(_U * 8), -1, 1) * (np.abs(_wave(_U * 8)) > 0.6)
    return np.asarray(0.06 * flanks - 0.09 * (_wave(_U * 8) < -0.6) + 0.02 * _noise(16, 2, stretch=6))


def _rust() -> Field:
    return np.clip(0.27 * _noise(18, 1, falloff=1.35) + 0.13 * _noise(19, 3, stretch=8) + 0.35, 0, 0.9)


def _rock() -> Field:
    cracks = np.exp(-np.square(9 * _noise(22, 2, 14, 1.4, 2).T))
    return np.asarray(0.07 * _noise(23, 2, falloff=0.95) - 0.14 * cracks)


def _courses(across: int, rows: int, joint: float, spread: float, joint_tone: float) -> Field:
    """Blocks laid in a running bond, each of its own tone. `joint` is a share of a row's height."""
    row = np.floor(_V * rows)
    along = _U * across + 0.5 * row
    tones = np.random.default_rng(rows).normal(0, spread, (rows, across))[row.astype(int), along.astype(int) % across]
    return np.where((_V * rows - row < joint) | (along % 1 < joint * across / rows), joint_tone, tones)


def _parquet() -> Field:
    return _courses(2, 16, 0.07, 0.03, -0.1) + 0.015 * _noise(27, 6, stretch=14).T


def _windows() -> Field:
    panes = (np.abs(_U * 4 % 1 - 0.5) < 0.33) & (np.abs(_V * 4 % 1 - 0.55) < 0.23) & (np.abs(_U * 4 % 1 - 0.5) > 0.015)
    return np.asarray(0.02 * _noise(29, 2) + panes * (0.08 * _noise(30, 2, 6) - 0.55))


class Look(NamedTuple):
    grain: Callable[[], Field]  # The share by which each texel is lighter or darker.
    tile: float = 1.0  # Metres in which the texture repeats.
    gloss: float = 0.0
    glow: float = 0.0  # Light of its own, or light that comes through it.
    ink: Callable[[], Field] | None = None  # Where a banner is printed white, or anything else has rusted.
    rim: float = 0.0  # Metres of plain, darker border around each face of a box, where shading is fine.


LOOKS = {
    Material.PAINT: Look(lambda: 0.008 * _noise(5, 2), 2.0, gloss=0.35),
    Material.FABRIC: Look(lambda: 0.022 * _noise(6, 2, 24, 1.4, 3), 1.5, glow=0.14),
    Material.METAL: Look(lambda: 0.02 * _noise(7, 4, stretch=12), 0.6, gloss=0.7),
    Material.CONCRETE: Look(lambda: 0.04 * _noise(8, 2, falloff=0.85), 2.5, rim=0.025),
    Material.WOOD: Look(lambda: 0.11 * _noise(9, 6, stretch=7), 1.2),
    Material.LEAVES: Look(lambda: 0.085 * np.tanh(2 * _noise(10, 9, 40, 0.5)), 3.5, glow=0.07),
    Material.GRASS: Look(_grass, 1.3),
    Material.CHECKER: Look(lambda: 0.45 * _checks(4) - 0.43, 0.4, glow=0.2),
    Material.GLOW: Look(lambda: np.zeros_like(_U), glow=1.0),
    Material.BANNER: Look(lambda: 0.005 * _noise(11, 2, 14, 1.2), 1.0, glow=0.38, ink=_banner_print),
    Material.PLANKS: Look(_planks, 1.6, rim=0.06),
    Material.CORRUGATED: Look(lambda: 0.08 * _wave(_U * 8) + 0.018 * _noise(12, 2, stretch=5), 2.0, gloss=0.2),
    Material.GRAVEL: Look(lambda: 0.07 * _noise(13, 30, falloff=0.3) + 0.025 * _noise(14, 2, 30), 3.0),
    Material.STRAW: Look(lambda: 0.1 * _noise(15, 8, falloff=0.6, stretch=9).T, 1.2),
    Material.GLASS: Look(lambda: 0.05 * _wave(_U + _V), 3.0, gloss=1.0),
    Material.CARBON: Look(lambda: 0.16 * _checks(8), 0.03, gloss=0.4),
    Material.CONTAINER: Look(_ribs, 2.24, gloss=0.2, rim=0.13),
    Material.RUST: Look(lambda: 0.04 * _noise(17, 3, falloff=0.8), 4.0, ink=_rust),
    Material.ASPHALT: Look(lambda: 0.045 * _noise(20, 40, falloff=0.2) + 0.022 * _noise(21, 2, 30), 2.2),
    Material.ROCK: Look(_rock, 5.0),
    Material.WATER: Look(lambda: 0.04 * _noise(24, 4, 40, 1.1, 3), 7.0, gloss=1.6),
    Material.BRICK: Look(lambda: _courses(8, 24, 0.16, 0.07, 0.22) + 0.03 * _noise(25, 2), 1.8),
    Material.DIRT: Look(lambda: 0.06 * _noise(26, 3, falloff=0.7), 2.6),
    Material.SPORTS_FLOOR: Look(_parquet, 2.0, gloss=0.6),
    Material.BIRCH: Look(lambda: -0.6 * np.clip(2 * _noise(28, 5, 50, 1.0, 4).T - 1.8, 0, 1), 1.6),
    Material.WINDOWS: Look(_windows, 12.0, gloss=0.15),
    Material.HAZARD: Look(lambda: -0.42 - 0.42 * np.clip(12 * _wave(2 * (_U + _V)), -1, 1), 1.2, gloss=0.2),
}


def _bark() -> Field:
    furrows = np.exp(-np.square(2.5 * _noise(31, 8, 40, 0.8, 7)))
    return np.asarray(0.14 - 0.36 * furrows + 0.06 * _noise(32, 2, falloff=0.8))


BARK = len(Material)  # The code of a look that only the renderer gives.
ALL_LOOKS = [*(LOOKS[material] for material in Material), Look(_bark, 1.5)]


def look_table() -> list[tuple[float, float, float, float]]:
    """For pieces.glsl, in the order of the materials' codes: repeats a metre, gloss, glow, rim."""
    return [(1 / look.tile, look.gloss, look.glow, look.rim) for look in ALL_LOOKS]


class Textures:
    def __init__(self, device: Device, anisotropy: float, fine: bool = True) -> None:
        self._materials = device.own(device.context.texture_array((SIZE, SIZE, len(ALL_LOOKS)), 2, _layers()))
        self._noise = device.own(device.context.texture((NOISE_SIZE, NOISE_SIZE), 4, _general_noise()))
        device.add_mipmaps(self._materials, anisotropy)
        device.add_mipmaps(self._noise, anisotropy)
        self._leaves = device.own(device.context.texture((COLUMNS * CELL, ROWS * CELL), 4, leaf_atlas()))
        device.add_mipmaps(self._leaves, 1.0, COARSEST_MIPMAP)
        if device.is_software and not fine:  # It saves an eighth of what trees cost.
            self._leaves.filter = moderngl.NEAREST_MIPMAP_NEAREST, moderngl.NEAREST
        self._leaves.repeat_x = self._leaves.repeat_y = False

    def bind(self) -> None:
        self._materials.use(Unit.MATERIALS)
        self._noise.use(Unit.NOISE)
        self._leaves.use(Unit.LEAVES)


@cached_texels
def _layers() -> bytes:
    return b"".join(map(_layer, ALL_LOOKS))


def _layer(look: Look) -> bytes:
    """Red is half the brightness and green is ink."""
    layer = np.zeros((SIZE, SIZE, 2), np.uint8)
    layer[..., 0] = texels(0.5 + 0.5 * look.grain())
    if look.ink:
        layer[..., 1] = texels(look.ink())
    return layer.tobytes()


@cached_texels
def _general_noise() -> bytes:
    """Red is mottling, green is broad patches, blue is clouds and alpha is specks."""
    bands = ((1, 4, 200, 0.85), (2, 2, 60, 1.3), (3, 3, 150, 1.72), (4, 24, 120, 0.5))
    return np.stack([texels(0.5 + 0.15 * noise(NOISE_SIZE, *band)) for band in bands], axis=-1).tobytes()
