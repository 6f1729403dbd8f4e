"""The part of a gate that is flown through."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True, eq=False)
class Opening:
    id: str
    centre: NDArray[np.float64]
    axes: NDArray[np.float64]  # Columns: the way it is flown, its left, its up.
    width: float
    height: float

    @property
    def normal(self) -> NDArray[np.float64]:
        return self.axes[:, 0]

    def crossing(self, start: ArrayLike, end: ArrayLike) -> tuple[float, bool] | None:
        """How far along a segment, 0..1, it goes through, and whether forwards.

        A point in the plane counts as past it, so a path that is cut there crosses once.
        """
        before, after = (np.array([start, end]) - self.centre) @ self.axes
        if (before[0] < 0) == (after[0] < 0):
            return None
        share = float(before[0] / (before[0] - after[0]))
        _, left, up = before + share * (after - before)
        return (share, bool(before[0] < 0)) if abs(left) <= self.width / 2 and abs(up) <= self.height / 2 else None
