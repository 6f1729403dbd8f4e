"""A screen that runs one long job in a thread, and shows how far it has got."""

from collections.abc import Callable
from typing import Generic, TypeVar

from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import CENTRE, RIGHT
from dronesim.client.shell.theme import ACCENT, MUTED, WHITE, Face, Icon
from dronesim.client.ui import MenuScreen, Rect, Ui
from dronesim.storage.errors import InputError
from dronesim.storage.jobs import Job

T = TypeVar("T")
Advance = Callable[[float, str], None]  # Takes the share that is done, and what is being done now.


class WorkingScreen(MenuScreen, Generic[T]):
    """A menu over one job. Once the screen has closed, the job ends at its next report of progress."""

    has_back_button = False

    def __init__(self, app: App, job: Callable[[Advance], T], doing: str) -> None:
        super().__init__(app)
        self._shown_share, self._doing, self._answered = 0.0, doing, False
        self.job: Job[T] = Job(self.title, lambda running: job(running.report))
        self.closing.callback(self.job.cancel)

    def succeeded(self, result: T) -> None:
        raise NotImplementedError

    def refused(self, error: InputError) -> None:
        """Report bad input that the job met. The screen has already closed."""
        raise NotImplementedError

    def update(self, seconds: float) -> None:
        self._shown_share += (self.job.share - self._shown_share) * min(1.0, 3 * seconds)
        if self._answered or not (self.job.done and self.on_top):
            return
        self._answered = True
        if (error := self.job.error) is None:
            self.succeeded(self.job.result())
            return
        self.leave()
        if not isinstance(error, InputError):
            raise error
        self.refused(error)

    def show_progress(self, ui: Ui, area: Rect, icon: Icon, subject: str, explanation: str, stop: str) -> None:
        room = ui.panel(area.centred(640, 340)).inset(20, 12)
        ui.icon(room.cut_top(48), icon, 38, ACCENT)
        ui.label(room.cut_top(34), subject, 24, WHITE, Face.DISPLAY, CENTRE)
        ui.paragraph(room.cut_top(64), explanation, 16, MUTED, CENTRE)
        ui.meter(room.cut_top(8, 6), self._shown_share)
        line = room.cut_top(26)
        ui.label(line, self.job.doing or self._doing, 16, WHITE)
        ui.label(line, f"{self._shown_share:.0%}", 16, MUTED, align=RIGHT)
        if ui.button(room.cut_bottom(42).centred(180, 42), stop):
            self.back()
