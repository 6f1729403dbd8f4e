"""Decides when each frame begins, and measures the delay from reading the sticks to showing the picture.

With v-sync, a frame that begins just after one refresh is ready long before the next, and its sticks grow stale while
it waits. So the waiting is moved to before the sticks are read. The constants are guesses.
"""

import time
from collections import deque
from collections.abc import Callable

REMEMBERED = 480  # Frames, the slowest of which the next one is allowed for.
HEADROOM = 1.1  # On that frame's time.
FIRST_MARGIN, MARGIN_GROWTH = 0.0015, 1.5  # s before the refresh by which a picture should be ready.
IN_STEP, TOLERANCE = 8, 0.1  # So many frames in a row, each within this share of a refresh, show that v-sync works.


class FramePacer:
    """Call `begin`, `ready` and `shown` round each frame, and then `wait`."""

    def __init__(
        self, clock: Callable[[], float] = time.perf_counter, sleep: Callable[[float], object] = time.sleep
    ) -> None:
        self.delay: float | None = None  # s from the last frame's reading of the sticks to the end of its swap.
        self._clock, self._sleep = clock, sleep
        self._began = self._ready = self._shown = self._interval = 0.0
        self._period, self._margin, self._in_step = 0.0, FIRST_MARGIN, 0
        self._works = deque[float](maxlen=REMEMBERED)
        self._planned: float | None = None  # When this frame was to begin, if it was held back for the refresh.

    def begin(self) -> None:
        """Note that the sticks are about to be read."""
        self._began = self._clock()

    def ready(self) -> None:
        """Note that the graphics card has finished the picture."""
        self._ready = self._clock()

    def shown(self) -> None:
        """Note that the swap has returned."""
        before, self._shown = self._shown, self._clock()
        self.delay, self._interval = self._shown - self._began, self._shown - before

    def wait(self, shortest_frame: float, refresh_period: float) -> None:
        """Sleep until the next frame should begin. The period is 0 without v-sync, or if it is not known."""
        self._learn(refresh_period)
        capped = shortest_frame > (1 + TOLERANCE / 4) * refresh_period  # Screens' rates are rounded.
        start, self._planned = self._began + shortest_frame, None
        if self._in_step >= IN_STEP and not capped:
            spare = refresh_period - HEADROOM * max(self._works) - self._margin
            start, self._planned = self._shown + spare, self._shown + spare if spare > 0 else None
        self._sleep(max(start - self._clock(), 0.0))

    def _learn(self, period: float) -> None:
        """Take in how long the last frame took, and whether it caught its refresh."""
        if period != self._period:
            self._period, self._margin, self._in_step, self._planned = period, FIRST_MARGIN, 0, None
        work = self._ready - (self._began if self._planned is None else self._planned)  # A late waking counts.
        missed = self._interval > 1.5 * period
        if missed and self._planned is not None and work <= HEADROOM * max(self._works):
            self._margin *= MARGIN_GROWTH  # It was on time, so the driver or the compositor wants it sooner.
        self._works.append(work)
        if abs(self._interval - period) < TOLERANCE * period:
            self._in_step = min(self._in_step + 1, 2 * IN_STEP)
        else:  # One uneven frame does not end the pacing; several do.
            self._in_step = max(self._in_step - IN_STEP // 2, 0)
