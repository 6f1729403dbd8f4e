"""Situations that tests and benchmarks share."""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from dronesim import Contact, Drone, GateCrossing, Simulation, Sticks, Track
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Start
from dronesim.pilot.autopilot import Autopilot
from dronesim.rules.laps import LapTimer

WALL = Placed(id="wall", kind=Kind.BOX, position=(0, 0, 50), size=(0.01, 20, 20))
POLE = Placed(id="pole", kind=Kind.CYLINDER, position=(0, 0, 50), size=(0.02, 20))
APRON = Track(start=Start((0, 0, 1)), objects=(Placed(kind=Kind.BOX, position=(0, 0, 0.5), size=(400, 400, 1)),))


def in_vacuum(drone: Drone) -> Drone:
    """The drone with thrust, but with nothing that depends on airspeed and no noise."""
    still = replace(drone.propeller, drag=0, zero_thrust_advance=None, lift=0, heave=0, ram=0, wash=0, moment=(0, 0))
    return replace(drone, body=replace(drone.body, drag=(0, 0, 0), gyro_noise_deg_s=0), propeller=still)


def autopilot_sticks(simulation: Simulation, ticks: int, laps: int) -> list[Sticks]:
    """What the autopilot sends, every so many ticks, from the pad to the end of some laps."""
    pilot = Autopilot(simulation.drone, simulation.course, simulation.mode)
    timer, moves = LapTimer(simulation.course.track.passes), []
    while len(timer.laps) < laps and not pilot.stuck:
        moves.append(pilot.sticks(simulation.state, timer.next_index))
        for event in simulation.step(moves[-1], ticks):
            if isinstance(event, GateCrossing):
                timer.observe(event)
    assert len(timer.laps) == laps
    return moves


def count_tunnelling(drone: Drone, obstacle: Placed, runs: int, seed: int = 0) -> int:
    """Throw the drone at a thin obstacle, at 20 to 60 m/s in any attitude, and count the times it goes through.

    A drone may glance off a pole and go on. It has gone through if no contact was reported, or if the pole was ever
    within the middle of its hull.
    """
    simulation = Simulation(drone, Track(objects=(obstacle,)))
    random, through = np.random.default_rng(seed), 0
    core = 0.5 * min(drone.body.bottom, drone.body.top)
    for run in range(runs):
        speed = 60 if run % 2 else random.uniform(20, 60)
        start = (-0.4 - random.uniform(0, 0.06), random.uniform(-core, core), 50)
        simulation.place(start, (speed, 0, 0), random.normal(size=4), random.normal(size=3) * 5)
        hit = passed = False
        for _ in range(45):
            before = simulation.state.position
            hit |= any(isinstance(event, Contact) for event in simulation.step(Sticks(throttle=0.3)))
            after = simulation.state.position
            if before[0] < 0 <= after[0]:
                side = before[1] + (after[1] - before[1]) * before[0] / (before[0] - after[0])
                passed |= obstacle.kind is Kind.BOX or abs(side) < core
        through += passed or not hit
    return through


def trace(simulation: Simulation, sticks: Callable[[float], Sticks], seconds: float, ticks: int = 10) -> np.ndarray:
    """Rows of t, position, velocity, attitude, body rates and volts under sticks that depend on time."""
    rows = []
    for _ in range(round(seconds * 1000 / ticks)):
        simulation.step(sticks(simulation.state.time), ticks)
        state = simulation.state
        rows.append([state.time, *state.position, *state.velocity, *state.attitude, *state.body_rates, state.volts])
    return np.array(rows)


def hard_sticks(count: int) -> np.ndarray:
    """Rows of sticks, 20 ms apart, that go from end to end on every axis."""
    n = np.arange(count)
    return np.stack([np.sin(n / 5), np.cos(n / 7), np.sin(n / 11), 0.55 + 0.45 * np.sin(n / 4)], axis=1)
