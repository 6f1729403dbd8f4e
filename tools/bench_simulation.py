"""Physics steps per CPU second for one drone driven from Python at 50 Hz, against PyFlyt and an earlier release.

    uv run python -m tools.bench_simulation [CHECKOUT]

CHECKOUT is a folder with release df2ff7a, as `git worktree add` makes; without one, only PyFlyt is compared. Each
round runs them all in turn, each in a new process. `lap_rate.py` is the flight that both checkouts fly.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

from dronesim.flight.block import TICKS_PER_SECOND
from tools.peers import Comparison, run_peer

PYFLYT_TARGET, RELEASE_TARGET = 55.0, 4.0
ROUNDS, SECONDS = 5, 3.0
TOOLS = Path(__file__).resolve().parent


def lap_rate(checkout: Path) -> float:
    command = [sys.executable, str(TOOLS / "lap_rate.py"), str(SECONDS)]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    result = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    report = json.loads(result.stdout.splitlines()[-1])
    if not Path(report["package"]).resolve().is_relative_to(checkout):
        sys.exit(f"{checkout} is not a checkout of dronesim")
    return float(report["steps_per_second"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=Path, nargs="?", help="a folder with release df2ff7a")
    checkout = parser.parse_args().checkout
    rates: dict[str, list[float]] = {"dronesim": [], "PyFlyt": []} | ({"release": []} if checkout else {})
    for _ in range(ROUNDS):
        peer = run_peer(TOOLS / "peer_pyflyt.py", "PyFlyt==0.29.0", "numpy<2", arguments=(str(SECONDS),))
        rates["PyFlyt"].append(peer["steps_per_second"])
        rates["dronesim"].append(lap_rate(TOOLS.parent))
        if checkout:
            rates["release"].append(lap_rate(checkout.resolve()))
        print("   ".join(f"{name} {found[-1]:9,.0f}" for name, found in rates.items()), flush=True)
    print("Medians:", "   ".join(f"{name} {statistics.median(found):,.0f}" for name, found in rates.items()))
    missed = False
    for name, tick_hz, target in (
        ("PyFlyt", peer["tick_hz"], PYFLYT_TARGET),
        ("release", TICKS_PER_SECOND, RELEASE_TARGET),
    ):
        if name in rates:
            ratio = statistics.median(ours / its for ours, its in zip(rates["dronesim"], rates[name], strict=True))
            print(f"Against {name}: median {Comparison(ratio, tick_hz)}; the target is {target:g}x per step.")
            missed |= ratio < target
    return missed


if __name__ == "__main__":
    sys.exit(main())
