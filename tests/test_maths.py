"""Quaternion maths, against SciPy's rotations."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.spatial.transform import Rotation

from dronesim import maths

# Half turns make each of the four components the largest in turn, and the other three zero.
ATTITUDES = [*np.eye(4), *Rotation.from_quat(np.random.default_rng(0).normal(size=(4, 4))).as_quat()]
each_attitude = pytest.mark.parametrize("attitude", ATTITUDES)


def angle_between(attitude, rotation):
    return (Rotation.from_quat(attitude) * rotation.inv()).magnitude()


@each_attitude
def test_vectors_turn_into_the_world_and_back(attitude):
    rotation, vector = Rotation.from_quat(attitude), (1.0, -2.0, 3.0)
    assert maths.rotated(attitude, *vector) == approx(rotation.apply(vector))
    assert maths.rotated_back(attitude, *vector) == approx(rotation.inv().apply(vector))


@each_attitude
def test_an_attitude_becomes_a_matrix_and_comes_back(attitude):
    axes = maths.axes_of(attitude)
    assert axes == approx(Rotation.from_quat(attitude).as_matrix())
    assert abs(maths.attitude_of(axes) @ attitude) == approx(1)


@each_attitude
def test_a_product_turns_by_the_second_and_then_the_first(attitude):
    expected = Rotation.from_quat(attitude) * Rotation.from_quat(ATTITUDES[-1])
    assert angle_between(maths.product(attitude, ATTITUDES[-1]), expected) < 1e-12


@pytest.mark.parametrize("rates", [(0.0, 0.0, 0.0), (3.0, -9.0, 2.0)])
def test_a_spin_is_about_the_axes_of_the_body(rates):
    expected = Rotation.from_quat(ATTITUDES[-1]) * Rotation.from_rotvec(0.4 * np.array(rates))
    assert angle_between(maths.spun(ATTITUDES[-1], np.array(rates), 0.4), expected) < 1e-12


@pytest.mark.parametrize("sign", [1, -1])
def test_halfway_is_on_the_short_way_round(sign):
    first, second = np.array(maths.heading_attitude(0.2)), sign * np.array(maths.heading_attitude(1.0))
    assert maths.nlerp(first, second, 0.5) == approx(maths.heading_attitude(0.6))


@pytest.mark.parametrize("pitch", [0, 40, 150])
def test_a_flip_changes_the_tilt_and_leaves_the_heading(pitch):
    attitude = Rotation.from_euler("ZY", (70, pitch), degrees=True).as_quat().tolist()
    assert (math.degrees(maths.heading_of(attitude)), maths.tilt_of(attitude)) == approx((70, pitch), abs=1e-6)


@given(st.floats(-1000, 1000))
def test_the_series_sine_and_cosine_are_the_library_s_to_the_last_bit_or_two(angle):
    assert maths.sin_cos(angle) == approx((math.sin(angle), math.cos(angle)), rel=0, abs=4e-16)
    assert np.array_equal(np.ravel(maths.sin_cos(np.array([angle]))), maths.sin_cos(angle))


def test_the_spelt_out_products_are_numpy_s():
    first, second = np.random.default_rng(0).normal(size=(2, 7, 3, 3))
    assert maths.matmul(first, second) == approx(first @ second, abs=1e-14)
    assert maths.transformed(first[0], second[0]) == approx(second[0] @ first[0].T, abs=1e-14)
