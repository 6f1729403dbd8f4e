"""Who flies a heat, and the flight that server and client each make for a slot."""

from collections.abc import Callable
from itertools import cycle, islice
from typing import Any, TypeVar

from msgspec.structs import replace

from dronesim.course.track import Track
from dronesim.flight.sticks import Mode
from dronesim.game.flight import Flight
from dronesim.game.race_pilots import LIVERIES, painted
from dronesim.garage.build import BuiltDrone
from dronesim.net.entries import drone_of, house_entry
from dronesim.net.lobby import Entry, Settings, free_nickname
from dronesim.net.messages import Briefing
from dronesim.pilot.pilot import PilotMaker

F = TypeVar("F", bound=Flight)


def ai_entries(settings: Settings, track: Track, people: list[str]) -> list[tuple[str, Entry]]:
    house, names, entries = house_entry(track, settings.drone_class), list(people), []
    for name, colour in islice(cycle(LIVERIES.items()), max(0, settings.ai_fill - len(people))):
        drone = painted(drone_of(house), colour)
        names.append(free_nickname(f"{name} (AI)", names))
        entries.append((names[-1], Entry(build=drone.build) if isinstance(drone, BuiltDrone) else house))
    return entries


def flight_of(kind: Callable[..., F], briefing: Briefing, slot: int, track: Track, **more: Any) -> F:
    entrant, modes = briefing.entrants[slot], briefing.settings.flight_modes
    mode = Mode.ACRO if Mode.ACRO in modes or entrant.member is None else modes[0]
    seed, damage = briefing.seed + slot, briefing.settings.prop_damage
    route = () if briefing.settings.mode == "arena" else track.route  # There, gates are only cover.
    slotted = replace(track, start=entrant.start, route=route)
    return kind(drone_of(entrant.entry), slotted, mode, armed=False, seed=seed, prop_damage=damage, **more)


def flight_for(briefing: Briefing, slot: int, track: Track, pilot: PilotMaker | None = None) -> Flight:
    """A person's drone stands disarmed."""
    return flight_of(Flight, briefing, slot, track, pilot=pilot)
