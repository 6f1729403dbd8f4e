import math
from dataclasses import dataclass, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from dronesim.camera.director import SHOTS, Director
from dronesim.camera.manager import BLEND_SECONDS, CameraManager, CameraMode
from dronesim.course.course import build_course
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Track
from dronesim.garage.drone import Drone, Video
from dronesim.garage.files import load_drone
from dronesim.maths import attitude_of
from dronesim.physics.state import Pose, State

DRONE = load_drone("racer-5")
FRAME = 1 / 240
PILLARS = Track(
    objects=tuple(Placed(kind=Kind.BOX, position=(x, y, 2), size=(1, 1, 4)) for x in (-1, 1, 3, 5) for y in (-1, 1))
)
quick = settings(max_examples=40, deadline=None, derandomize=True)
attitudes = st.tuples(*[st.floats(-1, 1)] * 4).filter(lambda q: math.hypot(*q) > 0.1)
switches = st.lists(st.tuples(st.sampled_from(CameraMode), st.integers(0, 130)), min_size=1, max_size=5)


@dataclass
class Standing:
    drone: Drone
    state: State

    @property
    def pose(self):
        return self.state


def standing(position=(4, 0, 3), attitude=(0, 0, 0, 1), hovers=0.0, damage=0.0, drone=DRONE):
    turned, still = np.divide(attitude, math.hypot(*attitude)), np.zeros(3)
    rotors, lost = np.full(4, hovers * drone.hover_speed), np.array([damage, 0, 0, 0])
    return Standing(drone, State(np.array(position, float), turned, still, still, rotors, 24, 0, 0, lost, 1, 0, 0))


def watching(target, track=None):
    cameras = CameraManager(build_course(track), target)
    cameras.follow(0)
    return cameras


def degrees_between(one, other):
    return math.degrees(2 * math.asin(min(np.linalg.norm(one.axes - other.axes) / math.sqrt(8), 1)))


@given(attitudes)
def test_axes_give_back_their_attitude(attitude):
    pose = standing(attitude=attitude).pose

    assert Pose(pose.position, attitude_of(pose.axes)).axes == pytest.approx(pose.axes, abs=1e-9)


@quick
@given(attitudes, switches)
def test_switching_at_any_moment_never_makes_the_view_jump(attitude, switches):
    cameras = watching(standing(attitude=attitude))
    before = cameras.follow(0)
    for mode, frames in switches:
        cameras.mode = mode
        for _ in range(frames):
            view = cameras.follow(FRAME)
            # A smoothstep's steepest frame is 1.4% of the way; the cameras are up to 8 m and half a turn apart.
            assert math.dist(view.position, before.position) < 0.6
            assert degrees_between(view, before) < 8
            assert abs(view.fov_degrees - before.fov_degrees) < 4
            assert sum(cameras.weights.values()) == pytest.approx(1)
            before = view


@quick
@given(attitudes, st.floats(0.15, 3), switches)
def test_a_blend_is_never_inside_a_solid(attitude, height, switches):
    cameras, solids = watching(standing((4, 0, height), attitude), PILLARS), build_course(PILLARS).solids
    for mode, frames in switches:
        cameras.mode = mode
        for _ in range(frames // 4):
            assert solids.clearance(cameras.follow(4 * FRAME).position)[0] > 0


def test_a_blend_is_even_half_way_and_leaves_one_mode():
    cameras = watching(standing())
    cameras.mode = CameraMode.CHASE

    half = cameras.follow(BLEND_SECONDS / 2)
    assert cameras.weights == pytest.approx({CameraMode.FPV: 0.5, CameraMode.CHASE: 0.5})
    assert half.fov_degrees == pytest.approx((DRONE.video.fov_degrees + 90) / 2)
    assert not half.hides_target
    cameras.follow(BLEND_SECONDS / 2)
    assert cameras.weights == {CameraMode.CHASE: 1}


def test_the_target_can_be_any_drone():
    cameras = watching(standing())
    cameras.watch(standing((50, 60, 7), drone=load_drone("whoop-65")))

    assert math.dist(cameras.follow(FRAME).position, (50, 60, 7)) < 0.05
    assert cameras.sweep is None


@pytest.mark.parametrize(("zoom", "seconds"), [(0.8, 0.2), (0.55, 0.35)])
def test_zoom_is_a_smoothstep_with_the_cameras_own_figures(zoom, seconds):
    cameras = watching(standing(drone=structs.replace(DRONE, video=Video(100, zoom, seconds))))
    cameras.zoom.held = True

    fovs = [cameras.follow(seconds / 4).fov_degrees for _ in range(5)]

    assert fovs == pytest.approx([100 - 100 * (1 - zoom) * depth for depth in (5 / 32, 1 / 2, 27 / 32, 1, 1)])


@quick
@given(st.lists(st.tuples(st.booleans(), st.floats(0, 0.1)), max_size=30))
def test_zoom_reverses_without_a_jump(frames):
    cameras, wide = watching(standing()), DRONE.video.fov_degrees
    before = wide
    for cameras.zoom.held, seconds in frames:
        fov = cameras.follow(seconds).fov_degrees
        assert abs(fov - before) <= 1.5 * 0.2 * wide * seconds / 0.2 + 1e-9  # A smoothstep's slope is 1.5 at most.
        assert 0.8 * wide - 1e-9 <= fov <= wide
        before = fov


def shaking(*, zoomed=False, share=1.0, hit=0.0, mode=CameraMode.FPV, **state):
    still, cameras = watching(standing()), watching(standing(**state))
    for each in (still, cameras):
        each.cut(mode)
    cameras.zoom.held, cameras.shake_share = zoomed, share
    cameras.follow(1)
    cameras.shake.hit(hit)
    return [degrees_between(cameras.follow(FRAME), still.follow(FRAME)) for _ in range(240)]


def test_shake_is_slight_and_follows_rotors_and_damage():
    stopped, hover, full = (max(shaking(hovers=hovers)) for hovers in (0, 1, 3))

    assert stopped == 0 < hover < full < 0.1
    assert 2 * full < max(shaking(hovers=3, damage=0.2)) < 0.6
    assert max(shaking(hovers=3, share=0)) == max(shaking(hovers=3, hit=9, mode=CameraMode.SIGHT)) == 0


def test_zoom_cuts_shake_to_a_quarter():
    assert max(shaking(hovers=2, zoomed=True)) == pytest.approx(max(shaking(hovers=2)) / 4, rel=1e-3)


def test_an_impact_jolts_and_dies_away():
    jolts = shaking(hit=10)

    assert 0.5 < max(jolts) < 2.6
    assert max(jolts[-40:]) < 0.01


def test_there_is_no_sweep_to_blur_while_paused_or_after_a_respawn():
    target = standing(hovers=2)
    cameras = watching(target)
    flying = cameras.follow(FRAME)
    assert cameras.sweep

    assert degrees_between(cameras.follow(FRAME, paused=True), flying) == 0
    assert cameras.sweep is None
    target.state = replace(target.state, position=np.array([30, 0, 1.0]))
    cameras.follow(FRAME)
    assert cameras.sweep is None


def test_the_director_cuts_on_a_gate_or_else_soon_after():
    cameras = watching(standing())
    director = Director(cameras)
    director.advance(1, through_gate=True)
    director.advance(SHOTS[0][1], through_gate=False)
    assert cameras.mode is SHOTS[0][0]

    director.advance(FRAME, through_gate=True)
    assert cameras.weights == {SHOTS[1][0]: 1}
    director.advance(20, through_gate=False)
    assert cameras.mode is SHOTS[2][0]
