"""The arena: a match in which drones shoot at each other."""

import math
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from dronesim.course.course import Course, build_course
from dronesim.course.track import Start, Track
from dronesim.flight.sticks import Mode
from dronesim.game.arena.match import Match
from dronesim.game.arena.shots import GIVE_UP, SHOT_SPEED, rewind_of
from dronesim.game.events import FlightEvent, GameEvent
from dronesim.game.session import Entrant, GameMode, Opponent, Result
from dronesim.garage.drone import Drone
from dronesim.physics.hull import hull_radius
from dronesim.pilot.duel import Duellist
from dronesim.pilot.nav_graph import NavGraph
from dronesim.pilot.pilot import PilotMaker
from dronesim.pilot.racing.skills import Skill
from dronesim.rules.arena import Limits
from dronesim.rules.formats import Format
from dronesim.storage.errors import InputError
from dronesim.storage.jobs import Progress

LAST_LOOK_TICKS = 3000  # Between the end and the results.
LEAST_TILT, MOST_TILT = math.radians(-30), math.radians(90)


def arena_track(track: Track) -> Track:
    """The track with no route: in the arena, gates are only cover."""
    return replace(track, route=())


class ArenaMode(GameMode):
    """A match to a limit of time or kills. A `hosted` one judges each shot by the older picture that its pilot saw."""

    def __init__(self, limits: Limits, scoring: Format | None = None, *, hosted: bool = False) -> None:
        """Set the match's limits. `scoring` has the table of points."""
        self.limits, self._scoring, self._hosted = limits, scoring or Format(), hosted
        self.replay_kind = "arena" if hosted else None
        self._bots: dict[int, Duellist] = {}

    def starts(self, track: Track, drones: Sequence[Drone], seed: int) -> list[Start]:
        if len(drones) < 2:
            raise InputError("The arena", "needs two drones at least; add AI pilots")
        self._random = np.random.default_rng(seed)
        self._graph = NavGraph(build_course(track), max(map(hull_radius, drones)))
        self._starts = self._spread(len(drones))
        return self._starts

    def ai_pilot(self, slot: int, opponent: Opponent, progress: Progress) -> PilotMaker:
        def seated(drone: Drone, course: Course, mode: Mode) -> Duellist:
            skill, rivals = opponent.skill or Skill.CLUB, lambda: self.match.rivals(slot)
            self._bots[slot] = Duellist(drone, mode, self._graph, skill, rivals, SHOT_SPEED, self._random)
            return self._bots[slot]

        return seated

    def begin(self) -> None:
        flights, self._closes = self.session.flights, math.inf
        if self.session.runs > 1:
            self._starts = self._spread(len(flights))
        self.match = Match(
            list(flights.values()), list(flights), self.limits, self._graph, self.session.seed, self._starts
        )
        self._follow()

    def observe(self, entrant: Entrant, events: list[FlightEvent]) -> None:
        self._aim(entrant)
        buttons, rewind = entrant.flight.buttons, None
        if buttons == GIVE_UP:
            self.match.give_up(entrant.slot)
        elif (bot := self._bots.get(entrant.slot)) and bot.firing:
            rewind = 0
        elif buttons:
            rewind = rewind_of(buttons) if self._hosted else 0
        self.match.flown(entrant.slot, rewind)
        self._follow()

    def advance(self) -> None:
        for entrant in self.session.entrants:
            self._aim(entrant)
        self.match.advance(self.session.tick)
        if self.match.scorer.ended is not None:
            self._closes = min(self._closes, self.session.tick + LAST_LOOK_TICKS)
        self.session.emit(*self.match.take_news())

    def retire(self, entrant: Entrant) -> None:
        self.match.retire(entrant.slot)

    def recap(self) -> list[GameEvent]:
        return [self.match.tally]

    def result(self) -> Result | None:
        if self.session.tick < self._closes:
            return None
        scorer = self.match.scorer
        return Result(scorer.standings(self._scoring.points_for(len(scorer.names))), scorer.columns())

    def _spread(self, count: int) -> list[Start]:
        """Choose starting places in the air, well apart."""
        starts: list[Start] = []
        for _ in range(count):
            place, yaw = self._graph.spawn([np.array(start.position) for start in starts], self._random)
            starts.append(Start(tuple(place.round(3).tolist()), round(math.degrees(math.remainder(yaw, math.tau)), 1)))
        return starts

    def _aim(self, entrant: Entrant) -> None:
        """Point the gun along the camera, which a pilot may tilt in flight."""
        tilt = math.radians(entrant.drone.camera_tilt) if entrant.camera_tilt is None else entrant.camera_tilt
        self.match.fighters[entrant.slot].tilt = min(max(tilt, LEAST_TILT), MOST_TILT)

    def _follow(self) -> None:
        while self.match.moved:
            slot = self.match.moved.pop()
            entrant, fighter = self.session.entrants[slot], self.match.fighters[slot]
            entrant.flight.locked, entrant.hidden = fighter.back is not None, fighter.down
            self.session.collisions.clear(slot)
