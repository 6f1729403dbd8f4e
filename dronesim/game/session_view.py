"""A game as one pilot or spectator sees it. A solo session and a connection to a server both have this face."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from dronesim.course.course import Course
from dronesim.course.track import Track
from dronesim.flight.sticks import Sticks
from dronesim.game.events import GameEvent
from dronesim.game.flight import Flight
from dronesim.game.session import Result
from dronesim.garage.drone import Drone
from dronesim.physics.state import Pose, State
from dronesim.pilot.racing.skills import Skill
from dronesim.rules.standings import Board


class Participant(NamedTuple):
    """The pilot who flies in a slot."""

    name: str
    colour: str  # As in "#ff5c54".
    ai: bool
    skill: Skill | None = None


class OtherDrone(Protocol):
    """Somebody else's drone, as it is to be drawn."""

    slot: int
    name: str

    @property
    def drone(self) -> Drone: ...
    @property
    def pose(self) -> Pose: ...
    @property
    def state(self) -> State: ...
    @property
    def visible(self) -> bool: ...
    @property
    def tick(self) -> float:
        """The tick at which it is being shown, which a network delays."""


class SessionView(Protocol):
    """What a screen may read of a game, and the few things that a pilot may ask of it."""

    track: Track
    course: Course
    seed: int
    participants: Sequence[Participant]  # By slot.
    live: bool  # Whether it goes on under a menu.
    flying: bool  # Whether the pilot still has a drone in it.
    result: Result | None
    observers: list[Callable[[Sequence[GameEvent]], object]]  # Each hears all that `advance` returns, and the end.

    @property
    def slot(self) -> int | None:
        """The pilot's own slot; None for a spectator."""

    @property
    def flight(self) -> Flight | None: ...
    @property
    def others(self) -> Mapping[int, OtherDrone]: ...
    @property
    def time(self) -> float:
        """Seconds on the game's clock: negative before it starts, and -inf while others are loading."""

    @property
    def board(self) -> Board | None: ...

    def advance(self, seconds: float, sticks: Sticks) -> list[GameEvent]:
        """Fly a frame. Returns the events of the pilot's own drone, and those that concern everyone."""

    def restart(self) -> None: ...
    def respawn(self) -> None: ...
