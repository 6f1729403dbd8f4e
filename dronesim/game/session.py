"""A running game: who flies in it, its clock, its collisions, its recorder and its result.

A `Session` is the same object alone and on a server. A `GameMode` holds its rules. The mode hears of each drone at
fixed ticks of that drone's own clock, so the frame rate and the network change no result, but for when a blow lands.
"""

import math
import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Generic, Self, TypeVar

from msgspec.structs import replace

from dronesim.course.course import Course, build_course
from dronesim.course.track import Start, Track
from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.flight.sticks import Mode, Sticks
from dronesim.game.collisions import BEAT_TICKS, DroneCollisions
from dronesim.game.events import Ended, FlightEvent, GameEvent, Restarted, Retired
from dronesim.game.flight import LONGEST_FRAME, Flight, FlightListener
from dronesim.game.recording import Recorder
from dronesim.garage.drone import Drone
from dronesim.maths import spun
from dronesim.physics.state import Pose, State
from dronesim.pilot.autopilot import PILOT_TICKS, Autopilot
from dronesim.pilot.pilot import Pilot, PilotMaker
from dronesim.pilot.racing.skills import Skill
from dronesim.replay.header import Placing, results_of
from dronesim.rules.formats import Format
from dronesim.rules.lessons.judge import Verdict
from dronesim.rules.ruling import Ruling
from dronesim.rules.standings import Board, Standing
from dronesim.storage.jobs import Progress, no_progress

_MOST_AT_ONCE = round(LONGEST_FRAME * TICKS_PER_SECOND)
_NO_STICKS = Sticks()


@dataclass(frozen=True, slots=True, eq=False)
class Opponent:
    """An AI pilot who is to take part."""

    name: str
    colour: str  # As in "#ff5c54".
    drone: Drone
    pilot: PilotMaker | None = None  # None leaves it to the mode, by the skill.
    skill: Skill | None = None


@dataclass(eq=False)
class Entrant(FlightListener):
    """One drone in a session. An AI's is flown by the session, and a person's by whoever has their sticks."""

    slot: int
    name: str
    flight: Flight
    opponent: Opponent | None
    observe: Callable[["Entrant", list[FlightEvent]], None]
    starts_at: float = 0.0  # On the session's clock: when its own begins.
    hidden: bool = False
    gone: bool = False  # It is flown no more.
    camera_tilt: float | None = None  # In radians, where a distant pilot's screen reports another than the drone's.
    leaps: int = 0  # How often it has been put somewhere instead of flying there.
    lag: float = 0.0  # Seconds by which an AI's drone, which is flown in whole beats, is behind the session's clock.
    _read: tuple[object, State] | None = None  # The last state and pose, and what they stand for.
    _posed: tuple[object, Pose] | None = None

    def before_jump(self) -> None:
        self.leaps += 1

    def after_step(self, events: list[FlightEvent]) -> None:
        self.observe(self, events)

    @property
    def visible(self) -> bool:
        return not (self.gone or self.hidden)

    @property
    def drone(self) -> Drone:
        return self.flight.drone

    @property
    def pose(self) -> Pose:
        """The pose to draw. An AI's drone is carried on to the session's clock at its present speed and spin."""
        if not self.opponent:
            return self.flight.pose
        state, lag = self.state, self.lag
        if self._posed is None or self._posed[0] != (state, lag):
            pose = Pose(state.position + lag * state.velocity, spun(state.attitude, state.body_rates, lag))
            self._posed = (state, lag), pose
        return self._posed[1]

    @property
    def state(self) -> State:
        """The drone's state. Its readers share it, so they must leave its arrays as they are."""
        simulation = self.flight.simulation
        if self._read is None or self._read[0] != (simulation, simulation.revision):
            self._read = (simulation, simulation.revision), simulation.state
        return self._read[1]

    @property
    def tick(self) -> int:
        return self.flight.simulation.tick


