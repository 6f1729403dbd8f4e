"""The eight slots, and the way to the paint."""

from collections.abc import Callable

from dronesim.client.parts import part_facts
from dronesim.client.screens.workbench.bench import Bench
from dronesim.client.screens.workbench.paint import PLACES, PaintPane, colour_of
from dronesim.client.screens.workbench.pane import Pane, Preview, draw_facts, draw_price, kind_title
from dronesim.client.screens.workbench.picker import PartsPane
from dronesim.client.shell.theme import MUTED, WHITE, Face, Icon, faded, rgb
from dronesim.client.ui import Rect, Ui

TALLEST = 62


class SlotsPane:
    key, first_focus = "", "Frame"

    def __init__(self, bench: Bench, show: Callable[[Pane | None], None]) -> None:
        self._bench, self._show = bench, show

    def build(self, ui: Ui, column: Rect, card: Rect) -> Preview:
        bench, preview = self._bench, Preview()
        height = min((column.height - 8 * 6) / 9, TALLEST)
        for part in bench.draft.kit:
            slot = ui.card(column.cut_top(height, 6), kind_title(part.kind))
            top = _draw_slot(ui, slot.rect, slot.label, part.name)
            if not bench.app.wallet.owns(part.id):
                draw_price(ui, top, part.price)
            if slot.focused:
                preview = Preview(highlight=part.kind)
                draw_facts(ui, ui.panel(card), part_facts(part))
            if slot.activated:
                self._show(PartsPane(bench, part.kind, self._show))
        slot = ui.card(column.cut_top(height), PaintPane.key)
        top = _draw_slot(ui, slot.rect, slot.label, f"Camera tilt {bench.draft.build.camera_tilt:g}°")
        for place in reversed(PLACES):
            ui.canvas.disc(top.cut_right(12, 4).centre, 6, rgb(colour_of(bench.draft.drone, place)))
        if slot.activated:
            self._show(PaintPane(bench, self._show))
        return preview


def _draw_slot(ui: Ui, rect: Rect, title: str, content: str) -> Rect:
    """Returns the title's line."""
    inner = rect.centred(rect.width - 24, 40)
    ui.icon(inner.cut_right(10, 8), Icon.RIGHT, 12, faded(MUTED, 0.6))
    top = inner.cut_top(17, 0)
    ui.label(top, title.upper(), 13, faded(MUTED, 0.85), Face.BOLD)
    ui.label(inner, content, 18, WHITE, Face.BOLD)
    return top
