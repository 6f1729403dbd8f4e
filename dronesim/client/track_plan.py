"""A track seen from above, drawn from its route."""

import numpy as np

from dronesim.client.canvas import Canvas
from dronesim.client.theme import ACCENT, GOOD, WHITE, faded
from dronesim.client.ui import Rect
from dronesim.course.pieces import rotation_matrix
from dronesim.course.track import Track

MOST_POINTS = 2000


class TrackPlan:
    """The line is a curve through the gates along the way each is flown, not a racing line. The route is not empty."""

    def __init__(self, track: Track) -> None:
        placed = {item.id: item for item in track.objects}
        gates = [placed[name] for name in track.route]
        places = np.array([gate.position[:2] for gate in gates], float)
        ways = rotation_matrix(np.array([gate.rotation for gate in gates], float))[:, :2, 0]
        if np.ptp(places[:, 1]) > np.ptp(places[:, 0]):  # Turned, not mirrored, to lie along the card.
            places, ways = (rows[:, ::-1] * (1, -1) for rows in (places, ways))
        ahead, ways_ahead = np.roll(places, -1, axis=0), np.roll(ways, -1, axis=0)
        reach = np.maximum(np.linalg.norm(ahead - places, axis=1, keepdims=True) / 3, 2.0)
        t = np.linspace(0, 1, max(min(MOST_POINTS // len(gates), 16), 1), endpoint=False)[:, None]
        weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
        handles = np.stack([places, places + reach * ways, ahead - reach * ways_ahead, ahead], axis=1)
        self._line = np.vstack([(weights @ handles).reshape(-1, 2), places[:1]])
        self._places, self._ways = places, ways
        centres = np.array([gate.position for gate in gates], float)
        self.length = float(np.linalg.norm(centres - np.roll(centres, 1, axis=0), axis=1).sum())  # m, gate to gate.

    def draw(self, canvas: Canvas, rect: Rect) -> None:
        low, high = self._line.min(axis=0), self._line.max(axis=0)
        scale = (np.array(rect.inset(10).size) / np.maximum(high - low, 1.0)).min() * np.array([1, -1])
        line, places = ((rows - (low + high) / 2) * scale + rect.centre for rows in (self._line, self._places))
        canvas.line(line.tolist(), faded(WHITE, 0.75), 2.5)
        marks = list(zip(places.tolist(), (self._ways * (1, -1)).tolist(), strict=True))
        for (x, y), (dx, dy) in marks[1:]:
            canvas.line([(x - 9 * dy, y + 9 * dx), (x + 9 * dy, y - 9 * dx)], ACCENT, 4)
            canvas.disc((x, y), 3, ACCENT)
        (x, y), (dx, dy) = marks[0]
        canvas.disc((x, y), 4, GOOD)
        canvas.polygon([(x + 14 * dx, y + 14 * dy), (x - 9 * dy, y + 9 * dx), (x + 9 * dy, y - 9 * dx)], GOOD)
