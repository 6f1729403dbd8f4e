"""The parts that could go in one slot."""

from collections.abc import Callable
from dataclasses import dataclass

from dronesim.client.parts import part_facts
from dronesim.client.screens.workbench.bench import Bench
from dronesim.client.screens.workbench.pane import (
    BAN,
    Pane,
    Preview,
    draw_facts,
    draw_ownership,
    draw_pane_title,
    kind_title,
)
from dronesim.client.shell.theme import ACCENT, BAD, MUTED, WHITE, Face, Icon, faded, rgb
from dronesim.client.ui import Rect, Ui
from dronesim.controls.commands import MenuCommand
from dronesim.garage.build import BuiltDrone
from dronesim.garage.catalogue import parts_of
from dronesim.garage.fitting import misfits
from dronesim.garage.parts import Part, PartKind
from dronesim.garage.refit import part_in, refit, swapped, with_parts
from dronesim.storage.errors import InputError

ROW_HEIGHT = 46


@dataclass(frozen=True, slots=True)
class PartOffer:
    """A part on offer, and what choosing it would come to."""

    drone: BuiltDrone | None  # None if nothing makes it fit.
    reasons: tuple[str, ...] = ()  # Why it does not fit as things are.
    swaps: tuple[tuple[Part, Part], ...] = ()  # The other parts that would have to go, and what for.


class PartsPane:
    def __init__(self, bench: Bench, kind: PartKind, show: Callable[[Pane | None], None]) -> None:
        self.kind, self.key = kind, kind_title(kind)
        self._bench, self._show = bench, show
        kit = bench.draft.kit
        parts = parts_of(bench.catalogue, kind)
        self._fitting = {part.id for part in parts if not misfits(with_parts(kit, part))}
        self.parts = sorted(parts, key=lambda part: part.id not in self._fitting)
        self._fitted = self.parts.index(part_in(kit, kind))
        self._offers: dict[str, PartOffer] = {}
        self._list_key = object()  # So that each opening starts at the part that is fitted.
        self.first_focus = self.parts[self._fitted].id

    def build(self, ui: Ui, column: Rect, card: Rect) -> Preview:
        if step := ui.take(MenuCommand.NEXT_TAB) - ui.take(MenuCommand.PREVIOUS_TAB):
            kinds = list(PartKind)
            self._show(PartsPane(self._bench, kinds[(kinds.index(self.kind) + step) % len(kinds)], self._show))
        if draw_pane_title(ui, column.cut_top(38), self.key):
            self._show(None)
        start, focused = min(self._fitted + 3, len(self.parts) - 1), None
        for index, row in ui.rows(column, self._list_key, len(self.parts), ROW_HEIGHT, start_at=start):
            part = self.parts[index]
            widget = ui.card(row, part.name, key=part.id)
            self._draw_row(ui, row, part, fitted=index == self._fitted)
            focused = part if widget.focused else focused
            if widget.activated:
                self._choose(part)
        if focused is None:
            return Preview(highlight=self.kind)
        offer = self._offer(focused)
        _draw_card(ui, card, focused, offer)
        return Preview(offer.drone)

    def _draw_row(self, ui: Ui, row: Rect, part: Part, *, fitted: bool) -> None:
        fits, inner = part.id in self._fitting, row.inset(10, 4)
        mark = inner.cut_left(18)
        if fitted or not fits:
            ui.icon(mark, Icon.CHECK if fits else BAN, 15, ACCENT if fits else faded(BAD, 0.85))
        else:
            ui.canvas.disc(mark.centre, 7, faded(WHITE, 0.25))
            ui.canvas.disc(mark.centre, 6, rgb(part.look))
        ui.label(inner.cut_top(21, 0), part.name, 17, WHITE if fits else faded(MUTED, 0.6), Face.BOLD)
        draw_ownership(ui, inner, part, owned=self._bench.app.wallet.owns(part.id))
        facts = part_facts(part)
        ui.label(inner, f"{facts[0][1]} · {facts[-1][1] if fits else 'does not fit'}", 14, faded(MUTED, 0.75))

    def _offer(self, part: Part) -> PartOffer:
        if part.id not in self._offers:
            draft = self._bench.draft
            wanted = with_parts(draft.kit, part)
            reasons = tuple(fault.reason for fault in misfits(wanted))
            try:
                kit = refit(draft.kit, part, draft.catalogue)
                offer = (
                    PartOffer(draft.with_kit(kit), reasons, (*swapped(wanted, kit),))
                    if kit
                    else PartOffer(None, reasons)
                )
            except InputError as error:
                offer = PartOffer(None, (*reasons, error.cause[:1].upper() + error.cause[1:]))
            self._offers[part.id] = offer
        return self._offers[part.id]

    def _choose(self, part: Part) -> None:
        offer, title = self._offer(part), "This part does not fit"
        reasons = f"{part.name}: " + " ".join(f"{reason}." for reason in offer.reasons[:3])
        if offer.drone is None:
            self._bench.app.message(title, f"{reasons}\n\nNo swap of other parts was found that makes it fit.")
            return
        kit = offer.drone.kit

        def fit() -> None:
            self._bench.draft.fit(kit)
            self._show(None)

        if offer.swaps:
            swaps = "\n".join(f"{kind_title(old.kind)}: {new.name} in place of {old.name}" for old, new in offer.swaps)
            self._bench.ask(title, f"{reasons}\n\nIt fits with these:\n{swaps}", {"Cancel": None, "Swap them": fit})
        else:
            fit()


def _draw_card(ui: Ui, card: Rect, part: Part, offer: PartOffer) -> None:
    room = ui.panel(card)
    if not offer.reasons:
        draw_facts(ui, room, part_facts(part))
        return
    ui.canvas.outline(card.at, card.size, faded(BAD, 0.6), 10, 1.5)
    more = f" (1 of {len(offer.reasons)} reasons)" if len(offer.reasons) > 1 else ""
    room.cut_top(ui.paragraph(room, f"{offer.reasons[0]}{more}.", 16, BAD), 6)
    if offer.swaps:
        kinds = ", ".join(new.kind.label for _, new in offer.swaps)
        ui.paragraph(room, f"Shown with the other parts that it would swap: {kinds}.", 15)
