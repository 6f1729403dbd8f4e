"""The field's boundary as pieces: red and white tape on the ground, with pennants along it. None is solid."""

import math

import numpy as np

from dronesim.course.convex import Material, Piece, Pieces, Shape, place_pieces
from dronesim.course.course import Course
from dronesim.render.shadows import is_tight

RED, WHITE, WIRE = "#e0281e", "#f4f4f0", "#d8dade"
DASH, WIDTH, THICKNESS, PENNANT = 1.5, 0.22, 0.03, 0.75  # m, on a field. In a small room they are smaller.
TIGHT_SCALE = 0.3
DASHES_A_PENNANT, MOST_DASHES = 3, 3000


def boundary_line(course: Course) -> Pieces:
    corners, scale = np.reshape(course.track.boundary, (-1, 2)), TIGHT_SCALE if is_tight(course) else 1.0
    edges = np.roll(corners, -1, axis=0) - corners
    dash = max(scale * DASH, np.hypot(*edges.T).sum() / MOST_DASHES)
    groups, places, turns = [], [], []
    for corner, edge in zip(corners, edges, strict=True):
        count = math.ceil(math.hypot(*edge) / dash)
        ends = corner + np.linspace(0, 1, count + 1)[:, None] * edge
        heights, yaw = course.terrain.height(*ends.T), math.degrees(math.atan2(edge[1], edge[0]))
        for n in range(count):
            run, rise = math.hypot(*edge) / count, float(heights[n + 1] - heights[n])
            size = math.hypot(run, rise), scale * WIDTH, scale * THICKNESS
            slope = 0, -math.degrees(math.atan2(rise, run)), 0
            tape = Piece(
                Shape.BOX, (run / 2, 0, (rise + size[2]) / 2), size, (RED, WHITE)[n % 2], Material.FABRIC, slope
            )
            groups.append([tape, *(_pennant(scale * PENNANT) if n % DASHES_A_PENNANT == 0 else ())])
            places.append((*ends[n], heights[n]))
            turns.append((0, 0, yaw))
    pieces = place_pieces(groups, np.reshape(places, (-1, 3)), np.reshape(turns, (-1, 3)))
    pieces["solid"] = False
    return pieces


def _pennant(tall: float) -> list[Piece]:
    cloth = (0.4 * tall, 0.006, 0.28 * tall)
    return [
        Piece(Shape.BOX, (0, 0, tall / 2), (0.02 * tall, 0.02 * tall, tall), WIRE),
        Piece(Shape.BOX, (cloth[0] / 2, 0, tall - cloth[2] / 2), cloth, RED, Material.FABRIC, (0, 0, 20)),
    ]
