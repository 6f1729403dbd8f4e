from itertools import islice

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.spatial import ConvexHull

from dronesim.camera.fpv import lens_position
from dronesim.camera.link import VideoLink, pilot_spot
from dronesim.camera.manager import CameraManager, CameraMode
from dronesim.camera.view import MAX_FOV_DEGREES
from dronesim.course.convex import Material
from dronesim.course.course import build_course
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Track, load_track
from dronesim.garage.drone import Video
from dronesim.garage.files import load_drone
from dronesim.garage.layout import Role
from dronesim.physics.hull import hull_points
from dronesim.physics.state import Pose
from dronesim.storage.folders import shipped_folder
from tools.part_checks import random_builds

RACER = load_drone("racer-5")


def at(x):
    return Pose(np.array([x, 0, 1.7]), np.array([0, 0, 0, 1.0]))


def sending(**video):
    return replace(RACER, video=Video(**video))


def walls(*spans):
    boxes = (Placed(kind=Kind.BOX, position=(x, 0, 5), size=(thick, 10, 10)) for x, thick in spans)
    return build_course(Track(objects=tuple(boxes)))


def signal(course, distance, range_m):
    return received(course, distance, range_m)[0]


def received(course, distance, range_m):
    link = VideoLink(course)
    link.full_loss = True
    return link.update(np.add(link.pilot, (distance, 0, 0)), range_m, 0), link.loss_cause


def test_the_lens_is_at_the_front_of_the_camera_part():
    camera = RACER.layout.of(Role.CAMERA)[0]

    assert lens_position(replace(RACER, camera_tilt=0)) == pytest.approx(
        np.add(camera.centre, (camera.size[0] / 2, 0, 0))
    )


def test_the_lens_is_inside_the_collision_hull_of_any_build():
    for drone in [load_drone("neurobem"), load_drone("uzh-split-s"), *islice(random_builds(2), 60)]:
        faces = ConvexHull(hull_points(drone)).equations
        for tilt in (-30, 25, 90):
            assert (faces @ (*lens_position(replace(drone, camera_tilt=tilt)), 1)).max() < 0


@pytest.mark.parametrize(("own", "pilots", "shown"), [(105, None, 105), (105, 80, 80), (170, None, MAX_FOV_DEGREES)])
def test_the_field_of_view_is_the_cameras_unless_the_pilot_has_one(own, pilots, shown):
    cameras = CameraManager(walls())
    cameras.fpv.pilot_fov = pilots

    assert cameras.update(at(0), sending(fov_degrees=own), 0).fov_degrees == shown


@pytest.mark.parametrize("rate", [30, 60, 240])
@pytest.mark.parametrize(("delay_ms", "behind"), [(3, 0), (16, 0), (46, 0.03)])
def test_the_picture_is_late_by_what_a_monitor_does_not_already_add(rate, delay_ms, behind):
    cameras, drone = CameraManager(walls()), sending(delay_ms=delay_ms)
    lens = lens_position(drone)[0]

    flying = [cameras.update(at(10 * frame / rate), drone, 1 / rate) for frame in range(rate + 1)][-1]
    paused = cameras.update(at(10), drone, 0)
    cameras.snap()

    assert flying.position[0] == paused.position[0] == pytest.approx(10 * (1 - behind) + lens)
    assert cameras.update(at(0), drone, 1 / rate).position[0] == lens


def test_the_signal_is_clean_nearby_poor_at_the_stated_range_and_gone_beyond():
    near, half, edge, far = (signal(walls(), distance, 400) for distance in (150, 200, 400, 650))

    assert 1 == near > half > edge > far == 0
    assert signal(walls(), 800, 1600) == pytest.approx(half)


def test_what_lies_between_weakens_the_signal_the_more_the_thicker_it_is():
    ways = (), [(50, 0.02)], [(50, 0.02), (90, 0.02)], [(50, 4)], [(50, 30)]
    signals = [signal(walls(*spans), 150, 400) for spans in ways]

    assert signals == sorted(set(signals), reverse=True)
    assert signals[-1] == 0
    assert signal(walls((160, 4)), 150, 400) == 1


