"""The sticks, for the dots on the curves."""

import math
from dataclasses import astuple

from dronesim.client.ui import Rect, Ui
from dronesim.client.ui.gestures import DIRECTIONS
from dronesim.controls.input_manager import InputManager
from dronesim.flight.sticks import Mode, Sticks

REST_SECONDS, MOVED = 3.0, 0.05


class LiveSticks:
    """Reads the sticks while they are being tried, and stops them pointing, selecting and going back meanwhile."""

    def __init__(self, inputs: InputManager) -> None:
        self._inputs = inputs
        self._seconds_left = 0.0
        self._resting = Sticks()

    @property
    def sticks(self) -> Sticks:
        return Sticks() if self._inputs.link_lost else self._inputs.source.sticks(Mode.ACRO)

    @property
    def trying(self) -> bool:
        return self._seconds_left > 0

    def stop(self) -> None:
        self._seconds_left = 0.0

    def advance(self, seconds: float) -> None:
        if not self.trying:
            return
        self._inputs.keyboard.advance(seconds)
        self._seconds_left -= seconds
        now = self.sticks
        deflected = max(abs(now.roll), abs(now.pitch), abs(now.yaw)) > 4 * MOVED
        if deflected or math.dist(astuple(now), astuple(self._resting)) > MOVED:
            self._seconds_left, self._resting = REST_SECONDS, now

    def hold_arrows(self, ui: Ui) -> None:
        """Keep the arrow keys from the widgets, since they are sticks too. Call it before any widget."""
        if self.trying:
            for command in DIRECTIONS:
                ui.take(command)

    def button(self, ui: Ui, rect: Rect) -> None:
        label = f"Let go for {math.ceil(self._seconds_left)} s to finish" if self.trying else "Try the sticks"
        if ui.button(rect, label, primary=self.trying, size=16, key="try"):
            self._seconds_left = 0.0 if self.trying else REST_SECONDS
