"""The flight, held still, with every control listed."""

from dronesim.client.app import App, Screen
from dronesim.client.canvas import Canvas
from dronesim.client.theme import ACCENT, INK, WHITE, Face, faded
from dronesim.client.widgets import draw_hint_row, draw_keycaps, keycaps_width
from dronesim.controls.cockpit import SWITCH_COMMANDS
from dronesim.controls.commands import Command, MenuCommand
from dronesim.controls.hints import all_hints, hint
from dronesim.game.flight import Flight

WIDTH, ROW = 440, 31


class PauseScreen(Screen):
    def __init__(self, app: App, flight: Flight) -> None:
        super().__init__(app, passing=SWITCH_COMMANDS)
        self._flight = flight
        self.commands.subscribe(MenuCommand.BACK, app.pop)
        self.commands.subscribe(MenuCommand.QUIT, app.quit)
        self.commands.subscribe(Command.RESTART, self._restart)

    def draw(self, canvas: Canvas) -> None:
        hub = self.app.hub
        hints = all_hints(hub, self._flight.mode)
        height = 156 + ROW * len(hints)
        x, y = (canvas.width - WIDTH) / 2, (canvas.height - height) / 2
        canvas.box((0, 0), (canvas.width, canvas.height), faded(INK, 0.55))
        canvas.box((x, y), (WIDTH, height), faded(INK, 0.88), 12)
        canvas.text((x + 32, y + 44), "PAUSED", 40, WHITE, Face.DISPLAY)
        canvas.box((x + 32, y + 70), (WIDTH - 64, 2), ACCENT)
        for row, control in enumerate(hints):
            line = y + 98 + ROW * row
            canvas.text((x + 32, line), control.action, 18, WHITE, Face.TEXT)
            draw_keycaps(canvas, (x + WIDTH - 29 - keycaps_width(canvas, control.controls), line), control.controls)
        ways_out = [hint(hub, "Resume", MenuCommand.BACK), hint(hub, "Quit", MenuCommand.QUIT)]
        draw_hint_row(canvas, (canvas.width / 2, y + height - 38), ways_out)

    def _restart(self) -> None:
        self.app.pop()
        self.app.hub.dispatcher.dispatch([Command.RESTART])
