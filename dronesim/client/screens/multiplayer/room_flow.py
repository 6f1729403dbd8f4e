"""Opens and closes the screens above the lobby as the room moves from heat to heat."""

from collections.abc import Callable

from dronesim.client.shell.app import Screen
from dronesim.client.screens.arena import ArenaScreen, ArenaWatchScreen
from dronesim.client.screens.multiplayer.pay import pay_for
from dronesim.client.screens.multiplayer.racing import RaceWatchScreen, RacingScreen
from dronesim.client.screens.multiplayer.results import ResultsScreen
from dronesim.client.screens.multiplayer.waiting import PreparingScreen
from dronesim.net.client.heat import ClientHeat
from dronesim.net.client.room_client import RoomClient
from dronesim.net.lobby import Lobby, Phase
from dronesim.net.messages import Results
from dronesim.storage.errors import InputError


class RoomFlow:
    def __init__(self, lobby: Screen, session: RoomClient, go: Callable[[], None]) -> None:
        """`go` is the results' way on to the next heat."""
        self._lobby, self._app, self._session, self._go = lobby, lobby.app, session, go
        self._scene: object = None  # What `_screen` was opened for.
        self._screen: Screen | None = None
        self._heat: ClientHeat | None = None  # The last, until its results come.
        self._results: Results | None = None
        self._credits: dict[str, int] = {}

    def follow(self, lobby: Lobby) -> None:
        session, app = self._session, self._app
        heat, results = session.heat, session.results
        self._heat = heat or self._heat
        if results is not self._results:
            self._results, self._credits = results, {}
            if results:
                self._conclude(results)
        elif heat:
            self._show((heat, heat.flying), lambda: self._heat_screen(heat), insist=heat.flying)
        elif lobby.phase is Phase.LOADING or (lobby.phase is Phase.RUNNING and not results):
            entered = bool(session.you and not session.you.spectating)
            self._show(Phase.LOADING, lambda: PreparingScreen(app, session), insist=entered)
        elif lobby.phase is Phase.LOBBY and self._scene is not None:
            self._return()

    def show_results(self) -> None:
        """Asked for once everyone is back in the lobby, they stay until they are closed."""
        if (results := self._session.results) and (lobby := self._session.lobby):
            self._scene = None if lobby.phase is Phase.LOBBY else Phase.RESULTS
            self._screen = ResultsScreen(self._app, self._session, results, self._credits, self._go)
            self._app.push(self._screen)

    def _conclude(self, results: Results) -> None:
        heat, self._heat = self._heat, None
        if heat and heat.briefing.heat == results.heat:
            self._credits = pay_for(self._app.wallet, heat, results)
        if self._may_clear:
            self._clear()
            self.show_results()

    def _show(self, scene: object, make: Callable[[], Screen], *, insist: bool) -> None:
        """With `insist`, for a pilot who is in the heat, whatever is open gives way."""
        if scene != self._scene and (insist or self._may_clear):
            self._clear()
            self._scene = scene
            try:
                self._screen = make()
            except InputError:
                if self._session.heat:  # The others must not wait for a pilot who cannot see the course.
                    self._session.heat.retire()
                raise
            self._app.push(self._screen)

    def _return(self) -> None:
        if self._may_clear:
            self._clear()
        if self._screen not in self._app.screens:
            self._scene = self._screen = self._heat = None

    @property
    def _may_clear(self) -> bool:
        """A heat's screens go with the heat. What the pilot opened from the lobby or the results stays."""
        return self._scene not in (None, Phase.RESULTS) or self._app.screens[-1] in (self._lobby, self._screen)

    def _clear(self) -> None:
        while not self._lobby.on_top:
            self._app.pop()

    def _heat_screen(self, heat: ClientHeat) -> Screen:
        app, session = self._app, self._session
        app.window.set_subject(heat.track.name)
        if heat.briefing.settings.mode != "arena":
            return RacingScreen(app, session, heat) if heat.flying else RaceWatchScreen(app, session, heat)
        return ArenaScreen(app, session, heat) if heat.flying else ArenaWatchScreen(app, session, heat)
