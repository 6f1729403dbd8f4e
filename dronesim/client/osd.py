"""The readouts over the flight."""

from dronesim.client import theme
from dronesim.client.canvas import CENTRE, RIGHT, Canvas
from dronesim.client.theme import ACCENT, BAD, GOOD, INK, MUTED, PANEL, WHITE, Colour, Face, faded
from dronesim.client.widgets import draw_hint_row, draw_keycaps, draw_sticks, keycaps_width
from dronesim.controls.cockpit import MODE_NAMES, Cockpit
from dronesim.controls.commands import Command
from dronesim.controls.hints import Hint, first_hints, hint, take_off_hint
from dronesim.controls.hub import Hub
from dronesim.controls.profile import DeviceKind
from dronesim.game.flight import Flight
from dronesim.profile.settings import Units

MARGIN, PANEL_WIDTH = 20, 176
PROMPT_HEIGHT = 0.61  # Of the canvas: under the crosshair, and above the drone in the chase view.
LAPS_LISTED = 5
LAP_SHOWN, HINTS_SHOWN = 3.0, 10.0  # Seconds that a finished lap stays on the clock, and the hints after take-off.
LOW_CELL_VOLTS, EMPTY_CELL_VOLTS = 3.5, 3.3  # Betaflight's warning and minimum.
UPSIDE_DOWN_DEGREES = 70
SPEED_UNITS = {Units.METRIC: (3.6, "km/h"), Units.IMPERIAL: (3600 / 1609.344, "mph"), Units.SI: (1.0, "m/s")}
LENGTH_UNITS = {Units.METRIC: (1.0, "m"), Units.IMPERIAL: (1 / 0.3048, "ft"), Units.SI: (1.0, "m")}
_ICONS = {DeviceKind.KEYBOARD: theme.KEYBOARD_ICON, DeviceKind.PAD: theme.PAD_ICON, DeviceKind.RADIO: theme.RADIO_ICON}


def clock_text(seconds: float) -> str:
    minutes, thousandths = divmod(round(seconds * 1000), 60_000)
    return f"{minutes}:{thousandths / 1000:06.3f}" if minutes else f"{thousandths / 1000:.3f}"


