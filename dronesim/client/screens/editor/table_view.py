"""The object table, which is moved about and typed into as a spreadsheet is."""

from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress

import pygame

from dronesim.client.screens.editor.view_bar import following, switch_units
from dronesim.client.screens.editor.widgets import LINE, SPACE, chip
from dronesim.client.shell.canvas import LEFT, RIGHT, Point, units
from dronesim.client.shell.theme import ACCENT, BAD, INK, MUTED, SLATE, WHITE, Face, Icon, faded
from dronesim.client.ui import MenuScreen, Rect, clipboard_text, set_clipboard_text
from dronesim.client.ui.focus import Scroll, Widget
from dronesim.client.ui.line_editor import ENTER_KEYS, LineEditor, with_shift
from dronesim.client.ui.text_entry import is_shortcut
from dronesim.client.ui.widgets import Question
from dronesim.controls.commands import MenuCommand
from dronesim.course.datum import GatePoint
from dronesim.course.objects import KIND_NAMES, SIZES
from dronesim.editor.changes import PAD
from dronesim.editor.columns import COLUMNS, SIZE, completions
from dronesim.editor.state import EditorState
from dronesim.editor.table import ObjectTable
from dronesim.editor.typed import TypingError
from dronesim.editor.viewpoint import Outlook

NAME = "Cells"
ROW, TEXT, GUTTER, LONGEST = 24.0, 14.5, 40.0, 400
WIDTHS = {"Kind": 96, "Yaw": 54, "Route": 84, "Side": 48, "Size": 134, "Name": 120, "Group": 100, "Material": 96}
WIDTHS |= {"Pitch": 56, "Roll": 56, "Bottom bar": 84, "Legs": 50, "Solid": 50, "Up": 40}
USUAL_WIDTH = 68
ARROWS = {pygame.K_UP: (-1, 0), pygame.K_DOWN: (1, 0), pygame.K_LEFT: (0, -1), pygame.K_RIGHT: (0, 1)}
EMPTY_ROW = "Type a kind, such as gate or flag, to add an object. Rows from a spreadsheet can be pasted here"


