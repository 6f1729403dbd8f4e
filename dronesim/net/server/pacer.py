"""Sets the pace of models and pictures over all of a server's rooms, since their packets cost the loop its time."""

from dronesim.net.messages import ASSET_PART_BYTES
from dronesim.net.token_bucket import TokenBucket

RATE, RACING_RATE = 3 << 20, 1 << 20  # Bytes a second: with no heat in the air, and with any.
BURST = 2  # Parts in one turn of the loop.
_FORGOTTEN_SECONDS = 0.25


class TransferPacer:
    """A token bucket that those who ask take turns at."""

    def __init__(self) -> None:
        self._parts = TokenBucket(RATE / ASSET_PART_BYTES, BURST)
        self._racing_parts = TokenBucket(RACING_RATE / ASSET_PART_BYTES, BURST)
        self._waiting: dict[int, float] = {}  # When each last asked, the longest waiting first.

    def take(self, asker: object, now: float, *, racing: bool) -> bool:
        """Whether one part may go now."""
        self._waiting = {key: then for key, then in self._waiting.items() if now - then < _FORGOTTEN_SECONDS}
        self._waiting[id(asker)] = now
        if next(iter(self._waiting)) != id(asker) or not (self._racing_parts if racing else self._parts).take(now):
            return False
        del self._waiting[id(asker)]
        return True
