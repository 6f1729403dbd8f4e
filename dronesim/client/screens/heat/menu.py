"""The menu over a heat, which goes on behind it."""

from collections.abc import Callable

from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import LEFT, RIGHT
from dronesim.client.companion import PauseEntry
from dronesim.client.screens.controllers import ControllersScreen, WizardScreen
from dronesim.client.screens.heat.pieces import LEAVE_ICON, PING_WIDTH, ask_to_leave, draw_ping, draw_state
from dronesim.client.screens.race.wording import gap_text
from dronesim.client.screens.settings.screen import SettingsScreen
from dronesim.client.shell.theme import ACCENT, MUTED, PAD_ICON, WARNING_ICON, WHITE, Face, Icon
from dronesim.client.ui import MenuScreen, Rect, Ui
from dronesim.garage.drone import Drone
from dronesim.net.client.heat import ClientHeat
from dronesim.net.client.room_client import RoomClient
from dronesim.rules.standings import Status


class HeatMenu(MenuScreen):
    title = "Menu"
    back_label = "Resume"
    has_back_button = False
    shade = 0.45

    def __init__(
        self,
        app: App,
        session: RoomClient,
        heat: ClientHeat,
        stock: tuple[str, Drone] | None = None,
        respawn: Callable[[], object] | None = None,
    ) -> None:
        super().__init__(app)
        self._session, self._heat, self._stock, self._respawn = session, heat, stock, respawn

    def build(self, ui: Ui, area: Rect) -> None:
        buttons, _, field = area.columns(30, 24, 46)
        for label, icon, action in self._entries():
            if ui.button(buttons.cut_top(50), label, icon=icon, align=LEFT, size=20, primary=label == "Resume"):
                action()
        draw_state(ui, ui.panel(buttons.cut_top(40)), WARNING_ICON, "The heat does not stop for this menu", ACCENT)
        self._draw_field(ui, ui.panel(field.cut_top(min(field.height, 56 + 36 * len(self._heat.briefing.entrants)))))

    def _entries(self) -> list[PauseEntry]:
        app, waiting = self.app, self.app.inputs.wants_wizard
        entries: list[PauseEntry] = [("Resume", Icon.PLAY, self.leave)]
        if waiting:
            entries.append(("Calibrate", WARNING_ICON, lambda: app.push(WizardScreen(app, waiting.popleft()))))
        if self._respawn:
            entries.append(("Respawn", Icon.RESTART, self._resume_from_the_gate))
        if self._heat.flying:
            entries.append(("Retire and watch", Icon.EYE, self._ask_to_retire))
        entries += [
            ("Settings", Icon.GEAR, lambda: app.push(SettingsScreen(app, self._stock))),
            ("Controllers", PAD_ICON, lambda: app.push(ControllersScreen(app))),
        ]
        if self._session.hosting:
            entries.append(("Everyone to the lobby", Icon.PEOPLE, self._abandon))
        return [*entries, ("Leave the room", LEAVE_ICON, lambda: ask_to_leave(self, self._session))]

    def _draw_field(self, ui: Ui, room: Rect) -> None:
        heat, board = self._heat, self._heat.board
        members = {entrant.name: entrant.member for entrant in heat.briefing.entrants}
        names = [standing.name for standing in board.standings] if board else list(members)
        ui.heading(room.cut_top(20), heat.track.name)
        for index, row in ui.rows(room, "field", len(names), 28):
            name, member = names[index], members.get(names[index])
            draw_ping(ui, row.cut_right(PING_WIDTH, 16), None if member is None else self._session.pings.get(member))
            if standing := board and board.of(name):
                ui.label(row.cut_left(26), str(standing.rank), 19, WHITE, Face.DISPLAY)
                figure = "Finished" if standing.status is Status.FINISHED else gap_text(standing)
                ui.label(row.cut_right(80), figure, 16, MUTED, align=RIGHT)
            ui.label(row, name, 18, ACCENT if name == heat.name else WHITE, Face.BOLD)

    def _resume_from_the_gate(self) -> None:
        self.leave()
        if self._respawn:
            self._respawn()

    def _ask_to_retire(self) -> None:
        self.confirm("Retire?", "Your drone leaves the course until the next heat.", "Retire", self._retire)

    def _retire(self) -> None:
        self.leave()
        self._heat.retire()

    def _abandon(self) -> None:
        self.confirm("End the heat?", "It will count for nothing.", "End it", self._session.to_lobby)
