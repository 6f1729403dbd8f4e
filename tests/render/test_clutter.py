import numpy as np
import pytest

from dronesim.course.convex import extents
from dronesim.course.course import build_course
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Track, load_track
from dronesim.render.clutter import clutter, trails
from dronesim.render.ground_marks import ground_stamps


def gates_at(*places):
    gates = tuple(Placed(id=str(n), kind=Kind.GATE, position=place) for n, place in enumerate(places))
    return build_course(Track(objects=gates, route=tuple(gate.id for gate in gates)))


@pytest.mark.parametrize("name", ["field-club", "forest-river", "port-canyons"])
def test_clutter_lies_on_dry_ground_and_is_too_slight_to_fly_into(name):
    course = build_course(load_track(name))

    pieces = clutter(course)

    ground = course.terrain.height(*pieces["position"].T[:2])
    assert len(pieces) > 50
    assert not pieces["solid"].any()
    sturdy = pieces["half"].min(axis=1) > 0.005  # Thicker than a wire or a scrap of plastic.
    tops = pieces["position"][:, 2] + pieces["half"][:, 2] - ground
    assert 0 < tops[sturdy].min() < tops[sturdy].max() < 0.07
    assert tops.max() < 0.4
    assert ground.min() > (course.map.ground.water_level or -np.inf)


def test_a_hall_has_no_clutter():
    assert len(clutter(build_course(load_track("hall-neon")))) == 0


def test_arrows_follow_a_leg_that_is_flown_low_and_none_lie_under_a_high_one():
    (low, *_), high = trails(gates_at((0, 0, 1), (30, 0, 1))), trails(gates_at((0, 0, 20), (30, 0, 20)))

    assert low[[0, -1], 0] == pytest.approx((0, 30))
    assert low[:, 1:] == pytest.approx(0)  # On the line, and heading along it.
    assert sum(map(len, high)) == 0


@pytest.mark.parametrize("places", [(), [(0, 0, 1)], [(0, 0, 1), (0, 0, 9)], [(-4000, 0, 1), (4000, 4000, 1)]])
def test_any_route_gives_finite_marks_and_a_bounded_number_of_things(places):
    course = gates_at(*places)

    pieces = clutter(course)

    assert len(pieces) < 10_000
    assert np.isfinite(extents(pieces)).all()
    assert np.isfinite(ground_stamps(course, course.pieces)).all()
