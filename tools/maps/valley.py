"""The shape of the forest valley. Its floor is at 0, and its river runs west from a waterfall into a lake."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from dronesim.course.terrain import Relief
from dronesim.maths import Floats

POINTS, CELL = 161, 3.0
WATER_LEVEL, BED = -0.7, -1.25  # Shallow, because the bed is what stops a drone.
UPLAND = 53.0  # Beyond the ridges.
SPRING_X = 112.0
LAKE, LAKE_RADII = (-95.0, 2.0), (36.0, 29.0)
ISLAND = (-104.0, -4.0)
CABIN, CAMP, RUIN, LOOKOUT = (-64.0, 35.0), (-34.0, 29.0), (42.0, 42.0), (66.0, 128.0)
# Ground made level: its middle, radius and height.
TERRACES = ((CABIN, 9.0, 0.0), (CAMP, 9.0, 0.0), (RUIN, 16.0, 0.0), (LOOKOUT, 16.0, 40.0))
STEEPEST = 0.85  # Rise over run. Physics takes shorter strides the steeper a map's steepest slope is.


def river_y(x: ArrayLike) -> Floats:
    return np.asarray(4 + 10 * np.sin(np.divide(x, 26)))


def from_middle(x: ArrayLike, y: ArrayLike) -> Floats:
    """From the line that runs down the valley."""
    return np.asarray(np.hypot(x - np.clip(x, -95, 72), y))


def swell(x: ArrayLike, y: ArrayLike, length: float, seed: int) -> Floats:
    """Smooth noise of about -1..1 with hollows some `length` apart."""
    total = np.zeros(np.shape(x))
    for n in range(5):
        turn, pace = 2.4 * n + 1.3 * seed, 2 * np.pi / length * (0.7 + 0.16 * n)
        total += np.sin(pace * (np.multiply(x, np.cos(turn)) + np.multiply(y, np.sin(turn))) + 1.7 * n * seed)
    return total / 3


def relief() -> Relief:
    line = (np.arange(POINTS) - POINTS // 2) * CELL
    x, y = np.meshgrid(line, line, indexing="ij")
    heights = _slopes(x, y)
    for (middle_x, middle_y), radius, level in TERRACES:
        heights += (level - heights) * _ease(np.hypot(x - middle_x, y - middle_y), radius + 24, radius)
    river = np.hypot(x - np.clip(x, LAKE[0], SPRING_X), y - river_y(x)) + 0.9 * swell(x, y, 19, 5)
    lake = np.hypot((x - LAKE[0]) / LAKE_RADII[0], (y - LAKE[1]) / LAKE_RADII[1]) + 0.06 * swell(x, y, 36, 6)
    heights += (BED - heights) * np.maximum(_ease(river, 8.5, 3), _ease(lake, 1.08, 0.88))
    heights += 2.6 * _ease(np.hypot(x - ISLAND[0], y - ISLAND[1]), 11, 2)
    # The edge's heights go on for ever, so only a level edge looks like land from above.
    heights += (UPLAND - heights) * _ease(np.maximum(np.abs(x), np.abs(y)), line[-1] - 24, line[-1] - 3)
    return Relief.of(_slumped(heights), CELL)


def _slopes(x: Floats, y: Floats) -> Floats:
    out = from_middle(x, y) + 7 * swell(x, y, 110, 1)
    crags = 1 - np.abs(swell(x, y, 170, 2)) - 0.35 * np.abs(swell(x, y, 60, 3))
    sides = 56 * _ease(out, 32, 160) + 62 * _ease(out, 105, 190) * crags
    knolls = _ease(out, 36, 70) * (2.2 * swell(x, y, 52, 4) + 0.5 * swell(x, y, 17, 7))
    morning_gap = 1 - 0.4 * _ease(x, 90, 190) * _ease(np.abs(y + 50), 120, 0)  # It lets the low sun in.
    return np.asarray(np.maximum(sides * morning_gap + knolls - 0.4, 0))


def _slumped(heights: Floats) -> Floats:
    """Whatever is steeper than `STEEPEST` is cut back, as scree would."""
    for _ in range(40):
        around = np.pad(heights, 1, mode="edge")
        for i, j in product(range(3), repeat=2):
            rise = STEEPEST * CELL * np.hypot(i - 1, j - 1)
            heights = np.minimum(heights, around[i : i + POINTS, j : j + POINTS] + rise)
    return heights


def _ease(value: Floats, start: float, end: float) -> Floats:
    share = np.clip((value - start) / (end - start), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))
