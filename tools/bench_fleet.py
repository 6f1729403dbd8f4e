"""The fleet's drone-steps per CPU second: among scenery, against another checkout and peers, and as it grows.

    uv run python -m tools.bench_fleet [CHECKOUT] [--no-peers]

CHECKOUT is a folder with release df2ff7a. Without it, the targets against that release are left out.
Every drone has the full model and its own sticks, which change at each command, and is in the air throughout.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from dronesim import Fleet
from tools import fleet_rates
from tools.fleet_rates import COUNT, DRONE, ENVIRONMENT, READS, TICKS
from tools.peers import Comparison, run_peer

ROOT = Path(__file__).resolve().parent.parent
TRACKS = sorted(path.stem for path in (ROOT / "tracks").glob("*.toml"))
ROUNDS, SECONDS = 5, 2.0
PEERS = {"Crazyflow": ("crazyflow==0.4.*",), "l2f": ("l2f==2.0.*", "numpy")}
RELEASE_TARGETS = {"position read": 1.4, "all fields read": 1.4, ENVIRONMENT: 2.0}
NEAR_GATES_TARGET = 0.7
Checks = dict[str, bool]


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


@contextmanager
def rates_of(checkout: Path) -> Iterator[Callable[[str], float]]:
    """A function that times one of the situations of fleet_rates.py, in a process that imports this checkout."""
    command, environment = [sys.executable, fleet_rates.__file__], os.environ | {"PYTHONPATH": str(checkout)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment) as child:

        def rate(situation: str) -> float:
            assert child.stdin
            assert child.stdout
            print(situation, file=child.stdin, flush=True)
            return float(child.stdout.readline())

        yield rate


def check_situations(release: Path | None) -> Checks:
    """Time each situation in turn with open air, on this checkout and on the release. Ratios are taken in a round."""
    checks = {}
    with ExitStack() as stack:
        both = [stack.enter_context(rates_of(checkout)) for checkout in (ROOT, release) if checkout]
        for situation in (*READS, ENVIRONMENT, *TRACKS):
            newer = release and situation in TRACKS and not (release / "tracks" / f"{situation}.toml").exists()
            sides = both[:1] if newer else both
            rounds = np.array([[(rate("open air"), rate(situation)) for rate in sides] for _ in range(ROUNDS)])
            airs, rates = rounds[..., 0], rounds[..., 1]
            shares = np.median(rates * (TICKS if situation == ENVIRONMENT else 1) / airs, axis=0)
            gain = np.median(rates[:, 0] / rates[:, -1])
            each = (f"{a / 1e6:6.2f} M, {b:.2f} of open air" for a, b in zip(np.median(rates, 0), shares, strict=True))
            print(f"{situation:16}", "   release ".join(each), f"  {gain:.2f}x" if sides[1:] else "", flush=True)
            if situation in TRACKS:
                line = f"{shares[0]:.2f} of open air near the gates of {situation}; the target is {NEAR_GATES_TARGET}"
                checks[line] = shares[0] >= NEAR_GATES_TARGET
            elif release and (target := RELEASE_TARGETS.get(situation)):
                checks[f"{situation}: {gain:.2f}x the release; the target is {target}"] = gain >= target
    return checks


def bytes_a_drone() -> float:
    tracemalloc.start()
    fleet = Fleet(DRONE, 65_536)
    fleet.step(np.zeros((fleet.count, 4)))
    assert fleet.state.alive.all()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / fleet.count


def check_peers_and_growth() -> Checks:
    compared: dict[str, list[Comparison]] = {name: [] for name in PEERS}
    gains, growths = [], []
    for _ in range(ROUNDS):
        for name, needs in PEERS.items():
            peer = run_peer(Path(__file__).with_name(f"peer_{name.lower()}.py"), *needs, arguments=(str(SECONDS),))
            ours = fleet_rate(COUNT)
            compared[name].append(Comparison(ours / peer["steps_per_second"], peer["tick_hz"]))
            print(f"dronesim {ours / 1e6:5.1f} M   {name} {peer['steps_per_second'] / 1e6:5.2f} M", compared[name][-1])
        growths.append(ours / fleet_rate(65_536))
        gains.append(fleet_rate(COUNT, 2, time.perf_counter) / fleet_rate(COUNT, 1, time.perf_counter))
    crazyflow, l2f = (sorted(rounds, key=lambda each: each.per_step)[ROUNDS // 2] for rounds in compared.values())
    gain, growth, size = statistics.median(gains), statistics.median(growths), bytes_a_drone()
    print("against l2f", l2f)
    return {
        f"against Crazyflow {crazyflow}; the target is 20 per step": crazyflow.per_step >= 20,
        f"{gain:.2f}x from a second thread; the target is 1.7": gain >= 1.7,
        f"a drone costs {growth:.2f}x as much among 65,536; the target is 1, within a quarter": growth < 1.25,
        f"{size:.0f} bytes a drone; the target is under 4,096": size < 4096,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", nargs="?", type=Path)
    parser.add_argument("--no-peers", action="store_true", help="leave out Crazyflow, l2f, threads, growth and memory")
    asked = parser.parse_args()
    if asked.checkout and not (asked.checkout / "dronesim" / "__init__.py").is_file():
        parser.error(f"{asked.checkout} is not a checkout of dronesim")
    checks = check_situations(asked.checkout)
    if not asked.no_peers:
        checks |= check_peers_and_growth()
    for line, met in checks.items():
        print("met   " if met else "MISSED", line)
    return not all(checks.values())


if __name__ == "__main__":
    sys.exit(main())
