"""Short test flights in the real simulation. Each is a generator, so that a screen can fly it a slice a frame.

They borrow a simulation of open air in acro mode, since making one takes longer than a frame.
"""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from dronesim.flight.block import TICK
from dronesim.flight.rates import rate_deg_s
from dronesim.flight.sticks import Sticks
from dronesim.flight.tune import Tune
from dronesim.physics.simulation import Simulation

T = TypeVar("T")
Trial = Generator[None, None, T]

HIGH = (0, 0, 2000)  # Clear of the ground for any trial.
STEP_TICKS = 400
SLICE_TICKS = 25
PACKET_TICKS = 4  # A 250 Hz link.
SETTLED = 0.05  # Of the rate asked for.


@dataclass(frozen=True, slots=True, eq=False)
class StepResponse:
    wanted_deg_s: float
    shares: NDArray[np.float64]  # The turn rate over the one asked for, after each tick.

    @property
    def rise(self) -> float:
        """Seconds until the turn first reaches 90%."""
        return (int(np.argmax(self.shares >= 0.9)) + 1) * TICK if self.peak >= 0.9 else math.inf

    @property
    def peak(self) -> float:
        return float(self.shares.max())

    @property
    def settling(self) -> float:
        """Seconds until the turn stays within 5%."""
        outside = np.flatnonzero(np.abs(self.shares - 1) > SETTLED)
        last = int(outside[-1]) + 1 if outside.size else 0
        return last * TICK if last < 0.9 * len(self.shares) else math.inf


def step_response(
    simulation: Simulation, tune: Tune, axis: int, stick: float, throttle: float, flick_ticks: int = 0
) -> Trial[StepResponse]:
    """Measure the turn rate as, from steady flight, one stick goes to a position and stays there.

    A stick that gets there in no time saturates feedforward, which then only slows the turn; a thumb takes a while.
    """
    rates = []
    simulation.retune(tune)
    simulation.place(HIGH)
    yield from _fly(simulation, Sticks(throttle=throttle), 300)
    for tick in range(STEP_TICKS):
        if tick % SLICE_TICKS == 0:
            yield
        if tick % PACKET_TICKS == 0 and tick < max(flick_ticks, 1):
            roll, pitch, yaw = np.eye(3)[axis] * stick * min((tick + PACKET_TICKS) / max(flick_ticks, 1), 1)
            sticks = Sticks(roll, pitch, yaw, throttle)
        simulation.step(sticks)
        rates.append(simulation.state.body_rates[axis] * (-1 if axis == 2 else 1))
    wanted = rate_deg_s(tune.rates, axis, stick)
    return StepResponse(wanted, np.degrees(rates) / wanted)


def hover_stick(simulation: Simulation, tune: Tune) -> Trial[float]:
    """The throttle stick at which the drone neither climbs nor sinks, on a full pack. Near 1 if it cannot hover."""
    low, high = 0.0, 1.0
    simulation.retune(tune)
    for _ in range(11):
        middle = (low + high) / 2
        simulation.place(HIGH)
        yield from _fly(simulation, Sticks(throttle=middle), 1000)
        low, high = (low, middle) if simulation.state.velocity[2] > 0 else (middle, high)
    return middle


def finish(trial: Trial[T]) -> T:
    try:
        while True:
            next(trial)
    except StopIteration as end:
        result: T = end.value
        return result


class TrialRunner(Generic[T]):
    """Reruns a trial as a tune is edited. A trial once begun is finished, so results still come during a drag."""

    def __init__(self, trial: Callable[..., Trial[T]], clock: Callable[[], float]) -> None:
        self.result: T | None = None
        self._trial, self._clock = trial, clock
        self._running: Trial[T] | None = None
        self._arguments: tuple[object, ...] | None = None

    @property
    def busy(self) -> bool:
        return self._running is not None

    def work(self, seconds: float, *arguments: object) -> None:
        """Fly for about this much wall time, if the result is not yet that of these arguments."""
        if self._running is None:
            if arguments == self._arguments:
                return
            self._running, self._arguments = self._trial(*arguments), arguments
        end = self._clock() + seconds
        try:
            next(self._running)
            while self._clock() < end:
                next(self._running)
        except StopIteration as done:
            self.result, self._running = done.value, None


def _fly(simulation: Simulation, sticks: Sticks, ticks: int) -> Trial[None]:
    for done in range(0, ticks, 4 * SLICE_TICKS):
        yield
        simulation.step(sticks, min(4 * SLICE_TICKS, ticks - done))
