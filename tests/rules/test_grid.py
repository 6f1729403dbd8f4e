import math
from itertools import combinations

import pytest

from dronesim import Simulation, Sticks, load_drone, load_track
from dronesim.course.course import build_course
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Start, Track
from dronesim.physics.hull import hull_radius
from dronesim.rules.formats import MAX_ENTRANTS
from dronesim.rules.grid import starting_grid
from dronesim.storage.folders import shipped_folder


@pytest.mark.parametrize("path", sorted(shipped_folder("tracks").glob("*.toml")), ids=lambda path: path.stem)
def test_sixteen_drones_stand_apart_and_clear_and_none_is_much_nearer_the_first_gate(path):
    track = load_track(path)
    drone, course = load_drone(track.drone), build_course(track)
    radius = hull_radius(drone)
    grid = starting_grid(track, MAX_ENTRANTS, radius)
    slots = [course.pad, *(each.start.position for each in grid[1:])]
    assert grid[0] is track
    assert grid[:5] == starting_grid(track, 5, radius)
    assert min(math.dist(a, b) for a, b in combinations(slots, 2)) > 4 * radius
    assert course.solids.clearance([(x, y, z + 2 * radius) for x, y, z in slots]).min() > 1.4 * radius
    ways = [math.dist(slot, course.route[0].aim) for slot in slots]
    assert min(ways) > 0.99 * ways[0]

    last = Simulation(drone, grid[-1])
    before = last.state.position
    assert not last.step(Sticks(), 200)
    assert math.dist(before, last.state.position) < 0.02
    last.close()


def test_a_pad_on_a_pillar_is_shared():
    pillar = Placed(kind=Kind.BOX, position=(0, 0, 2), size=(0.5, 0.5, 4))
    gate = Placed(id="a", kind=Kind.GATE, position=(10, 0, 4))
    track = Track(route=("a",), start=Start((0, 0, 4)), objects=(pillar, gate))
    assert starting_grid(track, 3, 0.17) == [track] * 3