@dataclass(frozen=True, slots=True)
class Result:
    """How a session ended."""

    standings: tuple[Standing, ...] = ()
    scores: dict[str, dict[str, float]] = field(default_factory=dict)  # A mode's further columns, by pilot.
    format: Format | None = None  # A race's,
    ruling: Ruling | None = None  # and what a verifier needs to work its standings out again.
    verdict: Verdict | None = None  # A lesson's.

    @property
    def placings(self) -> list[Placing]:
        """The standings as a replay keeps them. Where scores decide the order, they stand in place of a time."""
        if not self.scores:
            return results_of(self.standings)
        notes = {name: ", ".join(f"{key} {n:g}" for key, n in row.items()) for name, row in self.scores.items()}
        return [Placing(each.name, each.rank, None, notes[each.name].capitalize()) for each in self.standings]


class GameMode:
    """The rules of one kind of game. This base class has none.

    `starts` and `ai_pilot` may be slow, and may raise `InputError` to say why the game cannot be flown.
    """

    session: "Session[Self]"
    replay_kind: str | None = None  # What its replays are listed as. With None, it is not recorded.
    staggered = False  # Whether each drone's part of a replay begins when that drone first moves.
    pays_laps = False  # Whether a person's laps earn credits as they are flown,
    sets_records = False  # and whether they count for personal bests.
    allows_damage = True  # Whether a solo pilot's own setting for prop damage applies.
    beat_ticks = BEAT_TICKS
    board: Board | None = None  # The standings so far, in a mode that has a race's.

    def starts(self, track: Track, drones: Sequence[Drone], seed: int) -> list[Start]:
        """The starting place of each slot's drone."""
        return [track.start] * len(drones)

    def ai_pilot(self, slot: int, opponent: Opponent, progress: Progress) -> PilotMaker:
        """The pilot who flies an opponent's drone in the run that is about to begin."""
        return opponent.pilot or Autopilot

    def begin(self) -> None:
        """Set up a run. The entrants stand at their starts, and nothing has been flown."""

    def seconds_to_fly(self, seconds: float) -> float:
        """How far a solo game moves on in a frame of this length."""
        return seconds

    def observe(self, entrant: Entrant, events: list[FlightEvent]) -> None:
        """Judge a drone that has flown on. It is told each `beat_ticks`, and sooner if it has events or buttons."""

    def advance(self) -> None:
        """Follow the session's clock, which has moved. A distant pilot's drone lags it."""

    def respawn(self, entrant: Entrant) -> None:
        """Answer a solo pilot's call for a respawn."""
        entrant.flight.respawn()

    def retire(self, entrant: Entrant) -> None:
        """Count out a pilot who gave up, was lost, or never loaded."""

    def recap(self) -> list[GameEvent]:
        """The events that bring a latecomer up to date."""
        return []

    def result(self) -> Result | None:
        """The game's result; None while it goes on."""
        return None


M = TypeVar("M", bound=GameMode, covariant=True)


