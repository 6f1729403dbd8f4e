"""A room does not wait for the screen that is on top."""

from collections.abc import Callable

from dronesim.client.shell.app import Screen


def run_each_frame(screen: Screen, work: Callable[[float], object]) -> None:
    """For as long as the screen is open, even under others. `work` is given the frame's seconds."""
    app = screen.app

    def errand() -> None:
        if screen in app.screens:
            work(app.seconds)

    app.errands.append(errand)
    screen.closing.callback(app.errands.remove, errand)
