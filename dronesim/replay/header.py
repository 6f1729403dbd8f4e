"""What a replay says of itself, of each drone in it, and of how it ended."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Any

from msgspec import Meta, Struct, json

from dronesim.course.assets import without_names
from dronesim.course.track import Start, Track
from dronesim.flight.sticks import Mode
from dronesim.garage.build import BuiltDrone
from dronesim.garage.drone import Drone
from dronesim.replay.notes import Seconds
from dronesim.rules.ruling import Ruling
from dronesim.rules.standings import Standing, Status

FREE_FLIGHT, FREESTYLE = "free flight", "freestyle"
YOU = "You"
MAX_DRONES = 64
MAX_TEXT = 200
Text = Annotated[str, Meta(max_length=MAX_TEXT)]


class ReplayHeader(Struct, frozen=True, kw_only=True):
    """A replay's description. It comes first, so that a list of replays need not read further."""

    name: Text = ""  # Given by a person. The disk budget spares a replay that has one.
    kind: Text = FREE_FLIGHT
    created: Annotated[float, Meta(ge=0, le=3e10)]  # Unix time.
    track: Text
    track_digest: Text
    pilot: Text
    drone: Text
    physics: int
    fingerprint: Text
    received: bool = False  # From someone else.

    @property
    def own(self) -> bool:
        """Whether it was flown here, by hand."""
        return self.pilot == YOU and not self.received

    def called(self, name: str) -> str:
        """The name to show for a pilot. Everyone is "You" in their own files."""
        return "Friend" if self.received and name == YOU else name


class DroneHeader(Struct, frozen=True, kw_only=True):
    """One drone, as it stood before the first command."""

    name: Text
    measured: Drone | None = None
    built: BuiltDrone | None = None  # Whole, so that it needs no catalogue and outlives changes to one.
    start: Start | None = None  # Its own place on a starting grid.
    mode: Mode = Mode.ACRO
    seed: Annotated[int, Meta(ge=0)] = 0
    prop_damage: bool = False
    armed: bool = True
    laps: int | None = None
    from_start: bool = False  # Whether every input since the pad is here.
    phase: Annotated[int, Meta(ge=0, lt=1000)] = 0  # Of the flight's own tick count, which decides when it is sampled.
    clock: Annotated[int, Meta(ge=0, le=2**40)] = 0  # The simulation's tick at the first sample. Vehicles go by it.

    def __post_init__(self) -> None:
        if (self.measured is None) == (self.built is None):
            raise ValueError("needs one drone")


class Placing(Struct, frozen=True):
    name: Text
    rank: int | None = None
    time: float | None = None
    note: Text = ""


class Summary(Struct, frozen=True):
    """How a replay ended. It comes last. The laps are the main pilot's."""

    seconds: Seconds = 0.0
    drones: int = 1
    laps: tuple[Seconds, ...] = ()
    results: Annotated[tuple[Placing, ...], Meta(max_length=MAX_DRONES)] = ()
    ruling: Ruling | None = None  # Of the race that the results are of.
    rewinds: Annotated[int, Meta(ge=0)] = 0  # The main pilot's.

    @property
    def best(self) -> float | None:
        return min(self.laps, default=None)


def results_of(standings: Iterable[Standing]) -> list[Placing]:
    return [Placing(each.name, each.rank, each.time, _note(each)) for each in standings]


def _note(standing: Standing) -> str:
    if standing.time is None:
        return {Status.RETIRED: "Retired", Status.OUT_OF_TIME: "Out of time"}.get(standing.status, "")
    return f"False start, +{standing.penalty:g} s" if standing.penalty else ""


def encode(value: object) -> bytes:
    return json.encode(value, enc_hook=_plain)


def _plain(value: Any) -> object:
    """A numpy value as plain Python. Such values find their way into tracks and drones that code has made."""
    return value.tolist()


@lru_cache(maxsize=8)
def track_digest(track: Track) -> str:
    """A digest shared by tracks that fly the same, whatever their names, numbers of laps and starting places."""
    read = json.decode(encode(without_names(track)), type=Track)  # So that 1 and 1.0 are spelt alike.
    flown = (read.map, read.circuit, read.route, read.wind, read.objects)
    return hashlib.sha256(encode(flown)).hexdigest()[:16]
