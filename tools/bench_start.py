"""Times a warm start of `dronesim fly` to its first frame, and measures the peak memory of a short flight.

    python tools/bench_start.py [--runs 5] [--window 1280x720] [--quality medium]

It needs a display (`xvfb-run -s "-screen 0 1920x1080x24"` will do), and exits with 1 if a target is missed.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time

import psutil

TARGET_SECONDS, TARGET_MIB = 3.0, 400
FLIGHT_SECONDS = 5

# The real command line, with one line printed once the first frame of the flight is on the screen.
GAME = """
from dronesim.cli.main import main
from dronesim.client.shell.window import Window

set_subject = Window.set_subject
Window.set_subject = lambda *arguments: (print("first frame", flush=True), set_subject(*arguments))
main()
"""


def measure(options: list[str], seconds: float) -> tuple[float, float, float]:
    """Wall and CPU seconds from the start of the process to its first frame, and its peak resident MiB."""
    command = [sys.executable, "-c", GAME, "fly", "--autopilot", "--json", "--seconds", str(seconds), *options]
    with tempfile.TemporaryDirectory() as home:
        began = time.perf_counter()
        with psutil.Popen(command, stdout=subprocess.PIPE, env=os.environ | {"DRONESIM_HOME": home}) as game:
            if not game.stdout.readline().startswith(b"first frame"):
                sys.exit("the game did not reach a frame")
            wall, cpu, peak = time.perf_counter() - began, sum(game.cpu_times()[:2]), 0
            while game.poll() is None:
                try:
                    peak = max(peak, game.memory_info().rss)
                except psutil.NoSuchProcess:
                    break
                time.sleep(0.02)
    return wall, cpu, peak / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--window", default="1280x720")
    parser.add_argument("--quality", help="Default: the game's own choice.")
    arguments = parser.parse_args()
    options = ["--window", arguments.window, *(["--quality", arguments.quality] if arguments.quality else [])]

    measure(options, 0)  # Fills the kernel and shader caches.
    runs = [measure(options, 0 if run else FLIGHT_SECONDS) for run in range(max(arguments.runs, 1))]
    walls, cpus, peaks = zip(*runs, strict=True)
    start, peak = statistics.median(walls), max(peaks)
    print(f"first frame  {start:.2f} s (median; {min(walls):.2f} to {max(walls):.2f}), target {TARGET_SECONDS:g}")
    print(f"CPU time     {statistics.median(cpus):.2f} s")
    print(f"peak memory  {peak:.0f} MiB, target {TARGET_MIB}")
    sys.exit(start >= TARGET_SECONDS or peak >= TARGET_MIB)


if __name__ == "__main__":
    main()
