"""A flight seen through its cameras, under the OSD."""

from collections.abc import Mapping

from dronesim.camera.manager import PILOT_MODES, STEERED_MODES, CameraManager, CameraMode
from dronesim.client import apply
from dronesim.client.shell.app import App, Screen
from dronesim.client.shell.canvas import Canvas
from dronesim.client.companion import FlightOverlay, PauseEntry
from dronesim.client.company import Company
from dronesim.client.earnings import Earnings
from dronesim.client.osd import SPEED_UNITS, Osd
from dronesim.client.recording import Recording
from dronesim.client.sound.cues import Cue
from dronesim.client.sound.flight import FlightSound
from dronesim.client.steering import CAMERA_NAMES, Steerer
from dronesim.client.shell.theme import Icon
from dronesim.client.shell.drawing import draw_hint_row
from dronesim.controls.player_controller import PlayerController
from dronesim.controls.commands import Command
from dronesim.game.flight import Flight
from dronesim.game.rivals import Rivalry
from dronesim.garage.drone import Drone
from dronesim.physics.events import Contact, Event, GateCrossing
from dronesim.profile.settings import Settings
from dronesim.render.dust import Dust
from dronesim.render.frame import DroneSighting, Frame
from dronesim.replay.header import FREE_FLIGHT
from dronesim.rules.marshal import Marshal

TILT_STEP, LEAST_TILT, MOST_TILT = 5, -30, 90  # Degrees.


