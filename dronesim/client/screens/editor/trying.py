"""Flying the track as it stands, and coming back to the editor."""

import math

import pygame

from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import Canvas
from dronesim.client.free_flight import start_flight
from dronesim.client.plan import FlightPlan
from dronesim.client.screens.flying import FlightScreen
from dronesim.client.shell.drawing import draw_hint_row
from dronesim.controls.hints import Hint
from dronesim.editor.changes import revised
from dronesim.editor.desk import Desk
from dronesim.game.lineup import named_drone, own_drone
from dronesim.garage.drone import Drone
from dronesim.physics.hull import hull_radius
from dronesim.physics.state import heading_attitude
from dronesim.pilot.legs import aim_point
from dronesim.profile.pilot_drone import pilot_drone
from dronesim.storage.folders import user_folder

RUN_UP = 25.0  # Radii of the drone before the gate: some 4 m for a racer.
HINT_SECONDS = 6.0


class TrialScreen(FlightScreen):
    returns_to = "Editor"
    from_gate = False  # It starts in the air before the route's first gate.
    _age = 0.0

    def update(self, seconds: float) -> None:
        self._age += seconds
        if any(event.type == pygame.KEYDOWN and event.key == pygame.K_F5 for event in self.app.events):
            self.leave()
        else:
            super().update(seconds)

    def draw(self, canvas: Canvas) -> None:
        super().draw(canvas)
        if self._age < HINT_SECONDS:
            draw_hint_row(
                canvas, (canvas.width / 2, 180), [Hint(("F5",), "Back to the editor")], HINT_SECONDS - self._age
            )

    def restart(self) -> None:
        super().restart()
        self.line_up()

    def respawn(self) -> None:
        super().respawn()
        if self.flight.timer.last_index is None:
            self.line_up()

    def line_up(self) -> None:
        if not self.from_gate:
            return
        course, radius = self.flight.course, hull_radius(self.flight.drone)
        opening = course.route[0]
        aim, back = aim_point(course.solids, radius, opening), -RUN_UP * radius * opening.normal
        position = aim + back * max(0.8 * course.solids.free_share(aim, aim + back, radius), 0.01)
        self.flight.place(position, attitude=heading_attitude(math.atan2(-back[1], -back[0])), hold=True)
        self.cameras.snap()


def track_drone(desk: Desk) -> tuple[str, Drone]:
    return own_drone(desk.content.header, desk.document.path or user_folder() / "tracks" / "unsaved.toml")


def fly_track(app: App, desk: Desk) -> None:
    """From the selected gate, which then starts the lap, or else from the pad."""
    track, step, settings = desk.content.track(), desk.step, app.settings.current
    if step is not None:
        rest = track.route[step:]
        route = rest + track.route[:step] if track.circuit else rest
        track = revised(track, route=route, circuit=track.circuit or len(route) == 1)
    drone_id, stock = named_drone(settings.chosen.drone) if settings.chosen.drone else track_drone(desk)
    plan = FlightPlan(track, pilot_drone(settings, stock, drone_id), settings.chosen.mode, stock=(drone_id, stock))
    screen = start_flight(app, plan, TrialScreen)
    assert isinstance(screen, TrialScreen)
    screen.from_gate = step is not None
    screen.line_up()
