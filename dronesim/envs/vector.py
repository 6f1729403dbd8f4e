"""Many drones on the fleet, each in an episode of its own."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from dronesim.envs.episode_fleet import EpisodeFleet
from dronesim.envs.observing import StepReport
from dronesim.envs.task import Task
from dronesim.garage.drone import Drone
from dronesim.maths import Floats, Mask, Singles
from dronesim.physics.arguments import checked_count
from dronesim.physics.fleet.fleet import MAX_DRONES

VARIANTS = 128  # Of the drone, drawn at each `reset`. Every episode takes one of them.


class RaceVectorEnv(VectorEnv[Singles, Any, NDArray[Any]]):
    """The race as a Gymnasium vector environment.

    As is Gymnasium's custom, the step after an episode ends ignores that drone's action and starts the next.
    """

    metadata: dict[str, Any] = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        threads: int = 1,
        render_mode: None = None,
        max_episode_steps: int | None = None,
        **task: Any,
    ) -> None:
        if render_mode is not None:
            raise ValueError("the vector environment draws nothing; render with the single one")
        num_envs = checked_count("num_envs", num_envs, 1, MAX_DRONES)
        if not (max_episode_steps or 0) >= 0:
            raise ValueError(f"max_episode_steps must not be negative; it is {max_episode_steps}")
        self.task, self.num_envs = Task(**task), num_envs
        self.fleet = EpisodeFleet(self.task.stock, num_envs, self.task.course.track, self.task.mode, threads)
        self.single_observation_space, self.single_action_space = (
            self.task.observation_space(),
            self.task.action_space(),
        )
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._last_tick = min(self.task.last_tick, (max_episode_steps or np.inf) * self.task.ticks)
        self._variants: list[Drone] = []
        self._over: Mask | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Singles, dict[str, Any]]:
        """Start new episodes. With `options["reset_mask"]` only those episodes start again, and the others fly on."""
        passed = self.task.chosen_gates(self.num_envs, options)
        if options and "reset_mask" in options and not (mask := self._checked_mask(options["reset_mask"])).all():
            if self._over is None:
                raise gymnasium.error.ResetNeeded("call reset() with no reset_mask first")
            super().reset(seed=seed)
            self._begin(np.flatnonzero(mask), None if passed is None else {"passed": passed[mask]})
            self._over &= ~mask
            observations, info = self._observe()
            return observations, info | {name: mask.copy() for name in info if name.startswith("_")}
        super().reset(seed=seed)
        count = min(VARIANTS, 4 * self.num_envs) if self.task.randomize else 0
        self._variants = [self.task.drawn_drone(self.np_random) for _ in range(count)]
        self.fleet.seed = int(self.np_random.integers(2**63))
        self._begin(None, options)
        self._over = np.zeros(self.num_envs, bool)
        return self._observe()

    def step(self, actions: ArrayLike) -> tuple[Singles, Floats, Mask, Mask, dict[str, Any]]:
        if self._over is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        task, fleet, before, restarting = self.task, self.fleet, self.fleet.route_places(), self._over
        (fleet.drive if task.action == "motors" else fleet.step)(task.commands(actions, (self.num_envs, 4)), task.ticks)
        if restarting.any():
            self._begin(np.flatnonzero(restarting), None)
        report = fleet.report(before, restarting, task.rules, self._last_tick)
        self._over = report.ended | report.truncated
        return report.observations, report.rewards, report.ended, report.truncated, self._info(report)

    def _checked_mask(self, mask: object) -> Mask:
        """The reset mask, checked by the rules, and with the errors, of Gymnasium's own vector environments."""
        if not isinstance(mask, np.ndarray) or mask.dtype != bool:
            raise TypeError("reset_mask must be a numpy array of booleans")
        if mask.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must have the shape ({self.num_envs},); its shape is {mask.shape}")
        if not mask.any():
            raise ValueError("reset_mask must pick at least one episode")
        return mask

    def _begin(self, which: NDArray[np.intp] | None, options: dict[str, Any] | None) -> None:
        count = self.num_envs if which is None else len(which)
        picks = self.np_random.integers(len(self._variants), size=count).tolist() if self._variants else []
        self.fleet.restart(which, [self._variants[n] for n in picks], self.task.starts(self.np_random, count, options))

    def _observe(self) -> tuple[Singles, dict[str, Any]]:
        """The observations and info as the drones are now, with no step to reward."""
        everyone = np.ones(self.num_envs, bool)
        report = self.fleet.report(self.fleet.route_places(), everyone, self.task.rules, self._last_tick)
        return report.observations, self._info(report)

    def _info(self, report: StepReport) -> dict[str, Any]:
        info = {"gates": report.gates, "laps": report.laps, "best_lap": report.best_lap, "crashed": report.crashed}
        return info | {f"_{name}": np.ones(self.num_envs, bool) for name in info}
