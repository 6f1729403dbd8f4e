"""One running race: a person's flight, the AI opponents beside it, and the referee."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from dronesim.flight.sticks import Sticks
from dronesim.game.flight import Flight
from dronesim.game.headless import MAX_RESPAWNS_AT_A_GATE
from dronesim.game.lookout import Lookout
from dronesim.game.race_pilots import Opponent, starting_at
from dronesim.physics.events import Event
from dronesim.physics.hull import hull_radius
from dronesim.rules.formats import Format, Kind
from dronesim.rules.grid import starting_grid
from dronesim.rules.referee import Referee
from dronesim.rules.standings import Standing, Status
from dronesim.rules.start import go_time

YOU = "You"
RUN_OUT = 3.0  # s that an opponent flies on after its race has ended.


@dataclass(slots=True, eq=False)
class Runner:
    """An opponent in the air."""

    opponent: Opponent
    flight: Flight
    gone_at: float | None = None  # When it leaves the course.
    passed: int = 0
    respawns: int = 0  # When it last flew a gate.


class Race:
    """`flight` stands on the pad at tick 0, and stays the caller's to fly and to close. The seed sets the start.

    Fly it, then call `follow` with the same seconds; or let `advance` do both. To race again, make another.
    """

    def __init__(self, flight: Flight, rules: Format, opponents: Sequence[Opponent] = (), seed: int = 0) -> None:
        self.flight, self.go = flight, go_time(seed)
        self.referee = Referee(rules, flight.course, [YOU, *(opponent.name for opponent in opponents)], self.go)
        self.format = self.referee.format
        flight.wanted_laps = None if self.format.kind is Kind.QUALIFIER else self.format.laps
        radius = max(map(hull_radius, [flight.drone, *(opponent.drone for opponent in opponents)]))
        slots = starting_grid(flight.course.track, 1 + len(opponents), radius)[1:]
        self.runners = [
            Runner(
                who, Flight(who.drone, slot, pilot=starting_at(self.go, who.pilot, 16 * seed + n, self.format), seed=n)
            )
            for n, (who, slot) in enumerate(zip(opponents, slots, strict=True), 1)
        ]
        self.flying = list(self.runners)  # Those still on the course.
        self._lookouts = [Lookout(self.referee, *entrant) for entrant in self.flights.items()]
        self.board = self.referee.board()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        for lookout in self._lookouts:
            lookout.close()
        for runner in self.runners:
            runner.flight.close()

    @property
    def flights(self) -> dict[str, Flight]:
        return {YOU: self.flight, **{runner.opponent.name: runner.flight for runner in self.runners}}

    @property
    def now(self) -> float:
        return self.flight.state.time

    @property
    def yours(self) -> Standing:
        return next(standing for standing in self.board.standings if standing.name == YOU)

    def advance(self, seconds: float, sticks: Sticks) -> list[Event]:
        events = self.flight.advance(seconds, sticks)
        self.follow(seconds, events)
        return events

    def follow(self, seconds: float, events: Sequence[Event]) -> None:
        """The person's drone has just flown this long, and met these events."""
        self._report(YOU, self.flight, events)
        for runner in self.flying:
            self._fly(runner, seconds)
        self.board = self.referee.board()
        ended = {standing.name for standing in self.board.standings if standing.status is not Status.RACING}
        for runner in self.flying:
            if runner.gone_at is None and runner.opponent.name in ended:
                runner.gone_at = self.now + RUN_OUT
        self.flying = [runner for runner in self.flying if runner.gone_at is None or self.now < runner.gone_at]

    def retire(self) -> None:
        """The person gives up."""
        self.referee.retire(YOU)
        self.board = self.referee.board()

    def _fly(self, runner: Runner, seconds: float) -> None:
        name, flight = runner.opponent.name, runner.flight
        self._report(name, flight, flight.advance(seconds, Sticks()))
        if flight.timer.passed > runner.passed:
            runner.passed, runner.respawns = flight.timer.passed, flight.respawns
        elif flight.respawns - runner.respawns >= MAX_RESPAWNS_AT_A_GATE:  # The gate is beyond it.
            self.referee.retire(name)

    def _report(self, name: str, flight: Flight, events: Sequence[Event]) -> None:
        self.referee.observe(name, events, flight.state.time, flight.state.position)
        if flight.spent:
            self.referee.retire(name)
