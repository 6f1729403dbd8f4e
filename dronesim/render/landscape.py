"""The ground, its grass and water, the hills on the skyline and the sky."""

import moderngl
import numpy as np

from dronesim.camera.view import View
from dronesim.course.convex import MATERIAL_CODES, Material, Pieces, Shape
from dronesim.course.course import Course
from dronesim.course.maps import Sky
from dronesim.maths import Floats
from dronesim.render.blocks import srgb
from dronesim.render.device import Device, Unit
from dronesim.render.lens import Lens
from dronesim.render.meshes import grid_triangles, unit
from dronesim.render.noise import noise
from dronesim.render.quality import Preset
from dronesim.render.relief import ReliefMesh

GL_CLIP_DISTANCE0 = 0x3000
HILLS_FROM, HILLS_TO = 3300.0, 4200.0
BLADES_PER_SQUARE_METRE = 330
DISC_RADII = (0, 3, 20, 80, 200, 450, 900, 1800, 4000, 12_000, 90_000.0)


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
        defines = defines | {material.name: MATERIAL_CODES[material] for material in (Material.GRASS, Material.ROCK)}
        # Mesa has no affordable anisotropic filter, so a sharper mipmap stands in for one.
        defines["SHARPEN"] = -1.2 if device.is_software else 0.0
        self._disc = device.buffer(_disc()), "2f", "offset"
        self._ground = device.mesh(device.program("ground", defines), self._disc)
        self._relief_programs = [
            device.program("ground", defines | {"RELIEF": 1}),
            device.program("ground", defines | {"RELIEF": 1} | ({} if preset.fine_shading else {"FAR": 1})),
            device.program("relief_depth"),
        ]
        self._water_program = device.program("water", defines)
        self._grass, self._grass_reach = None, (blades / BLADES_PER_SQUARE_METRE) ** 0.5 / 2
        if blades:
            grass = device.program("grass", {"REACH": self._grass_reach})
            self._grass = device.mesh(grass, (device.buffer(_blades(blades)), "2f 3f", "root", "reach"))
        self._hills = device.mesh(device.program("hills"), (device.buffer(_hills()), "3f 3f 1f", "at", "slope", "wood"))
        self._sky = device.screen_pass("sky")
        self._device, self._preset = device, preset
        self._paintings = {
            Unit.GROUND: _Painting(device, device.screen_pass("paint_ground", defines), preset.backdrop_size),
            Unit.SKY: _Painting(device, device.screen_pass("paint_sky"), preset.backdrop_size),
        }

    def set_course(self, device: Device, course: Course) -> None:
        """Prepare to draw a course. `device` owns what is made for it."""
        self._course, heights = course, course.terrain.heights
        self.relief = ReliefMesh(device, course.terrain, self._relief_programs) if heights.any() else None
        texels = heights.T.astype(np.float32).tobytes()
        self._heights = device.own(device.context.texture(heights.shape, 1, texels, dtype="f4"))
        self._water, sheets = None, _sheets(course)
        if len(sheets):
            rows = device.buffer(sheets), "3f 2f 2f 3f/i", "centre", "heading", "extent", "paint"
            self._water = device.mesh(self._water_program, self._disc, rows)
            self._water.instances = len(sheets)

    def paint(self) -> None:
        """Paint the ground and sky of the map whose World block and shadows are bound. A frame only looks them up."""
        self._heights.use(Unit.HEIGHTS)
        for painting in self._paintings.values():
            painting.paint()
        self._device.add_mipmaps(self._paintings[Unit.GROUND].texture, self._preset.anisotropy)

    def draw(self, view: View, lens: Lens) -> None:
        """Draw the landscape, after whatever stands on the ground, so that no hidden pixel is shaded."""
        scenery, context = self._course.map, self._context
        for slot, painting in self._paintings.items():
            painting.texture.use(slot)
        context.enable_only(moderngl.DEPTH_TEST)
        if self._grass and scenery.ground.material == Material.GRASS and self._height(view) < self._grass_reach:
            self._heights.use(Unit.HEIGHTS)
            self._grass.render()
        context.polygon_offset = 0.5, 4.0  # Paving a few millimetres thick must win at any distance.
        if self.relief:
            context.enable(moderngl.CULL_FACE)
            context.enable_direct(GL_CLIP_DISTANCE0)
            self.relief.draw(view, lens, self._preset.detail)
            context.disable_direct(GL_CLIP_DISTANCE0)
            context.disable(moderngl.CULL_FACE)
        else:
            self._ground.render()
        context.polygon_offset = 0.0, 0.0
        if self._water:
            self._water.render()
        if scenery.ground.hills and scenery.light.sky is not Sky.INDOOR:
            self._hills.render()
        self._sky.render()

    def _height(self, view: View) -> float:
        x, y, z = view.position
        return float(z - self._course.terrain.height(x, y) if self.relief else z)


def is_sheet(pieces: Pieces) -> Pieces:
    """Which are level boxes of water too wide for their sides to matter. Only their tops are drawn."""
    watery = (pieces["material"] == MATERIAL_CODES[Material.WATER]) & (pieces["shape"] == Shape.BOX)
    return np.asarray(watery & (pieces["axes"][:, 2, 2] > 0.9999) & (pieces["half"][:, :2].min(axis=1) > 1))


def _sheets(course: Course) -> Floats:
    """The sheets of water: the middle of each, the way its x runs, half its length and width, and its colour."""
    boxes, ground = course.pieces[is_sheet(course.pieces)], course.map.ground
    tops = boxes["position"] + boxes["half"] * (0, 0, 1)
    rows = np.hstack([tops, boxes["axes"][:, :2, 0], boxes["half"][:, :2], boxes["color"]])
    if ground.water_level is None:
        return rows
    return np.vstack([rows, (0, 0, ground.water_level, 1, 0, DISC_RADII[-1], DISC_RADII[-1], *srgb(ground.water))])


def _polar(radii: Floats, sides: int) -> Floats:
    angles = np.linspace(0, 2 * np.pi, sides + 1)
    return np.asarray(radii[:, None, None] * np.stack([np.cos(angles), np.sin(angles)], axis=1))


def _disc() -> Floats:
    """A disc of ground.

    Rings that widen outward: one huge triangle would lose the precision that a lens in the grass needs.
    """
    return grid_triangles(_polar(np.array(DISC_RADII), 12))


def _hills(sides: int = 128, rings: int = 10) -> Floats:
    """The hills' corners: position with a height of 0..1, the normal at a height of 300 m, and how wooded it is."""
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
