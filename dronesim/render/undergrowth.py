"""What grows on grass near the eye: single blades, and tufts, flowers and ferns. It is too soft to be solid."""

import moderngl
import numpy as np

from dronesim.maths import Floats
from dronesim.render.device import Device
from dronesim.render.leaf_atlas import COLUMNS, ROWS, Sprite
from dronesim.render.meshes import SQUARE
from dronesim.render.painter import cutting_out
from dronesim.render.quality import Preset

BLADES_PER_SQUARE_METRE = 330
TALLEST_WEED = 0.36  # Metres.


class Undergrowth:
    def __init__(self, device: Device, defines: dict[str, object], preset: Preset) -> None:
        self._context, blades = device.context, preset.grass_blades
        self._grass_reach, self._weeds_reach = (blades / BLADES_PER_SQUARE_METRE) ** 0.5 / 2, preset.weeds_reach
        grass = device.program("grass", {"REACH": self._grass_reach})
        self._grass = device.mesh(grass, (device.buffer(_blades(blades)), "2f 3f", "root", "reach"))
        numbers = {sprite.name: sprite for sprite in (Sprite.TUFT, Sprite.FLOWERS, Sprite.SEED_HEADS, Sprite.FERN)}
        sizes = {"COLUMNS": COLUMNS, "ROWS": ROWS, "REACH": preset.weeds_reach, "TALLEST": TALLEST_WEED}
        program = device.program("weeds", defines | {name: float(n) for name, n in (numbers | sizes).items()})
        self._weeds = device.indexed_mesh(program, _weeds(preset.weeds), "2f 2f 2f", "root", "lot", "corner")

    def draw(self, height: float) -> None:
        """Draw it for an eye that high above the ground."""
        if height < self._grass_reach:
            self._grass.render()
        if height < self._weeds_reach:
            with cutting_out(self._context):
                self._weeds.render()
            self._context.disable(moderngl.CULL_FACE)


def _weeds(count: int) -> Floats:
    """For each corner of a card: its place in the patch and two random numbers, all 0..1, and which corner it is."""
    plants = np.random.default_rng(0).random((count, 1, 4))
    return np.concatenate([np.repeat(plants, len(SQUARE), axis=1), np.tile(SQUARE, (count, 1, 1))], axis=2)


def _blades(count: int, tuft: int = 5) -> Floats:
    """The grass blades of one patch.

    For each corner: its tuft's place in the patch, 0..1, and its offset from there in metres.
    """
    random = np.random.default_rng(0)
    roots = np.repeat(random.random((count // tuft, 1, 2)), tuft, axis=0)
    turn, tall = random.uniform(0, 2 * np.pi, len(roots)), random.uniform(0.03, 0.075, (len(roots), 1))
    out = np.stack([np.cos(turn), np.sin(turn), 0 * turn], axis=1)
    side, foot = 0.005 * np.cross(out, (0, 0, 1)), 0.012 * out
    tip = foot + tall * (random.uniform(0.1, 0.8, tall.shape) * out + (0, 0, 1))
    corners = np.stack([foot - side, foot + side, tip], axis=1)
    return np.concatenate([np.repeat(roots, 3, axis=1), corners], axis=2)
