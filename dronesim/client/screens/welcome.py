"""The screen that asks a first-time pilot whether they are new to FPV."""

from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import CENTRE
from dronesim.client.shell.theme import ACCENT, MUTED, WHITE, Face, Icon
from dronesim.client.ui import MenuScreen, Rect, Ui
from dronesim.profile.newcomer import set_up_newcomer
from dronesim.profile.settings import Experience

NEW, EXPERIENCED = "I'm new to FPV", "I've flown FPV before"
ANSWERS = {
    NEW: (
        Icon.SCHOOL,
        "A gentle drone that holds its height and stops when you let go, eight big gates, and tips on the way round.",
    ),
    EXPERIENCED: (Icon.TROPHY, "A five-inch racer on a race course, with no assist. A radio flies in acro."),
}


class WelcomeScreen(MenuScreen):
    title = "Welcome"
    back_label = "Ask me next time"
    has_back_button = False
    shade = 0.7

    def __init__(self, app: App) -> None:
        super().__init__(app)
        self.ui.set_focus(NEW)

    def build(self, ui: Ui, area: Rect) -> None:
        room = area.centred(860, 430)
        ui.label(room.cut_top(60, 24), "Are you new to FPV?", 52, WHITE, Face.DISPLAY, CENTRE)
        for (answer, (icon, note)), place in zip(ANSWERS.items(), room.cut_top(250, 24).columns(1, 1), strict=True):
            card, inner = ui.card(place, answer), place.inset(28, 26)
            ui.icon(inner.cut_top(56, 10), icon, 46, ACCENT)
            ui.label(inner.cut_top(38, 12), answer, 30, WHITE, Face.DISPLAY, CENTRE)
            ui.paragraph(inner, note, 19, MUTED, CENTRE)
            if card.activated:
                self._answer(answer)
        ui.label(room.cut_top(24), "You can change all of it later, from the main menu.", 18, MUTED, align=CENTRE)

    def _answer(self, answer: str) -> None:
        if answer == NEW:
            set_up_newcomer(self.app.settings)
        else:
            self.app.settings.edit("chosen", experience=Experience.EXPERIENCED)
        self.leave()
