"""Objects as text for the system's clipboard, so that they can go from one track to another."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta, MsgspecError, Struct, json

from dronesim.course.objects import Placed
from dronesim.course.track import MAX_OBJECTS
from dronesim.storage.document import MAX_DOCUMENT_BYTES


class Clipping(Struct, frozen=True):
    dronesim_objects: Literal[1]  # The format's version.
    floor: Annotated[float, Meta(ge=-20_000, le=20_000)]  # The height of the surface that they stood on.
    objects: Annotated[tuple[Placed, ...], Meta(min_length=1, max_length=MAX_OBJECTS)]


def clipping_text(objects: Sequence[Placed], floor: float) -> str:
    return json.encode(Clipping(1, floor, tuple(objects))).decode()


def read_clipping(text: str) -> Clipping | None:
    """Read objects from the clipboard's text. None for any other text."""
    try:
        return json.decode(text, type=Clipping) if len(text) <= MAX_DOCUMENT_BYTES else None
    except (MsgspecError, UnicodeError, RecursionError):
        return None
