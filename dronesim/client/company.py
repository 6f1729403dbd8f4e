"""Rivals and the racing line, as a flight's screen shows them."""

import numpy as np

from dronesim.camera.view import View
from dronesim.client.shell.canvas import RIGHT, Canvas
from dronesim.client.companion import FlightOverlay
from dronesim.client.osd import clock_text
from dronesim.client.sound.acoustics import Source
from dronesim.client.sound.flight import rotors_of, source_of
from dronesim.client.shell.theme import BAD, GOOD, MUTED, PANEL, WHITE, faded
from dronesim.client.shell.drawing import draw_name_tags
from dronesim.game.flight import Flight
from dronesim.game.rivals import Rivalry, Rivals
from dronesim.physics.events import Event
from dronesim.render.frame import DroneSighting
from dronesim.render.renderer import Renderer

LINE_DOTS = 22
BRAKING = 0.985  # A dot is red where the next is planned slower than this share of its speed.


class Company(FlightOverlay):
    def __init__(self, flight: Flight, entrants: Rivalry) -> None:
        self.rivals = Rivals(flight, entrants)
        self._flight, self._line, self._rotors = flight, entrants.line, rotors_of(entrants.drone)
        if self._line:
            aims = np.array([opening.aim for opening in flight.course.route])
            self._gate_dots = np.linalg.norm(self._line[0][None] - aims[:, None], axis=2).argmin(axis=1)

    @property
    def _flying(self) -> dict[str, Flight]:
        """On the pad they would all stand inside the pilot's own drone."""
        return {name: rival for name, rival in self.rivals.flights.items() if rival.state.tick}

    def update(self, seconds: float, events: list[Event]) -> None:
        self.rivals.advance(seconds)

    def restart(self) -> None:
        self.rivals.restart()

    def close(self) -> None:
        self.rivals.close()

    def sightings(self) -> list[DroneSighting]:
        return [DroneSighting(rival.drone, rival.pose, rival.state.rotor_speeds) for rival in self._flying.values()]

    def sounds(self) -> list[Source]:
        return [source_of(rival, self._rotors, rival.state) for rival in self._flying.values()]

    def draw(self, canvas: Canvas, renderer: Renderer, view: View) -> None:
        self._draw_line(canvas, renderer, view)
        places = ((name, rival.pose.position) for name, rival in self._flying.items())
        draw_name_tags(canvas, ((name, *renderer.project(view, canvas.pixels, at)) for name, at in places))
        if self.rivals.flights:
            self._draw_standings(canvas)

    def _draw_line(self, canvas: Canvas, renderer: Renderer, view: View) -> None:
        """From the nearest point of the stretch that leads to the next gate."""
        if not self._line:
            return
        (points, speeds), gate = self._line, self._flight.timer.next_index
        first = self._gate_dots[gate - 1] if gate or self._flight.course.track.circuit else 0
        stretch = (first + np.arange((self._gate_dots[gate] - first - 1) % len(points) + 2)) % len(points)
        nearest = stretch[np.linalg.norm(points[stretch] - self._flight.state.position, axis=1).argmin()]
        for step in range(1, LINE_DOTS):
            dot = (nearest + 3 * step) % len(points)
            x, y, in_front = renderer.project(view, canvas.pixels, points[dot])
            if in_front:
                colour = BAD if speeds[(dot + 3) % len(points)] < BRAKING * speeds[dot] else GOOD
                size = min(2 + 10 / (float(np.linalg.norm(points[dot] - view.position)) + 0.5), 7)
                canvas.disc((x / canvas.scale, y / canvas.scale), size, faded(colour, 1.1 - step / LINE_DOTS))

    def _draw_standings(self, canvas: Canvas) -> None:
        """By best lap."""
        timers = [("You", self._flight.timer), *((name, rival.timer) for name, rival in self.rivals.flights.items())]
        top = canvas.height / 2 - 12 * len(timers)
        canvas.box((20, top - 8), (176, 24 * len(timers) + 16), PANEL, 8)
        for row, (name, timer) in enumerate(sorted(timers, key=lambda entry: entry[1].best or np.inf)):
            colour, y = WHITE if timer is self._flight.timer else MUTED, top + 12 + 24 * row
            canvas.text((34, y), canvas.shortened(name, 80, 16), 16, colour)
            canvas.text((182, y), clock_text(timer.best) if timer.best else "–", 16, colour, align=RIGHT)
