"""Flies windows of a log on the fleet: a lane for each window, and a block for each candidate."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from dronesim.flight.block import LANES
from dronesim.flight.jit import interpreted
from dronesim.flight.kernels.power import cell_volts
from dronesim.garage.drone import Drone
from dronesim.lab.fit.commands import SETPOINT, THROTTLE
from dronesim.lab.fit.kernels import RECORDED, follow
from dronesim.lab.fit.signals import MIX
from dronesim.maths import Reals, Singles
from dronesim.physics.fleet.fleet import Fleet

HEIGHT = 1000.0
GYRO, MIXER, ROTORS, FELT, VOLTS, CHANNELS = slice(0, 3), slice(3, 6), slice(6, 10), slice(10, 13), 13, 14
_USED = np.linspace(1.0, 0.0, 101)
_CELL_VOLTS = np.array([interpreted(cell_volts)(np.float32(used)) for used in _USED])


@dataclass(frozen=True, slots=True, eq=False)
class WindowBatch:
    """The windows that a worker is to fly. Arrays end with the window, of which there are at most LANES."""

    drones: Sequence[Drone]
    commands: Singles  # (ticks, 7, windows)
    gyro: Reals  # (3, windows): deg/s at the start.
    starts: Reals  # (drones, 7, windows): velocity and up in the body frame, and the pack's resting volts.
    pool: int  # Ticks that are averaged into each row of the result.
    noisy: bool = False  # Whether the gyros have their noise.


def channels(gyro: Reals, duty: Reals, rotor_speed: Reals, felt: Reals, volts: Reals) -> Singles:
    """What is compared, along the last axis but one. Rotor speeds are their mean and then their three differences."""
    mix, spread = MIX.T.astype(np.float32), np.vstack([np.full(4, 0.25), MIX.T]).astype(np.float32)
    return np.concatenate([gyro, mix @ duty, spread @ rotor_speed, felt, volts], axis=-2, dtype=np.float32)


def fly_windows(job: WindowBatch) -> Singles:
    """Each drone's flight through each window, as (drones, rows, CHANNELS, windows)"""
    windows = job.gyro.shape[-1]
    lanes = np.arange(LANES) % windows
    fleet = _CommandedFleet([drone for drone in job.drones for _ in range(LANES)])
    fleet.begin(job.starts[..., lanes], job.gyro[:, lanes], job.commands[0][:, lanes], noisy=job.noisy)
    record = fleet.follow(job.commands[..., lanes], job.pool)[..., :windows]
    return channels(*np.split(record, [3, 7, 11, 14], axis=2))


class _CommandedFleet(Fleet):
    """A fleet that takes setpoints, feedforward and throttle in place of sticks.

    The rest of the controller is the same.
    """

    def begin(self, starts: Reals, gyro: Reals, command: Singles, *, noisy: bool) -> None:
        velocity, up, volts = np.split(starts.transpose(0, 2, 1).reshape(self.count, 7), [3, 6], axis=1)
        up = up / np.linalg.norm(up, axis=1, keepdims=True)
        tilt = Rotation.from_quat(np.column_stack([up[:, 1], -up[:, 0], np.zeros(self.count), 1 + 1e-9 + up[:, 2]]))
        rates = np.radians(np.tile(np.clip(gyro.T, -4000, 4000), (len(starts), 1)))
        self.place((0, 0, HEIGHT), tilt.apply(np.clip(velocity, -100, 100)), tilt.as_quat(), rates)

        blocks, volts = self._lanes.blocks, volts.reshape(-1, LANES)
        used = np.interp(volts / blocks["cells"], _CELL_VOLTS, _USED)
        blocks["cells"] = volts / np.interp(used, _USED[::-1], _CELL_VOLTS[::-1])  # High-voltage cells pass 4.2 V.
        blocks["charge_used"], blocks["volts"] = used, volts
        blocks["stick_blend"], blocks["link_ticks"], blocks["ff_wait"] = 1, 1e9, 1e9
        blocks["camera_mix"] = np.array([[1], [0]])  # The log's setpoints are already turned.
        blocks["ff_cap"] = blocks["ff_reach"] = 1e6  # The log's feedforward is already capped.
        blocks["gyro"], blocks["last_d_input"], blocks["filter_stages"] = gyro, gyro, gyro[:, None]
        blocks["slow_setpoint"], blocks["last_throttle"] = command[SETPOINT], command[THROTTLE]
        # The log's throttle is already boosted; and noise cannot be predicted, only added.
        blocks["gyro_noise"] *= noisy
        for name in ("throttle_boost", "wash", "drain"):
            blocks[name] = 0

    def follow(self, commands: Singles, pool: int) -> Singles:
        """Fly the commands, and return (blocks, rows, RECORDED, LANES)."""
        blocks = self._lanes.blocks
        record = np.zeros((len(blocks), len(commands) // pool, RECORDED, LANES), np.float32)
        follow(blocks, np.ascontiguousarray(commands), pool, record)
        return record
