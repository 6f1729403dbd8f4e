"""Short-time spectra of the flying in a log, averaged over the flight or by throttle."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.fft import next_fast_len, rfft, rfftfreq
from scipy.signal import get_window

from dronesim.maths import Floats, Mask, Reals, stretches

SAMPLES_AT_ONCE = 1 << 18
FLOOR = 1e-12  # Of a power, so that silence has a level in decibels.


class Segments:
    """Half-overlapping stretches of flight of one length. Spectra are one-sided densities, per hertz."""

    def __init__(self, flying: Mask, rate: float, seconds: float) -> None:
        self.size = next_fast_len(max(round(seconds * rate), 16), real=True)
        runs = [np.arange(start, end - self.size + 1, self.size // 2) for start, end in stretches(flying)]
        self.starts = np.concatenate([np.zeros(0, int), *runs])
        self.hz: Floats = rfftfreq(self.size, 1 / rate)
        # Its side lobes are 92 dB down, so that a flip does not show as noise.
        window = get_window("blackmanharris", self.size)
        self._window = (window * np.sqrt(2 / rate / np.sum(window**2))).astype(np.float32)

    def __len__(self) -> int:
        return len(self.starts)

    def means(self, values: Reals) -> Floats:
        """A signal's mean in each segment."""
        total = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
        return np.asarray((total[self.starts + self.size] - total[self.starts]) / self.size)

    def power(self, values: Reals) -> Floats:
        return self.cross_power(values, values).real

    def cross_power(self, first: Reals, second: Reals) -> NDArray[np.complex128]:
        """Its phase is how far the second signal leads the first."""
        total = np.zeros(len(self.hz), np.complex128)
        for chosen in self._batches():
            spectra = self._spectra(first, chosen)
            total += (spectra.conj() * (spectra if second is first else self._spectra(second, chosen))).sum(axis=0)
        return total / len(self)

    def power_by(self, values: Reals, groups: NDArray[np.intp], count: int) -> Floats:
        """The mean power of the segments in each group, as (count, hz). It is NaN for a group with none."""
        total = np.zeros((count, len(self.hz)))
        for chosen in self._batches():
            total += (groups[chosen] == np.arange(count)[:, None]) @ np.abs(self._spectra(values, chosen)) ** 2
        sizes = np.bincount(groups, minlength=count)
        return total / np.where(sizes, sizes, np.nan)[:, None]

    def _batches(self) -> Iterator[slice]:
        size = max(SAMPLES_AT_ONCE // self.size, 1)
        return (slice(first, first + size) for first in range(0, len(self), size))

    def _spectra(self, values: Reals, chosen: slice) -> NDArray[Any]:
        rows = np.lib.stride_tricks.sliding_window_view(values, self.size)[self.starts[chosen]]
        return np.asarray(rfft((rows - rows.mean(axis=1, keepdims=True)) * self._window))


def decibels(power: Reals) -> Floats:
    return np.asarray(10 * np.log10(np.maximum(power, FLOOR)), np.float64)


def folded(hz: Floats, rate: float) -> Floats:
    """Where frequencies show in a log of this rate: those above half of it are mirrored down."""
    return np.abs(hz - rate * np.rint(hz / rate))
