"""Any stretch of a long signal in a bounded number of points, with no peak lost."""

import numpy as np

from dronesim.maths import Floats, Reals

BLOCK_SAMPLES = 32


class SignalEnvelope:
    """A signal with the lowest and highest value of each block, so that a wide view need not read every sample."""

    def __init__(self, values: Reals) -> None:
        self.values = values
        starts = np.arange(0, len(values), BLOCK_SAMPLES)
        self._lows, self._highs = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)

    def between(self, start: float, end: float, columns: int) -> tuple[Floats, Floats]:
        """Sample numbers and values: the samples themselves, or each column's lowest and highest in turn."""
        first, last = max(int(start), 0), min(int(end) + 2, len(self.values))
        if last - first <= 2 * columns:
            return np.arange(first, last, dtype=float), self.values[first:last].astype(float)
        width = -(-(last - first) // columns)
        size, lows, highs = (
            (BLOCK_SAMPLES, self._lows, self._highs) if width > 2 * BLOCK_SAMPLES else (1, self.values, self.values)
        )
        stride, stop = -(-width // size), -(-last // size)
        starts = np.arange(first // size // stride * stride, stop, stride)  # On a fixed grid, lest scrolling shimmer.
        pairs = np.column_stack([np.minimum.reduceat(lows[:stop], starts), np.maximum.reduceat(highs[:stop], starts)])
        falling = np.gradient(pairs.sum(axis=1)) < 0
        pairs[falling] = pairs[falling, ::-1]
        return ((starts[:, None] + np.array([0.25, 0.75]) * stride) * size).ravel(), pairs.astype(float).ravel()
