"""Draws the readouts that the settings ask for."""

from dronesim.camera.view import View
from dronesim.client.marker import draw_gate_marker
from dronesim.client.osd import prompts, timing
from dronesim.client.osd.figures import LENGTH_UNITS
from dronesim.client.osd.gauges import FrameTime, PowerGauges, draw_rows, draw_speed
from dronesim.client.osd.layout import GAP, GAUGE_HEIGHT, GAUGE_WIDTH, MARGIN, PANEL_HEIGHT
from dronesim.client.osd.minimap import Minimap
from dronesim.client.osd.prompts import draw_video_warning
from dronesim.client.osd.sights import draw_crosshair, draw_horizon
from dronesim.client.shell.canvas import Canvas
from dronesim.client.shell.drawing import draw_sticks
from dronesim.controls.hints import WAYS_BACK
from dronesim.controls.input_manager import InputManager
from dronesim.controls.player_controller import PlayerController
from dronesim.profile.settings import Readouts, Settings, Units
from dronesim.render.renderer import Renderer

HINTS_SHOWN = 10.0  # Seconds after take-off.


class Osd:
    """The on-screen display of one flight."""

    def __init__(self, controller: PlayerController, inputs: InputManager) -> None:
        self._controller, self._inputs, self._flight = controller, inputs, controller.flight
        self._power, self._frame_time = PowerGauges(controller.flight), FrameTime()
        self._minimap = Minimap(controller.flight) if controller.flight.course.route else None
        self._hints = prompts.HintRow(controller, inputs)
        self._airborne = 0.0
        self.timed = True  # A race draws a clock and laps of its own.
        self.awaiting_start = False  # The pilot is then not told to take off.
        self.ways_back = WAYS_BACK
        self.opening = self._flight.next_opening  # What the marker points at.
        self.best_lap: float | None = None  # The pilot's own, from earlier flights too.

    def advance(self, seconds: float) -> None:
        state = self._flight.state
        self._power.advance(seconds)
        self._frame_time.advance(seconds)
        down = not state.armed or (state.touching and state.speed < 1)
        self._airborne = 0.0 if down else self._airborne + seconds

    def draw(self, canvas: Canvas, renderer: Renderer, view: View, settings: Settings) -> None:
        """Draw the chosen readouts. Prompts, and warnings about arming and video, cannot be switched off."""
        shown, units = settings.osd, settings.display.units
        if shown.horizon and view.hides_target:
            draw_horizon(canvas, renderer, view)
        if shown.crosshair and view.hides_target:
            canvas.keep(draw_crosshair)
        self._draw_top(canvas, shown)
        self._draw_bottom(canvas, shown, units)
        if shown.marker and (opening := self.opening):
            draw_gate_marker(canvas, renderer, view, opening, LENGTH_UNITS[units])
        draw_video_warning(canvas, view)
        if not self._controller.autopilot:
            prompts.draw_prompt(canvas, self._controller, self._inputs, awaiting_start=self.awaiting_start)

    def _draw_top(self, canvas: Canvas, shown: Readouts) -> None:
        flight = self._flight
        if shown.status:
            prompts.draw_status(canvas, self._controller, self._inputs)
        if shown.minimap and self._minimap:
            self._minimap.draw(canvas, MARGIN + shown.status * (PANEL_HEIGHT + GAP))
        if shown.clock and self.timed and flight.course.route:
            timing.draw_clock(canvas, flight.timer, flight.state.time)
        if shown.splits:
            timing.draw_split(canvas, flight.timer)
        if shown.laps and self.timed and flight.course.route:
            timer, name = flight.timer, flight.course.track.name
            timing.draw_lap_list(canvas, name, timer.laps, self.best_lap or timer.best, circuit=timer.circuit)

    def _draw_bottom(self, canvas: Canvas, shown: Readouts, units: Units) -> None:
        controller, bottom = self._controller, canvas.height - MARGIN
        sticks = self._flight.sticks if controller.autopilot else controller.sticks
        self._power.draw(canvas, shown, sticks.throttle)
        if shown.speed:
            draw_speed(canvas, self._flight, units)
        if shown.frame_time:
            corner = canvas.width - MARGIN - GAUGE_WIDTH, bottom - shown.speed * (GAUGE_HEIGHT + GAP)
            draw_rows(canvas, corner, self._frame_time.rows)
        # The hints fade, and the sticks take their place.
        if hints_left := shown.hints * min(max(1 + HINTS_SHOWN - self._airborne, 0.0), 1.0):
            self._hints.draw(canvas, hints_left, self.ways_back)
        if shown.sticks:
            centre = canvas.width / 2, bottom - 27 - 44 * min(3 * hints_left, 1)
            draw_sticks(canvas, centre, sticks, self._inputs.source.stick_mode)
