"""Shows the progress of a fit, which runs in a thread."""

from pathlib import Path

from dronesim.client.shell.app import App
from dronesim.client.screens.twin.report import TwinScreen
from dronesim.client.screens.working import Advance, WorkingScreen
from dronesim.client.shell.theme import Icon
from dronesim.client.ui import Rect, Ui
from dronesim.lab.blackbox.files import read_log
from dronesim.lab.fit.report import report_picture
from dronesim.lab.fit.saving import twin_name
from dronesim.lab.fit.twin import Twin, fit_twin
from dronesim.storage.errors import InputError

EXPLANATION = (
    "Many drones now fly your logged setpoints, each a little different, until one answers them as your quad did. "
    "A third of the flight is kept back to judge it."
)


class FittingScreen(WorkingScreen[tuple[Twin, bytes]]):
    title = "Making your twin"

    def __init__(self, app: App, path: Path) -> None:
        super().__init__(app, lambda advance: _fit(path, advance), "Reading the log")
        self._path = path

    def succeeded(self, result: tuple[Twin, bytes]) -> None:
        self.leave()
        self.app.push(TwinScreen(self.app, *result))

    def refused(self, error: InputError) -> None:
        self.app.message("No twin from this log", f"{self._path.name}: {error.cause}.")

    def build(self, ui: Ui, area: Rect) -> None:
        self.show_progress(ui, area, Icon.CHART, self._path.name, EXPLANATION, "Cancel")


def _fit(path: Path, advance: Advance) -> tuple[Twin, bytes]:
    """The twin, and the picture of its report."""
    log = read_log(path)
    twin = fit_twin(log, twin_name(log), progress=advance)
    advance(1.0, "Drawing the report")
    return twin, report_picture(twin)
