"""The arena, as a contest."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from dronesim.course.course import Course, build_course
from dronesim.course.track import Start, Track
from dronesim.flight.sticks import Mode
from dronesim.game.arena.match import Match
from dronesim.game.arena.news import News
from dronesim.game.arena.shots import SHOT_SPEED
from dronesim.garage.drone import Drone
from dronesim.net.arena import GIVE_UP, pack_news, rewind_of
from dronesim.net.lobby import Settings
from dronesim.net.messages import Happening
from dronesim.net.server.contest import Contest, Outcome, Progress
from dronesim.net.server.seat import Seat
from dronesim.net.sightings import unpack_camera
from dronesim.physics.events import Event
from dronesim.physics.hull import hull_radius
from dronesim.physics.state import Floats
from dronesim.pilot.duel import Duellist
from dronesim.pilot.duel_ground import Ground
from dronesim.pilot.pilot import PilotMaker
from dronesim.rules.arena import Limits
from dronesim.storage.errors import InputError

if TYPE_CHECKING:
    from dronesim.net.server.heat import Heat

NEWS_TICKS, REMINDER_TICKS = 30, 2000
LAST_LOOK_TICKS = 3000  # Between the end and the results.
LEAST_TILT, MOST_TILT = math.radians(-30), math.radians(90)


class Arena(Contest):
    replay_kind = "arena"

    def __init__(self, settings: Settings, track: Track, seed: int) -> None:
        super().__init__(settings, track, seed)
        self._random, self._bots = np.random.default_rng(seed), dict[int, Duellist]()
        self._told_tick, self._closes = 0, math.inf

    def starts(self, drones: Sequence[Drone]) -> list[Start]:
        if len(drones) < 2:
            raise InputError("The arena", "needs two drones at least; add AI pilots")
        self._ground = Ground(build_course(self.track), max(map(hull_radius, drones)))
        places: list[Floats] = []
        starts = []
        for _ in drones:
            place, yaw = self._ground.spawn(places, self._random)
            places.append(place)
            starts.append(Start(tuple(place.round(3).tolist()), round(math.degrees(math.remainder(yaw, math.tau)), 1)))
        return starts

    def ai_pilot(self, slot: int, drone: Drone, course: Course, progress: Progress) -> PilotMaker:
        def seated(drone: Drone, course: Course, mode: Mode) -> Duellist:
            skill, rivals = self.settings.ai_skill, lambda: self.match.rivals(slot)
            self._bots[slot] = Duellist(drone, mode, self._ground, skill, rivals, SHOT_SPEED, self._random)
            return self._bots[slot]

        return seated

    def begin(self, heat: "Heat") -> None:
        self._heat, flights, names = heat, [seat.flight for seat in heat.seats], [seat.name for seat in heat.seats]
        self.match = Match(flights, names, Limits.of(self.settings.options), self._ground, self.seed)
        self._follow()

    def flown(self, seat: Seat, events: list[Event]) -> None:
        self._read_tilt(seat)
        if seat.buttons == GIVE_UP:
            self.match.give_up(seat.slot)
        if bot := self._bots.get(seat.slot):
            self.match.flown(seat.slot, 0 if bot.firing else None)
        else:
            self.match.flown(seat.slot, rewind_of(seat.buttons))
        self._follow()

    def advance(self, now: int) -> None:
        for seat in self._heat.seats:
            self._read_tilt(seat)
        self.match.advance(now)
        if self.match.scorer.ended is not None:
            self._closes = min(self._closes, now + LAST_LOOK_TICKS)
        if now - self._told_tick >= NEWS_TICKS:
            self._tell(self.match.take_news(remind=now // REMINDER_TICKS > self._told_tick // REMINDER_TICKS))
            self._told_tick = now

    def left(self, seat: Seat) -> None:
        self.match.retire(seat.slot)

    def outcome(self) -> Outcome | None:
        if self._heat.now < self._closes:
            return None
        return Outcome(self.match.scorer.standings(self.settings.format.points), self.match.scorer.columns())

    def greet(self, member: int) -> None:
        self._tell([self.match.tally], member)

    def _tell(self, news: Sequence[News], member: int | None = None) -> None:
        for data in pack_news(news):
            self._heat.tell(Happening(self._heat.number, data), member)

    def _read_tilt(self, seat: Seat) -> None:
        """A pilot may tilt the camera in flight, and the gun goes with it."""
        if seat.camera:
            self.match.fighters[seat.slot].tilt = min(max(unpack_camera(seat.camera).pitch, LEAST_TILT), MOST_TILT)

    def _follow(self) -> None:
        while self.match.moved:
            slot = self.match.moved.pop()
            seat, fighter = self._heat.seats[slot], self.match.fighters[slot]
            seat.disturb(leap=seat.hidden != fighter.down)
            seat.locked, seat.hidden = fighter.back is not None, fighter.down
            self._heat.bumps.clear(slot)
