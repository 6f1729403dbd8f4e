import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronesim.camera.manager import MAX_FOV_DEGREES, CameraManager, CameraMode
from dronesim.course.course import build_course
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Track
from dronesim.garage.files import load_drone
from dronesim.physics.state import Pose, heading_attitude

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
        cameras.next_mode()
        cameras.update(level((0, 0, 5)), DRONE, 0.01)
        cameras.next_mode()

    assert bearing(cameras.update(level((9, 9, 1), 2.0), DRONE, 0.01)) == pytest.approx(2.0)


def test_each_mode_keeps_its_own_field_of_view_within_limits():
    cameras = CameraManager(build_course(None))
    cameras.fov_degrees = 400
    cameras.next_mode()
    assert cameras.fov_degrees < MAX_FOV_DEGREES

    cameras.next_mode()
    assert cameras.update(level((0, 0, 1)), DRONE, 0.01).fov_degrees == MAX_FOV_DEGREES
