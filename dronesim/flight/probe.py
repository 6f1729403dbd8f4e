"""Asks the flight kernel what force the air gives, with no flight around it."""

import numpy as np
from numpy.typing import ArrayLike

from dronesim.flight.airframe import Airframe
from dronesim.flight.block import LANES, Block, new_blocks
from dronesim.flight.gains import equip, reset
from dronesim.flight.jit import kernel
from dronesim.flight.kernels.air import push_air
from dronesim.flight.kernels.maths import f4
from dronesim.flight.tune import Tune
from dronesim.maths import Floats


def body_force(airframe: Airframe, rotor_speeds: ArrayLike, airspeed: ArrayLike, body_rates: ArrayLike) -> Floats:
    """The air's force: (n, 3) newtons in the body frame, in clean air away from the ground, without gravity."""
    given = {"rotor_speeds": (rotor_speeds, 4), "airspeed": (airspeed, 3), "body_rates": (body_rates, 3)}
    columns = []
    for name, (value, width) in given.items():
        rows = np.atleast_2d(np.asarray(value, np.float64))
        if rows.ndim != 2 or rows.shape[1] != width or not np.isfinite(rows).all():
            raise ValueError(f"{name} must be finite numbers of shape (n, {width}); its shape is {rows.shape}")
        columns.append(rows)
    lengths = {len(rows) for rows in columns} - {1}
    if len(lengths) > 1:
        raise ValueError(f"the arguments have different numbers of rows: {[len(rows) for rows in columns]}")
    count = lengths.pop() if lengths else 1
    samples = np.hstack([np.broadcast_to(rows, (count, rows.shape[1])) for rows in columns])

    block = new_blocks(1)[0]
    equip(block, slice(None), airframe, Tune())
    reset(block, slice(None), 0.0)
    forces = np.empty((count, 3))
    _evaluate(block, np.ascontiguousarray(samples), forces)
    return forces


@kernel
def _evaluate(block: Block, samples: Floats, forces: Floats) -> None:
    for first in range(0, len(samples), LANES):
        lanes = min(LANES, len(samples) - first)
        for i in range(lanes):
            block.mean_speed[i] = 0
            for rotor in range(4):
                block.rotor_speed[rotor, i] = samples[first + i, rotor]
                block.mean_speed[i] += f4(abs(samples[first + i, rotor]) / 4)
            for axis in range(3):
                block.airspeed[axis, i] = samples[first + i, 4 + axis]
                block.body_rates[axis, i] = samples[first + i, 7 + axis]
        push_air(block, lanes)
        for i in range(lanes):
            for axis in range(3):
                forces[first + i, axis] = block.force[axis, i]
