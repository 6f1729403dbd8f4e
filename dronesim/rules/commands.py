"""What a drone can be told besides its sticks. The game, the recorder, the verifier and the wire all use these."""

from typing import Annotated

from msgspec import Meta, Struct

from dronesim.flight.sticks import Mode, Sticks
from dronesim.flight.tune import Tune
from dronesim.garage.drone import CameraTilt

Size = Annotated[float, Meta(ge=-1e6, le=1e6)]
Vector = tuple[Size, Size, Size]


class _Command(Struct, frozen=True, array_like=True, tag=str.lower):
    """A command. Its class's name and the order of its fields are the replay format."""


class Arm(_Command, frozen=True):
    sticks: tuple[Size, Size, Size, Size]
    turtle: bool

    @classmethod
    def on(cls, sticks: Sticks, turtle: bool = False) -> "Arm":
        return cls((sticks.roll, sticks.pitch, sticks.yaw, sticks.throttle), turtle)


class Disarm(_Command, frozen=True):
    """Stop the motors."""


class SetMode(_Command, frozen=True):
    mode: Mode


class Hold(_Command, frozen=True):
    held: bool


class Respawn(_Command, frozen=True):
    """Go back to the last gate flown."""


class Restart(_Command, frozen=True):
    armed: bool


class Place(_Command, frozen=True):
    position: Vector
    velocity: Vector
    attitude: tuple[Size, Size, Size, Size]
    body_rates: Vector
    hold: bool


class Push(_Command, frozen=True):
    impulse: tuple[float, float, float]
    twist: tuple[float, float, float]


class Recharge(_Command, frozen=True):
    """Fit a full pack."""


class Retune(_Command, frozen=True):
    tune: Tune


class TiltCamera(_Command, frozen=True):
    degrees: CameraTilt


class AllowDamage(_Command, frozen=True):
    allowed: bool


class SetPropWash(_Command, frozen=True):
    wash: Annotated[float, Meta(ge=0, le=1)]  # As a propeller's.


class WantLaps(_Command, frozen=True):
    laps: int | None


class AllowRewind(_Command, frozen=True):
    """Keep a history from now on."""


class Rewind(_Command, frozen=True):
    """Go back to the state that the flight had at an earlier tick of its own clock."""

    tick: Annotated[int, Meta(ge=0, le=2**40)]


class Overruled(_Command, frozen=True):
    """Marks that the simulation or lap timer was set from outside, as by a server. That cannot be reflown."""


PilotCommand = Arm | Disarm | Respawn | SetMode  # All that a pilot may send to a server.
Jump = Respawn | Restart | Place | Rewind | Overruled
_Setting = Retune | TiltCamera | AllowDamage | AllowRewind | SetPropWash | WantLaps
FlightCommand = PilotCommand | Jump | Hold | Push | Recharge | _Setting
