"""A frame's sound scene, and how the air carries it to the camera: distance, panning and Doppler shift."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from dronesim.maths import Floats, Vector

SOUND_SPEED = 343.0  # m/s at 20 °C.
NEAR = 3.0  # m. Nearer is no louder; beyond, pressure falls with distance.
WIDEST_PAN = 0.85  # Of the way to one ear alone, which is tiring in headphones.
CENTRED = math.sqrt(0.5), math.sqrt(0.5)


@dataclass(frozen=True, slots=True, eq=False)
class Listener:
    position: Floats
    velocity: Floats
    left: Floats  # The unit vector through the left ear.
    airspeed: float = 0.0


@dataclass(frozen=True, slots=True)
class Rotors:
    blades: int
    radius: float
    top_speed: float  # rad/s


@dataclass(frozen=True, slots=True, eq=False)
class Source:
    key: Hashable  # The same in every frame, so that its tones run on.
    rotors: Rotors
    rotor_speeds: Floats  # Rear right, front right, rear left, front left.
    position: Floats
    velocity: Floats
    carries_listener: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class SoundScene:
    listener: Listener
    sources: Sequence[Source] = ()


def ears(listener: Listener, position: Floats) -> tuple[float, float]:
    """The gain at the left ear and at the right. Panning keeps the power."""
    offset, distance = _offset(listener, position)
    side = _dot(offset, listener.left) / max(distance, 1.0)
    angle, gain = (1 - WIDEST_PAN * side) * math.pi / 4, NEAR / max(distance, NEAR)
    return gain * math.cos(angle), gain * math.sin(angle)


def doppler(listener: Listener, source: Source) -> float:
    """The pitch heard over the pitch made."""
    offset, distance = _offset(listener, source.position)
    if source.carries_listener or distance < 1e-6:
        return 1.0
    closing = min(max(_dot(offset, listener.velocity) / distance / SOUND_SPEED, -0.5), 0.5)
    receding = min(max(_dot(offset, source.velocity) / distance / SOUND_SPEED, -0.5), 0.5)
    return (1 + closing) / (1 + receding)


def _offset(listener: Listener, position: Floats) -> tuple[Vector, float]:
    """From the listener to a position, and how far that is. On three numbers, plain floats are quicker than numpy."""
    (x, y, z), (a, b, c) = position.tolist(), listener.position.tolist()
    return (x - a, y - b, z - c), math.hypot(x - a, y - b, z - c)


def _dot(vector: Vector, other: Floats) -> float:
    x, y, z = other.tolist()
    return float(vector[0] * x + vector[1] * y + vector[2] * z)
