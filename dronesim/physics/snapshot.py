"""A simulation's saved state, and the check that it fits the simulation that is to take it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dronesim.flight.block import AIRFRAME, BLOCK, LASTING, STATE, TUNE
from dronesim.flight.sticks import Mode
from dronesim.flight.tune import Tune
from dronesim.physics.arguments import MAX_TICKS, checked_count
from dronesim.physics.reading import word_places
from dronesim.physics.world import Motion

_WIND_FIELDS = ("mean_wind", "gust_size")
_WIND = word_places(*_WIND_FIELDS)
_HARDWARE = word_places(*(name for name in AIRFRAME if name not in (*_WIND_FIELDS, "spin")))  # The tune sets the spin.
_CHANGING = word_places(*TUNE, *LASTING, *STATE)


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A simulation's whole state. It fits any simulation of the same drone and track."""

    tick: int
    motion: Motion
    mode: Mode
    block: bytes
    touched: tuple[tuple[str, int], ...]
    tune: Tune | None = None  # The one that `block` flies by.


def check_snapshot(snapshot: Snapshot, words: NDArray[np.float32]) -> None:
    """`words` is the block of the simulation that is to take it."""
    if not isinstance(snapshot, Snapshot):
        raise TypeError(f"snapshot must be what save() returned, not {type(snapshot).__name__}")
    checked_count("a snapshot's tick", snapshot.tick, 0, MAX_TICKS)
    if len(snapshot.block) != BLOCK.itemsize or [len(part) for part in snapshot.motion] != [3, 4, 3, 3]:
        raise ValueError("the snapshot is damaged: it has the wrong size")
    saved = np.frombuffer(snapshot.block, np.float32)
    if not (np.isfinite(saved[_CHANGING]).all() and np.isfinite(np.concatenate(snapshot.motion)).all()):
        raise ValueError("the snapshot is damaged: it holds NaN or infinity")
    if (saved[_HARDWARE] != words[_HARDWARE]).any():
        raise ValueError("the snapshot is of another drone")
    if (saved[_WIND] != words[_WIND]).any():
        raise ValueError("the snapshot is from a track with another wind")
