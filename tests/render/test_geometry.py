import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronesim.camera.view import View, looking_along
from dronesim.course.convex import Shape
from dronesim.course.course import build_course
from dronesim.course.track import load_track
from dronesim.garage.files import load_drone
from dronesim.render.batches import Batches
from dronesim.render.drone_model import drone_pieces
from dronesim.render.lens import Lens, project
from dronesim.render.meshes import shape_mesh

SIZE = (960, 540)
AHEAD = View(np.zeros(3), np.eye(3), 120)


@given(st.floats(30, 150), st.booleans())
def test_the_field_of_view_spans_the_picture_bent_or_not(fov, bends):
    edge = (math.cos(math.radians(fov / 2)), math.sin(math.radians(fov / 2)), 0)

    assert project(AHEAD, Lens.of(fov, SIZE, bends), SIZE, edge) == pytest.approx((0, 270, True), abs=1e-6)


def test_the_bent_lens_stretches_the_edge_less_than_a_pinhole():
    def stretch(bends):
        xs = [project(AHEAD, Lens.of(120, SIZE, bends), SIZE, (math.cos(a), -math.sin(a), 0))[0] for a in angles]
        return (xs[3] - xs[2]) / (xs[1] - xs[0])

    angles = np.radians([0, 0.01, 59.99, 60])
    assert stretch(False) == pytest.approx(4, rel=0.01)  # The square of the secant.
    assert stretch(True) < 2.2


@pytest.mark.parametrize("ahead", [-5, 0])
def test_a_point_behind_lands_on_the_side_to_turn_towards(ahead):
    x, y, in_front = project(AHEAD, Lens.of(120, SIZE, True), SIZE, (ahead, 1, 2))

    assert not in_front
    assert x < 480
    assert (270 - y) / (480 - x) == pytest.approx(2)


@pytest.mark.parametrize(
    ("shape", "volume"),
    [(Shape.BOX, 8), (Shape.CYLINDER, math.tau), (Shape.SPHERE, 4 / 3 * math.pi), (Shape.CONE, math.tau / 3)],
)
def test_meshes_enclose_the_volume_that_is_solid(shape, volume):
    triangles = shape_mesh(shape, 0)[:, :3].reshape(-1, 3, 3)

    # Signed, so a face that is missing or inside out shows; flat facets lose about a hundredth.
    assert np.linalg.det(triangles).sum() / 6 == pytest.approx(volume, rel=0.015)


@given(st.tuples(*[st.floats(-1, 1)] * 3))
def test_culling_keeps_every_sizeable_piece_in_the_picture_and_drops_many_others(direction):
    pieces = build_course(load_track("split-s")).pieces
    view, lens = View(np.array([3.0, 1, 6]), looking_along(direction), 100), Lens.of(100, SIZE, True)

    kept = {tuple(row[9:12]) for _, rows in Batches(pieces).visible(view, lens, 1.0) for row in rows.tolist()}

    for centre in pieces["position"][np.median(pieces["half"], axis=1) > 0.5]:
        x, y, in_front = project(view, lens, SIZE, centre)
        if in_front and 0 <= x <= SIZE[0] and 0 <= y <= SIZE[1]:
            assert tuple(centre.astype(np.float32).tolist()) in kept
    assert len(kept) < 0.7 * len(pieces)


def test_the_generic_model_has_a_motor_under_each_rotor_and_rests_on_its_underside():
    drone = load_drone("neurobem")
    pieces = drone_pieces(drone)

    for rotor in drone.body.rotor_positions:
        assert np.linalg.norm(pieces["position"] - rotor, axis=1).min() < 0.002
    lowest = pieces["position"][:, 2] - (np.abs(pieces["axes"][:, 2]) * pieces["half"]).sum(axis=1)
    assert lowest.min() == pytest.approx(-drone.body.bottom)
