"""The panel that lists a lesson's steps."""

from dronesim.client.osd.layout import PADDING, ROUNDING, OsdPanel, PanelSpace
from dronesim.client.shell.canvas import CENTRE, RIGHT, Canvas
from dronesim.client.shell.theme import ACCENT, BAD, GOOD, MUTED, PANEL, WHITE, Face, Icon, faded

WIDTH, STEP_LINE, STEPS_SHOWN = 330, 18, 5
_DONE, _NOW, _TO_COME = (Icon.CHECK, 13, GOOD), (Icon.PLAY, 12, ACCENT), (Icon.RECORD, 6, MUTED)


def steps_panel(
    space: PanelSpace, title: str, steps: tuple[str, ...], done: int, progress: float, clock: str, hurry: bool
) -> OsdPanel:
    """A lesson's title and clock, its steps near the present one, each whole, and the progress of that one."""
    canvas, width = space.canvas, min(WIDTH, space.width)
    first = max(min(done - 1, len(steps) - STEPS_SHOWN), 0)
    titles = canvas.wrapped(title.upper(), width - 2 * PADDING - canvas.measure("10 s left", 20), 19, Face.DISPLAY)
    says = [canvas.wrapped(say, width - 2 * PADDING - 20, 15) for say in steps[first : first + STEPS_SHOWN]]
    top = 19 + 21 * len(titles)
    height = top + sum(STEP_LINE * len(lines) + 6 for lines in says) + 20

    def draw(canvas: Canvas) -> None:
        canvas.box((0, 0), (width, height), PANEL, ROUNDING)
        canvas.text((width - PADDING, 22), clock, 20, BAD if hurry else WHITE, align=RIGHT)
        for row, line in enumerate(titles):
            canvas.text((PADDING, 22 + 21 * row), line, 19, WHITE, Face.DISPLAY)
        y = top + 12
        for number, lines in enumerate(says, first):
            icon, size, colour = _DONE if number < done else _TO_COME if number > done else _NOW
            canvas.text((PADDING + 6, y), icon, size, colour, Face.ICONS, CENTRE)
            for line in lines:
                canvas.text((PADDING + 20, y), line, 15, WHITE if number == done else faded(MUTED, 0.8), Face.TEXT)
                y += STEP_LINE
            y += 6
        canvas.box((PADDING, height - 15), (width - 2 * PADDING, 5), faded(WHITE, 0.2), 2.5)
        if progress > 0:
            canvas.box((PADDING, height - 15), ((width - 2 * PADDING) * progress, 5), GOOD, 2.5)

    return OsdPanel(width, height, draw, (title, f"{clock} {max(progress, 0):4.0%}", *steps[done : done + 1]))