class Osd:
    def __init__(self, cockpit: Cockpit, hub: Hub) -> None:
        self._cockpit, self._hub = cockpit, hub
        self._volts = cockpit.flight.state.volts
        self._airborne = 0.0

    def advance(self, seconds: float) -> None:
        state = self._cockpit.flight.state
        self._volts += (state.volts - self._volts) * min(seconds / 0.3, 1.0)  # Slow enough to read.
        down = not state.armed or (state.touching and state.speed < 1)
        self._airborne = 0.0 if down else self._airborne + seconds

    def draw(self, canvas: Canvas, *, crosshair: bool, units: Units = Units.METRIC) -> None:
        flight = self._cockpit.flight
        if crosshair:
            _draw_crosshair(canvas)
        if flight.course.route:
            _draw_clock(canvas, flight)
            _draw_laps(canvas, flight)
        _draw_speed(canvas, flight, units)
        self._draw_battery(canvas)
        self._draw_status(canvas)
        if not self._cockpit.autopilot:
            self._draw_prompt(canvas)
        hints_left = min(max(1 + HINTS_SHOWN - self._airborne, 0.0), 1.0)  # They fade, and the sticks take their place.
        self._draw_hints(canvas, hints_left)
        sticks = flight.sticks if self._cockpit.autopilot else self._cockpit.sticks
        draw_sticks(canvas, (canvas.width / 2, canvas.height - MARGIN - 27 - 44 * min(3 * hints_left, 1)), sticks)

    def _draw_hints(self, canvas: Canvas, opacity: float) -> None:
        hub, at = self._hub, (canvas.width / 2, canvas.height - MARGIN - 18)
        if self._cockpit.autopilot:
            hints = [hint(hub, "Camera", Command.NEXT_CAMERA), hint(hub, "Pause", Command.PAUSE)]
        else:
            hints = first_hints(hub, self._cockpit.flight.mode)
        draw_hint_row(canvas, at, hints, opacity)

    def _draw_battery(self, canvas: Canvas) -> None:
        flight = self._cockpit.flight
        cell, left = self._volts / flight.drone.battery.cells, min(max(1 - flight.state.charge_used, 0.0), 1.0)
        colour = BAD if cell < EMPTY_CELL_VOLTS else ACCENT if cell < LOW_CELL_VOLTS else WHITE
        x, y = MARGIN, canvas.height - MARGIN - 72
        canvas.box((x, y), (150, 72), PANEL, 8)
        width = canvas.text((x + 14, y + 26), f"{self._volts:.1f}", 38, colour, Face.DISPLAY)
        canvas.text((x + 20 + width, y + 32), "V", 17, MUTED)
        canvas.box((x + 14, y + 52), (52, 7), faded(WHITE, 0.22), 3)
        canvas.box((x + 14, y + 52), (52 * left, 7), GOOD if left > 0.3 else ACCENT if left > 0.15 else BAD, 3)
        canvas.text((x + 138, y + 55), f"{cell:.2f} /cell", 14, MUTED, align=RIGHT)

    def _draw_status(self, canvas: Canvas) -> None:
        flight, source = self._cockpit.flight, self._hub.source
        icon, name = (
            (theme.AUTOPILOT_ICON, "Autopilot") if self._cockpit.autopilot else (_ICONS[source.kind], source.name)
        )
        word, colour = self._arming_word()
        x, y = canvas.width - MARGIN - PANEL_WIDTH, MARGIN
        canvas.box((x, y), (PANEL_WIDTH, 86), PANEL, 8)
        canvas.text((x + 14, y + 22), MODE_NAMES[flight.mode].upper(), 21, WHITE, Face.DISPLAY)
        canvas.disc((x + 21, y + 47), 4.5, colour)
        canvas.text((x + 36, y + 47), word, 15, colour)
        canvas.text((x + 21, y + 68), icon, 12, MUTED, Face.ICONS, CENTRE)
        canvas.text((x + 36, y + 68), canvas.shortened(name, PANEL_WIDTH - 46, 14), 14, MUTED)

    def _arming_word(self) -> tuple[str, Colour]:
        flight = self._cockpit.flight
        if not flight.state.armed:
            return ("FAILSAFE", BAD) if self._hub.link_lost else ("DISARMED", MUTED)
        return ("TURTLE", ACCENT) if flight.turtle else ("ARMED", GOOD)

    def _draw_prompt(self, canvas: Canvas) -> None:
        """The one thing to do next, if the drone is not flying."""
        flight, hub = self._cockpit.flight, self._hub
        state, turtle = flight.state, (Command.START_TURTLE, Command.TOGGLE_TURTLE)
        upside_down = state.tilt_degrees > UPSIDE_DOWN_DEGREES and state.touching and state.speed < 1
        if warning := self._cockpit.warning:
            _draw_warning(canvas, warning)
        elif flight.turtle and upside_down:
            _draw_call(canvas, Hint((), "Roll or pitch to flip over"))
        elif flight.turtle:
            _draw_call(canvas, hint(hub, "Leave turtle mode", *turtle))
        elif upside_down:
            _draw_call(canvas, hint(hub, "Respawn", Command.RESPAWN), hint(hub, "Turtle mode", *turtle))
        elif not state.armed:
            _draw_call(canvas, hint(hub, "Arm the motors", Command.ARM, Command.TOGGLE_ARM))
        elif flight.held or (state.touching and state.speed < 0.01):
            _draw_call(canvas, take_off_hint(hub))


def _draw_call(canvas: Canvas, *hints: Hint) -> None:
    for row, call in enumerate(hints):
        y = canvas.height * PROMPT_HEIGHT + 46 * row
        caps = keycaps_width(canvas, call.controls) + 8 * bool(call.controls)
        width = caps + canvas.measure(call.action, 22, Face.DISPLAY)
        x = (canvas.width - width) / 2
        canvas.box((x - 14, y - 20), (width + 32, 40), PANEL, 8)
        draw_keycaps(canvas, (x, y), call.controls)
        canvas.text((x + caps, y), call.action, 22, WHITE, Face.DISPLAY)


def _draw_warning(canvas: Canvas, text: str) -> None:
    text = canvas.shortened(text, 900, 22)
    width, y = canvas.measure(text, 22) + 32, canvas.height * PROMPT_HEIGHT
    x = (canvas.width - width) / 2
    canvas.box((x - 16, y - 21), (width + 34, 42), faded(ACCENT, 0.95), 8)
    canvas.text((x, y), theme.WARNING_ICON, 19, INK, Face.ICONS)
    canvas.text((x + 32, y), text, 22, INK)


