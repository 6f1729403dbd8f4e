"""Checks on where and how a caller puts a drone."""

import numpy as np
from numpy.typing import ArrayLike

from dronesim.maths import Floats

MAX_COORDINATE = 1e6
MAX_SPEED = 1000.0
MAX_SPIN = 1000.0


def checked_placing(
    position: ArrayLike, velocity: ArrayLike, attitude: ArrayLike, body_rates: ArrayLike, rows: int | None = None
) -> tuple[Floats, Floats, Floats, Floats]:
    """The four as arrays, with the attitude brought to unit length. Given `rows`, each may also be that many rows."""
    turn = _checked("attitude", attitude, 4, MAX_COORDINATE, rows)
    length = np.linalg.norm(turn, axis=-1, keepdims=True)
    if (length < 1e-6).any():
        raise ValueError("attitude must be a quaternion x, y, z, w that is not zero")
    return (
        _checked("position", position, 3, MAX_COORDINATE, rows),
        _checked("velocity", velocity, 3, MAX_SPEED, rows),
        turn / length,
        _checked("body_rates", body_rates, 3, MAX_SPIN, rows),
    )


def _checked(name: str, value: ArrayLike, width: int, limit: float, rows: int | None) -> Floats:
    numbers = np.array(value, np.float64)
    if numbers.shape not in ((width,), (rows, width)):
        either = "" if rows is None else f", or {rows} rows of them"
        raise ValueError(f"{name} must be {width} numbers{either}; its shape is {numbers.shape}")
    if not (np.abs(numbers) <= limit).all():
        raise ValueError(f"{name} must be finite and within {limit:g} of zero; it is {numbers}")
    return numbers
