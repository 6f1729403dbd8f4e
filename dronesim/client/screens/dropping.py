"""Finds the right screen for a file dropped on the title."""

from pathlib import Path

from dronesim.client.shell.app import App
from dronesim.client.screens.importing import import_dropped
from dronesim.client.screens.replays import open_player
from dronesim.client.screens.twin.fitting import FittingScreen
from dronesim.lab.blackbox.files import BINARY_SUFFIXES
from dronesim.replay import library


def open_dropped(app: App, path: Path) -> None:
    """A replay plays, a flight log is fitted, and anything else is taken for a track."""
    suffix = path.suffix.lower()
    if suffix == library.SUFFIX:
        open_player(app, library.take_in(path))
    elif suffix in BINARY_SUFFIXES:
        app.push(FittingScreen(app, path))
    else:
        import_dropped(app, path)