class Session(Generic[M]):
    """One game under one mode. People take the first slots; their flights stay the caller's to fly and to close.

    The seed decides whatever the mode leaves to chance. `starts` are the mode's, if the caller has asked it already.
    """

    def __init__(
        self,
        mode: M,
        track: Track,
        people: Mapping[str, Flight],
        opponents: Sequence[Opponent] = (),
        *,
        seed: int = 0,
        starts: Sequence[Start] | None = None,
        collisions: bool = False,
        prop_damage: bool = False,
        progress: Progress = no_progress,
    ) -> None:
        self.mode, self.track, self.course, self.seed = mode, track, build_course(track), seed
        self.entrants = [Entrant(n, *person, None, self._observe) for n, person in enumerate(people.items())]
        self.recorder: Recorder | None = None
        self.result: Result | None = None
        self.runs = 0  # Begun so far.
        self._collide, self._events = collisions, list[GameEvent]()
        self._opponents = dict(enumerate(opponents, len(people)))
        mode.session = self
        drones = [each.drone for each in self.entrants] + [each.drone for each in opponents]
        starts = starts or mode.starts(track, drones, seed)
        self._choose_pilots(progress)
        with ExitStack() as opened:
            for slot, opponent in self._opponents.items():
                own, pilot = replace(track, start=starts[slot]), partial(self._seat_pilot, slot)
                flight = opened.enter_context(
                    Flight(opponent.drone, own, pilot=pilot, seed=slot, prop_damage=prop_damage)
                )
                self.entrants.append(Entrant(slot, opponent.name, flight, opponent, self._observe))
            for entrant in self.entrants:
                entrant.flight.listeners.append(entrant)
                opened.callback(entrant.flight.listeners.remove, entrant)
            opened.callback(self.stop_recording)
            self._begin()
            self._opened = opened.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._opened.close()

    @property
    def flights(self) -> dict[str, Flight]:
        return {entrant.name: entrant.flight for entrant in self.entrants}

    @property
    def tick(self) -> int:
        return math.floor(self.time * TICKS_PER_SECOND + 1e-6)

    def advance_to(self, time: float) -> None:
        """Move the clock, fly the AI pilots up to its last whole beat, and apply the rules."""
        self.time = time
        for entrant in self.entrants:
            if entrant.opponent and not entrant.gone and time > entrant.starts_at:
                self._fly_opponent(entrant, (time - entrant.starts_at) * TICKS_PER_SECOND)
        self.mode.advance()
        if self.result is None and (result := self.mode.result()):
            self.result = result
            self.emit(Ended())

    def emit(self, *events: GameEvent) -> None:
        self._events += events

    def take_events(self) -> list[GameEvent]:
        """Return the events since the last call."""
        events, self._events = self._events, []
        return events

    def withdraw(self, entrant: Entrant, why: str = "") -> None:
        """Take a drone off the course for the rest of the run. A result that it has already flown stands."""
        if not entrant.gone:
            entrant.gone = True
            self.collisions.remove(entrant.slot)
            self.mode.retire(entrant)
            self.emit(Retired(entrant.slot, why))

    def restart(self, seed: int | None = None) -> None:
        """Begin another run. The recording of this one ends."""
        self.stop_recording()
        self.seed = secrets.randbits(24) if seed is None else seed
        self._choose_pilots(no_progress)
        for entrant in self.entrants:
            entrant.starts_at, entrant.hidden, entrant.gone, entrant.flight.locked = 0.0, False, False, False
            entrant.flight.restart()
        self.emit(Restarted())
        self._begin()

    def new_recorder(self, path: Path | None, name: str = "") -> Recorder:
        return Recorder(self.flights, path, kind=self.mode.replay_kind or "", name=name, staggered=self.mode.staggered)

    def start_recording(self, path: Path | None) -> Recorder:
        """Record the run from here. With no path, the replay is kept in memory."""
        self.stop_recording()
        self.recorder = self.new_recorder(path)
        return self.recorder

    def stop_recording(self) -> None:
        """Complete the replay, with the result if there is one."""
        recorder, self.recorder = self.recorder, None
        if recorder and self.result:
            recorder.results, recorder.ruling = self.result.placings, self.result.ruling
        if recorder:
            recorder.close()

    def _fly_opponent(self, entrant: Entrant, due: float) -> None:
        """Fly an AI's drone to the last tick before `due` at which its pilot moves the sticks."""
        flown = entrant.flight.simulation.tick
        goal = min(int(due + 1e-6), flown + _MOST_AT_ONCE) // PILOT_TICKS * PILOT_TICKS
        entrant.lag = min(max(due - goal, 0.0), PILOT_TICKS) / TICKS_PER_SECOND
        if goal > flown:
            try:
                entrant.flight.step(_NO_STICKS, goal - flown)
            except FloatingPointError:
                self.withdraw(entrant, "has a drone that cannot be flown")

    def _begin(self) -> None:
        self.time, self.runs = 0.0, self.runs + 1
        self.result = None
        self.collisions = DroneCollisions({each.slot: each.flight for each in self.entrants if self._collide})
        self.mode.begin()

    def _choose_pilots(self, progress: Progress) -> None:
        self._pilots = {slot: self.mode.ai_pilot(slot, each, progress) for slot, each in self._opponents.items()}

    def _seat_pilot(self, slot: int, drone: Drone, course: Course, mode: Mode) -> Pilot:
        return self._pilots[slot](drone, course, mode)

    def _observe(self, entrant: Entrant, events: list[FlightEvent]) -> None:
        if entrant.gone:
            return
        tick = entrant.flight.simulation.tick
        if events or entrant.flight.buttons or tick % self.mode.beat_ticks == 0:
            self.mode.observe(entrant, events)
        if self._collide and tick % BEAT_TICKS == 0:
            self._events += self.collisions.note(entrant.slot)
