"""What a flight's screen can carry besides the pilot's own drone: rivals, ghosts, a recorder."""

from collections.abc import Callable

from dronesim.camera.view import View
from dronesim.client.shell.canvas import Canvas
from dronesim.client.sound.acoustics import Source
from dronesim.physics.events import Event
from dronesim.render.frame import DroneSighting
from dronesim.render.renderer import Renderer

PauseEntry = tuple[str, str, Callable[[], object]]  # A label, an icon and an action.


class FlightOverlay:
    def update(self, seconds: float, events: list[Event]) -> None:
        """The pilot's drone has just flown this long, and met these events."""

    def sightings(self) -> list[DroneSighting]:
        return []

    def sounds(self) -> list[Source]:
        return []

    def draw(self, canvas: Canvas, renderer: Renderer, view: View) -> None:
        """Over the scene, under the OSD."""

    def pause_entries(self) -> list[PauseEntry]:
        return []

    def restart(self) -> None:
        """The pilot's drone is back on the pad, with no laps."""

    def close(self) -> None:
        """The screen has closed."""
