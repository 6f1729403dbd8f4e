"""The track file: obstacles, the order they are flown in, and where the drone starts."""

import os
from collections import Counter
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import force_setattr

from dronesim.course.maps import Wind, map_ids
from dronesim.course.objects import ROUTE_KINDS, Degrees, Name, Placed, Position
from dronesim.storage.document import read_document
from dronesim.storage.errors import quoted, suggest
from dronesim.storage.folders import find_file

TRACK_FORMAT = 1
MAX_OBJECTS = 20_000
MAX_ROUTE = 2_000
MAX_LAPS = 10_000


class Start(Struct, frozen=True):
    position: Position = (0.0, 0.0, 0.0)  # Of the pad's surface.
    yaw: Degrees = 0.0


class Track(Struct, frozen=True, cache_hash=True):
    name: Name = "Unnamed track"
    map: Name = "flat"
    drone: Annotated[str, Meta(max_length=1000)] = "racer-5"
    laps: Annotated[int, Meta(ge=1, le=MAX_LAPS)] = 3
    route: Annotated[tuple[Name, ...], Meta(max_length=MAX_ROUTE)] = ()
    start: Start = Start()
    wind: Wind | None = None  # In place of the map's.
    objects: Annotated[tuple[Placed, ...], Meta(max_length=MAX_OBJECTS)] = ()

    def __post_init__(self) -> None:
        if self.map.strip().lower() not in map_ids():
            raise ValueError(f"map: {quoted(self.map)} is not known; {suggest(self.map, map_ids())}")
        force_setattr(self, "map", self.map.strip().lower())
        counts = Counter(placed.id for placed in self.objects if placed.id)
        if repeated := [name for name, count in counts.items() if count > 1]:
            raise ValueError(f"objects: the id {quoted(repeated[0])} is used twice")
        force_setattr(self, "route", self._checked_route())

    def _checked_route(self) -> tuple[str, ...]:
        """The route with each id spelt as its object spells it."""
        kinds = {placed.id: placed.kind for placed in self.objects if placed.id}
        spellings: dict[str, list[str]] = {}
        for name in kinds:
            spellings.setdefault(name.casefold(), []).append(name)
        route = []
        for number, name in enumerate(self.route, 1):
            found = [name] if name in kinds else spellings.get(name.casefold(), [])
            if len(found) != 1:
                raise ValueError(f"route item {number}: no object has the id {quoted(name)}; {suggest(name, kinds)}")
            if kinds[found[0]] not in ROUTE_KINDS:
                raise ValueError(f"route item {number}: {quoted(name)} is a {kinds[found[0]]}, which has no opening")
            route.append(found[0])
        return tuple(route)


def load_track(name_or_path: str | os.PathLike[str]) -> Track:
    """A shipped track, one that the user saved, or a file."""
    return read_document(find_file("tracks", name_or_path), Track, TRACK_FORMAT)
