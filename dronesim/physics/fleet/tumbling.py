"""The turn of a drone that spins too fast for `motion.turn`, whose explicit gyroscopic term would feed the spin."""

import math

import numpy as np

from dronesim.flight.block import TICK, Block
from dronesim.flight.jit import stage
from dronesim.flight.kernels.maths import DT, ZERO, Flag, dot, f4, triple
from dronesim.flight.simd import anywhere
from dronesim.maths import Floats, Vector, sin_cos

FAST_TURN = f4(0.15)  # rad in a tick. Full stick on all three axes is at most 0.06.
ROUNDS = 6  # Of the midpoint rule's iteration. Each conserves energy; more conserve angular momentum better.
TUMBLE_WIDTH = 8  # A row for each lane: whether it tumbles, then its next body rates and attitude.
_sin_cos = stage(sin_cos)


@stage
def any_tumbling(block: Block, lanes: int) -> bool:
    found = False
    for i in range(lanes):
        found |= anywhere(_tumbling(block, i))
    return found


@stage
def _tumbling(block: Block, i: int) -> Flag:
    """Whether a lane turns too fast for the explicit step.

    An inertia that no solid body has, such as a locked axis, passes spin between the axes faster than it turns.
    """
    jx, jy, jz = triple(block.inertia, i)
    coupling = max(
        DT,
        abs(jy - jz) * block.spin_gain[0, i],
        abs(jz - jx) * block.spin_gain[1, i],
        abs(jx - jy) * block.spin_gain[2, i],
    )
    rates = triple(block.body_rates, i)
    return (dot(rates, rates) * (coupling * coupling) > FAST_TURN * FAST_TURN) & (block.live[i] > ZERO)


@stage
def work_out_tumbles(block: Block, lanes: int, tumbles: Floats) -> None:
    for i in range(lanes):
        row = tumbles[i]
        row[0] = _tumbling(block, i)
        if not row[0]:
            continue
        p, q, r = _next_rates(block, i)
        speed = max(math.sqrt(p * p + q * q + r * r), 1e-9)
        sine, c = _sin_cos(speed * TICK / 2)
        scale = sine / speed
        row[1], row[2], row[3] = p, q, r
        p, q, r = p * scale, q * scale, r * scale
        x, y, z, w = block.attitude[0, i], block.attitude[1, i], block.attitude[2, i], block.attitude[3, i]
        unit = 1 / math.sqrt(x * x + y * y + z * z + w * w)
        row[4], row[5] = unit * (c * x + w * p + y * r - z * q), unit * (c * y + w * q + z * p - x * r)
        row[6], row[7] = unit * (c * z + w * r + x * q - y * p), unit * (c * w - x * p - y * q - z * r)


@stage
def take_tumbles(block: Block, lanes: int, tumbles: Floats) -> None:
    """Store the tumbles in place of what `motion.turn` gave these lanes."""
    for i in range(lanes):
        if tumbles[i, 0]:
            for axis in range(3):
                block.body_rates[axis, i] = tumbles[i, 1 + axis]
            for part in range(4):
                block.attitude[part, i] = tumbles[i, 4 + part]


@stage
def _next_rates(block: Block, i: int) -> Vector:
    """Euler's equations by the implicit midpoint rule.

    With u = sqrt(J) w they read du/dt = J u x u / sqrt(det J). That is a rotation of u, whose length is the energy.
    """
    jx, jy, jz = np.float64(block.inertia[0, i]), np.float64(block.inertia[1, i]), np.float64(block.inertia[2, i])
    sx, sy, sz = math.sqrt(jx), math.sqrt(jy), math.sqrt(jz)
    x = sx * (block.body_rates[0, i] + block.torque[0, i] * block.spin_gain[0, i])
    y = sy * (block.body_rates[1, i] + block.torque[1, i] * block.spin_gain[1, i])
    z = sz * (block.body_rates[2, i] + block.torque[2, i] * block.spin_gain[2, i])
    # Taking any one number from all three moments leaves the equations as they are; the middle one turns u least.
    middle, half_step = max(min(jx, jy), min(max(jx, jy), jz)), TICK / (2 * sx * sy * sz)
    mx, my, mz = x, y, z
    for _ in range(ROUNDS):
        a, b, c = (jx - middle) * half_step * mx, (jy - middle) * half_step * my, (jz - middle) * half_step * mz
        along, size = a * x + b * y + c * z, 1 + a * a + b * b + c * c
        mx = (x + b * z - c * y + a * along) / size
        my = (y + c * x - a * z + b * along) / size
        mz = (z + a * y - b * x + c * along) / size
    return (2 * mx - x) / sx, (2 * my - y) / sy, (2 * mz - z) / sz
