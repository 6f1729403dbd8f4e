"""A screen that runs one long job in a thread, and shows how far it has got."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import CENTRE, RIGHT
from dronesim.client.shell.theme import ACCENT, MUTED, WHITE, Face, Icon
from dronesim.client.ui import MenuScreen, Rect, Ui
from dronesim.game.background import CalledOffError, giving_way
from dronesim.storage.errors import InputError

T = TypeVar("T")
Advance = Callable[[float, str], None]  # Takes the share that is done, and what is being done now.


class WorkingScreen(MenuScreen, Generic[T]):
    """Once the screen has closed, the job ends at its next report of progress."""

    has_back_button = False

    def __init__(self, app: App, job: Callable[[Advance], T], doing: str) -> None:
        super().__init__(app)
        self.share, self.doing = 0.0, doing
        self._shown_share = 0.0
        self._outcome: T | Exception | None = None
        self._called_off = threading.Event()
        self.closing.callback(self._called_off.set)
        self.thread = threading.Thread(target=self._work, args=(job,), name=self.title, daemon=True)
        self.thread.start()

    def succeeded(self, result: T) -> None:
        raise NotImplementedError

    def refused(self, error: InputError) -> None:
        """The screen has already closed."""
        raise NotImplementedError

    def update(self, seconds: float) -> None:
        self._shown_share += (self.share - self._shown_share) * min(1.0, 3 * seconds)
        if self._outcome is None or not self.on_top:
            return
        outcome, self._outcome = self._outcome, None
        if isinstance(outcome, InputError):
            self.leave()
            self.refused(outcome)
        elif isinstance(outcome, Exception):
            self.leave()
            raise outcome
        else:
            self.succeeded(outcome)

    def show_progress(self, ui: Ui, area: Rect, icon: Icon, subject: str, explanation: str, stop: str) -> None:
        room = ui.panel(area.centred(640, 340)).inset(20, 12)
        ui.icon(room.cut_top(48), icon, 38, ACCENT)
        ui.label(room.cut_top(34), subject, 24, WHITE, Face.DISPLAY, CENTRE)
        ui.paragraph(room.cut_top(64), explanation, 16, MUTED, CENTRE)
        ui.meter(room.cut_top(8, 6), self._shown_share)
        line = room.cut_top(26)
        ui.label(line, self.doing, 16, WHITE)
        ui.label(line, f"{self._shown_share:.0%}", 16, MUTED, align=RIGHT)
        if ui.button(room.cut_bottom(42).centred(180, 42), stop):
            self.back()

    def _work(self, job: Callable[[Advance], T]) -> None:
        try:
            with suppress(CalledOffError), giving_way():
                self._outcome = job(self._advance)
        except Exception as error:  # For the main thread to report, unless it has moved on.
            self._outcome = error

    def _advance(self, share: float, doing: str) -> None:
        if self._called_off.is_set():
            raise CalledOffError
        self.share, self.doing = share, doing
