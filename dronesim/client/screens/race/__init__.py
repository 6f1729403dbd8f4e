"""Racing: setting one up, flying it, and its results."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dronesim.client.shell.app import App
    from dronesim.client.plan import FlightPlan


def open_race(app: "App", plan: "FlightPlan") -> None:
    from dronesim.client.screens.race.setup import SetupScreen  # The HUD and the table are of use without it.

    if plan.track.route:
        app.push(SetupScreen(app, plan))
    else:
        app.message("Nothing to race", f"{plan.track.name} has no route. Choose another track, or edit this one.")
