"""Fit the air coefficients of `neurobem` to the NeuroBEM flights, through the flight kernel itself.

    python tools/fit_neurobem.py FOLDER

FOLDER holds the flights of Bauersfeld, Kaufmann, Foehn, Sun and Scaramuzza (RSS 2021) as .csv.gz files. The tool prints
the coefficients for drones/neurobem.toml and the force error: as shipped, as fitted, and on each flight when left out.
"""

import argparse
import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from scipy.optimize import least_squares

from dronesim.garage.drone import Drone
from dronesim.garage.files import load_drone
from dronesim.maths import Floats

PROPELLER_START = {"thrust": 1.5e-6, "drag": 4e-5, "lift": 0.3, "heave": 2.0, "ram": 1.5}
# Under 18 m/s the flights barely tell body drag from rotor drag, and a free fit puts it near zero. So it is drawn to a
# guess from the frame's outline: 75, 90 and 130 cm^2 at a drag coefficient of 1. That costs 0.002 N.
BODY_DRAG_GUESS = (0.0045, 0.0055, 0.008)
GUESS_WEIGHT = 0.1  # N of error that weighs as much as doubling one guess.
FIT_STRIDE = 5  # Neighbouring samples at 400 Hz say the same; errors are still measured on all of them.


@dataclass(frozen=True)
class Flight:
    rotor_speeds: Floats
    airspeed: Floats
    body_rates: Floats
    specific_force: Floats

    def error(self, drone: Drone, stride: int = 1) -> Floats:
        predicted = drone.body_force(self.rotor_speeds[::stride], self.airspeed[::stride], self.body_rates[::stride])
        return predicted - drone.mass * self.specific_force[::stride]


def read_flights(folder: Path) -> dict[str, Flight]:
    return {path.name.removesuffix(".csv.gz"): _read_flight(path) for path in sorted(folder.glob("*.csv.gz"))}


def _read_flight(path: Path) -> Flight:
    with gzip.open(path, "rt") as stream:
        names = stream.readline().strip().split(",")
        table = np.loadtxt(stream, delimiter=",")
    groups = (("mot", "1234"), ("vel", "xyz"), ("ang_vel", "xyz"), ("acc", "xyz"))
    return Flight(*(table[:, [names.index(f"{name}_{end}") for end in ends]] for name, ends in groups))


def errors(drone: Drone, flights: list[Flight], stride: int = 1) -> Floats:
    return np.vstack([flight.error(drone, stride) for flight in flights])


def rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))


def fit(drone: Drone, flights: list[Flight]) -> Drone:
    """`zero_thrust_advance` stays at the propeller's pitch, which is where wind tunnels find it."""
    count = len(PROPELLER_START)
    start = np.array([*PROPELLER_START.values(), *BODY_DRAG_GUESS])

    def scaled(factors: Floats) -> Drone:
        values = (factors * start).tolist()
        propeller = replace(drone.propeller, **dict(zip(PROPELLER_START, values, strict=False)))
        return replace(drone, propeller=propeller, body=replace(drone.body, drag=tuple(values[count:])))

    def residuals(factors: Floats) -> Floats:
        misses = errors(scaled(factors), flights, FIT_STRIDE).ravel()
        return np.concatenate([misses / np.sqrt(misses.size), GUESS_WEIGHT * (factors[count:] - 1)])

    # The kernel works in float32, so the finite differences need a wide step.
    return scaled(least_squares(residuals, np.ones(start.size), diff_step=1e-3, bounds=(0.01, 10)).x)


def _report(title: str, misses: Floats) -> None:
    axes = ", ".join(f"{rms(column):.3f}" for column in misses.T)
    print(f"{title:<28} {rms(misses):.3f} N  (x, y, z: {axes})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    flights = read_flights(parser.parse_args().folder)
    if len(flights) < 2:
        parser.error("the folder needs at least two flights as .csv.gz files")
    shipped, everything = load_drone("neurobem"), list(flights.values())
    fitted = fit(shipped, everything)
    print("[body]\ndrag = [" + ", ".join(f"{value:.3g}" for value in fitted.body.drag) + "]\n\n[propeller]")
    for name in PROPELLER_START:
        print(f"{name} = {getattr(fitted.propeller, name):.4g}")
    print()
    _report("as shipped", errors(shipped, everything))
    _report("as fitted", errors(fitted, everything))
    unseen = []
    for name, flight in flights.items():
        unseen.append(flight.error(fit(shipped, [other for other in everything if other is not flight])))
        _report(f"{name} left out", unseen[-1])
    _report("each left out in turn", np.vstack(unseen))


if __name__ == "__main__":
    main()
