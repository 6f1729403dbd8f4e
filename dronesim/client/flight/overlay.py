"""The base classes for what is shown over a flight: overlays such as opponents and ghosts, and a mode's HUD."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol

from dronesim.camera.view import View
from dronesim.client.osd.arrangement import Arrangement
from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import Canvas
from dronesim.client.sound.acoustics import Source
from dronesim.controls.commands import Command
from dronesim.controls.hints import WAYS_BACK
from dronesim.game.events import GameEvent
from dronesim.game.session_view import SessionView
from dronesim.profile.settings import Readouts
from dronesim.render.dust import Dust
from dronesim.render.frame import DroneSighting, Frame
from dronesim.render.renderer import Renderer

if TYPE_CHECKING:
    from dronesim.client.ui import Rect, Ui

PauseEntry = tuple[str, str, Callable[[], object]]  # A label, an icon and an action.


class Viewer(Protocol):
    """A screen that shows a session, to its pilot or to a spectator."""

    app: App
    view: View
    dust: Dust

    @property
    def session(self) -> SessionView: ...
    @property
    def subject(self) -> int | None:
        """The slot of the drone that the picture follows."""

    def shake(self, speed: float) -> None:
        """Jolt the picture, as a knock at this speed would."""


class FlightOverlay:
    """Something that is seen or heard in a flight. It only shows: the session has the rules."""

    def update(self, seconds: float, events: Sequence[GameEvent]) -> None:
        """Follow a frame that has just been flown."""

    def sightings(self) -> list[DroneSighting]:
        return []

    def sounds(self) -> list[Source]:
        return []

    def add_panels(self, panels: Arrangement) -> None:
        """Ask for this frame's readouts and messages."""

    def draw(self, canvas: Canvas, renderer: Renderer, view: View) -> None:
        """Draw what lies on the world, under the panels. Its text goes through `draw_label`."""

    def close(self) -> None:
        """Release what the overlay holds, once the screen has closed."""


class Hud(FlightOverlay):
    """What one game mode adds to the flight screen, or changes in it."""

    timed = True  # Whether the OSD's own clock and list of laps are shown.
    awaiting_start = False  # The pilot is then not told to take off.
    audible = True  # Whether the pilot's own motors are heard.
    allows_assist = True  # Whether the pilot's setting for the beginner's assist applies.
    ways_back = WAYS_BACK

    def before_flight(self, seconds: float) -> None:
        """Begin a frame, before the sticks are read."""

    def intercept(self, command: Command) -> bool:
        """Whether the mode has its own use for a restart, a respawn, a clip or a pause, and has made it."""
        return False

    def look(self, view: View, seconds: float) -> View:
        """The picture to show in place of the camera's."""
        return view

    def scene(self, frame: Frame) -> Frame:
        """The scene with the mode's own things in it."""
        return frame

    def readouts(self, chosen: Readouts) -> Readouts | None:
        """The parts of the OSD to show, given the pilot's choice. None hides all of it."""
        return chosen

    def reserve(self, canvas: Canvas) -> None:
        """Reserve the place of what `draw_over` will draw, before the panels take theirs."""

    def draw_over(self, canvas: Canvas) -> None:
        """Draw what is not a panel over everything else."""

    def pause_entries(self) -> list[PauseEntry]:
        return []

    def draw_paused(self, ui: "Ui", area: "Rect") -> bool:
        """Whether the mode has something of its own to show beside the pause menu, and has drawn it."""
        return False

    def resumed(self) -> None:
        """React to the screen's return to the top of the stack."""
