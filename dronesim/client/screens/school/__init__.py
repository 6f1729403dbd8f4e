"""The licence school: the syllabus, a lesson's briefing and demonstration, an attempt, and its verdict."""

from dronesim.client.shell.app import App
from dronesim.client.screens.school.syllabus import SchoolScreen


def open_school(app: App) -> None:
    app.push(SchoolScreen(app))
