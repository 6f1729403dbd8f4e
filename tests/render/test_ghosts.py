import numpy as np
import pytest

from dronesim.camera.view import View, looking_along
from dronesim.course.course import build_course
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Track
from dronesim.garage.files import load_drone
from dronesim.physics.state import Pose
from dronesim.render.frame import DroneSighting, Frame
from dronesim.render.offscreen import photograph
from dronesim.render.quality import Quality
from dronesim.render.renderer import Renderer

SIZE, PINK = (480, 270), (1.0, 0.2, 1.0)
WALL = Placed(kind=Kind.BOX, position=(0, 30, 2), size=(4, 0.2, 4))


@pytest.fixture(scope="module")
def renderer(context):
    renderer = Renderer(context, Quality.LOW)
    renderer.set_course(build_course(Track(objects=(WALL,))))
    yield renderer
    assert context.error == "GL_NO_ERROR"
    renderer.release()


def pictures(renderer, eye, at, fov=120, **looks):
    """Without the drone, and with it."""
    view = View(np.array(eye, float), looking_along(np.subtract(at, eye)), fov)
    pose = Pose(np.array(at, float), np.array([0.0, 0, 0, 1]))
    drone = DroneSighting(load_drone("racer-5"), pose, np.zeros(4), **looks)
    return [photograph(renderer, SIZE, Frame(view, drones)).astype(int) for drones in ([], [drone])]


def changed(renderer, eye, at, **looks):
    before, after = pictures(renderer, eye, at, **looks)
    return np.abs(after - before).max(axis=2) > 12


def test_a_ghost_is_tinted_and_what_is_behind_it_shows_through(renderer):
    _, on_ground = pictures(renderer, (10, 0, 10), (10.1, 0, 7.5), 20, ghost=PINK)
    middle = np.s_[133:137, 238:242]
    assert on_ground[middle][..., 2].mean() > on_ground[middle][..., 1].mean() + 40
    wall, field = (
        pictures(renderer, eye, np.add(eye, (0, 2.5, 0)), 20, ghost=PINK) for eye in ((0, 25, 2), (0, 40, 2.1))
    )
    behind, seen = (wall[n][middle].mean(axis=(0, 1)) - field[n][middle].mean(axis=(0, 1)) for n in (0, 1))
    assert 0.1 < np.linalg.norm(seen) / np.linalg.norm(behind) < 0.7


def test_a_ghost_casts_no_shadow(renderer):
    eye, at = (7, 0, 2), (10, 0, 0.5)
    assert changed(renderer, eye, at, hidden=True).any()
    assert not changed(renderer, eye, at, hidden=True, ghost=PINK).any()
    rows = np.flatnonzero(changed(renderer, eye, at, ghost=PINK).any(axis=1))
    assert 0 < np.abs(rows - SIZE[1] / 2).max() < 8


def test_a_far_ghost_shows_where_a_drone_would_be_a_speck_but_not_through_a_wall(renderer):
    far = (10, 0, 3), (70, 0, 3)
    assert changed(renderer, *far).sum() <= 2
    assert changed(renderer, *far, ghost=PINK).sum() >= 12
    assert not changed(renderer, (0, 10, 2), (0, 40, 2), ghost=PINK).any()


def test_a_ghost_at_the_camera_blinds_nobody(renderer):
    near = (10, 0, 3), (10.3, 0, 2.95)
    assert changed(renderer, *near).mean() > 0.005
    assert not changed(renderer, *near, ghost=PINK).any()
    assert not changed(renderer, (10, 0, 3), (10, 0, 3), ghost=PINK).any()
