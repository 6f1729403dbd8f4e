"""The panels' fields for figures. They are typed in place; a pad or a radio gets the on-screen keypad."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pygame

from dronesim.client.shell.canvas import RIGHT
from dronesim.client.shell.theme import MUTED, WHITE, Face
from dronesim.client.ui import MenuScreen, Rect
from dronesim.client.ui.line_editor import ENTER_KEYS, LineEditor, with_shift
from dronesim.client.ui.text_entry import is_shortcut
from dronesim.client.ui.widgets import Question
from dronesim.editor import typed
from dronesim.editor.state import EditorState
from dronesim.editor.transforms import DIGITS
from dronesim.editor.typed import TypingError

FIELD = 40.0
Answer = Callable[[Any], object]


@dataclass(frozen=True, slots=True)
class _Field:
    text: str
    read: Callable[[str], object]  # Raises `TypingError`.
    answer: Answer

    def fault(self, text: str) -> str | None:
        try:
            self.read(text)
        except TypingError as error:
            return str(error)
        return None

    def take(self, text: str) -> None:
        if text != self.text:  # What is shown is rounded.
            self.answer(self.read(text))


class NumberFields:
    def __init__(self, screen: MenuScreen, state: EditorState) -> None:
        self._screen, self._ui, self._state = screen, screen.ui, state
        self.by_keyboard = True  # Whether the last press was of a key or the mouse.
        self._fields: dict[str, _Field] = {}  # By label, as last drawn.
        self._open: tuple[str, _Field, LineEditor] | None = None

    @property
    def typing(self) -> bool:
        return self._open is not None

    def begin_frame(self) -> None:
        if self._open and self._open[0] not in self._fields:
            self.cancel()
        self._fields = {}

    def cancel(self) -> None:
        self._open = None

    def start(self, label: str) -> None:
        """Begin typing into a field that has been drawn."""
        field = self._fields[label]
        self._ui.set_focus(label)
        if self.by_keyboard and not self._screen.gestures.by_stick:
            self._open = label, field, LineEditor(field.text, typed.LONGEST, selected=True)
        else:
            self._screen.ask(Question(label, field.text, field.take, 16, numeric=True, fault=field.fault))

    def handle(self, event: pygame.Event) -> bool:
        """Take an event if it is for the field being typed into. A click elsewhere enters what is there."""
        if event.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN, pygame.JOYBUTTONDOWN):
            self.by_keyboard = event.type != pygame.JOYBUTTONDOWN
        if self._open is None:
            return False
        label, _, line = self._open
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._enter()
            self.cancel()
        elif event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE:
            self.cancel()
        elif event.type == pygame.KEYDOWN and event.key in (*ENTER_KEYS, pygame.K_TAB):
            if self._enter() and event.key == pygame.K_TAB and label in (labels := list(self._fields)):
                self.start(labels[(labels.index(label) + (-1 if with_shift(event) else 1)) % len(labels)])
        elif not line.handle(event) and is_shortcut(event, pygame.K_s):
            return not self._enter()
        return event.type in (pygame.KEYDOWN, pygame.TEXTINPUT)

    def length(self, rect: Rect, label: str, metres: float, limits: tuple[float, float], answer: Answer) -> None:
        """`limits` and the answer are in metres, whatever the unit that is shown or typed."""
        preferences = self._state.preferences

        def read(text: str) -> float:
            return round(typed.within(typed.length(text, preferences.metres), *limits, "m"), DIGITS)

        self.field(rect, label, typed.length_text(metres, feet=preferences.feet), read, answer)

    def angle(self, rect: Rect, label: str, degrees: float, answer: Answer) -> None:
        self.field(rect, label, f"{typed.number_text(degrees)}°", typed.angle, answer)

    def count(self, rect: Rect, label: str, value: int, limits: tuple[int, int], answer: Answer) -> None:
        self.field(rect, label, str(value), partial(typed.count, low=limits[0], high=limits[1]), answer)

    def field(self, rect: Rect, label: str, text: str, read: Callable[[str], object], answer: Answer) -> None:
        ui, self._fields[label] = self._ui, _Field(text, read, answer)
        card, room = ui.card(rect, label), rect.inset(7, 2)
        ui.label(room.cut_top(15, 0), label, 13, MUTED)
        if card.activated:
            self.start(label)
        if self._open and self._open[0] == label:
            self._open[2].draw(ui, room.inset(-5, 0), 16)
        else:
            ui.label(room, text, 17, WHITE, Face.BOLD, RIGHT)

    def _enter(self) -> bool:
        if self._open is None:
            return True
        _, field, line = self._open
        if line.text != field.text and (fault := field.fault(line.text)):
            line.fault = fault
            self._screen.app.notices.post(fault)
            return False
        self.cancel()
        field.take(line.text)
        return True
