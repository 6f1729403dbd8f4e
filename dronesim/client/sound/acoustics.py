"""A frame's sound scene, and how the air carries it to the camera: distance, panning and Doppler shift."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from dronesim.maths import Floats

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
    offset = position - listener.position
    distance = math.hypot(*offset.tolist())
    side = float(offset @ listener.left) / max(distance, 1.0)
    angle, gain = (1 - WIDEST_PAN * side) * math.pi / 4, NEAR / max(distance, NEAR)
    return gain * math.cos(angle), gain * math.sin(angle)


def doppler(listener: Listener, source: Source) -> float:
    """The pitch heard over the pitch made."""
    offset = source.position - listener.position
    distance = math.hypot(*offset.tolist())
    if source.carries_listener or distance < 1e-6:
        return 1.0
    closing, receding = (
        min(max(float(velocity @ offset) / distance / SOUND_SPEED, -0.5), 0.5)
        for velocity in (listener.velocity, source.velocity)
    )
    return (1 + closing) / (1 + receding)
