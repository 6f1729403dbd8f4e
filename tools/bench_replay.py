"""A replay's size, and how fast a long one opens and seeks. Exits with 1 if a target is missed.

uv run python -m tools.bench_replay
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from dronesim import Sticks, load_drone, load_track
from dronesim.game.flight import Flight
from dronesim.game.recording import Recorder
from dronesim.game.verification import verify
from dronesim.pilot.autopilot import Autopilot
from dronesim.render.screening import Screening
from dronesim.replay.reader import read_replay

MOST_KIB_A_MINUTE, SLOWEST_SEEK, MINUTES = 300, 0.05, 30
TREMOR = 0.01  # RMS, of a stick's reach. Far more than a gimbal's noise, and noise does not compress.


def fly_by_hand(path: Path, drone: str, ticks: int) -> None:
    """A minute of the autopilot's laps, with new noise on every stick in every frame of this many ticks."""
    random = np.random.default_rng(0)
    with Flight(load_drone(drone), load_track("split-s")) as flight, Recorder({"Hand": flight}, path):
        pilot, aim = Autopilot(flight.drone, flight.course, flight.mode), Sticks()
        while flight.ticks < 60_000:
            if flight.ticks % 10 < ticks:
                aim = pilot.sticks(flight.state, flight.timer.next_index)
            flight.step(Sticks(*random.normal((aim.roll, aim.pitch, aim.yaw, aim.throttle), TREMOR)), ticks)


def fly_long(path: Path) -> None:
    with Flight(load_drone("racer-5"), load_track("split-s"), autopilot=True) as flight, Recorder({"A": flight}, path):
        for _ in range(MINUTES // 2):
            flight.step(Sticks(), 120_000)
            flight.restart()  # A fresh pack.


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        path, sizes = Path(folder) / "bench.dsreplay", []
        for drone, ticks in (("racer-5", 16), ("racer-5", 7), ("racer-5", 1), ("whoop-65", 1)):
            fly_by_hand(path, drone, ticks)
            sizes.append(path.stat().st_size / 1024)
            replay = read_replay(path)
            laps = len(replay.traces[0].laps)
            print(f"{drone}, new sticks {1000 / ticks:.0f} times a second, {laps} laps: {sizes[-1]:.0f} KiB a minute")
        began = time.process_time()
        valid = verify(replay).valid
        print(f"Verifying that minute: {time.process_time() - began:.1f} s, valid: {valid}")
        fly_long(path)
        print(f"{MINUTES} minutes of autopilot: {path.stat().st_size / 1024 / MINUTES:.0f} KiB a minute")
        began = time.process_time()
        screening = Screening(read_replay(path))
        print(f"Opening it: {1000 * (time.process_time() - began):.0f} ms")
    seeks = []
    for moment in np.random.default_rng(0).uniform(0, screening.length, 500):
        began = time.process_time()
        screening.seek(moment)
        screening.frame()
        screening.watched.trace.sticks_at(moment)
        seeks.append(time.process_time() - began)
    print(
        f"500 seeks, each up to a frame ready to draw: median {1000 * np.median(seeks):.1f} ms, worst {1000 * max(seeks):.1f} ms"
    )
    return not (valid and max(sizes) <= MOST_KIB_A_MINUTE and max(seeks) < SLOWEST_SEEK)


if __name__ == "__main__":
    sys.exit(main())
