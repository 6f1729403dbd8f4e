"""A flight seen through its cameras, under the OSD."""

from msgspec.structs import replace

from dronesim.camera.manager import CameraManager
from dronesim.client.app import App, Screen
from dronesim.client.canvas import Canvas
from dronesim.client.marker import draw_gate_marker
from dronesim.client.osd import Osd
from dronesim.client.screens.paused import PauseScreen
from dronesim.controls.cockpit import Cockpit
from dronesim.controls.commands import Command
from dronesim.physics.events import Contact, GateCrossing
from dronesim.render.frame import DroneSighting, Frame
from dronesim.render.renderer import Renderer

TILT_STEP, LEAST_TILT, MOST_TILT = 5, -30, 90  # Degrees.


class FlightScreen(Screen):
    shortest_frame = 1 / 360
    shows_pointer = False

    def __init__(self, app: App, cockpit: Cockpit, renderer: Renderer) -> None:
        super().__init__(app)
        self.cockpit, self.flight = cockpit, cockpit.flight
        self.cameras = CameraManager(self.flight.course)
        self.frames = 0
        self._renderer = renderer
        self._osd = Osd(cockpit, app.hub)
        self._filmed = self.flight.drone  # With the pilot's camera tilt, which the physics need not know.
        self.view = self.cameras.update(self.flight.pose, self._filmed, 0.0)
        cockpit.listen(self.commands)
        for command, observer in {
            Command.RESTART: self._restart,
            Command.RESPAWN: self._respawn,
            Command.NEXT_CAMERA: self.cameras.next_mode,
            Command.CAMERA_UP: lambda: self._tilt_camera(TILT_STEP),
            Command.CAMERA_DOWN: lambda: self._tilt_camera(-TILT_STEP),
            Command.PAUSE: lambda: app.push(PauseScreen(app, self.flight)),
        }.items():
            self.commands.subscribe(command, observer)

    def update(self, seconds: float) -> None:
        wanted = self.flight.next_opening
        for event in self.cockpit.fly(seconds):
            if isinstance(event, Contact) and event.crash:
                self.app.notices.post(f"Crashed at {3.6 * event.speed:.0f} km/h", topic="crash")
            elif isinstance(event, GateCrossing) and not event.forward and wanted and event.gate == wanted.id:
                self.app.notices.post("Wrong way: fly this gate from the other side", topic="gate")
        self._osd.advance(seconds)
        self.view = self.cameras.update(self.flight.pose, self._filmed, seconds)

    def draw_scene(self) -> None:
        flight, window = self.flight, self.app.window
        drone = DroneSighting(self._filmed, flight.pose, flight.state.rotor_speeds, hidden=self.view.hides_target)
        frame = Frame(self.view, [drone], flight.next_opening, flight.state.time)
        self._renderer.draw(window.gl.screen, window.size, frame)
        self.frames += 1

    def draw(self, canvas: Canvas) -> None:
        if opening := self.flight.next_opening:
            draw_gate_marker(canvas, self._renderer, self.view, opening)
        self._osd.draw(canvas, crosshair=self.view.hides_target)

    def _restart(self) -> None:
        self.cockpit.restart()
        self.cameras.snap()

    def _respawn(self) -> None:
        self.cockpit.respawn()
        self.cameras.snap()

    def _tilt_camera(self, degrees: float) -> None:
        tilt = min(max(self._filmed.camera_tilt + degrees, LEAST_TILT), MOST_TILT)
        self._filmed = replace(self._filmed, camera_tilt=tilt)
        self.app.notices.post(f"Camera tilt {tilt:.0f}°", topic="camera")
