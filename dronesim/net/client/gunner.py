"""A bot's hands in the arena: an AI pilot that knows only what a client is told."""

from dataclasses import replace

import numpy as np

from dronesim.flight.sticks import Sticks
from dronesim.game.arena.shots import SHOT_SPEED
from dronesim.net.client.arena import ClientMatch
from dronesim.net.client.heat import ClientHeat
from dronesim.net.client.prediction import PredictedFlight
from dronesim.physics.hull import hull_radius
from dronesim.pilot.duel import Duellist, Rival
from dronesim.pilot.duel_ground import Ground


class Gunner:
    """It fights with the skill that the host chose for AI pilots."""

    def __init__(self, heat: ClientHeat, flight: PredictedFlight) -> None:
        self._match, self._flight, self._skill = ClientMatch(heat), flight, heat.briefing.settings.ai_skill
        self._ground = Ground(heat.course, hull_radius(flight.drone))
        self._random = np.random.default_rng([heat.briefing.seed, heat.slot or 0])
        self._pilot: Duellist | None = None

    def fly(self, ticks: int) -> None:
        match, flight = self._match, self._flight
        if not match.in_play:
            self._pilot = None
        elif not self._pilot:
            self._pilot = Duellist(
                flight.drone, flight.mode, self._ground, self._skill, self._rivals, SHOT_SPEED, self._random
            )
        sticks = self._pilot.sticks(flight.state, 0) if self._pilot else Sticks()
        match.press(bool(self._pilot and self._pilot.firing))
        flight.step(sticks, ticks)
        match.advance()

    def _rivals(self) -> list[Rival]:
        """A shot is judged against the picture, so the picture counts as the present."""
        tick = self._flight.simulation.tick
        return [Rival(other.slot, replace(other.state, tick=tick)) for other in self._match.targets]
