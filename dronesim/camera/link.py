"""The radio link that carries the FPV picture to the pilot's goggles."""

import math

import numpy as np

from dronesim.camera.ground import height_at
from dronesim.camera.view import Floats
from dronesim.course.course import Course

PILOT_BEHIND, PILOT_HEIGHT = 3.0, 1.7  # From the start pad.
# Decibels above the level at the transmitter's stated range, where the picture is poor but can be flown.
CLEAN_DB, LOST_DB = 8.0, -4.0
# Guesses, between foliage and masonry at 5.8 GHz. Beyond the cap, what arrives has gone around.
SURFACE_DB, DB_A_METRE, MOST_BLOCKED_DB = 3.0, 1.5, 24.0
PROBE_INTERVAL, FADE_LAG = 0.1, 0.15  # Seconds.
_STEP = 0.25
_DEPTHS = _STEP * np.arange(1, (MOST_BLOCKED_DB - SURFACE_DB) / DB_A_METRE / _STEP + 1)
_RAY_RADIUS, _LOWEST = 0.003, 0.2  # A ray that skims the ground takes many steps.


class VideoLink:
    def __init__(self, course: Course) -> None:
        self._solids = course.solids
        self.pilot = pilot_spot(course)
        self._signal: float | None = None
        self._blocked_db = self._since_probe = 0.0

    def snap(self) -> None:
        self._signal = None

    def update(self, position: Floats, range_m: float, seconds: float) -> float:
        """1 for a clean picture, down to 0 for none."""
        self._since_probe += seconds
        if self._signal is None or self._since_probe >= PROBE_INTERVAL:
            self._blocked_db, self._since_probe = self._obstruction_db(position), 0.0
        margin = 20 * math.log10(range_m / max(math.dist(position, self.pilot), 0.1)) - self._blocked_db
        wanted = min(max((margin - LOST_DB) / (CLEAN_DB - LOST_DB), 0.0), 1.0)
        left = 0.0 if self._signal is None else (self._signal - wanted) * math.exp(-seconds / FADE_LAG)
        self._signal = wanted if abs(left) < 0.002 else wanted + left
        return self._signal

    def _obstruction_db(self, position: Floats) -> float:
        ground = height_at(self._solids.terrain, float(position[0]), float(position[1]))
        end = np.array([position[0], position[1], max(position[2], ground + _LOWEST)])
        length, done, loss = math.dist(self.pilot, end), 0.0, 0.0
        along = (end - self.pilot) / max(length, 1e-9)
        while done < length and loss < MOST_BLOCKED_DB:
            share = self._solids.free_share(self.pilot + done * along, end, _RAY_RADIUS)
            if share >= 1:
                break
            done += share * (length - done)
            depths = done + _DEPTHS
            outside = self._solids.clearance(self.pilot + depths[:, None] * along, _STEP) > _RAY_RADIUS
            steps = int(np.append(outside | (depths >= length), True).argmax())
            loss += SURFACE_DB + DB_A_METRE * _STEP * steps
            done += _STEP * (steps + 1)
        return min(loss, MOST_BLOCKED_DB)


def pilot_spot(course: Course) -> Floats:
    """Behind the pad, or as near to that as a wall allows."""
    start = course.track.start
    yaw, pad = math.radians(start.yaw), np.add(course.pad, (0, 0, 0.3))
    step = np.array([-PILOT_BEHIND * math.cos(yaw), -PILOT_BEHIND * math.sin(yaw), PILOT_HEIGHT - 0.3])
    step[2] += max(height_at(course.terrain, *(pad + step)[:2]) - height_at(course.terrain, *pad[:2]), 0.0)  # Uphill.
    roomy = course.solids.clearance(pad, 1.0)[0] > 0.15
    return np.asarray(pad + (course.solids.free_share(pad, pad + step, 0.15) * step if roomy else 0))
