"""Another pilot's drone, shown a little in the past so that there is a snapshot on either side of the picture."""

import math
from collections import deque

import numpy as np

from dronesim.course.track import Start
from dronesim.flight.block import TICK, TICKS_PER_SECOND
from dronesim.garage.drone import Drone
from dronesim.maths import spun
from dronesim.net.client.smoothing import Smoothing
from dronesim.net.snapshots import CameraState, EntityState
from dronesim.physics.state import Pose, State

LONGEST_DELAY, LONGEST_GUESS = 1500, 250  # Ticks.
SLEW = 0.1  # The most by which its time runs fast or slow.
SLEW_EASE = 0.06  # s. A sudden change of that pace would be a sudden change of speed.
_NO_DAMAGE = np.zeros(4)


class RemoteDrone:
    """Another pilot's drone, drawn from snapshots. It has what a camera asks of a target: `drone`, `pose`, `state`."""

    def __init__(self, slot: int, name: str, member: int | None, drone: Drone, start: Pose, pad: Start) -> None:
        self.slot, self.name, self.member, self.drone = slot, name, member, drone
        self.pad = pad  # Its place on the grid.
        self.camera = CameraState(pitch=math.radians(drone.camera_tilt), fov=math.radians(drone.video.fov_degrees))
        self.present = True  # The server still flies it.
        self.tick = 0.0  # Of the picture, on the heat's clock.
        still = np.zeros(3)
        self._seen = deque(
            [EntityState(slot, 0, start.position, start.attitude, still, still, 0, False, True, False, 0)]
        )
        self._waits: deque[float] = deque(maxlen=60)  # How old the newest snapshot was when the next came.
        self._delay, self._slew, self._smoothing = 100.0, 0.0, Smoothing()
        self._state: State | None = None

    @property
    def visible(self) -> bool:
        return self.present and not self._seen[0].hidden

    @property
    def leaps(self) -> int:
        """A count that changes when the drone is put somewhere, as at a respawn."""
        return self._seen[0].leaps

    @property
    def pose(self) -> Pose:
        return self.state

    @property
    def state(self) -> State:
        """Its state as it is being shown. The battery is not sent, and reads full."""
        if self._state is None:
            first, second, share = self._around()
            pose = self._smoothing.applied(self._true_pose())
            rotors = np.full(4, first.rotor_speed + share * (second.rotor_speed - first.rotor_speed))
            velocity = first.velocity + share * (second.velocity - first.velocity)
            rates = first.body_rates + share * (second.body_rates - first.body_rates)
            rest = 4.2 * self.drone.battery.cells, 0.0, 0.0, _NO_DAMAGE, first.armed, first.touching, int(self.tick)
            self._state = State(pose.position, pose.attitude, velocity, rates, rotors, *rest)
        return self._state

    def see(self, entity: EntityState, now: float | None) -> None:
        """Take its state from a snapshot. `now` is the heat's tick, or None if the snapshot lay unread for a while."""
        newest = self._seen[-1]
        if entity.tick <= newest.tick:
            return
        if now is not None and newest.tick:
            self._waits.append(now - newest.tick)
            self._delay = min(max(self._waits) + 5, LONGEST_DELAY)
        guessed = self._true_pose() if self.tick > newest.tick and newest.tick else None
        self._seen.append(entity)
        if len(self._seen) > 200:
            self._seen.popleft()
        if guessed and entity.leaps == newest.leaps:
            self._smoothing.absorb(guessed, self._true_pose())
        self._state = None

    def advance(self, now: float, seconds: float) -> None:
        step = seconds * TICKS_PER_SECOND
        error = now - self._delay - self.tick - step
        self._slew += (min(max(error / TICKS_PER_SECOND, -SLEW), SLEW) - self._slew) * min(seconds / SLEW_EASE, 1.0)
        slewed = step * (1 + self._slew)
        self.tick = max(0.0, self.tick + (step + error if abs(error) > LONGEST_DELAY or not self.tick else slewed))
        while len(self._seen) > 1 and self._seen[1].tick <= self.tick:
            if self._seen.popleft().leaps != self._seen[0].leaps:
                self._smoothing.clear()
        self._smoothing.fade(seconds)
        self._state = None

    def _around(self) -> tuple[EntityState, EntityState, float]:
        """The states on either side of the picture, and the share between; one twice if it has nowhere to move."""
        first = self._seen[0]
        for second in self._seen:
            if second.tick > self.tick:
                if second is first or second.leaps != first.leaps:
                    break
                return first, second, (self.tick - first.tick) / (second.tick - first.tick)
            first = second
        return first, first, 0.0

    def _true_pose(self) -> Pose:
        first, second, share = self._around()
        since = max(self.tick - first.tick, 0.0) * TICK
        if second is first:
            since = min(since, LONGEST_GUESS * TICK)
            return Pose(first.position + since * first.velocity, spun(first.attitude, first.body_rates, since))
        # A cubic through both positions with both velocities, and each attitude carried on by its own rates.
        span, ease = (second.tick - first.tick) * TICK, share * share * (3 - 2 * share)
        bend = min(span, 2 * LONGEST_GUESS * TICK) * share * (1 - share)
        position = first.position + ease * (second.position - first.position)
        position += bend * ((1 - share) * first.velocity - share * second.velocity)
        early = Pose(position, spun(first.attitude, first.body_rates, since))
        return early.toward(Pose(position, spun(second.attitude, second.body_rates, since - span)), ease)
