"""Flies tunes through a programme on the fleet: a lane for each tune in each condition."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dronesim.flight.block import LANES
from dronesim.flight.gains import random_states
from dronesim.flight.tune import Tune
from dronesim.garage.drone import Drone
from dronesim.lab.tune.conditions import CONDITIONS, Condition
from dronesim.lab.tune.cost import TrialRecord, faults_of
from dronesim.lab.tune.manoeuvres import PACKET_TICKS, Programme, TuneManoeuvre
from dronesim.maths import Floats
from dronesim.physics.fleet.fleet import Fleet

HEIGHT = 1000.0


@dataclass(frozen=True, slots=True, eq=False)
class TuneBatch:
    drone: Drone
    tunes: Sequence[Tune]
    programme: Programme


def fly_tunes(job: TuneBatch) -> Floats:
    """Each tune's faults in each condition, as (FAULTS, 3 axes, tunes, CONDITIONS)"""
    faults = faults_of(job.programme, TuningFleet(job.drone, job.tunes, CONDITIONS).fly)
    return faults.reshape(*faults.shape[:2], len(job.tunes), len(CONDITIONS))


class TuningFleet(Fleet):
    def __init__(self, drone: Drone, tunes: Sequence[Tune], conditions: Sequence[Condition]) -> None:
        super().__init__([condition.apply(drone, tune) for tune in tunes for condition in conditions])
        self._charges = np.tile([condition.charge_used for condition in conditions], len(tunes))
        # Every tune meets the same noise and the same wash, so that none wins by luck.
        self._dice = np.tile(random_states(0, len(conditions)), len(tunes))

    def fly(self, manoeuvre: TuneManoeuvre) -> TrialRecord:
        self.place((0, 0, HEIGHT), (0, 0, -manoeuvre.sinking), body_rates=manoeuvre.knock)
        everyone, blocks = np.arange(self.count), self._lanes.blocks
        self._lanes.write("charge_used", everyone, self._charges)
        self._lanes.write("random", everyone, self._dice)
        rates, duties = blocks["body_rates"].swapaxes(0, 1), blocks["duty"].swapaxes(0, 1)
        record = np.empty((len(manoeuvre.sticks), 7, len(blocks), LANES), np.float32)
        for row, sticks in zip(record, manoeuvre.sticks, strict=True):
            self.step(sticks, PACKET_TICKS)
            row[:3], row[3:] = rates, duties
        flown = record.reshape(len(record), 7, -1)[..., : self.count].astype(np.float64)
        return TrialRecord(np.degrees(flown[:, :3]), flown[:, 3:])
