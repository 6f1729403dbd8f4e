"""AI pilots who fly the same course beside a person, each in a world of its own."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from dronesim.course.solids import Floats
from dronesim.flight.sticks import Sticks
from dronesim.game.flight import Flight
from dronesim.garage.drone import Drone
from dronesim.pilot.pilot import PilotMaker

STAGGER = 0.7  # s.
FLAT_PACK = 0.9  # A rival then starts again on a fresh one.


@dataclass(frozen=True, slots=True, eq=False)
class Field:
    """Who else flies, all in one kind of drone, and the line to draw: its points and the speed at each."""

    drone: Drone
    pilots: Mapping[str, PilotMaker] = field(default_factory=dict)
    line: tuple[Floats, Floats] | None = None


class Rivals:
    """They wait on the pad until the person takes off, and leave it one after another."""

    def __init__(self, leader: Flight, entrants: Field) -> None:
        self._leader, self.started, self._seconds = leader, False, 0.0
        self.flights = {
            name: Flight(entrants.drone, leader.course.track, pilot=maker, seed=seed)
            for seed, (name, maker) in enumerate(entrants.pilots.items(), 1)
        }

    def advance(self, seconds: float) -> None:
        state = self._leader.state
        self.started |= state.armed and not state.touching and state.speed > 0.3
        self._seconds += seconds * self.started
        for flight in list(self.flights.values())[: math.ceil(self._seconds / STAGGER)]:
            if flight.state.charge_used > FLAT_PACK:
                flight.restart()
            flight.advance(seconds, Sticks())

    def restart(self) -> None:
        for flight in self.flights.values() if self.started else ():
            flight.restart()
        self.started, self._seconds = False, 0.0

    def close(self) -> None:
        for flight in self.flights.values():
            flight.close()
