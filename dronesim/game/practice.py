"""One sector, flown again and again from a flying start."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from dronesim.flight.sticks import Sticks
from dronesim.game.flight import Flight
from dronesim.physics.events import Contact, Event, GateCrossing
from dronesim.replay.ghost import Lap

RUN_UP, LEAST_RUN_UP = 1.2, 0.3  # Seconds before the sector's first gate.
THROTTLE_WINDOW = 0.12
READY_SECONDS = 1.2  # With the throttle matched.
RUN_OUT = {True: 0.9, False: 0.6}  # Seconds flown on after a finish, and after a failure.
PATIENCE, LEAST_PATIENCE = 3.0, 6.0  # Times as long as the slower lap took, and seconds.


@dataclass(frozen=True, slots=True)
class FlyingStart:
    lap: Lap
    row: int  # Of its trace.
    gate: int  # The place in the route of the gate that is due.
    lead: float  # Seconds that the lap took from here to the sector.

    @property
    def sticks(self) -> Sticks:
        return Sticks(*self.lap.trace.sticks[self.row].tolist())


def flying_start(sector: int, lap: Lap | None, ghost: Lap | None) -> FlyingStart:
    """As the pilot came up to the sector; as the ghost did, if the pilot never got there or was in trouble."""
    starts = [_run_up(each, sector) for each in (lap, ghost) if each and sector < len(each.gate_times)]
    return next((start for start in starts if start.lead >= LEAST_RUN_UP), max(starts, key=lambda start: start.lead))


def _run_up(lap: Lap, sector: int) -> FlyingStart:
    trace, entry = lap.trace, float(lap.gate_times[sector])
    row, last = trace.row(entry - RUN_UP), trace.row(entry - 1e-6)
    troubles = [contact.time + 0.2 for contact in trace.contacts(entry - RUN_UP - 0.2, entry)]
    troubles += (trace.times[row : last + 1][trace.jumps[row : last + 1]] + RUN_UP).tolist()
    # From the pad, a start waits until the drone is under way.
    troubles += trace.times[row : last + 1][trace.speeds[row : last + 1] < 0.5].tolist()
    if troubles:
        row = min(max(row, trace.row(max(troubles)) + 1), last)
    gate = int(np.searchsorted(lap.gate_times, trace.times[row], "right"))
    return FlyingStart(lap, row, gate, entry - float(trace.times[row]))


class Phase(Enum):
    READY = auto()
    RUN_UP = auto()
    TIMED = auto()
    OVER = auto()


class Practice:
    """It takes over a flight. Call `wait` while the phase is READY, and `observe` after each step otherwise."""

    def __init__(self, flight: Flight, sector: int, lap: Lap | None, ghost: Lap | None) -> None:
        self.flight, self.sector, self.ghost = flight, sector, ghost
        self.start = flying_start(sector, lap, ghost)
        self.before = float(lap.sectors[sector]) if lap and sector < len(lap.sectors) else None
        self.target = float(ghost.sectors[sector]) if ghost else self.before
        self.times: list[float] = []
        self.tries = 0
        self.failure = ""  # Of the last try.
        self._patience = max(PATIENCE * (RUN_UP + max(self.before or 0, self.target or 0)), LEAST_PATIENCE)
        self.reset()

    @property
    def best(self) -> float | None:
        return min(self.times, default=None)

    @property
    def seconds(self) -> float:
        """Into the sector; before it, less than 0, by the recorded run-up."""
        now = self.flight.state.time
        return now - self._entered if self._entered is not None else min(now - self.start.lead, 0.0)

    @property
    def wants_reset(self) -> bool:
        return self.phase is Phase.OVER and self.flight.state.time - self._ended > RUN_OUT[not self.failure]

    def reset(self) -> None:
        """Back to the start, with a fresh pack."""
        trace, row = self.start.lap.trace, self.start.row
        self.flight.restart()
        self.flight.place(trace.positions[row], trace.velocities[row], trace.attitudes[row], trace.body_rates[row])
        self.flight.timer.passed = self.start.gate
        self.phase, self.readiness = Phase.READY, 0.0
        self._entered: float | None = None
        self._ended = 0.0

    def wait(self, seconds: float, throttle: float | None) -> None:
        """`throttle` is the pilot's, or None where it needs no matching."""
        matched = throttle is None or abs(throttle - self.start.sticks.throttle) <= THROTTLE_WINDOW
        self.readiness = min(self.readiness + seconds / READY_SECONDS, 1.0) if matched else 0.0
        if self.readiness == 1:
            self.phase, self.failure = Phase.RUN_UP, ""
            self.tries += 1

    def observe(self, events: list[Event]) -> None:
        passes = self.flight.course.track.passes
        for event in events:
            if self.phase is Phase.OVER:
                return
            if isinstance(event, Contact) and event.crash:
                self._end("Crashed")
            elif isinstance(event, GateCrossing):
                due = self.sector + (self.phase is Phase.TIMED)
                # The timer has seen these events already; a gate that the route uses twice counts only in its turn.
                if (event.gate, event.forward) == passes[due % len(passes)] and self.flight.timer.passed > due:
                    self._cross(event.time)
        if self.phase is not Phase.OVER and self.flight.state.time > self._patience:
            self._end("Out of time")

    def _cross(self, time: float) -> None:
        if self._entered is None:
            self.phase, self._entered = Phase.TIMED, time
        else:
            self.times.append(time - self._entered)
            self._end("")

    def _end(self, failure: str) -> None:
        self.phase, self.failure, self._ended = Phase.OVER, failure, self.flight.state.time
