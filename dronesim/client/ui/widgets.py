"""The widgets, and how they look."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from dronesim.client.shell.canvas import CENTRE, LEFT, RIGHT
from dronesim.client.shell.theme import ACCENT, INK, MUTED, SLATE, WHITE, Colour, Face, Icon, blend, faded
from dronesim.client.ui.focus import Widget, WidgetBehaviour
from dronesim.client.ui.layout import Rect
from dronesim.controls.commands import MenuCommand

T = TypeVar("T")

TEXT, PAD, ROUNDING, LINE = 18.0, 14.0, 6.0, 1.3
FIGURE = 76.0  # The least width of a slider's figure, so that sliders in a column end together.
HURRY_AFTER = 12  # Repeats of a held key, after which a slider takes long steps.


@dataclass(frozen=True, slots=True)
class Question:
    """Something for the on-screen keyboard to ask."""

    title: str
    text: str
    answer: Callable[[str], object]
    limit: int = 60
    numeric: bool = False
    fault: Callable[[str], str | None] = lambda _: None  # Why an answer cannot be taken.
    secret: bool = False


class Ui(WidgetBehaviour):
    def __init__(self, ask: Callable[[Question], None]) -> None:
        super().__init__()
        self._ask = ask
        self._answers: dict[Hashable, str] = {}

    def label(
        self,
        rect: Rect,
        text: str,
        size: float = TEXT,
        colour: Colour = WHITE,
        face: Face = Face.TEXT,
        align: float = LEFT,
    ) -> None:
        """Draw one line of text, made to fit."""
        text, size = self.canvas.fitted(text[:400], rect.width, size, face)
        self.canvas.text((rect.x + align * rect.width, rect.centre[1]), text, size, colour, face, align)

    def heading(self, rect: Rect, text: str) -> None:
        self.label(rect, text.upper(), 15, ACCENT, Face.BOLD)

    def paragraph(self, rect: Rect, text: str, size: float = 16, colour: Colour = MUTED, align: float = LEFT) -> float:
        """Draw wrapped text from the top down, and return its height. What does not fit ends in an ellipsis."""
        lines, room = self.canvas.wrapped(text, rect.width, size), max(int(rect.height / (LINE * size) + 0.01), 1)
        if len(lines) > room:
            lines = [*lines[: room - 1], self.canvas.shortened(lines[room - 1] + " …", rect.width, size, Face.TEXT)]
        for row, line in enumerate(lines):
            if -size < (y := rect.y + (row + 0.5) * LINE * size) < self.canvas.height + size:
                self.canvas.text((rect.x + align * rect.width, y), line, size, colour, Face.TEXT, align)
        return len(lines) * LINE * size

    def paragraph_height(self, width: float, text: str, size: float = 16) -> float:
        return len(self.canvas.wrapped(text, width, size)) * LINE * size

    def icon(self, rect: Rect, icon: str, size: float = 16, colour: Colour = WHITE) -> None:
        self.canvas.text(rect.centre, icon, size, colour, Face.ICONS, CENTRE)

    def panel(self, rect: Rect) -> Rect:
        """Draw a dark backing, and return the room inside it."""
        self.canvas.box(rect.at, rect.size, faded(INK, 0.72), 10)
        self.canvas.outline(rect.at, rect.size, faded(WHITE, 0.08), 10, 1)
        return rect.inset(16)

    def meter(self, rect: Rect, share: float, colour: Colour = ACCENT) -> None:
        self.canvas.box(rect.at, rect.size, faded(WHITE, 0.18), rect.height / 2)
        if share > 0:
            self.canvas.box(rect.at, (rect.width * min(share, 1), rect.height), colour, rect.height / 2)

    def button(
        self,
        rect: Rect,
        label: str,
        *,
        icon: str = "",
        detail: str = "",
        primary: bool = False,
        enabled: bool = True,
        align: float = CENTRE,
        size: float = TEXT,
        key: Hashable = None,
    ) -> bool:
        """A button, which returns whether it was pressed. `detail` stands at the right-hand end."""
        widget = self.interact(rect, label, key, focusable=enabled)
        if not widget.shown:
            return enabled and widget.activated
        glow = widget.glow * enabled
        ink = blend(ACCENT if primary else WHITE, INK, glow) if enabled else faded(MUTED, 0.4)
        self.canvas.box(rect.at, rect.size, blend(faded(SLATE, 0.88 if enabled else 0.3), ACCENT, glow), ROUNDING)
        if primary or widget.focused:
            self.canvas.outline(rect.at, rect.size, WHITE if widget.focused else ink, ROUNDING, 2)
        inner = rect.inset(min(PAD, rect.width / 8), 0)
        if detail:
            width = min(self.canvas.measure(detail, 16, Face.TEXT) + 1, inner.width * 0.6)
            self.label(inner.cut_right(width), detail, 16, blend(MUTED, INK, glow), align=RIGHT)
            align = LEFT
        if align == LEFT:
            inner.cut_left(6 * glow, 0)
        if icon:
            spare = inner.width - 1.3 * size - 9 - self.canvas.measure(label, size)
            inner.cut_left(max(spare, 0) * align, 0)
            self.icon(inner.cut_left(1.3 * size), icon, 0.9 * size, ink)
            align = LEFT
        self.label(inner, label, size, ink, Face.BOLD, align)
        return enabled and widget.activated

    def card(self, rect: Rect, label: str, *, selected: bool = False, key: Hashable = None) -> Widget:
        """A plate to draw on, for a tile or a list's row. The label is not drawn. See `Widget.activated`."""
        widget = self.interact(rect, label, key)
        self._plate(widget)
        if selected:
            self.tick(rect)
        return widget

    def tick(self, card: Rect) -> None:
        """Mark a card as the chosen one."""
        badge = Rect(card.right - 32, card.y + (14 if card.height > 80 else card.height / 2 - 11), 22, 22)
        self.canvas.disc(badge.centre, 11, ACCENT)
        self.icon(badge, Icon.CHECK, 13, INK)

    def toggle(self, rect: Rect, label: str, value: bool, *, key: Hashable = None) -> bool:
        widget = self.interact(rect, label, key)
        value ^= widget.activated
        room = self._row(widget, 90)
        track = room.cut_right(46).centred(46, 24)
        self.canvas.box(track.at, track.size, ACCENT if value else faded(WHITE, 0.2), 12)
        self.canvas.disc((track.x + (34 if value else 12), track.centre[1]), 9, INK if value else WHITE)
        self.label(room, "On" if value else "Off", 16, WHITE if value else MUTED, Face.BOLD, RIGHT)
        return value

    def choice(
        self,
        rect: Rect,
        label: str,
        options: Sequence[T],
        value: T,
        name: Callable[[T], str] = str,
        *,
        key: Hashable = None,
    ) -> T:
        widget = self.interact(rect, label, key, adjusts=True)
        room = self._row(widget, 0.56 * rect.width)
        less, more = room.cut_left(30, 0), room.cut_right(30, 0)
        step = widget.step or widget.activated
        if widget.pressed_at and less.x - PAD <= widget.pressed_at[0] < less.right + PAD:
            step = -1
        if step and options:
            value = options[(options.index(value) + step) % len(options) if value in options else 0]
        for place, icon in ((less, Icon.LEFT), (more, Icon.RIGHT)):
            self.icon(place, icon, 14, blend(MUTED, ACCENT, widget.glow))
        self.label(room, name(value), TEXT, WHITE, Face.BOLD, CENTRE)
        return value

    def slider(
        self,
        rect: Rect,
        label: str,
        value: float,
        low: float,
        high: float,
        step: float = 1,
        *,
        unit: str = "",
        key: Hashable = None,
    ) -> float:
        """A slider. Accept, or a click on the figure, asks for an exact one. An untouched value returns as it was."""
        widget = self.interact(rect, label, key, adjusts=True)
        room = self._row(widget, 0.62 * rect.width)
        digits = len(f"{step:.6f}".rstrip("0").partition(".")[2])
        unit = unit if unit in ("", "°", "%") or unit.startswith(" ") else f" {unit}"
        widest = max(self.canvas.measure(f"{end:.{digits}f}{unit}", 17) for end in (low, high))
        figure = room.cut_right(max(widest + 16, min(FIGURE, room.width / 4)), 14)
        track, wanted = room.inset(8, room.height / 2 - 2.5), None
        if widget.accepted or (widget.pressed_at and widget.pressed_at[0] >= figure.x):
            title, fault = f"{label or 'Value'}: {low:g} to {high:g}{unit}", partial(number_fault, low, high)
            self._ask(Question(title, f"{value:.{digits}f}", self._answer(widget), 12, numeric=True, fault=fault))
        elif widget.pressed_at and widget.pressed_at[0] < track.x - PAD:
            self._grabbed = None
        elif widget.dragged_to:
            wanted = low + (high - low) * (widget.dragged_to[0] - track.x) / max(track.width, 1)
        elif widget.step:
            hurry = max(round((high - low) / step / 40), 1) if self.gesture.repeats > HURRY_AFTER else 1
            wanted = value + widget.step * step * hurry
        elif widget.id in self._answers:
            wanted = typed_number(self._answers.pop(widget.id))
        if wanted is not None:
            value = min(max(round(round(wanted / step) * step, digits), low), high)
        share = min(max((value - low) / (high - low), 0), 1) if high > low else 0
        self.meter(track, share)
        self.canvas.disc((track.x + share * track.width, track.centre[1]), 7 + 2 * widget.glow, WHITE)
        self._well(figure)
        self.label(figure, f"{value:.{digits}f}{unit}", 17, WHITE, Face.BOLD, CENTRE)
        return value

    def text_field(
        self,
        rect: Rect,
        label: str,
        value: str,
        *,
        limit: int = 60,
        placeholder: str = "",
        secret: bool = False,
        key: Hashable = None,
    ) -> str:
        widget = self.interact(rect, label, key)
        if widget.activated:
            self._ask(Question(label, value, self._answer(widget), limit, secret=secret))
        value = self._answers.pop(widget.id, value)
        room = self._row(widget, 0.62 * rect.width)
        self._well(room)
        self.icon(room.cut_right(30, 0), Icon.PEN, 13, MUTED)
        shown = masked(value[:20]) if secret else value
        self.label(room.inset(10, 0), shown or placeholder, TEXT, WHITE if value else faded(MUTED, 0.6))
        return value

    def tabs(self, rect: Rect, options: Sequence[T], value: T, name: Callable[[T], str] = str) -> T:
        """A row of tabs. The first on a screen also answers to the next-tab and previous-tab commands."""
        step = self.take(MenuCommand.NEXT_TAB) - self.take(MenuCommand.PREVIOUS_TAB)
        value = options[(options.index(value) + step) % len(options)]
        places = rect.columns(*(self.canvas.measure(name(option), TEXT) + 40 for option in options), gap=4)
        self.canvas.box((rect.x, rect.bottom - 1), (rect.width, 1), faded(WHITE, 0.2))
        bar = self.interact(rect, "", ("tabs", name(options[0])), adjusts=True)
        bar.parts = {name(option): place for option, place in zip(options, places, strict=True)}
        if step:
            self.focus = bar.id
        value = options[(options.index(value) + bar.step) % len(options)]
        for option, place in zip(options, places, strict=True):
            if bar.pressed_at and place.contains(bar.pressed_at):
                value = option
        for option, place in zip(options, places, strict=True):
            under = self.gesture.pointer is not None and place.contains(self.gesture.pointer)
            if option == value or under:
                self.canvas.box(place.at, place.size, faded(WHITE, 0.09), ROUNDING)
            if option == value:
                self.canvas.outline(place.at, place.size, faded(ACCENT, bar.glow), ROUNDING, 2)
                self.canvas.box((place.x, place.bottom - 3), (place.width, 3), ACCENT)
            self.label(place.inset(4, 0), name(option), TEXT, WHITE if option == value else MUTED, Face.BOLD, CENTRE)
        return value

    def _answer(self, widget: Widget) -> Callable[[str], None]:
        self._grabbed = None
        return partial(self._answers.__setitem__, widget.id)

    def _plate(self, widget: Widget) -> None:
        rect = widget.rect
        self.canvas.box(rect.at, rect.size, blend(faded(SLATE, 0.88), (52, 66, 92, 0.96), widget.glow), ROUNDING)
        if widget.glow:
            self.canvas.outline(rect.at, rect.size, faded(ACCENT, widget.glow), ROUNDING, 2)

    def _row(self, widget: Widget, width: float) -> Rect:
        """Draw the plate and the label, and return the room for the control."""
        self._plate(widget)
        inner = widget.rect.inset(PAD, 0)
        if not widget.label:
            return inner
        room = inner.cut_right(width)
        self.label(inner, widget.label)
        return room

    def _well(self, rect: Rect) -> None:
        well = rect.centred(rect.width, min(rect.height - 8, 28))
        self.canvas.box(well.at, well.size, faded(INK, 0.6), 4)


def masked(text: str) -> str:
    return "•" * len(text)


def typed_number(text: str) -> float:
    try:
        return float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan


def number_fault(low: float, high: float, text: str) -> str | None:
    return None if low <= typed_number(text) <= high else f"Enter a number from {low:g} to {high:g}"
