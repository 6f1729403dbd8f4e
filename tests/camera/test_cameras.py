import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dronesim.camera.manager import BLEND_SECONDS, STEERED_MODES, CameraManager, CameraMode
from dronesim.camera.steered import Steering
from dronesim.camera.view import MAX_FOV_DEGREES, span_of
from dronesim.course.course import build_course
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Track, load_track
from dronesim.garage.files import load_drone
from dronesim.maths import heading_attitude
from dronesim.physics.state import Pose

DRONE = load_drone("racer-5")
WALLED = Track(objects=(Placed(kind=Kind.BOX, position=(-0.4, 0, 2), size=(0.02, 4, 4)),))


def level(position, yaw=0.0):
    return Pose(np.array(position, float), np.array(heading_attitude(yaw)))


def chaser(track=None):
    cameras = CameraManager(build_course(track))
    cameras.mode = CameraMode.CHASE
    return cameras


def bearing(view):
    return math.atan2(view.axes[1, 0], view.axes[0, 0])


def test_fpv_looks_out_of_the_nose_at_the_drones_tilt():
    view = CameraManager(build_course(None)).update(level((1, 2, 3), math.pi / 2), DRONE, 0.01)

    tilt = math.radians(DRONE.camera_tilt)
    assert view.axes[:, 0] == pytest.approx((0, math.cos(tilt), math.sin(tilt)))
    assert view.axes[:, 1] == pytest.approx((-1, 0, 0))
    assert 2 < view.position[1] < 2 + DRONE.body.rotor_positions[1][0]
    assert view.hides_target


@given(st.sampled_from(CameraMode), st.tuples(*[st.floats(-1, 1)] * 4).filter(lambda q: np.linalg.norm(q) > 0.1))
def test_any_attitude_gives_right_handed_axes_above_the_ground(mode, attitude):
    cameras = CameraManager(build_course(None))
    cameras.mode = mode

    view = cameras.update(Pose(np.array([0, 0, 0.1]), np.array(attitude) / np.linalg.norm(attitude)), DRONE, 0.01)

    assert view.axes.T @ view.axes == pytest.approx(np.eye(3))
    assert np.linalg.det(view.axes) == pytest.approx(1)
    assert view.position[2] > 0


def test_chase_sits_behind_and_above_a_drone_on_the_ground():
    view = chaser().update(level((0, 0, DRONE.body.bottom)), DRONE, 0.01)

    assert view.position[0] < -0.5
    assert view.position[2] > 0.2
    assert not view.hides_target


def test_chase_stays_this_side_of_a_wall_and_eases_out_after_it():
    cameras = chaser(WALLED)

    assert -0.39 < cameras.update(level((0, 0, 1)), DRONE, 0.01).position[0] < -0.3
    lengths = [5 - cameras.update(level((5, 0, 1)), DRONE, 0.01).position[0] for _ in range(300)]

    assert lengths == sorted(lengths)
    assert lengths[0] < 0.42
    assert lengths[-1] == pytest.approx(-chaser().update(level((0, 0, 1)), DRONE, 0.01).position[0], rel=0.01)


def test_chase_turns_the_short_way_and_alike_at_any_frame_rate():
    def turned(frames):
        cameras = chaser()
        cameras.update(level((0, 0, 5), 3.0), DRONE, 0)
        return [bearing(cameras.update(level((0, 0, 5), -2.5), DRONE, 0.2 / frames)) for _ in range(frames)][-1]

    assert -math.pi < turned(6) < -2.6
    assert turned(6) == pytest.approx(turned(48))


def test_chase_holds_its_heading_through_a_flip():
    cameras = chaser()
    for angle in np.linspace(0, math.tau, 61):
        flipping = Pose(np.array([0, 0, 5.0]), np.array([0, math.sin(angle / 2), 0, math.cos(angle / 2)]))
        assert bearing(cameras.update(flipping, DRONE, 0.01)) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("forget", ["snap", "switch"])
def test_chase_does_not_swing_in_from_a_stale_heading(forget):
    cameras = chaser()
    cameras.update(level((0, 0, 5)), DRONE, 0.01)
    if forget == "snap":
        cameras.snap()
    else:
        cameras.mode = CameraMode.FPV
        cameras.update(level((0, 0, 5)), DRONE, BLEND_SECONDS)
        cameras.mode = CameraMode.CHASE

    assert bearing(cameras.update(level((9, 9, 1), 2.0), DRONE, BLEND_SECONDS)) == pytest.approx(2.0)


