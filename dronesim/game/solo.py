"""A session for one person at this computer, with no server."""

from collections.abc import Callable, Sequence
from typing import Any

from dronesim.flight.sticks import Sticks
from dronesim.game.events import FlightEvent, GameEvent
from dronesim.game.flight import Flight
from dronesim.game.session import Entrant, M, Opponent, Session
from dronesim.game.session_view import Participant
from dronesim.replay.header import YOU
from dronesim.rules.standings import Board

OWN_COLOUR = "#ffffff"


class SoloSession(Session[M]):
    """A session that runs on the clock of one person's flight, which stands on the pad. It is a `SessionView`."""

    slot = 0

    def __init__(
        self, mode: M, flight: Flight, opponents: Sequence[Opponent] = (), name: str = YOU, **options: Any
    ) -> None:
        self.flight, self.live, self.flying = flight, False, True
        self.observers: list[Callable[[Sequence[GameEvent]], object]] = []
        self.participants: Sequence[Participant] = [
            Participant(name, OWN_COLOUR, ai=False),
            *(Participant(each.name, each.colour, ai=True, skill=each.skill) for each in opponents),
        ]
        super().__init__(mode, flight.course.track, {name: flight}, opponents, **options)
        self.course = flight.course
        self.own, self.others = self.entrants[0], {entrant.slot: entrant for entrant in self.entrants[1:]}

    @property
    def board(self) -> Board | None:
        return self.mode.board

    def advance(self, seconds: float, sticks: Sticks) -> list[GameEvent]:
        self.flight.advance(self.mode.seconds_to_fly(seconds), sticks)
        self.advance_to(self.flight.time)
        events = self.take_events()
        for observer in self.observers:
            observer(events)
        return events

    def respawn(self) -> None:
        self.mode.respawn(self.own)

    def _observe(self, entrant: Entrant, events: list[FlightEvent]) -> None:
        if entrant.flight is self.flight:
            self._events += events
        super()._observe(entrant, events)
