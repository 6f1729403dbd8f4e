"""A heat with no socket: the server's own `Heat` and a client's, joined in memory, on a clock that can be stopped."""

import math
import secrets
import tempfile
from collections import deque
from pathlib import Path
from typing import Self, cast

from dronesim.course.track import Track
from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.net import messages as m
from dronesim.net.client.connection import Connection
from dronesim.net.client.heat import ClientHeat
from dronesim.net.codec import TO_CLIENT, Framing
from dronesim.net.link import Link
from dronesim.net.lobby import Entry, Settings
from dronesim.net.server.heat import Heat
from dronesim.net.tracks import shared
from dronesim.replay.library import SUFFIX
from dronesim.rules.standings import tally

YOU = 1
WINDOW_TICKS = 1000


class _Pipe:
    """One way. It has what a heat asks of a `Link`, and what a client's heat asks of a `Connection`."""

    offset = 0.0

    def __init__(self) -> None:
        self.now = 0.0
        self.inbox: deque[m.Message] = deque()
        self._framing = Framing(TO_CLIENT)

    def clock(self) -> float:
        return self.now

    def send(self, message: m.Message) -> None:
        self.inbox.append(message)

    post = send

    def transmit(self) -> None:
        """What is sent has arrived already."""

    def send_framed(self, data: bytes, *, patient: bool = False) -> None:
        self.inbox += [message for message, _ in self._framing.feed(data)]

    def expel(self, fault: str) -> None:
        self.send(m.Notice(f"Your drone was taken out of the match: {fault}"))


class Alone:
    """Time passes only in `advance`. Raises InputError if the heat cannot be flown."""

    def __init__(self, name: str, entry: Entry, track: Track, settings: Settings, seed: int | None = None) -> None:
        self.notices: deque[str] = deque(maxlen=50)
        self.pings: dict[int, int] = {}
        self.results: m.Results | None = None
        self._up, self._down = _Pipe(), _Pipe()
        self._folder = tempfile.TemporaryDirectory(prefix="dronesim-", ignore_cleanup_errors=True)
        seed, replay = secrets.randbits(30) if seed is None else seed, Path(self._folder.name) / f"heat{SUFFIX}"
        self.server = Heat(1, seed, settings, shared("track", track), [(YOU, name, entry)], replay, lambda share: None)
        self.server.audience = lambda: {YOU: cast(Link, self._down)}
        self.heat = ClientHeat(cast(Connection, self._up), self.server.briefing, track, YOU, self.notices.append)
        self.heat.take(m.Begin(1, 0.0))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.heat.close()
        self.server.close()
        self._folder.cleanup()

    def advance(self, seconds: float) -> None:
        """Once a frame, before the pilot's drone is flown for as long."""
        if self.results:
            return
        while self._up.inbox:
            if isinstance(message := self._up.inbox.popleft(), m.Inputs):
                self.server.accept(YOU, message)
        outcome = self.server.advance(math.floor(self._up.now * TICKS_PER_SECOND), WINDOW_TICKS)
        while self._down.inbox:
            if isinstance(message := self._down.inbox.popleft(), m.Notice):
                self.notices.append(message.text)
            else:
                self.heat.take(message)
        self._up.now += seconds
        self.heat.advance()
        if outcome:
            self.results = m.Results(1, 1, outcome.standings, tuple(tally([outcome.standings])), outcome.scores)
