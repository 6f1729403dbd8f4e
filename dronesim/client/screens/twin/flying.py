"""Takes a saved twin into the air."""

from msgspec.structs import replace

from dronesim.client.shell.app import App
from dronesim.client.free_flight import start_flight
from dronesim.client.selection import chosen_plan


def fly_twin(app: App, name: str, returns_to: str) -> None:
    """On the track last chosen."""
    settings = app.settings.current
    plan = chosen_plan(replace(settings, chosen=replace(settings.chosen, drone=name)), app.notices.post)
    if plan.stock and plan.drone.tune.rates != plan.stock[1].tune.rates:
        app.notices.post("You fly the rates in your settings, not those in the log")
    start_flight(app, plan).returns_to = returns_to
