"""Readers for the two sets of motion-captured flights that the flight model is held against."""

import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from dronesim.garage.drone import Drone
from dronesim.maths import Floats

MOST_LAG = 4  # Rows by which a Crazyflie's rotor speeds may be out of step.


@dataclass(frozen=True)
class Flight:
    """A real flight's samples, in the body frame."""

    rotor_speeds: Floats
    airspeed: Floats
    body_rates: Floats
    specific_force: Floats
    angular_acceleration: Floats

    def rows(self, which: slice | Floats) -> "Flight":
        return Flight(*(column[which] for column in vars(self).values()))

    def force_error(self, drone: Drone) -> Floats:
        return drone.body_force(self.rotor_speeds, self.airspeed, self.body_rates) - drone.mass * self.specific_force

    def turning_error(self, drone: Drone) -> Floats:
        return drone.angular_acceleration(self.rotor_speeds, self.airspeed, self.body_rates) - self.angular_acceleration


def joined(flights: list[Flight]) -> Flight:
    return Flight(*map(np.vstack, zip(*(vars(flight).values() for flight in flights), strict=True)))


def read_flights(folder: Path) -> dict[str, Flight]:
    """The .csv.gz files of either set, by name."""
    flights = {}
    for path in sorted(folder.glob("*.csv.gz")):
        with gzip.open(path, "rt") as stream:
            table = dict(zip(stream.readline().strip().split(","), np.loadtxt(stream, delimiter=",").T, strict=True))
        flights[path.name.removesuffix(".csv.gz")] = _crazyflie(table) if "m1_erpm" in table else _neurobem(table)
    return flights


def _columns(table: dict[str, Floats], pattern: str, ends: str = "xyz") -> Floats:
    return np.column_stack([table[pattern.format(end)] for end in ends])


def _neurobem(table: dict[str, Floats]) -> Flight:
    """By Bauersfeld, Kaufmann, Foehn, Sun and Scaramuzza (University of Zurich, RSS 2021)."""
    motion = (_columns(table, name + "_{}") for name in ("vel", "ang_vel", "acc", "ang_acc"))
    return Flight(_columns(table, "mot_{}", "1234"), *motion)


def _crazyflie(table: dict[str, Floats]) -> Flight:
    """From IDSIA's nano-drone identification benchmark. Rows near the floor or with a dropout are left out."""
    to_body, rates = Rotation.from_quat(_columns(table, "q{}", "xyzw")).inv(), _columns(table, "w{}")
    turning, erpm = np.gradient(rates, table["t"], axis=0), _columns(table, "m{}_erpm", "2134")
    # The shift that best lines the quick changes of left less right up with those of the roll's acceleration.
    push, roll = np.gradient(erpm @ (-1, -1, 1, 1)), np.gradient(turning[:, 0])
    erpm = np.roll(erpm, max(range(-MOST_LAG, MOST_LAG + 1), key=lambda lag: np.roll(push, lag) @ roll), axis=0)
    sound = (table["z"] > 0.4) & ((erpm > 30_000) & (erpm < 200_000)).all(axis=1)
    sound[:MOST_LAG] = sound[-MOST_LAG:] = False
    velocity, force = (to_body.apply(_columns(table, name)) for name in ("v{}", "a{}"))
    return Flight(erpm / 6 * np.pi / 30, velocity, rates, force, turning).rows(sound)
