"""What the calibration wizard has seen of one raw axis."""

import math

SMOOTHING = 0.05  # s. Takes out noise and 8-bit steps, so that a spike is not taken for an end.
LEAST_SPAN = 0.25  # Of 2. An axis that travels less is not a stick.
STILL_BAND = 0.04
TURNS_IN_A_SWEEP = 2
WRAP_JUMP, LONGEST_STEP = 1.5, 0.5  # Of 2, between two readings: from end to end, and the most that is still a glide.
WRAPS_TO_BE_SURE = 2


class AxisTrace:
    def __init__(self) -> None:
        self.value = self.low = self.high = self.rest = 0.0
        self.still_for = 0.0  # s.
        self._reported = False
        self._anchor = self._turning_point = 0.0
        self._heading = self._turns = 0
        self._samples, self._sum, self._squares = 0, 0.0, 0.0  # Of the raw readings since it came to rest.
        self.noise = 0.0
        self._reading = self._step = 0.0  # The last raw reading, and its last change.
        self._wraps = 0

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def swept(self) -> bool:
        """Whether the axis has gone one way, back, and out again."""
        return self._turns > TURNS_IN_A_SWEEP

    @property
    def wraps(self) -> bool:
        """Whether the reading overflows: it runs off one end and comes in at the other."""
        return self._wraps >= WRAPS_TO_BE_SURE

    @property
    def offset(self) -> float:
        return self.value - self.rest

    def is_central(self, reading: float) -> bool:
        return abs(reading - (self.low + self.high) / 2) < 0.3 * self.span

    def reach(self, direction: float) -> float:
        """How far it has been seen to go from rest, that way."""
        return self.high - self.rest if direction > 0 else self.rest - self.low

    def advance(self, reading: float, seconds: float) -> None:
        if not self._reported and reading:
            self._first_report(reading)
        self._count_wraps(reading)
        self.value += (reading - self.value) * (1 - math.exp(-seconds / SMOOTHING))
        self.low, self.high = min(self.low, self.value), max(self.high, self.value)
        self._count_turns()
        if abs(self.value - self._anchor) > STILL_BAND:
            self._anchor, self.still_for = self.value, 0.0
            self._samples, self._sum, self._squares = 0, 0.0, 0.0
            return
        self.still_for += seconds
        if self.still_for > 4 * SMOOTHING:
            self._samples, self._sum, self._squares = self._samples + 1, self._sum + reading, self._squares + reading**2

    def settle(self) -> None:
        """Take the present position for rest, and the spread about it for noise."""
        if self._samples:
            self.rest = self._sum / self._samples
            self.noise = 2 * math.sqrt(max(self._squares / self._samples - self.rest**2, 0.0))
        else:
            self.rest = self.value

    def _first_report(self, reading: float) -> None:
        """Start from the first reading. An axis reads exactly 0 until it reports, which is nowhere it has been."""
        self._reported = True
        self.value = self.low = self.high = self._anchor = self._turning_point = reading
        if reading < -0.9:  # A trigger that was at rest all along.
            self.rest = reading

    def _count_wraps(self, reading: float) -> None:
        """Count jumps against a glide. A switch jumps too, and so does a stick in a slow frame, but from rest."""
        if step := reading - self._reading:
            gliding = abs(self._step) < LONGEST_STEP and (self.value - self._reading) * step > STILL_BAND
            self._wraps += abs(step) > WRAP_JUMP and gliding
            self._reading, self._step = reading, step

    def _count_turns(self) -> None:
        way = self.value - self._turning_point
        if way * self._heading > 0:
            self._turning_point = self.value
        elif abs(way) > max(LEAST_SPAN, 0.4 * self.span):
            self._heading, self._turning_point, self._turns = (1 if way > 0 else -1), self.value, self._turns + 1
