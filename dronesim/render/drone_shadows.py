"""Draws each drone's shadow where the sun's ray through it lands: on the terrain or a model, and on the first box."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dronesim.camera.view import looking_along
from dronesim.course.convex import Shape
from dronesim.course.course import Course
from dronesim.course.models import ModelRays
from dronesim.course.terrain import ground_under
from dronesim.flight.jit import interpreted
from dronesim.render.blocks import sun_direction
from dronesim.render.device import Device
from dronesim.render.placed_drones import MATRIX, InstancedSquares, PlacedDrone

FARTHEST = 60.0  # Metres along the ray, or from the eye, by which a shadow is too faint or small to see.
ENDLESS = 1e6
MOST_STEPS, LONGEST_STRIDE = 12, 6.0
CELL, CELLS_KEPT = 2.0, 4096  # Metres, across the sun's rays.
_ground_under = interpreted(ground_under)

Surface = tuple[float, ...]  # Four rows of four: two axes with half its extent along each, its normal, and a point.


class _Box(NamedTuple):
    outline: list[float]  # As the sun sees it: its middle, and how far it reaches each way.
    centre: list[float]
    axes: list[list[float]]  # Each with half the box's size along it, and the share of a sun's ray that goes that way.


class Surfaces:
    """Finds the ground and the faces of boxes that shadows land on."""

    def __init__(self, course: Course) -> None:
        pieces, self._ray, self._terrain = course.pieces, -sun_direction(course.map.light), course.terrain
        self._boxes = boxes = pieces[(pieces["shape"] == Shape.BOX) & (np.median(pieces["half"], axis=1) > 0.1)]
        across = looking_along(self._ray).T[1:]
        self._across = across.ravel().tolist()
        self._centres = across @ boxes["position"].T
        self._reaches = np.einsum("nij,nj->in", np.abs(across @ boxes["axes"]), boxes["half"])
        self._level = not self._terrain.heights.any()
        self._cells: dict[tuple[float, float], list[_Box]] = {}
        self._plain: dict[int, _Box] = {}
        self._models = ModelRays(course.models) if course.models else None

    def under(self, point: Sequence[float]) -> list[Surface]:
        ground, face = self._ground(*point), self._face(*point)
        if self._models and (hit := self._models.first_hit(point, self._ray, FARTHEST)):
            # It takes the ground's place, since a model's floor may lie on that.
            (_, across, along), spot = looking_along(hit.normal).T.tolist(), point + hit.length * self._ray
            ground = *across, ENDLESS, *along, ENDLESS, *hit.normal.tolist(), 0, *spot.tolist(), 0
        return [surface for surface in (ground, face) if surface]

    def _ground(self, x: float, y: float, z: float) -> Surface | None:
        if self._level:
            return 1, 0, 0, ENDLESS, 0, 1, 0, ENDLESS, 0, 0, 1, 0, x, y, 0, 0
        (dx, dy, dz), travelled = self._ray.tolist(), 0.0
        for _ in range(MOST_STEPS):  # Newton's method, in strides too short to step over a hill.
            ground, slope_x, slope_y = _ground_under(self._terrain, x + travelled * dx, y + travelled * dy)
            above = z + travelled * dz - ground
            if abs(above) < 0.002:
                break
            travelled += min(above / max(slope_x * dx + slope_y * dy - dz, 0.05), LONGEST_STRIDE)
        else:
            return None
        up = 1 / math.hypot(slope_x, slope_y, 1)
        normal, spot = (-slope_x * up, -slope_y * up, up), (x + travelled * dx, y + travelled * dy, ground)
        return 1, 0, 0, ENDLESS, 0, 1, 0, ENDLESS, *normal, 0, *spot, 0

    def _face(self, x: float, y: float, z: float) -> Surface | None:
        """The first face of a box that the sun's ray meets after this point."""
        a, b, c, d, e, f = self._across
        u, v = a * x + b * y + c * z, d * x + e * y + f * z
        nearest, found = FARTHEST, None
        for box in self._boxes_in(u // CELL, v // CELL):
            middle_u, middle_v, reach_u, reach_v = box.outline
            if abs(u - middle_u) < reach_u and abs(v - middle_v) < reach_v:
                enters, axis = _entry(box, x, y, z)
                if 0 <= enters <= nearest:
                    nearest, found = enters, (box, axis)
        return _sunlit_face(*found) if found else None

    def _boxes_in(self, column: float, row: float) -> list[_Box]:
        """The boxes that the sun sees in one cell of a grid, which is filled as drones come to it."""
        if (boxes := self._cells.get((column, row))) is None:
            if len(self._cells) >= CELLS_KEPT:
                self._cells.clear()
            middle = CELL * np.array([[column + 0.5], [row + 0.5]])
            inside = (np.abs(self._centres - middle) < self._reaches + CELL / 2).all(axis=0)
            boxes = self._cells[column, row] = [self._box(index) for index in np.flatnonzero(inside).tolist()]
        return boxes

    def _box(self, index: int) -> _Box:
        if index not in self._plain:
            box = self._boxes[index]
            rays = self._ray @ box["axes"]
            axes = np.column_stack([box["axes"].T, box["half"], np.where(np.abs(rays) < 1e-9, 1e-9, rays)])
            outline = [*self._centres[:, index].tolist(), *self._reaches[:, index].tolist()]
            self._plain[index] = _Box(outline, box["position"].tolist(), axes.tolist())
        return self._plain[index]


def _entry(box: _Box, x: float, y: float, z: float) -> tuple[float, int]:
    """How far the sun's ray goes from a point until it enters a box, and along which axis; under 0 if it never does."""
    x, y, z = x - box.centre[0], y - box.centre[1], z - box.centre[2]
    enters, leaves, through = -math.inf, math.inf, 0
    for axis, (a, b, c, half, ray) in enumerate(box.axes):
        middle, span = -(a * x + b * y + c * z) / ray, half / abs(ray)
        leaves = min(leaves, middle + span)
        if middle - span > enters:
            enters, through = middle - span, axis
    return (enters if enters <= leaves else -1.0), through


def _sunlit_face(box: _Box, axis: int) -> Surface:
    *way, half, ray = box.axes[axis]
    normal = [-part if ray > 0 else part for part in way]
    point = [centre + half * part for centre, part in zip(box.centre, normal, strict=True)]
    return *box.axes[axis - 2][:4], *box.axes[axis - 1][:4], *normal, 0, *point, 0


class DroneShadows:
    def __init__(self, device: Device) -> None:
        layout = "16f 16f 16f/i", "placement", "rotors", "surface"
        self._patches = InstancedSquares(device, device.program("drone_shadow"), 1, *layout)

    def draw(self, drones: Sequence[PlacedDrone], surfaces: Surfaces) -> None:
        """Draw the shadows. It needs blending."""
        self._patches.draw(
            [
                drone.placement + drone.rotors.discs + MATRIX.pack(*surface)
                for drone in drones
                if drone.distance <= FARTHEST
                for surface in surfaces.under(drone.position)
            ]
        )
