"""The others in a heat: their drones, motors and names, and the bumps between them."""

import math
from collections.abc import Callable, Iterable
from itertools import cycle
from typing import Protocol

import numpy as np

from dronesim.camera.view import View
from dronesim.client.shell.canvas import CENTRE, Canvas, Point
from dronesim.client.companion import FlightOverlay
from dronesim.client.sound.acoustics import CENTRED, Listener, Source, ears
from dronesim.client.sound.cues import Cue, impact_gain
from dronesim.client.sound.flight import rotors_of, source_of
from dronesim.client.sound.speaker import Speaker
from dronesim.client.shell.theme import Colour, rgb
from dronesim.game.race_pilots import LIVERIES
from dronesim.net.client.heat import ClientHeat
from dronesim.net.client.remote import RemoteDrone
from dronesim.net.messages import Bumped, GridSlot
from dronesim.physics.events import Event
from dronesim.physics.hull import hull_radius
from dronesim.render.frame import DroneSighting
from dronesim.render.renderer import Renderer

TAG_SIZE, TAG_HEIGHT = 16, 18
CRASH_SPEED = 8.0  # m/s. A guess at where a knock starts to sound like a crash.


class Onlooker(Protocol):
    view: View
    watched: RemoteDrone | None


def colours_of(entrants: Iterable[GridSlot]) -> dict[str, Colour]:
    """The same on every screen. AI pilots come first, since they are painted in these colours in this order."""
    ordered = sorted(entrants, key=lambda each: each.member is not None)
    return {each.name: rgb(paint) for each, paint in zip(ordered, cycle(LIVERIES.values()))}


class Peers(FlightOverlay):
    def __init__(self, heat: ClientHeat, screen: Onlooker, speaker: Speaker, jolt: Callable[[float], object]) -> None:
        """`jolt` is given the speed of a bump to the drone that the picture follows."""
        self.colours = colours_of(heat.briefing.entrants)
        self.tags: dict[int, Point] = {}  # By slot, the point just above each name that was last drawn.
        self._heat, self._screen, self._speaker, self._jolt = heat, screen, speaker, jolt
        self._rotors = {slot: rotors_of(other.drone) for slot, other in heat.others.items()}
        self._radii = {slot: hull_radius(other.drone) for slot, other in heat.others.items()}

    @property
    def visible(self) -> list[RemoteDrone]:
        return [other for other in self._heat.others.values() if other.visible]

    def update(self, seconds: float, events: list[Event]) -> None:
        while self._heat.bumps:
            self._feel(self._heat.bumps.popleft())

    def sightings(self) -> list[DroneSighting]:
        return [
            DroneSighting(other.drone, other.pose, other.state.rotor_speeds, hidden=self._holds_camera(other))
            for other in self.visible
        ]

    def sounds(self) -> list[Source]:
        return [
            source_of(other, self._rotors[other.slot], other.state, carries_listener=self._is_ridden(other))
            for other in self.visible
        ]

    def draw(self, canvas: Canvas, renderer: Renderer, view: View) -> None:
        """A name that would lie on a nearer pilot's is left out."""
        self.tags, taken = {}, list[tuple[float, float, float]]()
        for other in sorted(self.visible, key=lambda each: math.dist(each.pose.position, view.position)):
            above = other.pose.position + 0.5 * self._radii[other.slot] * view.axes[:, 2]
            x, y, in_front = renderer.project(view, canvas.pixels, above)
            if not in_front or self._holds_camera(other):
                continue
            x, y, colour = x / canvas.scale, y / canvas.scale - 12, self.colours[other.name]
            canvas.polygon([(x - 5, y - 6), (x + 5, y - 6), (x, y)], colour)
            half = canvas.measure(other.name, TAG_SIZE) / 2 + 3
            if all(abs(x - at) > half + reach or abs(y - height) > TAG_HEIGHT for at, height, reach in taken):
                taken.append((x, y, half))
                canvas.text((x, y - 17), other.name, TAG_SIZE, colour, align=CENTRE, outlined=True)
                self.tags[other.slot] = x, y - 17 - TAG_HEIGHT / 2

    def _is_ridden(self, other: RemoteDrone) -> bool:
        return other is self._screen.watched and self._screen.view.hides_target

    def _holds_camera(self, other: RemoteDrone) -> bool:
        """One that passes through the camera would blind the pilot."""
        near = math.dist(other.pose.position, self._screen.view.position) < 1.3 * self._radii[other.slot]
        return near or self._is_ridden(other)

    def _feel(self, bump: Bumped) -> None:
        view, watched = self._screen.view, self._screen.watched
        if not (gain := impact_gain(bump.speed)):
            return
        if involved := (watched.slot if watched else self._heat.slot) in bump.slots:
            self._jolt(bump.speed)
        listener = Listener(view.position, np.zeros(3), view.axes[:, 1], 0.0)
        left, right = CENTRED if involved else ears(listener, np.array(bump.position))
        self._speaker.play(Cue.CRASH if bump.speed > CRASH_SPEED else Cue.BUMP, (gain * left, gain * right))
