"""The OSD's status line, warnings and prompts for what the pilot should do next."""

from dronesim.camera.view import View
from dronesim.client.osd.layout import MARGIN, PANEL_HEIGHT, PANEL_WIDTH, ROUNDING
from dronesim.client.shell import theme
from dronesim.client.shell.canvas import CENTRE, Canvas
from dronesim.client.shell.drawing import draw_hint_row, draw_keycaps, keycaps_width
from dronesim.client.shell.theme import ACCENT, BAD, GOOD, INK, MUTED, PANEL, WARNING_ICON, WHITE, Colour, Face, faded
from dronesim.controls.commands import Command
from dronesim.controls.hints import Hint, WaysBack, first_hints, hint, take_off_hint
from dronesim.controls.input_manager import InputManager
from dronesim.controls.joystick import Joystick
from dronesim.controls.player_controller import MODE_NAMES, PlayerController
from dronesim.controls.profile import DeviceKind

PROMPT_HEIGHT = 0.61  # Of the canvas: under the crosshair, and above the drone in the chase view.
UPSIDE_DOWN_DEGREES = 70
FADE_STEPS = 16
_ICONS = {DeviceKind.KEYBOARD: theme.KEYBOARD_ICON, DeviceKind.PAD: theme.PAD_ICON, DeviceKind.RADIO: theme.RADIO_ICON}


class HintRow:
    """The row of control hints, worked out again only when the controls or the flight mode change."""

    def __init__(self, controller: PlayerController, inputs: InputManager) -> None:
        self._controller, self._inputs = controller, inputs
        self._controls: object = None
        self._hints: tuple[Hint, ...] = ()

    def draw(self, canvas: Canvas, opacity: float, ways_back: WaysBack) -> None:
        inputs, mode, source = self._inputs, self._controller.flight.mode, self._inputs.source
        wiring = (source.profile, source.wired_bindings) if isinstance(source, Joystick) else None
        if (controls := (source, wiring, inputs.keyboard.layout, mode)) != self._controls:
            watching = hint(inputs, "Camera", Command.NEXT_CAMERA), hint(inputs, "Pause", Command.PAUSE)
            self._controls = controls
            self._hints = watching if self._controller.autopilot else (*first_hints(inputs, mode, ways_back),)
        at = canvas.width / 2, canvas.height - MARGIN - 18
        canvas.keep(draw_hint_row, at, self._hints, round(opacity * FADE_STEPS) / FADE_STEPS)


def draw_status(canvas: Canvas, controller: PlayerController, inputs: InputManager) -> None:
    flight, source = controller.flight, inputs.source
    icon, name = (theme.AUTOPILOT_ICON, "Autopilot") if controller.autopilot else (_ICONS[source.kind], source.name)
    canvas.keep(_draw_status, MODE_NAMES[flight.mode], icon, _model(name), *_arming_word(controller, inputs))


def _model(name: str) -> str:
    """A radio's model, from a device name that also holds its firmware and the word Joystick."""
    model = name.removeprefix("EdgeTX ").removeprefix("OpenTX ")
    return name if model == name else model.removesuffix(" Joystick")


def _draw_status(canvas: Canvas, mode: str, icon: str, name: str, word: str, colour: Colour) -> None:
    x, y = canvas.width - MARGIN - PANEL_WIDTH, MARGIN
    canvas.box((x, y), (PANEL_WIDTH, PANEL_HEIGHT), PANEL, ROUNDING)
    canvas.text((x + 14, y + 22), mode.upper(), 21, WHITE, Face.DISPLAY)
    canvas.disc((x + 21, y + 47), 4.5, colour)
    canvas.text((x + 36, y + 47), word, 15, colour)
    canvas.text((x + 21, y + 68), icon, 12, MUTED, Face.ICONS, CENTRE)
    canvas.text((x + 36, y + 68), *canvas.fitted(name, PANEL_WIDTH - 46, 14), MUTED)


def _arming_word(controller: PlayerController, inputs: InputManager) -> tuple[str, Colour]:
    flight = controller.flight
    if not flight.state.armed:
        return ("FAILSAFE", BAD) if inputs.link_lost else ("DISARMED", MUTED)
    return ("TURTLE", ACCENT) if flight.turtle else ("ARMED", GOOD)


def draw_prompt(
    canvas: Canvas, controller: PlayerController, inputs: InputManager, *, awaiting_start: bool = False
) -> None:
    """Draw the one thing to do next, if the drone is not flying."""
    flight = controller.flight
    state, turtle = flight.state, (Command.START_TURTLE, Command.TOGGLE_TURTLE)
    upside_down = state.tilt_degrees > UPSIDE_DOWN_DEGREES and state.touching and state.speed < 1
    if warning := controller.warning:
        _draw_warning(canvas, warning)
    elif flight.turtle and upside_down:
        _draw_call(canvas, Hint((), "Roll or pitch to flip over"))
    elif flight.turtle:
        _draw_call(canvas, hint(inputs, "Leave turtle mode", *turtle))
    elif upside_down:
        _draw_call(canvas, hint(inputs, "Respawn", Command.RESPAWN), hint(inputs, "Turtle mode", *turtle))
    elif not state.armed:
        _draw_call(canvas, hint(inputs, "Arm the motors", Command.ARM, Command.TOGGLE_ARM))
    elif flight.held or (state.touching and state.speed < 0.01):
        _draw_call(canvas, Hint((), "Wait for the green light") if awaiting_start else take_off_hint(inputs))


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


HEIGHT = 0.36  # Of the canvas: under the notices, and above the crosshair.
NO_PICTURE = 0.2  # Under this signal, snow or lost blocks hide the scene.


def draw_video_warning(canvas: Canvas, view: View) -> None:
    if view.loss_cause:
        canvas.keep(_draw_banner, view.loss_cause, view.signal < NO_PICTURE)


def _draw_banner(canvas: Canvas, cause: str, lost: bool) -> None:
    text = f"{'Video lost' if lost else 'Weak video'}: {cause}"
    width, y = canvas.measure(text, 22) + 32, canvas.height * HEIGHT
    x = (canvas.width - width) / 2
    canvas.box((x - 16, y - 21), (width + 34, 42), INK, 8)  # Opaque, to be read over snow.
    canvas.text((x, y), WARNING_ICON, 19, BAD if lost else ACCENT, Face.ICONS)
    canvas.text((x + 32, y), text, 22, WHITE)
