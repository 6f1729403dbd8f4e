"""What an exported shape carries in its `meta`, which TrackDraw keeps and does not read: the object that it stands for.

The shape's place, heading, name and colour are always TrackDraw's. Once it is resized there, the rest is too.
"""

from typing import Any

import msgspec

from dronesim.course.importing.fields import Field
from dronesim.course.objects import ROUTE_KINDS, Kind, Placed
from dronesim.storage.document import convert

OURS, START_FINISH = "dronesim", "start_finish"
EXPORTED_KINDS = ROUTE_KINDS | {Kind.MARKER, Kind.BARRIER}
KEPT_KEYS = ("frame", "material", "legs", "solid", "side", "bottom_bar")
_SIZES = ("width", "height", "elevation", "tilt", "rungs", "thick", "poleHeight", "radius")


def meta_of(placed: Placed, shape: dict[str, Any]) -> dict[str, Any]:
    keys = {key: value for key, value in msgspec.to_builtins(placed).items() if key in ("kind", "size", *KEPT_KEYS)}
    keys |= {"position": [0, 0, placed.position[2]], "rotation": [*placed.rotation[:2], 0]}
    return {OURS: {"object": keys, "drawnAs": {key: shape[key] for key in _SIZES if key in shape}}}


def exported_object(shape: Field) -> Placed | None:
    """The object that a shape was made from, at the origin and heading along x; None if it has been resized since."""
    ours = shape["meta"][OURS]
    if not ours["object"] or any(ours["drawnAs"][key].value not in (None, shape[key].value) for key in _SIZES):
        return None
    placed = convert(f"{shape.path}: {ours.place}", ours["object"].value, Placed)
    return placed if placed.kind in EXPORTED_KINDS else None
