"""The fleet's grid of candidate solids answers as the tree does."""

import numpy as np
import pytest
from pytest import approx

from dronesim import Fleet, Sticks, Track, load_track
from dronesim.course.course import build_course
from dronesim.course.objects import Kind, Placed
from dronesim.course.solids import search
from dronesim.physics.fleet.grid import GRID, MAX_CANDIDATES, MAX_CELLS, MAX_NEARBY, search_grid


def pieces_found(found):
    return sorted(found[1 : found[0] + 1].tolist())


def compare(grid, tree, points, reaches, limits):
    """Check each search against the tree's, and count those that found a piece within reach."""
    found, near = np.empty(MAX_NEARBY + 1, np.int32), 0
    for n, reach, limit in np.broadcast(np.arange(len(points)), reaches, limits):
        x, y, z = points[n].tolist()
        expected = search(tree, x, y, z, reach, limit, found)
        assert abs(search_grid(grid, tree, (x, y, z), reach, limit, limit) - expected) < 1e-9  # Rounding alone.
        assert pieces_found(grid["found"]) == pieces_found(found)
        near += bool(found[0])
    return near


def new_grid():
    return np.zeros(1, GRID)[0]


def poles(places):
    objects = tuple(Placed(kind=Kind.CYLINDER, position=tuple(place), size=(0.02, 20)) for place in places.tolist())
    return Track(objects=objects)


@pytest.mark.parametrize("name", ["split-s", "forest-thicket", "hall-lounge", "port-cranes"])
def test_on_each_map_whatever_reach_and_limit_a_cell_was_filled_for(name):
    random, grid, tree = np.random.default_rng(0), new_grid(), build_course(load_track(name)).solids.tree
    spots = random.choice(tree.pieces["position"], 300) + random.normal(size=(300, 3)) * random.random((300, 1)) * 3
    points = np.repeat(spots, 10, axis=0) + random.normal(0, 0.2, (3000, 3))
    near = compare(grid, tree, points, random.uniform(0.03, 1, 3000), 21 * random.random(3000) ** 3 - 0.1)
    assert 300 < near < 2700
    assert 300 < grid["cells"] < 2000  # Most searches met a cell that was already filled.


def test_among_more_pieces_than_a_cell_can_list():
    random = np.random.default_rng(1)
    tree = build_course(poles(random.uniform((-1, -1, 10), (1, 1, 10), (4 * MAX_NEARBY, 3)))).solids.tree
    assert compare(new_grid(), tree, random.uniform((-3, -3, 0), (3, 3, 25), (500, 3)), 0.2, 5.0) > 20


def test_with_no_solids_and_beyond_the_grid_s_indices():
    far = np.array([(0, 0, 1), (3e6, 0, 1), (0, -(2**21), 1), (-1e12, 1e12, -1e12)], float)
    assert compare(new_grid(), build_course(None).solids.tree, far, 0.2, 5.0) == 0
    assert compare(new_grid(), build_course(poles(np.zeros((1, 3)))).solids.tree, far, 0.2, 5.0) == 1


@pytest.mark.parametrize(("counter", "most"), [("cells", MAX_CELLS), ("candidates", MAX_CANDIDATES)])
def test_a_full_grid_starts_afresh(counter, most):
    random, grid, tree = np.random.default_rng(2), new_grid(), build_course(load_track("hall-lounge")).solids.tree
    points = random.choice(tree.pieces["position"], 500) + random.normal(0, 0.3, (500, 3))
    grid[counter] = most - 100
    assert compare(grid, tree, np.vstack([points, points]), 0.2, 3.0) > 100
    assert grid[counter] < most - 100
    assert np.count_nonzero(grid["key"]) == grid["cells"]


def test_poles_along_ten_kilometres_stop_the_same_drones_after_more_cells_than_the_grid_holds():
    places = np.linspace((-4990, 0, 10), (4990, 0, 10), 1000)
    fleet, random = Fleet("racer-5", 2000, poles(places)), np.random.default_rng(3)
    starts = np.vstack([places - (0.5, 0, 0), places - (0.5, 0.5, 0)])

    def run_at_the_poles():
        fleet.place(starts, (10, 0, 0))
        fleet.step(Sticks(throttle=0.3), 80)
        return fleet.state

    first = run_at_the_poles()
    for _ in range(MAX_CELLS // 1000):
        fleet.place(random.uniform((-5000, -20, 1), (5000, 20, 19), (2000, 3)))
        fleet.step(Sticks())
    again = run_at_the_poles()
    assert again.alive.tolist() == [False] * 1000 + [True] * 1000
    assert again.position[:1000, 0] == approx(places[:, 0] - 0.1, abs=0.1)  # Within a hull's radius of its pole.
    assert (again.position == first.position).all()
