"""Tricks from scripted flights, from paths given by geometry alone, and what they score."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from dronesim import load_drone, load_track
from dronesim.course.course import build_course
from dronesim.physics.reading import Reading
from dronesim.rules.freestyle.recogniser import TrickRecogniser
from dronesim.rules.freestyle.scoring import POINTS, FreestyleScore
from dronesim.rules.freestyle.tricks import Trick, TrickKind
from tools.check_tricks import FALSE_IN_A_RACE, hovered, raced
from tools.trick_flights import SCRIPTED, fly_trick

K = TrickKind


@pytest.mark.parametrize("kind", SCRIPTED)
@pytest.mark.parametrize(("drone", "pace", "wander"), [("freestyle-5", 0.8, 1.0), ("whoop-65", 1.2, 0.5)])
def test_a_scripted_trick_is_named_as_that_alone(kind, drone, pace, wander):
    assert fly_trick(kind, load_drone(drone), pace, wander, seed=3) == [kind]


def test_racing_and_hovering_give_no_flip_roll_or_loop():
    found = raced(load_track("split-s"), load_drone("racer-5"), laps=1)
    assert (found[K.GAP], FALSE_IN_A_RACE & set(found)) == (7, set())  # The course has seven gates.
    assert hovered(load_drone("racer-5"), "flat", "acro", 8) == []


def traced(turns, *, tilt=0.0, heading=0.0, velocity=lambda time: (0, 0, 0), touch_at=None):
    """The tricks in a flight that turns at each (roll, pitch, yaw) in deg/s for so many seconds, with no physics."""
    recogniser, found, tick = TrickRecogniser(build_course(None), 0.15), [], 0
    facing, position = Rotation.from_euler("z", heading, degrees=True), np.array([0.0, 0.0, 200.0])
    attitude = facing * Rotation.from_euler("y", tilt, degrees=True)
    for *rates, seconds in ((0, 0, 0, 0.2), *turns, (0, 0, 0, 1.5)):
        steps = max(round(100 * seconds), 1)
        spin = np.radians(rates) * seconds * 100 / steps
        for _ in range(steps):
            moving = facing.apply(velocity(tick / 1000 - 0.2))
            attitude, position, tick = attitude * Rotation.from_rotvec(spin / 100), position + moving / 100, tick + 10
            motion = (tuple(part.tolist()) for part in (position, attitude.as_quat(), moving, spin))
            found += recogniser.observe(Reading(*motion, [], 0, 0, 0, [], True, tick == touch_at, tick))
    return [trick.kind for trick in found]


SPINS = {K.RIGHT_ROLL: (1, 0), K.LEFT_ROLL: (-1, 0), K.FRONT_FLIP: (0, 1), K.BACK_FLIP: (0, -1)}


@given(
    st.sampled_from(list(SPINS)),
    st.floats(200, 1500),
    st.floats(0, 55),
    st.floats(0, 360),
    st.floats(-0.1, 0.1),
    st.integers(1, 2),
)
def test_flips_and_rolls_are_named_at_any_rate_tilt_and_heading(kind, rate, tilt, heading, crooked, count):
    roll, pitch = SPINS[kind]
    turn = (rate * (roll + crooked * pitch), rate * (pitch + crooked * roll), 0, count * 360 / rate)
    assert traced([turn], tilt=tilt, heading=heading, velocity=lambda _: (8, 0, 0)) == count * [kind]


@pytest.mark.parametrize(
    "turns",
    [
        [(400, 0, 0, 0.45), (-400, 0, 0, 0.45)],  # Over, and back the same way.
        [(0, 300, 0, 0.4), (0, -300, 0, 0.4)],  # A look straight down.
        [(350, 0, 0, 0.3), (0, -300, 0, 1.2), (-350, 0, 0, 0.3)],  # A whole turn, pulled round on a knife edge.
        [(0, 0, 300, 0.7), (0, 0, -300, 0.7)],  # A look behind.
    ],
)
def test_what_only_looks_like_a_trick_is_none(turns):
    assert traced(turns) == []


@pytest.mark.parametrize(("sink", "tricks"), [(9.8, [K.RIGHT_ROLL]), (40, [])])
def test_a_roll_that_wanders_counts_in_free_fall_but_not_as_a_racers_turn_under_power(sink, tricks):
    turns = [(400, 0, 250, 0.3), (400, 0, 0, 0.3), (400, 0, 250, 0.3)]
    assert traced(turns, velocity=lambda time: (25, 0, -sink * min(time, 1))) == tricks


def test_a_roll_about_the_axis_of_a_tilted_camera_is_a_roll():
    assert traced([(500 * math.cos(0.6), 0, 500 * math.sin(0.6), 0.72)], tilt=34) == [K.RIGHT_ROLL]


def test_a_touch_spoils_a_roll():
    assert traced([(600, 0, 0, 0.6)], touch_at=400) == []


@pytest.mark.parametrize(("radius", "seconds"), [(1, 1.4), (4, 2.2), (12, 4)])
@pytest.mark.parametrize(("way", "kind"), [(-1, K.POWER_LOOP), (1, K.MATTY_FLIP)])
def test_a_circle_in_the_upright_plane_is_a_loop_at_any_size(radius, seconds, way, kind):
    def velocity(time):
        angle, speed = math.tau * min(max(time / seconds, 0), 1), math.tau * radius / seconds
        return speed * math.cos(angle), 0, -way * speed * math.sin(angle)

    assert traced([(0, way * 360 / seconds, 0, seconds)], heading=70, velocity=velocity) == [kind]


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize(("slip", "tricks"), [(0, []), (90, [K.ORBIT]), (65, [K.ORBIT]), (-90, [])])
def test_a_level_circle_is_an_orbit_only_with_the_nose_inside_and_never_a_yaw_spin(way, slip, tricks):
    def velocity(time):
        angle = way * math.radians(120 * min(max(time, 0), 3) - slip)
        return 6 * math.cos(angle), 6 * math.sin(angle), 0

    assert traced([(0, 0, way * 120, 3)], velocity=velocity) == tricks


def test_yaw_spins_are_counted_on_the_move():
    assert traced([(0, 0, 500, 720 / 500)], tilt=30, velocity=lambda _: (10, 0, 0)) == 2 * [K.YAW_SPIN]


def scored(*combos):
    score = FreestyleScore()
    for combo in combos:
        for kind in combo:
            score = score.with_trick(Trick(kind, 0.0))
        score = score.with_combo_banked()
    return score.total


def test_variety_beats_repetition_and_a_combo_beats_the_same_tricks_apart():
    assert scored(200 * [K.MATTY_FLIP]) <= 2 * POINTS[K.MATTY_FLIP]
    assert scored([K.LEFT_ROLL], [K.BACK_FLIP], [K.YAW_SPIN]) == 280 > scored(*200 * [[K.LEFT_ROLL]])
    assert scored([K.LEFT_ROLL, K.BACK_FLIP, K.YAW_SPIN]) == 3 * 280
    assert scored([K.LEFT_ROLL, K.RIGHT_ROLL]) == 200
