"""A race's AI opponents, as a flight's screen shows them."""

import math
from collections.abc import Callable

from dronesim.camera.view import View
from dronesim.client.shell.canvas import CENTRE, Canvas
from dronesim.client.companion import FlightOverlay
from dronesim.client.sound.acoustics import Source
from dronesim.client.sound.flight import rotors_of, source_of
from dronesim.client.shell.theme import rgb
from dronesim.game.race import Race
from dronesim.garage.drone import Drone
from dronesim.physics.hull import hull_radius
from dronesim.render.frame import DroneSighting
from dronesim.render.renderer import Renderer

TAG_SIZE = (64, 18)  # A name that would lie on a nearer pilot's is left out.


class Runners(FlightOverlay):
    def __init__(self, race: Callable[[], Race], drone: Drone) -> None:
        self._race, self._rotors = race, rotors_of(drone)
        self._overlap = 2 * hull_radius(drone)  # They cannot be hit, and one that passes through would blind the pilot.

    def sightings(self) -> list[DroneSighting]:
        race, sightings = self._race(), []
        for flight in (runner.flight for runner in race.flying):
            inside = math.dist(flight.state.position, race.flight.state.position) < self._overlap
            sightings.append(DroneSighting(flight.drone, flight.pose, flight.state.rotor_speeds, hidden=inside))
        return sightings

    def sounds(self) -> list[Source]:
        return [source_of(runner.flight, self._rotors, runner.flight.state) for runner in self._race().flying]

    def draw(self, canvas: Canvas, renderer: Renderer, view: View) -> None:
        places = {runner.opponent: runner.flight.pose.position for runner in self._race().flying}
        tagged: list[tuple[float, float]] = []
        for opponent in sorted(places, key=lambda who: float(((places[who] - view.position) ** 2).sum())):
            x, y, in_front = renderer.project(view, canvas.pixels, places[opponent])
            if not in_front:
                continue
            x, y, colour = x / canvas.scale, y / canvas.scale - 14, rgb(opponent.colour)
            canvas.polygon([(x - 5, y - 6), (x + 5, y - 6), (x, y)], colour)
            if all(abs(x - other[0]) > TAG_SIZE[0] or abs(y - other[1]) > TAG_SIZE[1] for other in tagged):
                tagged.append((x, y))
                canvas.text((x, y - 17), opponent.name, 16, colour, align=CENTRE, outlined=True)
