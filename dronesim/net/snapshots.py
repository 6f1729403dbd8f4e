"""What a heat tells of each drone, of each pilot's camera, and of an arena's shots."""

import math
import struct
from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from dronesim.game.arena.news import News
from dronesim.maths import Floats
from dronesim.net.codec import WireError, decode_as
from dronesim.physics.placing import MAX_COORDINATE
from dronesim.physics.reading import Reading

_DRONE, _CAMERA = struct.Struct("<BBh3f4h3h3hH"), struct.Struct("<BhhHH")
CAMERA_BYTES = _CAMERA.size
CAMERA_MODES = ("fpv", "chase", "line-of-sight", "trackside", "orbit", "free")
_WHOLE, _CENTI = 32767, 100
_ARMED, _TOUCHING, _HIDDEN, _LEAPS = 1, 2, 4, 8


class EntityState(NamedTuple):
    slot: int
    tick: int
    position: Floats
    attitude: Floats
    velocity: Floats
    body_rates: Floats
    rotor_speed: float  # The mean.
    armed: bool
    touching: bool
    hidden: bool
    leaps: int  # Changes whenever the drone is put somewhere instead of flying there.


class CameraState(NamedTuple):
    """A pilot's view, for those who watch them. Angles are in radians. In FPV the pitch is the camera's tilt."""

    mode: str = "fpv"
    yaw: float = 0.0
    pitch: float = 0.0
    fov: float = math.radians(120)  # Before the zoom.
    zoom: float = 1.0  # Multiplies the field of view.


def pack_entity(slot: int, state: Reading, now: int, *, hidden: bool, leaps: int) -> bytes:
    flags = _ARMED * state.armed | _TOUCHING * state.touching | _HIDDEN * hidden | _LEAPS * (leaps % 32)
    shorts: list[float] = [round(part * _WHOLE) for part in state.attitude]
    shorts += _within(_WHOLE, [round(part * _CENTI) for part in state.velocity + state.body_rates])
    rotors = min(round(sum(map(abs, state.rotor_speeds)) / 4), 0xFFFF)
    position = _within(MAX_COORDINATE, state.position)
    return _DRONE.pack(slot, flags, min(max(now - state.tick, -_WHOLE), _WHOLE), *position, *shorts, rotors)


def _within(most: float, numbers: Sequence[float]) -> Sequence[float]:
    return numbers if max(map(abs, numbers)) <= most else [min(max(number, -most), most) for number in numbers]


def unpack_entities(data: bytes, now: int) -> Iterator[EntityState]:
    if len(data) % _DRONE.size:
        raise WireError("part of a drone")
    for slot, flags, lag, *numbers, rotors in _DRONE.iter_unpack(data):
        length, row = math.hypot(*numbers[3:7]), np.array(numbers, np.float64)
        if not length or not all(abs(number) <= MAX_COORDINATE for number in numbers[:3]):
            raise WireError("an impossible drone")
        motion = row[:3], row[3:7] / length, row[7:10] / _CENTI, row[10:] / _CENTI
        armed, touching, hidden = (bool(flags & flag) for flag in (_ARMED, _TOUCHING, _HIDDEN))
        yield EntityState(slot, now - lag, *motion, float(rotors), armed, touching, hidden, flags // _LEAPS)


def pack_camera(camera: CameraState) -> bytes:
    yaw, pitch = (round(math.remainder(angle, math.tau) / math.pi * _WHOLE) for angle in (camera.yaw, camera.pitch))
    fov, zoom = (round(min(max(share, 0.0), 1.0) * 0xFFFF) for share in (camera.fov / math.pi, camera.zoom))
    return _CAMERA.pack(CAMERA_MODES.index(camera.mode), yaw, pitch, fov, zoom)


def unpack_camera(data: bytes) -> CameraState:
    if len(data) != CAMERA_BYTES or data[0] >= len(CAMERA_MODES):
        raise WireError("a camera that does not exist")
    mode, yaw, pitch, fov, zoom = _CAMERA.unpack(data)
    wide = min(max(fov / 0xFFFF * math.pi, math.radians(10)), math.radians(175))
    return CameraState(
        CAMERA_MODES[mode], yaw / _WHOLE * math.pi, pitch / _WHOLE * math.pi, wide, max(zoom / 0xFFFF, 0.05)
    )


def unpack_cameras(data: bytes) -> Iterator[tuple[int, CameraState]]:
    """Decode a snapshot's cameras, each with its pilot's slot."""
    for start in range(0, len(data), 1 + CAMERA_BYTES):
        yield data[start], unpack_camera(data[start + 1 : start + 1 + CAMERA_BYTES])


MOST_NEWS = 256  # In one message.
_DECODER = msgspec.msgpack.Decoder(Annotated[list[News], msgspec.Meta(max_length=MOST_NEWS)])


def pack_news(news: Sequence[News]) -> list[bytes]:
    return [msgspec.msgpack.encode(news[first : first + MOST_NEWS]) for first in range(0, len(news), MOST_NEWS)]


def unpack_news(data: bytes) -> list[News]:
    """Decode an arena's news. Raises only WireError."""
    news: list[News] = decode_as(_DECODER, data)
    return news
