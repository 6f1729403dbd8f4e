"""The marks that a course makes on its ground, as soft stamps for ground_marks.glsl. Strengths were chosen by eye."""

import numpy as np
from numpy.typing import ArrayLike

from dronesim.course.convex import MATERIAL_CODES, Material, Pieces, Shape, extents
from dronesim.course.course import Course
from dronesim.course.maps import Sky
from dronesim.maths import Floats
from dronesim.render.clutter import beside, trails
from dronesim.render.shadows import FLAT

STAMP_LAYOUT = ("2f 1f 2f 2f 4f/i", "centre", "heading", "extent", "edge", "ink")
# What each channel of the marks holds: sky that is hidden, worn ground, fallen leaves, and grass that no mower reaches.
OCCLUSION, WEAR, LITTER, UNMOWN = np.eye(4)
FAINTEST = 0.03
WHEELS = (3.6, 5.2)  # Metres to the side of a trail.


def ground_stamps(course: Course, pieces: Pieces) -> Floats:
    """Rows of `STAMP_LAYOUT`: rectangles by their half-sizes, whose `edge` is a corner's radius and a fade's width."""
    if course.map.light.sky is Sky.INDOOR:
        return np.zeros((0, 11))
    stamps = np.vstack([*_under_pieces(course, pieces), *_along_the_route(course)])
    return np.asarray(stamps[stamps[:, 7:].max(axis=1) > FAINTEST])


def _stamps(
    centres: Floats, headings: ArrayLike, halves: ArrayLike, radii: ArrayLike, fades: ArrayLike, ink: Floats
) -> Floats:
    rows = np.zeros((len(centres), 11))
    rows[:, :2], rows[:, 2], rows[:, 3:5], rows[:, 5], rows[:, 6] = centres[:, :2], headings, halves, radii, fades
    rows[:, 7:] = ink
    return rows


def _under_pieces(course: Course, pieces: Pieces) -> list[Floats]:
    lows, highs = extents(pieces)
    centres, rows = pieces["position"], np.arange(len(pieces))
    ground = course.terrain.height(centres[:, 0], centres[:, 1])
    gaps, rises = np.maximum(lows[:, 2] - ground, 0), highs[:, 2] - ground

    # The footprint of each lies along the axis that is longest as seen from above.
    spans = (pieces["axes"] * pieces["half"][:, None])[:, :2]
    longest = spans[rows, :, np.linalg.norm(spans, axis=1).argmax(axis=1)]
    headings = np.arctan2(longest[:, 1], longest[:, 0])
    cos, sin = np.cos(headings)[:, None], np.sin(headings)[:, None]
    halves = np.abs([cos * spans[:, 0] + sin * spans[:, 1], cos * spans[:, 1] - sin * spans[:, 0]]).sum(axis=2).T
    girths = halves.min(axis=1)
    upright = (pieces["shape"] == Shape.SPHERE) | (pieces["axes"][:, 2, 2] > 0.9)
    radii = girths * ((pieces["shape"] != Shape.BOX) & upright)

    # A wall hides the sky out to about its height, a pole to a few times its width, and either less from higher up.
    fades = np.clip(np.minimum(0.6 * rises, 3 * halves.max(axis=1)) + 0.4 * gaps, 0.45, 3.5)
    hidden = np.minimum(0.35 + 1.5 * girths, 0.9) * np.square(girths + 0.1) / (np.square(girths + 0.1) + 0.8 * gaps**2)
    leafy, standing = pieces["material"] == MATERIAL_CODES[Material.LEAVES], rises > FLAT
    hidden *= standing * np.where(leafy, 0.55, 1)
    inks = np.outer(hidden, OCCLUSION) + np.outer(standing & (gaps < 0.1), 0.8 * UNMOWN)
    shed = _stamps(centres, 0, 0.5 * girths[:, None], 0.5 * girths, 1.7 * girths, 0.42 * LITTER + 0.5 * UNMOWN)
    return [_stamps(centres, headings, halves, radii, fades, inks), shed[leafy & standing]]


def _along_the_route(course: Course) -> list[Floats]:
    """The path that pilots walk, the ruts of the van that brought the gates, scuffs from crashes, and the start."""
    random, stamps = np.random.default_rng(0), []
    for trail in trails(course):
        wander = 0.3 * np.sin(0.4 * trail[:, 1::-1] + 1) + 0.12 * np.sin(1.1 * trail[:, 1::-1])
        worn = 0.3 + 0.1 * np.sin(0.23 * trail[:, 0] + 0.31 * trail[:, 1])
        stamps.append(_stamps(trail[:, :2] + wander, trail[:, 2], (0.4, 0.1), 0.1, 0.8, np.outer(worn, WEAR)))
        pressed = np.outer(np.sin(np.linspace(0, np.pi, len(trail))) ** 0.5, 0.42 * WEAR + 0.12 * OCCLUSION)
        for wheel in WHEELS if len(trail) > 12 else ():
            stamps.append(_stamps(beside(trail, wheel), trail[:, 2], (0.4, 0.06), 0.05, 0.36, pressed))
    for gate in course.route:
        x, y, z = gate.aim
        if z - course.terrain.height(x, y) < 5:
            heading, size = np.arctan2(gate.normal[1], gate.normal[0]), min(gate.width / 1.5, 1.3)
            stamps.append(
                _stamps(gate.aim[None], heading, (0.9 * size, 0.4 * size), 0.4 * size, 1.9 * size, 0.5 * WEAR)
            )
            skids = gate.aim + np.outer(random.uniform(1, 9, 5), gate.normal) + random.normal(0, 1.7, (5, 3))
            stamps.append(_stamps(skids, heading + random.normal(0, 0.3, 5), (0.45, 0.05), 0.05, 0.45, 0.75 * WEAR))
    return [*stamps, _stamps(np.array([course.pad]), 0, (0.7, 0.7), 0.7, 2.2, 0.55 * WEAR)]
