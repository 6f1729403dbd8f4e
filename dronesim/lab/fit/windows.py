"""A set of windows, flown by candidates and set beside the log."""

from collections.abc import Sequence

import numpy as np
from scipy.signal import lfilter

from dronesim.flight.block import LANES, TICK
from dronesim.garage.drone import Drone
from dronesim.lab.fit.flight import LEAD, WINDOW, LoggedFlight
from dronesim.lab.fit.model import NAMES, USUAL_CELL_VOLTS, FitModel, hover_sag
from dronesim.lab.fit.replaying import (
    CHANNELS,
    FELT,
    GYRO,
    MIXER,
    ROTORS,
    VOLTS,
    WindowBatch,
    channels,
    fly_windows,
)
from dronesim.lab.workers import Workers
from dronesim.maths import Reals, Singles

POOL = 8  # Ticks in a fitted sample, which keeps the loop's answer and drops the motors' vibration.
# What is not known of a window's start: velocity, tilt and the pack's resting volts. Each is in units of its doubt.
UNKNOWNS = 6
Candidate = tuple[Reals, Reals]  # The model's numbers, and (UNKNOWNS, windows).
_DELAYS = ((FELT, "accelerometer_delay", 0.01), (VOLTS, "volts_delay", 0.01), (ROTORS, "rotor_delay", 0.001))


class Windows:
    def __init__(
        self, flight: LoggedFlight, model: FitModel, starts: Sequence[int], workers: Workers, pool: int
    ) -> None:
        self.model, self.count, self._workers, self._pool = model, len(starts), workers, pool
        signals, ticks = flight.signals, np.arange(LEAD + WINDOW)[:, None] + starts
        self._commands = flight.commands[ticks].swapaxes(1, 2).astype(np.float32)
        self._gyro = signals.gyro[starts].T
        self._velocity, self._up = np.array([flight.motion.at(start) for start in starts]).transpose(1, 2, 0)
        self._volts = np.full(self.count, USUAL_CELL_VOLTS * model.cells)
        if signals.volts is not None:
            self._volts = np.clip(np.percentile(signals.volts[ticks], 80, axis=0), 2.5, 70)

        self.ticks = ticks
        volts = None if signals.volts is None else signals.volts[:, None]
        sources = (signals.gyro, signals.duty, signals.rotor_speed, signals.acceleration, volts)
        self.present = np.zeros(CHANNELS, bool)
        for place, source in zip((GYRO, MIXER, ROTORS, FELT, slice(VOLTS, CHANNELS)), sources, strict=True):
            self.present[place] = source is not None
        logged = (
            np.zeros((len(self.ticks), width, self.count)) if source is None else source[self.ticks].swapaxes(1, 2)
            for source, width in zip(sources, (3, 4, 4, 3, 1), strict=True)
        )
        self._lead = LEAD // pool
        self.logged = _pooled(channels(*logged), pool)[self._lead :]

    def fly(self, candidates: Sequence[Candidate]) -> Singles:
        """The flights: (candidates, rows, CHANNELS, windows), as the log's sensors would have read them."""
        drones = [self.model.drone(x) for x, _ in candidates]
        flown = self._flown(drones, [unknowns for _, unknowns in candidates], self._pool, noisy=False)
        for (x, _), rows in zip(candidates, flown, strict=True):
            self._sense(dict(zip(NAMES, x, strict=True)), rows)
        return flown[:, self._lead :]

    def fly_noisily(self, drones: Sequence[Drone]) -> Singles:
        """The same for drones with their gyro noise on, a row a tick."""
        return self._flown(drones, [np.zeros((UNKNOWNS, self.count))] * len(drones), 1, noisy=True)[:, LEAD:]

    def _flown(self, drones: Sequence[Drone], unknowns: Sequence[Reals], pool: int, *, noisy: bool) -> Singles:
        starts = np.stack([self._starts(drone, each) for drone, each in zip(drones, unknowns, strict=True)])
        groups = [slice(first, first + LANES) for first in range(0, self.count, LANES)]
        jobs = [
            WindowBatch(drones, self._commands[..., g], self._gyro[:, g], starts[..., g], pool, noisy) for g in groups
        ]
        return np.concatenate(list(self._workers.map(fly_windows, jobs)), axis=-1)

    def _starts(self, drone: Drone, unknowns: Reals) -> Reals:
        # With no accelerometer to hold it, a free start would only be used to mimic gusts.
        motion = unknowns[:5] * (1.0 if self.present[FELT].any() else 0.1)
        velocity = self._velocity + motion[:3] * (3 + 0.3 * np.linalg.norm(self._velocity, axis=0))
        across = np.cross(self._up, np.eye(3)[np.abs(self._up).argmin(axis=0)].T, axis=0)
        up = self._up + 0.15 * (motion[3] * across + motion[4] * np.cross(self._up, across, axis=0))
        return np.vstack([velocity, up, self._volts * np.exp(hover_sag(drone) + 0.03 * unknowns[5])])

    def _sense(self, x: dict[str, float], rows: Singles) -> None:
        # An accelerometer off the centre of gravity feels a flip as a pull.
        spin = np.square(np.radians(rows[:, :2])).sum(axis=1)
        rows[:, FELT.stop - 1] -= spin * x["accelerometer_height"] * self.model.like.arm
        for row, lean in enumerate((x["accelerometer_pitch"], x["accelerometer_roll"]), FELT.start):
            rows[:, row] += lean * rows[:, FELT.stop - 1]
        for place, name, usual in _DELAYS:
            blend = 1 / (1 + usual * np.exp(x[name]) / (self._pool * TICK))
            first = rows[0, place].copy()
            rows[:, place] = first + lfilter([blend**2], np.poly([1 - blend] * 2), rows[:, place] - first, axis=0)


def _pooled(rows: Reals | Singles, size: int) -> Reals:
    return np.asarray(rows.reshape(-1, size, *rows.shape[1:]).mean(axis=1))
