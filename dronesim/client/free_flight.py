"""Straight from the command line into the air."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from dronesim.client.app import App
from dronesim.client.screens.flying import FlightScreen
from dronesim.client.screens.loading import LoadingScreen
from dronesim.controls.cockpit import Cockpit
from dronesim.course.track import Track
from dronesim.flight.sticks import Mode
from dronesim.game import warmup
from dronesim.game.flight import Flight
from dronesim.garage.drone import Drone
from dronesim.render.quality import Quality
from dronesim.render.renderer import Renderer


@dataclass(frozen=True, slots=True)
class Plan:
    track: Track
    drone: Drone
    mode: Mode | None = None  # None leaves it to the device.
    autopilot: bool = False
    quality: Quality | None = None  # None leaves it to the graphics card.
    seconds: float = math.inf
    screenshot: Path | None = None
    telemetry: Path | None = None
    prop_damage: bool = False


@dataclass(frozen=True, slots=True)
class Outcome:
    frames: int = 0
    fps: float = 0.0
    laps: tuple[float, ...] = ()
    crashes: int = 0


def fly_free(app: App, plan: Plan) -> Outcome | None:
    """None if the pilot left while the kernels were still compiling."""
    if not _load(app):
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
def open_flight(app: App, plan: Plan) -> Iterator[FlightScreen]:
    """A flight on top of the app's stack. Its telemetry is written when the block ends, however it ends."""
    with ExitStack() as opened:
        flight = Flight(
            plan.drone,
            plan.track,
            plan.mode or Mode.ACRO,
            autopilot=plan.autopilot,
            armed=plan.autopilot,
            telemetry=plan.telemetry,
            prop_damage=plan.prop_damage,
        )
        opened.enter_context(flight)
        quality = plan.quality or (Quality.LOW if app.window.software_rendered else Quality.MEDIUM)
        renderer = Renderer(app.window.gl, quality)
        opened.callback(renderer.release)
        renderer.set_course(flight.course)
        screen = FlightScreen(app, Cockpit(flight, app.hub, app.notices, plan.mode, autopilot=plan.autopilot), renderer)
        app.push(screen)
        try:
            yield screen
        finally:
            while screen in app.screens:
                app.pop()


def _load(app: App) -> bool:
    loading = LoadingScreen(app, warmup.STEPS)
    app.push(loading)
    with suppress(KeyboardInterrupt):
        app.run(until=lambda: loading.finished)
    app.pop()
    return loading.finished
