"""Boxes that open over a screen and wait for an answer."""

from collections.abc import Callable, Mapping

from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import Canvas
from dronesim.client.shell.theme import ACCENT, INK, WHITE, Face, faded
from dronesim.client.ui.layout import Rect
from dronesim.client.ui.page import Page
from dronesim.client.ui.widgets import Ui

WIDTH, PADDING, LONGEST_TEXT = 600, 28, 20_000
Action = Callable[[], object]


class Modal(Page):
    def __init__(self, app: App) -> None:
        super().__init__(app)
        self._below = app.screens[-1] if app.screens else None

    def draw(self, canvas: Canvas) -> None:
        if isinstance(self._below, Page) and self._below in self.app.screens and not self._below.failed:
            self._below.draw(canvas)
        canvas.box((0, 0), (canvas.width, canvas.height), faded(INK, 0.7 * (1 - self.arriving)))
        super().draw(canvas)

    def box(self, whole: Rect, title: str, width: float, height: float) -> Rect:
        """Draw the frame, and return the room under the title, which has this height."""
        box = whole.centred(width, height + 2 * PADDING + 44)
        box.y += 16 * self.arriving
        self.ui.canvas.box(box.at, box.size, (17, 23, 35, 1.0), 12)
        self.ui.canvas.outline(box.at, box.size, faded(WHITE, 0.16), 12)
        self.ui.canvas.box((box.x + PADDING, box.y), (64, 4), ACCENT)
        inner = box.inset(PADDING)
        self.ui.label(inner.cut_top(32, 12), title, 28, WHITE, Face.DISPLAY)
        return inner


class Dialog(Modal):
    """A box with a question and its answers. The first has the focus, and Back closes it with no answer."""

    def __init__(self, app: App, title: str, text: str, answers: Mapping[str, Action | None] | None = None) -> None:
        super().__init__(app)
        self.title, self.text, self._answers = title, text[:LONGEST_TEXT], answers or {"OK": None}
        self.ui.set_focus(next(iter(self._answers)))

    def compose(self, ui: Ui, whole: Rect) -> None:
        height = ui.paragraph_height(WIDTH - 2 * PADDING - 20, self.text, 18)
        inner = self.box(whole, self.title, WIDTH, min(height, 360) + 66)
        places = inner.cut_bottom(42, 23).columns(*[1] * max(len(self._answers), 2))[-len(self._answers) :]
        with ui.scroll(inner, "text", height) as content:
            ui.paragraph(content, self.text, 18)
        for (label, action), place in zip(self._answers.items(), places, strict=True):
            if ui.button(place, label):
                self.leave()
                if action:
                    action()
