"""A drone's whole state for a correction, and the few figures by which the need for one is judged.

Only what changes in flight is sent. The airframe and the tune stay the receiver's own, and each number is checked.
"""

import math
import struct

import numpy as np

from dronesim.flight.block import BLOCK, LASTING, STATE, TURTLE
from dronesim.flight.gains import MODE_CODES
from dronesim.flight.sticks import Mode
from dronesim.game.flight import Flight
from dronesim.net.codec import WireError
from dronesim.physics.placing import checked_placing
from dronesim.physics.reading import word_places
from dronesim.physics.simulation import Simulation
from dronesim.physics.snapshot import Snapshot
from dronesim.physics.world import Motion

# Past these the two flights have parted. Machines that round differently take seconds to drift so far.
NEAR_METRES, NEAR_SPEED, NEAR_TURN = 0.005, 0.02, 0.001  # The last is between quaternions: a ninth of a degree.
_HEAD, _CHECK = struct.Struct("<13dIII?"), struct.Struct("<10fI")
_LARGEST = 1e12
_PLACES = word_places(*LASTING | STATE)


def pack_state(simulation: Simulation) -> bytes:
    saved = simulation.save()
    block, motion = np.frombuffer(saved.block, BLOCK)[0], [number for part in saved.motion for number in part]
    head = _HEAD.pack(*motion, saved.tick, int(block["tick"]), int(block["random"][0]), simulation.turtle)
    return head + np.frombuffer(saved.block, np.float32)[_PLACES].astype("<f4").tobytes()


def take_state(simulation: Simulation, data: bytes, mode: Mode) -> None:
    if len(data) != _HEAD.size + 4 * len(_PLACES):
        raise WireError("a state of the wrong size")
    *numbers, tick, block_tick, random, turtle = _HEAD.unpack_from(data)
    floats = np.frombuffer(data, "<f4", offset=_HEAD.size)
    motion = Motion._make(tuple(numbers[start:end]) for start, end in ((0, 3), (3, 7), (7, 10), (10, 13)))
    try:
        checked_placing(motion.position, motion.velocity, motion.attitude, motion.spin)
    except ValueError:
        raise WireError("an impossible state") from None
    if abs(math.hypot(*motion.attitude) - 1) > 1e-3 or not (np.abs(floats) <= _LARGEST).all():
        raise WireError("an impossible state")
    own = simulation.save()
    words = np.frombuffer(own.block, np.float32).copy()
    words[_PLACES] = floats
    block = words.view(BLOCK)[0]
    block["tick"], block["random"][0], block["mode"] = block_tick, random, TURTLE if turtle else MODE_CODES[mode]
    touched = tuple((name, min(when, tick)) for name, when in own.touched)
    simulation.restore(Snapshot(tick, motion, mode, words.tobytes(), touched))


def pack_check(flight: Flight) -> bytes:
    state = flight.simulation.reading
    return _CHECK.pack(*state.position, *state.velocity, *state.attitude, flight.timer.passed)


def agrees(flight: Flight, check: bytes) -> bool:
    if len(check) != _CHECK.size:
        raise WireError("a check of the wrong size")
    state, (*theirs, passed) = flight.simulation.reading, _CHECK.unpack(check)
    x, y, z, w = theirs[6:]
    turn = min(math.dist(state.attitude, (x, y, z, w)), math.dist(state.attitude, (-x, -y, -z, -w)))
    near = math.dist(state.position, theirs[:3]) < NEAR_METRES and math.dist(state.velocity, theirs[3:6]) < NEAR_SPEED
    return near and turn < NEAR_TURN and passed == flight.timer.passed
