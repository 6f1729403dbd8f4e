"""The fit's compiled loops, which feed a log's rows to the flight kernels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dronesim.flight.block import LANES, Block
from dronesim.flight.jit import kernel, stage
from dronesim.flight.kernels.gyro import FILTERED
from dronesim.flight.kernels.receiver import receive, smooth_sticks
from dronesim.flight.kernels.tick import fly
from dronesim.flight.views import VECTORS, as_lanes, as_vectors
from dronesim.maths import Reals, Singles
from dronesim.physics.fleet.motion import move, turn
from dronesim.physics.limits import apply_limits, beyond_limits

RECORDED = 15  # Gyro, duties, rotor speeds, force and volts.


@kernel
def listen(blocks: NDArray[Any], sticks: Reals, out: Reals) -> None:
    """Run the receiver alone. A row of `out` is setpoints, feedforward, throttle, and setpoints before smoothing."""
    block = as_lanes(blocks[0])
    for tick in range(len(sticks)):
        for channel in range(4):
            block.sticks[channel, 0] = sticks[tick, channel]
        receive(block, 1)
        smooth_sticks(block, 1)
        for axis in range(3):
            out[tick, axis], out[tick, 3 + axis] = block.setpoint[axis, 0], block.feedforward[axis, 0]
            out[tick, 7 + axis] = block.raw_setpoint[axis, 0]
        out[tick, 6] = block.throttle[0]


@kernel
def follow(blocks: NDArray[Any], commands: Singles, pool: int, record: Singles) -> None:
    """Fly (ticks, 7, LANES) commands in open air, and add each tick to (blocks, ticks / pool, RECORDED, LANES)."""
    for number in range(len(blocks)):
        block, vectors = as_lanes(blocks[number]), as_vectors(blocks[number])
        for tick in range(len(commands)):
            for axis in range(3):
                for i in range(LANES):
                    block.raw_setpoint[axis, i] = commands[tick, axis, i]
                    block.raw_ff[axis, i] = commands[tick, 3 + axis, i]
            for i in range(LANES):
                block.raw_throttle[i] = commands[tick, 6, i]
                block.sticks[3, i] = np.sign(commands[tick, 6, i])  # Whether it is open is all that is read of it.
            fly(vectors, VECTORS)
            if beyond_limits(vectors, VECTORS):
                apply_limits(block, LANES)
            move(vectors, VECTORS)
            turn(vectors, VECTORS)
            _add(block, np.float32(1 / pool), record[number, tick // pool])


@stage
def _add(block: Block, share: np.float32, row: Singles) -> None:
    for axis in range(3):
        for i in range(LANES):
            row[axis, i] += share * block.gyro[FILTERED, axis, i]
            row[11 + axis, i] += share * block.force[axis, i] / block.mass[i]
    for rotor in range(4):
        for i in range(LANES):
            row[3 + rotor, i] += share * block.duty[rotor, i]
            row[7 + rotor, i] += share * block.rotor_speed[rotor, i]
    for i in range(LANES):
        row[14, i] += share * block.volts[i]
