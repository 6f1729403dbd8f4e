"""Compact widgets for the editor's narrow panels."""

from collections.abc import Callable, Hashable, Sequence

from dronesim.client.shell.canvas import CENTRE
from dronesim.client.shell.theme import ACCENT, INK, MUTED, SLATE, WHITE, Face, blend, faded
from dronesim.client.ui import Rect, Ui
from dronesim.client.ui.focus import Widget

LINE, SPACE = 32.0, 5.0
ChipAction = tuple[str, str, Callable[[], object], bool]  # Its label, its icon, what it does, and whether it can.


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


def chips(ui: Ui, row: Rect, *actions: ChipAction) -> None:
    """A row of equal buttons."""
    for (label, icon, action, enabled), cell in zip(actions, row.columns(*[1] * len(actions), gap=SPACE), strict=True):
        if chip(ui, cell, label, icon, enabled=enabled).activated:
            action()


def segments(ui: Ui, row: Rect, options: Sequence[str], value: str) -> str:
    """A row of buttons of which one is down, for the pages within a panel."""
    ui.canvas.box(row.at, row.size, faded(INK, 0.8), 6)
    for option, cell in zip(options, row.columns(*[1] * len(options), gap=0), strict=True):
        widget = ui.interact(cell, option, ("page", option))
        if option == value:
            ui.canvas.box(cell.at, cell.size, (62, 78, 108, 1.0), 6)
        if widget.focused:
            ui.canvas.outline(cell.at, cell.size, ACCENT, 6, 2)
        ui.label(cell, option, 15, WHITE if option == value else MUTED, Face.BOLD, CENTRE)
        value = option if widget.activated else value
    return value


def caption(ui: Ui, room: Rect, text: str) -> None:
    ui.label(room.cut_top(18, 2), text, 14, MUTED, Face.BOLD)
