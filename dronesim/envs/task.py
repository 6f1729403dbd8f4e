"""What the single, vector and multi-agent environments share: starts, actions, observations and rewards."""

import math
import numbers
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from gymnasium.spaces import Box
from msgspec.structs import replace
from numpy.typing import ArrayLike, NDArray

from dronesim.course.course import Course, build_course
from dronesim.envs.observing import CRASH_REWARD as CRASH_REWARD
from dronesim.envs.observing import GATE_REWARD as GATE_REWARD
from dronesim.envs.observing import OBSERVED, REACH, Gates, RaceRules, judge, observe
from dronesim.flight.block import TICK
from dronesim.flight.sticks import Mode
from dronesim.garage.drone import Drone
from dronesim.garage.flyability import flight_fault
from dronesim.maths import Floats, Singles
from dronesim.physics.arguments import DroneLike, TrackLike, as_drone, checked_count, checked_counts, course_of
from dronesim.physics.fleet.fleet import START_HEIGHT
from dronesim.physics.hull import hull_radius
from dronesim.pilot.legs import aim_point

STRAY = 30.0  # m farther from the next gate than the course's longest leg: the drone is lost.
MAX_STEP_TICKS = 1000
MOST_DRAWS = 100


class MotionLike(Protocol):
    """One drone's state, or a fleet's."""

    @property
    def position(self) -> NDArray[Any]: ...
    @property
    def velocity(self) -> NDArray[Any]: ...
    @property
    def attitude(self) -> NDArray[Any]: ...
    @property
    def body_rates(self) -> NDArray[Any]: ...
    @property
    def rotor_speeds(self) -> NDArray[Any]: ...


class Starts(NamedTuple):
    position: Floats
    velocity: Floats
    attitude: Floats
    passed: Gates


