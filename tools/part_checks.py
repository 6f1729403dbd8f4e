"""Checks the model of parts against makers' thrust tables, and flies random builds.

uv run python -m tools.part_checks MAKER_TABLES.csv
"""

import csv
import math
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from dronesim import Drone, Simulation, Sticks, load_drone
from dronesim.flight.airframe import FULL_CELL_VOLTS, GRAVITY, Battery
from dronesim.flight.rates import rate_deg_s
from dronesim.garage.build import Build, BuiltDrone, PartIds, assemble
from dronesim.garage.catalogue import parts_of, shipped_parts
from dronesim.garage.figures import hover_throttle
from dronesim.garage.fitting import misfits
from dronesim.garage.parts import Kit, PartKind
from dronesim.garage.physics import motor_of, propeller_of


def stand(row: dict[str, str]) -> Drone:
    """A table's pair from its names alone: the shipped motor of nearest size and KV, and a propeller of its size."""
    stator = re.search(r"(\d\d)(\d\d(?:\.\d)?)$", row["motor"])
    pitch = re.search(r"\d\d(\d\d)", row["prop"])
    assert stator
    assert pitch
    wanted = np.log([float(stator[1]) ** 2 * float(stator[2]), float(row["kv"])])
    motor = min(
        parts_of(shipped_parts(), PartKind.MOTOR),
        key=lambda m: np.abs(np.log([m.stator_diameter_mm**2 * m.stator_height_mm, m.kv_rpm]) - wanted).sum(),
    )
    racer, inches = load_drone("racer-5"), float(row["diameter_in"])
    blades = replace(
        racer.kit.propeller, diameter_in=inches, pitch_in=int(pitch[1]) / 10, chord_mm=0.11 * 25.4 * inches
    )
    motor = motor_of(replace(motor, kv_rpm=float(row["kv"])), blades, racer.kit.esc.resistance_ohm, 1000)
    return replace(racer, propeller=propeller_of(blades), motor=motor, battery=Battery(6, 0))


def maker_errors(path: Path) -> dict[str, list[float]]:
    """Shares by which the model misses each 5-inch and 7-inch row. The current is the supply's."""
    errors: dict[str, list[float]] = {"thrust": [], "current": [], "full-throttle speed": []}
    with path.open(encoding="utf-8") as stream:
        rows = [row for row in csv.DictReader(stream) if float(row["diameter_in"]) >= 5]
    for row in rows:
        drone, speed, volts = stand(row), float(row["rpm"]) * math.tau / 60, float(row["volts"])
        errors["thrust"].append(drone.propeller.thrust * speed**2 / (float(row["thrust_g"]) * GRAVITY / 1000) - 1)
        errors["current"].append(drone.motor_amps(speed) * drone.motor_volts(speed) / volts / float(row["amps"]) - 1)
        if float(row["throttle_pct"]) == 100:
            errors["full-throttle speed"].append(drone.steady_speed(volts / (6 * FULL_CELL_VOLTS)) / speed - 1)
    return errors


def random_builds(seed: int) -> Iterator[BuiltDrone]:
    """Legal builds without end. Each frame is as likely as another; parts that do not fit are drawn again."""
    chance = random.Random(seed)
    shelves = {kind: parts_of(shipped_parts(), kind) for kind in PartKind}
    while True:
        kit = Kit(*map(chance.choice, shelves.values()))
        while faults := misfits(kit):
            kind = chance.choice([kind for kind in faults[0].kinds if kind is not PartKind.FRAME])
            kit = kit._replace(**{kind: chance.choice(shelves[kind])})
        yield assemble(Build(parts=PartIds.of(kit)))


def flying_faults(drone: Drone) -> list[str]:
    """Hover for a second, then step each axis: what went wrong."""
    simulation, faults = Simulation(drone, mode="althold"), []
    simulation.place((0, 0, 500), body_rates=(1, -1, 0.5))
    simulation.step(Sticks(throttle=0.5), 1000)
    state = simulation.state
    if abs(state.position[2] - 500) > 0.15 or state.tilt_degrees > 2 or np.abs(state.body_rates).max() > 0.2:
        faults.append("does not hover")
    simulation.mode, throttle = "acro", hover_throttle(drone)
    for axis, name in enumerate(("roll", "pitch", "yaw")):
        simulation.place((0, 0, 500))
        simulation.step(Sticks(throttle=throttle), 20)
        sticks, rates = Sticks(*np.eye(3)[axis] * 0.4, throttle), []
        for _ in range(60):
            simulation.step(sticks, 10)
            rates.append(abs(simulation.state.body_rates[axis]))
        shares = np.degrees(rates) / rate_deg_s(drone.tune.rates, axis, 0.4)
        if shares.max() > 1.4 or np.abs(shares[40:] - 1).max() > 0.15:
            faults.append(
                f"{name} peaks at {shares.max():.2f} and ends {shares[40:].min():.2f}..{shares[40:].max():.2f}"
            )
    return faults


def main() -> None:
    for what, errors in maker_errors(Path(sys.argv[1])).items():
        print(
            f"{what}: median error {np.median(np.abs(errors)):.1%}, worst {np.abs(errors).max():.1%}, of {len(errors)}"
        )
    flyable = (drone for drone in random_builds(0) if drone.thrust_to_weight > 1.05)
    failed = [
        (drone, faults) for _, drone in zip(range(500), flyable, strict=False) if (faults := flying_faults(drone))
    ]
    for drone, faults in failed:
        print(*(part.id for part in drone.kit[:5]), f"thrust/weight {drone.thrust_to_weight:.2f}", faults)
    print(f"{len(failed)} of 500 random builds fly badly")


if __name__ == "__main__":
    main()