def _draw_crosshair(canvas: Canvas) -> None:
    x, y = canvas.width / 2, canvas.height / 2
    for colour, extra in ((faded(INK, 0.35), 2.0), (faded(WHITE, 0.85), 0.0)):
        canvas.disc((x, y), 1.6 + extra / 2, colour)
        for side in (-1, 1):
            canvas.line([(x + 7 * side, y), (x + 16 * side, y)], colour, 1.6 + extra)


def _draw_clock(canvas: Canvas, flight: Flight) -> None:
    timer, middle = flight.timer, canvas.width / 2
    running, laps = timer.lap_time(flight.state.time), timer.laps
    title, shown, colour = f"LAP {len(laps) + 1}", running or 0.0, WHITE
    if running is None:
        title, colour = "FLY THE FIRST GATE TO START", MUTED
    elif laps and running < min(LAP_SHOWN, laps[-1] / 2):
        title, shown, colour = f"LAP {len(laps)}", laps[-1], ACCENT
        if len(laps) > 1:
            gain = laps[-1] - min(laps[:-1])
            title, colour = f"{title}   {gain:+.3f}", GOOD if gain < 0 else ACCENT
    canvas.box((middle - 116, MARGIN), (232, 86), PANEL, 8)
    canvas.text((middle, MARGIN + 16), title, 14, MUTED if colour is WHITE else colour, align=CENTRE)
    canvas.text((middle, MARGIN + 46), clock_text(shown), 46, colour, Face.DISPLAY, CENTRE)
    gates = len(flight.course.route)
    passed = 0 if running is None else timer.next_index or gates
    _draw_progress(canvas, (middle - 100, MARGIN + 73), 200, passed, gates)


def _draw_progress(canvas: Canvas, at: tuple[float, float], width: float, passed: int, gates: int) -> None:
    """A segment for each gate, or for each few on a long track."""
    segments = min(gates, 25)
    pitch = (width + 3) / segments
    for n in range(segments):
        colour = ACCENT if (n + 1) * gates <= passed * segments else faded(WHITE, 0.25)
        canvas.box((at[0] + n * pitch, at[1]), (pitch - 3, 4), colour, 1.5)


def _draw_laps(canvas: Canvas, flight: Flight) -> None:
    laps, best = flight.timer.laps, flight.timer.best
    listed = range(max(len(laps) - LAPS_LISTED, 0), len(laps))
    left, right = MARGIN + 14, MARGIN + PANEL_WIDTH - 14
    canvas.box((MARGIN, MARGIN), (PANEL_WIDTH, 66 + 22 * len(listed) + 8 * bool(listed)), PANEL, 8)
    name = canvas.shortened(flight.course.track.name.upper(), right - left, 21, Face.DISPLAY)
    canvas.text((left, MARGIN + 22), name, 21, WHITE, Face.DISPLAY)
    canvas.text((left, MARGIN + 47), "BEST", 15, MUTED)
    canvas.text((right, MARGIN + 47), clock_text(best) if best else "–", 19, GOOD if best else MUTED, align=RIGHT)
    if listed:
        canvas.box((left, MARGIN + 62), (right - left, 1), faded(WHITE, 0.2))
    for row, lap in enumerate(listed):
        y = MARGIN + 78 + 22 * row
        canvas.text((left, y), f"LAP {lap + 1}", 15, MUTED, Face.TEXT)
        canvas.text((right, y), clock_text(laps[lap]), 17, GOOD if laps[lap] == best else WHITE, align=RIGHT)


def _draw_speed(canvas: Canvas, flight: Flight, units: Units) -> None:
    (per_speed, speed_unit), (per_metre, length_unit) = SPEED_UNITS[units], LENGTH_UNITS[units]
    state = flight.state
    height = max(state.position[2] - flight.course.track.start.position[2], 0.0)
    x, y = canvas.width - MARGIN - 150, canvas.height - MARGIN - 72
    canvas.box((x, y), (150, 72), PANEL, 8)
    canvas.text((x + 90, y + 26), f"{per_speed * state.speed:.0f}", 38, WHITE, Face.DISPLAY, RIGHT)
    canvas.text((x + 138, y + 32), speed_unit, 17, MUTED, align=RIGHT)
    canvas.text((x + 14, y + 55), "HEIGHT", 14, MUTED, Face.TEXT)
    canvas.text((x + 138, y + 55), f"{per_metre * height:.1f} {length_unit}", 14, MUTED, align=RIGHT)
