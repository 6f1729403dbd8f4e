"""The twin on the windows that the fit never saw, against the baseline that needs no model at all."""

from dataclasses import dataclass

import numpy as np

from dronesim.flight.tune import AXES
from dronesim.lab.fit.flight import LEAD, WINDOW, Flight
from dronesim.lab.fit.model import Model
from dronesim.lab.fit.replaying import GYRO, STEP
from dronesim.lab.fit.signals import Floats
from dronesim.lab.fit.windows import UNKNOWNS, Windows
from dronesim.lab.workers import Workers

DELAYS = range(-20, 101)  # Ticks. Feedforward can put the gyro ahead of the smoothed setpoint.


@dataclass(frozen=True, slots=True, eq=False)
class AxisEvidence:
    """Traces are (windows, samples), in deg/s."""

    name: str
    real: Floats
    twin: Floats
    baseline: Floats
    delay_ms: int  # The baseline's, chosen on these very windows, which favours it.

    @property
    def rmse(self) -> float:
        return _rms(self.twin - self.real)

    @property
    def baseline_rmse(self) -> float:
        return _rms(self.baseline - self.real)

    @property
    def wins(self) -> bool:
        return self.rmse < self.baseline_rmse

    @property
    def liveliest(self) -> int:
        """The window to show. It is chosen by the sticks, not by how well it came out."""
        return int(np.ptp(self.baseline, axis=1).argmax())


@dataclass(frozen=True, slots=True, eq=False)
class Evidence:
    seconds: Floats  # In the log, of each sample.
    axes: tuple[AxisEvidence, ...]

    @property
    def verdict(self) -> str:
        lost = [axis.name for axis in self.axes if not axis.wins]
        if not lost:
            return "The twin is closer to the real gyro than the delayed setpoint is, on all three axes."
        names = " and ".join([", ".join(lost[:-1]), lost[-1]] if len(lost) > 1 else lost)
        return f"The twin loses on {names}: there the delayed setpoint is as close to the real gyro, or closer."


def judge(flight: Flight, model: Model, x: Floats, workers: Workers) -> Evidence:
    windows = Windows(flight, model, flight.held_out, workers, pool=1)
    flown = windows.fly([(x, np.zeros((UNKNOWNS, windows.count)))])[0, :, GYRO]
    ticks = windows.ticks[LEAD // STEP : (LEAD + WINDOW) // STEP].T
    axes = []
    for axis, name in enumerate(AXES):
        real, setpoint = flight.signals.gyro[ticks, axis], flight.commands[:, axis]
        delay = int(np.argmin([_rms(setpoint.take(ticks - delay, mode="clip") - real) for delay in DELAYS]))
        baseline = setpoint.take(ticks - DELAYS[delay], mode="clip")
        axes.append(AxisEvidence(name, real, flown[:, axis].T.astype(np.float64), baseline, DELAYS[delay]))
    return Evidence(flight.signals.seconds[ticks], tuple(axes))


def _rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(values))))
