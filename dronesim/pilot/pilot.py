"""What a flight asks of whatever flies it in a person's place."""

from collections.abc import Callable
from typing import Protocol

from dronesim.course.course import Course
from dronesim.flight.sticks import Mode, Sticks
from dronesim.garage.drone import Drone
from dronesim.physics.state import State


class Pilot(Protocol):
    @property
    def stuck(self) -> bool:
        """Time to respawn."""

    def sticks(self, state: State, next_index: int) -> Sticks:
        """Asked every 10 ticks. `next_index` is the place in the route of the gate to fly next."""


def camera_tilt_of(pilot: Pilot | None) -> float | None:
    """The camera tilt in degrees that a pilot asks for, by an attribute of that name. Most have none."""
    return getattr(pilot, "camera_tilt", None)


PilotMaker = Callable[[Drone, Course, Mode], Pilot]  # Is called again after each respawn and restart.
