"""Times `dronesim fly` into the air, with a warm cache and with an empty one, and takes a short flight's peak memory.

    uv run python -m tools.bench_start [CHECKOUT] [--runs 5] [--window 1280x720] [--quality medium] [--no-cold]

CHECKOUT is a folder with release df2ff7a, which is run in turn with this one. It needs a display
(`xvfb-run -s "-screen 0 1920x1080x24"` will do), and exits with 1 if a target is missed.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import psutil

from tools.checkouts import ROOT, ROUNDS, Figures, Rounds, add_checkout_argument, environment_of

TARGET_SECONDS, TARGET_MIB, COLD_OF_RELEASE = 3.0, 400, 0.75
FLIGHT_SECONDS = 3

# The real command line. It prints its CPU time once the first ticks of the flight have been flown.
GAME = """
import time
from dronesim.cli.main import main
from dronesim.cli.windowed import collector_paused

with collector_paused():
    try:
        from dronesim.client.flight.screen import FlightScreen
    except ImportError:
        from dronesim.client.screens.flying import FlightScreen

def update(screen, seconds, real=FlightScreen.update):
    real(screen, seconds)
    if screen.flight.state.tick:
        print("flying", time.process_time(), flush=True)
        FlightScreen.update = real

FlightScreen.update = update
main()
"""


def start(options: list[str], checkout: Path, *, cold: bool = False) -> Figures:
    """Wall and CPU seconds from the start of the process until the drone flies, and its peak resident MiB."""
    command = [sys.executable, "-c", GAME, "fly", "--autopilot", "--json", "--seconds", str(FLIGHT_SECONDS), *options]
    with tempfile.TemporaryDirectory() as home:
        cache = {"NUMBA_CACHE_DIR": str(Path(home) / "cache")} if cold else {}
        environment, began = environment_of(checkout, DRONESIM_HOME=home, **cache), time.perf_counter()
        with psutil.Popen(command, stdout=subprocess.PIPE, env=environment, cwd=home, text=True) as game:
            if not (line := game.stdout.readline()).startswith("flying"):
                sys.exit("the game did not reach a flight")
            wall, peak = time.perf_counter() - began, 0
            while game.poll() is None:
                try:
                    peak = max(peak, game.memory_info().rss)
                except psutil.NoSuchProcess:
                    break
                time.sleep(0.05)
    kind = "cold" if cold else "warm"
    return {f"{kind} start": wall, f"{kind} start, CPU": float(line.split()[1]), f"{kind} peak memory": peak / 2**20}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_checkout_argument(parser)
    parser.add_argument("--runs", type=int, default=ROUNDS)
    parser.add_argument("--window", default="1280x720")
    parser.add_argument("--quality", help="Default: the game's own choice.")
    parser.add_argument("--no-cold", action="store_true", help="leave out the starts from an empty cache")
    asked = parser.parse_args()
    options = ["--window", asked.window, *(["--quality", asked.quality] if asked.quality else [])]

    for checkout in filter(None, (ROOT, asked.checkout)):
        start(options, checkout)  # Fills the kernel and shader caches.
    warm = Rounds(partial(start, options), asked.checkout, asked.runs)
    met = [
        warm.report("warm start", "s", most=TARGET_SECONDS),
        warm.report("warm start, CPU", "s"),
        warm.report("warm peak memory", "MiB", most=TARGET_MIB),
    ]
    if not asked.no_cold:
        cold = Rounds(partial(start, options, cold=True), asked.checkout, asked.runs)
        met += [cold.report("cold start", "s"), cold.report("cold start, CPU", "s", most_ratio=COLD_OF_RELEASE)]
        cold.report("cold peak memory", "MiB")
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
