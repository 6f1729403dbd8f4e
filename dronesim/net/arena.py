"""What the arena adds to the wire: the meaning of a move's four buttons, and its news."""

from collections.abc import Sequence
from typing import Annotated

import msgspec

from dronesim.game.arena.news import News
from dronesim.net.codec import decode_as

# The buttons are one number. From 1 up, the trigger is held and the pilot's picture of the target is so many ticks old.
REWINDS = (50, 70, 90, 110, 135, 160, 190, 220, 255, 290, 330, 375, 425, 480)
GIVE_UP = 15
MOST_NEWS = 256  # In one message.
_DECODER = msgspec.msgpack.Decoder(Annotated[list[News], msgspec.Meta(max_length=MOST_NEWS)])


def trigger_buttons(rewind: float) -> int:
    return 1 + min(range(len(REWINDS)), key=lambda step: abs(REWINDS[step] - rewind))


def rewind_of(buttons: int) -> int | None:
    return REWINDS[buttons - 1] if 0 < buttons <= len(REWINDS) else None


def pack_news(news: Sequence[News]) -> list[bytes]:
    return [msgspec.msgpack.encode(news[first : first + MOST_NEWS]) for first in range(0, len(news), MOST_NEWS)]


def unpack_news(data: bytes) -> list[News]:
    """Raises only WireError."""
    news: list[News] = decode_as(_DECODER, data)
    return news
