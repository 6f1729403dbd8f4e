"""The ground, its grass, the hills on the skyline and the sky. Each mesh travels with the camera."""

import moderngl
import numpy as np

from dronesim.camera.view import Floats, View
from dronesim.course.maps import Ground
from dronesim.course.pieces import Material
from dronesim.render.device import Device, Unit
from dronesim.render.meshes import grid_triangles, unit
from dronesim.render.noise import noise
from dronesim.render.quality import Preset

HILLS_FROM, HILLS_TO = 3300.0, 4200.0
BLADES_PER_SQUARE_METRE = 330


class _Painting:
    def __init__(self, device: Device, brush: moderngl.VertexArray, size: int) -> None:
        self.texture = device.own(device.context.texture((size, size), 4))
        self._target, self._brush = device.own(device.context.framebuffer([self.texture])), brush

    def paint(self) -> None:
        self._target.use()
        self._brush.render()


class Landscape:
    def __init__(self, device: Device, defines: dict[str, object], preset: Preset) -> None:
        self._context, blades = device.context, preset.grass_blades
        self._grass_reach = (blades / BLADES_PER_SQUARE_METRE) ** 0.5 / 2
        # Mesa has no affordable anisotropic filter, so a sharper mipmap stands in for one.
        ground = device.program("ground", defines | {"SHARPEN": -1.2 if device.is_software else 0.0})
        self._ground = device.mesh(ground, (device.buffer(_disc()), "2f", "offset"))
        self._grass = None
        if blades:
            grass = device.program("grass", {"REACH": self._grass_reach})
            self._grass = device.mesh(grass, (device.buffer(_blades(blades)), "2f 3f", "root", "reach"))
        self._hills = device.mesh(device.program("hills"), (device.buffer(_hills()), "3f 3f 1f", "at", "slope", "wood"))
        self._sky = device.screen_pass("sky")
        self._device, self._anisotropy = device, preset.anisotropy
        self._paintings = {
            Unit.GROUND: _Painting(device, device.screen_pass("paint_ground", defines), preset.backdrop_size),
            Unit.SKY: _Painting(device, device.screen_pass("paint_sky"), preset.backdrop_size),
        }

    def paint(self) -> None:
        """The ground and sky of the map whose World block and shadows are bound. A frame only looks them up."""
        for painting in self._paintings.values():
            painting.paint()
        self._device.add_mipmaps(self._paintings[Unit.GROUND].texture, self._anisotropy)

    def draw(self, view: View, ground: Ground) -> None:
        """After whatever stands on the ground, so that no hidden pixel is shaded."""
        for slot, painting in self._paintings.items():
            painting.texture.use(slot)
        if self._grass and ground.material == Material.GRASS and view.position[2] < self._grass_reach:
            self._grass.render()
        if ground.hills:
            self._hills.render()
        self._context.polygon_offset = 0.5, 4.0  # Paving a few millimetres thick must win at any distance.
        self._ground.render()
        self._context.polygon_offset = 0.0, 0.0
        self._sky.render()


def _polar(radii: Floats, sides: int) -> Floats:
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    return np.asarray(radii[:, None, None] * np.stack([np.cos(angles), np.sin(angles)], axis=1))


def _disc() -> Floats:
    """Rings that widen outward: one huge triangle would lose the precision that a lens in the grass needs."""
    return grid_triangles(_polar(np.array([0, 3, 20, 80, 200, 450, 900, 1800, 4000, 12_000, 90_000.0]), 12))


def _hills(sides: int = 128, rings: int = 10) -> Floats:
    """Position with a height of 0..1, the normal at a height of 300 m, and how wooded it is."""
    flat = _polar(np.geomspace(HILLS_FROM, HILLS_TO, rings), sides)
    around = np.arange(sides + 1) % sides
    relief, woods = (
        noise(sides, seed, 2, 40, falloff)[: 4 * rings : 4, around] for seed, falloff in ((5, 1.5), (6, 1))
    )
    rise = np.linspace(0, 1, rings)[:, None] ** 1.15
    height = rise * np.clip(0.72 + 0.27 * relief, 0.1, None)
    points = np.dstack([flat, 300 * height])
    slopes = unit(np.cross(np.gradient(points, axis=0), np.gradient(points, axis=1)))
    slopes[:, -1] = slopes[:, 0]
    return grid_triangles(np.dstack([flat, height, slopes, woods]))


def _blades(count: int, tuft: int = 5) -> Floats:
    """For each corner: its tuft's place in the patch, 0..1, and its offset from there in metres."""
    random = np.random.default_rng(0)
    roots = np.repeat(random.random((count // tuft, 1, 2)), tuft, axis=0)
    turn, tall = random.uniform(0, 2 * np.pi, len(roots)), random.uniform(0.03, 0.075, (len(roots), 1))
    out = np.stack([np.cos(turn), np.sin(turn), 0 * turn], axis=1)
    side, foot = 0.005 * np.cross(out, (0, 0, 1)), 0.012 * out
    tip = foot + tall * (random.uniform(0.1, 0.8, tall.shape) * out + (0, 0, 1))
    corners = np.stack([foot - side, foot + side, tip], axis=1)
    return np.concatenate([np.repeat(roots, 3, axis=1), corners], axis=2)
