"""Draws drones: bodies, propellers and shadows."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import moderngl
import numpy as np

from dronesim.camera.view import Floats
from dronesim.garage.drone import Drone
from dronesim.render.batches import Batch, Batches
from dronesim.render.blocks import srgb
from dronesim.render.device import Device, write_uniform
from dronesim.render.drone_model import ACCENT, LED, drone_pieces
from dronesim.render.frame import DroneSighting
from dronesim.render.painter import PiecePainter

SQUARE = ((-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1))
EXPOSURE = 0.0022  # Seconds over which a blade smears.
# Rad/s. A blade drawn at its true speed would jump about at random between frames, or seem to stand still.
FASTEST_SHOWN = 38.0
_SENSES = np.array([-1.0, 1.0, 1.0, -1.0])


class _Model(NamedTuple):
    batches: list[Batch]
    rotors: Floats  # (4, 4): position and radius.


class DronePainter:
    def __init__(self, device: Device, pieces: PiecePainter) -> None:
        self._pieces = pieces
        self._propeller, self._shadow = device.program("propellers"), device.program("drone_shadow")
        square = device.buffer(SQUARE), "2f", "corner"
        self._discs, self._patch = device.mesh(self._propeller, square), device.mesh(self._shadow, square)
        write_uniform(self._propeller, "colors", [srgb(LED), srgb(ACCENT)] * 2)
        self._model = lru_cache(maxsize=32)(_build_model)
        self._angles, self._time = np.zeros((0, 4)), 0.0

    def draw_bodies(self, sightings: Sequence[DroneSighting]) -> None:
        for sighting in sightings:
            if not sighting.hidden:
                self._pieces.draw(self._model(sighting.drone).batches, _placement(sighting))

    def draw_shadows(self, sightings: Sequence[DroneSighting]) -> None:
        """On the ground. Needs blending."""
        for sighting in sightings:
            self._place(self._shadow, sighting)
            self._patch.render()

    def draw_propellers(self, sightings: Sequence[DroneSighting], time: float) -> None:
        """Needs blending."""
        if len(self._angles) != len(sightings):
            self._angles = np.tile([0.3, 1.1, 1.8, 0.7], (len(sightings), 1))
        seconds, self._time = time - self._time, time
        for sighting, angles in zip(sightings, self._angles, strict=True):
            if not sighting.hidden:
                speeds = np.asarray(sighting.rotor_speeds)
                angles += _SENSES * FASTEST_SHOWN * np.tanh(speeds / 300) * seconds
                angles %= math.tau
                self._place(self._propeller, sighting)
                write_uniform(self._propeller, "spins", np.transpose([angles, np.abs(speeds) * EXPOSURE, _SENSES]))
                self._discs.render(instances=4)

    def _place(self, program: moderngl.Program, sighting: DroneSighting) -> None:
        write_uniform(program, "placement", _placement(sighting).T)
        write_uniform(program, "rotors", self._model(sighting.drone).rotors)


def _build_model(drone: Drone) -> _Model:
    rotors = np.array([(*position, drone.propeller.radius) for position in drone.body.rotor_positions])
    return _Model(list(Batches(drone_pieces(drone)).everything(level=0)), rotors)


def _placement(sighting: DroneSighting) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = sighting.pose.axes, sighting.pose.position
    return matrix
