"""Saves what it can when a game ends badly: on an unexpected error, or with work that the disk would not take."""

from contextlib import suppress
from functools import partial

from dronesim.client.shell.app import App, Screen
from dronesim.client.shell.routes import Route
from dronesim.storage.faults import report


def rescue(app: App, error: Exception) -> str:
    """Have every screen save what it holds, write a log, and return what to tell the pilot."""
    screens, graphics = " > ".join(type(screen).__name__ for screen in app.screens), "unknown"
    with suppress(Exception):  # The driver may be what failed.
        graphics = app.window.graphics
    try:
        app.close_screens()
    except Exception as second:
        both = ExceptionGroup(f"{error!r}, and another while saving", [error, second])
        return f"{report(both, screens=screens, graphics=graphics)}\nSome of your work may not have been saved."
    text = report(error, screens=screens, graphics=graphics)
    return text if app.unsaved else f"{text}\nYour work has been saved."


def tell(app: App, text: str) -> None:
    _ask(app, "dronesim has to close", text, "Close")


def offer_to_save_again(app: App) -> None:
    """Offer to retry failed saves, so the pilot can make room for work still in memory. A stray Esc keeps it."""
    while app.unsaved:
        causes = "\n".join(work.trouble for work in app.unsaved)
        text = f"{causes}\nMake room on the disk, or allow writing to that folder, and try again."
        if _ask(app, "Your work is not saved", text, "Try again", "Quit anyway") != "Try again":
            return
        app.save_again()


def _ask(app: App, title: str, text: str, *answers: str) -> str | None:
    """Ask a question in a window whose screens have closed. Back gives the first answer; closing gives none."""
    chosen, answer = [answers[0]], None
    with suppress(Exception, KeyboardInterrupt):  # Drawing may be what failed. The terminal is told in any case.
        app.running = True
        app.push(Screen(app))
        app.go(Route.MESSAGE, title, text, {label: partial(chosen.append, label) for label in answers})
        dialog = app.screens[-1]
        app.run(until=lambda: dialog not in app.screens)
        answer = chosen[-1] if app.running else None
    app.close_screens()
    return answer
