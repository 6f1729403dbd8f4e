"""Credits for the laps that a pilot flies."""

import math

from dronesim.controls.notices import Notices
from dronesim.course.course import Course
from dronesim.game.flight import Flight
from dronesim.profile.wallet import Wallet, lap_credits


def credits_per_lap(course: Course) -> int:
    centres = [opening.centre for opening in course.route]
    return lap_credits(sum(map(math.dist, centres, centres[1:] + centres[:1])))


class Earnings:
    def __init__(self, flight: Flight, wallet: Wallet, notices: Notices) -> None:
        self._flight, self._wallet, self._notices = flight, wallet, notices
        self._per_lap = credits_per_lap(flight.course)
        self._paid_laps = 0

    def update(self) -> None:
        laps = len(self._flight.timer.laps)  # A restart sets it back.
        new, self._paid_laps = laps - self._paid_laps, laps
        if earned := self._wallet.earn(new * self._per_lap):
            self._notices.post(f"+{earned:,} credit{'s' * (earned > 1)}", topic="credits")
