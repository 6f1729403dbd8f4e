"""The fleet's drone-steps per CPU second, against Crazyflow's in the same run, and how its cost grows.

    uv run python -m tools.bench_fleet

Every drone has the full model and its own sticks, which change at each command, and is in the air throughout.
"""

import statistics
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import gymnasium
import numpy as np

import dronesim.envs  # noqa: F401 (registers the environment)
from dronesim import Fleet, load_drone
from tools.peers import Comparison, run_peer

COUNT, TICKS, ROUNDS, SECONDS = 4096, 20, 3, 2.0
DRONE = load_drone("racer-5")


def fleet_rate(count: int, threads: int = 1, clock: Callable[[], float] = time.process_time) -> float:
    fleet = Fleet(DRONE, count, threads=threads)
    commands = np.random.default_rng(0).uniform((-0.5, -0.5, -0.5, 0.2), (0.5, 0.5, 0.5, 0.6), (5, count, 4))
    fleet.place((0, 0, 9000))
    fleet.step(commands[0], TICKS)
    began, first = clock(), fleet.tick
    while clock() - began < SECONDS and fleet.tick < 30_000:
        for command in commands:
            fleet.step(command, TICKS)
    seconds = clock() - began
    assert fleet.state.alive.all()
    return count * (fleet.tick - first) / seconds


def environment_rate() -> float:
    """Steps of the vector environment on Split-S, with its observations, rewards, crashes and resets."""
    envs = gymnasium.make_vec("dronesim/Race-v0", COUNT, start="random")
    actions = np.random.default_rng(0).uniform((-0.4, -0.4, -0.4, -0.7), (0.4, 0.4, 0.4, -0.4), (5, COUNT, 4))
    envs.reset(seed=0)
    steps, began = 0, time.process_time()
    while time.process_time() - began < SECONDS:
        envs.step(actions[steps % 5])
        steps += 1
    return COUNT * steps / (time.process_time() - began)


def bytes_a_drone() -> float:
    tracemalloc.start()
    fleet = Fleet(DRONE, 65_536)
    fleet.step(np.zeros((fleet.count, 4)))
    assert fleet.state.alive.all()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / fleet.count


def main() -> int:
    ratios, gains, growths = [], [], []
    for _ in range(ROUNDS):
        peer = run_peer(Path(__file__).with_name("peer_crazyflow.py"), "crazyflow==0.4.*", arguments=(str(SECONDS),))
        ours = fleet_rate(COUNT)
        compared = Comparison(ours / peer["steps_per_second"], peer["tick_hz"])
        ratios.append(compared.per_step)
        gains.append(fleet_rate(COUNT, 2, time.perf_counter) / fleet_rate(COUNT, 1, time.perf_counter))
        growths.append(ours / fleet_rate(65_536))
        print(f"dronesim {ours / 1e6:5.1f} M   Crazyflow {peer['steps_per_second'] / 1e6:5.2f} M   {compared}")
    ratio, gain, growth, size = *map(statistics.median, (ratios, gains, growths)), bytes_a_drone()
    checks = {
        f"against Crazyflow {Comparison(ratio, peer['tick_hz'])}; the target is 20 per step": ratio >= 20,
        f"{gain:.2f}x from a second thread; the target is 1.7": gain >= 1.7,
        f"a drone costs {growth:.2f}x as much among 65,536; the target is 1, within a quarter": growth < 1.25,
        f"{size:.0f} bytes a drone; the target is under 4,096": size < 4096,
    }
    for line, met in checks.items():
        print("met   " if met else "MISSED", line)
    print(f"The vector environment makes {environment_rate():,.0f} steps of {TICKS} ticks per CPU second.")
    return not all(checks.values())


if __name__ == "__main__":
    sys.exit(main())