class FlightScreen(Screen):
    has_scene = True
    shows_pointer = False
    run_kind = FREE_FLIGHT  # What its replays are listed as.
    returns_to = ""  # The name of the screen below, where leaving the flight goes there and not to the main menu.
    pays_laps = True
    warns_of_gates = True  # A race has its referee's warnings instead.

    def __init__(self, app: App, controller: PlayerController, stock: tuple[str, Drone], field: Rivalry | None = None) -> None:
        """`stock` is the drone's id, and the drone as it came, before the pilot's settings."""
        super().__init__(app)
        self.controller, self.flight = controller, controller.flight
        self.cameras = CameraManager(self.flight.course, self.flight)
        self.dust = Dust(self.flight.course)
        self.company = Company(self.flight, field or Rivalry(self.flight.drone))
        self.overlays: list[FlightOverlay] = []
        self.add(self.company)
        self.recording = Recording(app.notices, self.recorded, lambda: self.run_kind)
        self.closing.callback(self.recording.close)
        self._steerer = Steerer(app.inputs)
        self.frames = 0
        self.stock = stock
        self._offered: set[int] = set()
        self.osd = Osd(controller, app.inputs)
        self._marshal = Marshal(self.flight.course) if self.warns_of_gates and self.flight.course.route else None
        self._spent = False
        self._sound = FlightSound(app.speaker, self.flight)
        paid = self.pays_laps and not controller.autopilot
        self._earnings = Earnings(self.flight, app.wallet, app.notices) if paid else None
        self._apply(app.settings.current, app.settings.current)
        self.closing.callback(app.settings.subscribe(self._apply))
        self.closing.callback(app.settings.save)
        app.stage.renderer(self.flight.course)
        self.view = self.cameras.follow(0.0)
        controller.listen(self.commands)
        for command, observer in {
            Command.RESTART: self.restart,
            Command.RESPAWN: self.respawn,
            Command.NEXT_CAMERA: self._next_camera,
            Command.CAMERA_UP: lambda: self._tilt_camera(TILT_STEP),
            Command.CAMERA_DOWN: lambda: self._tilt_camera(-TILT_STEP),
            Command.RECORD: self.recording.toggle_clip,
            Command.PAUSE: self.pause,
        }.items():
            self.commands.subscribe(command, observer)

    def add(self, overlay: FlightOverlay) -> None:
        self.overlays.append(overlay)
        self.closing.callback(overlay.close)

    def recorded(self) -> Mapping[str, Flight]:
        """Who is in the replay, the pilot first. With nobody, nothing is recorded."""
        return {"Autopilot" if self.controller.autopilot else "You": self.flight, **self.company.rivals.flights}

    def pause_entries(self) -> list[PauseEntry]:
        """What the pause menu offers for this flight, besides what it always does."""
        entries: list[PauseEntry] = []
        if self.recording.has_run:
            entries.append(("Watch replay", Icon.FILM, self._watch_replay))
        if self.recording.has_run and self.run_kind == FREE_FLIGHT and self.flight.course.route:
            entries.append(("Coach", Icon.CHART, self._open_coach))
        if self.run_kind == FREE_FLIGHT and self.recorded():
            label = "Stop the clip" if self.recording.clip else "Record a clip"
            entries.append((label, Icon.RECORD, self.recording.toggle_clip))
        return entries + [entry for overlay in self.overlays for entry in overlay.pause_entries()]

    def fly(self, seconds: float) -> list[Event]:
        """Move the pilot's drone. A race or a lesson does more here."""
        return self.controller.fly(seconds)

    def update(self, seconds: float) -> None:
        self._offer_wizard()
        self.recording.update()
        passed, (per_speed, unit) = self.flight.timer.passed, SPEED_UNITS[self.app.settings.current.display.units]
        for event in (events := self.fly(seconds)):
            if isinstance(event, Contact) and event.crash:
                self.app.notices.post(f"Crashed at {per_speed * event.speed:.0f} {unit}", topic="crash")
            elif isinstance(event, GateCrossing) and self.flight.timer.passed == passed:
                self._warn_of(event)
        if self.flight.spent > self._spent:
            cure = ". A restart fits a fresh one" * (self.run_kind == FREE_FLIGHT)
            self.app.notices.post(f"The pack is flat{cure}", topic="pack")
        self._spent = self.flight.state.charge_used >= 1 and (self._spent or self.flight.spent)
        if self._earnings:
            self._earnings.update()
        for overlay in self.overlays:
            overlay.update(seconds, events)
        self.osd.advance(seconds)
        self._show(events, seconds)
        self._move_camera(seconds)
        self._sound.update(self.view, events, seconds, [sound for c in self.overlays for sound in c.sounds()])

    def draw_scene(self) -> None:
        flight = self.flight
        if not self.on_top:  # The settings, or a look around, may be changing the camera.
            self.view = self.cameras.follow(self.app.seconds, paused=True)
        drone = DroneSighting(self.flight.drone, flight.pose, flight.state.rotor_speeds, hidden=self.view.hides_target)
        sweep = self.cameras.sweep if self.app.settings.current.effects.motion_blur else None
        drones = [drone, *(sighting for overlay in self.overlays for sighting in overlay.sightings())]
        frame = Frame(self.view, drones, flight.next_opening, flight.state.time, dust=self.dust, sweep=sweep)
        self.app.stage.draw(flight.course, frame)
        self.frames += 1

    def draw(self, canvas: Canvas) -> None:
        if self.cameras.mode in STEERED_MODES:
            draw_hint_row(canvas, (canvas.width / 2, canvas.height - 150), self._steerer.hints(self.cameras.mode))
        renderer = self.app.stage.renderer(self.flight.course)
        for overlay in self.overlays:
            overlay.draw(canvas, renderer, self.view)
        self.osd.draw(canvas, renderer, self.view, self.app.settings.current)
        self.recording.draw(canvas)

    def close(self) -> None:
        self.app.inputs.locked = False

    def _apply(self, before: Settings, after: Settings) -> None:
        apply.apply_to_flight(before, after, self.flight, self.stock[1], self.stock[0])
        apply.apply_to_cameras(after, self.cameras)
        self.shortest_frame = apply.shortest_frame(after)

    def _warn_of(self, crossing: GateCrossing) -> None:
        """It was not the gate that is next. Only a pilot who is on a lap can have missed one."""
        marshal, timer = self._marshal, self.flight.timer
        if marshal and marshal.reverses(crossing, timer.passed):
            warning = "Wrong way: fly this gate from the other side"
        elif marshal and timer.lap_start is not None and marshal.skips(crossing, timer.passed):
            warning = f"Missed gate {timer.next_index + 1}: go back for it"
        else:
            return
        self.app.speaker.play(Cue.WRONG_WAY)
        self.app.notices.post(warning, topic="gate")

    def _show(self, events: list[Event], seconds: float) -> None:
        self.dust.advance(seconds)
        self.dust.stir(self.flight.drone, self.flight.state)
        for event in events:
            if isinstance(event, Contact):
                self.dust.strike(self.flight.drone, event)
                self.cameras.shake.hit(event.speed)

    def _move_camera(self, seconds: float) -> None:
        app, cameras = self.app, self.cameras
        cameras.zoom.held = app.inputs.held(Command.ZOOM)
        self.shows_pointer = cameras.mode in STEERED_MODES
        if cameras.mode in STEERED_MODES:
            cameras.steer(self._steerer.read(app.events, app.window.size[1], seconds), seconds)
        self.view = cameras.follow(seconds)
        self.controller.softening = cameras.zoom.narrowing if app.settings.current.effects.zoom_softens else 1.0

    def _next_camera(self) -> None:
        """A pilot's sticks are taken, and a cut in mid-flight would be a crash."""
        self.cameras.next_mode(tuple(CameraMode) if self.controller.autopilot else PILOT_MODES)
        self.app.notices.post(f"{CAMERA_NAMES[self.cameras.mode]} camera", topic="camera")

    def pause(self) -> None:
        from dronesim.client.screens.paused import PauseScreen  # A flight starts without the menus.

        self.cameras.zoom.held = False
        self.app.push(PauseScreen(self.app, self))

    def _watch_replay(self) -> None:
        from dronesim.client.screens.replays import open_player

        if path := self.recording.last:
            open_player(self.app, path)

    def _open_coach(self) -> None:
        from dronesim.client.screens.coach import coach_flight

        coach_flight(self)

    def _offer_wizard(self) -> None:
        for device in set(self.app.inputs.wants_wizard) - self._offered:
            self._offered.add(device)
            self.app.notices.post("Pause to calibrate the new controller")

    def restart(self) -> None:
        self.recording.restart()
        self.controller.restart()
        self.dust = Dust(self.flight.course)
        for overlay in self.overlays:
            overlay.restart()
        self.cameras.snap()

    def respawn(self) -> None:
        self.controller.respawn()
        self.cameras.snap()

    def _tilt_camera(self, degrees: float) -> None:
        tilt = min(max(self.flight.drone.camera_tilt + degrees, LEAST_TILT), MOST_TILT)
        self.app.settings.edit_drone(self.stock[0], save=False, camera_tilt=tilt)
        self.app.notices.post(f"Camera tilt {tilt:.0f}°", topic="camera")
