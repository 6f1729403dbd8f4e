"""Watches the grid for a false start by the flight's own ticks, so that no time depends on when frames were drawn."""

from dronesim.flight.sticks import Sticks
from dronesim.game.flight import Flight
from dronesim.physics.events import Event
from dronesim.replay.notes import Deed
from dronesim.rules.referee import Referee


class Lookout:
    """A `Witness` of a flight that stands on the grid, until it is closed."""

    def __init__(self, referee: Referee, name: str, flight: Flight) -> None:
        self._referee, self._name, self._flight = referee, name, flight
        flight.witnesses.append(self)
        self.beat()

    def close(self) -> None:
        if self in self._flight.witnesses:
            self._flight.witnesses.remove(self)

    def beat(self) -> None:
        if (state := self._flight.state).time <= self._referee.go:
            self._referee.observe(self._name, (), state.time, state.position)

    def about_to_jump(self) -> None: ...

    def did(self, deed: Deed) -> None: ...

    def about_to_fly(self, sticks: Sticks, ticks: int) -> None: ...

    def met(self, event: Event, passed: int | None, lap: float | None) -> None: ...
