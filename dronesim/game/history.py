"""The last seconds of a flight, kept as states that it can be rewound to."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.flight.sticks import Sticks
from dronesim.physics.snapshot import Snapshot

REWIND_SECONDS = 10
CHECKPOINT_TICKS = 20


class FlightCheckpoint(NamedTuple):
    """A flight as it stood before a tick was flown."""

    snapshot: Snapshot
    sticks: Sticks  # The last ones flown.
    held: bool
    last_crash: float


class _Packed(NamedTuple):
    checkpoint: FlightCheckpoint  # Without its block,
    places: NDArray[np.intp]  # which differs from the first one in these words.
    words: NDArray[np.uint32]


class FlightHistory:
    """Checkpoints of the last `REWIND_SECONDS`. One drone fills little of a block, so only what changes is stored."""

    def __init__(self) -> None:
        self._kept: deque[_Packed] = deque(maxlen=REWIND_SECONDS * TICKS_PER_SECOND // CHECKPOINT_TICKS)
        self._first: NDArray[np.uint32] | None = None

    @property
    def ticks(self) -> range:
        """The ticks that can be returned to."""
        if not self._kept:
            return range(0)
        first, last = (self._kept[end].checkpoint.snapshot.tick for end in (0, -1))
        return range(first, last + 1, CHECKPOINT_TICKS)

    def keep(self, checkpoint: FlightCheckpoint) -> None:
        """Add the newest checkpoint. It replaces one of the same tick."""
        snapshot, ticks = checkpoint.snapshot, self.ticks
        if ticks and snapshot.tick == ticks[-1]:
            self._kept.pop()
        elif ticks and snapshot.tick != ticks[-1] + CHECKPOINT_TICKS:  # The clock was set from outside.
            self.clear()
        words = np.frombuffer(snapshot.block, np.uint32)
        if self._first is None:
            self._first = words
        places = np.flatnonzero(words != self._first)
        self._kept.append(_Packed(checkpoint._replace(snapshot=replace(snapshot, block=b"")), places, words[places]))

    def return_to(self, tick: int) -> FlightCheckpoint:
        """The checkpoint of one of `ticks`. Those after it are forgotten."""
        if self._first is None or tick not in self.ticks:
            raise ValueError(f"the flight cannot be rewound to {tick / TICKS_PER_SECOND:.3f} s")
        while self._kept[-1].checkpoint.snapshot.tick > tick:
            self._kept.pop()
        (checkpoint, places, changed), words = self._kept[-1], self._first.copy()
        words[places] = changed
        return checkpoint._replace(snapshot=replace(checkpoint.snapshot, block=words.tobytes()))

    def clear(self) -> None:
        self._kept.clear()
        self._first = None
