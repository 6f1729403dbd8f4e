"""Text entry: typed, pasted, or picked from an on-screen keyboard."""

from contextlib import suppress

import pygame

from dronesim.client.shell.app import App
from dronesim.client.shell.theme import ACCENT, BAD, INK, WHITE, Face, Icon, faded
from dronesim.client.ui.dialogs import Action, Modal
from dronesim.client.ui.gestures import REPEAT_AFTER, REPEAT_EVERY
from dronesim.client.ui.layout import Rect
from dronesim.client.ui.widgets import Question, Ui, masked

LETTERS = ("1234567890", "qwertyuiop", "asdfghjkl-", "zxcvbnm_.:")
SHIFTED = ("!?@#/&+=()", "QWERTYUIOP", "ASDFGHJKL'", "ZXCVBNM\\,;")
DIGITS = ("789", "456", "123", "-0.")
KEY, SIZE = 44, 22


def clipboard_text() -> str:
    with suppress(pygame.error, UnicodeError):
        return pygame.scrap.get_text()
    return ""


def set_clipboard_text(text: str) -> None:
    pygame.scrap.put_text(text)


def is_shortcut(event: pygame.Event, key: int) -> bool:
    """Whether this is the key with Ctrl, or Cmd on a Mac. AltGr arrives on Windows as Ctrl and Alt, and types."""
    held = getattr(event, "mod", 0)
    with_control = held & (pygame.KMOD_CTRL | pygame.KMOD_GUI) and not held & pygame.KMOD_ALT
    return bool(event.type == pygame.KEYDOWN and event.key == key and with_control)


class TextEntry(Modal):
    takes_text = True
    back_label = "Cancel"

    def __init__(self, app: App, question: Question) -> None:
        super().__init__(app)
        self.text = question.text
        self._question = question
        self._selected = question.numeric  # The next letter replaces all of the text.
        self._shifted, self._hidden = False, question.secret
        self._fault: str | None = None
        self._erase_in: float | None = None
        self.ui.set_focus("Done")
        pygame.key.start_text_input()

    @property
    def shown_text(self) -> str:
        return masked(self.text) if self._hidden else self.text

    def close(self) -> None:
        pygame.key.stop_text_input()

    def update(self, seconds: float) -> None:
        if self._erase_in is not None:
            self._erase_in -= seconds
            if self._erase_in <= 0:
                self._erase()
                self._erase_in = REPEAT_EVERY
        for event in self.app.events:
            if event.type == pygame.TEXTINPUT or is_shortcut(event, pygame.K_v):
                self._type(event.text if event.type == pygame.TEXTINPUT else clipboard_text().strip())
                self.ui.set_focus("Done")
            elif is_shortcut(event, pygame.K_a):
                self._selected = True
            elif event.type == pygame.KEYDOWN and event.key == pygame.K_BACKSPACE:
                self._erase()
                self._erase_in = REPEAT_AFTER
            elif event.type == pygame.KEYUP and event.key == pygame.K_BACKSPACE:
                self._erase_in = None

    def compose(self, ui: Ui, whole: Rect) -> None:
        numeric = self._question.numeric
        inner = self.box(whole, self._question.title, 480 if numeric else 720, 78 + 6 * (KEY + 6))
        well = inner.cut_top(46, 0)
        if self._question.secret:
            self._hidden ^= ui.button(
                well.cut_right(110, 6), "Show" if self._hidden else "Hide", icon=Icon.EYE, key="peek"
            )
        self._draw_text(ui, well)
        ui.label(inner.cut_top(28, 0), self._fault or "", 16, BAD)
        for letters in DIGITS if numeric else SHIFTED if self._shifted else LETTERS:
            row = inner.cut_top(KEY, 6)
            for letter, place in zip(letters, row.columns(*[1] * len(letters), gap=6), strict=True):
                if ui.button(place, letter, key=(round(row.bottom - inner.bottom), round(place.x))):
                    self._type(letter)
        edits: dict[str, Action] = {} if numeric else {"Shift": self._shift, "Space": lambda: self._type(" ")}
        edits |= {"Paste": lambda: self._type(clipboard_text().strip()), "Delete": self._erase}
        for actions in (edits, {"Cancel": self.leave, "Done": self._finish}):
            places = inner.cut_top(KEY, 6).columns(*[1] * len(actions), gap=6)
            for (label, action), place in zip(actions.items(), places, strict=True):
                if ui.button(place, label, primary=label == "Done"):
                    action()

    def _draw_text(self, ui: Ui, well: Rect) -> None:
        canvas, inner = ui.canvas, well.inset(12, 0)
        canvas.box(well.at, well.size, INK, 6)
        canvas.outline(well.at, well.size, BAD if self._fault else faded(WHITE, 0.3), 6)
        width = canvas.measure(self.shown_text, SIZE, Face.TEXT)
        x = inner.x + min(inner.width - width - 3, 0)
        with ui.clipped(inner):
            if self._selected:
                canvas.box((x, well.y + 9), (width, 28), faded(ACCENT, 0.4))
            canvas.text((x, well.centre[1]), self.shown_text, SIZE, WHITE, Face.TEXT)
            if self.age % 1 < 0.6:
                canvas.box((x + width + 1, well.y + 10), (2, 26), ACCENT)

    def _shift(self) -> None:
        self._shifted = not self._shifted

    def _type(self, text: str) -> None:
        limit = self._question.limit
        clean = "".join(c if c.isprintable() else " " for c in text[:limit])
        self.text = (("" if self._selected else self.text) + clean)[:limit]
        self._selected, self._fault = False, None

    def _erase(self) -> None:
        self.text = "" if self._selected else self.text[:-1]
        self._selected, self._fault = False, None

    def _finish(self) -> None:
        self._fault = self._question.fault(self.text)
        if self._fault is None:
            self.leave()
            self._question.answer(self.text)