class TableView:
    def __init__(self, screen: MenuScreen, state: EditorState) -> None:
        self._screen, self._ui, self._state, self.table = screen, screen.ui, state, ObjectTable(state)
        self.open = False
        self.row, self.column = len(self.table.keys), 0
        self._line: LineEditor | None = None
        self._amending = False  # The arrows move the caret, as after F2, instead of entering the text.
        self._fault = ""
        self._home = 0  # The column that Enter goes back to, after a run of Tabs.
        self._extended_from = self.row
        self._selection: tuple[int, ...] = ()  # As the cursor last left it.
        self._first = 1  # The first column that shows beside the kind, which always does.
        self._view, self._scroll = Rect(0, 0, 700, 400), Scroll(Rect(0, 0, 0, 0))
        self._to_reveal, self._outlook = True, state.viewpoint.outlook

    def toggle(self) -> None:
        self.open, self._line, self._fault, self._to_reveal = not self.open, None, "", True
        viewpoint, self._state.has_gizmo = self._state.viewpoint, not self.open
        if self.open:  # A sheet's figures are a plan's.
            self._outlook, viewpoint.outlook = viewpoint.outlook, Outlook.TOP
            self._ui.set_focus(NAME)
        else:
            viewpoint.outlook = self._outlook

    def close(self) -> None:
        if self.open:
            self.toggle()

    def back(self) -> None:
        if self._line:
            self._line, self._fault = None, ""
        else:
            self.toggle()

    def handle(self, event: pygame.Event) -> bool:
        """Take an event if it is the table's. Keys and clicks are taken in their order, however fast they come."""
        self._follow_selection()
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            scale = units(self._screen.app.window.size)[0]
            self._click((event.pos[0] / scale, event.pos[1] / scale))
        elif event.type == pygame.MOUSEWHEEL and event.x:
            self._shift_columns(event.x)
        elif event.type == pygame.TEXTINPUT:
            if self._line or self._start(""):
                self._type(event)
        elif event.type == pygame.KEYDOWN:
            return self._key(event)
        return False

    def build(self, room: Rect) -> None:
        ui = self._ui
        self._follow_selection()
        self._build_bar(room.cut_top(LINE, SPACE + 2))
        footer, header = room.cut_bottom(26, 2), room.cut_top(ROW + 2, 0)
        self._view, keys = room, self.table.keys
        with ui.scroll(room, NAME, max(ROW * (len(keys) + 1), room.height + 1)) as content:  # Always with its bar.
            widget = ui.interact(Rect(room.x, room.y, content.width, room.height), NAME, adjusts=True)
            self._view, self._scroll = widget.rect, widget.scroll or self._scroll
            self._steer(widget)
            if self._to_reveal:
                self._reveal()
            self._draw_rows()
        self._draw_header(header)
        self._build_footer(footer)

    def cell(self, row: int, column: int) -> Rect | None:
        """Where a cell is on the screen, if its column shows."""
        y = self._view.y + row * ROW - self._scroll.offset
        return next((Rect(x, y, width, ROW) for n, x, width in self._columns() if n == column), None)

    def _key(self, event: pygame.Event) -> bool:
        key, shift, control = event.key, with_shift(event), is_shortcut(event, event.key)
        if self._line and (self._amending or key not in ARROWS) and self._line.handle(event):
            self._fault = ""
        elif key == pygame.K_ESCAPE:
            self.back()
        elif key in ENTER_KEYS:
            if self._enter(everywhere=control) and not control:
                self._go(self.row + (-1 if shift else 1), self._home)
        elif key == pygame.K_TAB:
            if self._enter():
                row, column = divmod(self.row * len(COLUMNS) + self.column + (-1 if shift else 1), len(COLUMNS))
                home = min(self._home, column)
                self._go(row, column)
                self._home = home
        elif (place := self._target(key, control=control)) is not None:
            if self._enter():
                self._go(*place, extend=shift)
        elif control or pygame.K_F3 <= key <= pygame.K_F12 or key == pygame.K_F1:
            return not self._enter() or (control and self._shortcut(key))
        elif key == pygame.K_F2:
            self._amending = bool(self._line) or self._start(self.table.text(self.row, COLUMNS[self.column]))
        elif key in (pygame.K_DELETE, pygame.K_BACKSPACE) and self._start(""):
            self._enter(everywhere=True)
        return True

    def _target(self, key: int, *, control: bool) -> tuple[int, int] | None:
        last, page = len(self.table.keys), max(int(self._view.height / ROW) - 1, 1)
        if key in ARROWS:
            down, right = ARROWS[key]
            reach = max(last, len(COLUMNS)) if control else 1
            return self.row + down * reach, self.column + right * reach
        return {
            pygame.K_PAGEUP: (self.row - page, self.column),
            pygame.K_PAGEDOWN: (self.row + page, self.column),
            pygame.K_HOME: (0 if control else self.row, 0),
            pygame.K_END: (last, 0) if control else (self.row, len(COLUMNS)),
        }.get(key)

    def _shortcut(self, key: int) -> bool:
        state = self._state
        if key == pygame.K_c:
            rows = self._rows()
            with suppress(pygame.error):
                set_clipboard_text(self.table.copied(rows, COLUMNS if len(rows) > 1 else [COLUMNS[self.column]]))
        elif key == pygame.K_v:
            self.paste(clipboard_text())
        elif key in (pygame.K_DELETE, pygame.K_BACKSPACE):
            self._delete()
        elif key == pygame.K_m:
            state.origin = following(list(dict.fromkeys([None, PAD, *state.document.selection[-1:]])), state.origin)
        elif key == pygame.K_l:
            state.anchor = following(list(GatePoint), state.anchor)
        elif key == pygame.K_u:
            switch_units(state)
        else:
            return key == pygame.K_x
        return True

    def paste(self, text: str) -> None:
        if text.lstrip().startswith("{") and self._state.paste(text, None):  # Objects copied in the scene.
            return
        try:
            self.table.paste(self.row, self.column, text)
        except TypingError as error:
            self._fault = str(error)

    def _click(self, at: Point) -> None:
        place = self._under(at)
        if place == (self.row, self.column):
            self._amending = bool(self._line) or self._start(self.table.text(self.row, COLUMNS[self.column]))
            return
        if not self._enter():
            self._line = None
        elif place:
            self._go(*place, extend=bool(pygame.key.get_mods() & pygame.KMOD_SHIFT))

    def _under(self, at: Point) -> tuple[int, int] | None:
        if not self._view.contains(at):
            return None
        column = max((n for n, x, _ in self._columns() if x <= at[0]), default=0)
        return min(int((at[1] - self._view.y + self._scroll.offset) / ROW), len(self.table.keys)), column

    def _steer(self, widget: Widget) -> None:
        """Follow a pad's buttons, or a stick's pointer. They type on the on-screen keyboard."""
        ui, pointed = self._ui, self._screen.gestures.by_stick and widget.pressed_at
        down = widget.focused and ui.take(MenuCommand.DOWN) - (self.row > 0 and ui.take(MenuCommand.UP))
        place = self._under(pointed) if pointed else (self.row + down, self.column + widget.step)
        if place and place != (self.row, self.column):
            self._line = None
            self._go(*place)
        elif (pointed or widget.accepted) and self.table.takes(self.row, column := COLUMNS[self.column]):
            text, self._line = self.table.text(self.row, column), None
            if column.choices:
                self._entered(following(column.choices, text))
            else:  # Whether a text can be taken shows only by taking it.
                numeric = column.figure and column is not SIZE
                self._screen.ask(Question(column.heading, text, str, LONGEST, numeric, self._entered))

    def _start(self, text: str) -> bool:
        column = COLUMNS[self.column]
        if not self.table.takes(self.row, column):
            name = self.table.text(self.row, COLUMNS[0]).lower()
            self._fault = f"The {name}'s {column.heading.lower()} cannot be typed"
            if column.moves:
                self._fault = "The other figures are measured from this one"
            return False
        self._line, self._amending, self._to_reveal = LineEditor(text, LONGEST), False, True
        return True

    def _type(self, event: pygame.Event) -> None:
        if self._line:
            self._line.handle(event)
            self._fault = ""

    def _enter(self, *, everywhere: bool = False) -> bool:
        """Enter what is being typed, and return whether the cursor may leave."""
        if self._line and (fault := self._entered(self._line.text, everywhere=everywhere)):
            self._line.fault = fault
            return False
        self._line = None
        return True

    def _entered(self, text: str, *, everywhere: bool = False) -> str | None:
        self._fault = ""
        try:
            self.table.enter(self._rows() if everywhere else [self.row], COLUMNS[self.column], text)
        except TypingError as error:
            self._fault = str(error)
        self._selection = self._state.document.selection
        return self._fault or None

    def _rows(self) -> list[int]:
        """Those that are selected, or the cursor's."""
        return sorted(bisect_left(self.table.keys, key) for key in self._state.document.selection) or [self.row]

    def _delete(self) -> None:
        rows = self._rows()
        self._state.delete()
        self._go(rows[0], self.column)

    def _go(self, row: int, column: int, *, extend: bool = False) -> None:
        keys = self.table.keys
        self.row, self.column = min(max(row, 0), len(keys)), min(max(column, 0), len(COLUMNS) - 1)
        self._extended_from = self._extended_from if extend else self.row
        low, high = sorted((self._extended_from, self.row))
        self._state.document.select(keys[low : high + 1][:: 1 if self.row == high else -1])
        self._selection, self._home, self._fault, self._to_reveal = (
            self._state.document.selection,
            self.column,
            "",
            True,
        )

    def _follow_selection(self) -> None:
        """Go to what was selected in the scene, or by an undo."""
        selection, keys = self._state.document.selection, self.table.keys
        if selection != self._selection and selection:
            self.row = self._extended_from = bisect_left(keys, selection[-1])
            self._line, self._to_reveal = None, True
        self._selection, self.row = selection, min(self.row, len(keys))

    def _reveal(self) -> None:
        self._to_reveal, top = False, self.row * ROW - self._scroll.offset
        self._scroll.move(min(top, max(top + 2 * ROW - self._view.height, 0)))
        self._first = min(self._first, max(self.column, 1))
        while self._first < self.column and self.cell(0, self.column) is None:
            self._first += 1

    def _shift_columns(self, by: int) -> None:
        if by < 0 or self.cell(0, len(COLUMNS) - 1) is None:
            self._first = min(max(self._first + by, 1), len(COLUMNS) - 1)

    def _columns(self) -> Iterator[tuple[int, float, float]]:
        """Those that fit whole: each one's place among them all, its left edge and its width."""
        x = self._view.x + GUTTER
        for n in (0, *range(self._first, len(COLUMNS))):
            if x + (width := WIDTHS.get(COLUMNS[n].heading, USUAL_WIDTH)) > self._view.right:
                return
            yield n, x, width
            x += width

    def _build_bar(self, row: Rect) -> None:
        ui, state = self._ui, self._state
        if chip(ui, row.cut_right(36, SPACE), "Delete rows", Icon.TRASH, text="").activated:
            self._delete()
        if chip(ui, row.cut_right(40), "Units", text=state.preferences.unit).activated:
            switch_units(state)
        ui.label(row.cut_left(92, 2), "Measure from", 15, MUTED)
        chosen = next((key for key in reversed(state.document.selection) if key != PAD), None)
        other = state.origin not in (None, PAD)
        for label, text, key in (("From the map", "Map", None), ("From the pad", "Pad", PAD)):
            if chip(ui, row.cut_left(52, 3), label, text=text, on=state.origin == key).activated:
                state.origin = key
        named = state.content[state.origin if other and state.origin is not None else PAD]
        text = (named.id or KIND_NAMES[named.kind]) if other else "This row"
        button = chip(
            ui, row.cut_left(104, 12), "From this row", text=text, on=other, enabled=other or chosen is not None
        )
        if button.activated and chosen is not None:
            state.origin = chosen
        ui.label(row.cut_left(16, 4), "to", 15, MUTED)
        for anchor in GatePoint:
            if chip(ui, row.cut_left(76, 3), anchor.words.capitalize(), on=state.anchor is anchor).activated:
                state.anchor = anchor

    def _build_footer(self, row: Rect) -> None:
        ui, column, keys = self._ui, COLUMNS[self.column], self.table.keys
        for label, icon, by in (("More columns", Icon.RIGHT, 4), ("Earlier columns", Icon.LEFT, -4)):
            more = self._first > 1 if by < 0 else self.cell(0, len(COLUMNS) - 1) is None
            if chip(ui, row.cut_right(34, 3), label, icon, text="", enabled=more).activated:
                self._shift_columns(by)
        tip = EMPTY_ROW if self.row == len(keys) and not self.column else column.tip
        if column is SIZE and 0 < self.row < len(keys):
            tip = f"{' x '.join(SIZES[self._state.content[keys[self.row]].kind]).capitalize()}. {tip}"
        if self._line and (found := completions(self._line.text, column.choices)):
            tip = "  ·  ".join(found[:8])
        ui.label(row.inset(4, 0), self._fault or tip, TEXT, BAD if self._fault else MUTED)

    def _draw_header(self, row: Rect) -> None:
        ui = self._ui
        ui.canvas.box(row.at, (self._view.width, row.height), SLATE, 4)
        for n, x, width in self._columns():
            colour, align = ACCENT if n == self.column else WHITE, RIGHT if COLUMNS[n].figure else LEFT
            ui.label(Rect(x + 6, row.y, width - 12, row.height), COLUMNS[n].heading, 14, colour, Face.BOLD, align)

    def _draw_rows(self) -> None:
        ui, view, keys, table = self._ui, self._view, self.table.keys, self.table
        selected, first, columns = set(self._selection), int(self._scroll.offset / ROW), list(self._columns())
        for row in range(first, min(first + int(view.height / ROW) + 2, len(keys) + 1)):
            y, key = view.y + row * ROW - self._scroll.offset, keys[row] if row < len(keys) else None
            shade = faded(ACCENT, 0.16) if key in selected else faded(WHITE, 0.035 * (row % 2))
            ui.canvas.box((view.x, y), (view.width, ROW), shade)
            gutter = Rect(view.x, y, GUTTER - 6, ROW)
            if key is None or key == self._state.origin:
                ui.icon(gutter.cut_right(12), Icon.PLUS if key is None else Icon.SIGHT, 12, ACCENT)
            elif row:
                ui.label(gutter, str(row), 13, MUTED, align=RIGHT)
            for n, x, width in columns:
                column, cell = COLUMNS[n], Rect(x + 6, y, width - 12, ROW)
                if not (takes := table.takes(row, column)):
                    ui.canvas.box((x, y), (width, ROW), faded(INK, 0.55))
                if text := table.text(row, column) or ("Add…" if key is None and not n else ""):
                    colour = WHITE if takes and key is not None else MUTED
                    ui.label(cell, text, TEXT, colour, align=RIGHT if column.figure else LEFT)
        bottom = min(view.height, (len(keys) + 1) * ROW - self._scroll.offset)
        for _, x, _ in columns:
            ui.canvas.box((x, view.y), (1, bottom), faded(WHITE, 0.09))
        if (cursor := self.cell(self.row, self.column)) and self._line:
            wanted = ui.canvas.measure(self._line.text, TEXT, Face.TEXT) + 18
            cursor.width = min(max(cursor.width, wanted), view.right - cursor.x)
            self._line.draw(ui, cursor, TEXT)
        elif cursor:
            ui.canvas.outline(cursor.at, cursor.size, ACCENT, 3, 2)
