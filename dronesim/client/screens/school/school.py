"""The lessons and the pilot's progress in them, as all the school's screens see them."""

from dronesim.client.shell.app import App
from dronesim.rules.lessons.lesson import Grade, load_syllabus


class School:
    def __init__(self, app: App) -> None:
        self.troubles: list[str] = []  # With files, for the syllabus to show.
        self.lessons = load_syllabus(self.troubles.append)
        self.licence = app.rewards.open_licence(self.troubles.append)
        if self.licence.trouble:
            self.troubles.append(str(self.licence.trouble))
        self.grades = {grade: [name for name, one in self.lessons.items() if one.grade is grade] for grade in Grade}
        self.current = self.next_to_pass or next(iter(self.lessons), "")  # The one last opened.

    @property
    def next_to_pass(self) -> str | None:
        return next((name for name in self.lessons if not self.licence[name].award), None)

    def number(self, lesson_id: str) -> int:
        return list(self.lessons).index(lesson_id) + 1

    def after(self, lesson_id: str) -> str | None:
        return next(iter(list(self.lessons)[self.number(lesson_id) :]), None)
