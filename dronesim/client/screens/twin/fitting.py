"""Shows the progress of a fit, which runs in a thread."""

import threading
from pathlib import Path

from dronesim.client.app import App
from dronesim.client.canvas import CENTRE, RIGHT
from dronesim.client.screens.twin.report import TwinScreen
from dronesim.client.theme import ACCENT, MUTED, WHITE, Face, Icon
from dronesim.client.ui import MenuScreen, Rect, Ui
from dronesim.lab.blackbox.files import read_log
from dronesim.lab.fit.report import report_picture
from dronesim.lab.fit.saving import twin_name
from dronesim.lab.fit.twin import Twin, fit_twin
from dronesim.storage.errors import InputError

EXPLANATION = (
    "Many drones now fly your logged setpoints, each a little different, until one answers them as your quad did. "
    "A third of the flight is kept back to judge it."
)


class _CancelledError(Exception):
    pass


class FittingScreen(MenuScreen):
    title = "Making your twin"
    has_back_button = False

    def __init__(self, app: App, path: Path) -> None:
        super().__init__(app)
        self.share, self.doing = 0.0, "Reading the log"
        self._path, self._shown_share = path, 0.0
        self._outcome: tuple[Twin, bytes] | Exception | None = None
        self._cancelled = threading.Event()
        self.closing.callback(self._cancelled.set)
        self.thread = threading.Thread(target=self._work, name="fit", daemon=True)
        self.thread.start()

    def update(self, seconds: float) -> None:
        self._shown_share += (self.share - self._shown_share) * min(1.0, 3 * seconds)
        if self._outcome is None or not self.on_top:
            return
        self.leave()
        if isinstance(self._outcome, InputError):
            self.app.message("No twin from this log", f"{self._path.name}: {self._outcome.cause}.")
        elif isinstance(self._outcome, Exception):
            raise self._outcome
        else:
            self.app.push(TwinScreen(self.app, *self._outcome))

    def build(self, ui: Ui, area: Rect) -> None:
        room = ui.panel(area.centred(640, 340)).inset(20, 12)
        ui.icon(room.cut_top(48), Icon.CHART, 38, ACCENT)
        ui.label(room.cut_top(34), self._path.name, 24, WHITE, Face.DISPLAY, CENTRE)
        ui.paragraph(room.cut_top(56), EXPLANATION, 16, MUTED, CENTRE)
        ui.meter(room.cut_top(8, 6), self._shown_share)
        line = room.cut_top(26)
        ui.label(line, self.doing, 16, WHITE)
        ui.label(line, f"{self._shown_share:.0%}", 16, MUTED, align=RIGHT)
        if ui.button(room.cut_bottom(42).centred(180, 42), "Cancel"):
            self.back()

    def _work(self) -> None:
        try:
            log = read_log(self._path)
            twin = fit_twin(log, twin_name(log), progress=self._advance)
            self._advance(1.0, "Drawing the report")
            self._outcome = twin, report_picture(twin)
        except Exception as error:  # For the main thread to report, unless it has moved on.
            self._outcome = error

    def _advance(self, share: float, doing: str) -> None:
        if self._cancelled.is_set():
            raise _CancelledError
        self.share, self.doing = share, doing
