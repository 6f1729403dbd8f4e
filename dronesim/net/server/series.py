"""A room's heats, one after another: preparing, loading, the common start, results, points and the replay."""

import math
import shutil
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path

from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.net import log
from dronesim.net.codec import framed
from dronesim.net.jobs import discard
from dronesim.net.link import Link
from dronesim.net.lobby import Entry, Phase, Settings, plain
from dronesim.net.messages import (
    MAX_REPLAY_BYTES,
    REPLAY_PART_BYTES,
    Begin,
    Briefing,
    Message,
    Notice,
    ReplayPart,
    Results,
    WantReplay,
)
from dronesim.net.results import save_results
from dronesim.net.server.contest import Outcome
from dronesim.net.server.heat import Heat
from dronesim.net.server.house import House
from dronesim.net.tracks import SharedTrack
from dronesim.replay.library import SUFFIX
from dronesim.rules.standings import Standing, Total, tally
from dronesim.storage.atomic import replacing
from dronesim.storage.errors import InputError

LEAD_SECONDS = 1.0  # From the word to tick 0: time for it to reach everyone, sent twice if need be.
KEPT_HEATS, KEPT_TOTALS = 200, 100


class _CalledOffError(Exception):
    pass


class Series:
    def __init__(self, house: House, room: str, audience: Callable[[], dict[int, Link]]) -> None:
        self.phase = Phase.LOBBY
        self.heat: Heat | None = None
        self.awaited: set[int] = set()  # Members who have yet to load.
        self.flown: deque[tuple[Standing, ...]] = deque(maxlen=KEPT_HEATS)
        self.totals: tuple[Total, ...] = ()
        self.busy = ""
        self._house, self._room, self._audience = house, room, audience
        self._preparing: tuple[Future[Heat], threading.Event] | None = None
        self._deadline = self._start = math.inf
        self._results: Results | None = None

    def prepare(self, settings: Settings, track: SharedTrack, pilots: Sequence[tuple[int, str, Entry]]) -> None:
        house, called_off, searching = self._house, threading.Event(), settings.ai_fill > len(pilots)
        number = next(house.numbers)

        def progress(share: float) -> None:
            if called_off.is_set():
                raise _CalledOffError
            self.busy = f"The AI pilots are learning the course: {round(share * 20) * 5}%"

        make = partial(Heat, number, house.options.seeds(), settings, track, pilots, self._replay(number), progress)
        house.flying[self._room] = max(len(pilots), settings.ai_fill)
        self.phase, self.busy = Phase.LOADING, "Laying out the grid"
        self._preparing = (house.searches if searching else house.chores).submit(make), called_off

    def advance(self, now: float) -> None:
        if self._preparing and self._preparing[0].done():
            (future, _), self._preparing, self.busy = self._preparing, None, ""
            self._brief(future, now)
        if not (heat := self.heat):
            return
        if self.phase is Phase.LOADING and (not self.awaited or now >= self._deadline):
            for member in self.awaited:
                if seat := heat.seat_of(member):
                    heat.withdraw(seat, "did not load in time, and will watch")
            self.phase, self._start, self.awaited = Phase.RUNNING, now + LEAD_SECONDS, set()
            self._tell(Begin(heat.number, self._start))
            log.race.info("Room %r: heat %d starts with %d drones", self._room, heat.number, len(heat.seats))
        if self.phase is Phase.RUNNING and now >= self._start:
            window = round(self._house.options.window_seconds * TICKS_PER_SECOND)
            if outcome := heat.advance(int((now - self._start) * TICKS_PER_SECOND), window):
                self._finish(heat, outcome)

    def greet(self, member: int, link: Link) -> None:
        """Bring a newcomer up to date."""
        if self.heat:
            link.send(self.heat.briefing)
            if self.phase is Phase.RUNNING:
                link.send(Begin(self.heat.number, self._start))
                self.heat.contest.greet(member)
        elif self.phase is Phase.RESULTS and self._results:
            link.send(self._results)

    def lose(self, member: int) -> None:
        self.awaited.discard(member)
        if self.heat and (seat := self.heat.seat_of(member)):
            self.heat.withdraw(seat)

    def clear_points(self) -> None:
        self.flown.clear()
        self.totals = ()

    def replay_part(self, wanted: WantReplay) -> ReplayPart:
        """Of the last heat that was finished. A total of 0 says that there is none."""
        if self._results and self._results.heat == wanted.heat:
            with suppress(OSError), self._replay(wanted.heat).open("rb") as stream:
                if (total := stream.seek(0, 2)) <= MAX_REPLAY_BYTES:
                    stream.seek(wanted.offset)
                    return ReplayPart(wanted.heat, wanted.offset, total, stream.read(REPLAY_PART_BYTES))
        return ReplayPart(wanted.heat, wanted.offset, 0, b"")

    def to_lobby(self) -> None:
        """A heat under way is abandoned, and counts for nothing."""
        self._house.flying.pop(self._room, None)
        if self._preparing:
            future, called_off = self._preparing
            called_off.set()
            discard(future, self._drop)
        if self.heat:
            self._drop(self.heat)
        self.phase, self.heat, self._preparing, self.awaited, self.busy = Phase.LOBBY, None, None, set(), ""

    def close(self) -> None:
        self.to_lobby()
        self._forget_results()

    def _brief(self, future: Future[Heat], now: float) -> None:
        try:
            heat = self.heat = future.result()
        except Exception as error:
            if not isinstance(error, InputError):
                log.race.exception("Room %r: the heat could not be prepared", self._room)
            self._tell(Notice(plain(f"The heat cannot start: {error}")))
            self.to_lobby()
            return
        heat.audience, present = self._audience, self._audience()
        self.awaited = {seat.member for seat in heat.seats if seat.member is not None}
        self._deadline = now + self._house.options.load_seconds
        self._tell(heat.briefing)
        for member in self.awaited - present.keys():
            self.lose(member)

    def _finish(self, heat: Heat, outcome: Outcome) -> None:
        heat.close(outcome)
        del self._house.flying[self._room]
        self._forget_results()
        self.flown.append(tuple(Standing(s.name, s.rank, time=s.time, points=s.points) for s in outcome.standings))
        self.phase, self.heat, self.totals = Phase.RESULTS, None, tuple(tally(self.flown)[:KEPT_TOTALS])
        self._results = Results(heat.number, len(self.flown), outcome.standings, self.totals, outcome.scores)
        self._tell(self._results)
        order = ", ".join(f"{each.rank} {each.name} ({each.status})" for each in outcome.standings)
        log.race.info("Room %r: heat %d is over: %s", self._room, heat.number, order)
        if folder := self._house.options.results:
            self._house.chores.submit(self._file, folder, heat.briefing, self._results)

    def _file(self, folder: Path, briefing: Briefing, results: Results) -> None:
        try:
            path = save_results(folder, self._room, briefing, results, time.time())[0].with_suffix(SUFFIX)
            with self._replay(results.heat).open("rb") as source, replacing(path) as copy:
                shutil.copyfileobj(source, copy)
        except (InputError, OSError) as error:
            log.race.error("Room %r: the results were not all saved: %s", self._room, error)

    def _forget_results(self) -> None:
        if self._results:
            self._house.chores.submit(self._delete_replay, self._results.heat)  # After any filing of it.
        self._results = None

    def _drop(self, heat: Heat) -> None:
        heat.close()
        self._delete_replay(heat.number)

    def _delete_replay(self, number: int) -> None:
        with suppress(OSError):
            self._replay(number).unlink()

    def _replay(self, number: int) -> Path:
        return self._house.folder / f"{number}{SUFFIX}"

    def _tell(self, message: Message) -> None:
        data = framed(message)
        for link in self._audience().values():
            link.send_framed(data)
