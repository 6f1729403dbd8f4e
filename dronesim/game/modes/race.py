"""A race: the grid, the start, the referee, and who is retired for what."""

from collections.abc import Sequence

from msgspec.structs import replace

from dronesim.course.track import Start, Track
from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.game.events import Finished, FlightEvent, Retired
from dronesim.game.flight import LONGEST_FRAME
from dronesim.game.headless import MAX_RESPAWNS_AT_A_GATE
from dronesim.game.race_pilots import starting_at
from dronesim.game.session import Entrant, GameMode, Opponent, Result
from dronesim.garage.drone import Drone
from dronesim.physics.hull import hull_radius
from dronesim.pilot.pilot import PilotMaker
from dronesim.pilot.racing.plans import plan_for, racer_of
from dronesim.pilot.racing.search import Plan
from dronesim.pilot.racing.skills import Skill
from dronesim.rules.formats import MAX_ENTRANTS, Format, RaceKind
from dronesim.rules.grid import starting_grid
from dronesim.rules.laps import GatePassed
from dronesim.rules.referee import Referee
from dronesim.rules.standings import Board, Status
from dronesim.rules.start import go_time
from dronesim.storage.errors import InputError, quoted
from dronesim.storage.jobs import Progress

RUN_OUT = 3.0  # s that an AI pilot flies on after its race has ended.
LONGEST_RACE = 1800.0  # s. A hosted race's limit.
PATIENCE = 90.0  # s. The longest that a hosted race waits for a pilot's next gate.
BOARD_SECONDS = 0.4  # Between a hosted race's boards, each of which is sent to everyone.


class RaceMode(GameMode):
    """A race under a `Format`. A solo one waits for its pilot to arm; a `hosted` one keeps nobody waiting for long."""

    board: Board
    pays_laps = sets_records = True

    def __init__(self, rules: Format, *, hosted: bool = False) -> None:
        self._rules = replace(rules, limit=min(rules.limit or LONGEST_RACE, LONGEST_RACE)) if hosted else rules
        self._hosted, self._plans = hosted, dict[object, Plan]()
        kinds = {RaceKind.TIME_TRIAL: "time trial", RaceKind.QUALIFIER: "qualifier", RaceKind.FIRST_TO: "race"}
        self.replay_kind = "online race" if hosted else kinds[rules.kind]

    def starts(self, track: Track, drones: Sequence[Drone], seed: int) -> list[Start]:
        if not track.route:
            raise InputError(quoted(track.name), "has no route, so there is nothing to race")
        return [slot.start for slot in starting_grid(track, len(drones), max(map(hull_radius, drones)))]

    def ai_pilot(self, slot: int, opponent: Opponent, progress: Progress) -> PilotMaker:
        session, rules = self.session, self._rules.suited_to(self.session.track)
        pilot = opponent.pilot or racer_of(self._plan(opponent.drone, opponent.skill or Skill.CLUB, progress), slot)
        return starting_at(go_time(session.seed), pilot, MAX_ENTRANTS * session.seed + slot, rules)

    def begin(self) -> None:
        session = self.session
        self.referee = Referee(self._rules, session.course, list(session.flights), go_time(session.seed))
        self.hurried = False  # The rest of a solo race is flown as fast as it can be.
        self.ended_at: dict[Entrant, float] = {}
        self._last_gates = dict.fromkeys(session.entrants, (0.0, 0))  # When, and the respawns by then.
        self._retired: set[Entrant] = set()
        self._news = False  # Whether the referee has heard anything since `advance` last made a board.
        for entrant in session.entrants:
            self.observe(entrant, [])
        if not self._hosted and (own := session.entrants[0].flight).wanted_laps is not None:
            own.wanted_laps = None
        self.board, self._board_due = self.referee.board(), 0.0

    def seconds_to_fly(self, seconds: float) -> float:
        if self.hurried:
            return LONGEST_FRAME
        return seconds if self.session.time or self.session.entrants[0].state.armed else 0.0

    def observe(self, entrant: Entrant, events: list[FlightEvent]) -> None:
        flight, seen = entrant.flight, entrant.flight.simulation.reading
        now = seen.tick / TICKS_PER_SECOND
        self.referee.record(entrant.name, events, now, seen.position)
        self._news = True
        if events and any(isinstance(event, GatePassed) for event in events):
            self._last_gates[entrant] = now, flight.respawns
        if entrant in self._retired or entrant in self.ended_at:
            return
        last_gate, respawns = self._last_gates[entrant]
        if seen.charge_used >= 1 and flight.spent:
            self.call_out(entrant, "has a flat pack")
        elif entrant.opponent and flight.respawns - respawns >= MAX_RESPAWNS_AT_A_GATE:
            self.call_out(entrant, "cannot fly the next gate")
        elif self._hosted and now - last_gate > PATIENCE and self._rules.kind is not RaceKind.QUALIFIER:
            self.session.withdraw(entrant, f"flew no gate for {PATIENCE:g} s")

    def call_out(self, entrant: Entrant, why: str = "") -> None:
        """End a pilot's race, and leave their drone where it is."""
        self.retire(entrant)
        if (standing := self.board.of(entrant.name)) and standing.status is Status.RETIRED:
            self.session.emit(Retired(entrant.slot, why))

    def retire(self, entrant: Entrant) -> None:
        self._retired.add(entrant)
        self._news = True
        self.referee.retire(entrant.name)
        self.board = self.referee.board()

    def advance(self) -> None:
        session = self.session
        if session.time < self._board_due or not self._news:
            return
        self._news = False
        self.board, self._board_due = self.referee.board(), session.time + BOARD_SECONDS if self._hosted else 0.0
        statuses = {standing.name: standing.status for standing in self.board.standings}
        for entrant in session.entrants:
            if entrant in self.ended_at:
                entrant.gone |= bool(entrant.opponent) and session.time >= self.ended_at[entrant] + RUN_OUT
            elif statuses[entrant.name] is not Status.RACING:
                self._end(entrant, statuses[entrant.name])

    def result(self) -> Result | None:
        board = self.board
        return Result(board.standings, format=board.format, ruling=self.referee.ruling) if board.over else None

    def _plan(self, drone: Drone, skill: Skill, progress: Progress) -> Plan:
        """The plan that like drones share, so that one search serves them all even where the cache is read-only."""
        if (key := (skill, drone.body, drone.propeller, drone.motor, drone.battery, drone.tune)) not in self._plans:
            self._plans[key] = plan_for(drone, self.session.course, skill, progress)
        return self._plans[key]

    def _end(self, entrant: Entrant, status: Status) -> None:
        self.ended_at[entrant] = self.session.time
        self.session.collisions.remove(entrant.slot)  # One who has finished cannot knock out those still racing.
        if status is Status.FINISHED:
            self.session.emit(Finished(entrant.slot))
        if not (self._hosted or entrant.opponent):  # Laps flown from now on are no part of it, and earn nothing.
            entrant.flight.wanted_laps = len(entrant.flight.timer.laps)
