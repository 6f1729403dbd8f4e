"""Steps flown about one point: hovering in it, landing on it, and circling it."""

import math

import numpy as np

from dronesim.maths import Floats
from dronesim.physics.events import Contact
from dronesim.rules.lessons.faults import Fault, FaultError
from dronesim.rules.lessons.lesson import Measure
from dronesim.rules.lessons.task import Moment, StepJudge

# The tolerances are guesses at what a learner can hold.
STILL_SPEED, ARRIVING_SPEED = 2.5, 4.0  # m/s.
FACING_DEGREES, AIM_DEGREES = 25.0, 45.0
SETTLING = 1 / 3  # Of a hover: the drift does not count yet.
SOFT_TOUCHDOWN, REST_SECONDS = 2.0, 0.6
BRAKING = 4.0  # m/s^2, for the hint to slow down.
GRACE_SECONDS = 2.0  # That an orbit may be off its circle or its aim.


class _AtPoint(StepJudge):
    def begin(self) -> None:
        self.at = np.array(self.step.at)
        self._nearest, self._speed_there = math.inf, 0.0

    def approach(self, now: Moment) -> tuple[Floats, float]:
        """The way to the point, and its length over the ground."""
        offset = self.at - now.state.position
        distance = math.hypot(offset[0], offset[1])
        if distance < self._nearest:
            self._nearest, self._speed_there = distance, now.ground_speed
        if distance > self._nearest + self.step.stray:
            gone = self.words.length(distance, 0)
            if self._speed_there > ARRIVING_SPEED and self._nearest < 2 * self.step.radius:
                speed = self.words.speed(self._speed_there, 0)
                raise FaultError(Fault.OVERSHOT, f"You reached the mark at {speed} and ran {gone} past it.")
            raise FaultError(Fault.DRIFTED, f"The drone slid away until it was {gone} from the mark.")
        return offset, distance

    def steer(self, now: Moment, offset: Floats, distance: float) -> str:
        speed = now.ground_speed
        if speed > STILL_SPEED and (speed**2 / (2 * BRAKING) > distance - 1 or offset @ now.state.velocity < 0):
            return "Brake: tilt against your speed"
        if distance < 0.7 * self.step.radius:
            return ""
        ahead, left = now.seen(offset)
        if abs(ahead) > abs(left):
            return "Go forward" if ahead > 0 else "Come back"
        return "Move left" if left > 0 else "Move right"


class Hover(_AtPoint):
    """Judges a hover. Leaving the zone starts the count again."""

    def begin(self) -> None:
        super().begin()
        self._held = self._longest = 0.0
        self._drifts: list[float] = []

    def observe(self, now: Moment) -> bool:
        step, state = self.step, now.state
        offset, distance = self.approach(now)
        turn = 0.0 if step.facing is None else now.turn_to(math.radians(step.facing))
        inside = distance <= step.radius and abs(offset[2]) <= step.band and abs(turn) <= FACING_DEGREES
        if inside and state.speed < STILL_SPEED and not state.touching:
            self._held += now.seconds
            if self._held > SETTLING * step.seconds:
                self._drifts.append(math.hypot(distance, offset[2]))
        else:
            self._held, self._drifts = 0.0, []
        self._longest, self.progress = max(self._longest, self._held), self._held / step.seconds
        rise = offset[2] - 0.5 * state.velocity[2]  # Half a second ahead, since the throttle acts late.
        if abs(rise) > 0.7 * step.band:
            self.hint = "More throttle" if rise > 0 else "Less throttle"
        elif abs(turn) > 0.7 * FACING_DEGREES and distance <= step.radius:
            self.hint = "Yaw left" if turn > 0 else "Yaw right"
        else:
            self.hint = self.steer(now, offset, distance) or "Hold it there"
        if self._held < step.seconds:
            return False
        self.tally.add(Measure.DRIFT, sum(self._drifts) / len(self._drifts), step.seconds)
        return True

    def overdue(self) -> FaultError | None:
        if self._nearest > self.step.radius:
            return None
        return FaultError(Fault.UNSTEADY, f"Your longest hold was {self._longest:.1f} s of {self.step.seconds:g} s.")


class Land(_AtPoint):
    def begin(self) -> None:
        super().begin()
        self._hardest = self._rested = 0.0

    def observe(self, now: Moment) -> bool:
        state, words, limit = now.state, self.words, self.step.speed or SOFT_TOUCHDOWN
        offset, distance = self.approach(now)
        down = abs(offset[2]) < 0.3
        for event in now.events:
            if isinstance(event, Contact) and down:
                self._hardest = max(self._hardest, event.speed)
        if self._hardest > limit:
            account = f"You touched down at {words.speed(self._hardest)}; the limit is {words.speed(limit)}."
            raise FaultError(Fault.HARD_LANDING, account)
        resting = down and state.touching and state.speed < 0.3 and state.tilt_degrees < 30
        self._rested = self._rested + now.seconds if resting else 0.0
        self.progress = self._rested / REST_SECONDS
        if state.touching:
            self.hint = "Close the throttle"
        elif state.velocity[2] < -0.6 * limit:
            self.hint = "Sinking fast: more throttle"
        else:
            self.hint = self.steer(now, offset, distance) or "Ease down"
        if self._rested < REST_SECONDS:
            return False
        if distance > self.step.radius:
            raise FaultError(Fault.MISSED_PAD, f"You came to rest {words.length(distance)} from the pad's middle.")
        self.tally.add(Measure.TOUCHDOWN, self._hardest)
        self.tally.add(Measure.OFFSET, distance)
        return True


class Orbit(StepJudge):
    """Judges an orbit, either way round. Only what is flown on the circle, with the nose on its centre, counts."""

    def begin(self) -> None:
        self._round = self._astray = self._away = 0.0

    def observe(self, now: Moment) -> bool:
        step = self.step
        (x, y, _), (x0, y0, _) = (np.array(step.at) - state.position for state in (now.state, now.before))
        wide, aim = math.hypot(x, y) - step.radius, now.turn_to(math.atan2(y, x))
        on_circle, aimed = abs(wide) <= step.band, abs(aim) <= AIM_DEGREES
        if on_circle and aimed and not now.state.touching:
            swept = math.remainder(math.atan2(y, x) - math.atan2(y0, x0), math.tau)
            self._round += swept
            self.tally.add(Measure.AIM, abs(aim), abs(swept))
        self.progress = abs(self._round) / (math.tau * step.count)
        begun = abs(self._round) > 0.2
        self._astray = self._astray + now.seconds if begun and not on_circle else 0.0
        self._away = self._away + now.seconds if begun and not aimed else 0.0
        if self._away > GRACE_SECONDS:
            raise FaultError(Fault.LOOKED_AWAY, f"The nose ended up {abs(aim):.0f}° off the pole.")
        if self._astray > GRACE_SECONDS:
            side = "outside" if wide > 0 else "inside"
            raise FaultError(Fault.LEFT_CIRCLE, f"You were {self.words.length(abs(wide))} {side} the circle.")
        if abs(aim) > AIM_DEGREES / 2:
            self.hint = "Yaw left" if aim > 0 else "Yaw right"
        elif abs(wide) > step.band / 2:
            self.hint = "Too wide: pitch forward" if wide > 0 else "Too tight: pitch back"
        else:
            self.hint = "Keep it going" if now.ground_speed > 1 else "Roll a little to slide sideways"
        return self.progress >= 1
