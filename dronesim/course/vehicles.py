"""A map's vehicles, which drive round a closed route for a freestyle pilot to chase.

Where one is depends on the time alone, so a replay or a rewind needs to store nothing about it.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta, Struct

from dronesim.course.convex import Pieces, place_pieces, rotation_matrix
from dronesim.course.objects import Name, Placed, Position
from dronesim.course.obstacles import pieces_of
from dronesim.course.solids import FAR, Bvh, build_tree, search
from dronesim.maths import Floats, unit

STEP = 0.25  # Metres between the rows of a timetable.
SWAY = 5.0  # Metres over which a drift builds up and dies away. A guess.
_NUDGE = 1e-4  # Metres, for the slope of the distance to a body.
_B_SPLINE = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6

Rate = Annotated[float, Meta(ge=0.1, le=100)]
Lean = Annotated[float, Meta(ge=-60, le=60)]


class VehiclePose(NamedTuple):
    position: Floats  # Of the body's origin, which is on the ground.
    axes: Floats  # Columns: its nose, its left and its up.
    velocity: Floats
    yaw_rate: float  # rad/s, anticlockwise.


class VehicleContact(NamedTuple):
    normal: Floats  # Out of the vehicle.
    depth: float  # How far the sphere must move along it to be clear.
    velocity: Floats  # Of the vehicle's surface there.
    point: Floats


class Vehicle(Struct, frozen=True, omit_defaults=True, dict=True):
    name: Name
    # The corners of a closed polygon. The vehicle drives the B-spline within it, which rounds them off.
    route: Annotated[tuple[Position, ...], Meta(min_length=3)]
    body: Annotated[tuple[Placed, ...], Meta(min_length=1)]  # With its nose towards +x, standing on z = 0.
    top_speed: Rate = 15.0
    grip: Rate = 6.0  # The most that it corners or brakes at, m/s².
    acceleration: Rate = 3.0
    drift: Lean = 0.0  # Degrees by which its nose points into a corner taken at full grip.
    bank: Lean = 0.0  # And by which it leans into one.

    @property
    def lap_seconds(self) -> float:
        return float(self._timetable[0][-1])

    def pose(self, seconds: float) -> VehiclePose:
        """Where it is at any time. It is at the start of its route at 0, and laps for ever."""
        times, rows = self._timetable
        seconds %= times[-1]
        n = min(int(times.searchsorted(seconds, "right")), len(times) - 1) - 1
        rates = (rows[n + 1] - rows[n]) / (times[n + 1] - times[n])
        row = rows[n] + (seconds - times[n]) * rates
        return VehiclePose(row[:3], rotation_matrix(row[3:]), rates[:3], math.radians(rates[5]))

    def pieces(self, seconds: float) -> Pieces:
        """Its body, where it is at that time."""
        pose, pieces = self.pose(seconds), self.parked.copy()
        pieces["position"] = pose.position + pieces["position"] @ pose.axes.T
        pieces["axes"] = pose.axes @ pieces["axes"]
        return pieces

    def contact(self, seconds: float, centre: Sequence[float], radius: float) -> VehicleContact | None:
        """How a sphere touches it at that time, if it does."""
        pose = self.pose(seconds)
        if math.dist(centre, pose.position) > self.reach + radius:
            return None
        local = (centre - pose.position) @ pose.axes
        if (depth := radius - self._distance(local)) <= 0:
            return None
        slope = np.array([self._distance(local + step) - self._distance(local - step) for step in _NUDGE * np.eye(3)])
        normal = pose.axes @ unit(slope) if slope.any() else pose.axes[:, 2]
        point = centre - (radius - depth) * normal
        swing = np.cross((0, 0, pose.yaw_rate), point - pose.position)
        return VehicleContact(normal, depth, pose.velocity + swing, point)

    @cached_property
    def parked(self) -> Pieces:
        """Its body in its own frame."""
        body = self.body
        return place_pieces(list(map(pieces_of, body)), [p.position for p in body], [p.rotation for p in body])

    @cached_property
    def reach(self) -> float:
        """The radius of a ball about its position that holds all of it."""
        pieces = self.parked
        return float((np.linalg.norm(pieces["position"], axis=1) + np.linalg.norm(pieces["half"], axis=1)).max())

    @cached_property
    def _tree(self) -> Bvh:
        return build_tree(self.parked[self.parked["solid"]])

    def _distance(self, local: Floats) -> float:
        x, y, z = local.tolist()
        return search(self._tree, x, y, z, 0.0, FAR, np.empty(1, np.int32))

    @cached_property
    def _timetable(self) -> tuple[Floats, Floats]:
        """The times of one lap, ends included, and at each its position, then its roll, pitch and yaw in degrees."""
        points, step = _smooth_loop(np.array(self.route, np.float64))
        ahead = np.roll(points, -1, axis=0) - np.roll(points, 1, axis=0)
        headings = np.arctan2(ahead[:, 1], ahead[:, 0])
        turns = (np.roll(headings, -1) - np.roll(headings, 1) + np.pi) % (2 * np.pi) - np.pi
        curvatures = turns / (2 * step)
        speeds = self._speeds(curvatures, step)
        loads = _blurred(speeds**2 * curvatures / self.grip, SWAY / step)
        pitches = -np.degrees(np.arcsin(unit(ahead)[:, 2]))
        rows = np.column_stack([points, -self.bank * loads, pitches, np.degrees(headings) + self.drift * loads])
        rows = np.vstack([rows, rows[:1]])
        rows[:, 5] = np.unwrap(rows[:, 5], period=360)
        return np.append(0.0, np.cumsum(2 * step / (speeds + np.roll(speeds, -1)))), rows

    def _speeds(self, curvatures: Floats, step: float) -> Floats:
        """As fast as each corner allows, braking in time for the next and accelerating out of the last."""
        count = len(curvatures)
        squares = np.tile(np.minimum(self.grip / (np.abs(curvatures) + 1e-9), self.top_speed**2), 3)
        gained, shed = (2 * rate * step * np.arange(3 * count) for rate in (self.acceleration, self.grip))
        leaving = np.minimum.accumulate(squares - gained) + gained
        arriving = np.minimum.accumulate((squares + shed)[::-1])[::-1] - shed
        return np.asarray(np.sqrt(np.minimum(leaving, arriving)[count : 2 * count]))


def _smooth_loop(corners: Floats) -> tuple[Floats, float]:
    """Evenly spaced points on a closed cubic B-spline, and the distance between them."""
    spans = np.stack([np.roll(corners, 1 - n, axis=0) for n in range(4)], axis=1)
    curve = (np.vander(np.arange(256) / 256, 4, increasing=True) @ _B_SPLINE @ spans).reshape(-1, 3)
    curve = np.vstack([curve, curve[:1]])
    along = np.append(0.0, np.cumsum(np.linalg.norm(np.diff(curve, axis=0), axis=1)))
    even = np.linspace(0, along[-1], max(round(along[-1] / STEP), 8), endpoint=False)
    return np.column_stack([np.interp(even, along, column) for column in curve.T]), float(even[1])


def _blurred(loop: Floats, spread: float) -> Floats:
    """Values round a loop, under a Gaussian whose full width is about `spread` of them."""
    gains = np.exp(-0.5 * (np.pi * spread * np.fft.rfftfreq(len(loop))) ** 2)
    return np.fft.irfft(np.fft.rfft(loop) * gains, len(loop))
