"""Compact widgets for the editor's narrow panels."""

from collections.abc import Callable, Hashable
from functools import partial

from dronesim.client.shell.canvas import CENTRE, RIGHT
from dronesim.client.shell.theme import ACCENT, INK, MUTED, SLATE, WHITE, Face, blend, faded
from dronesim.client.ui import Rect, Ui
from dronesim.client.ui.focus import Widget
from dronesim.client.ui.widgets import Question, number_fault, typed_number

LINE, SPACE = 32.0, 5.0


def chip(
    ui: Ui,
    rect: Rect,
    label: str,
    icon: str = "",
    *,
    text: str | None = None,
    on: bool = False,
    enabled: bool = True,
    key: Hashable = None,
) -> Widget:
    """A small button that can stay down. It shows `text` in place of its label; with none, the icon stands alone."""
    widget, canvas = ui.interact(rect, label, key, focusable=enabled), ui.canvas
    if not enabled:
        widget.pressed_at = widget.dragged_to = None
    if not widget.shown:
        return widget
    ink, text = INK if on else WHITE if enabled else faded(MUTED, 0.35), label if text is None else text
    plate = blend(faded(SLATE, 0.95), (62, 78, 108, 1.0), widget.glow * enabled)
    canvas.box(rect.at, rect.size, ACCENT if on else plate, 6)
    if widget.focused:
        canvas.outline(rect.at, rect.size, WHITE if on else ACCENT, 6, 2)
    width = min(canvas.measure(text, 15) + 1, rect.width - 8 - 22 * bool(icon)) if text else -5
    room = rect.centred(width + 22 * bool(icon), rect.height)
    if icon:
        ui.icon(room.cut_left(17, 5), icon, 14, ink)
    if text:
        ui.label(room, text, 15, ink, Face.BOLD, CENTRE)
    return widget


class NumberFields:
    """Fields for numbers, which are typed or picked from the on-screen keypad."""

    def __init__(self, ui: Ui, ask: Callable[[Question], None]) -> None:
        self._ui, self._ask = ui, ask

    def field(
        self,
        rect: Rect,
        label: str,
        value: float,
        limits: tuple[float, float],
        answer: Callable[[float], object],
        unit: str = "",
    ) -> None:
        ui, (low, high) = self._ui, limits
        text = f"{round(value, 3) + 0.0:.3f}".rstrip("0").rstrip(".")
        card, room = ui.card(rect, label), rect.inset(7, 2)
        ui.label(room.cut_top(15, 0), label, 13, MUTED)
        ui.label(room, text + unit if unit == "°" else text, 17, WHITE, Face.BOLD, RIGHT)
        if card.activated:
            fault = partial(number_fault, low, high)

            def take(typed: str) -> None:
                if typed != text:  # What is shown is rounded.
                    answer(typed_number(typed))

            self._ask(Question(f"{label} ({unit})" if unit else label, text, take, 12, numeric=True, fault=fault))
