"""The part of a gate that is flown through."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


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