def test_each_mode_keeps_its_own_field_of_view_within_limits():
    cameras = CameraManager(build_course(None))
    cameras.fov_degrees = 400
    cameras.next_mode()
    assert cameras.fov_degrees < MAX_FOV_DEGREES

    cameras.mode = CameraMode.FPV
    assert cameras.update(level((0, 0, 1)), DRONE, 0.01).fov_degrees == MAX_FOV_DEGREES


def test_chase_drops_back_as_the_drone_leans_into_speed():
    def offset(degrees):
        half = math.radians(degrees) / 2
        pose = Pose(np.array([0, 0, 5.0]), np.array([0, math.sin(half), 0, math.cos(half)]))
        x, _, z = chaser().update(pose, DRONE, 0).position - pose.position
        return -x, z / -x

    behind, slopes = zip(*map(offset, range(-50, 71, 10)), strict=True)

    assert (np.diff(behind) > 0).all()
    assert (np.diff(slopes) < 0).all()


def test_a_whoop_fills_as_much_of_the_chase_picture_as_a_racer():
    def apparent(drone):
        return span_of(drone) / math.dist(chaser().update(level((0, 0, 1)), drone, 0).position, (0, 0, 1))

    assert apparent(load_drone("whoop-65")) == pytest.approx(apparent(DRONE))


def test_the_pilot_stands_still_and_looks_at_the_drone_up_to_a_limit():
    cameras = CameraManager(build_course(None))
    cameras.mode = CameraMode.SIGHT
    near, far, overhead = (cameras.update(level(at), DRONE, 5) for at in ((0, 1, 1), (60, 20, 9), (-3, 0.01, 50)))

    assert near.position == pytest.approx((-3, 0, 1.7)) == far.position
    assert far.axes[:, 0] * math.hypot(63, 20, 7.3) == pytest.approx((63, 20, 7.3))
    assert far.fov_degrees < near.fov_degrees
    assert math.degrees(math.asin(overhead.axes[2, 0])) == pytest.approx(80)


@pytest.mark.parametrize("name", ["split-s", "hall-lounge", "forest-thicket"])
def test_trackside_keeps_the_route_in_sight_without_restless_cuts(name):
    track = load_track(name)
    course, drone = build_course(track), load_drone(track.drone)
    cameras, step = CameraManager(course), 0.5 * span_of(drone)  # Half a span a frame is 10 m/s for a racer.
    cameras.mode = CameraMode.TRACKSIDE
    legs = [np.linspace(a.aim, b.aim, int(math.dist(a.aim, b.aim) / step) + 1) for a, b in pairwise(course.route)]
    path = np.concatenate(legs)
    path = path[course.solids.clearance(path, 1) > 0.05]

    spots = np.array([cameras.update(level(point), drone, 1 / 60).position for point in path])

    seen = [course.solids.sphere_cast(spot, point, 0.001) > 0.99 for spot, point in zip(spots, path, strict=True)]
    cuts = np.flatnonzero(np.diff(spots, axis=0).any(axis=1))
    assert np.mean(seen) > 0.75
    assert course.solids.clearance(spots).min() > 0
    assert len(cuts) >= 2
    assert np.diff(cuts).min() >= 0.6 * 60 - 1


def test_trackside_follows_a_drone_where_there_is_no_route():
    cameras = CameraManager(build_course(None))
    cameras.mode = CameraMode.TRACKSIDE

    gaps = [
        math.dist(cameras.update(level((x, 0, 2)), DRONE, 0.02).position, (x, 0, 2)) for x in np.arange(0, 300, 0.3)
    ]

    assert max(gaps) < 30


@pytest.mark.parametrize("mode", STEERED_MODES)
@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.builds(Steering, *[st.sampled_from((-1.0, 0.0, 1.0))] * 4, wheel=st.integers(-9, 9)), max_size=8))
def test_no_steering_takes_a_camera_into_a_solid_or_past_its_pitch_limits(mode, steerings):
    course = build_course(Track(objects=(Placed(kind=Kind.BOX, position=(1.5, 0, 2), size=(2, 4, 4)),)))
    cameras = CameraManager(course)
    cameras.mode = mode
    limits = cameras.cameras[mode].pitch_limits
    for steering in steerings:
        for _ in range(10):
            cameras.steer(steering, 0.1)
            view = cameras.update(level((0, 0, 0.5)), DRONE, 0.1)
            assert course.solids.clearance(view.position)[0] > 0
            assert limits.lowest - 1e-6 <= math.degrees(math.asin(view.axes[2, 0])) <= limits.highest + 1e-6
