"""Blackbox logs of flights in our own simulator, whose true figures are known."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec.structs import replace

from dronesim import Simulation, Sticks
from dronesim.flight.airframe import GRAVITY
from dronesim.flight.block import BLOCK, LANES
from dronesim.flight.gains import F_SCALE
from dronesim.flight.kernels.gyro import FILTERED, RAW
from dronesim.flight.tune import AXES, RatesType, Relax
from dronesim.garage.drone import Drone
from dronesim.garage.figures import hover_throttle
from dronesim.lab.analysis.receiver import stick_for
from dronesim.lab.blackbox.binary import decode
from dronesim.lab.blackbox.log import Log

MARK = "H Product:Blackbox flight data recorder by Nicholas Sherlock\n"
FRAME_TICKS, PACKET_TICKS = 2, 4


def freestyle(
    drone: Drone, seconds: float, seed: int = 0, size: float = 1.0, *, thumb: float = 0.12, **logging: Any
) -> dict[str, np.ndarray]:
    """Columns as Betaflight logs them, of a pilot who snaps the sticks about and levels out in between.

    A stick goes `thumb` of its way in a packet, so by default it takes some 30 ms. `logging` is as for `flown`.
    """
    random, hover = np.random.default_rng(seed), drone.steady_duty(drone.hover_speed)
    held, wanted, until, levelling = np.array([0, 0, 0, hover]), np.zeros(4), 0, False

    def pilot(simulation: Simulation) -> Sticks:
        nonlocal until, levelling
        if simulation.tick >= until:
            until, levelling = simulation.tick + random.integers(150, 500), random.random() < 0.4
            wanted[:3] = size * random.uniform(-0.8, 0.8, 3) * (random.random(3) < 0.5)
            wanted[3] = min(1.0, hover * random.choice([0.4, 1, 1, 1.3, 1.6, 3]))
        if levelling:
            up = simulation.state.axes[2]
            wanted[:3] = size * np.clip([-0.5 * math.atan2(up[1], up[2]), 0.5 * up[0], 0], -0.7, 0.7)
        held[:] += thumb * (wanted - held)
        return Sticks(*held)

    return flown(drone, pilot, seconds, seed, **logging)


def wobbles(drone: Drone, seconds: float, seed: int = 0, size: float = 0.3, **logging: Any) -> dict[str, np.ndarray]:
    """A tuning flight: near the hover and near level, with every stick rocked briskly from side to side."""
    random, hover = np.random.default_rng(seed), hover_throttle(drone)
    held, wanted, until = np.zeros(3), np.zeros(3), np.zeros(3)

    def pilot(simulation: Simulation) -> Sticks:
        up = simulation.state.axes[2]
        for axis in np.flatnonzero(simulation.tick >= until):
            back = (-up[1], up[0], -wanted[2])[axis]
            wanted[axis] = math.copysign(size * random.uniform(0.4, 1), back)
            until[axis] = simulation.tick + random.integers(120, 350)
        held[:] += 0.2 * (wanted - held)
        return Sticks(*held, 1.1 * hover)

    return flown(drone, pilot, seconds, seed, **logging)


def flown(
    drone: Drone,
    pilot: Callable[[Simulation], Sticks],
    seconds: float,
    seed: int = 0,
    *,
    frame_ticks: int = FRAME_TICKS,
    unfiltered: bool = False,
) -> dict[str, np.ndarray]:
    """The columns of a flight high in the air, with a frame every `frame_ticks`. The pilot gives each packet."""
    simulation, rows = Simulation(drone, seed=seed), []
    simulation.place((0, 0, 3000))
    for tick in range(0, round(seconds * 1000), frame_ticks):
        if tick % PACKET_TICKS == 0:
            sticks = pilot(simulation)
        simulation.step(sticks, frame_ticks)
        rows.append(np.frombuffer(simulation.save().block, np.float32)[::LANES].copy())
    words, lane = np.array(rows), {}
    for name, (kind, offset) in BLOCK.fields.items():
        if kind.shape[-1:] == (LANES,) and kind.base == np.float32:
            first, shape = offset // (4 * LANES), kind.shape[:-1]
            lane[name] = words[:, first : first + math.prod(shape)].reshape(-1, *shape).astype(float)
    feedforward = lane["feedforward"] * [F_SCALE * gains.f for gains in drone.tune.gains]
    groups = {
        "axisP": 1000 * lane["p_term"],
        "axisI": 1000 * lane["i_term"],
        "axisD": 1000 * (lane["pid_sum"] - lane["p_term"] - lane["i_term"] - feedforward)[:, :2],
        "axisF": 1000 * feedforward,
        "rcCommand": np.column_stack([500 * lane["deflection"], 1000 + 1000 * lane["raw_throttle"]]),
        "setpoint": np.column_stack([lane["setpoint"], 1000 * lane["throttle"]]),
        "gyroADC": lane["gyro"][:, FILTERED],
        "accSmooth": lane["force"] / (drone.mass * GRAVITY) * 2048,
        "motor": 48 + 1999 * lane["duty"],
        "eRPM": lane["rotor_speed"] * 60 / math.tau * 7 / 100,
    }
    if unfiltered:
        groups["gyroUnfilt"] = lane["gyro"][:, RAW]
    frames = np.arange(len(words))
    columns = {
        "loopIteration": frames,
        "time": 5_000_000 + 1000 * frame_ticks * frames,
        "vbatLatest": 100 * lane["volts"],
    }
    columns |= {f"{name}[{n}]": column for name, group in groups.items() for n, column in enumerate(group.T)}
    return {name: np.rint(column).astype(np.int64) for name, column in columns.items()}


def retuned(drone: Drone, p: float = 1, d: float = 1, f: float = 1) -> Drone:
    """With those multiples of its gains on every axis."""
    gains = {
        axis: replace(g, p=round(p * g.p), d=round(d * g.d), d_max=round(d * g.d_max), f=round(f * g.f))
        for axis, g in zip(AXES, drone.tune.gains, strict=True)
    }
    return replace(drone, tune=replace(drone.tune, **gains))


def flown_step(drone: Drone, axis: int, deg_s: float, ms: int = PACKET_TICKS) -> np.ndarray:
    """The filtered gyro in each millisecond of a move of one stick from the hover, as a share of the rate asked for."""
    stick, hover, lead = stick_for(drone.tune, axis, deg_s) * (1, 1, -1)[axis], hover_throttle(drone), 400

    def pilot(simulation: Simulation) -> Sticks:
        share = (1 - math.cos(math.pi * min(max(simulation.tick + PACKET_TICKS - lead, 0) / ms, 1))) / 2
        return Sticks(*np.eye(3)[axis] * stick * share, 1.2 * hover)

    columns = flown(drone, pilot, (lead + 500) / 1000, frame_ticks=1)
    return columns[f"gyroADC[{axis}]"][lead - 1 :] / columns[f"setpoint[{axis}]"][-1]


def header_of(drone: Drone) -> dict[str, object]:
    """Of a drone on 4.5's default filters."""
    tune, rates = drone.tune, drone.tune.rates
    return {
        "Firmware revision": "Betaflight 4.5.1 (000000000) SIMULATED",
        "motorOutput": (48 + round(0.1999 * tune.motor_idle), 2047),
        "dshot_idle_value": tune.motor_idle,
        "acc_1G": 2048,
        "motor_poles": 14,
        **{f"{axis}PID": (g.p, g.i, g.d_max or g.d) for axis, g in zip(AXES, tune.gains, strict=True)},
        "d_min": [gains.d if gains.d_max else 0 for gains in tune.gains],
        "ff_weight": [gains.f for gains in tune.gains],
        "iterm_relax": list(Relax).index(tune.iterm_relax),
        "feedforward_boost": tune.feedforward_boost,
        "rates_type": list(RatesType).index(rates.type),
        "rc_rates": [axis.rc_rate for axis in rates.axes],
        "rates": [axis.srate for axis in rates.axes],
        "rc_expo": [axis.expo for axis in rates.axes],
        "thr_mid": rates.thr_mid,
        "thr_expo": rates.thr_expo,
        "gyro_lpf1_static_hz": tune.gyro_lpf1.static_hz,
        "dterm_lpf1_static_hz": tune.dterm_lpf1.static_hz,
        "features": tune.airmode << 22 | tune.anti_gravity << 28,
    }


