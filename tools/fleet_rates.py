"""The fleet's speed in several situations, for bench_fleet.py, which runs this once on each checkout.

It reads the name of a situation from each line of its input, and answers with steps per CPU second. It uses only what
release df2ff7a has.
"""

import sys
import time
from collections.abc import Callable
from functools import cache
from itertools import cycle

import gymnasium
import numpy as np

import dronesim.envs  # noqa: F401 (registers the environment)
from dronesim import Fleet, load_drone, load_track

COUNT, TICKS = 4096, 20
CALLS = 25  # From one placing: half a second of flight.
FIELDS = ("position", "velocity", "attitude", "body_rates", "rotor_speeds", "volts", "alive", "time", "passed")
FIELDS += ("gate_time", "laps", "last_lap", "best_lap")
READS = {"open air": (), "position read": ("position",), "all fields read": FIELDS}
ENVIRONMENT = "environment"
DRONE = load_drone("racer-5")
Timer = Callable[[], float]  # Flies for a moment, and returns the steps per CPU second.


def timed_flight(fleet: Fleet, fields: tuple[str, ...] = ()) -> float:
    """Drone-steps per CPU second, on gentle sticks. A drone that has touched something no longer counts."""
    commands = np.random.default_rng(0).uniform((-0.2, -0.2, -0.2, 0.25), (0.2, 0.2, 0.2, 0.35), (5, COUNT, 4))
    began = time.process_time()
    for call in range(CALLS):
        fleet.step(commands[call % 5], TICKS)
        if fields:
            state = fleet.state
            for name in fields:
                getattr(state, name)
    seconds = time.process_time() - began
    return float(1000 * fleet.state.time.sum() / seconds)


def open_air(fields: tuple[str, ...]) -> Timer:
    fleet = Fleet(DRONE, COUNT)

    def fly() -> float:
        fleet.place((0, 0, 9000), (10, 0, 0))
        return timed_flight(fleet, fields)

    return fly


def near_gates(name: str) -> Timer:
    """The track's own drones start up to 2 m before its gates, in the middle half of each, and go in at 10 m/s."""
    track, random = load_track(name), np.random.default_rng(0)
    fleet = Fleet(load_drone(track.drone), COUNT, track)
    route = fleet.course.route
    passed = np.arange(COUNT) % len(route)
    centres, axes = np.array([gate.centre for gate in route])[passed], np.array([gate.axes for gate in route])[passed]
    sizes = np.array([(2, gate.width, gate.height) for gate in route])[passed]

    def fly() -> float:
        offsets = sizes * random.uniform((-1, -0.25, -0.25), (0, 0.25, 0.25), (COUNT, 3))
        fleet.place(centres + np.einsum("nij,nj->ni", axes, offsets), 10 * axes[:, :, 0], passed=passed)
        return timed_flight(fleet)

    return fly


def environment() -> Timer:
    """Steps of the vector environment on Split-S, with its observations, rewards, crashes and resets."""
    envs = gymnasium.make_vec("dronesim/Race-v0", COUNT, start="random")
    actions = cycle(np.random.default_rng(0).uniform((-0.4, -0.4, -0.4, -0.7), (0.4, 0.4, 0.4, -0.4), (5, COUNT, 4)))
    envs.reset(seed=0)

    def fly() -> float:
        began = time.process_time()
        for _ in range(2 * CALLS):
            envs.step(next(actions))
        return COUNT * 2 * CALLS / (time.process_time() - began)

    return fly


@cache
def timer(situation: str) -> Timer:
    """The timer of a key of READS, of ENVIRONMENT or of a track. It has run once, so its kernels are loaded."""
    if situation in READS:
        fly = open_air(READS[situation])
    else:
        fly = environment() if situation == ENVIRONMENT else near_gates(situation)
    fly()
    return fly


if __name__ == "__main__":
    for line in sys.stdin:
        print(timer(line.strip())(), flush=True)
