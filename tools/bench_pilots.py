"""Searches afresh for every skill on every shipped course, and flies a lap of each in the real simulation.

uv run python -m tools.bench_pilots [TRACK ...]
"""

import sys
import time

from dronesim import load_drone, load_track
from dronesim.course.course import build_course
from dronesim.game.flight import Flight
from dronesim.game.headless import fly_autopilot
from dronesim.pilot.racing.plans import racer_of
from dronesim.pilot.racing.search import search
from dronesim.pilot.racing.skills import Skill
from dronesim.storage.folders import shipped_folder

LONGEST_SEARCH = 30.0


def main() -> int:
    names = sys.argv[1:] or sorted(path.stem for path in shipped_folder("tracks").glob("*.toml"))
    search(load_drone("racer-5"), build_course(load_track("split-s")), Skill.ROOKIE)  # Compiles the kernels.
    missed = False
    for name in names:
        track, cells = load_track(name), []
        drone = load_drone(track.drone)
        for skill in Skill:
            began = time.process_time()
            plan = search(drone, build_course(track), skill)
            seconds = time.process_time() - began
            with Flight(drone, track, laps=1, pilot=racer_of(plan)) as flight:
                fly_autopilot(flight)
            lap = f"{flight.timer.best:5.1f}" if flight.finished else "  DNF"
            notes = f"{' no line' * (plan.lap is None)}{f' {flight.crashes} crashes' * bool(flight.crashes)}"
            cells.append(f"{skill} {lap} s ({seconds:4.1f}){notes}")
            missed |= not flight.finished or seconds > LONGEST_SEARCH
        print(f"{name:16}", " | ".join(cells), flush=True)
    print(f"First laps, with CPU seconds of search in brackets; the target is {LONGEST_SEARCH:g}.")
    return missed


if __name__ == "__main__":
    sys.exit(main())
