"""An AI pilot in a race."""

import numpy as np

from dronesim.course.course import Course
from dronesim.flight.sticks import Sticks
from dronesim.garage.drone import Drone
from dronesim.maths import Floats
from dronesim.physics.state import State
from dronesim.pilot.autopilot import Autopilot
from dronesim.pilot.racing.search import Plan
from dronesim.pilot.racing.tracker import LOST_RADII, MEMORY, join, move_sticks, tracker_model


class Racer:
    """An AI pilot that flies its plan's line, in acro. It must be asked every `TRACKER_TICKS`.

    From the pad, after a respawn, or when knocked off the line, the plain autopilot takes it through the next gate, and
    there it joins the line again. `seed` sets its small errors apart from another's.
    """

    def __init__(self, drone: Drone, course: Course, plan: Plan, seed: int = 0) -> None:
        self._drone, self._course, self._plan = drone, course, plan
        self.camera_tilt = plan.camera_tilt
        self.pace = 1.0  # Share of the plan's. Change it gently.
        self.slips = 0  # How often it has lost the line.
        self._model = tracker_model(drone, plan.wobble, plan.skill.style.settling, plan.patience)
        self._memory = np.zeros(1, MEMORY)
        self._phase = np.random.default_rng(seed).uniform(0, 1000)
        self._recovery: Autopilot | None = self._autopilot()
        self._gate: int | None = None
        self._due = 0.0  # The knot of the gate that is next.
        self._sticks = np.zeros((1, 4))
        # Loading the kernels now keeps that from stalling a frame at the first gate.
        join(plan.path, self._memory, 0.0, np.zeros(3))
        self._follow_line(np.ones(15))

    @property
    def stuck(self) -> bool:
        return self._recovery is not None and self._recovery.stuck

    def sticks(self, state: State, next_index: int) -> Sticks:
        """The sticks for this moment. `next_index` is the place in the route of the gate to fly next."""
        if self._plan.lap is not None:
            self._keep_up(state, next_index)
        if self._recovery:
            return self._recovery.sticks(state, next_index)
        parts = state.position, state.velocity, state.attitude, state.rotor_speeds, [state.volts]
        return self._follow_line(np.concatenate(parts))

    def _autopilot(self) -> Autopilot:
        return Autopilot(self._drone, self._course, most_g=self._plan.skill.style.most_g, radius=self._model.radius)

    def _follow_line(self, row: Floats) -> Sticks:
        plan = self._plan
        gate_offsets = plan.gate_offsets if self.pace == 1 else plan.gate_offsets_at(self.pace)
        move_sticks(plan.path, self._model, plan.gains[None], gate_offsets[None], self._memory, row[None], self._sticks)
        return Sticks(*self._sticks[0].tolist())

    def _keep_up(self, state: State, gate: int) -> None:
        path, before, self._gate = self._plan.path, self._gate, gate
        knots, span, memory = path.gate_knots, len(path.points), self._memory[0]
        if self._recovery:
            if before is None and gate == 0 and not path.closed and state.tick == 0:
                self._join(state, -1.0, knots[0])
            elif (before is not None and before != gate and (gate or path.closed)) or self._in_only_gate(state):
                self._join(state, knots[gate - 1], knots[gate] + (span if gate == 0 else 0))
            return
        if before != gate or (len(knots) == 1 and memory["knot"] > self._due + 0.1 / path.step):
            self._due += (knots[gate] - knots[gate - 1]) % span or span
        finished = not path.closed and gate == 0 and memory["knot"] > knots[-1] + 0.3 / path.step
        missed = memory["knot"] > self._due + 0.25 / path.step
        if finished or missed or memory["error"] > LOST_RADII * self._model.radius:
            self._recovery = self._autopilot()
            self.slips += not finished

    def _in_only_gate(self, state: State) -> bool:
        """Whether the drone is in the route's only gate. On a route of one gate the next gate never changes."""
        route, position = self._course.route, state.position
        crossing = len(route) == 1 and route[0].crossing(position - 0.02 * state.velocity, position)
        return bool(crossing and crossing[1])

    def _join(self, state: State, knot: float, due: float) -> None:
        join(self._plan.path, self._memory, knot, state.velocity)
        self._memory["phase"], self._due, self._recovery = self._phase + state.time, due, None
