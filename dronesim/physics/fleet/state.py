"""What a fleet shows of itself."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from dronesim.maths import Floats, Singles

Columns = Mapping[str, NDArray[Any]]


class _CopiedOnRead:
    """Copies each array when it is first asked for, so that `fleet.state.alive` does not pay for the others."""

    __slots__ = ("_columns",)

    @classmethod
    def copy_of(cls, columns: Columns) -> Self:
        """A state that copies from `columns`, which must never change."""
        state = object.__new__(cls)
        object.__setattr__(state, "_columns", columns)
        return state

    if not TYPE_CHECKING:  # A type checker would take every misspelt field for one that exists.

        def __getattr__(self, name: str) -> NDArray[Any]:
            if name not in self.__dataclass_fields__:
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            object.__setattr__(self, name, column := self._columns[name].copy())
            return column


@dataclass(frozen=True, slots=True, eq=False)
class FleetState(_CopiedOnRead):
    """A copy of a fleet's state, with a row for each drone."""

    position: Singles
    velocity: Singles
    attitude: Singles
    body_rates: Singles
    rotor_speeds: Singles
    volts: Singles
    alive: NDArray[np.bool_]  # Until it touches something. Then it stays where it was.
    time: Floats  # Seconds from being placed until now, or until the touch.
    passed: NDArray[np.int32]  # Gates flown in order, counting those that `place` skipped.
    gate_time: Floats  # When the last of them was.
    laps: NDArray[np.int32]
    last_lap: Floats  # 0 before the first,
    best_lap: Floats  # and so is this.
