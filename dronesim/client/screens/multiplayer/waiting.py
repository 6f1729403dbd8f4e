"""From the host's word to the grid."""

from dronesim.client.app import App
from dronesim.client.canvas import CENTRE, Canvas
from dronesim.client.screens.multiplayer.pieces import ask_to_leave, draw_spinner
from dronesim.client.theme import INK, MUTED, WHITE, Face, faded
from dronesim.client.ui import MenuScreen, Rect, Ui
from dronesim.net.client.session import Session


def draw_waiting(canvas: Canvas, session: Session) -> None:
    """Over the grid, until the last pilot has loaded."""
    late = [member.name for member in session.lobby.members if member.loading] if session.lobby else []
    text = canvas.shortened(f"Waiting for {', '.join(late)}" if late else "Everyone is here", 700, 24, Face.DISPLAY)
    width = canvas.measure(text, 24, Face.DISPLAY) + 44
    canvas.box(((canvas.width - width) / 2, 236), (width, 52), faded(INK, 0.85), 10)
    canvas.text((canvas.width / 2, 262), text, 24, WHITE, Face.DISPLAY, CENTRE)


class PreparingScreen(MenuScreen):
    """While the server lays out the grid, and the course is built here."""

    title = "Get ready"

    def __init__(self, app: App, session: Session) -> None:
        super().__init__(app)
        self._session = session

    def back(self) -> None:
        if self._session.hosting:
            self.confirm("Call the heat off?", "Everyone goes back to the lobby.", "Call off", self._session.to_lobby)
        else:
            ask_to_leave(self, self._session)

    def build(self, ui: Ui, area: Rect) -> None:
        if not (lobby := self._session.lobby):
            return
        self.back_label = "Call off" if self._session.hosting else "Leave"
        room = area.centred(area.width, 250)
        draw_spinner(ui.canvas, room.cut_top(70, 16).centre, 26, self.age)
        ui.label(room.cut_top(56, 4), lobby.track.name, 48, WHITE, Face.DISPLAY, CENTRE)
        names = "  ·  ".join(member.name for member in lobby.pilots)
        ui.label(room.cut_top(28, 24), names, 19, MUTED, align=CENTRE)
        doing = lobby.busy or ("Building the course" if self._session.track else "Fetching the track")
        ui.label(room.cut_top(28), doing, 20, WHITE, Face.BOLD, CENTRE)
