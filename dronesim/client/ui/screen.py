"""The base of every full-window menu."""

from collections.abc import Callable
from pathlib import Path

import pygame

from dronesim.client.shell.theme import ACCENT, INK, WHITE, Face, Icon, faded
from dronesim.client.ui.dialogs import Action, Dialog
from dronesim.client.ui.layout import Rect
from dronesim.client.ui.page import MARGIN, Page
from dronesim.client.ui.text_entry import clipboard_text, is_shortcut
from dronesim.client.ui.widgets import Question, Ui

WIDEST = 1400  # Units. On a wider window the content stays in the middle.


class MenuScreen(Page):
    """A full-window menu. Override `build`; and `update`, `back`, `hints`, `file_dropped` or `text_pasted` at need."""

    title = ""
    has_back_button = True
    shade = 0.86  # How much of the scene behind is hidden.

    def build(self, ui: Ui, area: Rect) -> None:
        """Declare the widgets, in the area between the title and the hint bar: 1104 by 523 units at least."""

    def file_dropped(self, path: Path) -> None:
        """Handle a file dropped on the window."""

    def text_pasted(self, text: str) -> None:
        """Handle text that was pasted, or dropped on the window."""

    def message(self, title: str, text: str) -> None:
        self.app.message(title, text)

    def confirm(self, title: str, text: str, yes: str, action: Action) -> None:
        self.app.push(Dialog(self.app, title, text, {"Cancel": None, yes: action}))

    def ask_text(self, title: str, text: str, answer: Callable[[str], object], limit: int = 60) -> None:
        self.ask(Question(title, text, answer, limit))

    def listen(self, seconds: float) -> None:
        super().listen(seconds)
        self.interruptible = self.stick_pointer and not (self.app.inputs.calibrating or self.app.inputs.capture)
        for event in self.app.events:
            if event.type == pygame.DROPFILE:
                self.file_dropped(Path(event.file))
            elif event.type == pygame.DROPTEXT:
                self.text_pasted(event.text)
            elif is_shortcut(event, pygame.K_v):
                self.text_pasted(clipboard_text())

    def compose(self, ui: Ui, whole: Rect) -> None:
        canvas = ui.canvas
        canvas.gradient((0, 0), (canvas.width, canvas.height), faded(INK, self.shade + 0.06), faded(INK, self.shade))
        area = whole.centred(min(whole.width - 2 * MARGIN, WIDEST), whole.height - 36)
        header = area.cut_top(56, 16)
        back = header.cut_right(130).centred(130, 38)
        x, y = header.x, header.centre[1]
        canvas.polygon([(x + 7, y - 15), (x + 15, y - 15), (x + 8, y + 15), (x, y + 15)], ACCENT)
        header.cut_left(26, 0)
        ui.label(header, self.title.upper(), 38, WHITE, Face.DISPLAY)
        area.x += 28 * self.arriving
        self.build(ui, area)
        if (
            self.has_back_button
            and self.back_label
            and ui.button(back, self.back_label, icon=Icon.LEFT, size=16, key="way back")
        ):
            self.back()
