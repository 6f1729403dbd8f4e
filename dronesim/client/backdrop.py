"""The autopilot's flight behind the menus."""

import math
from dataclasses import replace

from dronesim.camera.director import Director
from dronesim.camera.manager import CameraManager
from dronesim.camera.view import View, level_axes
from dronesim.client.plan import FIRST_DRONE, FIRST_TRACK
from dronesim.client.shell.stage import Stage
from dronesim.course.track import Track, load_track
from dronesim.flight.sticks import Sticks
from dronesim.game.flight import Flight
from dronesim.garage.drone import Drone
from dronesim.garage.files import load_drone
from dronesim.physics.events import GateCrossing
from dronesim.render.dust import Dust
from dronesim.render.frame import DroneSighting, Frame

PACK_SECONDS = 100.0  # Then it starts again, before the battery sags.
OFF_CENTRE = 0.3  # Half-widths to the right, where the menu leaves room.


class Backdrop:
    def __init__(self, track: Track, drone: Drone) -> None:
        if not track.route:
            track, drone = load_track(FIRST_TRACK), load_drone(FIRST_DRONE)
        self.flight = Flight(drone, track, autopilot=True)
        self.cameras = CameraManager(self.flight.course, self.flight)
        self.cameras.fpv.noise, self.cameras.shake_share = False, 0.0
        self._director, self._dust = Director(self.cameras), Dust(self.flight.course)

    def play(self, stage: Stage, seconds: float) -> None:
        """Advance the flight and draw it."""
        flight = self.flight
        if flight.state.time > PACK_SECONDS:
            flight.restart()
            self._director.start()
        events = flight.advance(seconds, Sticks())
        self._director.advance(seconds, through_gate=any(isinstance(event, GateCrossing) for event in events))
        self._dust.advance(seconds)
        self._dust.stir(flight.drone, flight.state)
        view = beside_the_menu(self.cameras.follow(seconds))
        drone = DroneSighting(flight.drone, flight.pose, flight.state.rotor_speeds, hidden=view.hides_target)
        stage.draw(flight.course, Frame(view, [drone], None, flight.state.time, dust=self._dust))

    def close(self) -> None:
        self.flight.close()


def beside_the_menu(view: View) -> View:
    if view.hides_target:
        return view
    pan = math.atan(OFF_CENTRE * math.tan(math.radians(view.fov_degrees) / 2))
    return replace(view, axes=level_axes(pan, 0.0) @ view.axes)
