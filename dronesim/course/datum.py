"""What a course's figures are measured from, and to, as on a club's set-up diagram."""

import math
from enum import StrEnum
from typing import NamedTuple

from dronesim.course.objects import ROUTE_KINDS, Kind, Placed
from dronesim.course.openings import half_depth, panel_width
from dronesim.course.track import Start, Track
from dronesim.storage.errors import InputError, quoted, suggest


class GatePoint(StrEnum):
    """The point of a gate that the tape goes to. Left and right are seen as the gate is flown forwards."""

    CENTRE = "centre"
    LEFT_LEG = "left-leg"
    RIGHT_LEG = "right-leg"

    @property
    def words(self) -> str:
        return self.replace("-", " ")


class Datum(NamedTuple):
    """How a set-up sheet measures."""

    origin: Start | Placed | None = None  # None is a corner of the ground that the course takes.
    anchor: GatePoint = GatePoint.CENTRE

    @property
    def point(self) -> tuple[float, float] | None:
        if isinstance(self.origin, Placed):
            return anchor_point(self.origin, self.anchor)
        return None if self.origin is None else self.origin.position[:2]


def origin_named(track: Track, name: str) -> Start | Placed:
    """An object by its id, or else the start by `pad`."""
    choices: dict[str, Start | Placed] = {"pad": track.start} | {each.id: each for each in track.objects if each.id}
    for known in (name, *(known for known in choices if known.casefold() == name.casefold())):
        if known in choices:
            return choices[known]
    raise InputError(track.name, f"there is no {quoted(name)} to measure from; {suggest(name, choices)}")


def anchor_point(placed: Placed, anchor: GatePoint) -> tuple[float, float]:
    """Where the tape meets an object, on the plan.

    A leg is the outer edge of a gate's side, at the way in. What has no two legs is measured at its position.
    """
    x, y, _ = placed.position
    if anchor is GatePoint.CENTRE or placed.kind not in ROUTE_KINDS - {Kind.FLAG, Kind.HOOP, Kind.WAYPOINT}:
        return x, y
    reach = placed.dimensions[0] / 2 + (0.0 if placed.kind is Kind.HURDLE else panel_width(placed))
    ahead, left, yaw = -half_depth(placed), reach if anchor is GatePoint.LEFT_LEG else -reach, placed.rotation[2]
    sin, cos = math.sin(math.radians(yaw)), math.cos(math.radians(yaw))
    return x + ahead * cos - left * sin, y + ahead * sin + left * cos
