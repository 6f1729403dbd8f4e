"""What a fleet shows of itself."""

import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from dronesim.flight.block import TICK
from dronesim.maths import Floats, Singles
from dronesim.physics.fleet.lanes import Lanes, by_drone

_BLOCK_FIELDS = {name: name for name in ("position", "velocity", "attitude", "body_rates", "volts")} | {
    "rotor_speeds": "rotor_speed",
    "live": "live",
}


class StateSource:
    """Builds the fields of a `FleetState` at one tick.

    It reads the fleet's own memory, so the fleet must call `detach` before it changes that.
    """

    def __init__(self, lanes: Lanes, runs: NDArray[Any], tick: int) -> None:
        self._fields = {name: lanes.blocks[field] for name, field in _BLOCK_FIELDS.items()}
        self._runs, self._tick = runs[: lanes.count], tick
        # One thread may read a state while another flies the fleet; and during a read, the fleet may be collected.
        self._lock = threading.RLock()

    def detach(self) -> None:
        """Go on from a copy of the bytes that the fields are built from."""
        with self._lock:
            self._fields = {name: field.copy() for name, field in self._fields.items()}
            self._runs = self._runs.view(np.uint8).copy().view(self._runs.dtype)  # Records are copied field by field.

    def column(self, name: str) -> NDArray[Any]:
        """A new array, with a row for each drone."""
        with self._lock:
            runs = self._runs
            if name in self._fields:
                return by_drone(self._fields[name], len(runs))
            if name not in ("alive", "time"):
                return runs[name].copy()
            alive = by_drone(self._fields["live"], len(runs)) > 0
            return alive if name == "alive" else np.where(alive, (self._tick - runs["placed"]) * TICK, runs["end_time"])


class _CopiedOnRead:
    """Builds each array when it is first asked for, so that `fleet.state.alive` does not pay for the others."""

    __slots__ = ("_source",)

    @classmethod
    def of(cls, source: StateSource) -> Self:
        state = object.__new__(cls)
        object.__setattr__(state, "_source", source)
        return state

    if not TYPE_CHECKING:  # A type checker would take every misspelt field for one that exists.

        def __getattr__(self, name: str) -> NDArray[Any]:
            if name not in self.__dataclass_fields__:
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
            object.__setattr__(self, name, column := self._source.column(name))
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
