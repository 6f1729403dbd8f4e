"""Physics steps per CPU second for one drone driven from Python at 50 Hz, against PyFlyt in the same run.

    uv run python -m tools.bench_simulation

Ours flies laps of Split-S among its gates and scenery, with contacts on, reading the state after every command. The
sticks are the autopilot's, recorded beforehand, so that its thinking is not timed.
"""

import statistics
import sys
import time
from pathlib import Path

from dronesim import Simulation, Sticks, load_drone, load_track
from tools.peers import Comparison, run_peer
from tools.scenes import autopilot_sticks

TARGET = 8.0
TICKS, ROUNDS, SECONDS = 20, 3, 3.0


def our_rate(simulation: Simulation, moves: list[Sticks]) -> float:
    steps, began = 0, time.process_time()
    while time.process_time() - began < SECONDS:
        simulation.park()
        for move in moves:
            simulation.step(Sticks(move.roll, move.pitch, move.yaw, move.throttle), TICKS)
            assert simulation.state.position[2] > 0
        steps += simulation.tick
    return steps / (time.process_time() - began)


def main() -> int:
    simulation = Simulation(load_drone("racer-5"), load_track("split-s"))
    moves = autopilot_sticks(simulation, TICKS, laps=2)
    ratios = []
    for _ in range(ROUNDS):
        peer = run_peer(
            Path(__file__).with_name("peer_pyflyt.py"), "PyFlyt==0.29.0", "numpy<2", arguments=(str(SECONDS),)
        )
        ours = our_rate(simulation, moves)
        ratio = Comparison(ours / peer["steps_per_second"], peer["tick_hz"])
        ratios.append(ratio.per_step)
        print(f"dronesim {ours:9,.0f}   PyFlyt {peer['steps_per_second']:7,.0f}   {ratio}")
    median = Comparison(statistics.median(ratios), peer["tick_hz"])
    print(f"Median {median}; the target is {TARGET:g}x per step.")
    return median.per_step < TARGET


if __name__ == "__main__":
    sys.exit(main())
