"""The parts of obstacles that are flown through."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dronesim.course.convex import rotation_matrix
from dronesim.course.objects import Kind, Placed, Side
from dronesim.maths import Vector, matmul, transformed

PANEL_WIDTH = 0.305  # A MultiGP gate's, on an opening of 1.524 m; smaller gates have panels in proportion.
BUILT_IN_PITCH = {Kind.DIVE_GATE: 60.0, Kind.LAUNCH_GATE: -90.0}  # Degrees, nose down.


@dataclass(frozen=True, eq=False)
class Opening:
    id: str
    centre: NDArray[np.float64]
    axes: NDArray[np.float64]  # Columns: the way it is flown, its left, its up.
    width: float
    height: float
    kind: Kind = Kind.GATE
    aim_offset: Vector = (0.0, 0.0, 0.0)  # In the world, from the centre to where a pilot would go through.

    @property
    def normal(self) -> NDArray[np.float64]:
        return self.axes[:, 0]

    @property
    def aim(self) -> NDArray[np.float64]:
        return np.asarray(self.centre + self.aim_offset)

    @property
    def round(self) -> bool:
        return self.kind is Kind.HOOP

    def reversed(self) -> "Opening":
        return replace(self, axes=self.axes * (-1, -1, 1))

    def holds(self, left: float, up: float) -> bool:
        """Whether a point in its plane is within it."""
        across, along = abs(2 * left / self.width), abs(2 * up / self.height)
        return bool((math.hypot(across, along) if self.round else max(across, along)) <= 1)

    def crossing(self, start: ArrayLike, end: ArrayLike) -> tuple[float, bool] | None:
        """How far along a segment, 0..1, it goes through, and whether forwards.

        A point in the plane counts as past it, so a path that is cut there crosses once.
        """
        before, after = transformed(self.axes.T, np.array([start, end]) - self.centre)
        if (before[0] < 0) == (after[0] < 0):
            return None
        share = float(before[0] / (before[0] - after[0]))
        _, left, up = before + share * (after - before)
        return (share, bool(before[0] < 0)) if self.holds(left, up) else None


def panel_width(placed: Placed) -> float:
    return placed.frame or min(PANEL_WIDTH, 0.2 * min(placed.dimensions[:2]))


def tube_width(hoop: Placed) -> float:
    return hoop.frame or min(0.12, 0.07 * hoop.dimensions[0])


def rung_heights(placed: Placed) -> list[float]:
    """The heights of a ladder's openings above its lowest."""
    return [level * (placed.dimensions[1] + panel_width(placed)) for level in range(placed.levels)]


def openings_of(placed: Placed) -> list[Opening]:
    """An object's openings, in the order of `Placed.opening_ids`."""
    if not placed.opening_ids:
        return []
    axes = frame = rotation_matrix(placed.rotation)
    if placed.kind in BUILT_IN_PITCH:
        axes = matmul(frame, rotation_matrix((0, BUILT_IN_PITCH[placed.kind], 0)))
    openings = []
    for name, (centre, width, height, aim) in zip(placed.opening_ids, _windows(placed), strict=True):
        offset, aim_offset = transformed(frame, (centre, aim))
        where = placed.position + offset
        openings.append(Opening(name, where, axes, width, height, placed.kind, tuple(aim_offset.tolist())))
    return openings


def _windows(placed: Placed) -> list[tuple[Vector, float, float, Vector]]:
    """Centre, width, height and aim, in the object's frame. Beside a flag and over a hurdle there is room to spare."""
    first, second, middle = placed.dimensions[0], placed.dimensions[:2][-1], (0.0, 0.0, 0.0)
    match placed.kind:
        case Kind.FLAG:
            side = 1 if placed.side is Side.LEFT else -1
            return [((0, side * 1.5 * first, first), 3 * first, 2 * first, (0, -side * first, -0.4 * first))]
        case Kind.HURDLE:
            return [((0, 0, 2.5 * second), first, 3 * second, (0, 0, -0.8 * second))]
        case Kind.LADDER:
            return [((0, 0, z), first, second, middle) for z in rung_heights(placed)]
        case _:
            return [(middle, first, second, middle)]
