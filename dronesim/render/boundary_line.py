"""The field's boundary as pieces: red and white tape on the ground, with pennants along it. None is solid."""

import math

import numpy as np

from dronesim.course.convex import Material, Piece, Pieces, Shape, place_pieces
from dronesim.course.course import Course

RED, WHITE, WIRE = "#e0281e", "#f4f4f0", "#d8dade"
DASH, WIDTH, THICKNESS, PENNANT = 1.5, 0.22, 0.03, 0.75  # m, round a field.
FIELD_ROUND, LEAST_SCALE = 100.0, 0.3  # Round a shorter boundary than this, they are smaller in proportion.
DASHES_A_PENNANT, MOST_DASHES = 3, 3000


def boundary_line(course: Course) -> Pieces:
    corners = np.reshape(course.track.boundary, (-1, 2))
    edges = np.roll(corners, -1, axis=0) - corners
    length = float(np.hypot(*edges.T).sum())
    scale = min(max(length / FIELD_ROUND, LEAST_SCALE), 1.0)
    dash = max(scale * DASH, length / MOST_DASHES)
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
