"""A match against bots, its pause menu and its results."""

from collections.abc import Callable
from typing import cast

from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import LEFT, RIGHT, Canvas
from dronesim.client.companion import PauseEntry
from dronesim.client.screens.arena.flying import ArenaScreen
from dronesim.client.screens.arena.tables import arena_table, draw_scoreboard
from dronesim.client.screens.controllers import ControllersScreen, WizardScreen
from dronesim.client.screens.settings.screen import SettingsScreen
from dronesim.client.shell.theme import ACCENT, MUTED, PAD_ICON, WARNING_ICON, WHITE, Face, Icon
from dronesim.client.ui import MenuScreen, Rect, Ui
from dronesim.client.shell.drawing import draw_hint_row
from dronesim.controls.commands import Command
from dronesim.controls.hints import arena_hints, hint
from dronesim.net.alone import Alone
from dronesim.net.client.room_client import RoomClient
from dronesim.net.messages import Results

LONGEST_FRAME = 0.1  # s. On a slower machine the match slows down.


class AloneScreen(ArenaScreen):
    def __init__(self, app: App, alone: Alone, again: Callable[[], object]) -> None:
        """It closes `alone`. `again` starts another match, once this screen has gone."""
        super().__init__(app, cast(RoomClient, alone), alone.heat)  # Only its `pings` are read.
        self.alone, self._again = self.closing.enter_context(alone), again

    def update(self, seconds: float) -> None:
        seconds = min(seconds, LONGEST_FRAME)
        self.alone.advance(seconds)
        super().update(seconds)
        while self.alone.notices:
            self.app.notices.post(self.alone.notices.popleft())
        if self.alone.results:
            self.app.inputs.locked = False
            self.app.push(ResultsScreen(self.app, self, self.alone.results))

    def tend(self, seconds: float) -> None:
        """Under a menu, time stands still."""

    def pause(self) -> None:
        self.cameras.zoom.held = self.app.inputs.locked = False
        self.app.push(PauseScreen(self.app, self))

    def again(self) -> None:
        self.leave()
        self._again()


class PauseScreen(MenuScreen):
    title = "Paused"
    back_label = "Resume"
    has_back_button = False
    shade = 0.6

    def __init__(self, app: App, match: AloneScreen) -> None:
        super().__init__(app)
        self._match = match

    def build(self, ui: Ui, area: Rect) -> None:
        buttons, _, scores = area.columns(30, 10, 60)
        for label, icon, action in self._entries():
            if ui.button(buttons.cut_top(50), label, icon=icon, align=LEFT, size=20, primary=label == "Resume"):
                action()
        self._draw_controls(ui.canvas, scores.cut_bottom(40))
        draw_scoreboard(ui.canvas, self._match.effects, {}, scores)

    def _draw_controls(self, canvas: Canvas, place: Rect) -> None:
        inputs = self.app.inputs
        tilt = [hint(inputs, "Gun up", Command.CAMERA_UP), hint(inputs, "Gun down", Command.CAMERA_DOWN)]
        draw_hint_row(canvas, place.centre, [*arena_hints(inputs), *tilt, hint(inputs, "Give up", Command.RESPAWN)])

    def _entries(self) -> list[PauseEntry]:
        app, waiting = self.app, self.app.inputs.wants_wizard
        calibrate = ("Calibrate", WARNING_ICON, lambda: app.push(WizardScreen(app, waiting.popleft())))
        return [
            ("Resume", Icon.PLAY, self.leave),
            *([calibrate] if waiting else []),
            ("Restart the match", Icon.RESTART, self._match.again),
            ("Settings", Icon.GEAR, lambda: app.push(SettingsScreen(app, self._match.stock))),
            ("Controllers", PAD_ICON, lambda: app.push(ControllersScreen(app))),
            ("Leave the match", Icon.LEFT, self._match.leave),
        ]


class ResultsScreen(MenuScreen):
    title = "Results"
    shade = 0.7

    def __init__(self, app: App, match: AloneScreen, results: Results) -> None:
        super().__init__(app)
        self._match, self._results = match, results
        self.ui.set_focus("Play again")

    def back(self) -> None:
        self._match.leave()

    def build(self, ui: Ui, area: Rect) -> None:
        (table, side), results, heat = area.columns(66, 34), self._results, self._match.heat
        arena_table(ui, table, results, heat.name or "")
        if ui.button(side.cut_bottom(46), "Change the match", icon=Icon.SLIDERS):
            self.back()
        if ui.button(side.cut_bottom(56), "Play again", icon=Icon.RESTART, primary=True, size=24):
            self._match.again()
        rank = next(each.rank for each in results.standings if each.name == heat.name)
        shared, room = sum(each.rank == rank for each in results.standings) > 1, ui.panel(side)
        verdict = ("A draw" if shared else "You win") if rank == 1 else f"{rank} of {len(results.standings)}"
        ui.heading(room.cut_top(20), heat.track.name)
        ui.label(room.cut_top(64, 2), verdict, 56, ACCENT if rank == 1 else WHITE, Face.DISPLAY)
        skill = heat.briefing.settings.ai_skill.title()
        ui.label(room.cut_top(24, 18), f"{self._match.match.limits.title}  ·  {skill} bots", 17, MUTED)
        for column, figure in results.scores[heat.name or ""].items():
            row = room.cut_top(32, 4)
            ui.label(row.cut_right(90), f"{figure:.0f}", 25, WHITE, Face.DISPLAY, RIGHT)
            ui.label(row, column.title(), 18)
