"""How much of the sky's light reaches each cubic metre of a derelict map, baked into one volume when the map loads."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from dronesim.course.convex import Pieces, Shape
from dronesim.maths import Mask

HEIGHT, MARGIN, WIDEST = 48, 8, 256  # Cells of 1 m: up, beyond the yard, and the most along a side.
STOREY = 5  # Cells. A room is what has a roof, and a floor within this.
THINNEST = 0.3  # Half the width under which a member hides no sky.
BOUNCES = 3  # Each spreads the light by a cell. Like the weights, it was chosen by eye.
UPWARD, SIDEWAYS = 2, 1


def bake_skylight(pieces: Pieces, yard: tuple[float, float]) -> NDArray[np.uint8]:
    """Texels [z, y, x] about the origin: the share of the sky that is open, and whether it is within a room."""
    wide, deep = (min(2 * round(side / 2 + MARGIN), WIDEST) for side in yard)
    free = ~_filled(pieces, (HEIGHT, deep, wide))
    overhead = _sees_sky(free, 0, 0)
    slanting = sum(_sees_sky(free, *way).view(np.uint8) for way in product((-1, 0, 1), repeat=2) if any(way))
    level = sum(_sees_out(free, axis, way).view(np.uint8) for axis, way in product((1, 2), (-1, 1)))
    share = (UPWARD * (overhead + slanting) + SIDEWAYS * level) * np.float32(1 / (9 * UPWARD + 4 * SIDEWAYS))
    # Light spreads between free cells alone, so none comes through a wall. A wall's cells take their neighbours'.
    neighbours = _summed(free.astype(np.float32)) + 1e-6
    for _ in range(BOUNCES):
        share = _summed(np.multiply(share, free, dtype=np.float32)) / neighbours
    floored = np.logical_or.reduce(
        [np.pad(~free, ((n, 0), (0, 0), (0, 0)), constant_values=True)[:-n] for n in range(1, STOREY)]
    )
    return np.stack([(255 * share).astype(np.uint8), np.uint8(255) * (floored & ~overhead)], axis=-1)


def _filled(pieces: Pieces, shape: tuple[int, int, int]) -> Mask:
    """The cells that broad pieces reach into, found from a lattice of points in each."""
    pieces = pieces[pieces["solid"] & (np.median(pieces["half"], axis=1) > THINNEST)]
    pieces = pieces[(np.abs(pieces["position"][:, :2]) < np.array(shape[:0:-1]) / 2).all(axis=1)]
    sides = np.minimum(np.ceil(pieces["half"] / 0.45), WIDEST).astype(np.intp)
    counts = sides.prod(axis=1)
    owner = np.repeat(np.arange(len(pieces)), counts)
    number, (across, deep, tall) = np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner], sides[owner].T
    local = 2 * np.column_stack([number % across, number // across % deep, number // (across * deep)]) + 1.0
    local = local / np.column_stack([across, deep, tall]) - 1
    inside = (pieces["shape"][owner] == Shape.BOX) | (np.hypot(local[:, 0], local[:, 1]) < 1)
    points = pieces["position"][owner] + np.einsum("nij,nj->ni", pieces["axes"][owner], local * pieces["half"][owner])
    cells = np.floor(points[:, ::-1] + (0, shape[1] / 2, shape[2] / 2)).astype(np.intp)
    filled = np.zeros(shape, bool)
    filled[tuple(cells[inside & ((cells >= 0) & (cells < shape)).all(axis=1)].T)] = True
    return filled


def _sees_sky(free: Mask, along_y: int, along_x: int) -> Mask:
    """The cells from which a ray that moves so far for each cell that it climbs meets nothing."""
    seen, (_, deep, wide) = np.pad(free, ((0, 0), (1, 1), (1, 1)), constant_values=True), free.shape
    rows, columns = slice(1 + along_y, 1 + along_y + deep), slice(1 + along_x, 1 + along_x + wide)
    seen[:-1, 1:-1, 1:-1] &= seen[:-1, rows, columns] | free[1:]  # It cannot slip between a wall and its roof.
    for z in range(len(free) - 2, -1, -1):
        seen[z, 1:-1, 1:-1] &= seen[z + 1, rows, columns]
    return seen[:, 1:-1, 1:-1]


def _sees_out(free: Mask, axis: int, way: int) -> Mask:
    order = (*[slice(None)] * axis, slice(None, None, way))
    return np.logical_and.accumulate(free[order], axis=axis)[order]


def _summed(volume: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each cell with the 26 around it."""
    for axis in range(3):
        before, volume = np.moveaxis(volume, axis, 0), volume.copy()
        after = np.moveaxis(volume, axis, 0)
        after[1:] += before[:-1]
        after[:-1] += before[1:]
    return volume
