"""A race's HUD: its readouts, tones and short calls, from its board alone."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from dronesim.client.flight.opponents import colours_of
from dronesim.client.flight.overlay import Hud, Viewer
from dronesim.client.flight.race_table import gap_text, laps_text, ordinal
from dronesim.client.osd import clock_text, timing
from dronesim.client.osd.layout import GAP, MARGIN, PANEL_WIDTH, ROUNDING
from dronesim.client.shell import theme
from dronesim.client.shell.canvas import CENTRE, RIGHT, Canvas
from dronesim.client.shell.theme import ACCENT, BAD, GOOD, INK, MUTED, PANEL, WHITE, Colour, Face, Icon, faded
from dronesim.client.sound.cues import Cue
from dronesim.client.sound.speaker import Speaker
from dronesim.game.events import GameEvent, Restarted
from dronesim.profile.settings import Readouts
from dronesim.rules.formats import RaceKind
from dronesim.rules.standings import Alert, Board, Standing, Status
from dronesim.rules.start import TONES, lights

ORDER_TOP, ORDER_ROWS, ORDER_ROW, PODIUM = 214, 8, 25, 3
CALL_Y, ALERT_Y = 214, 264  # Under the notices, and above the crosshair.
GO_SHOWN = 0.7
ALERTS = {Alert.MISSED_GATE: "Missed gate: go back", Alert.WRONG_WAY: "Wrong way"}
_Row = tuple[int, str, str, Colour, bool, bool]


class RaceHud(Hud):
    """The race of whoever the picture follows. It takes the place of the OSD's clock and laps."""

    timed = False

    def __init__(self, viewer: Viewer) -> None:
        self._viewer, self._session, self._track = viewer, viewer.session, viewer.session.track
        self._colours = colours_of(viewer.session.participants)
        self._announcers: dict[str, Announcer] = {}

    @property
    def announcer(self) -> "Announcer":
        if self._you not in self._announcers:
            self._announcers[self._you] = Announcer(self._viewer.app.speaker, self._you)
        return self._announcers[self._you]

    @property
    def done(self) -> bool:
        """Whether that pilot's own race has ended."""
        yours = self._session.board and self._session.board.of(self._you)
        return bool(yours and yours.status is not Status.RACING)

    @property
    def _you(self) -> str:
        return "" if (slot := self._viewer.subject) is None else self._session.participants[slot].name

    def update(self, seconds: float, events: Sequence[GameEvent]) -> None:
        if any(isinstance(event, Restarted) for event in events):
            self._announcers.clear()
        board, now = self._session.board, max(self._session.time, 0.0)
        self.awaiting_start = board is None or now < board.go
        if board:
            self.announcer.update(board, now)

    def draw_over(self, canvas: Canvas) -> None:
        if not (board := self._session.board):
            return
        now, shown = max(self._session.time, 0.0), self._viewer.app.settings.current.osd
        yours, x = board.of(self._you), (canvas.width - timing.CLOCK_WIDTH) / 2
        if len(board.standings) > 1:
            canvas.keep(_draw_order, self._rows(board))
        if yours:
            self._draw_timing(canvas, board, yours, now, shown)
        if yours and len(board.standings) > 1:
            x -= timing.SPLIT_WIDTH + GAP
            canvas.keep(_draw_figure, x, "POSITION", f"{yours.rank} / {len(board.standings)}", WHITE)
        if figure := race_clock(board, now):
            _draw_figure(canvas, x - timing.SPLIT_WIDTH - GAP, *figure)
        if call := self.announcer.call:
            canvas.keep(_draw_call, call.text, call.detail, call.colour, CALL_Y + 74 * (now < board.go + GO_SHOWN))
        if now < board.go + GO_SHOWN:
            canvas.keep(_draw_lights, lights(now, board.go), now >= board.go, board.format.title)
        elif yours and yours.warning:
            canvas.keep(_draw_alert, ALERTS[yours.warning])

    def _draw_timing(self, canvas: Canvas, board: Board, yours: Standing, now: float, shown: Readouts) -> None:
        gates, circuit = len(self._track.route), self._track.circuit
        if shown.clock:
            flown = gates if yours.status is Status.FINISHED else yours.passed and (yours.passed % gates or gates)
            timing.draw_clock_face(canvas, race_clock_face(board, yours, now, circuit=circuit), flown, gates)
        if shown.laps:
            timing.draw_lap_list(canvas, self._track.name, yours.laps, yours.best_lap, circuit=circuit)

    def _rows(self, board: Board) -> tuple[_Row, ...]:
        """The rows of the order. A pilot in a large field has the podium and their neighbours, as gauges need room."""
        everyone, shown = board.standings, ORDER_ROWS if self._session.flying else len(board.standings)
        place = next((n for n, standing in enumerate(everyone) if standing.name == self._you), 0)
        first = max(min(place - (shown - PODIUM) // 2, len(everyone) - shown + PODIUM), PODIUM)
        return tuple(
            (
                standing.rank,
                standing.name,
                _figure(board, standing),
                self._colours.get(standing.name, WHITE),
                standing.name == self._you,
                standing.status is Status.FINISHED,
            )
            for standing in (*everyone[:PODIUM], *everyone[first : first + shown - PODIUM])
        )


def race_clock_face(board: Board, yours: Standing, now: float, *, circuit: bool) -> tuple[str, float, Colour]:
    """The race clock's title, seconds and colour."""
    laps, rules, word = yours.laps, board.format, "LAP" if circuit else "RUN"
    if yours.status is not Status.RACING:
        return ("FINISH", yours.time, GOOD) if yours.time is not None else ("NO TIME", 0.0, MUTED)
    if yours.lap_began is None:
        return ("RUN DONE: GO AGAIN", laps[-1], ACCENT) if laps else ("TO GATE 1", max(now - board.go, 0.0), WHITE)
    running = max(now - yours.lap_began, 0.0)
    if circuit and laps and running < min(timing.LAP_SHOWN, laps[-1] / 2):
        return f"{word} {len(laps)}", laps[-1], GOOD if len(laps) > 1 and laps[-1] == yours.best_lap else ACCENT
    out_of = f" OF {rules.laps}" if circuit and rules.kind is not RaceKind.QUALIFIER else ""
    return f"{word} {len(laps) + 1}{out_of}", running, WHITE


def race_clock(board: Board, now: float) -> tuple[str, str, Colour] | None:
    """The time that is left, where that is known."""
    if board.over:
        return None
    if (countdown := board.countdown(now)) is not None:
        return "RACE ENDS IN", f"{countdown:.1f}", BAD if countdown < 5 else ACCENT
    if (left := board.time_left(now)) is None:
        return None
    return "TIME LEFT", "{}:{:02}".format(*divmod(math.ceil(left), 60)), ACCENT if left < 10 else WHITE


def _figure(board: Board, standing: Standing) -> str:
    if board.format.kind is RaceKind.QUALIFIER and (standing.time or standing.status is not Status.RETIRED):
        return laps_text(len(standing.laps)) if standing.time is None else clock_text(standing.time)
    return gap_text(standing) or ("Leader" if standing.rank == 1 and standing.passed else "")


def _draw_order(canvas: Canvas, rows: tuple[_Row, ...]) -> None:
    width, step = PANEL_WIDTH + 50, min(ORDER_ROW, (canvas.height - ORDER_TOP - 130) / len(rows))
    canvas.box((MARGIN, ORDER_TOP), (width, step * len(rows) + 12), PANEL, ROUNDING)
    for row, (rank, name, figure, colour, yours, finished) in enumerate(rows):
        y, ink = ORDER_TOP + 6 + step * (row + 0.5), INK if yours else WHITE
        if yours:
            canvas.box((MARGIN + 4, y - step / 2), (width - 8, step), faded(WHITE, 0.92), 5)
        canvas.text((MARGIN + 19, y), str(rank), 16, ink, Face.DISPLAY, CENTRE)
        canvas.box((MARGIN + 33, y - 8), (4, 16), INK if yours else colour, 1)
        end = MARGIN + width - 12.0
        end -= canvas.text((end, y), figure, 15, ink if yours else MUTED, align=RIGHT) + 5
        if finished:
            end -= canvas.text((end, y), Icon.FLAG, 11, ink, Face.ICONS, RIGHT) + 3
        canvas.text((MARGIN + 44, y), *canvas.fitted(name, end - MARGIN - 44, 16), ink)


def _draw_figure(canvas: Canvas, x: float, title: str, figure: str, colour: Colour) -> None:
    canvas.box((x, MARGIN), (timing.SPLIT_WIDTH, 66), PANEL, ROUNDING)
    canvas.text((x + timing.SPLIT_WIDTH / 2, MARGIN + 16), title, 14, MUTED, align=CENTRE)
    canvas.text((x + timing.SPLIT_WIDTH / 2, MARGIN + 43), figure, 30, colour, Face.DISPLAY, CENTRE)


def _draw_lights(canvas: Canvas, lit: int, go: bool, title: str) -> None:
    middle = canvas.width / 2
    canvas.box((middle - 116, CALL_Y - 54), (232, 98), faded(INK, 0.85), 12)
    canvas.text((middle, CALL_Y - 38), title.upper(), 14, MUTED, align=CENTRE)
    if go:
        canvas.box((middle - 104, CALL_Y - 22), (208, 56), GOOD, 8)
        canvas.text((middle, CALL_Y + 6), "GO", 52, INK, Face.DISPLAY, CENTRE)
        return
    for light in range(len(TONES)):
        at = middle + 68 * (light - 1), CALL_Y + 6
        canvas.disc(at, 28, faded(BAD, 0.3) if light < lit else faded(WHITE, 0.14))
        canvas.disc(at, 23, BAD if light < lit else INK)


def _draw_call(canvas: Canvas, text: str, detail: str, colour: Colour, y: float) -> None:
    """Draw a call on one line, so that it hides little of the next gate."""
    detail = canvas.shortened(detail, 400, 19)
    width = canvas.measure(text.upper(), 28, Face.DISPLAY) + (canvas.measure(detail, 19) + 16) * bool(detail)
    x = (canvas.width - width) / 2
    canvas.box((x - 18, y - 22), (width + 36, 44), faded(INK, 0.8), ROUNDING)
    x += canvas.text((x, y), text.upper(), 28, colour, Face.DISPLAY)
    canvas.text((x + 16, y + 1), detail, 19, WHITE)


def _draw_alert(canvas: Canvas, text: str) -> None:
    width = canvas.measure(text.upper(), 26, Face.DISPLAY) + 38
    x = (canvas.width - width) / 2
    canvas.box((x - 16, ALERT_Y - 21), (width + 34, 42), faded(BAD, 0.95), 8)
    canvas.text((x, ALERT_Y), theme.WARNING_ICON, 22, INK, Face.ICONS)
    canvas.text((x + 38, ALERT_Y), text.upper(), 26, INK, Face.DISPLAY)


CALL_SECONDS = 2.0
COUNTED_ALOUD = 5  # The last seconds of a countdown.


class RaceCall(NamedTuple):
    text: str
    detail: str
    colour: Colour
    until: float


class Announcer:
    """The tones and calls of one pilot's race. Each thing is told once, however often the same board is seen."""

    def __init__(self, speaker: Speaker, you: str) -> None:
        self._speaker, self._you = speaker, you
        self._told: set[object] = set()
        self._warned = False
        self.call: RaceCall | None = None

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
        elif rules.kind is not RaceKind.QUALIFIER and 0 < len(yours.laps) == rules.laps - 1 and self._news("last lap"):
            self._call("Last lap", "", ACCENT, now)
        elif 0 < left <= COUNTED_ALOUD and self._news(("second", bool(board.time_left(now)), math.ceil(left))):
            self._speaker.play(Cue.COUNT)

    def _end(self, board: Board, yours: Standing) -> None:
        """Announce the end of the pilot's race. The call stays up, and follows their place while that can change."""
        finished = yours.status is Status.FINISHED
        if self._news("end"):
            self._speaker.play(Cue.GO if finished else Cue.WRONG_WAY)
        parts = ordinal(yours.rank) if len(board.standings) > 1 else "", clock_text(yours.time) if yours.time else ""
        title = {Status.FINISHED: "Finish", Status.OUT_OF_TIME: "Out of time"}.get(yours.status, "Retired")
        self.call = RaceCall(title, "  ·  ".join(filter(None, parts)), GOOD if finished else BAD, math.inf)

    def _news(self, what: object) -> bool:
        fresh = what not in self._told
        self._told.add(what)
        return fresh

    def _call(self, text: str, detail: str, colour: Colour, now: float) -> None:
        self.call = RaceCall(text, detail, colour, now + CALL_SECONDS)
