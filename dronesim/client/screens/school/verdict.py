"""An attempt's verdict: the medal and its figures, or what went wrong and how to mend it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from dronesim.client.flight.screen import FlightScreen
from dronesim.client.screens.school.medals import (
    GRADE_NAMES,
    MEASURE_NAMES,
    METALS,
    draw_limits,
    draw_medal,
    figure,
    limits_height,
)
from dronesim.client.screens.school.school import School
from dronesim.client.shell.canvas import CENTRE
from dronesim.client.shell.theme import ACCENT, BAD, GOOD, INK, MUTED, SLATE, WHITE, Face, Icon, faded
from dronesim.client.ui import MenuScreen, Rect, Ui
from dronesim.controls.commands import Command
from dronesim.game.modes.lesson import LessonMode
from dronesim.profile.licence import Record
from dronesim.rules.lessons.faults import Fault
from dronesim.rules.lessons.judge import Award, Verdict

WIDTH, PADDING, HEAD = 780, 32, 112


@dataclass(frozen=True, slots=True)
class LessonOutcome:
    verdict: Verdict
    before: Record
    credits: int
    licensed: bool  # It raised the grade's licence.


class LessonPage(Protocol):
    """The screen from which a lesson was flown."""

    school: School
    lesson_id: str

    def leave(self) -> None: ...
    def watch(self) -> None: ...
    def turn_to(self, lesson_id: str) -> None: ...


class VerdictScreen(MenuScreen):
    """The card that follows an attempt."""

    back_label = "Lessons"

    def __init__(self, attempt: FlightScreen, briefing: LessonPage, mode: LessonMode, outcome: LessonOutcome) -> None:
        super().__init__(attempt.app)
        self.outcome, self._attempt, self._briefing = outcome, attempt, briefing
        self._lesson, self._words = mode.lesson, mode.judge.words
        self._next = briefing.school.after(briefing.lesson_id)
        self.commands.subscribe(Command.RESTART, self._retry)
        self.ui.set_focus(self._ways_on()[0][0])

    def back(self) -> None:
        self._briefing.leave()

    def compose(self, ui: Ui, whole: Rect) -> None:
        canvas, verdict = ui.canvas, self.outcome.verdict
        canvas.box((0, 0), (canvas.width, canvas.height), faded(INK, 0.55 * (1 - self.arriving)))
        trouble = self._briefing.school.licence.trouble
        body = 142 if verdict.fault else limits_height(self._lesson) + 74
        card = whole.centred(WIDTH, 2 * PADDING + HEAD + body + 88 + 50 * bool(trouble))
        card.y += 20 * self.arriving
        canvas.box(card.at, card.size, (17, 23, 35, 0.97), 12)
        canvas.outline(card.at, card.size, faded(WHITE, 0.16), 12)
        canvas.box((card.x + PADDING, card.y), (HEAD, 4), BAD if verdict.fault else METALS[verdict.award])
        room = card.inset(PADDING)
        self._draw_head(ui, room.cut_top(HEAD, 20))
        buttons = room.cut_bottom(48, 20)
        if trouble:
            ui.paragraph(room.cut_bottom(42), f"Not saved yet: {trouble}", 16, BAD)
        if verdict.fault:
            self._draw_fault(ui, room, verdict.fault)
        else:
            self._draw_pass(ui, room)
        ways = self._ways_on()
        for index, ((label, icon, action), place) in enumerate(
            zip(ways, buttons.columns(*[1] * len(ways), gap=8), strict=True)
        ):
            if ui.button(place, label, icon=icon, primary=index == 0):
                action()

    def _ways_on(self) -> list[tuple[str, str, Callable[[], object]]]:
        retry, watch = ("Try again", Icon.RESTART, self._retry), ("Watch", Icon.EYE, self._watch)
        lessons = ("Lessons", Icon.SCHOOL, self.back)
        if not self.outcome.verdict.passed:
            return [retry, watch, lessons]
        if self._next is None:
            return [lessons, retry, watch]
        return [("Next lesson", Icon.PLAY, partial(self._go_on, self._next)), retry, watch, lessons]

    def _draw_head(self, ui: Ui, head: Rect) -> None:
        verdict, badge = self.outcome.verdict, head.cut_left(HEAD, 24)
        if verdict.fault:
            ui.canvas.disc(badge.centre, HEAD / 2 - 4, faded(BAD, 0.16))
            ui.icon(badge, Icon.CROSS, 56, BAD)
        else:
            draw_medal(ui.canvas, badge.centre, HEAD / 2 * (1 - 0.6 * self.arriving), verdict.award)
        head.cut_top(4, 0)
        ui.heading(head.cut_top(22, 2), self._lesson.title)
        if self.outcome.credits:
            pay = head.inset().cut_top(50).cut_right(190).centred(190, 36)
            ui.canvas.box(pay.at, pay.size, faded(ACCENT, 0.16), 18)
            ui.label(pay, f"+{self.outcome.credits} credits", 20, ACCENT, Face.BOLD, CENTRE)
        headline = verdict.fault.headline if verdict.fault else f"{verdict.award.name} medal"
        ui.label(
            head.cut_top(50, 2), headline.upper(), 42, WHITE if verdict.fault else METALS[verdict.award], Face.DISPLAY
        )
        ui.label(head.cut_top(24), self._remark(), 18, GOOD if self.outcome.licensed else MUTED)

    def _remark(self) -> str:
        outcome, school, grade = self.outcome, self._briefing.school, self._lesson.grade
        verdict, best = outcome.verdict, outcome.before.best
        if verdict.fault:
            return f"Not passed, at step {verdict.steps_done + 1}: {self._lesson.steps[verdict.steps_done].say}"
        if outcome.licensed:
            standing = school.licence.standing(school.grades[grade])
            return f"You now hold the {GRADE_NAMES[grade].lower()} in {standing.name.lower()}"
        if best is None:
            return "Passed"
        measure, value = next(iter(verdict.measures.items()))
        lead = "A new best, down from" if value < best else "Your best is"
        return f"Passed. {lead} {figure(measure, best, self._words)}"

    def _draw_fault(self, ui: Ui, room: Rect, fault: Fault) -> None:
        ui.paragraph(room.cut_top(54), self.outcome.verdict.account, 20, WHITE)
        _draw_advice(ui, room, fault.advice)

    def _draw_pass(self, ui: Ui, room: Rect) -> None:
        verdict = self.outcome.verdict
        draw_limits(ui, room.cut_top(limits_height(self._lesson), 14), self._lesson, self._words, verdict.measures)
        if verdict.award is Award.GOLD:
            _draw_advice(ui, room, "As good as the instructor asks for.")
            return
        wanted = [
            f"{MEASURE_NAMES[measure].lower()} down to {figure(measure, limits[verdict.award - 1], self._words)}"
            for measure, limits in self._lesson.medals.items()
            if verdict.measures[measure] > limits[verdict.award - 1]
        ]
        if verdict.assisted and verdict.award is Award.SILVER:
            wanted.append("work the throttle yourself, in angle mode")
        _draw_advice(ui, room, f"For {Award(verdict.award + 1).name.lower()}: {'; '.join(wanted)}.")

    def _retry(self) -> None:
        self.leave()
        self._attempt.restart()

    def _watch(self) -> None:
        self._attempt.leave()
        self._briefing.watch()

    def _go_on(self, lesson_id: str) -> None:
        self._attempt.leave()
        self._briefing.turn_to(lesson_id)


def _draw_advice(ui: Ui, plate: Rect, text: str) -> None:
    ui.canvas.box(plate.at, plate.size, SLATE, 8)
    room = plate.inset(14, 4)
    ui.icon(room.cut_left(30, 10), Icon.BULB, 22, ACCENT)
    height = min(ui.paragraph_height(room.width, text, 18), room.height)
    ui.paragraph(room.centred(room.width, height), text, 18, WHITE)
