"""Upright boxes on the canvas, and the search for a place where one more overlaps none of them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

SLACK = 1e-6  # Boxes that only touch do not overlap, whatever the rounding.


class ScreenBox(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    def grown(self, by: float) -> "ScreenBox":
        return ScreenBox(self.x - by, self.y - by, self.width + 2 * by, self.height + 2 * by)

    def overlaps(self, other: "ScreenBox") -> bool:
        return (
            self.x + SLACK < other.x + other.width
            and other.x + SLACK < self.x + self.width
            and self.y + SLACK < other.y + other.height
            and other.y + SLACK < self.y + self.height
        )

    def holds(self, other: "ScreenBox") -> bool:
        return (
            self.x - SLACK <= other.x
            and other.right <= self.right + SLACK
            and self.y - SLACK <= other.y
            and other.bottom <= self.bottom + SLACK
        )


def nearest_free(
    wanted: ScreenBox, bounds: ScreenBox, taken: Sequence[ScreenBox], sideways_cost: float = 1.0
) -> ScreenBox | None:
    """The nearest place for a box that is within `bounds` and overlaps nothing `taken`; None if there is none.

    A move to the side counts `sideways_cost` times its length, so a high one stacks boxes in columns.
    """
    x, y, width, height = wanted
    # Every label of every frame comes here, so the boxes are taken apart once, into their edges.
    edges = [(left, top, left + across, top + down) for left, top, across, down in taken]
    if bounds.holds(wanted) and _is_clear(_column(edges, x, width), y, height):
        return wanted
    if width > bounds.width + SLACK or height > bounds.height + SLACK:
        return None
    best, least = None, math.inf
    leftmost, rightmost, highest, lowest = bounds.x, bounds.right - width, bounds.y, bounds.bottom - height
    # The nearest place is the wanted one, or touches a box's edge, along each axis.
    lefts = {x, *[edge[2] for edge in edges], *[edge[0] - width for edge in edges]}
    for aside, left in sorted([(abs(at - x), at) for at in {min(max(each, leftmost), rightmost) for each in lefts}]):
        if (aside := sideways_cost * aside) >= least:
            break
        column = _column(edges, left, width)
        for top in (y, *[bottom for _, bottom in column], *[top - height for top, _ in column]):
            inside = min(max(top, highest), lowest)
            if (cost := math.hypot(aside, inside - y)) < least and _is_clear(column, inside, height):
                best, least = ScreenBox(left, inside, width, height), cost
    return best


def _column(edges: list[tuple[float, float, float, float]], x: float, width: float) -> list[tuple[float, float]]:
    """The tops and bottoms of the boxes that reach into an upright strip."""
    start, end = x + SLACK, x + width - SLACK
    return [(top, bottom) for left, top, right, bottom in edges if left < end and start < right]


def _is_clear(column: list[tuple[float, float]], y: float, height: float) -> bool:
    start, end = y + SLACK, y + height - SLACK
    return not [top for top, bottom in column if top < end and start < bottom]
