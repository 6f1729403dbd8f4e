"""The light of a map's lamps and glowing pieces, baked into one volume that every surface looks up."""

from typing import NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray

from dronesim.course.convex import MATERIAL_CODES, Material, extents
from dronesim.course.course import Course
from dronesim.course.maps import Sky
from dronesim.maths import Floats
from dronesim.render.blocks import srgb
from dronesim.render.device import Device

COLUMNS = {Sky.DAY: 20_000, Sky.NIGHT: 90_000, Sky.INDOOR: 60_000}
LEVELS = 20  # The levels crowd towards the floor, where pools of light are sharpest.
FINEST_CELL, LONGEST_SIDE = 0.08, 1024
COARSE = 4  # Lamps are broad, so they are summed on a grid with cells this many times as wide.
BRIGHTEST = 4.0  # As in lamplight.glsl.
MOST_SPARKS = 2000
SPILL = 1.5  # Light beside a long glowing bar, in daylights: chosen by eye.
Volume = NDArray[np.float32]


class Bars(NamedTuple):
    """Glowing pieces, each as a thick line."""

    centres: Floats
    halves: Floats  # From the centre to one end.
    widths: Floats
    colors: Floats

    @classmethod
    def of(cls, course: Course) -> "Bars":
        """A course's lamp light. By day there is none."""
        glows = course.pieces["material"] == MATERIAL_CODES[Material.GLOW]
        pieces = course.pieces[glows & (course.map.light.sky is not Sky.DAY)]
        rows, longest = np.arange(len(pieces)), pieces["half"].argmax(axis=1)
        halves = pieces["axes"][rows, :, longest] * pieces["half"][rows, longest, None]
        return cls(pieces["position"], halves, 2 * np.median(pieces["half"], axis=1), pieces["color"])


class Lamplight(NamedTuple):
    texels: NDArray[np.uint8]  # [z, y, x, RGBA]: the root of the light's share of BRIGHTEST.
    low: Floats
    high: Floats

    @property
    def is_dark(self) -> bool:
        return self.texels.size == 4

    @property
    def block_rows(self) -> Floats:
        return np.array([(*self.low, 0), (*1 / (self.high - self.low), 0)])

    def texture(self, device: Device) -> moderngl.Texture3D:
        levels, rows, columns, _ = self.texels.shape
        texture = device.own(device.context.texture3d((columns, rows, levels), 4, self.texels.data))
        texture.repeat_x = texture.repeat_y = texture.repeat_z = False
        return texture


def bake(course: Course, bars: Bars) -> Lamplight:
    rows = [(*lamp.position, lamp.reach, *lamp.strength * srgb(lamp.color) ** 2) for lamp in course.map.light.lamps]
    lamps, sparks = np.reshape(rows, (-1, 7)), _sparks(bars)
    if not len(lamps) + len(sparks):
        return Lamplight(np.zeros((1, 1, 1, 4), np.uint8), np.zeros(3), np.ones(3))
    low, high = _bounds(course, np.vstack([lamps, sparks]))
    span = (high - low)[:2]
    cell = max(FINEST_CELL, np.sqrt(span.prod() / COLUMNS[course.map.light.sky]), span.max() / LONGEST_SIDE)
    counts = np.ceil(span / cell / COARSE).astype(int) + 1
    heights = low[2] + (high - low)[2] * ((np.arange(LEVELS) + 0.5) / LEVELS) ** 2
    coarse, fine = (
        [*(low[n] + span[n] * (np.arange(sides[n]) + 0.5) / sides[n] for n in (0, 1)), heights]
        for sides in (counts, counts * COARSE)
    )
    light = np.zeros((3, LEVELS, counts[1], counts[0]), np.float32)
    _add(light, coarse, lamps, peaked=False)
    light = _enlarged(_enlarged(light.swapaxes(2, 3)).swapaxes(2, 3))
    _add(light, fine, sparks, peaked=True)
    if course.map.light.sky is not Sky.INDOOR:  # What lies outside the volume takes the light at its edge.
        light[:, -1] = light[:, :, [0, -1]] = light[..., [0, -1]] = 0
    texels = np.zeros((*light.shape[1:], 4), np.uint8)
    for channel, plane in enumerate(light):
        texels[..., channel] = 255 * np.sqrt(np.minimum(plane / BRIGHTEST, 1)) + 0.5
    return Lamplight(texels, low, high)


def _sparks(bars: Bars) -> Floats:
    """Small lamps in a row along each bar: position, reach and light."""
    lengths, reaches = 2 * np.linalg.norm(bars.halves, axis=1), np.clip(7 * np.sqrt(bars.widths), 0.8, 6)
    wanted = 3.5 * lengths / reaches
    counts = np.ceil(wanted * min(1, MOST_SPARKS / max(wanted.sum(), 1))).astype(int)
    bar = np.repeat(np.arange(len(counts)), counts)[: 2 * MOST_SPARKS]  # Each bar has one, however many bars.
    along = 2 * (np.arange(len(bar)) - (np.cumsum(counts) - counts)[bar] + 0.5) / counts[bar] - 1
    strengths = np.minimum(SPILL * lengths / counts / reaches, 1)
    places = bars.centres[bar] + along[:, None] * bars.halves[bar]
    return np.column_stack([places, reaches[bar], (strengths[:, None] * bars.colors**2)[bar]])


def _bounds(course: Course, lamps: Floats) -> tuple[Floats, Floats]:
    low, high = (lamps[:, :3] - lamps[:, 3:4]).min(axis=0), (lamps[:, :3] + lamps[:, 3:4]).max(axis=0)
    if course.map.light.sky is Sky.INDOOR and len(course.pieces):
        lows, highs = extents(course.pieces)
        low, high = np.maximum(low, lows.min(axis=0) - 4), np.minimum(high, highs.max(axis=0) + 4)
    low[2] = course.terrain.heights.min()
    return low, np.maximum(high, low + 1)


def _add(light: Volume, grid: list[Floats], lamps: Floats, peaked: bool) -> None:
    for lamp in lamps:
        reach = lamp[3]
        spans = [slice(*axis.searchsorted((at - reach, at + reach))) for axis, at in zip(grid, lamp, strict=False)]
        x, y, z = (np.square((grid[n][spans[n]] - lamp[n]) / reach, dtype=np.float32) for n in range(3))
        squares = np.minimum(x + (y[:, None] + z[:, None, None]), 1)
        share = np.square(1 - np.sqrt(squares) if peaked else np.square(1 - squares))
        light[:, spans[2], spans[1], spans[0]] += lamp[4:, None, None, None].astype(np.float32) * share


def _enlarged(light: Volume) -> Volume:
    """The volume, interpolated to COARSE times as many rows."""
    count = light.shape[2]
    places = np.clip((np.arange(count * COARSE) + 0.5) / COARSE - 0.5, 0, count - 1)
    rows = np.minimum(places.astype(int), count - 2)
    larger: Volume = np.diff(light, axis=2).take(rows, axis=2)
    larger *= (places - rows).astype(np.float32)[:, None]
    larger += light.take(rows, axis=2)
    return larger
