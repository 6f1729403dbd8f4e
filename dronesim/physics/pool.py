"""The pool of Bullet connections. One takes 28 MiB and about 30 ms to make, so up to `SLOTS` drones share it.

Each drone leases a slot, and has its own ground and solids there. Collision masks keep the slots apart, and Bullet
steps only the drone that is awake. The others keep their places and their contacts, so a flight is the same to the bit
whichever drones share its connection.
"""

import threading
from collections.abc import Hashable
from typing import Any

from dronesim.flight.airframe import GRAVITY
from dronesim.flight.block import TICK
from dronesim.physics.bullet import pybullet

SLOTS = 15  # Each takes two bits of a collision mask, which is a signed 32-bit number.
MAX_SHAPES = 2000  # Bullet never frees a shape that has been used, so a connection with more gives no new leases.
SLOWEST_BOUNCE = 0.7  # m/s; gentler blows are absorbed, which is also what lets a parked drone lie still.

# Drones on one connection may be flown by different threads, and the garbage collector may end a lease at any moment.
lock = threading.RLock()


class BulletConnection:
    """A connection, with the shapes that it has needed so far."""

    def __init__(self) -> None:
        self.client: int = pybullet.connect(pybullet.DIRECT)
        if self.client < 0:
            raise RuntimeError("PyBullet has no more worlds to give; close some simulations, or use a Fleet")
        pybullet.setGravity(0, 0, -GRAVITY, self.client)
        # With split impulses, pushing a body back out of a wall does not throw it.
        pybullet.setPhysicsEngineParameter(
            fixedTimeStep=TICK,
            useSplitImpulse=1,
            splitImpulsePenetrationThreshold=0.0,
            restitutionVelocityThreshold=SLOWEST_BOUNCE,
            deterministicOverlappingPairs=1,
            physicsClientId=self.client,
        )
        self.plane_shape: int = pybullet.createCollisionShape(pybullet.GEOM_PLANE, physicsClientId=self.client)
        self.shapes: dict[Hashable, int] = {}
        self.free_slots = list(range(SLOTS))
        self.grounds: dict[int, int] = {}  # By slot. They outlast its leases, since a plane is slow to add.
        self.awake: Lease | None = None
        self.substeps = 1

    @property
    def worn_out(self) -> bool:
        return len(self.shapes) > MAX_SHAPES


_connections: list[BulletConnection] = []


class Lease:
    """One drone's slot in a connection. Hold the pool's `lock` from `wake` for as long as the drone must be awake."""

    def __init__(self) -> None:
        with lock:
            for connection in _connections:
                if not connection.worn_out and connection.free_slots:
                    break
            else:
                _connections.append(connection := BulletConnection())
            self.connection, self._slot = connection, connection.free_slots.pop()
        self.client, self._bodies = connection.client, set[int]()
        self._drone: int | None = None
        self._velocities: Any = None  # The drone's while it sleeps, since Bullet then sets them to nothing.
        if self._slot not in connection.grounds:
            connection.grounds[self._slot] = self.add_body(connection.plane_shape, 0)
            self._bodies.clear()
        self.ground = connection.grounds[self._slot]
        pybullet.resetBasePositionAndOrientation(self.ground, (0, 0, 0), (0, 0, 0, 1), self.client)

    def add_body(self, shape: int, mass: float, **where: Any) -> int:
        """Add the drone, which starts asleep, or with no mass something for it to meet."""
        client, drone, solids = self.client, 1 << 2 * self._slot, 2 << 2 * self._slot
        with lock:
            body = int(
                pybullet.createMultiBody(mass, shape, useMaximalCoordinates=True, physicsClientId=client, **where)
            )
            self._bodies.add(body)
            pybullet.setCollisionFilterGroupMask(body, -1, *((drone, solids) if mass else (solids, drone)), client)
            self._activate(body, pybullet.ACTIVATION_STATE_SLEEP)
        self._drone = body if mass else self._drone
        return body

    def remove_body(self, body: int) -> None:
        self._bodies.remove(body)
        pybullet.removeBody(body, self.client)

    def wake(self, substeps: int) -> None:
        """Make this the drone that Bullet steps, in so many steps to a tick."""
        connection = self.connection
        if connection.awake is not self:
            if other := connection.awake:
                other._sleep()
            self._activate(self._drone, pybullet.ACTIVATION_STATE_DISABLE_SLEEPING)
            if self._velocities:
                pybullet.resetBaseVelocity(self._drone, *self._velocities, self.client)
            connection.awake = self
        if connection.substeps != substeps:
            connection.substeps = substeps
            pybullet.setTimeStep(TICK / substeps, self.client)

    def end(self) -> None:
        """Remove all but the ground, and their contacts with them. The pool keeps one empty connection."""
        connection = self.connection
        with lock:
            if connection.awake is self:
                connection.awake = None
            while self._bodies:
                pybullet.removeBody(self._bodies.pop(), self.client)
            connection.free_slots.append(self._slot)
            empty = [each for each in _connections if len(each.free_slots) == SLOTS]
            if connection in empty and (connection.worn_out or len(empty) > 1):
                _connections.remove(connection)
                pybullet.disconnect(connection.client)

    def _sleep(self) -> None:
        self._velocities = pybullet.getBaseVelocity(self._drone, self.client)
        self._activate(self._drone, pybullet.ACTIVATION_STATE_SLEEP)

    def _activate(self, body: int | None, state: int) -> None:
        pybullet.changeDynamics(body, -1, activationState=state, physicsClientId=self.client)
