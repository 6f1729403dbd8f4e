"""Steps that go through gates: a run of them, and a dive."""

import math
from collections import deque

from dronesim.course.objects import Kind
from dronesim.course.openings import Opening
from dronesim.physics.events import GateCrossing
from dronesim.rules.lessons.faults import Fault, FaultError
from dronesim.rules.lessons.lesson import Measure
from dronesim.rules.lessons.task import Moment, StepJudge

# The tolerances are guesses at what a learner can hold.
NEAR_MISS, GIVEN_UP = 6.0, 25.0  # m outside an opening that is an attempt at it, and m on from one that was missed.
SLIP_SPEED, SLIP_SECONDS = 2.5, 1.5  # Slower than this the path has no direction; a slip this long is a fault.
DIVE_DEGREES, DIVE_SINK, DIVE_MEMORY = 45.0, 4.0, 0.8  # The pull-out may begin that many seconds before the gate.


class Threading(StepJudge):
    """Keeps count of a step's gates."""

    miss = ""  # How the gate that is next was missed, if it was.

    def went_through(self, now: Moment) -> bool:
        gate = self.gates[self.passed]
        before, after = (state.position - gate.centre for state in (now.before, now.state))
        if not before @ gate.normal < 0 <= after @ gate.normal:
            return False
        if gate.crossing(now.before.position, now.state.position):
            self.passed, self.miss = self.passed + 1, ""
            self.progress = self.passed / len(self.gates)
            return True
        _, left, up = after @ gate.axes
        beside, beyond = abs(left) - gate.width / 2, abs(up) - gate.height / 2
        if max(beside, beyond) < NEAR_MISS:
            self.miss = self._missed(gate, left, up, beside, beyond)
        return False

    def overdue(self) -> FaultError | None:
        return FaultError(Fault.MISSED_GATE, self.miss) if self.miss else None

    def line_up(self, now: Moment) -> str:
        gate = self.gates[self.passed]
        offset = gate.aim - now.state.position
        turn = now.turn_to(math.atan2(offset[1], offset[0]))
        if abs(turn) > 40 and math.hypot(offset[0], offset[1]) > 4:
            return "Turn left" if turn > 0 else "Turn right"
        rise = offset[2] - 0.5 * now.state.velocity[2]
        if abs(rise) > 0.4 * gate.height + 0.1 * math.hypot(offset[0], offset[1]):
            return "Low: more throttle" if rise > 0 else "High: less throttle"
        return ""

    def _missed(self, gate: Opening, left: float, up: float, beside: float, beyond: float) -> str:
        if gate.kind is Kind.FLAG and beside > beyond and left * (gate.aim_offset @ gate.axes[:, 1]) > 0:
            return "You passed the flag on the wrong side."
        over, under = ("beyond", "short of") if gate.normal[2] < -0.5 else ("above", "below")
        side = ("left of" if left > 0 else "right of") if beside > beyond else (over if up > 0 else under)
        return f"You passed {self.words.length(max(beside, beyond, 0.1))} {side} the opening."


class Gates(Threading):
    """Judges a run of gates. A missed gate may be gone back for, until a later one is flown."""

    def begin(self) -> None:
        self._slipping = self._bend = 0.0

    def observe(self, now: Moment) -> bool:
        least, words, speed = self.step.speed or 0.0, self.words, now.state.speed
        slip_hint = self._watch_slip(now)
        if self.went_through(now):
            if speed < least:
                account = f"You took the gate at {words.speed(speed)}; the least is {words.speed(least)}."
                raise FaultError(Fault.TOO_SLOW, account)
            return self.opening is None
        self._watch_order(now)
        if self.miss:
            self.hint = "Missed: go back for it"
        else:
            self.hint = slip_hint or self.line_up(now) or ("Faster: pitch forward" if speed < 1.1 * least else "")
        return False

    def _watch_order(self, now: Moment) -> None:
        gate = self.gates[self.passed]
        crossed = {event.gate for event in now.events if isinstance(event, GateCrossing) and event.forward}
        # A flag's window is wide and unseen, so straying through it is no sign of having skipped anything.
        after = [g.id for g in self.gates[self.passed + 1 : self.passed + 2] if self.miss or g.kind is not Kind.FLAG]
        if crossed.intersection(after) - {gate.id}:
            raise FaultError(Fault.MISSED_GATE, self.miss or "You left one out and flew the gate after it.")
        if self.miss and math.dist(gate.centre, now.state.position) > GIVEN_UP:
            raise FaultError(Fault.MISSED_GATE, self.miss)

    def _watch_slip(self, now: Moment) -> str:
        if now.ground_speed < SLIP_SPEED:
            self._slipping = max(self._slipping - now.seconds, 0.0)
            return ""
        (x, y, _), (x0, y0, _) = now.state.velocity, now.before.velocity
        slip = now.turn_to(math.atan2(y, x))
        self.tally.add(Measure.SLIP, abs(slip), now.ground_speed * now.seconds)
        # The path's recent turn, + left, fading over a second.
        self._bend = self._bend * math.exp(-now.seconds) + math.atan2(x0 * y - y0 * x, x0 * x + y0 * y)
        self._slipping = max(self._slipping + (now.seconds if abs(slip) > self.step.slip else -now.seconds), 0.0)
        leading = slip * self._bend < 0
        if self._slipping > SLIP_SECONDS:
            where = "into the turn while the drone slid on" if leading else "behind the turn"
            raise FaultError(Fault.SKIDDED if leading else Fault.NO_YAW, f"The nose pointed {abs(slip):.0f}° {where}.")
        if abs(slip) < 0.6 * self.step.slip:
            return ""
        return "Skidding: more bank, less yaw" if leading else f"Sliding: yaw {'left' if slip > 0 else 'right'}"


class Dive(Threading):
    def begin(self) -> None:
        self._noses: deque[tuple[float, float]] = deque()  # When, and how many degrees down.

    def observe(self, now: Moment) -> bool:
        gate, state = self.gates[0], now.state
        self._noses.append((state.time, down := math.degrees(math.asin(min(max(-now.axes[2, 0], -1), 1)))))
        while self._noses[0][0] < state.time - DIVE_MEMORY:
            self._noses.popleft()
        if self.went_through(now):
            steepest, sink = max(nose for _, nose in self._noses), max(-state.velocity[2], 0.0)
            if steepest < DIVE_DEGREES or sink < DIVE_SINK:
                flown = f"You came through {max(steepest, 0):.0f}° nose down, sinking at {self.words.speed(sink)}"
                wanted = f"a dive is {DIVE_DEGREES:.0f}° and {self.words.speed(DIVE_SINK)} at least"
                raise FaultError(Fault.FLAT_DIVE, f"{flown}; {wanted}.")
            return True
        if self.miss and state.velocity[2] < -DIVE_SINK:
            raise FaultError(Fault.MISSED_GATE, self.miss)
        self.miss = ""  # Its plane is also crossed on the way up to it.
        x, y, z = gate.centre - state.position
        if state.velocity[2] < -2 and z < 0:
            self.hint = "Look through it, then pull out" if down > DIVE_DEGREES else "Nose down"
        elif z > -4:
            self.hint = "Climb well above the gate"
        else:
            self.hint = "Close the throttle and pitch forward" if math.hypot(x, y) < -z else "Drift towards it, slowly"
        return False
