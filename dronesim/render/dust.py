"""What drones throw into the air: dust and grass under the rotors, and debris from a crash. No window needed.

A particle is written once, at birth, and its shader works out where it has got to. None of it touches the flight.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from dronesim.camera.ground import height_at
from dronesim.camera.view import span_of
from dronesim.course.convex import Material
from dronesim.course.course import Course
from dronesim.garage.drone import Drone
from dronesim.maths import Floats
from dronesim.physics.events import Contact
from dronesim.physics.state import State
from dronesim.render.blocks import srgb
from dronesim.render.model.assembly import blades_of

MOST_PARTICLES = 512  # The oldest make way.
PARTICLE = np.dtype(
    [
        ("origin", "f4", (3,)),
        ("born", "f4"),
        ("velocity", "f4", (3,)),
        ("life", "f4"),
        ("color", "f4", (3,)),
        ("size", "f4"),
        ("floor", "f4"),  # The height that it comes to rest at.
        ("drag", "f4"),  # Per second.
        ("opacity", "f4"),  # Under 1 it is a puff, which floats and spreads; at 1 a chip, which falls and tumbles.
        ("luck", "f4"),
    ]
)
# All by eye.
WASH_SPANS = 3.0  # The height from which rotors at a hover stir the ground.
STIR_INTERVAL, MOST_A_STIR = 0.04, 6
MOST_DEBRIS, SOFTEST_HIT = 36, 1.5  # m/s.
CARBON, DUST, SPRAY, STRAW = (0.1, 0.1, 0.11), srgb("#cbbd9c"), srgb("#e4f0f4"), srgb("#c9d070")
SMOKE = (0.2, 0.2, 0.22)
LOOSE_GROUND = (Material.GRASS, Material.GRAVEL, Material.DIRT)


class Dust:
    def __init__(self, course: Course, seed: int = 0) -> None:
        self.particles = np.zeros(MOST_PARTICLES, PARTICLE)
        self.clock = 0.0
        self.born = 0  # Ever.
        self._terrain, self._ground = course.terrain, course.map.ground
        self._random = np.random.default_rng(seed)
        self._soil = 0.7 * DUST + 0.3 * srgb(self._ground.color)
        self._clipping = 0.5 * (STRAW + srgb(self._ground.color))
        self._last_death = self._since_stir = 0.0
        self._stirs = False

    @property
    def in_the_air(self) -> bool:
        return self.clock < self._last_death

    def advance(self, seconds: float) -> None:
        """Move the particles, once a frame, before `stir` and `strike`."""
        if self.in_the_air:
            self.clock += seconds
        elif self.clock:
            self.particles["life"] = 0
            self.clock = self._last_death = 0.0  # Starting again keeps times small enough for the shader's floats.
        self._since_stir += seconds
        self._stirs = self._since_stir >= STIR_INTERVAL
        self._since_stir %= STIR_INTERVAL

    def stir(self, drone: Drone, state: State) -> None:
        """Raise dust under the rotors, once a frame for each drone."""
        if not self._stirs:
            return
        (x, y, z), span = state.position.tolist(), span_of(drone)
        floor, wet = self._surface(x, y)
        wash = min(sum(state.rotor_speeds.tolist()) / (4 * drone.hover_speed), 2.0) * max(state.axes[2, 2], 0.0)
        strength = min(wash - (z - floor) / (WASH_SPANS * span) - 0.25, 1.0)
        if strength <= 0 or z < floor:
            return
        loose = wet or self._ground.material in LOOSE_GROUND
        count, spot, carried = math.ceil(MOST_A_STIR * strength), (x, y, floor), state.velocity * (0.25, 0.25, 0)
        outward = 11 * span * (0.5 + strength)
        puffs = self._throw(math.ceil(count / 2), spot, span, carried, (outward, 0.2 * outward), floor, 1.1)
        self._dress(puffs, SPRAY if wet else self._soil, 0.45 * span, 3.0, (0.42 if loose else 0.1) * strength)
        if self._ground.material is Material.GRASS and not wet:
            blades = self._throw(count, spot, span, carried, (outward, 0.9 * outward), floor, 1.0)
            self._dress(blades, self._clipping, 0.045 * span, 3.5, 1.0)

    def strike(self, drone: Drone, contact: Contact) -> None:
        if contact.speed < SOFTEST_HIT:
            return
        span, force, still = span_of(drone), min(contact.speed / 20, 1.0), np.zeros(3)
        (floor, _), spot = self._surface(*contact.position[:2]), contact.position
        speed = (1.5 + 5 * force) * math.sqrt(span / 0.35)
        puffs = self._throw(math.ceil(4 + 10 * force), spot, 0.3 * span, still, (0.6 * speed, 0.5 * speed), floor, 1.3)
        self._dress(puffs, self._soil, 0.55 * span, 4.0, 0.3 + 0.35 * force)
        if contact.crash:
            colors = np.array([CARBON, CARBON, *map(srgb, blades_of(drone).colors)])
            count = math.ceil(MOST_DEBRIS * (0.3 + 0.7 * force))
            chips = self._throw(count, spot, 0.2 * span, still, (0.7 * speed, speed), floor, 3.5)
            self._dress(chips, colors[np.arange(count) % len(colors)], 0.06 * span, 1.2, 1.0)

    def smoke(self, spot: Floats, span: float, count: int = 1) -> None:
        """Emit smoke from a drone that was shot. A single puff is a trail, and comes only as often as `stir` does."""
        if count > 1 or self._stirs:
            speed = span * math.sqrt(count)
            puffs = self._throw(count, spot, 0.3 * span, np.zeros(3), (2 * speed, speed), spot[2] - 9 * span, 1.8)
            self._dress(puffs, SMOKE, 0.6 * span * count**0.1, 3.0, 0.5)

    def _surface(self, x: float, y: float) -> tuple[float, bool]:
        """The height of the surface below, and whether it is water."""
        land, water = height_at(self._terrain, float(x), float(y)), self._ground.water_level
        return (water, True) if water is not None and water > land else (land, False)

    def _throw(
        self,
        count: int,
        spot: ArrayLike,
        spread: float,
        carried: Floats,
        speeds: tuple[float, float],
        floor: float,
        life: float,
    ) -> np.ndarray:
        """New particles all round a spot, at up to `speeds` outwards and upwards."""
        new, luck = np.empty(count, PARTICLE), self._random.uniform(0.3, 1.0, (5, count))
        angles = luck[0] * (math.tau / 0.7)
        ways = np.array([np.cos(angles) * luck[1], np.sin(angles) * luck[1], luck[2]]).T
        new["origin"] = ways * (spread, spread, 0.1 * spread) + spot
        new["velocity"] = ways * (speeds[0], *speeds) + carried
        new["born"], new["life"], new["floor"], new["luck"] = self.clock, life * (0.4 + 0.6 * luck[3]), floor, luck[4]
        self._last_death = max(self._last_death, self.clock + life)
        return new

    def _dress(self, new: np.ndarray, color: ArrayLike, size: float, drag: float, opacity: float) -> None:
        """Give them their look, and let them go."""
        new["color"], new["size"], new["drag"], new["opacity"] = color, size, drag, opacity
        self.particles[np.arange(self.born, self.born + len(new)) % MOST_PARTICLES] = new
        self.born += len(new)
