"""Typing in place, with no dialog: one line of text with a caret, and keys that repeat while held."""

from collections.abc import Sequence

import pygame

from dronesim.client.shell.theme import ACCENT, BAD, INK, WHITE, Face, faded
from dronesim.client.ui.gestures import REPEAT_AFTER, REPEAT_EVERY
from dronesim.client.ui.layout import Rect
from dronesim.client.ui.text_entry import clipboard_text, is_shortcut
from dronesim.client.ui.widgets import Ui

ENTER_KEYS = (pygame.K_RETURN, pygame.K_KP_ENTER)
_REPEATING = (
    *(pygame.K_UP, pygame.K_DOWN, pygame.K_LEFT, pygame.K_RIGHT),
    *(pygame.K_PAGEUP, pygame.K_PAGEDOWN, pygame.K_BACKSPACE, pygame.K_TAB),
)


class LineEditor:
    def __init__(self, text: str, limit: int = 120, *, selected: bool = False) -> None:
        """With `selected`, the first letter replaces all of the text."""
        self.text, self.fault = text, ""
        self._limit, self._caret, self._selected = limit, len(text), selected

    def handle(self, event: pygame.Event) -> bool:
        """Take an event that types, erases or moves the caret, and return whether this was one."""
        if event.type == pygame.TEXTINPUT or is_shortcut(event, pygame.K_v):
            typed = event.text if event.type == pygame.TEXTINPUT else clipboard_text().strip()
            self._replace(
                self._caret, self._caret, "".join(c if c.isprintable() else " " for c in typed[: self._limit])
            )
        elif is_shortcut(event, pygame.K_a):
            self._selected = True
        elif event.type != pygame.KEYDOWN:
            return False
        elif event.key == pygame.K_BACKSPACE:
            self._replace(max(self._caret - 1, 0), self._caret, "")
        elif event.key == pygame.K_DELETE:
            self._replace(self._caret, self._caret + 1, "")
        elif event.key in (pygame.K_LEFT, pygame.K_HOME):
            self._caret = 0 if self._selected or event.key == pygame.K_HOME else max(self._caret - 1, 0)
            self._selected = False
        elif event.key in (pygame.K_RIGHT, pygame.K_END):
            to_end = self._selected or event.key == pygame.K_END
            self._caret, self._selected = len(self.text) if to_end else min(self._caret + 1, len(self.text)), False
        else:
            return False
        return True

    def draw(self, ui: Ui, rect: Rect, size: float) -> None:
        canvas, inner = ui.canvas, rect.inset(6, 0)
        canvas.box(rect.at, rect.size, INK, 3)
        canvas.outline(rect.at, rect.size, BAD if self.fault else WHITE, 3, 2)
        caret, (_, y) = canvas.measure(self.text[: self._caret], size, Face.TEXT), rect.centre
        x = inner.x + min(inner.width - caret - 2, 0)
        with ui.clipped(inner):
            if self._selected:
                width = canvas.measure(self.text, size, Face.TEXT)
                canvas.box((x, y - 0.6 * size), (width, 1.2 * size), faded(ACCENT, 0.4))
            canvas.text((x, y), self.text, size, WHITE, Face.TEXT)
            canvas.box((x + caret, y - 0.55 * size), (1.5, 1.1 * size), ACCENT)

    def _replace(self, start: int, end: int, typed: str) -> None:
        before, after = ("", "") if self._selected else (self.text[:start], self.text[end:])
        before += typed[: max(self._limit - len(before) - len(after), 0)]
        self.text, self.fault, self._caret, self._selected = before + after, "", len(before), False


class KeyRepeat:
    """Repeats a held arrow, Tab or Backspace. pygame drops the system's own repeats."""

    def __init__(self) -> None:
        self._held: pygame.Event | None = None
        self._due = 0.0

    def reset(self) -> None:
        self._held = None

    def events(self, events: Sequence[pygame.Event], seconds: float) -> list[pygame.Event]:
        """A frame's events, and a repeat if one is due."""
        self._due -= min(seconds, 0.1)
        for event in events:
            if event.type == pygame.KEYDOWN:
                self._held, self._due = event if event.key in _REPEATING else None, REPEAT_AFTER
            elif event.type == pygame.KEYUP and self._held and event.key == self._held.key:
                self._held = None
        if self._held is None or self._due > 0:
            return list(events)
        self._due = REPEAT_EVERY
        return [*events, self._held]


def with_shift(event: pygame.Event) -> bool:
    return bool(getattr(event, "mod", 0) & pygame.KMOD_SHIFT)
