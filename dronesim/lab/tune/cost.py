"""What is wrong with a test flight, axis by axis. Arrays are (packets, 3, drones)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dronesim.lab.tune.manoeuvres import PACKET, Programme, TuneManoeuvre
from dronesim.maths import Floats

FAULTS = ("tracking", "overshoot", "prop_wash", "motor_noise")
UNITS = ("°/s", "°/s", "°/s", "%")
# How much of each fault costs 1. Guesses, set so that Betaflight's defaults are near the best on a 5-inch racer.
# Yaw is allowed less noise: its torque reaches the frame at once, and shakes resonances that the model lacks.
TOLERATED = np.array([[12.0, 3.0, 10.0, 0.5], [12.0, 3.0, 10.0, 0.5], [12.0, 3.0, 10.0, 0.11]])
NOISE_HEADROOM = 1.5  # Times the motor noise that a real quad flies with, which costs 1. A guess.
WANDER = 10.0  # 1/s: a degree off the attitude that was being held is as bad as this many deg/s of shake.
_MIX = np.array([[-1, -1, 1, 1], [1, -1, 1, -1], [-1, 1, 1, -1]]) / 4
_SETTLING = 50  # Packets before a cruise counts.


class TrialRecord(NamedTuple):
    rates: Floats  # deg/s at the end of each packet.
    duties: Floats  # (packets, 4, drones)


def faults_of(programme: Programme, fly: Callable[[TuneManoeuvre], TrialRecord]) -> Floats:
    """The faults, as (FAULTS, 3 axes, drones), each a root mean square in its unit."""
    setpoints = programme.moves.setpoints
    error = fly(programme.moves).rates - setpoints[..., None]
    beyond = np.maximum(error * _last_direction(setpoints)[..., None], 0)
    jitter = np.diff(np.einsum("am,pmd->pad", _MIX, fly(programme.cruise).duties[_SETTLING:]), axis=0)
    shake = fly(programme.wash).rates
    parts = error, beyond, np.hypot(shake, WANDER * PACKET * shake.cumsum(axis=0)), 100 * jitter
    return np.array([np.sqrt(np.mean(np.square(part, dtype=np.float64), axis=0)) for part in parts])


def tolerated_beside(own: Floats) -> Floats:
    """What is tolerated of a quad that has these faults, (FAULTS, 3 axes), as it is and with its measured noise.

    Real gyros can be many times noisier than a stock drone's. The motor noise that the quad is known to fly with must
    cost little, or every search would do nothing but turn the gains down.
    """
    tolerated = TOLERATED.copy()
    tolerated[:, 3] = np.maximum(TOLERATED[:, 3], NOISE_HEADROOM * own[3])
    return tolerated


def cost_of(faults: Floats, tolerated: Floats = TOLERATED) -> Floats:
    """Each axis's cost, from (FAULTS, 3 axes, ..., conditions): half the conditions' mean, and half the worst."""
    shares = np.moveaxis(faults, 0, -1) / tolerated.reshape(3, *[1] * (faults.ndim - 2), -1)
    # Noise heats a motor by its square. Past what is tolerated the cost goes on straight, or one limit cycle hides all.
    noise = shares[..., 3]
    costs = shares[..., :3].sum(axis=-1) + np.where(noise < 1, noise**2, 2 * noise - 1)
    return np.asarray((costs.mean(axis=-1) + costs.max(axis=-1)) / 2)


def _last_direction(setpoints: Floats) -> Floats:
    """Which way each setpoint last moved. An error that way is overshoot, or a bounce back after a stop."""
    direction = np.sign(np.diff(setpoints, axis=0, prepend=0))
    latest = np.maximum.accumulate(np.where(direction != 0, np.arange(len(direction))[:, None], 0), axis=0)
    return np.asarray(np.take_along_axis(direction, latest, axis=0))
