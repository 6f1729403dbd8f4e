"""What a referee was told besides the flights. With those, it is all that a race's results can be worked out from."""

from typing import Annotated

from msgspec import Meta, Struct

from dronesim.rules.formats import Format, Laps, Seconds

MAX_CALLS = 1000


class Call(Struct, frozen=True):
    name: Annotated[str, Meta(max_length=200)]
    clock: Seconds  # That pilot's own.
    void: Laps | None = None  # The lap struck out. Without one, the pilot retired.


class Ruling(Struct, frozen=True):
    format: Format
    go: Seconds
    calls: Annotated[tuple[Call, ...], Meta(max_length=MAX_CALLS)] = ()
