"""Vector, quaternion and mask maths, and the array types that every package shares.

A quaternion is x, y, z, w, and an attitude is one that turns the body's frame into the world's. The order of each sum
here is part of the physics: another order rounds differently, and recorded flights would no longer repeat.

numpy's `@` and the C library's sines round differently from one processor or system to the next. Whatever a flight
depends on uses `matmul`, `transformed`, `sin_cos` and `angle_of` in their place, or is rounded by `as_single`.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Reals = NDArray[np.floating[Any]]  # Of either precision.
Mask = NDArray[np.bool_]
Vector = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]

# Pi over two in two parts, the first so short that its whole multiples are exact.
_QUARTER_TURN, _QUARTER_TURN_REST = 1.5707963267341256, 6.077100506506192e-11


def sin_cos(angle: Any) -> tuple[Any, Any]:
    """The sine and cosine of radians, or of an array of them, by their series. Kernels compile this too."""
    quarters = (angle * (2 / math.pi) + 0.5) // 1
    x = angle - quarters * _QUARTER_TURN - quarters * _QUARTER_TURN_REST
    sine = cosine = 1.0
    for n in range(18, 0, -2):
        sine, cosine = 1 - sine * x * x / (n * (n + 1)), 1 - cosine * x * x / (n * (n - 1))
    along, across = abs(quarters % 4 - 2) - 1, abs((quarters - 1) % 4 - 2) - 1  # The quarters' own cosine and sine.
    return x * sine * along + cosine * across, cosine * along - x * sine * across


def angle_of(y: float, x: float) -> float:
    """`math.atan2`, rounded to a nanoradian so that the libraries' last bits drop out."""
    return round(math.atan2(y, x), 9)


def as_single(values: ArrayLike) -> Floats:
    """The nearest float32 values. The last bits of float64 arithmetic then drop out, as they do in a block."""
    return np.asarray(values, np.float32).astype(np.float64)


def transformed(matrices: Floats, vectors: ArrayLike) -> Floats:
    """3 by 3 matrices times vectors. The axes before those broadcast."""
    terms = matrices * np.asarray(vectors, np.float64)[..., None, :]
    return np.asarray(terms[..., 0] + terms[..., 1] + terms[..., 2])


def matmul(first: Floats, second: Floats) -> Floats:
    """The product of 3 by 3 matrices. The axes before those broadcast."""
    return transformed(first[..., None, :, :], second.swapaxes(-1, -2)).swapaxes(-1, -2).copy()


def unit(vectors: Floats) -> Floats:
    """The vectors along the last axis, at a length of 1. One with no length stays so."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def rotated(turn: Quaternion, x: float, y: float, z: float) -> Vector:
    """A vector of the body's frame in the world's. Kernels compile this, so it keeps to plain arithmetic."""
    qx, qy, qz, qw = turn
    tx, ty, tz = 2 * (qy * z - qz * y), 2 * (qz * x - qx * z), 2 * (qx * y - qy * x)
    return x + qw * tx + qy * tz - qz * ty, y + qw * ty + qz * tx - qx * tz, z + qw * tz + qx * ty - qy * tx


def rotated_back(turn: Quaternion, x: float, y: float, z: float) -> Vector:
    """A vector of the world's frame in the body's. Kernels compile this too."""
    qx, qy, qz, qw = turn
    tx, ty, tz = 2 * (qz * y - qy * z), 2 * (qx * z - qz * x), 2 * (qy * x - qx * y)
    return x + qw * tx + qz * ty - qy * tz, y + qw * ty + qx * tz - qz * tx, z + qw * tz + qy * tx - qx * ty


def product(first: Floats, second: Floats) -> Floats:
    """The product of two quaternions: the turn `second`, and then `first`."""
    (a, b, c, d), (x, y, z, w) = first.tolist(), second.tolist()
    return np.array(
        [
            d * x + a * w + b * z - c * y,
            d * y + b * w + c * x - a * z,
            d * z + c * w + a * y - b * x,
            d * w - a * x - b * y - c * z,
        ]
    )


def spun(attitude: Floats, body_rates: Floats, seconds: float) -> Floats:
    """The attitude after turning at steady body rates."""
    x, y, z = body_rates.tolist()
    rate = math.hypot(x, y, z)
    scale = math.sin(rate * seconds / 2) / rate if rate else 0.0
    return product(attitude, np.array([x * scale, y * scale, z * scale, math.cos(rate * seconds / 2)]))


def nlerp(first: Floats, second: Floats, share: float) -> Floats:
    """The attitude a share of the way to another, the short way round. The pace is even only over a small turn."""
    (a, b, c, d), (x, y, z, w) = first.tolist(), second.tolist()
    rest, share = 1 - share, share if a * x + b * y + c * z + d * w >= 0 else -share
    x, y, z, w = rest * a + share * x, rest * b + share * y, rest * c + share * z, rest * d + share * w
    size = math.hypot(x, y, z, w)
    return np.array((x / size, y / size, z / size, w / size))


def axes_of(attitude: Floats) -> Floats:
    """The rotation matrix of an attitude. Its columns are the body's forward, left and up in the world."""
    x, y, z, w = attitude.tolist()
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
            [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
            [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
        ]
    )


def attitude_of(axes: Floats) -> Floats:
    """The quaternion of a rotation matrix."""
    (a, b, c), (d, e, f), (g, h, i) = axes.tolist()
    # Each row is the quaternion times one of its own components; the largest is the most exact.
    rows = (
        (1 + a - e - i, b + d, c + g, h - f),
        (b + d, 1 - a + e - i, f + h, c - g),
        (c + g, f + h, 1 - a - e + i, d - b),
        (h - f, c - g, d - b, 1 + a + e + i),
    )
    squares = rows[0][0], rows[1][1], rows[2][2], rows[3][3]
    row = np.array(rows[squares.index(max(squares))])
    return np.asarray(row / np.linalg.norm(row))


def heading_attitude(yaw: float) -> Quaternion:
    """The level attitude with the nose `yaw` radians anticlockwise from +x."""
    sine, cosine = sin_cos(yaw / 2)
    return 0.0, 0.0, sine, cosine


def heading_of(attitude: Sequence[float]) -> float:
    """The twist about the vertical, in radians. A flip leaves it alone, where the nose's bearing would jump."""
    _, _, z, w = attitude
    return 2 * math.atan2(z, w)


def tilt_of(attitude: Sequence[float]) -> float:
    """The angle from upright, in degrees."""
    x, y, _, _ = attitude
    return math.degrees(math.acos(max(-1.0, 1 - 2 * (x * x + y * y))))


def stretches(mask: Mask) -> list[tuple[int, int]]:
    """The start and end of each run of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
    return [(start, end) for start, end in edges.tolist()]


def first_to_last(mask: Mask) -> Mask:
    """True from a mask's first true value to its last."""
    return np.asarray(np.logical_or.accumulate(mask) & np.logical_or.accumulate(mask[::-1])[::-1])
