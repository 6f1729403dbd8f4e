"""The tab that brings a tune in from Betaflight, and takes one back out."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pygame

from dronesim.client.canvas import CENTRE, LEFT
from dronesim.client.screens.settings.editor import Editor
from dronesim.client.screens.settings.tune_table import draw_tune
from dronesim.client.theme import ACCENT, BAD, MUTED, WHITE, Face, faded
from dronesim.client.ui import MenuScreen, Rect, Ui, clipboard_text, set_clipboard_text
from dronesim.flight import betaflight
from dronesim.flight.tune import Tune
from dronesim.profile.tunes import export_tune, load_tune, store_tune, tune_path
from dronesim.storage.errors import InputError
from dronesim.storage.folders import MAX_NAME_LENGTH, named_files

PASTE_ICON, COPY_ICON, FILE_ICON, SAVE_ICON, DROP_ICON = "\uf0ea", "\uf0c5", "\uf56e", "\uf0c7", "\uf56f"
HOW_TO = (
    "In Betaflight's CLI tab, type  diff all  and copy what it prints.\nPaste it here, or drop the file on this window."
)
MOST_LISTED = 80


@dataclass(frozen=True, slots=True)
class Offer:
    """A tune that has been read, and is not yet flown."""

    title: str
    tune: Tune
    warnings: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()


class BetaflightTab:
    def __init__(self, editor: Editor, screen: MenuScreen) -> None:
        self._editor, self._screen = editor, screen
        self._saved = named_files("tunes")
        self.offer: Offer | None = None

    def read_text(self, text: str) -> None:
        with self._reporting("That is not a tune"):
            self._offer_import(betaflight.parse(text))

    def read_file(self, path: Path) -> None:
        with self._reporting("That is not a tune"):
            if path.suffix.lower() == ".toml":
                self._offer(Offer(next((n for n, p in self._saved.items() if p == path), path.stem), load_tune(path)))
            else:
                self._offer_import(betaflight.read(path))

    def build(self, ui: Ui, area: Rect) -> None:
        left, right = area.columns(1, 2.2, gap=24)
        ui.heading(left.cut_top(22), "Bring in")
        if ui.button(left.cut_top(gap=16), "Paste a diff", icon=PASTE_ICON, align=LEFT):
            self.read_text(clipboard_text())
        ui.heading(left.cut_top(22), "Take out")
        if ui.button(left.cut_top(), "Copy CLI commands", icon=COPY_ICON, align=LEFT):
            self._copy()
        if ui.button(left.cut_top(gap=16), "Write them to a file", icon=FILE_ICON, align=LEFT):
            self._write()
        ui.heading(left.cut_top(22), "Saved tunes")
        if ui.button(left.cut_top(), "Save what you fly", icon=SAVE_ICON, align=LEFT):
            self._screen.ask_text("Name this tune", "", self._name_given, MAX_NAME_LENGTH)
        saved = list(self._saved.items())
        for index, row in ui.rows(left, "tunes", len(saved), 36):
            if ui.button(row, saved[index][0], align=LEFT, size=16, key=saved[index][1]):
                self.read_file(saved[index][1])
        if self.offer:
            self._review(ui, ui.panel(right), self.offer)
        else:
            self._show_flown(ui, right)

    def _show_flown(self, ui: Ui, area: Rect) -> None:
        inner = ui.panel(area.cut_top(228))
        ui.label(inner.cut_top(36), f"What you fly on {self._editor.stock.name}", 24, WHITE, Face.DISPLAY)
        draw_tune(ui, inner, self._editor.tune)
        ui.canvas.outline(area.at, area.size, faded(WHITE, 0.2), 10, 2)
        middle = area.centred(area.width - 32, 116)
        ui.icon(middle.cut_top(52, 12), DROP_ICON, 42, faded(MUTED, 0.7))
        ui.paragraph(middle, HOW_TO, 17, align=CENTRE)

    def _review(self, ui: Ui, area: Rect, offer: Offer) -> None:
        ui.label(area.cut_top(36), offer.title, 24, ACCENT, Face.DISPLAY)
        draw_tune(ui, area, offer.tune)
        rates, whole, discard = area.cut_bottom().columns(1, 1, 0.7, gap=8)
        scope = f"Rates go with you to every drone. The whole tune also changes {self._editor.stock.name}'s gains."
        ui.label(area.cut_bottom(22), scope, 15, MUTED)
        for warning in offer.warnings:
            area.cut_top(ui.paragraph(area, f"Warning: {warning}.", 15, BAD), 2)
        if offer.ignored:
            ui.label(area.cut_top(24, 2), f"Ignored, since they are not flown here: {len(offer.ignored)}", 15)
            text = ", ".join(betaflight.by_family(offer.ignored)[:MOST_LISTED])
            with ui.scroll(area, "ignored", ui.paragraph_height(area.width - 20, text, 15)) as content:
                ui.paragraph(content, text, 15)
        if ui.button(rates, "Fly these rates", primary=True):
            self._take(offer.tune, whole=False)
        if ui.button(whole, "Fly the whole tune"):
            self._take(offer.tune, whole=True)
        if ui.button(discard, "Discard"):
            self.offer = None

    def _offer_import(self, read: betaflight.Imported) -> None:
        # The Configurator counts profiles from 1.
        title = f"Betaflight {read.version}: profile {read.profile + 1}, rate profile {read.rate_profile + 1}"
        self._offer(Offer(title, read.tune, read.warnings, read.ignored))

    def _offer(self, offer: Offer) -> None:
        self.offer = offer
        self._screen.ui.set_focus("Fly these rates")

    def _take(self, tune: Tune, *, whole: bool) -> None:
        editor, self.offer = self._editor, None
        if whole:
            editor.set_gains(tune)
            editor.set_angle_limit(tune.angle_limit)
        editor.store.change(rates=tune.rates)
        self._screen.app.notices.post("You now fly this tune" if whole else "You now fly these rates")

    def _copy(self) -> None:
        try:
            set_clipboard_text(betaflight.export(self._editor.tune))
        except pygame.error as error:
            self._screen.message("Not copied", f"The clipboard refused: {error}. Write the commands to a file.")
        else:
            self._screen.app.notices.post("Copied. Read them before you paste them into a real quad")

    def _write(self) -> None:
        with self._reporting("Not written"):
            self._screen.message("Written to", str(export_tune(self._editor.stock.name, self._editor.tune)))

    def _name_given(self, name: str) -> None:
        with self._reporting("Not saved"):
            tune_path(name)
            if same := next((known for known in self._saved if known.casefold() == name.strip().casefold()), None):
                self._screen.confirm(
                    "Replace it?", f"You have a tune called {same}.", "Replace", partial(self._save, same)
                )
            else:
                self._save(name)

    def _save(self, name: str) -> None:
        with self._reporting("Not saved"):
            store_tune(name, self._editor.tune)
            self._saved = named_files("tunes")

    @contextmanager
    def _reporting(self, title: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self._screen.message(title, str(error))
