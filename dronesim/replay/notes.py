"""What a replay notes of one drone besides its sticks and its motion: the commands it was given, and what it met."""

from typing import Annotated

from msgspec import Meta, Struct

from dronesim.course.track import MAX_ROUTE
from dronesim.flight.sticks import Mode
from dronesim.flight.tune import Tune
from dronesim.garage.drone import CameraTilt

MAX_SECONDS = 7200
Seconds = Annotated[float, Meta(ge=-1, le=MAX_SECONDS + 1)]
Size = Annotated[float, Meta(ge=-1e6, le=1e6)]
Vector = tuple[Size, Size, Size]
Id = Annotated[str, Meta(max_length=200)]


class Note(Struct, frozen=True, array_like=True, tag=str.lower):
    """A class's name and the order of its fields are the file format."""


class Arm(Note, frozen=True):
    sticks: tuple[Size, Size, Size, Size]
    turtle: bool


class Disarm(Note, frozen=True):
    pass


class SetMode(Note, frozen=True):
    mode: Mode


class Hold(Note, frozen=True):
    held: bool


class Respawn(Note, frozen=True):
    pass


class Restart(Note, frozen=True):
    armed: bool


class Place(Note, frozen=True):
    position: Vector
    velocity: Vector
    attitude: tuple[Size, Size, Size, Size]
    body_rates: Vector
    hold: bool


class Push(Note, frozen=True):
    impulse: tuple[float, float, float]
    twist: tuple[float, float, float]


class Recharge(Note, frozen=True):
    pass


class Retune(Note, frozen=True):
    tune: Tune


class TiltCamera(Note, frozen=True):
    degrees: CameraTilt


class AllowDamage(Note, frozen=True):
    allowed: bool


class WantLaps(Note, frozen=True):
    laps: int | None


class Overruled(Note, frozen=True):
    """The simulation or the lap timer was set from outside, as when a server corrects it. That cannot be reflown."""


class Crossed(Note, frozen=True):
    time: Seconds
    gate: Id
    forward: bool


class Touched(Note, frozen=True):
    time: Seconds
    obstacle: Id
    position: Vector
    speed: Size


class Passed(Note, frozen=True):
    """A crossing that the route asked for."""

    time: Seconds
    index: Annotated[int, Meta(ge=0, le=MAX_ROUTE)]


class Lapped(Note, frozen=True):
    time: Seconds
    seconds: Annotated[float, Meta(ge=0, le=1e6)]


Jump = Respawn | Restart | Place | Overruled
Deed = Jump | Arm | Disarm | SetMode | Hold | Push | Recharge | Retune | TiltCamera | AllowDamage | WantLaps
Outcome = Crossed | Touched | Passed | Lapped
Noted = tuple[Annotated[int, Meta(ge=0, le=MAX_SECONDS * 1000 + 1000)], Deed | Outcome]  # With its tick.
