"""Stored flights that show when the physics changes. They are `dronesim regress` baselines, one for each drone.

uv run python -m tools.reference_flights            # What has drifted, with a report in drift-DRONE.png
uv run python -m tools.reference_flights --record   # Accept a change that was meant; raise PHYSICS_VERSION first
"""

import argparse
import math
import sys
from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path
from typing import Any

from dronesim import Mode, Sticks, regress
from dronesim.course.maps import Wind
from dronesim.regress.manoeuvres import FixedManoeuvre

FOLDER = Path(__file__).resolve().parent.parent / "tests" / "physics" / "reference"
SECONDS = 3


def _flight(
    name: str, mode: Mode, sticks: Callable[[float], Sticks], height: float = 100, **start: Any
) -> FixedManoeuvre:
    """Sticks that depend on time, read every 10 ms."""
    rows = [(n / 100, *astuple(sticks(n / 100))) for n in range(100 * SECONDS + 1)]
    moves = [row for n, row in enumerate(rows) if n in (0, len(rows) - 1) or row[1:] != rows[n - 1][1:]]
    return FixedManoeuvre(name, tuple(moves), mode, position=(0, 0, height), **start)


def _weave(t: float) -> Sticks:
    return Sticks(0.8 * math.sin(5 * t), 0.6 * math.sin(3 * t), 0.5 * math.cos(2 * t), 0.45 + 0.3 * math.sin(4 * t))


# What each drone flies besides the standard manoeuvres.
FLIGHTS = {
    "racer-5": (
        _flight("punch-out", Mode.ACRO, lambda t: Sticks(throttle=1.0 if t < 1.5 else 0.0)),
        _flight("acro-weave", Mode.ACRO, _weave),
        _flight("prop-wash", Mode.ANGLE, lambda t: Sticks(throttle=0.1 if t < 1 else 0.3), velocity=(0, 0, -6)),
    ),
    "neurobem": (
        _flight("gusty-hold", Mode.ALTHOLD, lambda t: Sticks(0, 0.5, 0.2, 0.5), wind=Wind((4, 2, 0), 2)),
        _flight("horizon-roll", Mode.HORIZON, lambda t: Sticks(float(t < 0.45), 0, 0, 0.35), velocity=(12, 0, 0)),
        _flight("low-hover", Mode.ALTHOLD, lambda t: Sticks(throttle=0.5), height=0.1),
    ),
    "uzh-split-s": (_flight("dragless-weave", Mode.ACRO, _weave),),
    "whoop-65": (),
    "longrange-7": (),
}


def baseline_of(drone: str) -> Path:
    return FOLDER / f"{drone}.toml"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--record", action="store_true", help="replace the stored flights with today's")
    parser.add_argument("--plot", type=Path, default=Path("drift.png"), help="each drone's name is added to it")
    arguments, drifted = parser.parse_args(), False
    for drone, flights in FLIGHTS.items():
        if arguments.record:
            baseline_of(drone).unlink(missing_ok=True)  # Else it would keep flights that are no longer listed.
            regress.record(baseline_of(drone), drone, sticks=flights)
            print(f"Recorded {baseline_of(drone)}")
        else:
            report = arguments.plot.with_stem(f"{arguments.plot.stem}-{drone}")
            verdict = regress.check(baseline_of(drone), report=report)
            print(f"{verdict}\nThe report is {report}\n")
            drifted |= not verdict.passed
    return drifted


if __name__ == "__main__":
    sys.exit(main())
