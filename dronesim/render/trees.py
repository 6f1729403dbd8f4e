"""Which pieces are parts of plants, and the limbs and twigs that are drawn with them."""

import numpy as np
from numpy.typing import NDArray

from dronesim.course.convex import MATERIAL_CODES, Material, Pieces, Shape
from dronesim.maths import Floats, unit
from dronesim.render.materials import BARK
from dronesim.render.meshes import BOUGH, LIMB, PINE_TIER, SPIRE, TRUNK, TWIGS

Forms = NDArray[np.intp]
SLENDER = 1.6  # A cone of leaves this many times as tall as it is wide is a whole tree.
LOWEST_TWIG, LONGEST_TWIG = 3.5, 1.7  # Metres. Twigs are not solid, so they keep above racing height, and short.
FORK = 1.15  # How far below a bough's centre its limb leaves the trunk, in radii. Most of a limb is within the bough.


def grow(pieces: Pieces, forms: Forms) -> tuple[Pieces, Forms]:
    """The pieces with their plants' limbs and twigs added, and the form that each is drawn in."""
    pieces, shape, half = pieces.copy(), pieces["shape"], pieces["half"]
    leafy = pieces["material"] == MATERIAL_CODES[Material.LEAVES]
    ball, cone = leafy & (shape == Shape.SPHERE), leafy & (shape == Shape.CONE)
    wooden = pieces["material"] == MATERIAL_CODES[Material.WOOD]
    trunk = (shape == Shape.CYLINDER) & np.isin(pieces["owner"], pieces["owner"][ball | cone])
    pieces["material"][trunk & wooden] = BARK
    forms = np.select(
        [ball, cone & (half[:, 2] > SLENDER * half[:, 0]), cone, trunk], [BOUGH, SPIRE, PINE_TIER, TRUNK], forms
    )

    trunks, boughs = pieces[trunk], pieces[ball & np.isin(pieces["owner"], pieces["owner"][trunk])]
    by_owner = np.argsort(trunks["owner"])
    stems = trunks[by_owner[np.searchsorted(trunks["owner"], boughs["owner"], sorter=by_owner)]]
    limbs, twigs = _limbs(stems, boughs), _twigs(stems, boughs)
    added = np.repeat((LIMB, TWIGS), (len(limbs), len(twigs)))
    return np.concatenate([pieces, limbs, twigs]), np.concatenate([forms, added])


def _heights(stems: Pieces, boughs: Pieces) -> Floats:
    """How far along its trunk each bough is, from the trunk's centre."""
    return np.asarray(np.einsum("ij,ij->i", boughs["position"] - stems["position"], stems["axes"][:, :, 2]))


def _limbs(stems: Pieces, boughs: Pieces) -> Pieces:
    """A limb from the trunk to the middle of each bough. `stems` holds each bough's trunk."""
    forks = np.clip(_heights(stems, boughs) - FORK * boughs["half"][:, 0], -stems["half"][:, 2], stems["half"][:, 2])
    starts = stems["position"] + forks[:, None] * stems["axes"][:, :, 2]
    spans, limbs = boughs["position"] - starts, stems.copy()
    along = unit(spans)
    side = unit(np.cross(along, stems["axes"][:, :, 0]))
    limbs["position"], limbs["axes"] = starts + spans / 2, np.stack([side, np.cross(along, side), along], axis=2)
    limbs["half"] = np.column_stack([0.5 * stems["half"][:, :2], np.linalg.norm(spans, axis=1) / 2])
    aslant = np.abs(np.einsum("ij,ij->i", along, stems["axes"][:, :, 2])) < 0.99
    return np.asarray(limbs[aslant])


def _twigs(stems: Pieces, boughs: Pieces) -> Pieces:
    """One piece in the leaves' colour for the bare part of each tall trunk."""
    tops = _heights(stems, boughs) - boughs["half"][:, 0]
    order = np.argsort(tops)
    lowest = order[np.unique(boughs["owner"][order], return_index=True)[1]]
    stems, twigs, tops = stems[lowest], boughs[lowest], tops[lowest]
    bottoms = LOWEST_TWIG - stems["half"][:, 2]
    twigs["position"] = stems["position"] + ((tops + bottoms) / 2)[:, None] * stems["axes"][:, :, 2]
    reach = np.minimum(twigs["half"][:, 0], LONGEST_TWIG)
    twigs["axes"], twigs["half"] = stems["axes"], np.column_stack([reach, reach, (tops - bottoms) / 2])
    return np.asarray(twigs[tops - bottoms > reach])
