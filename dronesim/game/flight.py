"""One drone flying one course: its simulation, its lap timer, and whoever is at the sticks."""

import math
from pathlib import Path
from typing import Self

from numpy.typing import ArrayLike

from dronesim.course.openings import Opening
from dronesim.course.track import Track
from dronesim.flight.arming import Refusal
from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.flight.rates import throttle_floor
from dronesim.flight.sticks import Mode, Sticks
from dronesim.garage.drone import Drone
from dronesim.physics.events import Contact, Event
from dronesim.physics.hull import hull_radius
from dronesim.physics.simulation import STILL, Simulation
from dronesim.physics.state import Pose, State, heading_attitude
from dronesim.pilot.autopilot import PILOT_TICKS, Autopilot
from dronesim.pilot.legs import aim_point
from dronesim.pilot.pilot import Pilot, PilotMaker
from dronesim.replay.telemetry import TELEMETRY_TICKS, Telemetry
from dronesim.rules.laps import LapTimer

LONGEST_FRAME = 0.25  # s. After a longer stall the flight goes on from where it was, instead of flying blind.
SAME_CRASH_SECONDS = 1.0  # The bounces of one tumble are one crash.
_BEAT = math.gcd(PILOT_TICKS, TELEMETRY_TICKS)


class Flight:
    """Use it in a `with` block: the telemetry file is completed on leaving, whatever ends the flight."""

    held: bool  # After a respawn, until the throttle is raised.
    _spare_ticks: float
    _earlier: Pose | None

    def __init__(
        self,
        drone: Drone,
        track: Track | None,
        mode: str = Mode.ACRO,
        *,
        autopilot: bool = False,
        armed: bool = True,
        laps: int | None = None,
        telemetry: Path | None = None,
        prop_damage: bool = False,
        seed: int = 0,
        pilot: PilotMaker | None = None,
    ) -> None:
        self.simulation = Simulation(drone, track, mode, seed, prop_damage=prop_damage)
        self.course = self.simulation.course
        self.wanted_laps = laps
        self.sticks = Sticks()  # The last ones flown.
        self.ticks = 0  # Since the flight was made; a restart does not set this back.
        self._make_pilot = pilot or (Autopilot if autopilot else None)
        self._begin(armed=armed or self._make_pilot is not None)
        self._telemetry = Telemetry(telemetry) if telemetry else None
        self._record()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.simulation.close()
        if self._telemetry:
            self._record()
            telemetry, self._telemetry = self._telemetry, None
            telemetry.close()

    @property
    def drone(self) -> Drone:
        return self.simulation.drone

    @property
    def mode(self) -> Mode:
        return self.simulation.mode

    @property
    def state(self) -> State:
        return self.simulation.state

    @property
    def turtle(self) -> bool:
        return self.simulation.turtle

    @property
    def pose(self) -> Pose:
        """For drawing: between the last two ticks, by the wall time that has not yet made a whole one."""
        return self._earlier.toward(self.state, self._spare_ticks) if self._earlier else self.state

    @property
    def next_opening(self) -> Opening | None:
        return self.course.route[self.timer.next_index] if self.course.route else None

    @property
    def finished(self) -> bool:
        return self.wanted_laps is not None and len(self.timer.laps) >= self.wanted_laps

    def advance(self, seconds: float, sticks: Sticks) -> list[Event]:
        """Fly the whole ticks that this much wall time brings due."""
        due = self._spare_ticks + min(max(seconds, 0.0), LONGEST_FRAME) * TICKS_PER_SECOND
        ticks = int(due + 1e-6)
        self._spare_ticks = max(0.0, due - ticks)
        if not ticks:
            return []
        events = self.step(sticks, ticks - 1)
        self._earlier = self.state
        return events + self.step(sticks, 1)

    def step(self, sticks: Sticks, ticks: int) -> list[Event]:
        """The autopilot, where there is one, ignores the sticks."""
        events = []
        while ticks > 0:
            chunk = min(ticks, _BEAT - self.ticks % _BEAT)
            self.sticks = self._autopilot_sticks(self._autopilot) if self._autopilot else sticks
            self.held = self.held and self.sticks.throttle <= throttle_floor(self.drone.tune.rates) + 0.02
            if self.held:
                self.simulation.wait(chunk)
            else:
                events += [self._score(event) for event in self.simulation.step(self.sticks, chunk)]
            ticks -= chunk
            self.ticks += chunk
            if self.ticks % TELEMETRY_TICKS == 0:
                self._record()
        return events

    def arm(self, sticks: Sticks, turtle: bool = False) -> Refusal | None:
        return self.simulation.arm(sticks, turtle=turtle)

    def disarm(self) -> None:
        self.held = False
        self.simulation.disarm()

    def set_mode(self, mode: str) -> None:
        self.simulation.mode = mode
        self._seat_autopilot()

    def restart(self) -> None:
        """Back to the pad with a fresh pack and no laps, in a fresh world, so that the same sticks fly the same."""
        old = self.simulation
        old.close()
        self.simulation = Simulation(old.drone, self.course.track, old.mode, old.seed, prop_damage=old.prop_damage)
        self._begin(armed=self._make_pilot is not None)

    def respawn(self) -> None:
        """Back to the last gate flown, held there until the throttle is raised. The clock runs on."""
        if (last := self.timer.last_index) is None:
            self.simulation.park(resume=True)
        else:
            opening, ahead = self.course.route[last], self.course.route[self.timer.next_index]
            facing = opening.normal if abs(opening.normal[2]) < 0.9 else ahead.centre - opening.centre
            position = aim_point(self.course.solids, hull_radius(self.drone), opening) + 0.01 * opening.normal
            self.simulation.place(position, attitude=heading_attitude(math.atan2(facing[1], facing[0])), resume=True)
        self.held = last is not None
        self.respawns += 1
        self._earlier = None
        self._seat_autopilot()

    def place(
        self,
        position: ArrayLike,
        velocity: ArrayLike = STILL,
        attitude: ArrayLike = (0, 0, 0, 1),
        body_rates: ArrayLike = STILL,
        *,
        hold: bool = False,
    ) -> None:
        """Into the air, armed; with `hold`, it waits there for the throttle. The clock runs on."""
        self.simulation.place(position, velocity, attitude, body_rates, resume=True)
        self.held, self._earlier = hold, None
        self._seat_autopilot()

    def push(self, impulse: ArrayLike, twist: ArrayLike = STILL) -> None:
        self.simulation.push(impulse, twist)

    def _begin(self, *, armed: bool) -> None:
        self.timer = LapTimer(self.course.track.passes, circuit=self.course.track.circuit)
        self.crashes = self.respawns = 0
        self.held = False
        self._last_crash = -math.inf
        self._spare_ticks = 0.0
        self._earlier = None
        self._seat_autopilot()
        if not armed:
            self.simulation.disarm()

    def _seat_autopilot(self) -> None:
        self._autopilot = self._make_pilot(self.drone, self.course, self.mode) if self._make_pilot else None

    def _autopilot_sticks(self, autopilot: Pilot) -> Sticks:
        if self.ticks % PILOT_TICKS:
            return self.sticks
        if autopilot.stuck:
            self.respawn()
            return Sticks(throttle=0.5)
        return autopilot.sticks(self.state, self.timer.next_index)

    def _score(self, event: Event) -> Event:
        if isinstance(event, Contact):
            if event.crash:
                self.crashes += event.time - self._last_crash > SAME_CRASH_SECONDS
                self._last_crash = event.time
        elif not self.finished:
            self.timer.observe(event)
        return event

    def _record(self) -> None:
        if self._telemetry:
            self._telemetry.write(self.ticks, self.state, self.sticks)
