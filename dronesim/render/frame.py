"""Everything that changes from one picture to the next."""

from collections.abc import Sequence
from dataclasses import dataclass

from dronesim.camera.view import Sweep, View
from dronesim.course.openings import Opening
from dronesim.garage.drone import Drone
from dronesim.maths import Floats
from dronesim.physics.state import Pose
from dronesim.render.dust import Dust
from dronesim.render.glows import Glow
from dronesim.render.wreck import Wreck


@dataclass(frozen=True, slots=True, eq=False)
class DroneSighting:
    drone: Drone
    pose: Pose
    rotor_speeds: Floats
    hidden: bool = False  # Not drawn, but it still casts its shadow.
    ghost: tuple[float, float, float] | None = None  # A tint, 0..1: it is then translucent, and casts no shadow.


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    view: View
    drones: Sequence[DroneSighting] = ()
    next_opening: Opening | None = None
    time: float = 0.0  # Seconds; it moves grass, propellers and the highlight.
    dust: Dust | None = None
    sweep: Sweep | None = None  # Given, the picture has motion blur.
    glows: Sequence[Glow] = ()
    wrecks: Sequence[Wreck] = ()
    vehicle_time: float | None = None  # Given, the map's vehicles are drawn where they are at that time.
