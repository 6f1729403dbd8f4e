"""Pieces sorted into one batch for each mesh, without those that cannot be seen."""

import math
from collections.abc import Hashable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from dronesim.camera.view import View
from dronesim.course.convex import MATERIAL_CODES, Material, Pieces, Shape
from dronesim.maths import Floats
from dronesim.render.lens import Lens
from dronesim.render.meshes import BOUGH, BOULDER, FAR_CROWN, FAR_PINE, FORMS, LEVELS, PINE_TIER

Instances = NDArray[np.float32]
Batch = tuple[int, Instances]  # The mesh, as form x LEVELS + level, and rows of INSTANCE_LAYOUT.
INSTANCE_LAYOUT = ("3f 3f 3f 3f 4f/i", "half_x", "half_y", "half_z", "centre", "paint")
# The radius of a piece over its distance, below which each coarser mesh is used.
FINE_ANGLE, COARSE_ANGLE = 0.075, 0.028
WHOLE_PLANT_ANGLE = 0.022  # And that of a crown, below which one mesh stands in for all its pieces.
PATTERNED = (Material.BANNER, Material.CHECKER, Material.HAZARD, Material.WINDOWS)  # Their grain shows from afar.
PLAIN = (Material.PAINT, Material.FABRIC, Material.METAL, Material.GLASS)  # Theirs hardly shows at all.
SMALLEST_ANGLE = 0.0013  # Under a pixel at 960 across.


def inward_normals(view: View, lens: Lens) -> Floats:
    """The normals of the four planes through the eye that bound the picture."""
    across, upward = lens.tangents
    a, b = 1 / math.hypot(across, 1), 1 / math.hypot(upward, 1)
    normals: Floats = np.array([[a * across, a, 0], [a * across, -a, 0], [b * upward, 0, b], [b * upward, 0, -b]])
    return normals @ view.axes.T


class Loose:
    """Pieces that change while a course is on show. They are kept in groups, so that a change costs one group."""

    def __init__(self) -> None:
        self.groups: dict[Hashable, Batches] = {}
        self.unshadowed: dict[Hashable, Batches] = {}
        self.stale_cascades: list[int] = []  # Of the shadows. The first is drawn again with the next frame.

    def refresh_shadows(self) -> None:
        self.stale_cascades += [n for n in (1, 0, 2) if n not in self.stale_cascades]


class Batches:
    def __init__(self, pieces: Pieces, loose: Loose | None = None) -> None:
        self._loose = loose
        self._seen: tuple[object, list[Batch]] = None, []
        forms, count = _forms(pieces), len(pieces)
        crowns, crown_forms, crown_of = _crowns(pieces, forms)
        pieces, forms = np.concatenate([pieces, crowns]), np.concatenate([forms, crown_forms])
        half = pieces["half"]
        halves = (pieces["axes"] * half[:, None, :]).transpose(0, 2, 1).reshape(-1, 9)
        columns = [halves, pieces["position"], pieces["color"], pieces["material"][:, None]]
        self._rows, self._meshes, self._count = np.hstack(columns).astype(np.float32), forms * LEVELS, count
        self._coarsens = _coarsening(pieces, forms).astype(np.float32)

        # Each is drawn between two distances. A crown's pieces are measured from its centre, to give way together.
        centres, radii = pieces["position"].copy(), np.linalg.norm(half, axis=1)
        nearest, farthest = np.zeros(len(pieces)), np.sqrt(np.sort(half)[:, 1:].prod(axis=1)) / SMALLEST_ANGLE
        nearest[count:] = crowns["half"][:, 0] / WHOLE_PLANT_ANGLE
        parts = np.flatnonzero(crown_of >= 0)
        whole = count + crown_of[parts]
        radii[parts] += np.linalg.norm(centres[parts] - centres[whole], axis=1)
        centres[parts], farthest[parts] = centres[whole], nearest[whole]
        self._centres, self._radii = np.ascontiguousarray(centres.T, np.float32), radii.astype(np.float32)
        self._nearest, self._farthest = nearest.astype(np.float32), farthest.astype(np.float32)

    def within(self, projection: Floats, level: int) -> Iterator[Batch]:
        """The pieces that a square, parallel projection covers."""
        if self._loose is None:
            return self._within(projection, level)
        return _merged(group._within(projection, level) for group in (self, *self._loose.groups.values()))

    def visible(self, view: View, lens: Lens, detail: float) -> Iterator[Batch]:
        if self._loose is None:
            return self._visible(view, lens, detail)
        detail *= max(0.42 / lens.slope, 1.0)  # An editor's long lens shows small things from afar.
        groups = self, *self._loose.groups.values(), *self._loose.unshadowed.values()
        camera = view.position.tobytes(), view.axes.tobytes(), lens, detail
        for group in groups:  # An editor's camera mostly stands still.
            if group._seen[0] != camera:
                group._seen = camera, list(group._visible(view, lens, detail))
        return _merged(group._seen[1] for group in groups)

    def _within(self, projection: Floats, level: int) -> Iterator[Batch]:
        across, shift = projection[:2, :3].astype(np.float32), projection[:2, 3:].astype(np.float32)
        outside = np.abs(across @ self._centres + shift).max(axis=0) - self._radii * np.linalg.norm(across[0])
        chosen = np.flatnonzero(outside[: self._count] < 1)
        chosen = chosen[np.argsort(self._meshes[chosen], kind="stable")]
        return self._split(chosen, self._meshes[chosen] + level)

    def _visible(self, view: View, lens: Lens, detail: float) -> Iterator[Batch]:
        """The pieces in view, nearest first within each batch, so that what is hidden is not shaded."""
        offsets = self._centres - view.position.astype(np.float32)[:, None]
        distances = np.sqrt(np.einsum("ij,ij->j", offsets, offsets)) / np.float32(detail)
        in_view = (inward_normals(view, lens).astype(np.float32) @ offsets).min(axis=0) > -self._radii
        chosen = np.flatnonzero(in_view & (distances >= self._nearest) & (distances < self._farthest))
        distances, (coarser, coarsest) = distances[chosen], self._coarsens.take(chosen, axis=1)
        meshes = self._meshes[chosen] + (distances >= coarser) + (distances >= coarsest)
        # Sixteen-bit keys are sorted by radix. The logarithm fits 10 km into the 1,024 steps that a mesh has.
        order = np.argsort((meshes * 1024 + 64 * np.log1p(distances)).astype(np.uint16), kind="stable")
        return self._split(chosen[order], meshes[order])

    def _split(self, chosen: NDArray[np.intp], meshes: NDArray[np.intp]) -> Iterator[Batch]:
        rows = self._rows.take(chosen, axis=0)
        starts = np.searchsorted(meshes, np.arange(FORMS * LEVELS + 1)).tolist()
        for mesh in range(FORMS * LEVELS):
            if starts[mesh] < starts[mesh + 1]:
                yield mesh, rows[starts[mesh] : starts[mesh + 1]]


