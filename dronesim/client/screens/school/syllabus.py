"""The three grades, their lessons and the medals won. Any lesson may be taken at any time."""

from dronesim.client.parts import balance_text
from dronesim.client.screens.school.briefing import BriefingScreen
from dronesim.client.screens.school.medals import GRADE_NAMES, METALS, draw_medal
from dronesim.client.screens.school.school import School
from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import CENTRE, RIGHT
from dronesim.client.shell.theme import ACCENT, GOOD, INK, MUTED, WHITE, Face, Icon
from dronesim.client.ui import MenuScreen, Rect, Ui
from dronesim.rules.lessons.judge import Award
from dronesim.rules.lessons.lesson import Grade

BLURBS = {
    Grade.BASIC: "The trainer, levelling itself",
    Grade.ACRO: "The trainer, with no help",
    Grade.RACING: "A racing quad, and the exam",
}
CARD = 56


class SchoolScreen(MenuScreen):
    title = "Licence school"
    shade = 0.78

    def __init__(self, app: App) -> None:
        super().__init__(app)
        self.school, self._summary = School(app), ""

    def shown(self) -> None:
        super().shown()
        self.app.window.set_subject(self.title)
        self.ui.set_focus(self.school.current)
        self.gestures.ignore_sticks()

    def update(self, seconds: float) -> None:
        if troubles := self.school.troubles:
            self.message("Trouble with a file", "\n\n".join(troubles))
            troubles.clear()

    def close(self) -> None:
        self.school.licence.save()

    def build(self, ui: Ui, area: Rect) -> None:
        foot, self._summary = area.cut_bottom(22, 6), ""
        for grade, column in zip(Grade, area.columns(1, 1, 1), strict=True):
            self._grade(ui, column, grade)
        ui.label(foot.cut_right(220), balance_text(self.app.wallet), 17, ACCENT, Face.BOLD, RIGHT)
        ui.label(foot, self._summary, 17, MUTED)

    def _grade(self, ui: Ui, column: Rect, grade: Grade) -> None:
        licence, names = self.school.licence, self.school.grades[grade]
        passed, standing = sum(licence[name].award > 0 for name in names), licence.standing(names)
        head = ui.panel(column.cut_top(98))
        ui.meter(head.cut_bottom(6, 10), passed / max(len(names), 1), GOOD if standing else ACCENT)
        badge = head.cut_right(52)
        if standing:
            draw_medal(ui.canvas, badge.centre, 24, standing)
        else:
            ui.label(badge, f"{passed}/{len(names)}", 24, MUTED, Face.DISPLAY, RIGHT)
        ui.label(head.cut_top(28, 0), GRADE_NAMES[grade].upper(), 24, WHITE, Face.DISPLAY)
        ui.label(head, f"Held in {standing.name.lower()}" if standing else BLURBS[grade], 16, MUTED)
        for index, row in ui.rows(column, grade, len(names), CARD):
            self._lesson(ui, row, names[index])

    def _lesson(self, ui: Ui, row: Rect, name: str) -> None:
        school = self.school
        lesson, record = school.lessons[name], school.licence[name]
        card = ui.card(row, lesson.title, key=name)
        if card.focused:
            self._summary = lesson.summary
        if card.activated:
            self.app.push(BriefingScreen(self.app, school, name))
        room = row.inset(12, 7)
        ui.label(room.cut_left(34), str(school.number(name)), 24, MUTED, Face.DISPLAY, CENTRE)
        badge, next_up = room.cut_right(36), name == school.next_to_pass
        if next_up:
            ui.canvas.disc(badge.centre, 17, ACCENT)
            ui.icon(badge, Icon.PLAY, 14, INK)
        else:
            draw_medal(ui.canvas, badge.centre, 17, record.award)
        ui.label(room.cut_top(23, 0), lesson.title, 19, WHITE, Face.BOLD)
        tries = f"{record.attempts} attempt{'' if record.attempts == 1 else 's'}" if record.attempts else "Not flown"
        if record.award is not Award.NONE:
            ui.label(room, f"{record.award.name.title()}  ·  {tries}", 15, METALS[record.award])
        else:
            ui.label(room, f"Next up  ·  {tries}" if next_up else tries, 15, ACCENT if next_up else MUTED)
