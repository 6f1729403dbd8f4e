"""The ace's flying lap of Split-S beside the published optimum, under the optimum's own constraint.

    uv run python -m tools.bench_optimum

The optimum passes within 0.3 m of each gate's centre, and the ace ordinarily uses the whole 1.5 m opening. So the ace
learns the course with narrower hoops in place of the gates, and then flies the real one in `Simulation`. Its distance
from each centre is measured at every tick, and only a lap that keeps the constraint counts. Exits 1 if none does.
"""

import sys
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from dronesim import Sticks, load_drone, load_track
from dronesim.course.course import build_course
from dronesim.course.objects import Kind
from dronesim.course.track import Track
from dronesim.game.flight import Flight
from dronesim.garage.drone import Drone
from dronesim.pilot.racing.plans import plan_for, racer_of
from dronesim.pilot.racing.search import Plan

# One flying lap of the trajectory that FSC Lab published with TOGT-Planner, and the radius of its waypoints.
OPTIMUM, TOLERANCE = 6.13, 0.3
# Diameters in metres. The ace keeps room inside a hoop, so one wider than twice the tolerance may still do.
HOOPS = (0.6, 0.7, 0.8, 0.9, 1.0)
LONGEST_FLIGHT = 60.0


@dataclass(frozen=True)
class Lap:
    seconds: float
    widest: float  # Metres from a gate's centre at the closest approach, for the gate where that is most.


def with_hoops(track: Track, diameter: float) -> Track:
    hoops = (replace(gate, kind=Kind.HOOP, size=(diameter,), solid=False) for gate in track.objects)
    return replace(track, objects=tuple(hoops))


def flying_lap(drone: Drone, track: Track, plan: Plan) -> Lap | None:
    """The second of three, which is entered and left at speed. None after a crash, or if the laps are not flown."""
    with Flight(drone, track, laps=3, pilot=racer_of(plan)) as flight:
        path = []
        while not flight.finished:
            flight.step(Sticks(), 1)
            if flight.crashes or flight.respawns or flight.state.time > LONGEST_FLIGHT:
                return None
            if len(flight.timer.laps) == 1:
                path.append(flight.state.position)
        misses = [np.linalg.norm(np.subtract(path, gate.centre), axis=1).min() for gate in flight.course.route]
        return Lap(flight.timer.laps[1], float(max(misses)))


def main() -> int:
    drone, track = load_drone("uzh-split-s"), load_track("split-s")
    learnt_on = {"the whole openings": track} | {f"{size} m hoops": with_hoops(track, size) for size in HOOPS}
    counted = []
    for label, learnt in learnt_on.items():
        lap = flying_lap(drone, track, plan_for(drone, build_course(learnt), "ace"))
        result = f"{lap.seconds:.2f} s, within {lap.widest:.2f} m of each centre" if lap else "no clean lap"
        print(f"Learnt on {label:18} {result}", flush=True)
        if lap and lap.widest <= TOLERANCE:
            counted.append(lap.seconds)
    if not counted:
        print(f"No lap stayed within {TOLERANCE} m of each centre.")
        return 1
    best = min(counted)
    print(f"Within {TOLERANCE} m: {best:.2f} s, against the optimum's {OPTIMUM} s ({best / OPTIMUM - 1:+.1%}).")
    return 0


if __name__ == "__main__":
    sys.exit(main())
