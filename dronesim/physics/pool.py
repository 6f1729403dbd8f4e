"""The pool of Bullet connections. A new one takes 28 MiB and about 30 ms, and a spare one under a millisecond."""

from collections.abc import Hashable
from contextlib import suppress

from dronesim.physics.bullet import pybullet

MAX_SPARE = 8  # Enough for a race against seven opponents.
MAX_SHAPES = 2000  # Bullet never frees a shape that has been used, so a connection with more is not lent again.


class BulletConnection:
    """A connection, with what is slow to make: the ground's plane, and the shapes that it has needed so far."""

    def __init__(self) -> None:
        self.client: int = pybullet.connect(pybullet.DIRECT)
        if self.client < 0:
            raise RuntimeError("PyBullet has no more worlds to give; close some simulations, or use a Fleet")
        self.plane_shape: int = pybullet.createCollisionShape(pybullet.GEOM_PLANE, physicsClientId=self.client)
        self.ground: int = pybullet.createMultiBody(
            0, self.plane_shape, useMaximalCoordinates=True, physicsClientId=self.client
        )
        self.shapes: dict[Hashable, int] = {}

    def empty(self) -> None:
        """Remove every body but the ground, and their contacts with them. `resetSimulation` costs ten times more."""
        client = self.client
        for body in [pybullet.getBodyUniqueId(n, client) for n in range(pybullet.getNumBodies(client))]:
            if body != self.ground:
                pybullet.removeBody(body, client)
        pybullet.resetBasePositionAndOrientation(self.ground, (0, 0, 0), (0, 0, 0, 1), client)


# No lock: `pop` and `append` are atomic, and the garbage collector may give one back at any moment.
_spare: list[BulletConnection] = []


def borrow() -> BulletConnection:
    with suppress(IndexError):
        return _spare.pop()
    return BulletConnection()


def give_back(connection: BulletConnection) -> None:
    if len(_spare) < MAX_SPARE and len(connection.shapes) <= MAX_SHAPES:
        connection.empty()
        _spare.append(connection)
    else:
        pybullet.disconnect(connection.client)
