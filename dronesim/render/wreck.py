"""A drone in pieces: its own parts, which tumble and bounce. They are for show, and touch nothing that flies."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import moderngl
import numpy as np
from numpy.typing import NDArray

from dronesim.camera.view import span_of
from dronesim.course.solids import Solids
from dronesim.flight.airframe import GRAVITY
from dronesim.garage.drone import Drone
from dronesim.garage.parts import PartKind
from dronesim.maths import Floats
from dronesim.physics.state import State
from dronesim.render.device import Device, write_uniform
from dronesim.render.model.assembly import drone_mesh
from dronesim.render.model.mesh import VERTEX_LAYOUT

# All by eye.
LIFE, SHRINKING = 7.0, 0.6  # s.
CARRIED, BURST, SPIN, DRAG, BOUNCE, GRIP = 0.35, 3.4, 14.0, 0.9, 0.35, 0.6
ARM_FROM = 0.4  # Of the way to a motor.
_STEP = 1 / 60
_PROBES = 0.002 * np.vstack([np.eye(3), -np.eye(3)])


@dataclass(frozen=True, slots=True, eq=False)
class Fragments:
    """A drone's model, cut up. Making it takes a while, so it is done before the match."""

    vertices: NDArray[np.float32]
    triangles: NDArray[np.int32]
    spans: list[range]  # Each piece's rows of `triangles`.
    centres: Floats
    radii: Floats  # Of the balls that they bounce as.
    span: float

    @classmethod
    def of(cls, drone: Drone) -> "Fragments":
        """Cut up a drone's model. Each motor, propeller and arm is a piece, and so is each other part."""
        mesh, rotors = drone_mesh(drone), np.array(drone.body.rotor_positions)[:, :2]
        middles = mesh.vertices[mesh.triangles, :2].mean(axis=1)
        corners = np.linalg.norm(middles[:, None] - rotors, axis=2).argmin(axis=1)
        on_arm = np.abs(middles[:, 1]) > ARM_FROM * np.abs(rotors[:, 1]).mean()
        groups = []
        for kind, span in mesh.spans.items():
            rows = np.arange(span.start, span.stop)
            apart = kind in (PartKind.MOTOR, PartKind.PROPELLER) or (kind is PartKind.FRAME and on_arm[rows])
            labels = np.where(apart, corners[rows], -1)
            groups += [mesh.triangles[rows[labels == label]] for label in np.unique(labels)]
        ends = np.cumsum([0, *map(len, groups)]).tolist()
        points = [mesh.vertices[group.ravel(), :3] for group in groups]
        low, high = np.array([p.min(axis=0) for p in points]), np.array([p.max(axis=0) for p in points])
        radii = np.maximum(0.35 * np.median(high - low, axis=1), 0.006).astype(np.float64)
        spans = [range(start, end) for start, end in pairwise(ends)]
        return cls(mesh.vertices, np.vstack(groups), spans, (low + high) / np.float64(2), radii, span_of(drone))


class Wreck:
    def __init__(self, fragments: Fragments, state: State, solids: Solids, random: np.random.Generator) -> None:
        self.fragments, self.age, self._solids, self._axes = fragments, 0.0, solids, state.axes
        count, offsets = len(fragments.spans), fragments.centres @ state.axes.T
        ways = offsets / (0.3 * fragments.span) + random.normal(0, 0.55, (count, 3)) + (0, 0, 0.7)
        self.positions = state.position + offsets
        self.velocities = CARRIED * state.velocity + ways * (BURST * fragments.span)
        self._pivots = random.normal(size=(count, 3))
        self._pivots /= np.linalg.norm(self._pivots, axis=1, keepdims=True)
        self._angles, self._spins = np.zeros(count), SPIN * random.uniform(0.4, 1.0, count)

    @property
    def gone(self) -> bool:
        return self.age >= LIFE

    @property
    def centre(self) -> Floats:
        return np.asarray(self.positions.mean(axis=0))

    def advance(self, seconds: float) -> None:
        self.age += seconds
        steps = min(math.ceil(seconds / _STEP), 8)
        for _ in range(steps):
            self._step(min(seconds / steps, _STEP))

    def placements(self) -> Floats:
        """For each piece, the matrix from the drone's body to the world."""
        cross = np.cross(np.eye(3), self._pivots[:, None])
        sines, versines = np.sin(self._angles)[:, None, None], 1 - np.cos(self._angles)[:, None, None]
        size = min(max((LIFE - self.age) / SHRINKING, 0.0), 1.0)
        turns = size * (np.eye(3) + sines * cross + versines * cross @ cross) @ self._axes
        matrices = np.tile(np.eye(4), (len(turns), 1, 1))
        matrices[:, :3, :3] = turns
        matrices[:, :3, 3] = self.positions - np.einsum("nij,nj->ni", turns, self.fragments.centres)
        return matrices

    def _step(self, seconds: float) -> None:
        self.velocities *= 1 - DRAG * seconds
        self.velocities[:, 2] -= GRAVITY * seconds
        self._angles += self._spins * seconds
        moves, radii = self.velocities * seconds, self.fragments.radii
        near = self._solids.clearance(self.positions, 1.0) - radii < np.linalg.norm(moves, axis=1)
        for piece in np.flatnonzero(near):
            moves[piece] *= self._meet(int(piece), moves[piece])
        self.positions += moves

    def _meet(self, piece: int, move: Floats) -> float:
        """Bounce, if the move ends in a solid. Returns the share of it that is made."""
        here, radius, velocity = self.positions[piece], self.fragments.radii[piece], self.velocities[piece]
        if (share := self._solids.sphere_cast(here, here + move, radius)) == 1:
            return 1.0
        around = self._solids.clearance(here + share * move + _PROBES, 1.0)
        normal = around[:3] - around[3:]
        normal /= np.linalg.norm(normal) + 1e-12
        if (into := float(velocity @ normal)) >= 0:
            return 1.0
        velocity[:] = GRIP * (velocity - into * normal) - BOUNCE * into * normal * (into < -0.5)
        self._spins[piece] *= GRIP
        return share


class WreckPainter:
    def __init__(self, device: Device) -> None:
        self._context, self._program = device.context, device.program("drone")
        self._meshes: dict[Fragments, tuple[Device, moderngl.VertexArray]] = {}

    def draw(self, wrecks: Sequence[Wreck]) -> None:
        for stale in self._meshes.keys() - {wreck.fragments for wreck in wrecks}:
            self._meshes.pop(stale)[0].release()
        for wreck in wrecks:
            mesh = self._mesh(wreck.fragments)
            for span, placement in zip(wreck.fragments.spans, wreck.placements(), strict=True):
                write_uniform(self._program, "placement", placement.T)
                mesh.render(vertices=3 * len(span), first=3 * span.start)

    def release(self) -> None:
        self.draw(())

    def _mesh(self, fragments: Fragments) -> moderngl.VertexArray:
        if fragments not in self._meshes:
            device = Device(self._context)
            content = [(device.buffer(fragments.vertices), *VERTEX_LAYOUT)]
            indices = device.own(self._context.buffer(fragments.triangles))
            self._meshes[fragments] = device, device.own(self._context.vertex_array(self._program, content, indices))
        return self._meshes[fragments][1]
