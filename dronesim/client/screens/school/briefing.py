"""A lesson's briefing: what it teaches and asks for, with its demonstration flying behind."""

from dronesim.client.backdrop import beside_the_menu
from dronesim.client.screens.school.attempt import start_attempt
from dronesim.client.screens.school.demonstration import DemonstrationScreen
from dronesim.client.screens.school.instructor_view import Angle, InstructorView
from dronesim.client.screens.school.medals import (
    GRADE_NAMES,
    METALS,
    draw_limits,
    draw_medal,
    figure,
    limits_height,
    wording,
)
from dronesim.client.screens.school.school import School
from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import RIGHT
from dronesim.client.shell.theme import INK, MUTED, WHITE, Face, Icon, faded
from dronesim.client.ui import MenuScreen, Rect, Ui
from dronesim.client.ui.page import MARGIN
from dronesim.garage.files import load_drone
from dronesim.rules.lessons.judge import Award

WIDTH, STEP_GAP = 520, 2


def open_lesson(app: App, lesson_id: str) -> None:
    """Open one lesson from outside the school."""
    school = School(app)
    if lesson_id in school.lessons:
        app.push(screen := BriefingScreen(app, school, lesson_id))
        screen.closing.callback(school.licence.save)
    if school.troubles:
        app.message("Trouble with a file", "\n\n".join(school.troubles))


class BriefingScreen(MenuScreen):
    has_scene = True

    def __init__(self, app: App, school: School, lesson_id: str) -> None:
        super().__init__(app)
        self.school = school
        self._instructor: InstructorView | None = None
        self.turn_to(lesson_id)

    def turn_to(self, lesson_id: str) -> None:
        self.close()
        self.lesson_id = self.school.current = lesson_id
        self.lesson, self.age = self.school.lessons[lesson_id], 0.0
        self._drone = load_drone(self.lesson.track.drone).name
        self.ui.set_focus("Fly" if self.school.licence[lesson_id].attempts else "Watch")

    @property
    def instructor(self) -> InstructorView:
        if self._instructor is None:
            self._instructor = InstructorView(self.app, self.lesson, self.lesson.demonstration, Angle.CHASE)
        return self._instructor

    def shown(self) -> None:
        super().shown()
        self.gestures.ignore_sticks()

    def update(self, seconds: float) -> None:
        self.instructor.advance(seconds)

    def draw_scene(self) -> None:
        self.instructor.draw_scene(beside_the_menu)

    def close(self) -> None:
        """Close the demonstration, also while another flight is on top: a Bullet world holds 30 MiB."""
        if self._instructor:
            self._instructor.close()
        self._instructor = None

    def fly(self) -> None:
        self.close()
        start_attempt(self.app, self)

    def watch(self, *, mistake: bool = False) -> None:
        self.close()
        self.app.push(DemonstrationScreen(self.app, self.lesson, self.fly, mistake=mistake))

    def compose(self, ui: Ui, whole: Rect) -> None:
        canvas, lesson = ui.canvas, self.lesson
        if self._instructor:
            self._instructor.draw(canvas)
        edge = MARGIN + WIDTH
        canvas.side_gradient((0, 0), (edge, canvas.height), faded(INK, 0.94), faded(INK, 0.86))
        canvas.side_gradient((edge, 0), (130, canvas.height), faded(INK, 0.86), faded(INK, 0))
        page = whole.inset(MARGIN, 0).centred(whole.width - 2 * MARGIN, min(whole.height - 44, 640))
        column = page.cut_left(WIDTH)
        column.x -= 30 * self.arriving
        ui.heading(
            column.cut_top(20, 2), f"{GRADE_NAMES[lesson.grade]}  ·  lesson {self.school.number(self.lesson_id)}"
        )
        ui.label(column.cut_top(44, 0), lesson.title.upper(), 38, WHITE, Face.DISPLAY)
        mode = "Acro only" if lesson.acro else "Any flight mode; no gold in altitude hold"
        ui.label(column.cut_top(22, 12), f"{self._drone}  ·  {mode}  ·  {lesson.seconds:g} s allowed", 16, MUTED)
        buttons = column.cut_bottom(46, 14)
        draw_limits(ui, column.cut_bottom(limits_height(lesson), 10), lesson, wording(self.app), {})
        self._draw_text(ui, column)
        corner = page.cut_top(74)
        back = corner.cut_right(130, 12).cut_top(38)
        self._draw_record(ui, corner.cut_right(290))
        fly, watch, mistake = buttons.columns(4, 4, 6, gap=8)
        if ui.button(fly, "Fly", icon=Icon.PLAY, primary=True, size=22):
            self.fly()
        if ui.button(watch, "Watch", icon=Icon.EYE):
            self.watch()
        if ui.button(mistake, "Common mistake", icon=Icon.CROSS):
            self.watch(mistake=True)
        if ui.button(back, "Back", icon=Icon.LEFT, size=16):
            self.back()

    def _draw_text(self, ui: Ui, room: Rect) -> None:
        lesson = self.lesson
        text = ui.paragraph_height(room.width - 20, lesson.briefing, 18)
        heights = [ui.paragraph_height(room.width - 46, step.say) for step in lesson.steps]
        with ui.scroll(room, self.lesson_id, text + 38 + sum(heights) + STEP_GAP * len(heights)) as content:
            ui.paragraph(content.cut_top(text, 14), lesson.briefing, 18, WHITE)
            ui.heading(content.cut_top(24, 0), "To pass")
            for number, (step, height) in enumerate(zip(lesson.steps, heights, strict=True), 1):
                row = content.cut_top(height, STEP_GAP)
                ui.label(row.cut_left(18).cut_top(21), str(number), 16, MUTED, Face.BOLD)
                ui.paragraph(row, step.say, 16, WHITE)

    def _draw_record(self, ui: Ui, plate: Rect) -> None:
        licence, room = self.school.licence, ui.panel(plate)
        record, credits = licence[self.lesson_id], licence.medal_credits(self.lesson_id, self.lesson)
        draw_medal(ui.canvas, room.cut_left(44, 12).centre, 22, record.award)
        top = room.cut_top(22, 0)
        if record.best is not None:
            best = figure(next(iter(self.lesson.medals)), record.best, wording(self.app))
            ui.label(top.cut_right(110), f"Best {best}", 16, WHITE, align=RIGHT)
        name = record.award.name.title() if record.award else "No medal yet"
        ui.label(top, name, 20, METALS[record.award] if record.award else WHITE, Face.DISPLAY)
        pay = f"{credits} credits for each medal" if credits else "No credits are paid"
        owed = credits and record.paid < record.award
        note = "Win it again to be paid" if owed else "Nothing left to win" if record.award is Award.GOLD else pay
        ui.label(room, note, 15, MUTED)
