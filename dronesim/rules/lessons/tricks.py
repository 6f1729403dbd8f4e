"""Steps that go upside down. Each is known by the attitudes it passes through, in their order."""

import math
from enum import IntEnum

import numpy as np

from dronesim.flight.airframe import GRAVITY
from dronesim.rules.lessons.faults import Fault, FaultError
from dronesim.rules.lessons.gates import Threading
from dronesim.rules.lessons.lesson import SPINS, Measure
from dronesim.rules.lessons.task import Moment, StepJudge

# The tolerances are guesses at what a learner can hold. Angles are in degrees.
UPRIGHT, COMMITTED = 45.0, 100.0
LEAST_TURN, MOST_TURN, MOST_TWIST = 270.0, 470.0, 75.0
TURNING = 60.0  # deg/s.
STALL_SECONDS, CAUGHT_SECONDS, FIGURE_SECONDS = 0.5, 0.3, 8.0
MOST_PUSH = 4.0  # m/s of fall that the rotors may add while inverted.
INVERTED, STEEP = -0.5, 0.7  # The vertical parts of the body's up, and of its nose.
LEAST_PULL = 60.0  # A split-S begun 60 degrees nose down, and ended as far, still pulls through this much.


def _turn(now: Moment) -> np.ndarray:
    """Degrees turned in this moment about each of the body's axes."""
    return np.asarray(np.degrees(now.state.body_rates + now.before.body_rates) * now.seconds / 2)


class Spin(StepJudge):
    """Judges a whole roll or flip, and the catch afterwards."""

    def begin(self) -> None:
        self._axis, self._sign = SPINS[self.step.kind]
        self._turned = np.zeros(3)
        self._over = False
        self._twist: float | None = None  # Known once it is round.
        self._from: float | None = None
        self._lowest, self._push, self._stalled, self._caught = math.inf, 0.0, 0.0, 0.0

    def observe(self, now: Moment) -> bool:
        state, tilt = now.state, now.state.tilt_degrees
        turning = math.degrees(math.hypot(*state.body_rates[:2])) > TURNING
        if self._from is None or not (self._over or turning or tilt > UPRIGHT):
            self._turned[:], self._from, self._lowest = 0, state.position[2], state.position[2]
            waiting = "Pop the throttle to start a climb" if state.velocity[2] > -1.5 else "Stop the fall first"
            self.hint = "Close the throttle and turn" if state.velocity[2] > 2.5 else waiting
            return False
        self._turned += _turn(now)
        self._lowest = min(self._lowest, state.position[2])
        done = self._sign * self._turned[self._axis]
        self.progress = min(max(done / 360, 0.0), 1.0)
        if not self._over and tilt > COMMITTED:
            self._over = True
            self._check_figure()
        if not self._over:
            return False
        if done > MOST_TURN:
            raise FaultError(Fault.OVER_ROTATED, f"You turned {done:.0f}° and were still going; once round is 360°.")
        if self._twist is None:
            self._go_round(now, done, turning=turning)
            return False
        self.hint = "Catch it with the throttle"
        self._caught = self._caught + now.seconds if tilt < UPRIGHT and state.velocity[2] > -1 else 0.0
        if self._caught < CAUGHT_SECONDS:
            return False
        self.tally.add(Measure.DROP, self._from - self._lowest)
        self.tally.add(Measure.TWIST, self._twist)
        return True

    def _check_figure(self) -> None:
        axis = int(np.abs(self._turned[:2]).argmax())
        flown = next(kind for kind, spin in SPINS.items() if spin == (axis, np.sign(self._turned[axis])))
        if flown is not self.step.kind:
            names = [kind.replace("-", " ") for kind in (flown, self.step.kind)]
            raise FaultError(Fault.WRONG_TRICK, f"You began a {names[0]}; the call was for a {names[1]}.")

    def _go_round(self, now: Moment, done: float, *, turning: bool) -> None:
        self.hint = "Hold the stick" if done < LEAST_TURN else "Centre the stick"
        self._push += GRAVITY * now.thrust * max(-now.axes[2, 2], 0.0) * now.seconds
        if self._push > MOST_PUSH:
            account = f"On its back, the drone was pushing at the ground with {now.thrust:.1f} times its weight."
            raise FaultError(Fault.THROTTLE_INVERTED, account)
        upright = now.state.tilt_degrees < UPRIGHT
        self._stalled = 0.0 if turning or done >= LEAST_TURN else self._stalled + now.seconds
        if self._stalled > STALL_SECONDS:
            raise FaultError(Fault.UNDER_ROTATED, f"The turn stopped after {done:.0f}° of 360°.")
        if upright:
            twist = math.hypot(self._turned[1 - self._axis], self._turned[2])
            if twist > MOST_TWIST:
                raise FaultError(Fault.CROOKED, f"The drone also turned {twist:.0f}° about its other axes.")
            if done < LEAST_TURN:
                raise FaultError(Fault.UNDER_ROTATED, "You turned back before you were round.")
            self._twist = twist


class _Phase(IntEnum):
    LEVEL = 0
    NOSE_UP = 1
    INVERTED = 2
    NOSE_DOWN = 3
    OUT = 4


