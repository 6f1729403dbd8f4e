"""One drone flying one course: its simulation, its lap timer, and whoever is at the sticks."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from dronesim.course.openings import Opening
from dronesim.course.track import Track
from dronesim.flight.arming import Refusal
from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.flight.rates import throttle_floor
from dronesim.flight.sticks import Mode, Sticks
from dronesim.flight.tune import Tune
from dronesim.game.witness import Outset, Witness
from dronesim.garage.drone import Drone
from dronesim.physics.events import Contact, Event
from dronesim.physics.hull import hull_radius
from dronesim.physics.simulation import STILL, Simulation
from dronesim.physics.state import Pose, State, heading_attitude
from dronesim.pilot.autopilot import PILOT_TICKS, Autopilot
from dronesim.pilot.legs import aim_point
from dronesim.pilot.pilot import Pilot, PilotMaker
from dronesim.replay import notes
from dronesim.replay.telemetry import TELEMETRY_TICKS, Telemetry
from dronesim.rules.laps import LapTimer

LONGEST_FRAME = 0.25  # s. After a longer stall the flight goes on from where it was, instead of flying blind.
SAME_CRASH_SECONDS = 1.0  # The bounces of one tumble are one crash.
_BEAT = math.gcd(PILOT_TICKS, TELEMETRY_TICKS)


class Flight:
    """Use it in a `with` block: the telemetry file is completed on leaving, whatever ends the flight.

    Whatever is done through its methods is told to its `witnesses`, which is how a replay can fly it again.
    """

    _held: bool
    _outset: Outset | None
    _left: tuple[object, ...] | None  # As the last command left things, if anyone would want to know of a change.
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
        self.witnesses: list[Witness] = []
        self._wanted_laps = laps
        self.sticks = Sticks()  # The last ones flown.
        self.ticks = 0  # Since the flight was made; a restart sets this back only to the last beat.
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
    def held(self) -> bool:
        """After a respawn, until the throttle is raised."""
        return self._held

    @held.setter
    def held(self, held: bool) -> None:
        if held != self._held:
            with self._doing(notes.Hold(bool(held))):
                self._held = held

    @property
    def wanted_laps(self) -> int | None:
        return self._wanted_laps

    @wanted_laps.setter
    def wanted_laps(self, laps: int | None) -> None:
        with self._doing(notes.WantLaps(laps)):
            self._wanted_laps = laps

    @property
    def outset(self) -> Outset | None:
        """How the run began, and the commands since. None once a tick has been flown."""
        self._check_untouched()
        return self._outset

    @property
    def next_opening(self) -> Opening | None:
        return self.course.route[self.timer.next_index] if self.course.route else None

    @property
    def finished(self) -> bool:
        return self.wanted_laps is not None and len(self.timer.laps) >= self.wanted_laps

    @property
    def spent(self) -> bool:
        """Down, on a flat pack. Only a restart gives another."""
        return self.state.charge_used >= 1 and (self.state.touching or self._held)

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
        events: list[Event] = []
        witnesses = self.witnesses
        self._check_untouched()
        while ticks > 0:
            if (chunk := _BEAT - self.ticks % _BEAT) > ticks:
                chunk = ticks
            self.sticks = self._autopilot_sticks(self._autopilot) if self._autopilot else sticks
            self._held = self._held and self.sticks.throttle <= throttle_floor(self.drone.tune.rates) + 0.02
            self._outset = self._left = None
            for witness in witnesses:
                witness.about_to_fly(self.sticks, chunk)
            if self._held:
                self.simulation.wait(chunk)
            elif met := self.simulation.step(self.sticks, chunk):
                events += map(self._score, met)
            ticks -= chunk
            self.ticks += chunk
            if self.ticks % TELEMETRY_TICKS == 0:
                self._record()
                for witness in witnesses:
                    witness.beat()
        self._leave()
        return events

    def arm(self, sticks: Sticks, turtle: bool = False) -> Refusal | None:
        with self._doing(notes.Arm((sticks.roll, sticks.pitch, sticks.yaw, sticks.throttle), turtle)):
            return self.simulation.arm(sticks, turtle=turtle)

    def disarm(self) -> None:
        with self._doing(notes.Disarm()):
            self._held = False
            self.simulation.disarm()

    def set_mode(self, mode: str) -> None:
        with self._doing(notes.SetMode(Mode.named(mode))):
            self.simulation.mode = mode
        self._seat_autopilot()

    def retune(self, tune: Tune) -> None:
        with self._doing(notes.Retune(tune)):
            self.simulation.retune(tune)
        self._seat_autopilot()  # It works its sticks out from the rates.

    def tilt_camera(self, degrees: float) -> None:
        with self._doing(notes.TiltCamera(degrees)):
            self.simulation.drone = replace(self.drone, camera_tilt=degrees)

    def allow_damage(self, allowed: bool) -> None:
        with self._doing(notes.AllowDamage(allowed)):
            self.simulation.prop_damage = allowed

    def recharge(self) -> None:
        """Fit a full pack."""
        with self._doing(notes.Recharge()):
            self.simulation.recharge()

    def restart(self, armed: bool | None = None) -> None:
        """Back to the pad with a fresh pack and no laps, in a fresh world, so that the same sticks fly the same.

        Unless told, it is armed only for an autopilot.
        """
        old, armed = self.simulation, self._make_pilot is not None if armed is None else armed
        with self._doing(notes.Restart(armed)):
            old.close()
            self.ticks -= self.ticks % TELEMETRY_TICKS  # So that every run is sampled at the same ticks of its own.
            self.simulation = Simulation(old.drone, self.course.track, old.mode, old.seed, prop_damage=old.prop_damage)
            self._begin(armed=armed)

    def respawn(self) -> None:
        """Back to the last gate flown, held there until the throttle is raised. The clock runs on."""
        with self._doing(notes.Respawn()):
            self._respawn()

    def _respawn(self) -> None:
        if (last := self.timer.last_index) is None:
            self.simulation.park(resume=True)
        else:
            opening, ahead = self.course.route[last], self.course.route[self.timer.next_index]
            facing = opening.normal if abs(opening.normal[2]) < 0.9 else ahead.centre - opening.centre
            position = aim_point(self.course.solids, hull_radius(self.drone), opening) + 0.01 * opening.normal
            self.simulation.place(position, attitude=heading_attitude(math.atan2(facing[1], facing[0])), resume=True)
        self._held = last is not None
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
        deed = notes.Place(_plain(position), _plain(velocity), _plain(attitude), _plain(body_rates), hold)
        with self._doing(deed):
            self.simulation.place(deed.position, deed.velocity, deed.attitude, deed.body_rates, resume=True)
            self._held, self._earlier = hold, None
        self._seat_autopilot()

    def push(self, impulse: ArrayLike, twist: ArrayLike = STILL) -> None:
        deed = notes.Push(_plain(np.broadcast_to(impulse, 3)), _plain(np.broadcast_to(twist, 3)))
        with self._doing(deed):
            self.simulation.push(deed.impulse, deed.twist)

    @contextmanager
    def _doing(self, deed: notes.Deed) -> Iterator[None]:
        self._check_untouched()
        outset = self._outset  # A restart is not part of the outset that it makes.
        for witness in self.witnesses if isinstance(deed, notes.Jump) else ():
            witness.about_to_jump()
        yield
        self._tell(deed, outset)

    def _tell(self, deed: notes.Deed, outset: Outset | None) -> None:
        if outset:
            outset.deeds.append(deed)
        for witness in self.witnesses:
            witness.did(deed)
        self._leave()

    def _leave(self) -> None:
        self._left = self._mark() if self.witnesses or self._outset else None

    def _mark(self) -> tuple[object, ...]:
        simulation = self.simulation
        return simulation, simulation.revision, simulation.drone, self.timer.passed

    def _check_untouched(self) -> None:
        if self._left and self._left != self._mark():
            self._tell(notes.Overruled(), self._outset)

    def _begin(self, *, armed: bool) -> None:
        self.timer = LapTimer(self.course.track.passes, circuit=self.course.track.circuit)
        self.crashes = self.respawns = 0
        self._held = False
        self._last_crash = -math.inf
        self._spare_ticks = 0.0
        self._earlier = None
        self._seat_autopilot()
        if not armed:
            self.simulation.disarm()
        self._outset = Outset(self.drone, self.mode, self.simulation.prop_damage, armed, self._wanted_laps, [])
        self._leave()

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
        passed = lap = None
        if isinstance(event, Contact):
            if event.crash:
                self.crashes += event.time - self._last_crash > SAME_CRASH_SECONDS
                self._last_crash = event.time
        elif not self.finished:
            index, laps = self.timer.next_index, len(self.timer.laps)
            passed = index if self.timer.observe(event) else None
            lap = self.timer.laps[-1] if len(self.timer.laps) > laps else None
        for witness in self.witnesses:
            witness.met(event, passed, lap)
        return event

    def _record(self) -> None:
        if self._telemetry:
            self._telemetry.write(self.ticks, self.state, self.sticks)


def _plain(numbers: ArrayLike) -> Any:
    return tuple(np.atleast_1d(np.asarray(numbers, np.float64)).tolist())
