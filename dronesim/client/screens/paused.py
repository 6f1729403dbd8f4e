"""The flight, held still: the ways on from it, its laps, and the list of controls."""

from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import CENTRE, LEFT, RIGHT
from dronesim.client.companion import PauseEntry
from dronesim.client.osd import clock_text
from dronesim.client.screens.controllers import ControllersScreen, WizardScreen
from dronesim.client.screens.flying import FlightScreen
from dronesim.client.screens.looking import LookScreen
from dronesim.client.screens.settings.screen import SettingsScreen
from dronesim.client.screens.title import TitleScreen
from dronesim.client.shell.theme import GOOD, MUTED, PAD_ICON, WARNING_ICON, WHITE, Face, Icon
from dronesim.client.ui import GAP, MenuScreen, Rect, Ui
from dronesim.client.shell.drawing import draw_keycaps, keycaps_width
from dronesim.controls.commands import Command, MenuCommand
from dronesim.controls.hints import Hint, all_hints, hint

LINE = 32


class PauseScreen(MenuScreen):
    title = "Paused"
    back_label = "Resume"
    has_back_button = False
    shade = 0.6

    def __init__(self, app: App, flying: FlightScreen) -> None:
        super().__init__(app)
        self._flying, self._flight = flying, flying.flight
        self.commands.subscribe(MenuCommand.QUIT, app.quit)
        self.commands.subscribe(Command.RESTART, self._restart)

    def hints(self) -> list[Hint]:
        return [*super().hints(), hint(self.app.inputs, "Quit", MenuCommand.QUIT)]

    def build(self, ui: Ui, area: Rect) -> None:
        buttons, laps, controls = area.columns(27, 30, 43)
        entries = self._entries()
        height = min((buttons.height + GAP) / len(entries) - GAP, 50)
        for label, icon, action in entries:
            if ui.button(buttons.cut_top(height), label, icon=icon, align=LEFT, size=20, primary=label == "Resume"):
                action()
        self._draw_laps(ui, ui.panel(laps))
        self._draw_controls(ui, ui.panel(controls))

    def _entries(self) -> list[PauseEntry]:
        app, waiting = self.app, self.app.inputs.wants_wizard
        calibrate = ("Calibrate", WARNING_ICON, lambda: app.push(WizardScreen(app, waiting.popleft())))
        below, main_menu = self._flying.returns_to, ("Main menu", Icon.HOME, lambda: TitleScreen.open(app))
        return [
            ("Resume", Icon.PLAY, self.leave),
            *([calibrate] if waiting else []),
            ("Restart", Icon.RESTART, self._restart),
            *self._flying.pause_entries(),
            ("Look around", Icon.CAMERA, lambda: app.push(LookScreen(app, self._flying.cameras))),
            ("Settings", Icon.GEAR, lambda: app.push(SettingsScreen(app, self._flying.stock))),
            ("Controllers", PAD_ICON, lambda: app.push(ControllersScreen(app))),
            (below, Icon.LEFT, self._flying.leave) if below else main_menu,
            ("Quit", Icon.POWER, app.quit),
        ]

    def _draw_laps(self, ui: Ui, room: Rect) -> None:
        timer = self._flight.timer
        ui.heading(room.cut_top(20), "Laps")
        ui.label(room.cut_top(28), self._flight.course.track.name, 23, WHITE, Face.DISPLAY)
        ui.label(room.cut_bottom(22), f"Crashes: {self._flight.crashes}", 16, MUTED)
        if timer.best is None:
            ui.label(room, "No laps yet", 18, MUTED, align=CENTRE)
            return
        for index, row in ui.rows(room, "laps", len(timer.laps), LINE - 8, start_at=len(timer.laps) - 1):
            lap = timer.laps[index]
            colour, gap = (GOOD, "Best") if lap == timer.best else (WHITE, f"+{lap - timer.best:.3f}")
            ui.label(row.cut_left(40), str(index + 1), 17, MUTED)
            ui.label(row.cut_right(80), gap, 17, colour, align=RIGHT)
            ui.label(row, clock_text(lap), 20, colour, Face.BOLD, RIGHT)

    def _draw_controls(self, ui: Ui, room: Rect) -> None:
        inputs = self.app.inputs
        hints = [*all_hints(inputs, self._flight.mode), hint(inputs, "Pause", Command.PAUSE)]
        hints = [control for control in hints if all(control.controls)]
        ui.heading(room.cut_top(20), "Controls")
        ui.label(room.cut_top(28), inputs.source.name, 23, WHITE, Face.DISPLAY)
        for index, row in ui.rows(room, "controls", len(hints), LINE - 8):
            caps = row.cut_right(keycaps_width(ui.canvas, hints[index].controls))
            draw_keycaps(ui.canvas, (caps.x, caps.centre[1]), hints[index].controls)
            ui.label(row, hints[index].action)

    def _restart(self) -> None:
        self.leave()
        self.app.inputs.dispatcher.dispatch([Command.RESTART])
