"""What happens in a match, as plain data for screens and the network. Places are in whole centimetres."""

from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from numpy.typing import ArrayLike

from dronesim.maths import Floats
from dronesim.rules.arena import Count, Score
from dronesim.rules.formats import MAX_ENTRANTS

Slot = Annotated[int, Meta(ge=0, lt=MAX_ENTRANTS)]
Spot = tuple[int, int, int]


def spot_of(position: ArrayLike) -> Spot:
    x, y, z = (round(100 * part) for part in np.asarray(position).tolist())
    return x, y, z


def position_of(spot: Spot) -> Floats:
    return np.array(spot, np.float64) / 100


class Fired(Struct, frozen=True, array_like=True, tag=0):
    by: Slot
    tick: Count
    start: Spot
    end: Spot  # Where a solid stops it, or where it is spent.


class Struck(Struct, frozen=True, array_like=True, tag=1):
    by: Slot
    tick: Count  # The shot's.
    victim: Slot
    age: Count  # Ticks that the shot had flown.


class Downed(Struct, frozen=True, array_like=True, tag=2):
    victim: Slot
    by: Slot | None
    back: Count  # The tick at which it flies again.


class Spawned(Struct, frozen=True, array_like=True, tag=3):
    slot: Slot
    shielded: Count  # Until this tick, or its first shot.


class Tally(Struct, frozen=True, array_like=True, tag=4):
    scores: Annotated[tuple[Score, ...], Meta(max_length=MAX_ENTRANTS)]
    ended: float | None  # Seconds from the start.


News = Fired | Struck | Downed | Spawned | Tally
