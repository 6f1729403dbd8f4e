"""The fleet's rigid-body step. Like Bullet's it is symplectic Euler, with the turn of a tick taken exactly."""

from dronesim.flight.airframe import GRAVITY
from dronesim.flight.block import Block
from dronesim.flight.jit import stage
from dronesim.flight.kernels.maths import DT, HALF, ONE, ZERO, cross, dot, f4, triple, turned
from dronesim.flight.simd import anywhere, fma, sqrt

G = f4(GRAVITY)


@stage
def turn(block: Block, lanes: int) -> None:
    for i in range(lanes):
        live = block.live[i]
        p, q, r = triple(block.body_rates, i)
        jx, jy, jz = triple(block.inertia, i)
        rates = (
            live * fma(fma(jy - jz, q * r, block.torque[0, i]), block.spin_gain[0, i], p),
            live * fma(fma(jz - jx, r * p, block.torque[1, i]), block.spin_gain[1, i], q),
            live * fma(fma(jx - jy, p * q, block.torque[2, i]), block.spin_gain[2, i], r),
        )
        block.body_rates[0, i], block.body_rates[1, i], block.body_rates[2, i] = rates

        # The tangent of half the angle, to its second term; the normalising below supplies the cosine.
        scale = fma(dot(rates, rates), DT * DT * DT / f4(24), HALF * DT)
        axis, w = triple(block.attitude, i), block.attitude[3, i]
        twist = cross(axis, rates)
        x = fma(scale, fma(w, rates[0], twist[0]), axis[0])
        y = fma(scale, fma(w, rates[1], twist[1]), axis[1])
        z = fma(scale, fma(w, rates[2], twist[2]), axis[2])
        w = fma(-scale, dot(axis, rates), w)
        unit = fma(live * HALF, ONE - fma(w, w, dot((x, y, z), (x, y, z))), ONE)
        block.attitude[0, i], block.attitude[1, i] = x * unit, y * unit
        block.attitude[2, i], block.attitude[3, i] = z * unit, w * unit


@stage
def move(block: Block, lanes: int) -> bool:
    """Whether any drone has used up the distance that it could go unchecked."""
    due = False
    for i in range(lanes):
        live, gain = block.live[i], block.speed_gain[i]
        fx, fy, fz = turned(triple(block.attitude, i), block.attitude[3, i], triple(block.force, i))
        vx = live * fma(gain, fx, block.velocity[0, i])
        vy = live * fma(gain, fy, block.velocity[1, i])
        vz = live * (block.velocity[2, i] + fma(gain, fz, -G * DT))
        block.velocity[0, i], block.velocity[1, i], block.velocity[2, i] = vx, vy, vz
        for axis in range(3):
            # Kahan's sum: far from the origin, a slow drone's step is below float32's resolution.
            before, step = block.position[axis, i], fma(block.velocity[axis, i], DT, block.position_rest[axis, i])
            block.position[axis, i] = after = before + step
            block.position_rest[axis, i] = step - (after - before)
        room = fma(sqrt(dot((vx, vy, vz), (vx, vy, vz))), -DT, block.room[i])
        block.room[i] = room
        due |= anywhere(room <= ZERO)
    return due