class _Figure(Threading):
    """Judges a figure flown from one gate to another, in one movement."""

    def begin(self) -> None:
        self.phase, self._seconds, self._most_tilt = _Phase.LEVEL, 0.0, 0.0

    def observe(self, now: Moment) -> bool:
        self.follow(now, ahead=float(now.axes[:, 0] @ self.gates[0].normal))
        if self.went_through(now) and self.passed == 2:
            if self.phase < _Phase.NOSE_DOWN:
                raise self.unflown()
            return True
        if not self.passed:
            self.hint = "Missed: come round again" if self.miss else self.line_up(now)
            return False
        self._seconds += now.seconds
        self._most_tilt = max(self._most_tilt, now.state.tilt_degrees)
        self.progress = (self.phase + 1) / (len(_Phase) + 1)
        if self.miss and self.phase >= _Phase.NOSE_DOWN:
            raise FaultError(Fault.MISSED_GATE, self.miss)
        self.miss = ""
        if self._seconds > FIGURE_SECONDS:
            late = FaultError(Fault.BROKEN_FIGURE, f"The exit was still to fly {FIGURE_SECONDS:g} s after the entry.")
            raise late if self.phase >= _Phase.NOSE_DOWN else self.unflown()
        return False

    def follow(self, now: Moment, ahead: float) -> None:
        """Move the phase on. `ahead` is how much of the nose points the way the first gate is flown."""
        raise NotImplementedError

    def unflown(self) -> FaultError:
        return FaultError(Fault.NOT_INVERTED, f"You tilted {self._most_tilt:.0f}° at most; on its back is 180°.")


class SplitS(_Figure):
    """Judges a split-S: half a roll, which may begin before the upper gate, and half a loop down to the lower one."""

    _went_over, _pulled = False, 0.0

    def follow(self, now: Moment, ahead: float) -> None:
        nose, _, up = now.axes[2]
        self._pulled -= _turn(now)[1]
        self._went_over |= bool(self.passed and up < INVERTED)
        # Only a roll gets the drone on its back with the nose still leading: half a flip turns the nose round.
        if self.phase is _Phase.LEVEL and up < INVERTED and ahead > 0:
            self.phase, self._pulled = _Phase.INVERTED, 0.0
        elif self.phase is _Phase.INVERTED and nose < -STEEP and up > 0 and ahead < 0 and self._pulled > LEAST_PULL / 2:
            self.phase = _Phase.NOSE_DOWN
        elif self.phase is _Phase.NOSE_DOWN and self._pulled > LEAST_PULL and up > -INVERTED:
            self.phase = _Phase.OUT
        if up > STEEP and (self.phase is _Phase.INVERTED or not self.passed):
            self.phase = _Phase.LEVEL
        returning = now.state.velocity @ self.gates[0].normal < -2
        if self.passed and self.phase is _Phase.LEVEL and returning and up > 0:
            raise self.unflown()
        hints = {_Phase.LEVEL: "Throttle off, half roll", _Phase.INVERTED: "Pull back"}
        self.hint = hints.get(self.phase, "Throttle on, through the low gate")

    def unflown(self) -> FaultError:
        if self._went_over:
            return FaultError(Fault.NO_PULL, "You were on your back, but not by a half roll and a pull through.")
        return super().unflown()


class PowerLoop(_Figure):
    """Judges a power loop: through a gate, up and backwards over it while still going round, and through it again."""

    _over = False

    def follow(self, now: Moment, ahead: float) -> None:
        if not self.passed:
            return
        gate, (nose, _, up) = self.gates[0], now.axes[2]
        if self.phase is _Phase.LEVEL and nose > STEEP:
            self.phase = _Phase.NOSE_UP
        elif self.phase is _Phase.NOSE_UP and up < INVERTED and ahead < 0:
            self.phase = _Phase.INVERTED
        elif self.phase is _Phase.INVERTED and nose < -STEEP:
            self.phase = _Phase.NOSE_DOWN
        elif self.phase is _Phase.NOSE_DOWN and up > STEEP:
            self.phase = _Phase.OUT
        past, _, above = (now.state.position - gate.centre) @ gate.axes
        if past < 0 and not self._over:
            if self.phase is _Phase.LEVEL or (self.phase is _Phase.NOSE_UP and up > -INVERTED):
                raise self.unflown()
            if above < gate.height / 2:
                raise FaultError(Fault.SMALL_LOOP, "You came back below the top of the gate, not over it.")
            self._over = True
        if self.phase is _Phase.OUT and not self._over:
            account = f"You were round and upright {self.words.length(past)} beyond the gate, and never got over it."
            raise FaultError(Fault.SMALL_LOOP, account)
        self.hint = (
            "Throttle up and pull back",
            "Keep the power on",
            "Throttle off, keep pulling",
            "Find the gate",
            "Throttle on, and through",
        )[self.phase]

    def unflown(self) -> FaultError:
        if self.phase is _Phase.INVERTED:
            return FaultError(Fault.UNDER_ROTATED, "You got on your back, but did not pull on round the loop.")
        return super().unflown()
