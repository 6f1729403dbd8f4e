"""Lists what a track has and a format cannot hold, key by key, so that a key added later is listed too."""

from collections.abc import Collection, Sequence

from msgspec import structs

from dronesim.course.importing.draft import tallied
from dronesim.course.objects import KIND_NAMES, Placed
from dronesim.course.track import Track
from dronesim.storage.errors import listed

_ALWAYS_HELD = ("route", "start", "objects", "id", "kind", "position", "rotation", "size")


def losses(track: Track, written: Sequence[Placed], held: Collection[str]) -> list[str]:
    """Notes on the objects that are not `written`, and on the keys that are set and not `held`."""
    kept = set(map(id, written))
    left_out = [KIND_NAMES[placed.kind].lower() for placed in track.objects if id(placed) not in kept]
    notes = tallied("Objects left out", left_out)
    notes += tallied("Objects' keys left out", [key for placed in written for key in _set_keys(placed, held)])
    if keys := _set_keys(track, held):
        notes.append(f"The track's keys left out: {listed(keys)}.")
    if not track.circuit and "circuit" not in held:
        notes.append("It is flown once from end to end, which the file cannot say: it imports as a circuit.")
    return notes


def _set_keys(thing: Track | Placed, held: Collection[str]) -> list[str]:
    keys = (field for field in structs.fields(thing) if field.name not in (*held, *_ALWAYS_HELD))
    return [field.name for field in keys if getattr(thing, field.name) != field.default]
