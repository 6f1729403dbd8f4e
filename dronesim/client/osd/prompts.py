"""The OSD's status line, warnings and prompts for what the pilot should do next."""

from dronesim.camera.view import View
from dronesim.client.osd.arrangement import Arrangement
from dronesim.client.osd.layout import PANEL_HEIGHT, PANEL_WIDTH, ROUNDING, OsdPanel, PanelSpace
from dronesim.client.osd.messages import OsdMessage, add_call, add_hints, add_prompt, message_panel
from dronesim.client.shell import theme
from dronesim.client.shell.canvas import CENTRE, Canvas
from dronesim.client.shell.theme import ACCENT, BAD, GOOD, INK, MUTED, PANEL, WARNING_ICON, WHITE, Colour, Face, faded
from dronesim.controls.commands import Command
from dronesim.controls.hints import Hint, WaysBack, first_hints, hint, take_off_hint
from dronesim.controls.input_manager import InputManager
from dronesim.controls.joystick import Joystick
from dronesim.controls.player_controller import PlayerController
from dronesim.controls.profile import DeviceKind
from dronesim.profile.settings import OsdElement

UPSIDE_DOWN_DEGREES = 70
NO_PICTURE = 0.2  # Under this signal, snow or lost blocks hide the scene.
_ICONS = {DeviceKind.KEYBOARD: theme.KEYBOARD_ICON, DeviceKind.PAD: theme.PAD_ICON, DeviceKind.RADIO: theme.RADIO_ICON}


class HintRow:
    """The row of control hints, worked out again only when the controls or the flight mode change."""

    def __init__(self, controller: PlayerController, inputs: InputManager) -> None:
        self._controller, self._inputs = controller, inputs
        self._controls: object = None
        self._hints: tuple[Hint, ...] = ()

    def add(self, panels: Arrangement, opacity: float, ways_back: WaysBack) -> None:
        inputs, mode, source = self._inputs, self._controller.flight.mode, self._inputs.source
        wiring = (source.profile, source.wired_bindings) if isinstance(source, Joystick) else None
        if (controls := (source, wiring, inputs.keyboard.layout, mode)) != self._controls:
            watching = hint(inputs, "Camera", Command.NEXT_CAMERA), hint(inputs, "Pause", Command.PAUSE)
            self._controls = controls
            self._hints = watching if self._controller.autopilot else (*first_hints(inputs, mode, ways_back),)
        add_hints(panels, self._hints, opacity)


def add_status(panels: Arrangement, controller: PlayerController, inputs: InputManager) -> None:
    source = inputs.source
    icon, name = (theme.AUTOPILOT_ICON, "Autopilot") if controller.autopilot else (_ICONS[source.kind], source.name)
    mode, (word, colour) = controller.mode_name.upper(), _arming_word(controller, inputs)
    panels.add(OsdElement.STATUS, status_panel, mode, icon, _model(name), word, colour)


def _model(name: str) -> str:
    """A radio's model, from a device name that also holds its firmware and the word Joystick."""
    model = name.removeprefix("EdgeTX ").removeprefix("OpenTX ")
    return name if model == name else model.removesuffix(" Joystick")


def status_panel(space: PanelSpace, mode: str, icon: str, device: str, word: str, colour: Colour) -> OsdPanel:
    """The flight mode, the arming state and the device. The compact form leaves out the device, and being armed."""
    lines = (mode,) if colour is GOOD else (word, mode)
    if space.compact:
        text = "  ·  ".join(lines)
        width = space.canvas.measure(text, 14) + 40

        def draw_line(canvas: Canvas) -> None:
            canvas.box((0, 0), (width, 26), PANEL, ROUNDING)
            canvas.disc((17, 13), 4.5, colour)
            canvas.text((28, 13), text, 14, WHITE if colour is GOOD else colour)

        return OsdPanel(width, 26, draw_line, lines)
    names = space.canvas.wrapped(device, PANEL_WIDTH - 46, 14, Face.BOLD)
    height = PANEL_HEIGHT + 16 * max(len(names) - 1, 0)

    def draw(canvas: Canvas) -> None:
        canvas.box((0, 0), (PANEL_WIDTH, height), PANEL, ROUNDING)
        canvas.text((14, 22), mode, 21, WHITE, Face.DISPLAY)
        canvas.disc((21, 47), 4.5, colour)
        canvas.text((36, 47), word, 15, colour)
        canvas.text((21, 68), icon, 12, MUTED, Face.ICONS, CENTRE)
        for row, name in enumerate(names):
            canvas.text((36, 68 + 16 * row), name, 14, MUTED)

    return OsdPanel(PANEL_WIDTH, height, draw, lines)


def _arming_word(controller: PlayerController, inputs: InputManager) -> tuple[str, Colour]:
    flight = controller.flight
    if flight.simulation.wrecked:
        return "WRECKED", BAD
    if not flight.state.armed:
        return ("FAILSAFE", BAD) if inputs.link_lost else ("DISARMED", MUTED)
    return ("TURTLE", ACCENT) if flight.turtle else ("ARMED", GOOD)


def add_next_step(
    panels: Arrangement, controller: PlayerController, inputs: InputManager, *, awaiting_start: bool = False
) -> None:
    """Add the one thing to do next, if the drone is not flying."""
    flight = controller.flight
    state, turtle = flight.state, (Command.START_TURTLE, Command.TOGGLE_TURTLE)
    upside_down = state.tilt_degrees > UPSIDE_DOWN_DEGREES and state.touching and state.speed < 1
    if warning := controller.warning:
        message = OsdMessage(warning, INK, faded(ACCENT, 0.95), WARNING_ICON, face=Face.BOLD)
        panels.add(OsdElement.PROMPTS, message_panel, message)
    elif flight.simulation.wrecked:
        add_prompt(panels, hint(inputs, "Wrecked: respawn", Command.RESPAWN))
    elif flight.turtle and upside_down:
        add_prompt(panels, Hint((), "Roll or pitch to flip over"))
    elif flight.turtle:
        add_prompt(panels, hint(inputs, "Leave turtle mode", *turtle))
    elif upside_down:
        add_prompt(panels, hint(inputs, "Turtle mode", *turtle))
        add_prompt(panels, hint(inputs, "Respawn", Command.RESPAWN))
    elif not state.armed:
        add_prompt(panels, hint(inputs, "Arm the motors", Command.ARM, Command.TOGGLE_ARM))
    elif flight.held or (state.touching and state.speed < 0.01):
        add_prompt(panels, Hint((), "Wait for the green light") if awaiting_start else take_off_hint(inputs))


def add_video_warning(panels: Arrangement, view: View) -> None:
    if view.loss_cause:
        text, colour = ("Video lost", BAD) if view.signal < NO_PICTURE else ("Weak video", ACCENT)
        # Its plate is opaque, to be read over snow.
        add_call(panels, OsdMessage(f"{text}: {view.loss_cause}", WHITE, INK, WARNING_ICON, colour, face=Face.BOLD))
