"""What a replay notes of one drone besides its sticks and its motion: the commands it was given, and what it met."""

from typing import Annotated

from msgspec import Meta, Struct

from dronesim.rules.commands import FlightCommand, Size, Vector
from dronesim.rules.laps import GatePassed, LapCompleted

MAX_SECONDS = 7200
Seconds = Annotated[float, Meta(ge=-1, le=MAX_SECONDS + 1)]
Id = Annotated[str, Meta(max_length=200)]


class Note(Struct, frozen=True, array_like=True, tag=str.lower):
    """Something that the drone met. A class's name and the order of its fields are the file format."""


class Crossed(Note, frozen=True):
    time: Seconds
    gate: Id
    forward: bool


class Touched(Note, frozen=True):
    time: Seconds
    obstacle: Id
    position: Vector
    speed: Size


Occurrence = Crossed | Touched | GatePassed | LapCompleted
Noted = tuple[Annotated[int, Meta(ge=0, le=MAX_SECONDS * 1000 + 1000)], FlightCommand | Occurrence]  # With its tick.
