"""A look around the paused flight, through any camera."""

from dronesim.camera.manager import STEERED_MODES, CameraManager, CameraMode
from dronesim.client.shell.app import App, Screen
from dronesim.client.shell.canvas import Canvas
from dronesim.client.steering import CAMERA_NAMES, Steerer
from dronesim.client.shell.drawing import draw_hint_row
from dronesim.controls.player_controller import SWITCH_COMMANDS
from dronesim.controls.commands import Command, MenuCommand
from dronesim.controls.hints import hint

HINTS_SHOWN = 5.0  # Seconds. Then the picture is clean, for a screenshot.


class LookScreen(Screen):
    def __init__(self, app: App, cameras: CameraManager) -> None:
        super().__init__(app, passing=SWITCH_COMMANDS)
        self._cameras, self._mode_before = cameras, cameras.mode
        self._steerer = Steerer(app.inputs)
        self._age = 0.0
        cameras.mode = CameraMode.ORBIT
        self.commands.subscribe(Command.NEXT_CAMERA, self._next_camera)
        self.commands.subscribe(Command.PAUSE, self.leave)
        self.commands.subscribe(MenuCommand.BACK, self.leave)

    def update(self, seconds: float) -> None:
        app = self.app
        self._age += seconds
        self._cameras.zoom.held = app.inputs.held(Command.ZOOM)
        self._cameras.steer(self._steerer.read(app.events, app.window.size[1], seconds), seconds)
        app.inputs.read_gestures(seconds)  # A radio's way back.

    def draw(self, canvas: Canvas) -> None:
        inputs, mode = self.app.inputs, self._cameras.mode
        hints = self._steerer.hints(mode) if mode in STEERED_MODES else []
        hints += [hint(inputs, f"Camera: {CAMERA_NAMES[mode]}", Command.NEXT_CAMERA), hint(inputs, "Back", Command.PAUSE)]
        draw_hint_row(canvas, (canvas.width / 2, canvas.height - 38), hints, min(1 + HINTS_SHOWN - self._age, 1.0))

    def close(self) -> None:
        self._cameras.zoom.held = False
        self._cameras.mode = self._mode_before

    def _next_camera(self) -> None:
        self._cameras.next_mode()
        self._age = 0.0
