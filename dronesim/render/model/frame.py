"""The frame: carbon plates and standoffs, or a whoop's moulding and canopy."""

import math
from collections.abc import Iterator

import numpy as np

from dronesim.garage.layout import Layout, Lump, Role
from dronesim.garage.parts import FramePart, Guard, PartSide
from dronesim.render.model.mesh import CARBON, DARK, GLOSSY, GLOW, MATT, METAL, SATIN, STEEL, WOVEN, Surface
from dronesim.render.model.shapes import block, drum, lathe, loft, placed, plate, wire

MOULDING = "#d9dee6"


def is_whoop(part: FramePart) -> bool:
    return part.guard is Guard.DUCTED and part.battery_side is PartSide.BOTTOM


def frame(part: FramePart, layout: Layout, trim: str, lights: str) -> Iterator[Surface]:
    body, arms, motors = layout.of(Role.BODY)[0], layout.of(Role.ARM), layout.of(Role.MOTOR)
    whoop, deck = is_whoop(part), np.array(body.centre) - (0, 0, body.size[2] / 2)
    for arm, motor in zip(arms, motors, strict=True):
        for surface in _arm(arm, motor.size[0] / 2, trim, lights, whoop):
            yield surface._replace(grid=placed(surface.grid, deck, yaw=arm.yaw))
    for duct, arm, motor in zip(layout.of(Role.DUCT), arms, motors, strict=False):
        for surface in _duct(duct, motor.size[0] / 2, deck[2] - duct.centre[2] - arm.size[2] / 2, trim, whoop):
            yield surface._replace(grid=placed(surface.grid, duct.centre, yaw=arm.yaw))
    thick, eye = arms[0].size[2], layout.of(Role.CAMERA)[0].size[0]
    for surface in _canopy(body, thick, eye, trim) if whoop else _cage(body, thick, eye, trim, part.battery_side):
        yield surface._replace(grid=placed(surface.grid, deck))


def _arm(arm: Lump, pad: float, trim: str, lights: str, whoop: bool) -> Iterator[Surface]:
    """Along x from the middle of the deck."""
    long, wide, thick = arm.size
    color, finish = (MOULDING, GLOSSY) if whoop else (CARBON, WOVEN)
    outline = [(long, 0.28 * wide), (0, 0.5 * wide), (0, -0.5 * wide), (long, -0.28 * wide)]
    yield Surface(plate(outline, 0.15 * wide, -thick, 0, 0.1 * thick, 1), color, finish)
    yield Surface(placed(drum(0.98 * pad, -1.02 * thick, 0.02 * thick, 16, 0.1 * thick), (long, 0, 0)), color, finish)
    if not whoop:
        bumper = np.array([(0.9, -1.5), (1.1, -1.5), (1.2, -1.1), (1.2, 0), (1.12, 0.3), (0.9, 0.3)]) * (pad, thick)
        yield Surface(placed(lathe(bumper, 10, (-1.3, 1.3)), (long, 0, 0)), trim)
    for lane in (-1, 0, 1):
        y, z = 0.17 * wide * lane, 0.08 * wide
        path = [(0.1 * long, y, 5 * z), (0.2 * long, y, -z), (0.7 * long, y, z), (long - 0.7 * pad, y, z)]
        yield Surface(wire(path, z, 4), DARK)
    at, strip = 0.56 * long, 0.26 * long
    yield Surface(placed(block((strip, 0.8 * wide, 0.22 * wide), steps=1), (at, 0, 0.11 * wide)), DARK, MATT)
    lamp = block((0.16 * strip, 0.5 * wide, 0.14 * wide), 0.3, 1)
    for n in (-1.5, -0.5, 0.5, 1.5):
        yield Surface(placed(lamp, (at + 0.23 * strip * n, 0, 0.25 * wide)), lights, GLOW)
    yield Surface(placed(block((strip, 0.6 * wide, 0.3 * thick), steps=1), (at, 0, -thick)), lights, GLOW)


def _duct(duct: Lump, pad: float, deck: float, trim: str, whoop: bool) -> Iterator[Surface]:
    """`deck` is the height of the arm's middle."""
    r, h = duct.size[0] / 2, duct.size[2] / 2
    wall = np.array([(1.02, 0.7), (0.965, 0.4), (0.96, -1), (0.99, -1.05), (1.01, -0.9), (1.02, 0.7)]) * (r, h)
    lip = np.array([(1.01, 0.55), (1.06, 0.7), (1.075, 0.9), (1.05, 1.03), (1.01, 0.97), (0.965, 0.4)]) * (r, h)
    color, finish = (MOULDING, GLOSSY) if whoop else ("#2c2f36", SATIN)
    yield Surface(lathe(wall, 40), color, finish)
    yield Surface(lathe(lip, 40), trim, finish)
    strut = wire([(0.8 * pad, 0, deck), (0.98 * r, 0, deck), (0.985 * r, 0, -0.8 * h)], 0.035 * r)
    for yaw in (-math.pi / 3, math.pi / 3, math.pi):
        yield Surface(placed(strut, yaw=yaw), color, finish)


