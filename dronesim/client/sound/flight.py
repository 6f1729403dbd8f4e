"""Listens to a flight from its camera."""

import math
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from dronesim.camera.view import View
from dronesim.client.sound.acoustics import CENTRED, Listener, Rotors, SoundScene, Source, ears
from dronesim.client.sound.cues import Cue, impact_gain
from dronesim.client.sound.speaker import Speaker
from dronesim.game.flight import Flight
from dronesim.garage.drone import Drone
from dronesim.maths import Floats
from dronesim.physics.events import Contact
from dronesim.physics.state import State
from dronesim.render.model.assembly import blades_of

FASTEST_CAMERA = 100.0  # m/s. Anything faster is a cut or a respawn.
SAME_HIT_SECONDS = 0.05  # Within this, only a harder contact is heard.


def rotors_of(drone: Drone) -> Rotors:
    return Rotors(blades_of(drone).number, drone.propeller.radius, drone.steady_speed(1.0))


def source_of(key: Hashable, rotors: Rotors, state: State, *, carries_listener: bool = False) -> Source:
    return Source(key, rotors, state.rotor_speeds, state.position, state.velocity, carries_listener)


class FlightSound:
    """The motors, beeps and knocks of one flight."""

    def __init__(self, speaker: Speaker, flight: Flight) -> None:
        self._speaker, self._flight = speaker, flight
        self._rotors = rotors_of(flight.drone)
        self._armed, self._passed, self._laps = flight.state.armed, flight.timer.passed, len(flight.timer.laps)
        self._hit: Contact | None = None
        self._camera: Floats | None = None
        self._camera_velocity = np.zeros(3)

    def update(
        self,
        view: View,
        events: Iterable[object],
        seconds: float,
        others: Sequence[Source] = (),
        *,
        silent: bool = False,
    ) -> None:
        listener = self._listener(view, seconds)
        own = source_of(self, self._rotors, self._flight.state, carries_listener=view.hides_target)
        self._speaker.hear(SoundScene(listener, list(others) if silent else [own, *others]))
        self._announce()
        for event in events:
            if isinstance(event, Contact):
                self._strike(event, CENTRED if view.hides_target else ears(listener, np.array(event.position)))

    def _listener(self, view: View, seconds: float) -> Listener:
        if view.hides_target:
            self._camera_velocity = self._flight.state.velocity
        elif self._camera is not None and seconds > 0:
            velocity = (view.position - self._camera) / seconds
            if math.hypot(*velocity.tolist()) < FASTEST_CAMERA:
                self._camera_velocity = velocity
        self._camera = view.position.copy()
        airspeed = math.dist(self._camera_velocity.tolist(), self._flight.course.wind.velocity)
        return Listener(view.position, self._camera_velocity, view.axes[:, 1], airspeed)

    def _announce(self) -> None:
        armed, timer = self._flight.state.armed, self._flight.timer
        if armed != self._armed:
            self._speaker.play(Cue.ARMED if armed else Cue.DISARMED)
        if len(timer.laps) > self._laps:
            self._speaker.play(Cue.BEST_LAP if len(timer.laps) > 1 and timer.laps[-1] == timer.best else Cue.LAP)
        elif timer.passed > self._passed:
            self._speaker.play(Cue.GATE)
        self._armed, self._passed, self._laps = armed, timer.passed, len(timer.laps)

    def _strike(self, contact: Contact, gains: tuple[float, float]) -> None:
        last, gain = self._hit, impact_gain(contact.speed)
        if gain and not (last and 0 <= contact.time - last.time < SAME_HIT_SECONDS and contact.speed <= last.speed):
            self._hit = contact
            self._speaker.play(Cue.CRASH if contact.crash else Cue.BUMP, (gain * gains[0], gain * gains[1]))
