import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial.transform import Rotation

from dronesim import Track
from dronesim.course.convex import rotation_matrix
from dronesim.course.course import build_course
from dronesim.course.objects import ROUTE_KINDS, Kind, Placed, Side
from dronesim.course.openings import openings_of

ANGLES = st.tuples(*[st.floats(-360, 360)] * 3)


def solids_of(*objects):
    return build_course(Track(objects=objects)).solids


@given(ANGLES)
def test_rotations_are_roll_then_pitch_then_yaw(angles):
    assert rotation_matrix(angles) == approx(Rotation.from_euler("xyz", angles, degrees=True).as_matrix(), abs=1e-12)


@pytest.mark.parametrize(
    ("kind", "size", "offset", "distance"),
    [
        (Kind.BOX, (2, 4, 6), (4, 6, 0), 5),
        (Kind.BOX, (2, 4, 6), (0.5, 0, 0), -0.5),
        (Kind.SPHERE, (2,), (0, 3, 4), 4),
        (Kind.CYLINDER, (2, 6), (0, 4, 7), 5),
        (Kind.CONE, (6, 4), (0, 0, 3), 1),
        (Kind.CONE, (6, 4), (1.5 + 0.8, 0, 0.6), 1),
        (Kind.CONE, (6, 4), (1, 0, -4), 2),
    ],
)
def test_distances(kind, size, offset, distance):
    solids = solids_of(Placed(kind=kind, position=(0, 0, 100), size=size))
    assert solids.clearance(np.add(offset, (0, 0, 100)))[0] == approx(distance)


@pytest.mark.parametrize("count", [1, 8, 9, 64, 65, 700])
def test_the_tree_finds_what_looking_at_every_piece_finds(count):
    random = np.random.default_rng(count)
    centres, sizes = random.uniform(40, 100, (count, 3)), random.uniform(0.1, 3, count)
    balls = [Placed(kind=Kind.SPHERE, position=tuple(c), size=(s,)) for c, s in zip(centres, sizes, strict=True)]
    points = random.uniform(0, 120, (200, 3))
    nearest = (np.linalg.norm(points[:, None] - centres, axis=2) - sizes / 2).min(axis=1)
    assert solids_of(*balls).clearance(points) == approx(np.minimum(nearest, points[:, 2]))


def test_a_ball_stops_at_a_thin_wall():
    solids = solids_of(Placed(kind=Kind.BOX, position=(5, 0, 5), size=(0.01, 10, 10)))
    assert solids.sphere_cast((0, 0, 5), (10, 0, 5), 0.5) == approx(0.45, abs=0.002)
    assert solids.sphere_cast((0, 6, 5), (10, 6, 5), 0.5) == 1


@given(ANGLES, st.floats(-1.5, 1.5), st.floats(-1.5, 1.5), st.floats(0.01, 0.99))
def test_a_segment_crosses_an_opening_exactly_where_it_is_open(rotation, left, up, share):
    gate = Placed(id="a", kind=Kind.GATE, position=(3, 4, 50), rotation=rotation, size=(2.0001, 1.0001))
    opening = build_course(Track(objects=(gate,))).openings["a"]
    start, end = (opening.centre + opening.axes @ (x, left, up) for x in (-share, 1 - share))
    inside = abs(left) < 1.00005 and abs(up) < 0.50005
    assert opening.crossing(start, end) == ((approx(share), True) if inside else None)
    assert opening.crossing(end, start) == ((approx(1 - share), False) if inside else None)


def test_a_gate_is_solid_around_its_opening_and_nowhere_in_it():
    solids = solids_of(Placed(kind=Kind.GATE, position=(0, 0, 5), size=(2, 1)))
    assert solids.clearance([(0, 0, 5), (0, 0.9, 5), (0, -1, 5), (0, 0, 4.5)]) == approx([0.5, 0.1, 0, 0])


@pytest.mark.parametrize("kind", sorted(ROUTE_KINDS))
@pytest.mark.parametrize("rotation", [(0, 0, 70), (20, 30, 40)])
def test_nothing_of_an_obstacle_stands_in_its_own_openings(kind, rotation):
    course = build_course(Track(objects=(Placed(id="a", kind=kind, position=(0, 0, 30), rotation=rotation),)))
    assert course.openings
    for opening in course.openings.values():
        grid = [
            (0, y * opening.width, z * opening.height) for y in np.linspace(-0.48, 0.48, 9) for z in (-0.48, 0, 0.48)
        ]
        points = opening.centre + np.array([point for point in grid if opening.holds(*point[1:])]) @ opening.axes.T
        assert course.solids.clearance(points).min() > 0
        assert course.solids.clearance(opening.aim)[0] > 0.7


@pytest.mark.parametrize(("side", "y"), [(Side.LEFT, 1), (Side.RIGHT, -1)])
def test_a_flag_counts_on_its_side_only(side, y):
    (opening,) = openings_of(Placed(id="a", kind=Kind.FLAG, position=(0, 0, 0), side=side))
    assert opening.crossing((-1, y, 1), (1, y, 1)) == (0.5, True)
    assert opening.crossing((-1, -y, 1), (1, -y, 1)) is None


def test_a_hoop_has_no_corners():
    (opening,) = openings_of(Placed(id="a", kind=Kind.HOOP, position=(0, 0, 0), size=(2,)))
    assert (opening.holds(0.7, 0.7), opening.holds(0.75, 0.75)) == (True, False)