def _canopy(body: Lump, thick: float, eye: float, trim: str) -> Iterator[Surface]:
    """A shell over the boards that the camera looks out of."""
    long, wide, tall = body.size
    yield Surface(placed(block((0.9 * long, 0.9 * wide, thick), 0.3), (0, 0, -thick / 2)), MOULDING, GLOSSY)
    # Along the body, half width, floor and roof.
    ribs = [(-0.62, 0.01, 0.5, 0.52), (-0.58, 0.16, 0.4, 0.68), (-0.42, 0.36, 0.3, 0.86), (-0.2, 0.45, 0.27, 1.04)]
    ribs += [(0.05, 0.45, 0.27, 1.16), (0.25, 0.42, 0.2, 1.2), (0.38, 0.37, 0.15, 1.16), (0.42, 0.3, 0.22, 1.06)]
    x, half, floor, roof = np.array([*ribs, (0.3, 0.01, 0.6, 0.62)]).T[..., None]
    around = np.arange(16) * math.tau / 16
    y, z = (np.sign(wave) * np.abs(wave) ** 0.65 for wave in (np.cos(around), np.sin(around)))
    rings = x + 0 * y, half * y * (1 - 0.15 * z), floor + (roof - floor) * (1 + z) / 2
    yield Surface(loft(np.stack(rings, axis=2) * body.size), trim, GLOSSY)
    spine = [(-0.56 * long, 0, 0.68 * tall), (-0.15 * long, 0, 1.24 * tall), (0.38 * long, 0, 1.14 * tall)]
    yield Surface(wire(spine, 0.1 * eye), DARK)
    for side in (-1, 1):
        foot = 0, side * 0.48 * wide, 0
        yield Surface(placed(drum(0.08 * wide, 0, 0.5 * tall, 8, 0.02 * wide), foot), trim, GLOSSY)
        yield Surface(placed(drum(0.05 * wide, 0, 0.56 * tall, 8), foot), STEEL, METAL)


def _cage(body: Lump, thick: float, eye: float, trim: str, battery_side: PartSide) -> Iterator[Surface]:
    long, wide, tall = body.size
    sheet, post, corner = 0.45 * thick, 0.065 * wide, 0.1 * wide
    nose, cheek = long / 2 - corner, 0.5 * eye + 1.6 * post

    def outline(front: float, flank: float) -> list[tuple[float, float]]:
        half = [(front, cheek - post), (0.2 * long, flank), (-0.25 * long, flank), (-nose, cheek - post)]
        return half + [(x, -y) for x, y in reversed(half)]

    flank = max(0.5 * wide - corner, cheek - 0.9 * post)
    yield Surface(plate(outline(nose, flank + post), corner, -0.4 * sheet, 0.6 * sheet, 0.2 * sheet), CARBON, WOVEN)
    yield Surface(plate(outline(nose - 0.3 * eye, flank), corner, tall - sheet, tall, 0.2 * sheet), CARBON, WOVEN)
    for side in (-1, 1):
        for x, y in ((nose - 0.95 * eye, cheek), (-nose + post, cheek - 0.7 * post), (-0.24 * long, flank)):
            yield Surface(placed(drum(post, 0, tall - sheet, 10), (x, side * y, 0)), trim, METAL)
            screw = drum(0.9 * post, tall, tall + 0.6 * post, 8, 0.35 * post)
            yield Surface(placed(screw, (x, side * y, 0)), STEEL, METAL)
        guard = [(nose, 0.25 * tall), (nose - 0.25 * eye, tall - corner), (nose - 0.65 * eye, tall - corner)]
        guard += [(nose - 0.65 * eye, corner), (nose, corner)]
        cheek_plate = plate(guard, corner, -0.6 * post, 0.6 * post, 0.25 * post)
        yield Surface(placed(cheek_plate, (0, side * (0.5 * eye + 0.6 * post), 0), roll=math.pi / 2), trim)
    yield Surface(placed(block((0.3 * eye, 2 * cheek, 0.5 * tall), 0.3), (-nose - 0.4 * corner, 0, 0.6 * tall)), trim)
    if battery_side is PartSide.BOTTOM:
        fin = np.array([(0.16, 0), (-0.14, 0.42), (-0.22, 0.42), (-0.17, 0)]) * (long, tall)
        yield Surface(
            placed(plate(fin, post, -0.6 * post, 0.6 * post, 0.4 * post), (0, 0, tall), roll=math.pi / 2), trim
        )
