"""The radio link that carries the FPV picture to the pilot's goggles."""

import math

import numpy as np

from dronesim.camera.ground import height_at
from dronesim.camera.obstruction import Obstruction, obstacle_name, obstruction_between
from dronesim.course.course import Course
from dronesim.maths import Floats

PILOT_BEHIND, PILOT_HEIGHT = 3.0, 1.7  # From the start pad.
# Decibels above the level at the transmitter's stated range, where the picture is poor but can be flown.
CLEAN_DB, LOST_DB = 8.0, -4.0
FLYABLE_SIGNAL = 0.8  # Judged by eye: any lower, and the blocks of digital video break up a thin hoop.
WEAK_SIGNAL = 0.5  # Under this the pilot is told the cause.
PROBE_INTERVAL, FADE_LAG = 0.1, 0.15  # Seconds.


class VideoLink:
    """The signal at the pilot, from the drone's distance and what is in the way."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self.pilot = pilot_spot(course)
        self.full_loss = False  # Whether the signal may fall under FLYABLE_SIGNAL.
        self.loss_cause = ""  # While the signal is weak: "out of range", or as in "blocked by a container".
        self._signal: float | None = None
        self._obstruction, self._since_probe = Obstruction(), 0.0

    def snap(self) -> None:
        self._signal, self.loss_cause = None, ""

    def update(self, position: Floats, range_m: float, seconds: float) -> float:
        """The signal: 1 for a clean picture, down to FLYABLE_SIGNAL, or with `full_loss` to 0 for none."""
        self._since_probe += seconds
        if self._signal is None or self._since_probe >= PROBE_INTERVAL:
            self._obstruction, self._since_probe = obstruction_between(self._course.solids, self.pilot, position), 0.0
        open_db = 20 * math.log10(range_m / max(math.dist(position, self.pilot), 0.1))
        wanted = min(max((open_db - self._obstruction.loss_db - LOST_DB) / (CLEAN_DB - LOST_DB), 0.0), 1.0)
        left = 0.0 if self._signal is None else (self._signal - wanted) * math.exp(-seconds / FADE_LAG)
        self._signal = wanted if abs(left) < 0.002 else wanted + left
        signal = self._signal if self.full_loss else 1 - (1 - FLYABLE_SIGNAL) * (1 - self._signal)
        if signal >= WEAK_SIGNAL:
            self.loss_cause = ""
        elif wanted < WEAK_SIGNAL and (self._since_probe == 0 or not self.loss_cause):  # Kept while it recovers.
            self.loss_cause = self._cause(open_db)
        return signal

    def _cause(self, open_db: float) -> str:
        """The cause of a weak picture: whichever takes more from a clean signal."""
        blocked = self._obstruction
        if blocked.thickest is None or blocked.loss_db < CLEAN_DB - open_db:
            return "out of range"
        return f"blocked by {obstacle_name(self._course, blocked.thickest)}"


def pilot_spot(course: Course) -> Floats:
    """Where the pilot stands: behind the pad, or as near to that as a wall allows."""
    start = course.track.start
    yaw, pad = math.radians(start.yaw), np.add(course.pad, (0, 0, 0.3))
    step = np.array([-PILOT_BEHIND * math.cos(yaw), -PILOT_BEHIND * math.sin(yaw), PILOT_HEIGHT - 0.3])
    step[2] += max(height_at(course.terrain, *(pad + step)[:2]) - height_at(course.terrain, *pad[:2]), 0.0)  # Uphill.
    roomy = course.solids.clearance(pad, 1.0)[0] > 0.15
    return np.asarray(pad + (course.solids.sphere_cast(pad, pad + step, 0.15) * step if roomy else 0))
