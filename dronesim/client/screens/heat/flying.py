"""A heat, flown. Each mode adds its own readouts."""

import math
from collections.abc import Mapping

from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import Canvas
from dronesim.client.screens.flying import FlightScreen
from dronesim.client.screens.heat.errands import run_each_frame
from dronesim.client.screens.heat.following import Follower, camera_state
from dronesim.client.screens.heat.menu import HeatMenu
from dronesim.client.screens.heat.peers import Peers
from dronesim.client.screens.heat.waiting import draw_waiting
from dronesim.controls.player_controller import PlayerController
from dronesim.flight.sticks import Mode, Sticks
from dronesim.game.flight import Flight
from dronesim.game.lineup import named_drone, stock_of
from dronesim.garage.drone import Drone
from dronesim.net.client.heat import ClientHeat
from dronesim.net.client.remote import RemoteDrone
from dronesim.net.client.room_client import RoomClient
from dronesim.render.frame import DroneSighting, Frame


class HeatScreen(FlightScreen):
    pays_laps = False  # The server's results are what is paid for.
    warns_of_gates = False

    def __init__(self, app: App, session: RoomClient, heat: ClientHeat) -> None:
        if heat.flight is None or (stock := stock_flown(heat)) is None:
            raise RuntimeError("a spectator has no drone to fly")
        self.session, self.heat = session, heat
        self.watched: RemoteDrone | None = None  # The picture follows this drone instead of the pilot's.
        self.follower = Follower(heat.course)
        controller = PlayerController(heat.flight, app.inputs, app.notices, _first_mode(app, heat, heat.flight), autopilot=False)
        super().__init__(app, controller, stock)
        self.osd.timed = False
        self.peers = Peers(heat, self, app.speaker, self._jolt)
        self.add(self.peers)
        run_each_frame(self, lambda seconds: self.tend(seconds) if heat.flying and not self.on_top else None)

    def recorded(self) -> Mapping[str, Flight]:
        return {}

    def update(self, seconds: float) -> None:
        if self.heat.flying:
            self.osd.awaiting_start = self.heat.time <= 0
            super().update(seconds)
            self.heat.send_moves()

    def tend(self, seconds: float) -> None:
        """Under a menu the heat goes on, with the sticks let go: altitude hold hovers, and other modes fall."""
        if self.heat.flight:
            self.heat.flight.buttons = 0
        events = self.flight.advance(seconds, Sticks(throttle=0.5 * (self.flight.mode is Mode.ALTHOLD)))
        for overlay in self.overlays:
            overlay.update(seconds, events)
        self._show(events, seconds)
        self._look(seconds)
        self._sound.update(self.view, events, seconds, [sound for c in self.overlays for sound in c.sounds()])

    def frame(self) -> Frame:
        flight, own = self.flight, self.watched is None
        cameras = self.cameras if own else self.follower.cameras
        drone = DroneSighting(flight.drone, flight.pose, flight.state.rotor_speeds, own and self.view.hides_target)
        drones = [drone, *(sighting for overlay in self.overlays for sighting in overlay.sightings())]
        sweep = cameras.sweep if self.app.settings.current.effects.motion_blur and self.heat.flying else None
        opening = flight.next_opening if own else None
        return Frame(self.view, drones, opening, flight.state.time, dust=self.dust, sweep=sweep)

    def draw_scene(self) -> None:
        self.app.stage.draw(self.heat.course, self.frame())
        if not self.frames:  # The driver compiles shaders during the first.
            self.heat.loaded()
        self.frames += 1

    def draw(self, canvas: Canvas) -> None:
        if self.watched:
            for overlay in self.overlays:
                overlay.draw(canvas, self.app.stage.renderer(self.heat.course), self.view)
        else:
            super().draw(canvas)
        if self.heat.time == -math.inf:
            draw_waiting(canvas, self.session)

    def pause(self) -> None:
        self.cameras.zoom.held = self.app.inputs.locked = False
        self.app.push(HeatMenu(self.app, self.session, self.heat, self.stock, self.respawn))

    def restart(self) -> None:
        """A radio may have no other control to get going again with."""
        self.respawn()

    def _move_camera(self, seconds: float) -> None:
        super()._move_camera(seconds)
        self._share_or_borrow_camera(seconds)

    def _look(self, seconds: float) -> None:
        self.view = self.cameras.follow(seconds)
        self._share_or_borrow_camera(seconds)

    def _share_or_borrow_camera(self, seconds: float) -> None:
        self.heat.camera = camera_state(self.cameras, self.flight.drone)
        for other in self.peers.visible:
            self.dust.stir(other.drone, other.state)
        if self.watched:
            self.view = self.follower.follow(self.watched, seconds)

    def _jolt(self, speed: float) -> None:
        (self.follower.cameras if self.watched else self.cameras).shake.hit(speed)


def stock_flown(heat: ClientHeat) -> tuple[str, Drone] | None:
    """The id of the pilot's drone, and the drone before the pilot's settings."""
    if heat.flight is None or heat.slot is None:
        return None
    name = heat.briefing.entrants[heat.slot].entry.stock
    return named_drone(name) if name else stock_of(heat.flight.drone)


def _first_mode(app: App, heat: ClientHeat, flight: Flight) -> Mode | None:
    """The pilot's choice, or else the device's own, so far as the room allows them."""
    allowed, chosen = heat.briefing.settings.flight_modes, app.settings.current.chosen.mode
    return chosen if chosen in allowed else None if app.inputs.source.mode in allowed else flight.mode
