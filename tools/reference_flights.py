"""Stored flights that show when the physics changes.

uv run python -m tools.reference_flights            # How far each has drifted, and a plot in drift.png
uv run python -m tools.reference_flights --record   # Accept a change that was meant
"""

import argparse
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dronesim import Simulation, Sticks, Track, load_drone
from dronesim.course.maps import Wind
from tools.scenes import trace

FOLDER = Path(__file__).resolve().parent.parent / "tests" / "physics" / "reference"
COLUMNS = "t,x,y,z,vx,vy,vz,qx,qy,qz,qw,wx,wy,wz,volts"
# Processors round float32 differently (fused multiply-add or not); that moves these flights by under a tenth of this.
TOLERANCES = {"position, m": 0.02, "attitude, degrees": 0.2, "volts": 0.02}


@dataclass(frozen=True)
class Reference:
    drone: str
    mode: str
    sticks: Callable[[float], Sticks]
    position: tuple[float, float, float] = (0, 0, 100)
    velocity: tuple[float, float, float] = (0, 0, 0)
    wind: Wind | None = None

    def fly(self) -> np.ndarray:
        simulation = Simulation(load_drone(self.drone), Track(wind=self.wind), self.mode, seed=1)
        simulation.place(self.position, self.velocity)
        return trace(simulation, self.sticks, seconds=3, ticks=10)[4::5]


def _weave(t: float) -> Sticks:
    return Sticks(0.8 * math.sin(5 * t), 0.6 * math.sin(3 * t), 0.5 * math.cos(2 * t), 0.45 + 0.3 * math.sin(4 * t))


FLIGHTS = {
    "punch-out": Reference("racer-5", "acro", lambda t: Sticks(throttle=1.0 if t < 1.5 else 0.0)),
    "acro-weave": Reference("racer-5", "acro", _weave),
    "prop-wash": Reference("racer-5", "angle", lambda t: Sticks(throttle=0.1 if t < 1 else 0.3), velocity=(0, 0, -6)),
    "gusty-hold": Reference("neurobem", "althold", lambda t: Sticks(0, 0.5, 0.2, 0.5), wind=Wind((4, 2, 0), 2)),
    "horizon-roll": Reference(
        "neurobem", "horizon", lambda t: Sticks(float(t < 0.45), 0, 0, 0.35), velocity=(12, 0, 0)
    ),
    "low-hover": Reference("neurobem", "althold", lambda t: Sticks(throttle=0.5), position=(0, 0, 0.1)),
    "dragless-weave": Reference("uzh-split-s", "acro", _weave),
}


def drift(name: str) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The times, and how far today's flight is from the stored one at each."""
    stored, flown = np.loadtxt(FOLDER / f"{name}.csv", delimiter=",", skiprows=1), FLIGHTS[name].fly()
    apart = np.minimum(*(np.linalg.norm(stored[:, 7:11] + sign * flown[:, 7:11], axis=1) for sign in (-1, 1)))
    errors = (
        np.linalg.norm(stored[:, 1:4] - flown[:, 1:4], axis=1),
        np.degrees(4 * np.arcsin(apart / 2)),
        np.abs(stored[:, 14] - flown[:, 14]),
    )
    return stored[:, 0], dict(zip(TOLERANCES, errors, strict=True))


def show_drift(plot: Path) -> bool:
    from matplotlib.figure import Figure

    figure, drifted = Figure(figsize=(9, 9), layout="constrained"), False
    panels = dict(zip(TOLERANCES, figure.subplots(len(TOLERANCES), sharex=True), strict=True))
    for name in FLIGHTS:
        times, errors = drift(name)
        print(f"{name:16}", *(f"{what} {error.max():.4f}  " for what, error in errors.items()))
        for what, error in errors.items():
            panels[what].semilogy(times, error + 1e-7, label=name)
            drifted |= bool(error.max() > TOLERANCES[what])
    for what, panel in panels.items():
        panel.axhline(TOLERANCES[what], color="black", linestyle="--", label="tolerance")
        panel.set_ylabel(what)
    panel.set_xlabel("seconds")
    panel.legend(ncols=4, fontsize="small")
    figure.savefig(plot)
    print(f"{'Drifted' if drifted else 'No drift'}; the plot is {plot}")
    return drifted


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--record", action="store_true", help="replace the stored flights with today's")
    parser.add_argument("--plot", type=Path, default=Path("drift.png"))
    arguments = parser.parse_args()
    if not arguments.record:
        return show_drift(arguments.plot)
    for name, reference in FLIGHTS.items():
        np.savetxt(FOLDER / f"{name}.csv", reference.fly(), fmt="%.5f", delimiter=",", header=COLUMNS, comments="")
    return 0


if __name__ == "__main__":
    sys.exit(main())
