"""Cuts flat polygons into triangles by clipping ears. A plain fan would close the doorway in a wall's outline."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dronesim.course.triangles import cross, dot, minus, vector_at
from dronesim.flight.jit import kernel, stage
from dronesim.maths import Floats, Vector

_MOST_TESTS = 300_000_000  # Of a corner against an ear. After so many, the rest become fans.


def triangulated(vertices: Floats, faces: NDArray[Any]) -> NDArray[Any]:
    """Rows of three corners, for rows of any one length."""
    if faces.shape[1] == 3:
        return faces
    triangles = np.empty((len(faces) * (faces.shape[1] - 2), 3), np.int64)
    _clip_ears(np.array(vertices, np.float64, order="C"), np.array(faces, np.int64, order="C"), triangles)
    return triangles


@kernel
def _clip_ears(vertices: Floats, faces: NDArray[np.int64], triangles: NDArray[np.int64]) -> None:
    done = tests = 0
    for face in faces:
        first, normal = vector_at(vertices, face[0]), (0.0, 0.0, 0.0)
        for n in range(2, len(face)):
            turn = cross(minus(vector_at(vertices, face[n]), first), minus(vector_at(vertices, face[n - 1]), first))
            normal = minus(normal, turn)
        left, tip, tried = len(face), 0, 0
        while left > 2:
            tip %= left
            a, b, c = face[(tip + left - 1) % left], face[tip], face[(tip + 1) % left]
            tests += left
            if tried < left and tests < _MOST_TESTS and not _is_ear(vertices, face[:left], a, b, c, normal):
                tip, tried = tip + 1, tried + 1
                continue
            triangles[done, 0], triangles[done, 1], triangles[done, 2] = a, b, c
            for n in range(tip, left - 1):
                face[n] = face[n + 1]
            done, left, tried = done + 1, left - 1, 0


@stage
def _is_ear(vertices: Floats, face: NDArray[np.int64], i: int, j: int, k: int, normal: Vector) -> bool:
    a, b, c = vector_at(vertices, i), vector_at(vertices, j), vector_at(vertices, k)
    if _side(a, b, c, normal) < 0:
        return False
    for corner in face:
        p = vector_at(vertices, corner)
        if _side(a, b, p, normal) > 0 and _side(b, c, p, normal) > 0 and _side(c, a, p, normal) >= 0:
            return False
    return True


@stage
def _side(a: Vector, b: Vector, point: Vector, normal: Vector) -> float:
    return dot(cross(minus(b, a), minus(point, a)), normal)
