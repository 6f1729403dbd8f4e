"""The gyro, its noise, and the chain of four low-passes that feeds the PID."""

from dronesim.flight.block import Block
from dronesim.flight.jit import stage
from dronesim.flight.kernels.maths import DEGREES, ONE, ZERO, Real, noise, toward
from dronesim.flight.simd import anywhere, fma, where

RAW, FILTERED, D_INPUT = 0, 2, 4  # Rows of `block.gyro`.


@stage
def sense(block: Block, lanes: int) -> None:
    for i in range(lanes):
        size = fma(block.gyro_noise[1, i] * block.mean_speed[i], ONE + block.imbalance[i], block.gyro_noise[0, i])
        for axis in range(3):
            block.gyro[RAW, axis, i] = fma(block.body_rates[axis, i], DEGREES, size * noise(block, i))


@stage
def move_cutoffs(block: Block, lanes: int) -> None:
    for n in range(4):
        for i in range(lanes):
            throttle = block.steady_throttle[i]
            curve = throttle + throttle * (ONE - throttle) * block.cutoff[n, 2, i]
            z = block.cutoff[n, 0, i] + block.cutoff[n, 1, i] * curve
            block.filter_blend[n, i] = z / (ONE + z)


@stage
def filter_gyro(block: Block, lanes: int) -> None:
    for i in range(lanes):
        if anywhere(block.steep_filters[i] > ZERO):
            for n in range(4):
                for axis in range(3):
                    _low_pass(block, n, axis, i, _steepened(block, n, axis, i))
        else:
            for n in range(4):
                for axis in range(3):
                    _low_pass(block, n, axis, i, block.gyro[n, axis, i])


@stage
def _low_pass(block: Block, n: int, axis: int, i: int, value: Real) -> None:
    block.gyro[n + 1, axis, i] = toward(block.gyro[n + 1, axis, i], value, block.filter_blend[n, i])


@stage
def _steepened(block: Block, n: int, axis: int, i: int) -> Real:
    """PT2 and PT3 add stages in front; a biquad is two stages with the feedback that makes them a Butterworth."""
    blend, value, output = block.filter_blend[n, i], block.gyro[n, axis, i], block.gyro[n + 1, axis, i]
    first = toward(block.filter_stages[n, axis, 0, i], value, blend)
    value = where(block.filter_shape[n, 1, i] > ZERO, first, value)
    second = block.filter_stages[n, axis, 1, i]
    second = toward(second, value + block.filter_shape[n, 2, i] * (second - output), blend)
    block.filter_stages[n, axis, 0, i], block.filter_stages[n, axis, 1, i] = first, second
    return where(block.filter_shape[n, 0, i] > ZERO, second, value)