def _merged(groups: Iterable[Iterable[Batch]]) -> Iterator[Batch]:
    parts: dict[int, list[Instances]] = {}
    for group in groups:
        for mesh, rows in group:
            parts.setdefault(mesh, []).append(rows)
    return ((mesh, np.concatenate(rows)) for mesh, rows in parts.items())


def _made_of(pieces: Pieces, *materials: Material) -> NDArray[np.bool_]:
    return np.isin(pieces["material"], [MATERIAL_CODES[material] for material in materials])


def _coarsening(pieces: Pieces, forms: NDArray[np.intp]) -> Floats:
    """The distances from which each has its second and third level.

    A box's levels differ in their shading alone: the first has no grain, and the last is coloured at its corners.
    """
    half, box = pieces["half"], forms == Shape.BOX
    girths = np.where(box, np.maximum(np.median(half, axis=1), half.max(axis=1) / 5), half[:, 0])
    girths *= np.where(box, 1 + 4 * _made_of(pieces, *PATTERNED), np.where(forms < BOUGH, 3, 1))
    distances: Floats = girths / np.array([[FINE_ANGLE], [COARSE_ANGLE]])
    distances[0, box] = (distances[1] * _made_of(pieces, *PLAIN))[box]
    distances[:, box & _made_of(pieces, Material.GLOW)] = 0
    return distances


def _forms(pieces: Pieces) -> NDArray[np.intp]:
    leafy, rocky = _made_of(pieces, Material.LEAVES), _made_of(pieces, Material.ROCK)
    shape = pieces["shape"].astype(np.intp)
    ball = shape == Shape.SPHERE
    return np.select([leafy & ball, leafy & (shape == Shape.CONE), rocky & ball], [BOUGH, PINE_TIER, BOULDER], shape)


def _crowns(pieces: Pieces, forms: NDArray[np.intp]) -> tuple[Pieces, NDArray[np.intp], NDArray[np.intp]]:
    """One piece for all the leaves of each plant, its form, and for each piece the crown it is part of, or -1."""
    leaves = np.flatnonzero(np.isin(forms, (BOUGH, PINE_TIER)) & (pieces["axes"][:, 2, 2] > 0.95))
    _, firsts, plant = np.unique(pieces["owner"][leaves], return_index=True, return_inverse=True)
    crowns, crown_of = pieces[leaves[firsts]], np.full(len(pieces), -1)
    if len(leaves):
        centres, halves = pieces["position"][leaves], pieces["half"][leaves]
        low, high = np.minimum.reduceat(centres - halves, firsts), np.maximum.reduceat(centres + halves, firsts)
        crowns["position"], crowns["half"], crown_of[leaves] = (low + high) / 2, (high - low) / 2, plant
    return crowns, np.where(forms[leaves[firsts]] == BOUGH, FAR_CROWN, FAR_PINE), crown_of
