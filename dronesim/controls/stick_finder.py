"""The wizard's first half: which axis is which stick, which way it goes, and how far."""

from collections.abc import Sequence
from dataclasses import dataclass

from dronesim.controls.profile import Axis
from dronesim.controls.trace import LEAST_SPAN, AxisTrace

JOBS = ("throttle", "yaw", "pitch", "roll")
HOLD_SECONDS, CENTRE_SECONDS = 0.4, 1.2
PATIENCE_SECONDS = 3.0  # After this, a restless spare axis, or one that copies a stick, is no longer waited for.
STUCK_SECONDS = 10.0  # On one step. The pilot is then told what is being waited for.
NEAR_END = 0.75  # Of the reach seen so far.


@dataclass(frozen=True, slots=True)
class FoundStick:
    index: int
    direction: int  # The sign of the raw reading's change for up, forward or right.


class StickFinder:
    """Finds the sticks' axes. Each `*_done` method is a step of the wizard, asked every frame; it sets `progress`."""

    def __init__(self, axes: int) -> None:
        self.traces = [AxisTrace() for _ in range(axes)]
        self.found: dict[str, FoundStick] = {}
        self.progress = 0.0
        self.problem = ""
        self._waited = 0.0
        self._been_home: set[int] = set()

    def begin_step(self) -> None:
        self.progress, self.problem, self._waited, self._been_home = 0.0, "", 0.0, set()

    def advance(self, readings: Sequence[float], seconds: float) -> None:
        self._waited += seconds
        for index, (trace, reading) in enumerate(zip(self.traces, readings, strict=True)):
            trace.advance(reading, seconds)
            if abs(trace.offset) < LEAST_SPAN / 4:
                self._been_home.add(index)

    @property
    def wrap_problem(self) -> str:
        """What to say of an axis that overflows. Once the sticks are being named, a spare axis may."""
        for index, trace in enumerate(self.traces):
            if trace.wraps and (not self.found or index in (stick.index for stick in self.found.values())):
                return f"Axis {index + 1} wraps round at its end: calibrate the radio, or lower that channel's limits"
        return ""

    def sweep_done(self) -> bool:
        self.progress = min(sum(trace.swept for trace in self.traces) / len(JOBS), 1.0)
        self._if_stuck(f"{round(self.progress * len(JOBS))} of the 4 axes move: check the radio's model and its mixes")
        return self.progress == 1

    def centre_done(self) -> bool:
        swept = [trace for trace in self.traces if trace.swept]
        central = sorted((trace.still_for for trace in swept if trace.is_central(trace.value)), reverse=True)
        stillness = sorted((trace.still_for for trace in swept), reverse=True)
        needed = stillness[: len(JOBS)] if self._waited > PATIENCE_SECONDS else stillness
        still_for = min(*needed, central[2], self._waited) if len(central) >= 3 else 0.0
        self.progress = min(still_for / CENTRE_SECONDS, 1.0)
        if len(central) < 3:
            self._if_stuck("Roll, pitch and yaw must come back to the middle: let go, or centre the trims")
        else:
            restless = min(swept, key=lambda trace: trace.still_for)
            self._if_stuck(f"Axis {self.traces.index(restless) + 1} does not keep still: let go of the sticks")
        if self.progress == 1:
            for trace in self.traces:
                trace.settle()
        return self.progress == 1

    def push_done(self, job: str) -> bool:
        """Whether the stick has been held up, forward or right, and so found."""
        taken = {found.index: name for name, found in self.found.items() if name != job}
        pushed = [n for n, trace in enumerate(self.traces) if _is_pushed(trace) and _can_be(job, trace)]
        free = [n for n in pushed if n not in taken]
        free = [n for n in free if self.traces[n].swept] or free
        self.progress = 0.0
        if not free:
            self._if_stuck(f"No free axis is near its end: move {job} all the way, and check that the radio sends it")
            self._refuse(job, taken)
            return False
        best = max(free, key=lambda n: (round(abs(self.traces[n].offset) / self.traces[n].span, 1), -n))
        trace = self.traces[best]
        self.problem = "Two axes are moving: push the stick straight" if len(free) > 1 else ""
        self.progress = min(
            min(trace.still_for, self._waited) / (PATIENCE_SECONDS if self.problem else HOLD_SECONDS), 1
        )
        if not self.problem and trace.still_for < HOLD_SECONDS / 4:
            self._if_stuck(f"Axis {best + 1} does not keep still")
        if self.progress == 1:
            self.found[job] = FoundStick(best, 1 if trace.offset > 0 else -1)
        return self.progress == 1

    def pull_done(self, job: str) -> bool:
        """Whether the stick has been held at its other end."""
        found = self.found[job]
        trace = self.traces[found.index]
        if job == "throttle":
            end = trace.low if found.direction > 0 else trace.high
            there = trace.span >= LEAST_SPAN and abs(trace.value - end) < (1 - NEAR_END) / 2 * trace.span
        else:
            there = trace.offset * found.direction < 0 and _is_pushed(trace)
        self.progress = min(min(trace.still_for, self._waited) / HOLD_SECONDS, 1.0) if there else 0.0
        self._if_stuck(f"Axis {found.index + 1} does not {'keep still' if there else 'reach its other end'}")
        return self.progress == 1

    def throttle_is_sprung(self) -> bool:
        """Whether the throttle has come back to its centre. Ask some time after it was pulled down."""
        trace = self.traces[self.found["throttle"].index]
        return trace.is_central(trace.rest) and abs(trace.offset) < 0.15 * trace.span

    def axis(self, job: str, least_dead_band: float) -> Axis:
        """A stick's calibration. Noise draws the ends in and widens the dead band, so full and centre are reachable."""
        found = self.found[job]
        trace = self.traces[found.index]
        low, high = trace.low + trace.noise, trace.high - trace.noise
        centre = trace.rest if job != "throttle" or self.throttle_is_sprung() else (low + high) / 2
        dead_band = min(max(least_dead_band, 2 * trace.noise / trace.span), 0.3)
        return Axis(
            found.index, round(low, 4), round(centre, 4), round(high, 4), found.direction < 0, round(dead_band, 2)
        )

    def _if_stuck(self, problem: str) -> None:
        if self._waited > STUCK_SECONDS:
            self.problem = problem

    def _refuse(self, job: str, taken: dict[int, str]) -> None:
        """Say that a pushed axis is taken, unless it is still held from the step before or was only nudged."""
        for index, name in taken.items():
            trace = self.traces[index]
            if index in self._been_home and _is_pushed(trace) and trace.still_for > HOLD_SECONDS:
                self.problem = f"Axis {index + 1} is {name} already: {job} needs an axis of its own"


def _is_pushed(trace: AxisTrace) -> bool:
    return abs(trace.offset) >= max(LEAST_SPAN / 2, NEAR_END * trace.reach(trace.offset), 0.25 * trace.span)


def _can_be(job: str, trace: AxisTrace) -> bool:
    """Whether an axis can do a stick's job. What rests at one end is a throttle, a trigger or a switch."""
    return job == "throttle" or (trace.is_central(trace.rest) if trace.swept else abs(trace.rest) < 0.8)
