"""Draws each drone's shadow where the sun's ray through it lands: on the terrain, and on the first box in the way."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from dronesim.camera.view import looking_along
from dronesim.course.convex import Shape
from dronesim.course.course import Course
from dronesim.course.terrain import ground_under
from dronesim.flight.jit import interpreted
from dronesim.maths import Floats
from dronesim.render.blocks import sun_direction
from dronesim.render.device import Device, write_uniform
from dronesim.render.drones import SQUARE
from dronesim.render.frame import DroneSighting

FARTHEST = 60.0  # Metres along the ray, or from the eye, by which a shadow is too faint or small to see.
ENDLESS = 1e6
MOST_STEPS, LONGEST_STRIDE = 12, 6.0
_ground_under = interpreted(ground_under)


class Surfaces:
    """Finds the faces of boxes that shadows land on.

    Each that it finds is four rows: two axes with half its extent along each, its normal, and a point on it.
    """

    def __init__(self, course: Course) -> None:
        pieces, self._ray, self._terrain = course.pieces, -sun_direction(course.map.light), course.terrain
        self._boxes = boxes = pieces[(pieces["shape"] == Shape.BOX) & (np.median(pieces["half"], axis=1) > 0.1)]
        self._across = looking_along(self._ray).T[1:]
        self._centres = self._across @ boxes["position"].T
        self._reaches = np.einsum("nij,nj->in", np.abs(self._across @ boxes["axes"]), boxes["half"])
        self._level = not self._terrain.heights.any()

    def under(self, point: Floats) -> Iterator[Floats]:
        ground = self._ground(point)
        if ground is not None:
            yield ground
        box = self._box(point)
        if box is not None:
            yield box

    def _ground(self, point: Floats) -> Floats | None:
        if self._level:
            return np.array([(1, 0, 0, ENDLESS), (0, 1, 0, ENDLESS), (0, 0, 1, 0), (*point[:2], 0, 0)])
        (x, y, z), (dx, dy, dz) = point.tolist(), self._ray.tolist()
        travelled = 0.0
        for _ in range(MOST_STEPS):  # Newton's method, in strides too short to step over a hill.
            ground, slope_x, slope_y = _ground_under(self._terrain, x + travelled * dx, y + travelled * dy)
            above = z + travelled * dz - ground
            if abs(above) < 0.002:
                break
            travelled += min(above / max(slope_x * dx + slope_y * dy - dz, 0.05), LONGEST_STRIDE)
        else:
            return None
        normal = np.array([-slope_x, -slope_y, 1]) / math.hypot(slope_x, slope_y, 1)
        spot = x + travelled * dx, y + travelled * dy, ground
        return np.array([(1, 0, 0, ENDLESS), (0, 1, 0, ENDLESS), (*normal, 0), (*spot, 0)])

    def _box(self, point: Floats) -> Floats | None:
        inside = np.abs(self._centres - (self._across @ point)[:, None]) < self._reaches
        boxes = self._boxes.take(np.flatnonzero(inside[0] & inside[1]))
        if not len(boxes):
            return None
        starts, rays = np.einsum("ni,nij->nj", point - boxes["position"], boxes["axes"]), self._ray @ boxes["axes"]
        rays[np.abs(rays) < 1e-9] = 1e-9
        middles, spans = -starts / rays, boxes["half"] / np.abs(rays)
        enters = (middles - spans).max(axis=1)
        enters[(enters < 0) | (enters > (middles + spans).min(axis=1))] = np.inf
        n = enters.argmin()
        if enters[n] > FARTHEST:
            return None
        axis = (middles - spans)[n].argmax()
        surface = np.zeros((4, 4))
        surface[:3] = np.column_stack([boxes["axes"][n].T, boxes["half"][n]])[[axis - 2, axis - 1, axis]]
        surface[2, :3] *= -np.sign(rays[n, axis])
        surface[3, :3] = boxes["position"][n] + surface[2, :3] * surface[2, 3]
        return surface


class DroneShadows:
    def __init__(self, device: Device) -> None:
        self._program = device.program("drone_shadow")
        self._patch = device.mesh(self._program, (device.buffer(SQUARE), "2f", "corner"))

    def draw(self, sightings: Sequence[DroneSighting], surfaces: Surfaces, eye: Floats) -> None:
        """Draw the shadows. It needs blending."""
        for sighting in sightings:
            drone, pose = sighting.drone, sighting.pose
            if math.dist(eye, pose.position) > FARTHEST:
                continue
            write_uniform(self._program, "placement", [*pose.axes.T, pose.position])
            write_uniform(self._program, "rotors", [(*at, drone.propeller.radius) for at in drone.body.rotor_positions])
            for surface in surfaces.under(pose.position):
                write_uniform(self._program, "surface", surface)
                self._patch.render()
