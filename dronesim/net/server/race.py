"""A race, as a contest."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from dronesim.course.course import Course
from dronesim.course.track import Start, Track
from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.game.race_pilots import starting_at
from dronesim.garage.drone import Drone
from dronesim.net.lobby import Settings
from dronesim.net.messages import Standings
from dronesim.net.server.contest import Contest, Outcome, Progress
from dronesim.net.server.seat import Seat
from dronesim.physics.events import Event
from dronesim.physics.hull import hull_radius
from dronesim.pilot.pilot import PilotMaker
from dronesim.pilot.racing.plans import plan_for, racer_of
from dronesim.pilot.racing.search import Plan
from dronesim.rules.formats import Kind
from dronesim.rules.grid import starting_grid
from dronesim.rules.referee import Referee
from dronesim.rules.standings import Board, Status
from dronesim.rules.start import go_time
from dronesim.storage.errors import InputError, quoted

if TYPE_CHECKING:
    from dronesim.net.server.heat import Heat

LONGEST_RACE = 1800.0  # s.
IDLE_TICKS = 90 * TICKS_PER_SECOND  # So long without a gate retires a pilot, whom the rest would be waiting for.
BOARD_TICKS = 400


class Race(Contest):
    def __init__(self, settings: Settings, track: Track, seed: int) -> None:
        super().__init__(settings, track, seed)
        if not track.route:
            raise InputError(quoted(track.name), "has no route, so there is nothing to race")
        self._go, self._plan, self._board_tick = go_time(seed), list[Plan](), 0

    def starts(self, drones: Sequence[Drone]) -> list[Start]:
        return [slot.start for slot in starting_grid(self.track, len(drones), max(map(hull_radius, drones)))]

    def ai_pilot(self, slot: int, drone: Drone, course: Course, progress: Progress) -> PilotMaker:
        self._plan = self._plan or [plan_for(drone, course, self.settings.ai_skill, progress)]
        rules = self.settings.format.suited_to(self.track)
        return starting_at(self._go, racer_of(self._plan[0], slot), self.seed + slot, rules)

    def begin(self, heat: "Heat") -> None:
        self._heat, rules = heat, self.settings.format
        rules = replace(rules, limit=min(rules.limit or LONGEST_RACE, LONGEST_RACE))
        self._referee = Referee(rules, heat.course, [seat.name for seat in heat.seats], self._go)
        for seat in heat.seats:
            self._referee.observe(seat.name, (), 0.0, seat.flight.state.position)
        self._board: Board = self._referee.board()
        self._gates = dict.fromkeys(heat.seats, (0, 0))  # How many each has flown, and the tick of the last.

    def flown(self, seat: Seat, events: list[Event]) -> None:
        seen = seat.flight.simulation.reading
        self._referee.observe(seat.name, events, seen.tick / TICKS_PER_SECOND, seen.position)

    def advance(self, now: int) -> None:
        if self._board_tick and now - self._board_tick < BOARD_TICKS:
            return
        board, first = self._referee.board(), not self._board_tick
        if first or board != self._board:
            self._heat.tell(Standings(self._heat.number, board))
        self._board, self._board_tick = board, max(now, 1)
        for seat in self._heat.seats:
            standing = board.of(seat.name)
            if standing is None or standing.status is not Status.RACING:
                self._heat.bumps.remove(seat.slot)  # One who has finished cannot knock out those still racing.
                seat.gone |= seat.member is None and now - self._gates[seat][1] > 2 * TICKS_PER_SECOND
            elif standing.passed != self._gates[seat][0]:
                self._gates[seat] = standing.passed, now
            elif now - self._gates[seat][1] > IDLE_TICKS and board.format.kind is not Kind.QUALIFIER:
                self._heat.withdraw(seat, f"flew no gate for {IDLE_TICKS // TICKS_PER_SECOND} s")

    def left(self, seat: Seat) -> None:
        self._referee.retire(seat.name)

    def outcome(self) -> Outcome | None:
        return Outcome(self._board.standings, ruling=self._referee.ruling) if self._board.over else None

    def greet(self, member: int) -> None:
        self._heat.tell(Standings(self._heat.number, self._board), member)