@dataclass(frozen=True)
class Task:
    """The keyword arguments of every environment. docs/learning.md explains them."""

    track: TrackLike = "split-s"
    drone: DroneLike | None = None
    action: str = "sticks"
    mode: str = "acro"
    start: str = "pad"
    ticks: int = 20
    laps: int | None = None
    seconds: float = 60.0
    randomize: float = 0.0

    def __post_init__(self) -> None:
        for name, choices in (("action", ("sticks", "motors")), ("start", ("pad", "random"))):
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {choices}, not {getattr(self, name)!r}")
        object.__setattr__(self, "ticks", checked_count("ticks", self.ticks, 1, MAX_STEP_TICKS))
        limits = {"laps": (1, 10_000), "seconds": (TICK, math.inf), "randomize": (0, 0.5)}
        for name, (lowest, highest) in limits.items():
            if (value := getattr(self, name)) is None and name != "seconds":
                continue
            if not isinstance(value, numbers.Real):
                raise TypeError(f"{name} must be a number, not {value!r}")
            if not lowest <= float(value) <= highest:
                raise ValueError(f"{name} must be between {lowest} and {highest}, not {value!r}")
        if self.laps and self.laps % 1:
            raise ValueError(f"laps must be a whole number, not {self.laps!r}")
        Mode.named(self.mode)
        if not self.course.route:
            raise ValueError(f"the track {self.course.track.name!r} has no route to race")
        if fault := flight_fault(self.stock):
            raise ValueError(f"the drone {self.stock.name!r} cannot fly: {fault}")

    def __getstate__(self) -> dict[str, Any]:
        """The state for `copy` and `pickle`.

        A copy reads no file again, and shares the course's geometry with others in its process.
        """
        return {name: value for name, value in vars(self).items() if name != "rules"} | {"course": self.course.track}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, course=build_course(state["course"]))

    @cached_property
    def course(self) -> Course:
        return course_of(self.track)

    @cached_property
    def stock(self) -> Drone:
        return as_drone(self.drone or self.course.track.drone)

    @cached_property
    def last_tick(self) -> float:
        return round(self.seconds / TICK, 6)

    @cached_property
    def _gates(self) -> Floats:
        """For each place in the route: where to aim, the way through, and the lesser of its width and height."""
        solids, radius = self.course.solids, hull_radius(self.stock)
        return np.array([[*aim_point(solids, radius, o), *o.normal, min(o.width, o.height)] for o in self.course.route])

    @cached_property
    def rules(self) -> RaceRules:
        gates, track = self._gates, self.course.track
        stops = np.vstack([self.course.pad, gates[:, :3], gates[0, :3]])
        farthest = STRAY + float(np.linalg.norm(np.diff(stops, axis=0), axis=1).max())
        finish = len(gates) * int(self.laps or track.laps) + 1 if track.circuit else len(gates)
        return RaceRules(gates, self.course.terrain, float(self.stock.steady_speed(1.0)), farthest, finish)

    @cached_property
    def _exact_starts(self) -> Starts:
        """The start past each number of gates, from none to all, before any jitter."""
        passed = np.arange(len(self._gates) + 1)
        gate, on_pad = self._gates[passed - 1], (passed == 0)[:, None]
        above_pad = np.add(self.course.pad, (0, 0, START_HEIGHT))
        position = np.where(on_pad, above_pad, gate[:, :3] + 0.15 * gate[:, 6:] * gate[:, 3:6])
        yaw = np.where(passed == 0, math.radians(self.course.track.start.yaw), np.arctan2(gate[:, 4], gate[:, 3]))
        attitude = np.stack([0 * yaw, 0 * yaw, np.sin(yaw / 2), np.cos(yaw / 2)], axis=1)
        return Starts(position, np.where(on_pad, 0, 2 * gate[:, 6:].clip(max=1.5) * gate[:, 3:6]), attitude, passed)

    def observation_space(self) -> Box[np.float32]:
        return Box(-REACH, REACH, (OBSERVED,), np.float32)

    def action_space(self) -> Box[np.float32]:
        return Box(-1.0, 1.0, (4,), np.float32)

    def drawn_drone(self, random: np.random.Generator) -> Drone:
        """A random variant of the drone.

        Mass, inertia, drag, thrust and motor resistance each differ by up to `randomize`. The tune does not.
        """
        for _ in range(MOST_DRAWS if self.randomize else 0):
            with suppress(ValueError):  # Near a limit of the physics, some draws are past it.
                return self._varied(random)
        return self.stock

    def _varied(self, random: np.random.Generator) -> Drone:
        drone, body = self.stock, self.stock.body
        mass, inertia, drag, thrust, resistance = (1 + self.randomize * random.uniform(-1, 1, 5)).tolist()
        turning, slowing = (tuple(np.multiply(*pair).tolist()) for pair in ((body.inertia, inertia), (body.drag, drag)))
        return replace(
            drone,
            body=replace(body, mass=mass * body.mass, inertia=turning, drag=slowing),
            propeller=replace(drone.propeller, thrust=thrust * drone.propeller.thrust),
            motor=replace(drone.motor, resistance=max(resistance * drone.motor.resistance, drone.battery.resistance)),
        )

    def chosen_gates(self, count: int, options: Mapping[str, Any] | None) -> Gates | None:
        """How many gates each drone starts past, where `options["passed"]` says: 0 is the pad."""
        if not isinstance(options, Mapping | None):
            raise TypeError(f"options must be a dictionary, not {type(options).__name__}")
        if not options or "passed" not in options:
            return None
        return checked_counts("passed", options["passed"], count, len(self._gates) + self.course.track.circuit - 1)

    def starts(self, random: np.random.Generator, count: int, options: Mapping[str, Any] | None = None) -> Starts:
        gates, chosen = self._gates, self.chosen_gates(count, options)
        drawn = random.integers(0, len(gates) + self.course.track.circuit if self.start == "random" else 1, count)
        passed = drawn if chosen is None else chosen
        jitter = random.uniform(-0.05, 0.05, (count, 3)) * gates[:, 6].min() * (self.start == "random")
        exact = self._exact_starts
        return Starts(jitter + exact.position[passed], exact.velocity[passed], exact.attitude[passed], passed)

    def commands(self, actions: ArrayLike, shape: tuple[int, ...]) -> Floats:
        """Sticks or motor duties, from actions of -1..1 on every channel."""
        try:
            values = np.array(actions, np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(f"an action must be numbers of shape {shape}: {error}") from None
        if values.shape != shape:
            raise ValueError(f"an action must have the shape {shape}; its shape is {values.shape}")
        if not np.isfinite(values).all():
            raise ValueError("an action must be finite; this one holds NaN or infinity")
        throttles = values[..., 0 if self.action == "motors" else 3 :]
        throttles += 1
        throttles /= 2
        return values

    def observe(self, state: MotionLike, passed: ArrayLike) -> Singles:
        """The observations, with a row for each drone."""
        parts = (state.position, state.velocity, state.attitude, state.body_rates, state.rotor_speeds)
        rows, rules = np.atleast_2d(np.concatenate(parts, axis=-1, dtype=np.float32)), self.rules
        return observe(rows, np.array(passed, np.int64, ndmin=1), rules.gates, rules.terrain, rules.top_speed)

    def judge(
        self, before: NDArray[Any], after: NDArray[Any], had: Gates, passed: Gates, touched: NDArray[np.bool_]
    ) -> tuple[Floats, NDArray[np.bool_]]:
        """The rewards for a step between two positions, and which episodes it ended."""
        start, end = (np.array(position, np.float64, order="C", ndmin=2) for position in (before, after))
        earlier, later = (np.array(count, np.int64, ndmin=1) for count in (had, passed))
        rewards, ended = judge(start, end, earlier, later, np.array(touched, bool, ndmin=1), self.rules)
        return rewards.reshape(np.shape(had)), ended.reshape(np.shape(had))
