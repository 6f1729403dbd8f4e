"""From the host's word to the grid."""

from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import CENTRE
from dronesim.client.screens.heat.pieces import ask_to_leave, draw_spinner
from dronesim.client.shell.theme import MUTED, WHITE, Face
from dronesim.client.ui import MenuScreen, Rect, Ui
from dronesim.net.client.room_client import RoomClient


class PreparingScreen(MenuScreen):
    """While the server lays out the grid, and the course is built here."""

    title = "Get ready"

    def __init__(self, app: App, session: RoomClient) -> None:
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
