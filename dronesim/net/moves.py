"""What a pilot does, eight bytes at a time, and the one way in which server and client both fly it."""

import math
import struct
from collections.abc import Collection, Iterable
from dataclasses import fields
from typing import NamedTuple

from dronesim.flight.arming import Refusal
from dronesim.flight.sticks import STICK_STEPS, Mode, Sticks
from dronesim.game.flight import Flight
from dronesim.net.codec import WireError
from dronesim.physics.events import Event
from dronesim.rules.commands import Arm, Disarm, PilotCommand, Respawn, SetMode

MOVE_BYTES, MOST_TICKS, MOVES_PER_DATAGRAM = 8, 255, 128
STICK_TICKS = 4  # The sticks change no oftener than over a 250 Hz radio link.
_MODES = tuple(Mode)
_AXIS = [min(step - STICK_STEPS, STICK_STEPS) / STICK_STEPS for step in range(4096)]
_THROTTLE = [min(step, STICK_STEPS) / STICK_STEPS for step in range(4096)]
_SET_ROLL, _SET_PITCH, _SET_YAW, _SET_THROTTLE = (vars(Sticks)[field.name].__set__ for field in fields(Sticks))


class Move(NamedTuple):
    """Sticks, and a flight's four bits of buttons, held for some ticks."""

    ticks: int
    sticks: Sticks = Sticks()
    buttons: int = 0


PilotInput = Move | PilotCommand  # A command takes no time.
_FLY, _ARM, _TURTLE, _DISARM, _RESPAWN, _SET_MODE = range(6)  # The top four bits of each.


def pack_move(given: PilotInput) -> bytes:
    match given:
        case Move():
            code, (ticks, sticks, buttons) = _FLY, given
        case Arm(held, turtle):
            code, ticks, sticks, buttons = _TURTLE if turtle else _ARM, 0, Sticks(*held), 0
        case SetMode(mode):
            code, ticks, sticks, buttons = _SET_MODE, 0, Sticks(), _MODES.index(mode)
        case _:
            code, ticks, sticks, buttons = _DISARM if isinstance(given, Disarm) else _RESPAWN, 0, Sticks(), 0
    roll, pitch, yaw = (round((axis + 1) * STICK_STEPS) for axis in (sticks.roll, sticks.pitch, sticks.yaw))
    word = ticks | roll << 8 | pitch << 20 | yaw << 32 | round(sticks.throttle * STICK_STEPS) << 44
    return (word | buttons << 56 | code << 60).to_bytes(MOVE_BYTES, "little")


def unpack_moves(data: bytes) -> Iterable[PilotInput]:
    if len(data) % MOVE_BYTES:
        raise WireError("part of a move")
    for (word,) in struct.iter_unpack("<Q", data):
        ticks, buttons, code = word & 0xFF, word >> 56 & 0xF, word >> 60
        if code > _SET_MODE or (code == _FLY) == (not ticks):
            raise WireError("a move that does not exist")
        if buttons >= len(_MODES) and code == _SET_MODE:
            raise WireError("a flight mode that does not exist")
        # The tables hold values that are limited and quantised already; doing that again is a tenth of a server's work.
        sticks = object.__new__(Sticks)
        _SET_ROLL(sticks, _AXIS[word >> 8 & 0xFFF])
        _SET_PITCH(sticks, _AXIS[word >> 20 & 0xFFF])
        _SET_YAW(sticks, _AXIS[word >> 32 & 0xFFF])
        _SET_THROTTLE(sticks, _THROTTLE[word >> 44 & 0xFFF])
        yield tuple.__new__(Move, (ticks, sticks, buttons)) if ticks else _command(code, sticks, buttons)


def _command(code: int, sticks: Sticks, buttons: int) -> PilotCommand:
    if code in (_ARM, _TURTLE):
        return Arm.on(sticks, turtle=code == _TURTLE)
    return SetMode(_MODES[buttons]) if code == _SET_MODE else Disarm() if code == _DISARM else Respawn()


def obey(flight: Flight, command: PilotCommand, modes: Collection[Mode]) -> Refusal | None:
    """Carry out a command, if the room allows it. This and `fly_until` pass by a client's overrides, which send it."""
    return None if isinstance(command, SetMode) and command.mode not in modes else Flight.apply(flight, command)


def fly_until(flight: Flight, tick: int, sticks: Sticks) -> list[Event]:
    """Fly a move. Whatever of it lies before the flight's own clock is lost: that time was flown without it."""
    return Flight.step(flight, sticks, tick - flight.simulation.tick)


def require_finite(flight: Flight) -> None:
    """Raise FloatingPointError if the state is not finite. The simulation does so itself, but a tick later."""
    seen = flight.simulation.reading
    if not math.isfinite(sum(seen.velocity) + sum(seen.body_rates) + sum(seen.rotor_speeds)):
        raise FloatingPointError("the flight has left the range of numbers that the physics can follow")
