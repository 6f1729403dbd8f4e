"""The fleet's inner loop. A block flies all its ticks while it is in the processor's cache."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dronesim.course.solids import Floats
from dronesim.flight.block import LANES, MOTORS, Block
from dronesim.flight.jit import kernel, stage
from dronesim.flight.kernels.maths import ZERO
from dronesim.flight.kernels.receiver import receive
from dronesim.flight.kernels.tick import fly
from dronesim.flight.sticks import STICK_STEPS
from dronesim.physics.fleet.motion import move, turn
from dronesim.physics.fleet.runs import Scene, look_around

MAX_NEARBY = 63


@kernel
def fly_blocks(
    blocks: NDArray[Any], runs: NDArray[Any], commands: Floats, scene: Scene, mode: int, tick: int, ticks: int
) -> None:
    found = np.empty(MAX_NEARBY + 1, np.int32)
    for number in range(len(blocks)):
        block, first = blocks[number], number * LANES
        block.mode = mode
        _command(block, commands[first : first + LANES])
        done = 0
        while done < ticks:
            done += _fly_until_due(block, ticks - done)
            for i in range(LANES):
                if block.room[i] <= ZERO:
                    look_around(block, i, runs[first + i], scene, tick + done, found)


@stage
def _command(block: Block, commands: Floats) -> None:
    """Limited and rounded as `Sticks` are."""
    for channel in range(4):
        lowest = 0.0 if channel == 3 or block.mode == MOTORS else -1.0
        for i in range(len(commands)):
            block.sticks[channel, i] = np.rint(min(max(commands[i, channel], lowest), 1.0) * STICK_STEPS) / STICK_STEPS
    if block.mode != MOTORS:
        receive(block, LANES)


@stage
def _fly_until_due(block: Block, ticks: int) -> int:
    for done in range(ticks):
        fly(block, LANES)
        due = move(block)
        turn(block)
        if due:
            return done + 1
    return ticks
