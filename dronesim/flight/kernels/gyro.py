"""The gyro, its noise, and the chain of four low-passes that feeds the PID."""

from dronesim.flight.block import Block
from dronesim.flight.jit import stage
from dronesim.flight.kernels.maths import DEGREES, ONE, ZERO, noise, toward

RAW, FILTERED, D_INPUT = 0, 2, 4  # Rows of `block.gyro`.


@stage
def sense(block: Block, lanes: int) -> None:
    for i in range(lanes):
        shake = block.gyro_noise[1, i] * block.mean_speed[i] * (ONE + block.imbalance[i])
        for axis in range(3):
            error = (block.gyro_noise[0, i] + shake) * noise(block, i)
            block.gyro[RAW, axis, i] = block.body_rates[axis, i] * DEGREES + error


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
    if block.steep_filters:
        _filter_steeply(block, lanes)
        return
    for axis in range(3):
        for i in range(lanes):
            value = block.gyro[RAW, axis, i]
            for n in range(4):
                value = toward(block.gyro[n + 1, axis, i], value, block.filter_blend[n, i])
                block.gyro[n + 1, axis, i] = value


@stage
def _filter_steeply(block: Block, lanes: int) -> None:
    """PT2 and PT3 add stages in front; a biquad is two stages with the feedback that makes them a Butterworth."""
    for n in range(4):
        for axis in range(3):
            for i in range(lanes):
                blend = block.filter_blend[n, i]
                output = block.gyro[n + 1, axis, i]
                value = block.gyro[n, axis, i]
                first = toward(block.filter_stages[n, axis, 0, i], value, blend)
                value = first if block.filter_shape[n, 1, i] > ZERO else value
                second = block.filter_stages[n, axis, 1, i]
                second = toward(second, value + block.filter_shape[n, 2, i] * (second - output), blend)
                value = second if block.filter_shape[n, 0, i] > ZERO else value
                block.filter_stages[n, axis, 0, i] = first
                block.filter_stages[n, axis, 1, i] = second
                block.gyro[n + 1, axis, i] = toward(output, value, blend)
