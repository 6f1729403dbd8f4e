"""What a mode adds to a heat: its rules. The heat flies the drones, corrects the clients and shows them each other."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from dronesim.course.course import Course
from dronesim.course.track import Start, Track
from dronesim.garage.drone import Drone
from dronesim.net.lobby import Settings
from dronesim.net.server.seat import Seat
from dronesim.physics.events import Event
from dronesim.pilot.pilot import PilotMaker
from dronesim.replay.header import Result, results_of
from dronesim.rules.ruling import Ruling
from dronesim.rules.standings import Standing

if TYPE_CHECKING:
    from dronesim.net.server.heat import Heat

Progress = Callable[[float], None]  # Takes a share of the work; raises once the heat is called off.


@dataclass(frozen=True, slots=True)
class Outcome:
    standings: tuple[Standing, ...]
    scores: dict[str, dict[str, float]] = field(default_factory=dict)  # Further columns, by pilot.
    ruling: Ruling | None = None  # By which a replay's verifier works the standings out again.

    @property
    def results(self) -> list[Result]:
        """For the replay. Where scores decide the order, they stand in place of a time."""
        if not self.scores:
            return results_of(self.standings)
        notes = {name: ", ".join(f"{key} {n:g}" for key, n in row.items()) for name, row in self.scores.items()}
        return [Result(each.name, each.rank, None, notes[each.name].capitalize()) for each in self.standings]


class Contest(ABC):
    """It is made, and asked for `starts` and `ai_pilot`, off the server's loop; the rest must be quick.

    Until `begin`, it may raise InputError to tell the host why the heat cannot be flown.
    """

    replay_kind = "online race"

    def __init__(self, settings: Settings, track: Track, seed: int) -> None:
        self.settings, self.track, self.seed = settings, track, seed

    @abstractmethod
    def starts(self, drones: Sequence[Drone]) -> list[Start]:
        """Where each slot's drone stands."""

    @abstractmethod
    def ai_pilot(self, slot: int, drone: Drone, course: Course, progress: Progress) -> PilotMaker:
        """It flies in acro."""

    @abstractmethod
    def begin(self, heat: "Heat") -> None:
        """The seats exist, and nothing has been flown."""

    @abstractmethod
    def flown(self, seat: Seat, events: list[Event]) -> None:
        """A drone has flown to `seat.tick`. Told every 20 ticks, and sooner if there are events or `seat.buttons`."""

    @abstractmethod
    def advance(self, now: int) -> None:
        """After each turn of the server. `now` is the heat's tick; pilots' drones lag it."""

    @abstractmethod
    def left(self, seat: Seat) -> None:
        """The pilot retired, was lost, or never loaded."""

    @abstractmethod
    def outcome(self) -> Outcome | None:
        """None while the heat goes on."""

    def greet(self, member: int) -> None:  # noqa: B027
        """Tell one who comes to watch whatever was told before, through `heat.tell(message, member)`."""

    def extra(self) -> bytes:
        """Up to 300 bytes that ride in every snapshot."""
        return b""
