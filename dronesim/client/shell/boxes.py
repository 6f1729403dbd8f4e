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
    if bounds.holds(wanted) and not any(map(wanted.overlaps, taken)):
        return wanted
    x, y, width, height = wanted
    if width > bounds.width + SLACK or height > bounds.height + SLACK:
        return None
    best, least = None, math.inf
    # The nearest place is the wanted one, or touches a box's edge, along each axis.
    lefts = {x, *(box.right for box in taken), *(box.x - width for box in taken)}
    for left in sorted({min(max(each, bounds.x), bounds.right - width) for each in lefts}, key=lambda at: abs(at - x)):
        if (aside := sideways_cost * abs(left - x)) >= least:
            break
        column = [box for box in taken if box.overlaps(ScreenBox(left, bounds.y, width, bounds.height))]
        for top in (y, *(box.bottom for box in column), *(box.y - height for box in column)):
            place = ScreenBox(left, min(max(top, bounds.y), bounds.bottom - height), width, height)
            if (cost := math.hypot(aside, place.y - y)) < least and not any(map(place.overlaps, column)):
                best, least = place, cost
    return best
