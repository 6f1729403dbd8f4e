"""The track from above, with the drone and its next gate."""

import math

import numpy as np

from dronesim.client.osd.arrangement import Arrangement
from dronesim.client.osd.layout import PANEL_WIDTH, ROUNDING, OsdPanel, PanelSpace
from dronesim.client.shell.canvas import Canvas
from dronesim.client.shell.theme import ACCENT, GOOD, INK, MUTED, PANEL, WHITE, faded
from dronesim.client.track_plan import TrackPlan
from dronesim.course.track import Track
from dronesim.maths import heading_of
from dronesim.physics.state import Pose
from dronesim.profile.settings import OsdElement

HEIGHT, INSET = 128, 14
MOST_POINTS, MOST_GATES = 160, 24  # A longer route shows only the gates just ahead.


class Minimap:
    """A map from above of a track that has a route."""

    def __init__(self, track: Track) -> None:
        self._plan = TrackPlan(track, MOST_POINTS)
        self._fit = self._plan.fitted((PANEL_WIDTH - 2 * INSET, HEIGHT - 2 * INSET))
        self._line, self._gates = self._fit(self._plan.line), self._fit(self._plan.places).tolist()

    def add(self, panels: Arrangement, pose: Pose, next_gate: int) -> None:
        """Add the map. The drone's heading is its twist about the vertical, which flips keep."""
        east, north, _ = pose.position.tolist()
        panels.add(OsdElement.MINIMAP, self.panel, east, north, heading_of(pose.attitude.tolist()), next_gate)

    def panel(self, _: PanelSpace, east: float, north: float, heading: float, next_gate: int) -> OsdPanel:
        def draw(canvas: Canvas) -> None:
            canvas.keep(self._draw_track, PANEL_WIDTH / 2, HEIGHT / 2, next_gate)
            self._draw_drone(canvas, east, north, heading)

        return OsdPanel(PANEL_WIDTH, HEIGHT, draw)

    def _draw_track(self, canvas: Canvas, x: float, y: float, wanted: int) -> None:
        canvas.box((x - PANEL_WIDTH / 2, y - HEIGHT / 2), (PANEL_WIDTH, HEIGHT), PANEL, ROUNDING)
        canvas.line(np.add(self._line, (x, y)).tolist(), faded(WHITE, 0.4), 1.6)
        gates = self._gates
        for n in range(wanted + 1, wanted + min(len(gates), MOST_GATES)):
            right, down = gates[n % len(gates)]
            canvas.disc((x + right, y + down), 2.2, MUTED)
        for (right, down), radius, colour in ((gates[0], 3.2, GOOD), (gates[wanted], 4.5, ACCENT)):
            canvas.disc((x + right, y + down), radius, colour)

    def _draw_drone(self, canvas: Canvas, east: float, north: float, heading: float) -> None:
        """Draw the drone, at the edge if off the map."""
        x, y = PANEL_WIDTH / 2, HEIGHT / 2
        (right, down), ahead = self._fit(
            [(east, north), (east + math.cos(heading), north + math.sin(heading))]
        ).tolist()
        angle = math.atan2(ahead[1] - down, ahead[0] - right)
        beyond = max(abs(right) / (PANEL_WIDTH / 2 - 8), abs(down) / (HEIGHT / 2 - 8), 1.0)
        x, y, dx, dy = x + right / beyond, y + down / beyond, math.cos(angle), math.sin(angle)
        shape = ((8, 0), (-5, 5), (-2, 0), (-5, -5))
        points = [(x + along * dx - across * dy, y + along * dy + across * dx) for along, across in shape]
        canvas.line([*points, points[0]], faded(INK, 0.8), 2.5)
        canvas.polygon(points, WHITE)
