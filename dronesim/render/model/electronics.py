"""Boards, the camera and the video transmitter, each about its own centre."""

import math
from collections.abc import Iterator

import numpy as np

from dronesim.garage.parts import CameraPart, Part, VideoSystem, VideoTransmitter
from dronesim.maths import Floats, Vector
from dronesim.render.model.mesh import DARK, GLOSSY, GLOW, GOLD, MATT, METAL, SATIN, STEEL, WHITE, Finish, Surface
from dronesim.render.model.shapes import QUADRANTS, block, drum, lathe, placed, plate, wire

COATING = Finish(1.0, metal=0.6)


def esc(part: Part, size: Vector) -> Iterator[Surface]:
    yield from _board(part.look, size)
    for side in (-1, 1):
        for x in np.linspace(-0.24, 0.24, 4):
            yield Surface(_chip(size, x, 0.26 * side, 0.13, 0.16, 0.35), DARK)
        for x in np.linspace(-0.25, 0.25, 6):
            yield Surface(_chip(size, x, 0.45 * side, 0.06, 0.09, 0.06), GOLD, METAL)
        yield Surface(_chip(size, 0.2 * side, 0, 0.16, 0.16, 0.25), DARK)
        yield Surface(_chip(size, -0.44, 0.14 * side, 0.11, 0.16, 0.3), STEEL, METAL)


def flight_controller(part: Part, size: Vector) -> Iterator[Surface]:
    yield from _board(part.look, size)
    yield Surface(_chip(size, -0.06, -0.05, 0.32, 0.32, 0.3), DARK)
    yield Surface(_chip(size, 0.23, 0.1, 0.12, 0.12, 0.25), DARK)
    yield Surface(_chip(size, 0, 0.4, 0.28, 0.22, 0.6), STEEL, METAL)
    yield Surface(_chip(size, 0.42, 0, 0.14, 0.42, 0.55), WHITE)
    yield Surface(_chip(size, -0.3, 0.2, 0.05, 0.07, 0.2), "#4aa8ff", GLOW)
    for along in np.linspace(-0.25, 0.25, 7):
        yield Surface(_chip(size, along, -0.44, 0.05, 0.09, 0.05), GOLD, METAL)


def barrel_reach(part: CameraPart) -> float:
    """How far ahead of a camera's centre its lens ends, in the camera's own size."""
    return 0.62 if part.system is VideoSystem.DIGITAL else 0.72


def camera(part: CameraPart, size: Vector, tilt: float) -> Iterator[Surface]:
    """A camera's surfaces. `tilt` is in radians above the nose."""
    e, digital = size[0], part.system is VideoSystem.DIGITAL
    r = e * (0.42 if digital else 0.33)
    front = e * barrel_reach(part)
    barrel = [(0.8 * r, 0.2 * e), (0.8 * r, 0.4 * e), (r, 0.44 * e), (r, front - 0.04 * e), (0.92 * r, front)]
    dome = np.linspace(0.5 + part.fov_deg / 300, 0, 5)
    glass = np.transpose([np.sin(dome), np.cos(dome) - math.cos(dome[0])]) * 0.7 * r / math.sin(dome[0])
    along_the_axis = [
        Surface(placed(block((e, e, 0.62 * e), 0.2), (0, 0, -0.08 * e)), part.look, METAL if digital else SATIN),
        Surface(lathe(barrel, 20), DARK),
        Surface(lathe([(0.92 * r, front), (0.82 * r, front)], 20), part.look if digital else STEEL, METAL),
        Surface(lathe([(0.82 * r, front), (0.68 * r, front - 0.05 * e)], 20), DARK, MATT),
        Surface(lathe(glass * (1, 0.6) + (0, front - 0.06 * e), 20), "#1b2a66" if digital else "#3d1f52", COATING),
    ]
    for surface in along_the_axis:
        yield surface._replace(grid=placed(surface.grid, pitch=math.pi / 2 - tilt))


def video_transmitter(part: VideoTransmitter, size: Vector, tail: float, trim: str) -> Iterator[Surface]:
    """A video transmitter's surfaces.

    `tail` is how far behind its centre the aerials leave the frame. They grow with the range.
    """
    long, wide, tall = size
    digital = part.system is VideoSystem.DIGITAL
    yield Surface(block((long, 0.8 * wide, (1.8 if digital else 0.5) * tall), 0.2), part.look, METAL)
    for y in np.linspace(-0.3, 0.3, 6) if digital else ():
        yield Surface(placed(block((0.85 * long, 0.05 * wide, 0.6 * tall), steps=1), (0, y * wide, tall)), DARK, METAL)
    if not digital:
        yield Surface(placed(block((0.6 * long, 0.5 * wide, 0.6 * tall), steps=1), (0, 0, 0.4 * tall)), STEEL, METAL)
    length = wide * (0.55 + 0.6 * math.log10(1 + part.range_m / 250))
    for side in (-1, 1) if digital else (0,):
        root = -tail, 0.2 * side * wide, 0.5 * tall
        yield Surface(wire([(0, root[1], 0), (-0.8 * tail, root[1], 0), root], 0.03 * wide), DARK)
        for surface in _aerial(length, wide, digital, part.look, trim):
            yield surface._replace(grid=placed(surface.grid, root, pitch=-0.95, roll=-0.45 * side))


def _aerial(length: float, wide: float, digital: bool, color: str, trim: str) -> Iterator[Surface]:
    yield Surface(drum(0.09 * wide, -0.1 * wide, 0.22 * wide, 10, 0.03 * wide), trim)
    yield Surface(drum(0.06 * wide, 0, 0.32 * wide, 6), GOLD, METAL)
    yield Surface(drum(0.04 * wide, 0, length, 8), DARK)
    radius, tall = (0.11 * wide, 0.5 * wide) if digital else (0.2 * wide, 0.34 * wide)
    yield Surface(drum(radius, length, length + tall, 16, 0.35 * radius), color, GLOSSY)


def _board(color: str, size: Vector) -> Iterator[Surface]:
    long, wide, tall = size
    yield Surface(plate(QUADRANTS * (0.42 * long, 0.42 * wide), 0.08 * wide, -0.2 * tall, 0.1 * tall), color, GLOSSY)
    for x, y in QUADRANTS * (0.4 * long, 0.4 * wide):
        yield Surface(placed(drum(0.07 * wide, -0.9 * tall, 0.5 * tall, 8, 0.1 * tall), (x, y, 0)), DARK, MATT)
        yield Surface(placed(drum(0.035 * wide, 0, 0.85 * tall, 6), (x, y, 0)), STEEL, METAL)


def _chip(board: Vector, x: float, y: float, long: float, wide: float, tall: float) -> Floats:
    """A chip, measured in shares of the board."""
    corners = (QUADRANTS * (long / 2, wide / 2) + (x, y)) * board[:2]
    return plate(corners, 0.004 * board[1], 0.1 * board[2], (0.1 + tall) * board[2], steps=1)
