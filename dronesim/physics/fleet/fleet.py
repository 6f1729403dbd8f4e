"""The fleet's public face."""

import math
import operator
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dronesim.course.course import build_course
from dronesim.course.solids import FAR
from dronesim.course.track import Track
from dronesim.flight.block import LANES, MOTORS, TICK
from dronesim.flight.gains import MODE_CODES, assign, equip, random_states, reset
from dronesim.flight.sticks import Mode, Sticks
from dronesim.garage.drone import Drone
from dronesim.physics.fleet.lanes import EQUIPMENT, FLIGHT, Indices, Lanes
from dronesim.physics.fleet.runs import RUN, scene_of
from dronesim.physics.fleet.stepping import fly_blocks
from dronesim.physics.hull import hull_points, hull_radius
from dronesim.physics.placing import checked_placing
from dronesim.physics.state import Floats, heading_attitude

MAX_DRONES = 1 << 22
MAX_THREADS = 256
START_HEIGHT = 0.5  # Above the pad: a fleet's drone cannot stand on anything.
_EXTRAS = ("steep_filters", "yaw_has_d")
Singles = NDArray[np.float32]


@dataclass(frozen=True, slots=True, eq=False)
class FleetState:
    """A copy, with a row for each drone."""

    position: Singles
    velocity: Singles
    attitude: Singles
    body_rates: Singles
    rotor_speeds: Singles
    volts: Singles
    alive: NDArray[np.bool_]  # Until it touches something. Then it stays where it was.
    time: Floats  # Seconds from being placed until now, or until the touch.
    passed: NDArray[np.int32]  # Gates flown in order, counting those that `place` skipped.
    gate_time: Floats  # When the last of them was.
    laps: NDArray[np.int32]
    last_lap: Floats  # 0 before the first,
    best_lap: Floats  # and so is this.


@dataclass(frozen=True, slots=True, eq=False)
class _Model:
    """What every drone of one build and tune starts from."""

    drone: Drone
    equipment: Singles
    flight: Singles
    extras: tuple[str, ...]  # Stages that a block skips unless one of its drones needs them.
    run: tuple[int, float, float]  # Hull, radius and thickness.


