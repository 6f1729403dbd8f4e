"""dronesim's side of bench_simulation.py, for whichever checkout is on the path. It uses only released names.

The drone flies two laps of Split-S from the pad, among its gates and scenery, with contacts on, and its state is read
after every command. The sticks are the autopilot's, recorded beforehand, so that its thinking is not timed.
"""

import json
import sys
import time

import dronesim
from dronesim import Simulation, Sticks, load_drone, load_track
from tools.scenes import autopilot_sticks

TICKS = 20


def main() -> None:
    simulation = Simulation(load_drone("racer-5"), load_track("split-s"))
    moves = autopilot_sticks(simulation, TICKS, laps=2)
    end = simulation.state.position
    steps, began = 0, time.process_time()
    while time.process_time() - began < float(sys.argv[1]):
        simulation.park()
        for move in moves:
            simulation.step(Sticks(move.roll, move.pitch, move.yaw, move.throttle), TICKS)
            assert simulation.state.position[2] > 0
        steps += simulation.tick
    rate = steps / (time.process_time() - began)
    assert abs(simulation.state.position - end).max() < 0.1, "the timed flight left the recorded laps"
    print(json.dumps({"steps_per_second": rate, "package": dronesim.__file__}))


if __name__ == "__main__":
    main()
