"""A race against others, flown or watched."""

from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import Canvas
from dronesim.client.screens.heat.flying import HeatScreen
from dronesim.client.screens.heat.watching import WatchScreen
from dronesim.client.screens.race.hud import ALERT_Y, RaceHud
from dronesim.client.shell.drawing import draw_hint_row
from dronesim.controls.commands import Command
from dronesim.controls.hints import hint
from dronesim.net.client.heat import ClientHeat
from dronesim.net.client.room_client import RoomClient
from dronesim.rules.standings import Status


class RacingScreen(HeatScreen):
    def __init__(self, app: App, session: RoomClient, heat: ClientHeat) -> None:
        super().__init__(app, session, heat)
        self.hud = RaceHud(app.speaker, heat.track, heat.name or "", self.peers.colours)
        self.osd.ways_back = {"Respawn": (Command.RESPAWN, Command.RESTART)}

    @property
    def done(self) -> bool:
        """The server has ruled that the pilot's own race has ended."""
        yours = self.heat.board and self.heat.board.of(self.heat.name or "")
        return bool(yours and yours.status is not Status.RACING)

    def update(self, seconds: float) -> None:
        super().update(seconds)
        self._follow_board()

    def tend(self, seconds: float) -> None:
        super().tend(seconds)
        self._follow_board()

    def draw(self, canvas: Canvas) -> None:
        super().draw(canvas)
        if board := self.heat.board:
            self.hud.draw(canvas, board, max(self.heat.time, 0.0), self.app.settings.current.osd)
        if self.done:
            draw_hint_row(canvas, (canvas.width / 2, ALERT_Y), [hint(self.app.inputs, "Watch the others", Command.PAUSE)])

    def pause(self) -> None:
        if self.done:
            self.heat.retire()
        else:
            super().pause()

    def _follow_board(self) -> None:
        board, now = self.heat.board, max(self.heat.time, 0.0)
        self.osd.awaiting_start = board is None or now < board.go
        if board:
            self.hud.update(board, now)


class RaceWatchScreen(WatchScreen):
    """It shows the readouts of the pilot who is watched."""

    def __init__(self, app: App, session: RoomClient, heat: ClientHeat) -> None:
        super().__init__(app, session, heat)
        self._huds: dict[str, RaceHud] = {}

    @property
    def hud(self) -> RaceHud:
        if (name := self.watched.name if self.watched else "") not in self._huds:
            self._huds[name] = RaceHud(self.app.speaker, self.heat.track, name, self.peers.colours)
        return self._huds[name]

    def tend(self, seconds: float) -> None:
        super().tend(seconds)
        if board := self.heat.board:
            self.hud.update(board, max(self.heat.time, 0.0))

    def draw_readouts(self, canvas: Canvas) -> None:
        if board := self.heat.board:
            self.hud.draw(canvas, board, max(self.heat.time, 0.0), self.app.settings.current.osd)
