"""One drone in the game's own simulation."""

from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from dronesim.camera.manager import CameraMode
from dronesim.envs.task import Task
from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.flight.sticks import Sticks
from dronesim.maths import Singles
from dronesim.physics.arguments import checked_count
from dronesim.physics.events import GateCrossing
from dronesim.physics.simulation import Simulation
from dronesim.rules.laps import LapTimer

if TYPE_CHECKING:
    from dronesim.envs.filming import OffscreenCamera

MAX_PIXELS = 16_384  # Along a side: the widest picture that OpenGL drivers commonly draw.


class RaceEnv(gymnasium.Env[Singles, ArrayLike]):
    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 50}  # noqa: RUF012

    def __init__(
        self, render_mode: str | None = None, size: tuple[int, int] = (640, 360), camera: str = "fpv", **task: Any
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise ValueError(f"render_mode must be None or 'rgb_array', not {render_mode!r}")
        self.task, self.render_mode = Task(**task), render_mode
        self.metadata = self.metadata | {"render_fps": TICKS_PER_SECOND / self.task.ticks}
        self.observation_space, self.action_space = self.task.observation_space(), self.task.action_space()
        self.simulation: Simulation | None = None
        self._picture = _checked_picture(size, camera) if render_mode else (size, camera)
        self._film: OffscreenCamera | None = None

    def __getstate__(self) -> dict[str, Any]:
        """The state for `copy` and `pickle`. A copy makes an OpenGL context of its own when it first renders."""
        return vars(self) | {"_film": None}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Singles, dict[str, Any]]:
        self.task.chosen_gates(1, options)  # Refuses before the seed is taken.
        super().reset(seed=seed)
        task, track = self.task, self.task.course.track
        drone, start = task.drawn_drone(self.np_random), task.starts(self.np_random, 1, options)
        if self.simulation is None or self.simulation.drone is not drone:
            self._end_simulation()
            self.simulation = Simulation(drone, track, task.mode)
        self.simulation.seed = int(self.np_random.integers(2**63))
        self.simulation.place(start.position[0], start.velocity[0], start.attitude[0])
        self._timer = LapTimer(track.passes, circuit=track.circuit)
        self._timer.passed = int(start.passed[0])
        return self._report(self.simulation, touched=False)

    def step(self, action: ArrayLike) -> tuple[Singles, float, bool, bool, dict[str, Any]]:
        task, simulation = self.task, self._running()
        command, before, had = task.commands(action, (4,)), simulation.state.position, self._timer.passed
        motors, touched = task.action == "motors", False
        for event in simulation.drive(command, task.ticks) if motors else simulation.step(Sticks(*command), task.ticks):
            if not isinstance(event, GateCrossing):
                touched = True
                break
            self._timer.observe(event)
        counts = np.array(had), np.array(self._timer.passed)
        reward, ended = task.judge(before, simulation.state.position, *counts, np.array(touched))
        observation, info = self._report(simulation, touched=touched)
        return observation, float(reward), bool(ended), not ended and simulation.tick >= task.last_tick, info

    def render(self) -> NDArray[np.uint8] | None:
        if self.render_mode is None:
            return None
        from dronesim.envs.filming import OffscreenCamera  # OpenGL is needed only here.

        self._film = self._film or OffscreenCamera(self.task.course, *self._picture)
        return self._film.shoot(self._running(), self._timer.next_index)

    def close(self) -> None:
        self._end_simulation()
        if self._film:
            self._film.release()
            self._film = None

    def _running(self) -> Simulation:
        if self.simulation is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self.simulation

    def _end_simulation(self) -> None:
        if self.simulation:
            self.simulation.close()
            self.simulation = None

    def _report(self, simulation: Simulation, *, touched: bool) -> tuple[Singles, dict[str, Any]]:
        timer = self._timer
        info = {"gates": timer.passed, "laps": len(timer.laps), "best_lap": timer.best or 0.0, "crashed": touched}
        return self.task.observe(simulation.state, timer.passed)[0], info


def _checked_picture(size: tuple[int, int], camera: str) -> tuple[tuple[int, int], str]:
    if np.shape(size) != (2,):
        raise ValueError(f"size must be a width and a height, not {size!r}")
    if camera not in list(CameraMode):
        raise ValueError(f"camera must be one of {', '.join(CameraMode)}, not {camera!r}")
    width, height = (checked_count("size", side, 1, MAX_PIXELS) for side in size)
    return (width, height), camera
