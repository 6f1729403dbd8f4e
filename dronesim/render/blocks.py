"""The contents of the uniform blocks that scene.glsl declares."""

import math

import numpy as np
from numpy.typing import NDArray

from dronesim.camera.view import View
from dronesim.course.convex import MATERIAL_CODES, Material
from dronesim.course.course import Course
from dronesim.course.maps import Light, Sky
from dronesim.maths import Floats
from dronesim.render.lens import Lens
from dronesim.render.materials import LOOKS

# Nothing is cut off at this distance, because depth is clamped: nearer things only lose their order.
NEAR, TIGHT_NEAR = 0.08, 0.02
SUN_STRENGTH, SKY_STRENGTH, BOUNCE = 1.05, 0.62, 0.4
DAYLIGHT = {Sky.DAY: 1.0, Sky.NIGHT: 0.3, Sky.INDOOR: 0.4}  # The share of its glow that cloth keeps.
WEAR = {Material.SPORTS_FLOOR: 0.1, Material.PAINT: 0.1, Material.CONCRETE: 0.55, Material.ASPHALT: 0.7}
SLAB = 5.0  # Metres between the joints of a concrete floor.


def srgb(color: str) -> Floats:
    return np.array([byte / 255 for byte in bytes.fromhex(color[1:])])


def sun_direction(light: Light) -> Floats:
    """The direction towards the sun."""
    azimuth, elevation = math.radians(light.sun_azimuth), math.radians(light.sun_elevation)
    level = math.cos(elevation)
    return np.array([level * math.cos(azimuth), level * math.sin(azimuth), math.sin(elevation)])


def camera_block(
    view: View, lens: Lens, time: float, near: float = NEAR, exposure: float = 1.0, *, mirroring: bool = False
) -> NDArray[np.float32]:
    across, upward = lens.tangents
    forward, left, up = view.axes.T
    block = np.zeros((9, 4), np.float32)
    # Columns of a projection with no far plane, of points given from the eye.
    block[:3, 0], block[:3, 1], block[:3, 2], block[:3, 3] = -left / across, up / upward, forward, forward
    block[3, 2] = -2 * near
    block[4:7, :3] = -left * across, up * upward, forward
    block[7] = (*view.position, time)
    block[8, :2] = exposure, mirroring
    return block


def world_block(course: Course, more_rows: Floats) -> NDArray[np.float32]:
    """The rows of the World block.

    Colours of light are linear, with a gamma of 2; the others are as displayed. Lamps and shadows add their rows.
    """
    light, ground, terrain = course.map.light, course.map.ground, course.terrain
    sun, (sky_light, bounce) = SUN_STRENGTH * srgb(light.sun) ** 2, _ambient(light, ground.color)
    water = -1e9 if ground.water_level is None else ground.water_level
    farmed = ground.farmland and (ground.material is Material.GRASS or course.map.derelict)
    level_light, (plan_centre, plan_scale) = sky_light + sun * sun_direction(light)[2] + 1e-6, _plan(course)
    rows = [
        (*sun_direction(light), DAYLIGHT[light.sky]),
        (*sun, list(Sky).index(light.sky)),
        (*sky_light, terrain.cell),
        (*bounce, plan_scale),
        (*srgb(light.zenith), light.clouds),
        (*srgb(light.horizon), light.visibility),
        (*srgb(ground.color), MATERIAL_CODES[ground.material]),
        (*srgb(ground.rough), 1 / LOOKS[ground.material].tile),
        (ground.mown[0] / 2, ground.mown[1] / 2, ground.hills, WEAR.get(ground.material, 1.0)),
        (*np.sqrt((sky_light + 1e-6) / level_light), farmed),
        (*srgb(ground.dirt), water),
        (*srgb(ground.rock), math.cos(math.radians(ground.rock_slope))),
        (ground.rock_height, ground.snow_height, SLAB * (ground.material is Material.CONCRETE), _skyline(course)),
        (*plan_centre, math.sqrt(level_light[0] / level_light[1]), 0),
        (*srgb(ground.water), course.map.derelict),
    ]
    return np.vstack([np.array(rows), more_rows]).astype(np.float32)


def _ambient(light: Light, ground: str) -> tuple[Floats, Floats]:
    """The ambient light from above and from below."""
    sky = SKY_STRENGTH * (0.3 * srgb(light.zenith) + 0.7 * srgb(light.horizon)) ** 2
    above = srgb(light.ambient) ** 2 if light.ambient else sky
    reflected = 0.45 * above + srgb(light.sun) ** 2 * (BOUNCE * srgb(ground) ** 2 + 0.08)
    return above, srgb(light.bounce) ** 2 if light.bounce else reflected


def _plan(course: Course) -> tuple[Floats, float]:
    """The middle of the painted ground, and the metres from there to half way out on it."""
    if course.map.light.sky is Sky.INDOOR:
        return np.zeros(2), 35.0
    stops = np.array([course.pad, *(opening.centre for opening in course.openings.values())])[:, :2]
    least = 60.0 if course.openings else 90.0
    scenery = min(0.4 * course.terrain.half_width, 250.0) if course.terrain.heights.any() else 0.0
    return (stops.min(axis=0) + stops.max(axis=0)) / 2, max(least, scenery, min(np.ptp(stops, axis=0).max() / 2, 400))


def _skyline(course: Course) -> float:
    """The sine of the land's height as seen from the middle of the map, taking the median of all the ways round."""
    terrain, turns = course.terrain, np.linspace(0, 2 * np.pi, 32, endpoint=False)[:, None]
    ranges = np.linspace(0.2, 1, 16) * terrain.half_width
    rises = (terrain.height(ranges * np.cos(turns), ranges * np.sin(turns)) - terrain.height(0, 0)) / ranges
    return math.sin(math.atan(max(float(np.median(rises.max(axis=1))), 0.0)))
