"""Lets a policy that was trained in the environment fly in the game."""

from collections.abc import Callable

from numpy.typing import ArrayLike

from dronesim.course.course import Course
from dronesim.envs.task import MAX_STEP_TICKS, Task
from dronesim.flight.sticks import Mode, Sticks
from dronesim.garage.drone import Drone
from dronesim.maths import Singles
from dronesim.physics.arguments import checked_count
from dronesim.physics.state import State
from dronesim.pilot.pilot import PilotMaker

Policy = Callable[[Singles], ArrayLike]  # From one observation to one action, of sticks.
GROUNDED_SECONDS, GATELESS_SECONDS = 1.0, 15.0


def policy_pilot(policy: Policy, ticks: int = 20) -> PilotMaker:
    """A maker of pilots that fly by a policy. `ticks` is the environment's, as the policy was trained."""
    if not callable(policy):
        raise TypeError(f"policy must be a function from an observation to an action, not {type(policy).__name__}")
    ticks = checked_count("ticks", ticks, 1, MAX_STEP_TICKS)
    return lambda drone, course, mode: PolicyPilot(policy, drone, course, mode, ticks)


class PolicyPilot:
    def __init__(self, policy: Policy, drone: Drone, course: Course, mode: Mode, ticks: int) -> None:
        self._policy, self._task = policy, Task(course.track, drone, mode=mode, ticks=ticks)
        self._sticks, self._due, self._gate = Sticks(), 0, -1
        self._now = self._airborne_at = self._gate_at = 0.0

    @property
    def stuck(self) -> bool:
        return self._now - self._airborne_at > GROUNDED_SECONDS or self._now - self._gate_at > GATELESS_SECONDS

    def sticks(self, state: State, next_index: int) -> Sticks:
        self._now = state.time
        if next_index != self._gate:
            self._gate, self._gate_at, self._airborne_at = next_index, state.time, state.time
        if not state.touching:
            self._airborne_at = state.time
        if state.tick >= self._due:
            self._due = state.tick + self._task.ticks
            self._sticks = Sticks(*self._task.commands(self._policy(self._task.observe(state, next_index)[0]), (4,)))
        return self._sticks
