"""What an imported model costs: to load, and in a tick near it against one near a built-in wall or floor.

    uv run python -m tools.bench_models

The model is a bumpy hall of 20 by 12 m with a texture of 4,096 pixels square, as a phone would scan it. Its peer is
the same hall made of boxes. A load is timed in a new process, from the track's file to the first tick. Times are the
least CPU time of several rounds, taken in turn.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from dronesim import Fleet, Simulation, Sticks, load_drone
from dronesim.course.objects import Kind, Placed
from dronesim.course.saving import save_track
from dronesim.course.track import Track
from dronesim.physics.hull import hull_points
from tools.model_rig import HALL, scanned_hall, write_model

SIZES, ROUNDS = (125_000, 500_000), 7
LOAD_TARGET, TICK_TARGET, GROWTH_TARGET = 5.0, 2.0, 1.1  # The last: cost per triangle, against the smaller model's.
FLOOR, DRONES = 2.0, 1024  # The hall is lifted clear of the ground.
RACER = load_drone("racer-5")
WALL = -HALL[1] / 2 + hull_points(RACER)[:, 1].max()  # Where the blades would touch a smooth wall.
HOVER = 0.22
_LOAD = """
import sys, time
from dronesim import Simulation, Sticks
Simulation("racer-5").step(Sticks())
began = time.process_time()
Simulation("racer-5", sys.argv[1]).step(Sticks())
print(time.process_time() - began)
"""


def boxes() -> Track:
    floor = Placed(kind=Kind.BOX, position=(0, 0, FLOOR - 0.1), size=(*HALL[:2], 0.2))
    wall = Placed(kind=Kind.BOX, position=(0, -HALL[1] / 2 - 0.1, FLOOR + HALL[2] / 2), size=(HALL[0], 0.2, HALL[2]))
    return Track(objects=(floor, wall))


def fly(sim: Simulation, y: float, z: float, velocity: tuple[float, float, float], throttle: float, ticks: int) -> int:
    for x in range(-8, 4, 2):
        sim.place((x, y, FLOOR + z), velocity)
        sticks = Sticks(throttle=throttle)
        for _ in range(ticks // 10):
            sim.step(sticks, 10)
    return 6 * ticks


def fly_fleet(fleet: Fleet, gap: float) -> int:
    random = np.random.default_rng(0)
    fleet.place(random.uniform((-8, WALL + gap, FLOOR + 1), (4, WALL + gap, FLOOR + 4), (DRONES, 3)), (10, 0, 0))
    fleet.step(np.tile((0, 0, 0, HOVER), (DRONES, 1)), 200)
    assert fleet.state.alive.all()
    return 200 * DRONES


def scenes(track: Track) -> dict[str, Callable[[], int]]:
    sim, fleet = Simulation(RACER, track), Fleet(RACER, DRONES, track, threads=1)
    return {
        "0.5 m from the wall": partial(fly, sim, WALL + 0.5, 2.5, (10, 0, 0), HOVER, 400),
        "skimming the wall": partial(fly, sim, WALL + 0.02, 2.5, (10, 0, 0), HOVER, 100),
        "hitting the wall at 20 m/s": partial(fly, sim, WALL + 0.1, 2.5, (5, -20, 0), HOVER, 60),
        "landing and sliding": partial(fly, sim, 0, 0.08, (2, 0, -1), 0, 200),
        "fleet, 0.5 m from the wall": partial(fly_fleet, fleet, 0.5),
        "fleet, 10 cm from the wall": partial(fly_fleet, fleet, 0.1),
    }


def tick_cost(scene: Callable[[], int]) -> float:
    began = time.process_time()
    ticks = scene()
    return 1e6 * (time.process_time() - began) / ticks


def load_time(path: Path) -> float:
    command = [sys.executable, "-c", _LOAD, str(path)]
    return min(float(subprocess.run(command, capture_output=True, check=True).stdout) for _ in range(2))


def main() -> int:
    missed = False
    with tempfile.TemporaryDirectory() as name:
        folder, tracks = Path(name), [boxes()]
        for suffix in ("obj", "glb"):
            loads = []
            for size in SIZES:
                model = write_model(folder / f"hall-{size}.{suffix}", scanned_hall(size), 4096)
                track = Track(objects=(replace(model, position=(0, 0, FLOOR)),))
                save_track(track, folder / "track.toml")
                loads.append(load_time(folder / "track.toml"))
                tracks += [track] if suffix == "glb" else []
                print(f"{size:,} triangles as {suffix.upper()} load in {loads[-1]:.2f} s", flush=True)
            missed |= loads[1] > LOAD_TARGET or loads[1] / loads[0] > GROWTH_TARGET * SIZES[1] / SIZES[0]
        every = [scenes(track) for track in tracks]
    for scene in every[0]:
        peer, small, large = np.min([[tick_cost(each[scene]) for each in every] for _ in range(ROUNDS)], axis=0)
        print(f"{scene}: {peer:.3f} µs a tick with boxes; {small / peer:.2f} and {large / peer:.2f} times that")
        missed |= large > TICK_TARGET * peer
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
