"""Named gaps and freestyle spawns, and every one that ships."""

import math
from functools import cache
from itertools import product

import numpy as np
import pytest

from dronesim.course.course import build_course
from dronesim.course.gaps import Gap
from dronesim.course.maps import load_map, map_ids
from dronesim.course.track import Track
from dronesim.garage.files import load_drone
from dronesim.physics.hull import hull_radius
from tools.make_maps import MAKERS

WINDOW = Gap("Window", (10, 0, 2), (90, 0), (4, 1))
RUN_UP = 8  # In the drone's radii, before a gap and after it.


@cache
def solids_of(map_id):
    return build_course(Track(map=map_id)).solids


@cache
def radius_of(drone):
    return hull_radius(load_drone(drone))


def is_open(solids, gap):
    """Whether its drone can fly straight through with a fifth to spare, and nothing stands in the rest of it."""
    opening, radius = gap.opening, 1.2 * radius_of(gap.drone)
    run = RUN_UP * radius * opening.normal
    grid = np.array([(0, *spot) for spot in product((-0.33, 0, 0.33), repeat=2)]) * (0, *gap.size)
    return (
        min(gap.size) >= 2 * radius
        and solids.sphere_cast(opening.centre - run, opening.centre + run, radius) == 1
        and solids.clearance(opening.centre + grid @ opening.axes.T).min() > 0
    )


def solid_sides(solids, gap):
    """How many of its edges have a solid at their middle, within a tenth of its size."""
    opening = gap.opening
    edges = [way * opening.axes[:, n + 1] * gap.size[n] / 2 for n, way in product((0, 1), (-1, 1))]
    return sum(
        0.8 < 1.2 * solids.sphere_cast(opening.centre, opening.centre + 1.2 * edge, 0.01) < 1.2 for edge in edges
    )


@pytest.mark.parametrize(
    ("start", "end", "passed"),
    [
        ((10, -1, 2), (10, 1, 2), True),
        ((11.9, 0.01, 2.45), (11.9, -0.01, 2.45), True),  # Backwards, in a corner.
        ((-40, -50, 2), (60, 50, 2), True),  # Slanting, from afar.
        ((12.1, -1, 2), (12.1, 1, 2), False),
        ((10, -1, 2.6), (10, 1, 2.6), False),
        ((10, -1, 2), (10, -0.01, 2), False),
        ((9, 0.01, 2), (11, 0.01, 2), False),  # Along its face.
    ],
)
def test_a_gap_is_passed_through_its_opening_either_way(start, end, passed):
    assert WINDOW.passed(start, end) is passed


def test_a_path_cut_in_the_plane_of_a_gap_passes_once():
    gap = Gap("Door", (0, 0, 1), (0, 0), (1, 2))

    assert gap.passed((-1, 0, 1), (0, 0, 1)) + gap.passed((0, 0, 1), (1, 0, 1)) == 1


def test_a_round_gap_that_faces_down_has_no_corners():
    flue = Gap("Flue", (0, 0, 30), (0, 90), (2, 2), round=True)

    assert flue.passed((0.9, 0, 31), (0.9, 0, 29))
    assert not flue.passed((0.9, 0.9, 31), (0.9, 0.9, 29))


@pytest.mark.parametrize("map_id", map_ids())
def test_every_gap_is_open_to_its_drone_and_framed_as_it_says(map_id):
    solids, gaps = solids_of(map_id), load_map(map_id).gaps

    assert [gap.name for gap in gaps if not is_open(solids, gap)] == []
    assert {gap.name: solid_sides(solids, gap) for gap in gaps} == {gap.name: gap.framed for gap in gaps}


def test_those_proofs_refuse_a_gap_in_a_wall_one_in_the_sky_and_one_too_small():
    solids, rails = solids_of("field"), next(gap for gap in load_map("field").gaps if gap.name == "Fence sitter")

    assert not is_open(solids, Gap("Clubhouse", (10, 57.5, 2), (90, 0), (1, 1)))
    assert not is_open(solids, Gap("Rails", rails.centre, rails.facing, rails.size, "longrange-7"))
    assert solid_sides(solids, Gap("Sky", (0, 0, 20), (0, 0), (2, 2))) == 0


@pytest.mark.parametrize("map_id", map_ids())
def test_the_spawn_is_on_something_solid_with_room_above_and_ahead(map_id):
    spawn, solids = load_map(map_id).spawn, solids_of(map_id)
    yaw, hovering = math.radians(spawn.yaw), np.add(spawn.position, (0, 0, 0.6))

    assert solids.clearance(spawn.position)[0] == pytest.approx(0, abs=0.02)
    assert solids.sphere_cast(hovering, np.add(hovering, (0, 0, 4)), 0.5) == 1
    assert solids.sphere_cast(hovering, hovering + 12 * np.array([math.cos(yaw), math.sin(yaw), 0.08]), 0.5) == 1


@pytest.mark.parametrize("map_id", MAKERS)
def test_a_scenic_map_has_ten_gaps_or_more_and_no_two_share_a_name(map_id):
    gaps = load_map(map_id).gaps

    assert len({gap.name for gap in gaps}) == len(gaps) >= 10
    assert min(gap.framed for gap in gaps) >= 1


def test_the_factory_has_gaps_for_every_size_of_drone():
    gaps = load_map("factory").gaps

    assert {gap.drone for gap in gaps} == {"whoop-65", "toothpick-3", "freestyle-5", "longrange-7"}
    assert any(min(gap.size) < 2 * radius_of("toothpick-3") for gap in gaps)