class Fleet:
    """`drone` is one for all, or one for each. They start hovering above the pad, and do not meet one another."""

    def __init__(
        self,
        drone: Drone | Sequence[Drone],
        count: int | None = None,
        track: Track | None = None,
        mode: str = "acro",
        threads: int = 1,
        seed: int = 0,
    ) -> None:
        if count is None:
            count = 1 if isinstance(drone, Drone) else len(drone)
        for name, value, most in (("count", count, MAX_DRONES), ("threads", threads, MAX_THREADS)):
            if not 1 <= operator.index(value) <= most:
                raise ValueError(f"{name} must be between 1 and {most}; it is {value}")
        self.count, self.course, self.mode, self.seed = int(count), build_course(track), Mode.named(mode), seed
        self.tick = 0
        self._lanes = Lanes(self.count)
        self._runs = np.zeros(len(self._lanes.blocks) * LANES, RUN)
        self._models: list[_Model] = []
        self._model_numbers: dict[int, int] = {}  # By the drone's id(); the model keeps the drone alive.
        self._model_of = np.zeros(len(self._runs), np.intp)
        self._hulls: dict[bytes, int] = {}
        self._state: FleetState | None = None
        ends = np.linspace(0, len(self._lanes.blocks), min(threads, len(self._lanes.blocks)) + 1).round()
        self._shares = list(pairwise(ends.astype(int).tolist()))
        self._pool = ThreadPoolExecutor(max(1, len(self._shares) - 1), "fleet")
        self.equip(drone)
        spare = np.arange(self.count, len(self._runs))  # The rest of the last block flies a drone that never moves.
        self._start(spare, np.zeros(len(spare), np.intp))
        self._lanes.write("room", spare, FAR)

    @property
    def state(self) -> FleetState:
        if self._state is None:
            read, runs = self._lanes.read, self._runs[: self.count]
            alive = read("live") > 0
            self._state = FleetState(
                read("position"),
                read("velocity"),
                read("attitude"),
                read("body_rates"),
                read("rotor_speed"),
                read("volts"),
                alive=alive,
                time=np.where(alive, (self.tick - runs["placed"]) * TICK, runs["end_time"]),
                **{name: runs[name].copy() for name in ("passed", "gate_time", "laps", "last_lap", "best_lap")},
            )
        return self._state

    def equip(self, drone: Drone | Sequence[Drone], which: ArrayLike | None = None) -> None:
        """Give some drones, or all, another build or tune, and put them above the pad."""
        chosen = self._chosen(which)
        if not isinstance(drone, Drone) and len(drone) != len(chosen):
            raise ValueError(f"there are {len(drone)} drones for {len(chosen)} places")
        if which is None:
            self._models.clear()
            self._model_numbers.clear()
            self._hulls.clear()
        hulls = len(self._hulls)
        self._model_of[chosen] = self._number(drone) if isinstance(drone, Drone) else [self._number(d) for d in drone]
        if len(self._hulls) > hulls:
            points = np.frombuffer(b"".join(self._hulls)).reshape(len(self._hulls), -1, 3)
            self._scene = scene_of(self.course, points.copy())
        x, y, z = self.course.pad
        heading = heading_attitude(math.radians(self.course.track.start.yaw))
        self.place((x, y, z + START_HEIGHT), attitude=heading, which=which)

    def place(
        self,
        position: ArrayLike = (0, 0, 10),
        velocity: ArrayLike = (0, 0, 0),
        attitude: ArrayLike = (0, 0, 0, 1),
        body_rates: ArrayLike = (0, 0, 0),
        *,
        which: ArrayLike | None = None,
        passed: ArrayLike = 0,
    ) -> None:
        """Start runs: armed, on full packs, with the rotors at hover speed. Each value is one for all, or a row each.

        `which` picks drones by index or mask, and the others fly on; with none, the random numbers start again too.
        `passed` begins a run part of the way along the route.
        """
        chosen = self._chosen(which)
        motion = checked_placing(position, velocity, attitude, body_rates, rows=len(chosen))
        if np.any(np.less(passed, 0)):
            raise ValueError("passed must not be negative")
        if which is None:
            self.tick = self._lanes.blocks["tick"] = 0
            self._lanes.write("random", chosen, random_states(self.seed, self.count))
        self._start(chosen, self._model_of[chosen])
        for name, values in zip(("position", "velocity", "attitude", "body_rates"), motion, strict=True):
            self._lanes.write(name, chosen, values)
        for name in ("armed", "flying", "live"):
            self._lanes.write(name, chosen, 1)
        self._runs["placed"][chosen], self._runs["passed"][chosen] = self.tick, passed
        self._state = None

    def step(self, sticks: ArrayLike | Sticks, ticks: int = 1) -> None:
        """`sticks` is (count, 4): roll, pitch, yaw and throttle; or one set for all."""
        rows = astuple(sticks) if isinstance(sticks, Sticks) else sticks
        self._fly("sticks", rows, MODE_CODES[Mode.named(self.mode)], ticks)

    def drive(self, duties: ArrayLike, ticks: int = 1) -> None:
        """Bypass the flight controller: (count, 4) of 0..1, from each motor's idle to its top."""
        self._fly("duties", duties, MOTORS, ticks)

    def _fly(self, name: str, values: ArrayLike, mode: int, ticks: int) -> None:
        commands = np.asarray(values, np.float64)
        if commands.shape not in ((self.count, 4), (4,)):
            raise ValueError(f"{name} must have the shape ({self.count}, 4) or (4,); its shape is {commands.shape}")
        if not np.isfinite(commands).all():
            raise ValueError(f"{name} must be finite numbers")
        if (ticks := operator.index(ticks)) < 0:
            raise ValueError(f"ticks must not be negative; it is {ticks}")
        commands = np.tile(commands, (self.count, 1)) if commands.ndim == 1 else np.require(commands, None, ["C", "W"])

        def fly_share(first: int, last: int) -> None:
            drones = slice(first * LANES, last * LANES)
            blocks = self._lanes.blocks[first:last]
            fly_blocks(blocks, self._runs[drones], commands[drones], self._scene, mode, self.tick, ticks)

        others = [self._pool.submit(fly_share, *share) for share in self._shares[1:]]
        fly_share(*self._shares[0])
        for other in others:
            other.result()
        self.tick += ticks
        self._state = None

    def _chosen(self, which: ArrayLike | None) -> Indices:
        everyone = np.arange(self.count)
        try:
            return everyone if which is None else everyone[np.asarray(which) if np.size(which) else []].reshape(-1)
        except IndexError as error:
            raise ValueError(f"which must be indices or a mask of {self.count} drones: {error}") from None

    def _number(self, drone: Drone) -> int:
        if id(drone) not in self._model_numbers:
            lanes, wind, first = Lanes(1), self.course.wind, np.zeros(1, np.intp)
            block = lanes.blocks[0]
            equip(block, 0, drone, drone.tune)
            assign(block, 0, {"mean_wind": wind.velocity, "gust_size": wind.gusts})
            reset(block, 0, min(drone.hover_speed, drone.steady_speed(1.0)))
            hull = self._hulls.setdefault(hull_points(drone).tobytes(), len(self._hulls))
            run = hull, hull_radius(drone), drone.body.bottom + drone.body.top
            rows = lanes.rows(EQUIPMENT, first)[0], lanes.rows(FLIGHT, first)[0]
            self._model_numbers[id(drone)] = len(self._models)
            self._models.append(_Model(drone, *rows, tuple(name for name in _EXTRAS if block[name]), run))
        return self._model_numbers[id(drone)]

    def _start(self, drones: Indices, numbers: Indices) -> None:
        self._runs[drones] = np.zeros((), RUN)
        order = np.argsort(numbers, kind="stable")
        used, firsts = np.unique(numbers[order], return_index=True)
        for number, group in zip(used, np.split(drones[order], firsts[1:]), strict=False):
            model = self._models[number]
            self._lanes.set_rows(EQUIPMENT, group, model.equipment)
            self._lanes.set_rows(FLIGHT, group, model.flight)
            self._runs["hull"][group], self._runs["radius"][group], self._runs["thickness"][group] = model.run
            for name in model.extras:
                self._lanes.blocks[name][group // LANES] = 1
