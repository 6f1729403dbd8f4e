"""What a pilot does, eight bytes at a time, and the one way in which server and client both fly it."""

import math
import struct
from collections.abc import Collection, Iterable
from dataclasses import fields
from enum import IntEnum
from typing import NamedTuple

from dronesim.flight.sticks import STICK_STEPS, Mode, Sticks
from dronesim.game.flight import Flight
from dronesim.net.codec import WireError
from dronesim.physics.events import Event

MOVE_BYTES, MOST_TICKS, MOVES_PER_DATAGRAM = 8, 255, 128
STICK_TICKS = 4  # The sticks change no oftener than over a 250 Hz radio link.
_MODES = tuple(Mode)
_AXIS = [min(step - STICK_STEPS, STICK_STEPS) / STICK_STEPS for step in range(4096)]
_THROTTLE = [min(step, STICK_STEPS) / STICK_STEPS for step in range(4096)]
_SET_ROLL, _SET_PITCH, _SET_YAW, _SET_THROTTLE = (vars(Sticks)[field.name].__set__ for field in fields(Sticks))


class Action(IntEnum):
    FLY = 0
    ARM = 1
    TURTLE = 2
    DISARM = 3
    RESPAWN = 4
    SET_MODE = 5


_ACTIONS = tuple(Action)


class Move(NamedTuple):
    """Only `FLY` takes time. `buttons` are four bits of the mode's own; with `SET_MODE`, the flight mode's number."""

    action: Action
    ticks: int = 0
    sticks: Sticks = Sticks()
    buttons: int = 0

    @classmethod
    def to_mode(cls, mode: Mode) -> "Move":
        return cls(Action.SET_MODE, buttons=_MODES.index(mode))


def pack_move(move: Move) -> bytes:
    sticks = move.sticks
    roll, pitch, yaw = (round((axis + 1) * STICK_STEPS) for axis in (sticks.roll, sticks.pitch, sticks.yaw))
    word = move.ticks | roll << 8 | pitch << 20 | yaw << 32 | round(sticks.throttle * STICK_STEPS) << 44
    return (word | move.buttons << 56 | move.action << 60).to_bytes(MOVE_BYTES, "little")


def unpack_moves(data: bytes) -> Iterable[Move]:
    if len(data) % MOVE_BYTES:
        raise WireError("part of a move")
    for (word,) in struct.iter_unpack("<Q", data):
        ticks, buttons, action = word & 0xFF, word >> 56 & 0xF, word >> 60
        if action >= len(_ACTIONS) or (not action) == (not ticks):
            raise WireError("a move that does not exist")
        if buttons >= len(_MODES) and action == Action.SET_MODE:
            raise WireError("a flight mode that does not exist")
        # The tables hold values that are limited and quantised already; doing that again is a tenth of a server's work.
        sticks = object.__new__(Sticks)
        _SET_ROLL(sticks, _AXIS[word >> 8 & 0xFFF])
        _SET_PITCH(sticks, _AXIS[word >> 20 & 0xFFF])
        _SET_YAW(sticks, _AXIS[word >> 32 & 0xFFF])
        _SET_THROTTLE(sticks, _THROTTLE[word >> 44 & 0xFFF])
        yield tuple.__new__(Move, (_ACTIONS[action], ticks, sticks, buttons))


def command(flight: Flight, move: Move, modes: Collection[Mode]) -> None:
    """Through `Flight`'s own methods, since a client's flight overrides them to make moves."""
    match move.action:
        case Action.ARM | Action.TURTLE:
            Flight.arm(flight, move.sticks, move.action is Action.TURTLE)
        case Action.DISARM:
            Flight.disarm(flight)
        case Action.RESPAWN:
            Flight.respawn(flight)
        case Action.SET_MODE if _MODES[move.buttons] in modes:
            Flight.set_mode(flight, _MODES[move.buttons])


def fly_until(flight: Flight, tick: int, sticks: Sticks) -> list[Event]:
    """Whatever of a move lies before the flight's own clock is lost: that time was flown without it."""
    return Flight.step(flight, sticks, tick - flight.simulation.tick)


def require_finite(flight: Flight) -> None:
    """The simulation raises the same error itself, but a tick later."""
    seen = flight.simulation.reading
    if not math.isfinite(sum(seen.velocity) + sum(seen.body_rates) + sum(seen.rotor_speeds)):
        raise FloatingPointError("the flight has left the range of numbers that the physics can follow")
