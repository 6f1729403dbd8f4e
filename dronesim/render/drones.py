"""Draws drones: bodies and propellers."""

import math
from collections.abc import Sequence

import moderngl
import numpy as np

from dronesim.maths import Floats
from dronesim.render.blocks import srgb
from dronesim.render.device import Device, write_uniform
from dronesim.render.frame import DroneSighting
from dronesim.render.model.assembly import RESTING_ANGLES, blades_of, rotor_senses
from dronesim.render.model_cache import ModelCache

SQUARE = ((-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1))
EXPOSURE = 0.0022  # Seconds over which a blade smears.
# Rad/s. A blade drawn at its true speed would jump about at random between frames, or seem to stand still.
FASTEST_SHOWN = 38.0
BLURS_ABOVE = 90.0  # Rad/s. A slower propeller is drawn solid.
SMALLEST_SEEN = 0.01  # Radians across a surface, at a detail of 1.


class DronePainter:
    def __init__(self, device: Device, detail: float) -> None:
        self._solid, self._detail = device.program("drone"), detail
        self._models = device.own(ModelCache(device.context, self._solid))
        self._propeller = device.program("propellers")
        self._discs = device.mesh(self._propeller, (device.buffer(SQUARE), "2f", "corner"))
        self._turned, self._time = np.zeros((0, 4)), 0.0

    def spin(self, sightings: Sequence[DroneSighting], time: float) -> None:
        """Turn the propellers. It comes first in a frame."""
        if len(self._turned) != len(sightings):
            self._turned = np.zeros((len(sightings), 4))
        seconds, self._time = time - self._time, time
        for sighting, turned in zip(sightings, self._turned, strict=True):
            shown = FASTEST_SHOWN * np.tanh(np.asarray(sighting.rotor_speeds) / 300)
            turned[:] = (turned + shown * rotor_senses(sighting.drone) * seconds) % math.tau

    def draw_bodies(self, sightings: Sequence[DroneSighting], eye: Floats, slope: float) -> None:
        """Draw the drones' bodies.

        A lens whose `slope` is under 1 brings things nearer, so they keep more of their detail.
        """
        smallest = SMALLEST_SEEN * min(slope, 1.0) / self._detail
        for sighting, turned in zip(sightings, self._turned, strict=True):
            if sighting.hidden:
                continue
            model, placement = self._models.model(sighting.drone), placement_of(sighting)
            write_uniform(self._solid, "placement", placement.T)
            model.draw_body(smallest * math.dist(eye, sighting.pose.position))
            for rotor, (x, y, _) in enumerate(sighting.drone.body.rotor_positions):
                if abs(sighting.rotor_speeds[rotor]) <= BLURS_ABOVE:
                    write_uniform(self._solid, "placement", (placement @ _turn_about(x, y, turned[rotor])).T)
                    model.draw_propeller(rotor)

    def draw_blurs(self, sightings: Sequence[DroneSighting]) -> None:
        """Draw the propellers that turn too fast to be seen. Needs blending."""
        for sighting, turned in zip(sightings, self._turned, strict=True):
            if not sighting.hidden:
                blades, speeds = blades_of(sighting.drone), np.abs(sighting.rotor_speeds)
                spins = turned + RESTING_ANGLES, speeds * EXPOSURE, (speeds > BLURS_ABOVE) * np.array(blades.senses)
                _place(self._propeller, sighting)
                write_uniform(self._propeller, "spins", np.transpose(spins))
                write_uniform(self._propeller, "colors", [srgb(color) for color in blades.colors])
                write_uniform(self._propeller, "blades", (math.tau / blades.number, blades.chord / blades.radius))
                self._discs.render(instances=4)


def _place(program: moderngl.Program, sighting: DroneSighting) -> None:
    drone = sighting.drone
    write_uniform(program, "placement", placement_of(sighting).T)
    write_uniform(program, "rotors", [(*position, drone.propeller.radius) for position in drone.body.rotor_positions])


def placement_of(sighting: DroneSighting) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = sighting.pose.axes, sighting.pose.position
    return matrix


def _turn_about(x: float, y: float, angle: float) -> Floats:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array(
        [[cos, -sin, 0, x - cos * x + sin * y], [sin, cos, 0, y - sin * x - cos * y], [0, 0, 1, 0], [0, 0, 0, 1]]
    )
