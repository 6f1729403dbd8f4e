"""What a log's flight controller makes of a test move of the sticks, before it looks at the gyro."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dronesim.flight.block import new_blocks
from dronesim.flight.gains import equip, reset
from dronesim.flight.jit import kernel
from dronesim.flight.kernels.receiver import FASTEST_LINK, SLOWEST_LINK, USUAL_LINK, note_packet, receive, smooth_sticks
from dronesim.flight.rates import rate_deg_s
from dronesim.flight.tune import Tune
from dronesim.flight.views import as_lanes
from dronesim.garage.files import load_drone
from dronesim.lab.analysis.traces import Traces
from dronesim.lab.blackbox.log import Header
from dronesim.lab.blackbox.units import RAW_STICKS_FROM
from dronesim.maths import Floats

REST_TICKS = 100


class Demand(NamedTuple):
    """One axis's demand, with a row for each millisecond."""

    setpoint: Floats  # deg/s
    feedforward: Floats  # Shares of the motor range.


def link_ticks(header: Header, traces: Traces) -> int:
    """Milliseconds between the radio's packets: from the header, or else from how often the sticks change."""
    interval = header.number("rc_smoothing_rx_average", 0) / 1000
    if hertz := header.number("rc_smoothing_rx_smoothed", 0):
        interval = 1000 / hertz
    if interval <= 0 and traces.sticks is not None and traces.tune and traces.tune.firmware >= RAW_STICKS_FROM:
        waits = np.diff(np.flatnonzero(np.diff(traces.sticks[:, :3], axis=0).any(axis=1)))
        if len(waits) and (usual := np.percentile(waits, 25)) > 1:  # Else the log is too slow to show packets.
            interval = 1000 * usual / traces.rate
    return round(float(np.clip(interval, FASTEST_LINK, SLOWEST_LINK) if interval > 0 else USUAL_LINK))


def stick_for(tune: Tune, axis: int, deg_s: float) -> float:
    """The deflection that asks for a rate, or full stick."""
    travel = np.linspace(0, 1, 101)
    return float(np.interp(deg_s, [rate_deg_s(tune.rates, axis, stick) for stick in travel], travel))


def demand_of(tune: Tune, link: int, axis: int, deflections: Floats) -> Demand:
    """The demand that a stick's course makes. The first row of each is the rest before the move."""
    blocks, out = new_blocks(1), np.zeros((len(deflections), 2))
    equip(blocks[0], 0, load_drone("racer-5"), tune)  # The airframe plays no part.
    reset(blocks[0], 0, 0.0)
    _receive(blocks, axis, np.ascontiguousarray(deflections * (-1.0 if axis == 2 else 1.0)), link, out)
    return Demand(out[:, 0], out[:, 1])


@kernel
def _receive(blocks: NDArray[Any], axis: int, deflections: Floats, link: int, out: Floats) -> None:
    block = as_lanes(blocks[0])
    receive(block, 1)
    note_packet(block, 0, np.float32(link), np.float32(link), True)
    for tick in range(-REST_TICKS, len(out) - 1):
        if tick >= 0 and tick % link == 0:
            block.sticks[axis, 0] = deflections[min(tick + link, len(out) - 1)]
        receive(block, 1)
        smooth_sticks(block, 1)
        if tick >= 0:
            out[tick + 1, 0] = block.setpoint[axis, 0]
            out[tick + 1, 1] = block.kf[axis, 0] * block.feedforward[axis, 0]
