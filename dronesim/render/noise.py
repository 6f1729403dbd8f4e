"""Seeded noise that tiles without a seam."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

Field = NDArray[np.float32]


def noise(size: int, seed: int, lowest: float, highest: float, falloff: float = 1.0, stretch: float = 1.0) -> Field:
    """A square of mean 0 and deviation 1, holding waves of `lowest` to `highest` cycles a side.

    A `falloff` of 1 gives each octave the same weight. `stretch` draws the features out along the first axis.
    """
    down, across = np.fft.fftfreq(size, 1 / size) * stretch, np.fft.rfftfreq(size, 1 / size)
    cycles = np.maximum(np.hypot(down[:, None].astype(np.float32), across.astype(np.float32)), 0.5)
    weights = np.where((cycles >= lowest) & (cycles <= highest), cycles**-falloff, 0)
    field = np.fft.irfft2(weights * np.roll(_phases(size), 37 * seed, axis=0), (size, size))
    return (field / field.std()).astype(np.float32)


@cache
def _phases(size: int) -> NDArray[np.complex64]:
    parts = np.random.default_rng(size).standard_normal((size, size // 2 + 1, 2), np.float32)
    return parts.view(np.complex64)[..., 0]


def as_bytes(values: NDArray[np.floating]) -> bytes:
    """0..1 as texels."""
    return (np.clip(values, 0, 1) * 255 + 0.5).astype(np.uint8).tobytes()