def test_the_pilot_stands_this_side_of_a_wall_behind_the_pad():
    assert pilot_spot(walls()) == pytest.approx((-3, 0, 1.7))
    assert -1 < pilot_spot(walls((-1, 0.1)))[0] < -0.5


def test_the_signal_fades_recovers_fully_and_can_be_switched_off():
    cameras, drone = CameraManager(walls((50, 30))), sending(range_m=300, digital=True)
    cameras.fpv.link.full_loss = True
    cameras.update(at(30), drone, 0)

    hidden = [cameras.update(at(70), drone, 1 / 60) for _ in range(90)]
    back = [cameras.update(at(30), drone, 1 / 60) for _ in range(90)]
    cameras.fpv.noise = False

    assert hidden[2].signal > hidden[12].signal > hidden[-1].signal == 0
    assert (back[-1].signal, back[-1].digital) == (1, True)
    assert cameras.update(at(70), drone, 1.0).signal == 1
    assert {view.loss_cause for view in hidden + back if view.signal < 0.5} == {"blocked by concrete"}
    assert {view.loss_cause for view in hidden + back if view.signal >= 0.5} == {""}


@pytest.mark.parametrize("name", sorted(path.stem for path in shipped_folder("tracks").glob("*.toml")))
def test_by_default_the_picture_can_be_flown_anywhere_on_a_course_with_any_transmitter(name):
    course = build_course(load_track(name))
    cameras, gates = CameraManager(course), np.array([opening.centre for opening in course.route])
    astray = gates + np.random.default_rng(0).uniform((-60, -60, 0), (60, 60, 10), gates.shape)

    for drone in load_drone(course.track.drone), sending(range_m=10, digital=True):
        views = [cameras.update(Pose(place, at(0).attitude), drone, 1.0) for place in (*gates, *astray)]
        assert min(view.signal for view in views) > 0.5
        assert not any(view.loss_cause for view in views)
    assert min(view.signal for view in views) < 1


@pytest.mark.parametrize(
    ("between", "name"),
    [
        ({"kind": Kind.CONTAINER}, "a container"),
        ({"kind": Kind.BOX, "size": (8, 8, 8), "material": Material.RUST}, "steelwork"),
        ({"kind": Kind.BOX, "size": (8, 8, 8), "material": Material.BRICK}, "a building"),
    ],
)
def test_a_lost_picture_names_the_thickest_thing_in_the_way(between, name):
    sheet = Placed(kind=Kind.BOX, position=(20, 0, 2), size=(0.02, 4, 4), material=Material.WOOD)
    course = build_course(Track(objects=(sheet, Placed(position=(50, 0, 0), **between))))

    assert received(course, 150, 400)[1] == f"blocked by {name}"


def test_range_is_named_where_it_takes_more_than_what_is_in_the_way():
    assert received(walls(), 100, 400) == (1, "")
    assert received(walls(), 650, 400) == (0, "out of range")
    assert received(walls((50, 0.02)), 650, 400) == (0, "out of range")


def test_terrain_in_the_way_is_named_as_the_ground():
    course = walls()
    link = VideoLink(course)
    link.full_loss, link.pilot = True, np.array([0, 0, course.terrain.height(0, 0) - 30])

    link.update(link.pilot + np.array([0, 0, 100]), 400, 0)

    assert link.loss_cause == "blocked by the ground"


def test_the_cause_lasts_into_a_change_of_camera_as_long_as_the_snow_does():
    cameras, drone = CameraManager(walls()), sending(range_m=10)
    cameras.fpv.link.full_loss = True
    cameras.update(at(70), drone, 0)
    cameras.mode = CameraMode.CHASE

    views = [cameras.update(at(70), drone, 0.05) for _ in range(10)]

    assert {(view.signal < 0.5, view.loss_cause) for view in views} == {(True, "out of range"), (False, "")}
