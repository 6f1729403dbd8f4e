"""The readouts that the settings ask for."""

from dronesim.camera.view import View
from dronesim.client.marker import draw_gate_marker, keep_labels_off
from dronesim.client.osd import prompts, timing
from dronesim.client.osd.arrangement import Arrangement
from dronesim.client.osd.figures import LENGTH_UNITS
from dronesim.client.osd.gauges import FrameTime, PowerGauges, add_speed, rows_panel, sticks_panel
from dronesim.client.osd.minimap import Minimap
from dronesim.client.osd.sights import draw_crosshair, draw_horizon
from dronesim.client.shell.canvas import Canvas
from dronesim.controls.hints import WAYS_BACK
from dronesim.controls.input_manager import InputManager
from dronesim.controls.player_controller import PlayerController
from dronesim.profile.settings import OsdElement, Readouts, Units
from dronesim.render.renderer import Renderer

HINTS_SHOWN = 10.0  # Seconds after take-off.


class Osd:
    """The on-screen display of one flight."""

    def __init__(self, controller: PlayerController, inputs: InputManager) -> None:
        self._controller, self._inputs, self._flight = controller, inputs, controller.flight
        self._power, self._frame_time = PowerGauges(controller.flight), FrameTime()
        self._minimap = Minimap(controller.flight.course.track) if controller.flight.course.route else None
        self._hints = prompts.HintRow(controller, inputs)
        self._airborne = 0.0
        self.timed = True  # A race has a clock and laps of its own.
        self.awaiting_start = False  # The pilot is then not told to take off.
        self.ways_back = WAYS_BACK
        self.opening = self._flight.next_opening  # What the marker points at.
        self.best_lap: float | None = None  # The pilot's own, from earlier flights too.

    def advance(self, seconds: float, delay: float | None = None) -> None:
        """Follow a frame. `delay` is the last one's, from its sticks to its picture."""
        state = self._flight.state
        self._power.advance(seconds)
        self._frame_time.advance(seconds, delay)
        down = not state.armed or (state.touching and state.speed < 1)
        self._airborne = 0.0 if down else self._airborne + seconds
        if self._flight.timer.passed and not down:  # The hints lie where a gate drops to when the pilot brakes.
            self._airborne = max(self._airborne, HINTS_SHOWN)

    def add_panels(self, panels: Arrangement, view: View, shown: Readouts, units: Units) -> None:
        """Add the chosen readouts. Prompts, and warnings about arming and video, cannot be switched off."""
        self._add_race(panels, shown)
        self._add_drone(panels, shown, units)
        if shown.hints:
            self._hints.add(panels, 1 + HINTS_SHOWN - self._airborne, self.ways_back)
        prompts.add_video_warning(panels, view)
        if not self._controller.autopilot:
            prompts.add_next_step(panels, self._controller, self._inputs, awaiting_start=self.awaiting_start)

    def draw(self, canvas: Canvas, renderer: Renderer, view: View, shown: Readouts, units: Units) -> None:
        """Draw the readouts that lie on the world: the horizon, the crosshair and the gate's marker."""
        if shown.horizon and view.hides_target:
            draw_horizon(canvas, renderer, view)
        if shown.crosshair and view.hides_target:
            canvas.keep(draw_crosshair)
        if shown.marker and (opening := self.opening):
            draw_gate_marker(canvas, renderer, view, opening, LENGTH_UNITS[units])
        if self.opening:
            keep_labels_off(canvas, renderer, view, self.opening)

    def _add_race(self, panels: Arrangement, shown: Readouts) -> None:
        flight, timer = self._flight, self._flight.timer
        if shown.minimap and self._minimap:
            self._minimap.add(panels, flight.state, timer.index_ahead)
        if shown.clock and self.timed and flight.course.route:
            timing.add_clock(panels, timer, flight.state.time)
        if shown.splits:
            timing.add_split(panels, timer)
        if shown.laps and self.timed and flight.course.route:
            name, best = flight.course.track.name, self.best_lap or timer.best
            timing.add_lap_list(panels, name, timer.laps, best, circuit=timer.circuit)

    def _add_drone(self, panels: Arrangement, shown: Readouts, units: Units) -> None:
        controller = self._controller
        sticks = self._flight.sticks if controller.autopilot else controller.sticks
        self._power.add(panels, shown, sticks.throttle)
        if shown.status:
            prompts.add_status(panels, controller, self._inputs)
        if shown.speed:
            add_speed(panels, self._flight, units)
        if shown.frame_time and self._frame_time.rows:
            panels.add(OsdElement.FRAME_TIME, rows_panel, self._frame_time.rows)
        if shown.sticks:
            panels.add(OsdElement.STICKS, sticks_panel, sticks, self._inputs.source.stick_mode)
