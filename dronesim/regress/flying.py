"""Flies a manoeuvre, and notes what the drone did."""

import math
from bisect import bisect_right
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from dronesim.course.objects import Kind, Placed
from dronesim.course.track import Track
from dronesim.flight.block import TICK, TICKS_PER_SECOND
from dronesim.flight.sticks import Sticks
from dronesim.garage.drone import Drone
from dronesim.maths import Floats
from dronesim.physics.events import Contact, Event
from dronesim.physics.simulation import Simulation
from dronesim.physics.state import State
from dronesim.regress.manoeuvres import FixedManoeuvre

# Telemetry's columns, each with the decimals that are kept of it.
COLUMNS = {
    "t": 3,
    **dict.fromkeys(("x", "y", "z"), 4),
    **dict.fromkeys(("vx", "vy", "vz"), 3),
    **dict.fromkeys(("qx", "qy", "qz", "qw"), 5),
    **dict.fromkeys(("wx", "wy", "wz"), 4),
    **dict.fromkeys(("rotor1", "rotor2", "rotor3", "rotor4"), 1),
    "volts": 4,
    "amps": 3,
}
TIME, HEIGHT, CLIMB, VOLTS, AMPS = 0, 3, 6, 18, 19
POSITION, VELOCITY, ATTITUDE, BODY_RATES, ROTORS = slice(1, 4), slice(4, 7), slice(7, 11), slice(11, 14), slice(14, 18)
IMPACT_FIGURES = ("impact_time", "impact_speed", "rebound_speed", "slide_speed", "clearance")
_AFTERMATH_TICKS, _WATCH_TICKS = 50, 5  # Long enough for a bounce, and too short for a tumble to grow.
_BOUNCES = 23  # A prime, so that the starts are spread over a substep too.
_SEED = 1
_WALL, _WALL_SIZE = "wall", (0.2, 200.0, 200.0)


class FlownManoeuvre(NamedTuple):
    trace: Floats  # A row of `COLUMNS` for each sample.
    impact: dict[str, float]  # The figures of the first hit, under their tolerances' names. Empty for no hit.


def fly(drone: Drone, manoeuvre: FixedManoeuvre) -> FlownManoeuvre:
    player, rows = _StickPlayer(manoeuvre), []
    with closing(Simulation(drone, _surroundings(manoeuvre), manoeuvre.mode, _SEED)) as simulation:
        _start(simulation, manoeuvre)
        hit = None
        for tick in manoeuvre.sample_ticks:
            contact = player.play(simulation, tick)
            hit = hit or contact
            rows.append(_row(simulation.state))
        impact = _impact(simulation, manoeuvre, player, hit) if hit else {}
    # Rounded as a baseline is, so that the same flight differs from its record by exactly nothing.
    trace = np.array([[round(float(v), n) for v, n in zip(row, COLUMNS.values(), strict=True)] for row in rows])
    return FlownManoeuvre(trace, {key: round(value, 4) for key, value in impact.items()})


class _StickPlayer:
    """Sends a manoeuvre's sticks to a simulation, from whatever tick that is at."""

    def __init__(self, manoeuvre: FixedManoeuvre) -> None:
        self._ticks = [round(row[0] * TICKS_PER_SECOND) for row in manoeuvre.sticks[:-1]]
        self._sticks = [Sticks(), *(Sticks(*row[1:]) for row in manoeuvre.sticks[:-1])]

    def play(self, simulation: Simulation, until: int) -> Contact | None:
        """Fly up to a tick, and return the first contact on the way."""
        events: list[Event] = []
        while simulation.tick < until:
            begun = bisect_right(self._ticks, simulation.tick)
            end = min(until, self._ticks[begun]) if begun < len(self._ticks) else until
            events += simulation.step(self._sticks[begun], end - simulation.tick)
        return next((event for event in events if isinstance(event, Contact)), None)


def _surroundings(manoeuvre: FixedManoeuvre) -> Track:
    if manoeuvre.wall_x is None:
        return Track(wind=manoeuvre.wind)
    middle = (manoeuvre.wall_x + _WALL_SIZE[0] / 2, 0.0, 0.0)
    return Track(wind=manoeuvre.wind, objects=(Placed(id=_WALL, kind=Kind.BOX, position=middle, size=_WALL_SIZE),))


def _start(simulation: Simulation, manoeuvre: FixedManoeuvre) -> None:
    if manoeuvre.position is None:
        simulation.park()
    else:
        attitude = Rotation.from_euler("xyz", manoeuvre.attitude_deg, degrees=True).as_quat()
        simulation.place(manoeuvre.position, manoeuvre.velocity, attitude)
    if not manoeuvre.armed:
        simulation.disarm()


def _row(state: State) -> list[float]:
    motion = *state.position, *state.velocity, *state.attitude, *state.body_rates
    return [state.time, *motion, *state.rotor_speeds, state.volts, state.amps]


def _impact(simulation: Simulation, manoeuvre: FixedManoeuvre, player: _StickPlayer, hit: Contact) -> dict[str, float]:
    """The figures of a hit.

    One bounce varies by 1 to 2 m/s with how deep its first step happens to sink in. So the hit is flown again from
    starts spread over a tick's travel, and the bounce's figures are their means.
    """
    wall_x = manoeuvre.wall_x if hit.obstacle == _WALL else None
    normal, bounces = np.array((0, 0, 1) if wall_x is None else (-1, 0, 0)), []
    _start(simulation, manoeuvre)
    player.play(simulation, int(hit.time * TICKS_PER_SECOND) - 2)
    before = simulation.save()
    motion = before.motion
    for bounce in range(_BOUNCES):
        position = np.subtract(motion.position, np.multiply(motion.velocity, TICK * bounce / _BOUNCES))
        simulation.restore(replace(before, motion=motion._replace(position=tuple(position.tolist()))))
        clearances = []
        for _ in range(_AFTERMATH_TICKS // _WATCH_TICKS):
            player.play(simulation, simulation.tick + _WATCH_TICKS)
            clearances.append(simulation.reading.position @ normal + (wall_x or 0))
        velocity = simulation.state.velocity
        away = velocity @ normal
        bounces.append((away, math.hypot(*(velocity - away * normal)), min(clearances)))
    return dict(zip(IMPACT_FIGURES, (hit.time, hit.speed, *np.mean(bounces, axis=0).tolist()), strict=True))
