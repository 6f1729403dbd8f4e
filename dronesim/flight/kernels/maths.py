"""Small float32 helpers. A bare float literal would widen a kernel to float64 and halve its lanes."""

import math
from typing import Any

import numpy as np

from dronesim.flight.block import TICK, Block
from dronesim.flight.jit import stage

Real = Any  # float32 in a kernel.
f4 = np.float32

ZERO, HALF, ONE, TWO = f4(0), f4(0.5), f4(1), f4(2)
TINY = f4(1e-6)
NOT_DENORMAL = f4(1e-18)  # Filters that decay to exactly zero pass through numbers that some processors crawl on.
DT = f4(TICK)
PER_TICK = f4(1 / TICK)
DEGREES = f4(180 / math.pi)
# A chain of PT1 stages is 3 dB down at its cutoff when each stage's cutoff is this much higher.
STAGE_CUTOFF_SCALE = {1: 1.0, 2: 1.553774, 3: 1.961459}


def pt1_blend(cutoff_hz: float, stages: int = 1, interval: float = TICK) -> Real:
    """The share of the gap that one stage of a low-pass closes each step; a cutoff of 0 passes everything."""
    z = math.tau * cutoff_hz * STAGE_CUTOFF_SCALE[stages] * interval
    return f4(z / (1 + z) if cutoff_hz else 1)


@stage
def clamp(value: Real, low: Real, high: Real) -> Real:
    return min(max(value, low), high)


@stage
def toward(value: Real, target: Real, blend: Real) -> Real:
    return value + blend * (target - value)


@stage
def noise(block: Block, i: int) -> Real:
    """The lane's next random number: uniform, with zero mean and unit variance."""
    # The linear congruential generator of Numerical Recipes; the conversion keeps its good, high bits.
    state = np.uint32(block.random[i] * np.uint32(1664525) + np.uint32(1013904223))
    block.random[i] = state
    return f4(np.int32(state)) * f4(math.sqrt(3) / 2**31)


@stage
def atan2_degrees(y: Real, x: Real) -> Real:
    """Within 0.001 degrees, without the library call that would stop a loop vectorising."""
    steep = abs(y) > abs(x)
    z = min(abs(y), abs(x)) / max(abs(y), abs(x), TINY)
    s = z * z
    # Abramowitz and Stegun 4.4.47.
    angle = z * (f4(0.999866) + s * (f4(-0.3302995) + s * (f4(0.180141) + s * (f4(-0.085133) + s * f4(0.0208351)))))
    angle *= DEGREES
    angle = f4(90) - angle if steep else angle
    angle = f4(180) - angle if x < ZERO else angle
    return -angle if y < ZERO else angle


@stage
def sin_degrees(angle: Real) -> Real:
    """The sine, within 0.000004 from -90 to 90 degrees: its series to the ninth power."""
    x = angle * f4(math.pi / 180)
    s = max(x * x, NOT_DENORMAL)
    return x * (ONE + s * (f4(-1 / 6) + s * (f4(1 / 120) + s * (f4(-1 / 5040) + s * f4(1 / 362880)))))
