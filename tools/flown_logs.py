"""Blackbox logs of flights in our own simulator, whose true figures are known."""

import math

import numpy as np

from dronesim import Simulation, Sticks
from dronesim.flight.airframe import GRAVITY
from dronesim.flight.block import BLOCK
from dronesim.flight.gains import F_SCALE
from dronesim.flight.kernels.gyro import FILTERED
from dronesim.flight.tune import AXES, RatesType
from dronesim.garage.drone import Drone

MARK = "H Product:Blackbox flight data recorder by Nicholas Sherlock\n"
FRAME_TICKS, PACKET_TICKS = 2, 4


def freestyle(drone: Drone, seconds: float, seed: int = 0, size: float = 1.0) -> dict[str, np.ndarray]:
    """Columns as Betaflight logs them, of a pilot who snaps the sticks about and levels out in between."""
    random, simulation = np.random.default_rng(seed), Simulation(drone, seed=seed)
    simulation.place((0, 0, 3000))
    hover = drone.steady_duty(drone.hover_speed)
    held, wanted, until, rows = np.array([0, 0, 0, hover]), np.zeros(4), 0, []
    for tick in range(0, round(seconds * 1000), FRAME_TICKS):
        if tick % PACKET_TICKS == 0:
            if tick >= until:
                until, levelling = tick + random.integers(150, 500), random.random() < 0.4
                wanted[:3] = size * random.uniform(-0.8, 0.8, 3) * (random.random(3) < 0.5)
                wanted[3] = min(1.0, hover * random.choice([0.4, 1, 1, 1.3, 1.6, 3]))
            if levelling:
                up = simulation.state.axes[2]
                wanted[:3] = size * np.clip([-0.5 * math.atan2(up[1], up[2]), 0.5 * up[0], 0], -0.7, 0.7)
            held += 0.12 * (wanted - held)  # A thumb takes some 30 ms.
            sticks = Sticks(*held)
        simulation.step(sticks, FRAME_TICKS)
        rows.append(simulation.save().block)
    blocks = np.frombuffer(b"".join(rows), BLOCK)
    lane = {name: blocks[name][..., 0].astype(float) for name in BLOCK.names if blocks[name].shape[-1] == 32}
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
    frames = np.arange(len(blocks))
    columns = {
        "loopIteration": frames,
        "time": 5_000_000 + 1000 * FRAME_TICKS * frames,
        "vbatLatest": 100 * lane["volts"],
    }
    columns |= {f"{name}[{n}]": column for name, group in groups.items() for n, column in enumerate(group.T)}
    return {name: np.rint(column).astype(np.int64) for name, column in columns.items()}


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
    frames = [
        b"P" + b"".join(map(zigzag, step)) if n % 16 else b"I" + b"".join(map(zigzag, row))
        for n, (row, step) in enumerate(zip(rows.tolist(), np.diff(rows, axis=0, prepend=0).tolist(), strict=True))
    ]
    return header_text(layout | header) + b"".join(frames) + b"E\xffEnd of log\0"


def without(columns: dict[str, np.ndarray], *groups: str) -> dict[str, np.ndarray]:
    return {name: column for name, column in columns.items() if name.partition("[")[0] not in groups}
