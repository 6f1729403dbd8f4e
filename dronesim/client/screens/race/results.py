"""After a race: the order, the pilot's laps, and what they won."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from dronesim.client.best_laps import BestLaps
from dronesim.client.shell.canvas import CENTRE, RIGHT
from dronesim.client.osd import clock_text
from dronesim.client.screens.flying import FlightScreen
from dronesim.client.screens.race.credits import draw_credits
from dronesim.client.screens.race.medals import draw_medal_laps, medal_laps
from dronesim.client.screens.race.table import ROW, results_table
from dronesim.client.screens.race.wording import MEDAL_COLOURS, laps_text, ordinal, time_text
from dronesim.client.shell.theme import ACCENT, GOOD, INK, MUTED, WHITE, Colour, Face, Icon, faded
from dronesim.client.ui import GAP, MenuScreen, Rect, Ui
from dronesim.controls.commands import Command
from dronesim.game.race import YOU
from dronesim.game.race_prizes import medal_credits, medal_for, medal_level, prize_credits
from dronesim.game.line_search import LineSearchJob
from dronesim.pilot.racing.plans import MEDALS
from dronesim.pilot.racing.skills import Skill
from dronesim.profile.bests import LAP, Bests, measure_of
from dronesim.rules.standings import Board, Standing, tally


@dataclass(frozen=True, slots=True)
class Finish:
    board: Board
    colours: Mapping[str, Colour]
    skills: Mapping[str, Skill | None]
    heats: Sequence[Sequence[Standing]]  # This one is the last.
    per_lap: int  # Credits.
    laps_paid: int
    replay: Path | None


class ResultsScreen(MenuScreen):
    """It pays the prize as it opens, and a medal as soon as its lap is known."""

    title = "Results"
    back_label = "Set-up"
    shade = 0.78

    def __init__(self, racing: FlightScreen, finish: Finish, bests: BestLaps | None) -> None:
        super().__init__(racing.app)
        self._racing, self.finish, self._bests = racing, finish, bests
        self.yours = next(standing for standing in finish.board.standings if standing.name == YOU)
        self.beaten = bests.beaten if bests else {}
        self._totals = tally(finish.heats) if len(finish.heats) > 1 and finish.skills else []
        wallet = self.app.wallet
        self.credits = {
            "Laps": 0 if wallet.sandbox else finish.per_lap * finish.laps_paid,  # Each was paid as it was flown.
            "Prize": wallet.earn(prize_credits(finish.board, self.yours, finish.skills, finish.per_lap)),
            "Medal": 0,
        }
        self.medal: str | None = None
        self.search = LineSearchJob(racing.stock[1], racing.flight.course, MEDALS.values() if self.yours.laps else ())
        self.closing.callback(self.search.cancel)
        self.commands.subscribe(Command.RESTART, self._again)
        self.ui.set_focus("Race again")

    def back(self) -> None:
        self._racing.leave()

    def update(self, seconds: float) -> None:
        medal = medal_for(self.yours.best_lap, medal_laps(self.search))
        if medal != self.medal:
            self.medal = medal
            if self._bests and not self.app.wallet.sandbox:
                self._pay_medal(self._bests.book, medal_level(medal))

    def _pay_medal(self, book: Bests, level: int) -> None:
        self.credits["Medal"] += self.app.wallet.earn_with(
            lambda connection: medal_credits(book.claim_medal(connection, level), level, self.finish.per_lap)
        )

    def build(self, ui: Ui, area: Rect) -> None:
        finish, board = self.finish, self.finish.board
        self._buttons(ui, area.cut_bottom(48, 12))
        left, right = area.columns(67, 33)
        notes = {name: skill.title() for name, skill in finish.skills.items() if skill}
        height = (ROW + GAP) * len(board.standings) + 51
        laps_below = left.height - height >= 120
        results_table(ui, left.cut_top(height) if laps_below else left, board, YOU, finish.colours, notes, self._totals)
        if laps_below:
            self._laps(ui, ui.panel(left), columns=4)
        room = ui.panel(right)
        self._headline(ui, room.cut_top(72, 10))
        self._medal(ui, room.cut_top(50, 10))
        self._new_bests(ui, room)
        draw_credits(ui, room.cut_bottom(52, 10), self.credits, sandbox=self.app.wallet.sandbox)
        if not laps_below:
            self._laps(ui, room, columns=2)
        elif self.search.shares:
            ui.heading(room.cut_top(20, 4), "Medal laps" if self._racing.flight.course.track.circuit else "Medal runs")
            draw_medal_laps(ui, room, self.search, self.yours.best_lap)

    def _buttons(self, ui: Ui, row: Rect) -> None:
        again, coach, watch = row.columns(1, 1, 1)
        replay = self.finish.replay
        if ui.button(again, "Race again", icon=Icon.RESTART, primary=True, size=22):
            self._again()
        if ui.button(coach, "Coach", icon=Icon.CHART, enabled=replay is not None, size=20) and replay:
            from dronesim.client.screens.coach import open_coach

            open_coach(self.app, replay)
        if ui.button(watch, "Watch replay", icon=Icon.FILM, enabled=replay is not None, size=20) and replay:
            from dronesim.client.screens.replays import open_player

            open_player(self.app, replay)

    def _again(self) -> None:
        self.leave()
        self._racing.restart()

    def _headline(self, ui: Ui, room: Rect) -> None:
        yours, heats = self.yours, len(self.finish.heats)
        note = self._racing.flight.course.track.name
        if total := next((total for total in self._totals if total.name == YOU), None):
            note = f"{ordinal(total.rank)} on points after {heats} heats"
        ui.label(room.cut_bottom(20, 0), note, 16, MUTED)
        if len(self.finish.board.standings) > 1:
            won = yours.rank == 1 and yours.time is not None
            ui.label(room.cut_left(120), ordinal(yours.rank), 54, ACCENT if won else WHITE, Face.DISPLAY)
            ui.label(room, time_text(yours), 34, WHITE, Face.DISPLAY, RIGHT)
        else:
            ui.label(room, time_text(yours), 54, WHITE, Face.DISPLAY)

    def _medal(self, ui: Ui, room: Rect) -> None:
        laps, best = medal_laps(self.search), self.yours.best_lap
        colour = MEDAL_COLOURS[self.medal] if self.medal else faded(MUTED, 0.5)
        ui.canvas.box(room.at, room.size, faded(colour, 0.14), 8)
        room = room.inset(10, 4)
        ui.icon(room.cut_left(32), Icon.MEDAL, 28, colour)
        ahead = [(medal, time) for medal in list(MEDALS)[medal_level(self.medal) :] if (time := laps.get(medal))]
        if best is None:
            detail = "It takes a whole lap"
        elif ahead:
            detail = f"{round(best, 3) - round(ahead[0][1], 3):.3f} s a lap from {ahead[0][0]}"
        else:
            detail = f"Best lap {clock_text(best)}" if self.search.done else "Working out the next one…"
        title = f"{self.medal.title()} medal" if self.medal else "No medal"
        ui.label(room.cut_top(24, 0), title, 20, colour if self.medal else MUTED, Face.DISPLAY)
        ui.label(room, detail, 15, MUTED)

    def _new_bests(self, ui: Ui, room: Rect) -> None:
        rules, yours = self.finish.board.format, self.yours
        whole = laps_text(rules.scored_laps) if rules.scored_laps > 1 else "Total"
        for measure, title, seconds in ((measure_of(rules), whole, yours.time), (LAP, "Lap", yours.best_lap)):
            if measure in self.beaten and seconds is not None:
                row, before = room.cut_top(24, 6), self.beaten[measure]
                ui.canvas.box((badge := row.cut_left(84)).at, badge.size, GOOD, 4)
                ui.label(badge, "NEW BEST", 14, INK, Face.BOLD, CENTRE)
                gain = f"−{round(before.seconds, 3) - round(seconds, 3):.3f}" if before else ""
                ui.label(row.cut_right(66), gain, 17, GOOD, Face.BOLD, RIGHT)
                ui.label(row, f"{title}  {clock_text(seconds)}", 17)
        room.cut_top(4, 0)

    def _laps(self, ui: Ui, room: Rect, columns: int) -> None:
        yours, head = self.yours, room.cut_top(20, 4)
        if yours.holeshot is not None:
            ui.label(head.cut_right(160), f"Holeshot {clock_text(yours.holeshot)}", 15, MUTED, align=RIGHT)
        ui.heading(head, "Your laps")
        if not yours.laps:
            ui.label(room.cut_top(28), "None completed", 17, MUTED)
        barred = columns > 2 and len(yours.laps) * (28 + GAP) <= room.height + GAP
        for index, cell in ui.rows(room, "laps", len(yours.laps), 28, columns=1 if barred else columns):
            lap = yours.laps[index]
            best = lap == yours.best_lap
            ui.canvas.box(cell.at, cell.size, faded(WHITE, 0.05), 5)
            cell = cell.inset(8, 0)
            ui.label(cell.cut_left(24, 0), str(index + 1), 15, MUTED)
            if barred:
                ui.label(
                    cell.cut_right(76),
                    "Best" if best else f"+{round(lap, 3) - round(min(yours.laps), 3):.3f}",
                    16,
                    MUTED,
                    align=RIGHT,
                )
                bar = cell.cut_left(cell.width - 110, 14)
                ui.meter(bar.centred(bar.width, 8), lap / max(yours.laps), GOOD if best else MUTED)
            elif best:
                ui.icon(cell.cut_left(14, 0), Icon.STOPWATCH, 12, GOOD)
            ui.label(cell, clock_text(lap), 18, GOOD if best else WHITE, Face.BOLD, RIGHT)
