"""The start: three tones, a wait that cannot be learnt, and go."""

import random
from bisect import bisect_right

TONES = (1.0, 2.0, 3.0)  # Seconds on the race's clock.
WAIT_CENTISECONDS = (50, 400)  # RotorHazard's preset: half a second, and up to three and a half more.


def go_time(seed: int) -> float:
    """The time of the start: a whole hundredth of a second, which is how often an AI pilot moves its sticks."""
    shortest, longest = WAIT_CENTISECONDS
    # Of `random`'s methods only this one is promised to give the same numbers in every Python.
    return (100 * TONES[-1] + round(shortest + random.Random(seed).random() * (longest - shortest))) / 100


def lights(now: float, go: float) -> int:
    """How many start lights are lit. They go out at the start."""
    return bisect_right(TONES, now) if now < go else 0
