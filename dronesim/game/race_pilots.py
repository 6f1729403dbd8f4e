"""AI pilots as entrants: who they are, how they look, and how they wait for the start."""

import dataclasses
import random
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from dronesim.flight.sticks import Sticks
from dronesim.game.pacing import Pacing
from dronesim.garage.build import BuiltDrone, Colors
from dronesim.garage.drone import Drone
from dronesim.physics.state import State
from dronesim.pilot.pilot import Pilot, PilotMaker
from dronesim.pilot.racing.plans import racer_of
from dronesim.pilot.racing.racer import Racer
from dronesim.pilot.racing.search import Plan
from dronesim.pilot.racing.skills import Skill
from dronesim.rules.formats import Format

# Call signs with different initials, and colours that are neither the gates' amber nor the pilot's white.
LIVERIES = {
    "Kestrel": "#ff5c54",
    "Swift": "#3fc8ff",
    "Merlin": "#b388ff",
    "Hornet": "#c8f04a",
    "Osprey": "#ff7fd0",
    "Tern": "#35e0c0",
    "Falcon": "#5c7cff",
}
MAX_OPPONENTS = len(LIVERIES)
EASING = 0.02  # Of the pace.
REACTION = (0.18, 0.35)  # s from the tone to the throttle. A guess at a person's.


@dataclasses.dataclass(frozen=True, slots=True, eq=False)
class Opponent:
    name: str
    colour: str  # As in "#ff5c54".
    drone: Drone
    pilot: PilotMaker
    skill: Skill | None = None


def opponents_of(drone: Drone, skills: Sequence[Skill], plans: Mapping[Skill, Plan]) -> list[Opponent]:
    """Each has small errors of its own, and is a little slower than the last of its skill, so the field spreads."""
    if len(skills) > MAX_OPPONENTS:
        raise ValueError(f"there are at most {MAX_OPPONENTS} opponents")
    return [
        Opponent(
            name, colour, painted(drone, colour), racer_of(_eased(plans[skill], skills[:n].count(skill)), n), skill
        )
        for n, (skill, (name, colour)) in enumerate(zip(skills, LIVERIES.items(), strict=False))
    ]


def _eased(plan: Plan, steps: int) -> Plan:
    return dataclasses.replace(plan, habits=plan.habits_at(1 - EASING * steps))


def painted(drone: Drone, colour: str) -> Drone:
    """A drone given by measured coefficients has no parts to paint."""
    if not isinstance(drone, BuiltDrone):
        return drone
    return replace(drone, build=replace(drone.build, colors=Colors(colour, colour, colour, colour)))


def starting_at(go: float, maker: PilotMaker, seed: int = 0, rules: Format | None = None) -> PilotMaker:
    """The pilot keeps its throttle shut until it has heard the start. Told the rules, it makes its pack last."""
    quickest, slowest = REACTION
    release = go + quickest + random.Random(seed).random() * (slowest - quickest)
    pacing = Pacing(rules, go) if rules else None  # It outlives the pilot, who is made again at each respawn.
    return lambda drone, course, mode: _OnTheGrid(maker(drone, course, mode), release, pacing)


class _OnTheGrid:
    def __init__(self, pilot: Pilot, release: float, pacing: Pacing | None) -> None:
        self._pilot, self._release, self._pacing = pilot, release, pacing
        self._slips = 0

    @property
    def stuck(self) -> bool:
        return self._pilot.stuck

    def sticks(self, state: State, next_index: int) -> Sticks:
        if self._pacing and isinstance(self._pilot, Racer):
            if self._pilot.slips > self._slips:
                self._slips = self._pilot.slips
                self._pacing.slipped()
            self._pilot.pace = self._pacing.pace(state, next_index)
        return Sticks() if state.time < self._release else self._pilot.sticks(state, next_index)
