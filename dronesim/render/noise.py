"""Seeded noise that tiles without a seam."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.floating[Any]]


def noise(size: int, seed: int, lowest: float, highest: float, falloff: float = 1.0, stretch: float = 1.0) -> Field:
    """A square of mean 0 and deviation 1, holding waves of `lowest` to `highest` cycles a side.

    A `falloff` of 1 gives each octave the same weight. `stretch` draws the features out along the first axis.
    """
    weights = _spectrum(size, lowest, highest, falloff, stretch)
    field = np.fft.irfft2(weights * np.roll(_phases(size), 37 * seed, axis=0), (size, size))
    return np.asarray(field / field.std(), np.float32)


def _spectrum(size: int, lowest: float, highest: float, falloff: float, stretch: float) -> Field:
    down, across = np.fft.fftfreq(size, 1 / size) * stretch, np.fft.rfftfreq(size, 1 / size)
    cycles = np.sqrt(np.square(down, dtype=np.float32)[:, None] + np.square(across, dtype=np.float32) + 1e-6)
    return np.asarray(((cycles >= lowest) & (cycles <= highest)) * cycles**-falloff, np.float32)


@cache
def _phases(size: int) -> NDArray[np.complex64]:
    parts = np.random.default_rng(size).standard_normal((size, size // 2 + 1, 2), np.float32)
    return parts.view(np.complex64)[..., 0]


def texels(values: Field) -> NDArray[np.uint8]:
    """0..1 as bytes."""
    return np.asarray(np.clip(values * 255 + 0.5, 0, 255), np.uint8)
