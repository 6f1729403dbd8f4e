"""What a flight tells whoever is recording it."""

from typing import NamedTuple, Protocol

from dronesim.flight.sticks import Mode, Sticks
from dronesim.garage.drone import Drone
from dronesim.physics.events import Event
from dronesim.replay.notes import Deed


class Outset(NamedTuple):
    """A flight as it stood on the pad, and what it has been told since."""

    drone: Drone
    mode: Mode
    prop_damage: bool
    armed: bool
    laps: int | None
    deeds: list[Deed]


class Witness(Protocol):
    def about_to_jump(self) -> None:
        """The drone is about to be put somewhere else."""

    def did(self, deed: Deed) -> None: ...

    def about_to_fly(self, sticks: Sticks, ticks: int) -> None: ...

    def met(self, event: Event, passed: int | None, lap: float | None) -> None:
        """With the gate's place in the route if it counted, and the lap's time if it ended one."""

    def beat(self) -> None:
        """A hundred times a second."""
