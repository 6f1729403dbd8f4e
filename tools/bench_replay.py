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
from dronesim.render.replay_player import ReplayPlayer
from dronesim.replay.reader import read_replay

MOST_KIB_A_MINUTE, SLOWEST_SEEK, MINUTES = 300, 0.05, 30
# RMS, of a stick's reach; noise does not compress. A guess at a worn gimbal, and five times that.
WORN, SHAKING = 0.002, 0.01
CASES = (("racer-5", 16, SHAKING), ("racer-5", 7, SHAKING), ("whoop-65", 2, SHAKING), ("racer-5", 1, WORN))
BEYOND = ("racer-5", 1, SHAKING)  # Shown, but not held to the target: this noise alone carries 187 KiB a minute.


def fly_by_hand(path: Path, drone: str, ticks: int, noise: float) -> None:
    """A minute of the autopilot's laps, with new noise on every stick in every frame of this many ticks."""
    random = np.random.default_rng(0)
    with Flight(load_drone(drone), load_track("split-s")) as flight, Recorder({"Hand": flight}, path):
        pilot, aim = Autopilot(flight.drone, flight.course, flight.mode), Sticks()
        while flight.ticks < 60_000:
            if flight.ticks % 10 < ticks:
                aim = pilot.sticks(flight.state, flight.timer.next_index)
            flight.step(Sticks(*random.normal((aim.roll, aim.pitch, aim.yaw, aim.throttle), noise)), ticks)


def fly_long(path: Path) -> None:
    with Flight(load_drone("racer-5"), load_track("split-s"), autopilot=True) as flight, Recorder({"A": flight}, path):
        for _ in range(MINUTES // 2):
            flight.step(Sticks(), 120_000)
            flight.restart()  # A fresh pack.


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        path, sizes = Path(folder) / "bench.dsreplay", []
        for drone, ticks, noise in (*CASES, BEYOND):
            fly_by_hand(path, drone, ticks, noise)
            sizes.append(path.stat().st_size / 1024)
            replay = read_replay(path)
            laps = len(replay.traces[0].laps)
            print(f"{drone}, sticks at {1000 / ticks:.0f} Hz, noise {noise:.1%}, {laps} laps: {sizes[-1]:.0f} KiB/min")
        began = time.process_time()
        valid = verify(replay).valid
        print(f"Verifying that minute: {time.process_time() - began:.1f} s, valid: {valid}")
        fly_long(path)
        print(f"{MINUTES} minutes of autopilot: {path.stat().st_size / 1024 / MINUTES:.0f} KiB a minute")
        began = time.process_time()
        player = ReplayPlayer(read_replay(path))
        print(f"Opening it: {1000 * (time.process_time() - began):.0f} ms")
    seeks = []
    for moment in np.random.default_rng(0).uniform(0, player.length, 500):
        began = time.process_time()
        player.seek(moment)
        player.frame()
        player.watched.trace.sticks_at(moment)
        seeks.append(time.process_time() - began)
    print(f"500 seeks, to a ready frame: median {1000 * np.median(seeks):.1f} ms, worst {1000 * max(seeks):.1f} ms")
    return not (valid and max(sizes[: len(CASES)]) <= MOST_KIB_A_MINUTE and max(seeks) < SLOWEST_SEEK)


if __name__ == "__main__":
    sys.exit(main())
