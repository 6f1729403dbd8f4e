"""Everything that changes from one picture to the next."""

from collections.abc import Sequence
from dataclasses import dataclass

from dronesim.camera.view import Floats, View
from dronesim.course.openings import Opening
from dronesim.garage.drone import Drone
from dronesim.physics.state import Pose


@dataclass(frozen=True, slots=True, eq=False)
class DroneSighting:
    drone: Drone
    pose: Pose
    rotor_speeds: Floats
    hidden: bool = False  # Not drawn, but it still casts its shadow.


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    view: View
    drones: Sequence[DroneSighting] = ()
    next_opening: Opening | None = None
    time: float = 0.0  # Seconds; it moves grass, propellers and the highlight.
