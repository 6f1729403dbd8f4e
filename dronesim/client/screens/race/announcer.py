"""Turns a race's changing board into tones and short calls."""

import math
from typing import NamedTuple

from dronesim.client.osd import clock_text
from dronesim.client.screens.race.wording import ordinal
from dronesim.client.sound.cues import Cue
from dronesim.client.sound.speaker import Speaker
from dronesim.client.shell.theme import ACCENT, BAD, GOOD, WHITE, Colour
from dronesim.rules.formats import Kind
from dronesim.rules.standings import Board, Standing, Status
from dronesim.rules.start import lights

CALL_SECONDS = 2.0
COUNTED_ALOUD = 5  # The last seconds of a countdown.


class Call(NamedTuple):
    text: str
    detail: str
    colour: Colour
    until: float


class Announcer:
    """For one race. Each thing is told once, however often the same board is seen."""

    def __init__(self, speaker: Speaker, you: str) -> None:
        self._speaker, self._you = speaker, you
        self._told: set[object] = set()
        self._warned = False
        self.call: Call | None = None

    def update(self, board: Board, now: float) -> None:
        if self.call and now >= self.call.until:
            self.call = None
        if (lit := lights(now, board.go)) and self._news(("light", lit)):
            self._speaker.play(Cue.COUNT)
        if now >= board.go and self._news("go") and now < board.go + 1:
            self._speaker.play(Cue.GO)
        if (first := board.holeshot) and self._news("holeshot") and len(board.standings) > 1 and first.passed < 3:
            colour = GOOD if first.name == self._you else WHITE
            self._call("Holeshot", f"{first.name}  ·  {clock_text(first.holeshot or 0)}", colour, now)
        if yours := board.of(self._you):
            self._follow(board, yours, now)

    def _follow(self, board: Board, yours: Standing, now: float) -> None:
        rules, left = board.format, board.time_left(now) or board.countdown(now) or 0.0
        if bool(yours.warning) > self._warned:
            self._speaker.play(Cue.WRONG_WAY)
        self._warned = bool(yours.warning)
        if yours.penalty and self._news("false start"):
            self._speaker.play(Cue.WRONG_WAY)
            self._call("False start", f"+{yours.penalty:g} s penalty", BAD, now)
        if yours.status is not Status.RACING:
            self._end(board, yours)
        elif board.time_left(now) == 0 and self._news("time"):
            self._speaker.play(Cue.GO)
            self._call("Time", "Finish this lap", ACCENT, now)
        elif rules.kind is not Kind.QUALIFIER and 0 < len(yours.laps) == rules.laps - 1 and self._news("last lap"):
            self._call("Last lap", "", ACCENT, now)
        elif 0 < left <= COUNTED_ALOUD and self._news(("second", bool(board.time_left(now)), math.ceil(left))):
            self._speaker.play(Cue.COUNT)

    def _end(self, board: Board, yours: Standing) -> None:
        """It stays up, and follows the place while others can still change that."""
        if self._news("end"):
            self._speaker.play(Cue.GO if yours.status is Status.FINISHED else Cue.WRONG_WAY)
        parts = [ordinal(yours.rank)] * (len(board.standings) > 1) + ([clock_text(yours.time)] if yours.time else [])
        title = {Status.FINISHED: "Finish", Status.OUT_OF_TIME: "Out of time"}.get(yours.status, "Retired")
        self.call = Call(title, "  ·  ".join(parts), GOOD if yours.status is Status.FINISHED else BAD, math.inf)

    def _news(self, what: object) -> bool:
        fresh = what not in self._told
        self._told.add(what)
        return fresh

    def _call(self, text: str, detail: str, colour: Colour, now: float) -> None:
        self.call = Call(text, detail, colour, now + CALL_SECONDS)