def header_text(header: dict[str, object]) -> bytes:
    lines = (f"H {k}:{','.join(map(str, v)) if isinstance(v, list | tuple) else v}\n" for k, v in header.items())
    return (MARK + "".join(lines)).encode()


def varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def zigzag(value: int) -> bytes:
    return varint(2 * value if value >= 0 else -2 * value - 1)


def encode(columns: dict[str, np.ndarray], header: dict[str, object]) -> bytes:
    """The plainest log that the format allows: every sixteenth frame whole, and the rest as differences."""
    count, rows = len(columns), np.column_stack(list(columns.values()))
    layout = {"Data version": 2, "I interval": 16, "P interval": 1, "Field I name": list(columns)}
    layout |= {"Field I signed": [1] * count, "Field I predictor": [0] * count, "Field I encoding": [0] * count}
    layout |= {"Field P predictor": [1] * count, "Field P encoding": [0] * count}
    frames = (_frames(rows[first : first + 4096]) for first in range(0, len(rows), 4096))
    return header_text(layout | header) + b"".join(frames) + b"E\xffEnd of log\0"


def _frames(rows: np.ndarray) -> bytes:
    """Each row as its letter and the `zigzag` of each value, all at once."""
    whole = np.arange(len(rows))[:, None] % 16 == 0
    values = np.where(whole, rows, np.diff(rows, axis=0, prepend=0)).astype(np.int64)
    codes = np.hstack([np.where(whole, ord("I"), ord("P")), values << 1 ^ values >> 63])
    rests = codes[..., None] >> np.arange(0, int(codes.max()).bit_length(), 7)
    needed = rests > 0
    needed[..., 0] = True
    return (rests & 127 | (rests > 127) << 7)[needed].astype(np.uint8).tobytes()


def as_log(columns: dict[str, np.ndarray], header: dict[str, object]) -> Log:
    return decode("flown.bbl", encode(columns, header))


def without(columns: dict[str, np.ndarray], *groups: str) -> dict[str, np.ndarray]:
    return {name: column for name, column in columns.items() if name.partition("[")[0] not in groups}
