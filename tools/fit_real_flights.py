"""Fit `neurobem` or `crazyflie` to real flights, through the flight kernel itself.

    python -m tools.fit_real_flights DRONE FOLDER

It prints the figures for the drone's file, and the errors: as shipped, as fitted, and on each flight when left out.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from scipy.optimize import least_squares

from dronesim.garage.drone import Drone
from dronesim.garage.files import load_drone
from dronesim.maths import Floats, Vector
from tools.real_flights import Flight, joined, read_flights


class Start(NamedTuple):
    """Where a fit starts, so that it owes nothing to the shipped figures."""

    propeller: dict[str, float]  # The figures to fit.
    # At these speeds the flights barely tell body drag from rotor drag, and a free fit puts it near zero. So it is
    # drawn to a guess from the frame's outline, at a drag coefficient of 1.
    body_drag: Vector
    inertia: Vector  # As published.
    stride: int  # Neighbouring samples at 400 Hz say the same; errors are still measured on all of them.


STARTS = {
    "neurobem": Start(
        {"thrust": 1.5e-6, "drag": 4e-5, "lift": 0.3, "heave": 2.0, "ram": 1.5},
        (0.0045, 0.0055, 0.008),
        (2.5e-3, 2.1e-3, 4.3e-3),
        stride=5,
    ),
    # Under 3 m/s, fitting `lift`, `heave` and `ram` too gains under 1%, so they stay NeuroBEM's.
    "crazyflie": Start({"thrust": 4e-8, "drag": 2e-6}, (0.0005, 0.0005, 0.0012), (3.3e-5, 3.6e-5, 5.9e-5), stride=1),
}
GUESS_WEIGHT = 0.0132  # The error, as a share of the weight, that counts as much as doubling one guess.
_STEP = 1e-3  # The kernel works in float32, so the finite differences need a wide step.


def rms(values: Floats) -> float:
    return float(np.sqrt(np.mean(values**2)))


def fit(drone: Drone, start: Start, flights: list[Flight]) -> Drone:
    samples = joined(flights).rows(slice(None, None, start.stride))
    return _fit_torque(_fit_force(drone, start, samples), start, samples)


def _fit_force(drone: Drone, start: Start, samples: Flight) -> Drone:
    """`zero_thrust_advance` stays at the propeller's pitch, which is where wind tunnels find it."""
    first, count = np.array([*start.propeller.values(), *start.body_drag]), len(start.propeller)

    def scaled(factors: Floats) -> Drone:
        values = (factors * first).tolist()
        propeller = replace(drone.propeller, **dict(zip(start.propeller, values, strict=False)))
        return replace(drone, propeller=propeller, body=replace(drone.body, drag=tuple(values[count:])))

    def residuals(factors: Floats) -> Floats:
        misses = samples.force_error(scaled(factors)).ravel() / (9.81 * drone.mass)
        return np.concatenate([misses / np.sqrt(misses.size), GUESS_WEIGHT * (factors[count:] - 1)])

    return scaled(least_squares(residuals, np.ones(first.size), diff_step=_STEP, bounds=(0.01, 5), gtol=1e-12).x)


def _fit_torque(drone: Drone, start: Start, samples: Flight) -> Drone:
    """The moment and the inertia of roll and pitch. The flights hardly yaw, so its inertia grows as theirs do."""

    def scaled(values: Floats) -> Drone:
        inertia = np.multiply(start.inertia, [*values[2:], values[2:].mean()])
        propeller = replace(drone.propeller, moment=tuple(values[:2].tolist()))
        return replace(drone, propeller=propeller, body=replace(drone.body, inertia=tuple(inertia.tolist())))

    def residuals(values: Floats) -> Floats:
        return samples.turning_error(scaled(values))[:, :2].ravel()

    return scaled(least_squares(residuals, (0.2, 0.2, 1, 1), diff_step=_STEP, bounds=(0.01, 10)).x)


def left_out(drone: Drone, start: Start, flights: list[Flight]) -> list[tuple[Drone, Flight]]:
    """Each flight, with a drone fitted to the others."""
    return [(fit(drone, start, [other for other in flights if other is not flight]), flight) for flight in flights]


def scores(pairs: list[tuple[Drone, Flight]]) -> tuple[float, Floats]:
    """The force's RMS error in N, and that of each axis's angular acceleration over the error of predicting zero."""
    force = np.vstack([flight.force_error(drone) for drone, flight in pairs])
    turning = np.vstack([flight.turning_error(drone) for drone, flight in pairs])
    measured = np.vstack([flight.angular_acceleration for _, flight in pairs])
    return rms(force), np.linalg.norm(turning, axis=0) / np.linalg.norm(measured, axis=0)


def _report(title: str, pairs: list[tuple[Drone, Flight]]) -> None:
    force, (roll, pitch, yaw) = scores(pairs)
    print(f"{title:<24} force {force:.3g} N; of predicting zero: roll {roll:.2f}, pitch {pitch:.2f}, yaw {yaw:.2f}")


def _listed(values: tuple[float, ...]) -> str:
    return "[" + ", ".join(f"{value:.3g}" for value in values) + "]"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("drone", choices=STARTS)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    flights = read_flights(arguments.folder)
    if len(flights) < 2:
        parser.error("the folder needs at least two flights as .csv.gz files")
    shipped, start, everything = load_drone(arguments.drone), STARTS[arguments.drone], list(flights.values())
    fitted = fit(shipped, start, everything)
    print(f"[body]\ninertia = {_listed(fitted.body.inertia)}\ndrag = {_listed(fitted.body.drag)}\n\n[propeller]")
    for name in start.propeller:
        print(f"{name} = {getattr(fitted.propeller, name):.4g}")
    print(f"moment = {_listed(fitted.propeller.moment)}\n")
    _report("as shipped", [(shipped, flight) for flight in everything])
    _report("as fitted", [(fitted, flight) for flight in everything])
    unseen = left_out(shipped, start, everything)
    for name, pair in zip(flights, unseen, strict=True):
        _report(f"{name} left out", [pair])
    _report("each left out in turn", unseen)


if __name__ == "__main__":
    main()
