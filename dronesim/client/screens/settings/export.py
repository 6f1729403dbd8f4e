"""The controls that take CLI commands out to a real quad, shared by the Betaflight tab and the tuner."""

import pygame

from dronesim.client.shell.theme import Icon
from dronesim.client.ui import MenuScreen, Rect, Ui, set_clipboard_text
from dronesim.flight.betaflight.releases import RELEASES, known_release, release_name
from dronesim.flight.tune import Firmware, Tune
from dronesim.profile.tunes import export_path
from dronesim.storage.atomic import write_atomically
from dronesim.storage.errors import InputError


class ExportControls:
    """Exports CLI commands. The release is remembered, as it belongs to the real quad, not the drone flown here."""

    def __init__(self, screen: MenuScreen) -> None:
        self._screen = screen

    def choose_release(self, ui: Ui, rect: Rect, tune: Tune) -> Firmware:
        store = self._screen.app.settings
        before = known_release(store.current.chosen.release or tune.firmware)
        release = ui.choice(rect, "Release", RELEASES, before, release_name)
        if release != before:
            store.edit("chosen", release=release)
        return release

    def buttons(self, ui: Ui, copy: Rect, write: Rect, name: str, release: Firmware, text: str | None) -> None:
        """Offer to copy or write `text`, which is None if the release refuses it. `name` goes into the file's name."""
        if ui.button(copy, "Copy CLI commands", icon=Icon.COPY, enabled=text is not None) and text:
            self._copy(text, release)
        if ui.button(write, "Write them to a file", icon=Icon.EXPORT, enabled=text is not None) and text:
            self._write(text, f"{release_name(release)} {name}")

    def _copy(self, text: str, release: Firmware) -> None:
        try:
            set_clipboard_text(text)
        except pygame.error as error:
            self._screen.message("Not copied", f"The clipboard refused: {error}. Write the commands to a file.")
        else:
            self._screen.app.notices.post(f"Copied, for Betaflight {release_name(release)} only")

    def _write(self, text: str, name: str) -> None:
        path = export_path(name, ".txt")
        try:
            write_atomically(path, text.encode())
        except InputError as error:
            self._screen.message("Not written", str(error))
        else:
            self._screen.message("Written to", str(path))
