"""Panels of figures: one under its title, or a list of names with one each."""

from typing import NamedTuple

from dronesim.client.osd.layout import PADDING, PANEL_WIDTH, ROUNDING, OsdPanel, PanelSpace
from dronesim.client.shell.canvas import CENTRE, RIGHT, Canvas
from dronesim.client.shell.theme import INK, MUTED, PANEL, WHITE, Colour, Face, faded

FIGURE_WIDTH = 112
NAME_SIZE, NAME_LINE, FIGURE_SIZE, TITLE_SIZE = 15, 17, 17, 20


def figure_panel(space: PanelSpace, title: str, figure: str, colour: Colour = WHITE) -> OsdPanel:
    title_width, figure_width = space.canvas.measure(title, 14), space.canvas.measure(figure, 30, Face.DISPLAY)
    if space.compact:
        width, height = title_width + figure_width + 34, 38.0
        title_at, figure_at = (12 + title_width / 2, 21.0), (width - 12 - figure_width / 2, 19.0)
    else:
        width, height = max(FIGURE_WIDTH, title_width + 12, figure_width + 12), 66.0
        title_at, figure_at = (width / 2, 16.0), (width / 2, 43.0)

    def draw(canvas: Canvas) -> None:
        canvas.box((0, 0), (width, height), PANEL, ROUNDING)
        canvas.text(title_at, title, 14, MUTED, align=CENTRE)
        canvas.text(figure_at, figure, 30, colour, Face.DISPLAY, CENTRE)

    return OsdPanel(width, height, draw, (f"{title} {figure}",))


class ListRow(NamedTuple):
    name: str
    figure: str
    colour: Colour = WHITE  # Of the figure.
    rank: str = ""
    swatch: Colour | None = None  # A pilot's colour, before their name.
    icon: str = ""  # In place of the swatch, in its colour.
    own: bool = False  # The pilot's own row stands out.


def list_panel(space: PanelSpace, title: str, rows: tuple[ListRow, ...], least_width: float = PANEL_WIDTH) -> OsdPanel:
    """Rows of names and figures. The panel widens for a long name as far as it may, and then wraps it."""
    canvas, named = space.canvas, any(row.swatch for row in rows)
    left = PADDING + 20 * any(row.rank for row in rows) + (18 if any(row.icon for row in rows) else 10 * named)
    face, ink = (Face.BOLD, WHITE) if named else (Face.TEXT, MUTED)
    besides = [left + canvas.measure(row.figure, FIGURE_SIZE) + 8 + PADDING for row in rows]
    wanted = [beside + canvas.measure(row.name, NAME_SIZE, face) + 1 for row, beside in zip(rows, besides, strict=True)]
    title_size = 14 if space.compact else TITLE_SIZE
    wanted += [least_width, canvas.measure(title, title_size, Face.DISPLAY) + 2 * PADDING + 1]
    width = max(min(max(wanted), space.width), max(besides, default=0) + 60)
    titles = canvas.wrapped(title, width - 2 * PADDING, title_size, Face.DISPLAY)
    names = [canvas.wrapped(row.name, width - at, NAME_SIZE, face) for row, at in zip(rows, besides, strict=True)]
    top = 6 + (title_size + 3) * len(titles) + 4 * bool(titles)
    heights = [NAME_LINE * max(len(lines), 1) + 5 for lines in names]
    height = top + sum(heights) + 6

    def draw(canvas: Canvas) -> None:
        canvas.box((0, 0), (width, height), PANEL, ROUNDING)
        for number, line in enumerate(titles):
            canvas.text((PADDING, 8 + (title_size + 3) * (number + 0.5)), line, title_size, WHITE, Face.DISPLAY)
        y = top
        for row, lines, tall in zip(rows, names, heights, strict=True):
            middle = y + tall / 2
            if row.own:
                canvas.box((4, y), (width - 8, tall), faded(WHITE, 0.92), 5)
            if row.rank:
                canvas.text((PADDING + 5, middle), row.rank, 16, INK if row.own else WHITE, Face.DISPLAY, CENTRE)
            if row.icon:
                canvas.text(
                    (left - 12, middle), row.icon, 12, INK if row.own else row.swatch or ink, Face.ICONS, CENTRE
                )
            elif row.swatch:
                canvas.box((left - 10, middle - 8), (4, 16), INK if row.own else row.swatch, 1)
            for number, line in enumerate(lines):
                canvas.text(
                    (left, y + 2.5 + NAME_LINE * (number + 0.5)), line, NAME_SIZE, INK if row.own else ink, face
                )
            canvas.text((width - PADDING, middle), row.figure, FIGURE_SIZE, INK if row.own else row.colour, align=RIGHT)
            y += tall

    words = (" ".join(filter(None, (">" if row.own else "", row.rank, row.name, row.figure))) for row in rows)
    return OsdPanel(width, height, draw, (*filter(None, [title]), *words))
