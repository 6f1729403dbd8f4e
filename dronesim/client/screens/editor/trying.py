"""Test flights of the track as it stands, and the way back to the editor."""

from collections.abc import Sequence

import pygame

from dronesim.client.flight.free_flight import FreeFlightHud
from dronesim.client.flight.launch import start_flight
from dronesim.client.osd.arrangement import Arrangement
from dronesim.client.osd.messages import add_hints
from dronesim.client.plan import FlightPlan
from dronesim.client.shell.app import App
from dronesim.controls.hints import Hint
from dronesim.editor.changes import revised
from dronesim.editor.state import EditorState
from dronesim.game.events import GameEvent
from dronesim.game.lineup import named_drone, own_drone
from dronesim.game.modes.free_flight import TrackTrial
from dronesim.garage.drone import Drone
from dronesim.profile.pilot_drone import pilot_drone
from dronesim.storage.folders import user_folder

HINT_SECONDS = 6.0


class TrialHud(FreeFlightHud):
    """Free flight's HUD, with the key that leads back to the editor."""

    _age = 0.0

    def update(self, seconds: float, events: Sequence[GameEvent]) -> None:
        self._age += seconds

    def add_panels(self, panels: Arrangement) -> None:
        super().add_panels(panels)
        add_hints(panels, [Hint(("F5",), "Back to the editor")], HINT_SECONDS - self._age)


def track_drone(state: EditorState) -> tuple[str, Drone]:
    return own_drone(state.content.header, state.document.path or user_folder() / "tracks" / "unsaved.toml")


def fly_track(app: App, state: EditorState) -> None:
    """Fly the track from the selected gate, which then starts the lap, or else from the pad."""
    track, step, settings = state.content.track(), state.step, app.settings.current
    if step is not None:
        rest = track.route[step:]
        route = rest + track.route[:step] if track.circuit else rest
        track = revised(track, route=route, circuit=track.circuit or len(route) == 1)
    drone_id, stock = named_drone(settings.chosen.drone) if settings.chosen.drone else track_drone(state)
    plan = FlightPlan(track, pilot_drone(settings, stock, drone_id), settings.chosen.mode, stock=(drone_id, stock))
    screen = start_flight(app, plan, TrackTrial(from_gate=step is not None), TrialHud, returns_to="Editor")
    screen.each_frame(lambda _: screen.leave() if screen.on_top and any(map(_is_f5, app.events)) else None)


def _is_f5(event: pygame.Event) -> bool:
    return event.type == pygame.KEYDOWN and event.key == pygame.K_F5
