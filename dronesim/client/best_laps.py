"""Offers each lap that a pilot flies to the book of personal bests."""

from typing import TYPE_CHECKING

from dronesim.client.companion import Companion
from dronesim.client.osd import clock_text
from dronesim.physics.events import Event
from dronesim.profile.bests import LAP, Best, Bests

if TYPE_CHECKING:
    from dronesim.client.screens.flying import FlightScreen


class BestLaps(Companion):
    """For a person's free flight or race; not for one in which the drone is put into the air or flown for them."""

    def __init__(self, screen: "FlightScreen") -> None:
        self._screen, self._notices = screen, screen.app.notices
        self.book = Bests(screen.flight.course.track, screen.flight.drone, self._notices.post)
        self._offered = 0
        self._before: dict[str, Best | None] = {}

    @property
    def beaten(self) -> dict[str, Best | None]:
        """The measures in which this run has set a best, and what stood before it."""
        return dict(self._before)

    def offer(self, measure: str, seconds: float) -> bool:
        recorder, before = self._screen.recording.recorder, self.book.get(measure)
        if improved := self.book.offer(measure, seconds, recorder.path if recorder else None):
            self._before.setdefault(measure, before)
        return improved

    def update(self, seconds: float, events: list[Event]) -> None:
        laps = self._screen.flight.timer.laps
        for lap in laps[self._offered :]:
            before = self.book.lap
            if self.offer(LAP, lap) and before:
                gain = f", {before.seconds - lap:.3f} s quicker" * (before.seconds - lap >= 0.0005)
                self._notices.post(f"Personal best: {clock_text(lap)}{gain}", topic="best")
        self._offered = len(laps)

    def restart(self) -> None:
        self._offered, self._before = 0, {}

    def close(self) -> None:
        self.book.close()
