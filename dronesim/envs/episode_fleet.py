"""The fleet behind the vector environment."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dronesim.envs.observing import Gates, RaceRules, StepReport, report_fleet
from dronesim.envs.task import Starts
from dronesim.garage.drone import Drone
from dronesim.maths import Mask, Singles
from dronesim.physics.fleet.fleet import Fleet
from dronesim.physics.fleet.lanes import Indices

_NO_SPIN = np.zeros(3)


class RoutePlaces(NamedTuple):
    """Where each drone is, and how many gates it has passed."""

    position: Singles
    passed: Gates


class EpisodeFleet(Fleet):
    """A fleet that restarts episodes without checking its own starts, and reports on them without building a state."""

    def route_places(self) -> RoutePlaces:
        return RoutePlaces(self._lanes.read("position"), self._runs["passed"][: self.count].copy())

    def restart(self, which: Indices | None, drones: Sequence[Drone], starts: Starts) -> None:
        """As `equip` and then `place`. With no `drones`, each keeps the one that it has."""
        chosen = np.arange(self.count) if which is None else which
        if drones:
            self._assign(drones, chosen, afresh=which is None)
        motion = starts.position, starts.velocity, starts.attitude, _NO_SPIN
        self._place(chosen, motion, starts.passed, afresh=which is None)

    def report(self, before: RoutePlaces, restarted: Mask, rules: RaceRules, last_tick: float) -> StepReport:
        """The step that began at `before`. An episode is truncated once it is `last_tick` old."""
        report = StepReport.empty(self.count)
        report_fleet(self._lanes.blocks, self._runs, *before, restarted, rules, self.tick, float(last_tick), report)
        return report
