"""The contents of the uniform blocks that scene.glsl declares."""

import math

import numpy as np
from numpy.typing import NDArray

from dronesim.camera.view import Floats, View
from dronesim.course.maps import Light, Map
from dronesim.course.pieces import MATERIAL_CODES
from dronesim.render.lens import Lens
from dronesim.render.materials import LOOKS

# Nothing is cut off at this distance, because depth is clamped: nearer things only lose their order.
NEAR = 0.08
SUN_STRENGTH, SKY_STRENGTH, BOUNCE = 1.05, 0.62, 0.4


def srgb(color: str) -> Floats:
    return np.array([byte / 255 for byte in bytes.fromhex(color[1:])])


def sun_direction(light: Light) -> Floats:
    """Towards the sun."""
    azimuth, elevation = math.radians(light.sun_azimuth), math.radians(light.sun_elevation)
    level = math.cos(elevation)
    return np.array([level * math.cos(azimuth), level * math.sin(azimuth), math.sin(elevation)])


def camera_block(view: View, lens: Lens, time: float) -> NDArray[np.float32]:
    across, upward = lens.tangents
    forward, left, up = view.axes.T
    block = np.zeros((8, 4), np.float32)
    # Columns of a projection with no far plane, of points given from the eye.
    block[:3, 0], block[:3, 1], block[:3, 2], block[:3, 3] = -left / across, up / upward, forward, forward
    block[3, 2] = -2 * NEAR
    block[4:7, :3] = -left * across, up * upward, forward
    block[7] = (*view.position, time)
    return block


def world_block(scenery: Map, shadow_rows: Floats) -> NDArray[np.float32]:
    """Colours of light are linear, with a gamma of 2; those of the sky are as displayed."""
    light, ground = scenery.light, scenery.ground
    zenith, horizon, sun = srgb(light.zenith), srgb(light.horizon), srgb(light.sun) ** 2
    sky_light = SKY_STRENGTH * (0.3 * zenith + 0.7 * horizon) ** 2
    rows = [
        (*sun_direction(light), 0),
        (*SUN_STRENGTH * sun, 0),
        (*sky_light, 0),
        (*(0.45 * sky_light + BOUNCE * sun * srgb(ground.color) ** 2 + 0.08 * sun), 0),
        (*zenith, light.clouds),
        (*horizon, light.visibility),
        (*srgb(ground.color), MATERIAL_CODES[ground.material]),
        (*srgb(ground.rough), 1 / LOOKS[ground.material].tile),
        (ground.mown[0] / 2, ground.mown[1] / 2, ground.hills, 0),
        (*np.sqrt(sky_light / (sky_light + SUN_STRENGTH * sun * sun_direction(light)[2] + 1e-6)), 0),
    ]
    return np.vstack([np.array(rows), shadow_rows]).astype(np.float32)
