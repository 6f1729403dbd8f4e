"""What 5,000 objects cost: a physics tick against one on `flat`, and how loading, checking and importing grow.

    uv run python -m tools.bench_tracks

The autopilot's two laps of Split-S are flown on the bare `flat` map, then with the objects strewn over 120 m square,
up to a metre from the line. Times are the least CPU time of several rounds.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from scipy.spatial import KDTree

from dronesim import Simulation, Sticks, load_drone, load_track
from dronesim.course.checks import check_course
from dronesim.course.course import _lay_out, build_course
from dronesim.course.importing import import_track
from dronesim.course.objects import Kind, Placed
from dronesim.course.obstacles import rest_height
from dronesim.course.saving import save_track
from dronesim.course.track import Track
from tools.scenes import autopilot_sticks

OBJECTS, TICKS, ROUNDS = 5000, 20, 5
TICK_TARGET, GROWTH_TARGET = 2.0, 1.5  # The second: cost per object at 20,000 against that at 5,000.
KINDS = (Kind.GATE, Kind.BOX, Kind.MARKER, Kind.TYRES, Kind.BALE, Kind.BARREL, Kind.FLAG, Kind.BUSH)


def least(work: Callable[[], object], rounds: int = ROUNDS) -> float:
    def once() -> float:
        began = time.process_time()
        work()
        return time.process_time() - began

    return min(once() for _ in range(rounds))


def fly(simulation: Simulation, moves: list[Sticks]) -> list[np.ndarray]:
    simulation.park()
    return [(simulation.step(move, TICKS), simulation.state.position)[1] for move in moves]


def crowded(track: Track, line: list[np.ndarray], count: int) -> Track:
    """Each kind reaches about a metre from its middle, so two metres leaves one clear."""
    spots = np.random.default_rng(0).uniform(-60, 60, (2 * count, 3))
    spots = spots[KDTree(np.array(line)[:, :2]).query(spots[:, :2])[0] > 2][: count - len(track.objects)]
    props = []
    for n, (x, y, turn) in enumerate(spots.round(2).tolist()):
        placed = Placed(kind=KINDS[n % len(KINDS)], position=(x, y, 0), rotation=(0, 0, turn))
        props.append(replace(placed, position=(x, y, rest_height(placed))))
    return replace(track, objects=(*track.objects, *props))


def load(path: Path) -> None:
    build_course.cache_clear()
    _lay_out.cache_clear()
    assert len(build_course(load_track(path)).solids.tree.pieces)


def liftoff_text(track: Track) -> str:
    prop = "<TrackBlueprint><itemID>DrawingBoardCube1mx1m01</itemID><instanceID>{}</instanceID><position>{}</position>"
    prop += "<rotation><x>0</x><y>30</y><z>0</z></rotation></TrackBlueprint>"
    props = (prop.format(n, "<x>{}</x><z>{}</z><y>{}</y>".format(*p.position)) for n, p in enumerate(track.objects))
    return f"<Track><blueprints>{''.join(props)}</blueprints></Track>"


def costs(track: Track, folder: Path) -> dict[str, float]:
    path, foreign = folder / f"{len(track.objects)}.toml", folder / "foreign.track"
    foreign.write_text(liftoff_text(track), encoding="utf-8")
    return {
        "save": least(lambda: (path.unlink(missing_ok=True), save_track(track, path)), 2),
        "load and build": least(lambda: load(path), 2),
        "import from Liftoff": least(lambda: import_track(foreign), 2),
    }


def main() -> int:
    drone, bare = load_drone("racer-5"), replace(load_track("split-s"), map="flat")
    plain = Simulation(drone, bare)
    moves = autopilot_sticks(plain, TICKS, laps=2)
    line = fly(plain, moves)
    busy = Simulation(drone, crowded(bare, line, OBJECTS))
    assert np.allclose(fly(busy, moves), line), "the two flights differ, so their ticks cannot be compared"
    empty = Simulation(drone, None)
    rounds = [[least(lambda each=each: fly(each, moves), 1) for each in (empty, plain, busy)] for _ in range(ROUNDS)]
    nothing, few, many = np.min(rounds, axis=0) / (len(moves) * TICKS)
    print(f"A tick: {1e6 * nothing:.1f} us on flat, {1e6 * few:.1f} with 7 gates, {1e6 * many:.1f} with {OBJECTS}")
    print(f"  {many / min(nothing, few):.2f} times the quicker of the first two; the target is {TICK_TARGET}")
    print(f"Checks: {1e3 * least(lambda: check_course(busy.course)):.1f} ms")
    with tempfile.TemporaryDirectory() as folder:
        small, large = (costs(crowded(bare, line, count), Path(folder)) for count in (OBJECTS, 4 * OBJECTS))
    growth = {name: large[name] / small[name] / 4 for name in small}
    for name, ratio in growth.items():
        print(f"{name}: {small[name]:.2f} s, and {large[name]:.2f} s for four times as many: {ratio:.2f} per object")
    return int(many > TICK_TARGET * min(nothing, few) or max(growth.values()) > GROWTH_TARGET)


if __name__ == "__main__":
    sys.exit(main())
