"""Checks on where and how a caller puts a drone."""

import numpy as np
from numpy.typing import ArrayLike

from dronesim.physics.state import Floats

MAX_COORDINATE = 1e6
MAX_SPEED = 1000.0
MAX_SPIN = 1000.0


def checked_placing(
    position: ArrayLike, velocity: ArrayLike, attitude: ArrayLike, body_rates: ArrayLike
) -> tuple[Floats, Floats, Floats, Floats]:
    """The four as arrays, with the attitude brought to unit length."""
    turn = _checked("attitude", attitude, 4, MAX_COORDINATE)
    length = np.linalg.norm(turn)
    if length < 1e-6:
        raise ValueError("attitude must be a quaternion x, y, z, w that is not zero")
    return (
        _checked("position", position, 3, MAX_COORDINATE),
        _checked("velocity", velocity, 3, MAX_SPEED),
        turn / length,
        _checked("body_rates", body_rates, 3, MAX_SPIN),
    )


def _checked(name: str, value: ArrayLike, width: int, limit: float) -> Floats:
    numbers = np.array(value, np.float64)
    if numbers.shape != (width,):
        raise ValueError(f"{name} must be {width} numbers; its shape is {numbers.shape}")
    if not (np.abs(numbers) <= limit).all():
        raise ValueError(f"{name} must be finite and within {limit:g} of zero; it is {numbers}")
    return numbers
