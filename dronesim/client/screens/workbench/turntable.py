"""The model in the middle: it turns by itself, and follows a drag."""

import math

from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import Point
from dronesim.client.ui import Rect, Ui
from dronesim.garage.drone import Drone
from dronesim.garage.parts import PartKind
from dronesim.render.showroom import Showroom

IDLE_TURN, DRAG = 0.35, 0.009  # Radians a second, and for each unit dragged.
LEAST_TILT, MOST_TILT = -0.6, 1.4
LEAST_ZOOM, MOST_ZOOM = 0.7, 2.2
REST_AFTER_DRAG = 3.0  # s.
LIFT = 18.0  # Units above the middle of its room, since the table reaches further down than the model does up.
FILLS = 690.0  # Units of width that the model needs at the showroom's own zoom, in a window 675 high.


class Turntable:
    def __init__(self, app: App) -> None:
        self.turn, self.tilt, self.zoom = 0.7, 0.45, 1.0
        self._app = app
        self._showroom = Showroom(app.window.gl)
        self._centre, self._fit = (0.5, 0.5), 1.0
        self._held_at: Point | None = None
        self._time = self._resting = 0.0

    def handle(self, ui: Ui, room: Rect) -> None:
        canvas, gesture = ui.canvas, ui.gesture
        self._centre = room.centre[0] / canvas.width, (room.centre[1] - LIFT) / canvas.height
        self._fit = min(room.width / FILLS * 675 / canvas.height, 1.0)
        model = ui.interact(room, "Model", focusable=False)
        if model.dragged_to and self._held_at:
            self.turn += DRAG * (model.dragged_to[0] - self._held_at[0])
            self.tilt = min(max(self.tilt + DRAG * (model.dragged_to[1] - self._held_at[1]), LEAST_TILT), MOST_TILT)
            self._resting = REST_AFTER_DRAG
        self._held_at = model.dragged_to
        if model.glow:
            self.zoom = min(max(self.zoom * math.exp(-gesture.wheel / 500), LEAST_ZOOM), MOST_ZOOM)

    def draw(self, drone: Drone, highlight: PartKind | None) -> None:
        window, seconds = self._app.window, min(self._app.seconds, 0.1)
        self._time, self._resting = self._time + seconds, max(self._resting - seconds, 0.0)
        self.turn += IDLE_TURN * seconds * max(1 - self._resting, 0.0)
        self._showroom.draw(
            window.gl.screen,
            window.size,
            drone,
            turn=self.turn,
            tilt=self.tilt,
            centre=self._centre,
            zoom=self.zoom * self._fit,
            highlight=highlight,
            time=self._time,
        )

    def release(self) -> None:
        self._showroom.release()
