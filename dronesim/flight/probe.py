"""Asks the flight kernel what force and torque the air gives, with no flight around it."""

import numpy as np
from numpy.typing import ArrayLike

from dronesim.flight.airframe import Airframe
from dronesim.flight.block import LANES, Block, new_blocks
from dronesim.flight.gains import equip, reset
from dronesim.flight.jit import kernel
from dronesim.flight.kernels.air import push_air
from dronesim.flight.kernels.maths import ZERO, f4
from dronesim.flight.kernels.power import react, turning
from dronesim.flight.tune import Tune
from dronesim.maths import Floats


def body_force(airframe: Airframe, rotor_speeds: ArrayLike, airspeed: ArrayLike, body_rates: ArrayLike) -> Floats:
    """The air's force: (n, 3) newtons in the body frame, in clean air away from the ground, without gravity."""
    return _loads(airframe, Tune(), _samples(rotor_speeds, airspeed, body_rates))[:, :3].copy()


def angular_acceleration(
    airframe: Airframe, tune: Tune, rotor_speeds: ArrayLike, airspeed: ArrayLike, body_rates: ArrayLike
) -> Floats:
    """(n, 3) rad/s² in the body frame, in that air and with the rotors steady. The tune says which way they turn."""
    samples, inertia = _samples(rotor_speeds, airspeed, body_rates), np.array(airframe.body.inertia)
    rates = samples[:, 7:]
    return np.asarray((_loads(airframe, tune, samples)[:, 3:] - np.cross(rates, inertia * rates)) / inertia)


def _samples(rotor_speeds: ArrayLike, airspeed: ArrayLike, body_rates: ArrayLike) -> Floats:
    """The three side by side, as (n, 10)."""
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
    return np.ascontiguousarray(np.hstack([np.broadcast_to(rows, (count, rows.shape[1])) for rows in columns]))


def _loads(airframe: Airframe, tune: Tune, samples: Floats) -> Floats:
    """Force and torque side by side, as (n, 6)."""
    block = new_blocks(1)[0]
    equip(block, slice(None), airframe, tune)
    reset(block, slice(None), 0.0)
    loads = np.empty((len(samples), 6))
    _evaluate(block, samples, loads)
    return loads


@kernel
def _evaluate(block: Block, samples: Floats, loads: Floats) -> None:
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
            shafts = speeds = ZERO
            for rotor in range(4):  # A steady rotor's shaft carries just what the air takes.
                shafts += turning(rotor) * block.air_torque[rotor, i]
                speeds += turning(rotor) * block.rotor_speed[rotor, i]
            react(block, i, shafts, speeds)
            for axis in range(3):
                loads[first + i, axis], loads[first + i, 3 + axis] = block.force[axis, i], block.torque[axis, i]
