"""The fleet's rigid-body step. Like Bullet's it is symplectic Euler, with the turn of a tick taken exactly."""

import numpy as np

from dronesim.flight.airframe import GRAVITY
from dronesim.flight.block import Block
from dronesim.flight.jit import stage
from dronesim.flight.kernels.maths import DT, HALF, ONE, TWO, ZERO, f4

G = f4(GRAVITY)


@stage
def turn(block: Block, lanes: int) -> None:
    for i in range(lanes):
        live = block.live[i]
        p, q, r = block.body_rates[0, i], block.body_rates[1, i], block.body_rates[2, i]
        jx, jy, jz = block.inertia[0, i], block.inertia[1, i], block.inertia[2, i]
        p, q, r = (
            live * (p + (block.torque[0, i] + (jy - jz) * q * r) * block.spin_gain[0, i]),
            live * (q + (block.torque[1, i] + (jz - jx) * r * p) * block.spin_gain[1, i]),
            live * (r + (block.torque[2, i] + (jx - jy) * p * q) * block.spin_gain[2, i]),
        )
        block.body_rates[0, i], block.body_rates[1, i], block.body_rates[2, i] = p, q, r

        # The tangent of half the angle, to its second term; the normalising below supplies the cosine.
        scale = HALF * DT + (p * p + q * q + r * r) * (DT * DT * DT / f4(24))
        p, q, r = p * scale, q * scale, r * scale
        x, y, z, w = block.attitude[0, i], block.attitude[1, i], block.attitude[2, i], block.attitude[3, i]
        x, y, z, w = (
            x + (w * p + y * r - z * q),
            y + (w * q + z * p - x * r),
            z + (w * r + x * q - y * p),
            w - (x * p + y * q + z * r),
        )
        unit = ONE + live * HALF * (ONE - (x * x + y * y + z * z + w * w))
        block.attitude[0, i], block.attitude[1, i] = x * unit, y * unit
        block.attitude[2, i], block.attitude[3, i] = z * unit, w * unit


@stage
def move(block: Block, lanes: int) -> bool:
    """Whether any drone has used up the distance that it could go unchecked."""
    due = np.int32(0)
    for i in range(lanes):
        live, gain = block.live[i], block.speed_gain[i]
        x, y, z, w = block.attitude[0, i], block.attitude[1, i], block.attitude[2, i], block.attitude[3, i]
        fx, fy, fz = block.force[0, i], block.force[1, i], block.force[2, i]
        tx, ty, tz = TWO * (y * fz - z * fy), TWO * (z * fx - x * fz), TWO * (x * fy - y * fx)
        vx = live * (block.velocity[0, i] + gain * (fx + w * tx + y * tz - z * ty))
        vy = live * (block.velocity[1, i] + gain * (fy + w * ty + z * tx - x * tz))
        vz = live * (block.velocity[2, i] + (gain * (fz + w * tz + x * ty - y * tx) - G * DT))
        block.velocity[0, i], block.velocity[1, i], block.velocity[2, i] = vx, vy, vz
        for axis in range(3):
            # Kahan's sum: far from the origin, a slow drone's step is below float32's resolution.
            before, step = block.position[axis, i], block.velocity[axis, i] * DT + block.position_rest[axis, i]
            block.position[axis, i] = after = before + step
            block.position_rest[axis, i] = step - (after - before)
        room = block.room[i] - np.sqrt(vx * vx + vy * vy + vz * vz) * DT
        block.room[i] = room
        due = np.int32(due | np.int32(room <= ZERO))
    return bool(due)
