"""A match as one pilot or spectator has it: the scores, who is down, the shots in the air, and the trigger."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.game.arena.match import GO_TICK
from dronesim.game.arena.news import Downed, Fired, News, Spawned, Struck, Tally, position_of
from dronesim.game.arena.shots import GIVE_UP, RELOAD_TICKS, SHOT_SPEED, Gun, Shot, line_of_fire, trigger_buttons
from dronesim.game.collisions import BEAT_TICKS
from dronesim.game.events import GameEvent
from dronesim.game.session_view import OtherDrone, SessionView
from dronesim.rules.arena import Limits, Score

MOST_BOLTS = 400
_GIVING_UP_TICKS = 100


@dataclass(slots=True, eq=False)
class Bolt:
    """A shot, timed by the picture of the drone that fired it, so that it is seen to leave that drone."""

    shot: Shot
    age: float = -math.inf  # Ticks. Negative until it has left.
    struck: bool = False  # It ends in a drone, and not in a wall.


class MatchView:
    """A match as the news has told it. Each frame: `press`, fly the drone, then `advance` with the events."""

    def __init__(self, session: SessionView, limits: Limits) -> None:
        self.session, self.limits = session, limits
        self.scores = (Score(),) * len(session.participants)
        self.ended: float | None = None
        self.bolts: list[Bolt] = []
        self.launched: list[Bolt] = []  # In this frame; and those that
        self.landed: list[Bolt] = []  # came to their end in it.
        self.downs: dict[int, Downed] = {}
        self._shields: dict[int, int] = {}
        self._gun, self._firing, self._pressed_at, self._giving_up_until = Gun(), False, 0, 0

    @property
    def time(self) -> float:
        """Seconds from the start: negative in the countdown."""
        return self.session.time - GO_TICK / TICKS_PER_SECOND

    @property
    def time_left(self) -> float:
        return max(self.limits.seconds - max(self.time if self.ended is None else self.ended, 0.0), 0.0)

    @property
    def in_play(self) -> bool:
        """Whether the pilot's own gun would fire."""
        session = self.session
        alive = session.flying and session.slot not in self.downs and self.ended is None
        return bool(alive and session.flight and not session.flight.locked and self.time > 0)

    @property
    def targets(self) -> list[OtherDrone]:
        return [other for other in self.session.others.values() if other.visible and self.scores[other.slot].health]

    def shielded(self, slot: int) -> bool:
        return self.tick_of(slot) < self._shields.get(slot, 0)

    def tick_of(self, slot: int) -> float:
        """The tick at which a slot's drone is being shown."""
        if other := self.session.others.get(slot):
            return other.tick
        return (
            self.session.flight.simulation.tick
            if self.session.flying and self.session.flight
            else self.session.time * TICKS_PER_SECOND
        )

    def aimed_at(self) -> OtherDrone | None:
        """The target that is nearest to the sight."""
        if not (flight := self.session.flight):
            return None
        here, way = flight.pose.position, line_of_fire(flight.pose, math.radians(flight.drone.camera_tilt))

        def nearness(other: OtherDrone) -> float:
            offset = other.pose.position - here
            return float(offset @ way) / (math.hypot(*offset.tolist()) + 1e-9)

        return max(self.targets, key=nearness, default=None)

    def press(self, firing: bool) -> None:
        """Hold or release the trigger. A server is told how old the picture of the target is, and judges by that."""
        if not (flight := self.session.flight):
            return
        self._firing, self._pressed_at = firing and self.in_play, flight.simulation.tick
        if flight.simulation.tick < self._giving_up_until:
            flight.buttons, self._firing = GIVE_UP, False
        elif self._firing:
            target = self.aimed_at()
            flight.buttons = trigger_buttons(self.session.time * TICKS_PER_SECOND - target.tick if target else 0)
        else:
            flight.buttons = 0

    def give_up(self) -> None:
        if self.in_play and self.session.flight:
            self._giving_up_until = self.session.flight.simulation.tick + _GIVING_UP_TICKS

    def advance(self, events: Sequence[GameEvent]) -> list[News]:
        """Move the shots on, and return the news among the events."""
        session, flight = self.session, self.session.flight
        if self._firing and flight and session.slot is not None and flight.simulation.tick > self._pressed_at:
            # The match asks the gun at each beat, whatever the frame rate here.
            beats = range(self._pressed_at // BEAT_TICKS * BEAT_TICKS + BEAT_TICKS, flight.simulation.tick, BEAT_TICKS)
            for tick in filter(self._gun.pull, (*beats, flight.simulation.tick)):
                tilt = math.radians(flight.drone.camera_tilt)
                self.bolts.append(Bolt(Shot.aimed(session.slot, tick, flight.pose, tilt, session.course.solids)))
                self._shields.pop(session.slot, None)
        self._firing = False
        news = [event for event in events if isinstance(event, News) and self._take(event)]
        self._move_bolts()
        return news

    def _take(self, news: News) -> bool:
        """Apply one item of news. Returns False if it is of drones that this match does not have."""
        count = len(self.scores)
        match news:
            case Fired(by) if by < count:
                self._shields.pop(by, None)
                start, end = position_of(news.start), position_of(news.end)
                if by != self.session.slot and (reach := math.dist(start, end)):  # One's own are shown at once.
                    way = tuple(np.divide(end - start, reach).tolist())
                    self.bolts.append(Bolt(Shot(by, news.tick, tuple(start.tolist()), way, reach)))
            case Struck(by, tick, victim, age) if max(by, victim) < count:
                for bolt in self.bolts:
                    if bolt.shot.by == by and abs(bolt.shot.tick - tick) < RELOAD_TICKS / 2:
                        bolt.shot.reach, bolt.struck = min(bolt.shot.reach, SHOT_SPEED * age / TICKS_PER_SECOND), True
            case Downed(victim, by) if max(victim, by or 0) < count:
                self.downs[victim] = news
            case Spawned(slot, until) if slot < count:
                self.downs.pop(slot, None)
                self._shields[slot] = until
            case Tally(scores, ended) if len(scores) == count:
                self.scores, self.ended = scores, ended
            case _:
                return False
        return True

    def _move_bolts(self) -> None:
        self.launched, self.landed, flying = [], [], list[Bolt]()
        for bolt in self.bolts[-MOST_BOLTS:]:
            waiting, bolt.age = bolt.age < 0, self.tick_of(bolt.shot.by) - bolt.shot.tick
            if waiting and bolt.age >= 0:
                self.launched.append(bolt)
            (flying if bolt.age < bolt.shot.life else self.landed).append(bolt)
        self.bolts = flying
