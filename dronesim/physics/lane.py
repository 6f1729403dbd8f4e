"""The flight kernels for one drone whose body is Bullet's.

They take an array of one block: numba takes that in 1 µs, and a lone record of so many fields in 90.
"""

import math
from typing import Any

from numpy.typing import NDArray

from dronesim.flight.airframe import GRAVITY
from dronesim.flight.block import TICK
from dronesim.flight.jit import kernel, stage
from dronesim.flight.kernels.receiver import receive
from dronesim.flight.kernels.tick import propel, steer
from dronesim.maths import Vector, rotated_back
from dronesim.physics.limits import apply_limits, beyond_limits
from dronesim.physics.recovery import restrain, wait_for_restart

_into_body = stage(rotated_back)


@kernel
def take_sticks(blocks: NDArray[Any], roll: float, pitch: float, yaw: float, throttle: float) -> None:
    block = blocks[0]
    block.sticks[0, 0], block.sticks[1, 0], block.sticks[2, 0], block.sticks[3, 0] = roll, pitch, yaw, throttle
    receive(block, 1)


@kernel
def fly_tick(
    blocks: NDArray[Any],
    x: float, y: float, z: float,
    qx: float, qy: float, qz: float, qw: float,
    vx: float, vy: float, vz: float,
    sx: float, sy: float, sz: float,
) -> tuple[Vector, Vector, float]:  # fmt: skip
    """The force and torque in the body frame, and the farthest that the tick can carry the drone in free air.

    The arguments are plain numbers because numba takes those in several times faster than tuples.
    """
    block = blocks[0]
    block.position[0, 0], block.position[1, 0], block.position[2, 0] = x, y, z
    block.attitude[0, 0], block.attitude[1, 0], block.attitude[2, 0], block.attitude[3, 0] = qx, qy, qz, qw
    block.velocity[0, 0], block.velocity[1, 0], block.velocity[2, 0] = vx, vy, vz
    block.body_rates[0, 0], block.body_rates[1, 0], block.body_rates[2, 0] = _into_body((qx, qy, qz, qw), sx, sy, sz)
    steer(block, 1)
    wait_for_restart(block)
    restrain(block)
    propel(block, 1)
    if beyond_limits(block, 1):
        apply_limits(block, 1)
    fx, fy, fz = block.force[0, 0], block.force[1, 0], block.force[2, 0]
    acceleration = math.sqrt(fx * fx + fy * fy + fz * fz) / block.mass[0] + GRAVITY
    travel = (math.sqrt(vx * vx + vy * vy + vz * vz) + acceleration * TICK) * TICK
    return (fx, fy, fz), (block.torque[0, 0], block.torque[1, 0], block.torque[2, 0]), travel
