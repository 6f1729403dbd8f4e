"""The route as a list, whose rows are dragged into order."""

from msgspec.structs import replace

from dronesim.client.screens.editor.widgets import LINE, SPACE, ChipAction, chip, chips
from dronesim.client.shell.canvas import CENTRE, RIGHT
from dronesim.client.shell.theme import ACCENT, ARROWS, GOOD, INK, MUTED, WHITE, Face, Icon, faded
from dronesim.client.ui import GAP, Rect, Ui
from dronesim.course.objects import ROUTE_KINDS, Kind
from dronesim.course.openings import opening_kind
from dronesim.editor import routing
from dronesim.editor.changes import PAD, Change
from dronesim.editor.state import EditorState

ROW = 28.0
GRIP_ICON, SWAP_ICON = "\uf7a4", "\uf362"
EMPTY = "The route is empty. Take the Route tool and click gates in flying order, or select one and add it."


class RoutePanel:
    def __init__(self, ui: Ui, state: EditorState) -> None:
        self._ui, self._state = ui, state
        self._held: tuple[int, object] | None = None  # The row being dragged, and the drag.
        self._followed: int | None = None

    def build(self, room: Rect) -> None:
        ui, state = self._ui, self._state
        preferences, line = state.preferences, state.line
        lengths = f"Line {preferences.length_text(line.length)}  ·  direct {preferences.length_text(line.direct)}"
        ui.label(room.cut_top(20, SPACE), lengths, 15, MUTED)
        footer = room.cut_bottom(4 * LINE + 3 * SPACE)
        if state.content.route:
            self._list(room)
        else:
            ui.paragraph(room, EMPTY)
        self._step_actions(footer)
        backwards, cleared = footer.cut_top(LINE, SPACE).columns(1, 1, gap=SPACE)
        if chip(ui, backwards, "Reverse all", enabled=bool(state.content.route)).activated:
            state.document.do(routing.reverse(state.content))
        if chip(ui, cleared, "Clear route", enabled=bool(state.content.route)).activated:
            state.document.do(Change("Clear route", route=()))
        extend = ui.toggle(footer.cut_top(LINE), "New gates join it", preferences.extend_route)
        state.preferences = replace(preferences, extend_route=extend)

    def _list(self, room: Rect) -> None:
        ui, state = self._ui, self._state
        route, step, top = state.content.route, state.step, room.y
        if not ui.gesture.down:
            self._held = None
        for index, row in ui.rows(room, "route", len(route), ROW):
            top, (name, forward) = row.y - index * (ROW + GAP), route[index]
            card = ui.card(row, f"Step {index + 1}")
            if card.activated:
                state.select_step(index)
                self._followed, self._held = index, (index, object()) if card.pressed_at else None
            self._row(row, index, name, forward=forward, selected=index == step)
            scroll = card.scroll
        if scroll and step is not None and step != self._followed:
            scroll.reveal(Rect(room.x, top + step * (ROW + GAP), room.width, ROW))
        self._followed = step
        if self._held and (pointer := ui.gesture.pointer) and self._held[0] < len(route):
            y = min(max(pointer[1], room.y), room.bottom)
            if scroll:
                scroll.move(8 * (pointer[1] - y) * ui.gesture.seconds)
            to = min(max(int((y - top + GAP / 2) // (ROW + GAP)), 0), len(route) - 1)
            state.document.do(routing.move(state.content, self._held[0], to), self._held[1])
            state.select_step(to)
            self._followed, self._held = to, (to, self._held[1])

    def _row(self, row: Rect, index: int, name: str, *, forward: bool, selected: bool) -> None:
        ui, content = self._ui, self._state.content
        placed, room = content[content.owners[name]], row.inset(4, 3)
        badge = room.cut_left(34)
        ui.canvas.box(badge.at, badge.size, ACCENT if selected else faded(WHITE, 0.12), 4)
        ui.label(badge, str(index + 1), 15, INK if selected else GOOD if index == 0 else WHITE, Face.BOLD, CENTRE)
        ui.icon(room.cut_right(22, 4), GRIP_ICON, 12, MUTED)
        last = index == len(content.route) - 1 and not content.header.circuit
        flag = opening_kind(placed, name) is Kind.FLAG
        notes = {"start": index == 0, "finish": last, placed.side: flag, "backwards": not forward}
        if note := ", ".join(str(word) for word, applies in notes.items() if applies):
            ui.label(room.cut_right(ui.canvas.measure(note, 13, Face.TEXT) + 1), note, 13, MUTED, align=RIGHT)
        ui.label(room, name, 16, ACCENT if selected else WHITE, Face.BOLD if selected else Face.TEXT)

    def _step_actions(self, room: Rect) -> None:
        state, content, step = self._state, self._state.content, self._state.step
        key = state.document.selection[-1] if state.document.selection else PAD
        placed, chosen, n = content[key], step is not None, step or 0

        def shift(by: int) -> None:
            state.document.do(routing.move(content, n, n + by))
            state.select_step(n + by)

        def add() -> None:
            state.add_to_route(key, state.line.aims[n] if chosen else None)

        def change_side() -> None:
            state.put({key: replace(placed, side=placed.side.other)}, "Flag's side")

        rows: list[list[ChipAction]] = [
            [
                ("Earlier", ARROWS["Up"], lambda: shift(-1), n > 0),
                ("Later", ARROWS["Down"], lambda: shift(1), chosen and n < len(content.route) - 1),
                ("Repeat" if chosen else "Add", Icon.PLUS, add, placed.kind in ROUTE_KINDS),
            ],
            [
                ("Flip", SWAP_ICON, lambda: state.document.do(routing.flip(content, n)), chosen),
                ("Opening", "", lambda: state.document.do(routing.next_opening(content, n)), chosen)
                if len(placed.opening_ids) > 1
                else ("Side", Icon.FLAG, change_side, placed.kind is Kind.FLAG),
                ("Remove", Icon.CROSS, lambda: state.document.do(routing.remove(content, n)), chosen),
            ],
        ]
        for row in rows:
            chips(self._ui, room.cut_top(LINE, SPACE), *row)
