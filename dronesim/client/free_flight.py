"""From a plan into the air."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from dronesim.client.shell.app import App
from dronesim.client.plan import FlightPlan
from dronesim.client.screens.flying import FlightScreen
from dronesim.client.screens.loading import LoadingScreen
from dronesim.controls.player_controller import PlayerController
from dronesim.flight.sticks import Mode
from dronesim.game import warmup
from dronesim.game.flight import Flight
from dronesim.game.rivals import Rivalry
from dronesim.garage.drone import Drone

ScreenMaker = Callable[[App, PlayerController, tuple[str, Drone], Rivalry | None], FlightScreen]


@dataclass(frozen=True, slots=True)
class Outcome:
    frames: int = 0
    fps: float = 0.0
    laps: tuple[float, ...] = ()
    crashes: int = 0


def fly_free(app: App, plan: FlightPlan) -> Outcome | None:
    """None if the pilot left while the kernels were still compiling."""
    if not load_kernels(app):
        return None
    with open_flight(app, plan) as screen:
        app.draw()  # The driver finishes compiling shaders during the first frame.
        app.window.show()
        app.window.set_subject(plan.track.name)
        began = app.restart_clock()
        with suppress(KeyboardInterrupt):
            app.run(until=lambda: app.clock() - began >= plan.seconds)
        frames, seconds = screen.frames, app.clock() - began
        if plan.screenshot:
            app.draw()
            app.window.save_picture(plan.screenshot)
        return Outcome(
            frames, (frames - 1) / max(seconds, 1e-9), tuple(screen.flight.timer.laps), screen.flight.crashes
        )


@contextmanager
def open_flight(app: App, plan: FlightPlan) -> Iterator[FlightScreen]:
    """A flight on top of the app's stack. Its telemetry is written when the block ends, however it ends."""
    with _new_flight(app, plan) as flight:
        screen = _show(app, plan, flight)
        try:
            yield screen
        finally:
            screen.leave()


def start_flight(app: App, plan: FlightPlan, make_screen: ScreenMaker = FlightScreen) -> FlightScreen:
    """A flight that lasts until its screen closes."""
    flight = _new_flight(app, plan)
    screen = _show(app, plan, flight, make_screen)
    screen.closing.enter_context(flight)
    app.window.set_subject(plan.track.name)
    return screen


def _new_flight(app: App, plan: FlightPlan) -> Flight:
    return Flight(
        plan.drone,
        plan.track,
        plan.mode or Mode.ACRO,
        autopilot=plan.autopilot,
        armed=plan.autopilot,
        telemetry=plan.telemetry,
        prop_damage=plan.prop_damage or app.settings.current.flying.prop_damage,
    )


def _show(app: App, plan: FlightPlan, flight: Flight, make_screen: ScreenMaker = FlightScreen) -> FlightScreen:
    app.stage.quality = plan.quality or app.stage.quality
    controller = PlayerController(flight, app.inputs, app.notices, plan.mode, autopilot=plan.autopilot)
    screen = make_screen(app, controller, plan.stock or (plan.drone.name, plan.drone), plan.field)
    if make_screen is FlightScreen and plan.track.route:
        _add_records(screen)
    app.push(screen)
    return screen


def _add_records(screen: FlightScreen) -> None:
    """Something to beat: ghosts, and the pilot's best laps."""
    from dronesim.client.best_laps import BestLaps
    from dronesim.client.ghosts import add_ghosts

    add_ghosts(screen)
    if not screen.controller.autopilot:
        screen.add(BestLaps(screen))


def load_kernels(app: App) -> bool:
    """False if the pilot left first."""
    loading = LoadingScreen(app, warmup.STEPS)
    app.push(loading)
    with suppress(KeyboardInterrupt):
        app.run(until=lambda: loading.finished)
    app.pop()
    return loading.finished
