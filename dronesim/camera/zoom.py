"""Hold-to-zoom."""

from dronesim.camera.view import smoothstep
from dronesim.garage.drone import Video

ZOOMED_SHAKE = 0.25


class Zoom:
    """Letting go runs the same curve backwards from wherever it had got to."""

    def __init__(self) -> None:
        self.held = False
        self.narrowing = 1.0  # Multiplies the field of view.
        self.steadying = 1.0  # Multiplies the shake.
        self._progress = 0.0

    def advance(self, video: Video, seconds: float) -> None:
        step = seconds / video.zoom_seconds
        self._progress = min(max(self._progress + (step if self.held else -step), 0.0), 1.0)
        depth = smoothstep(self._progress)
        self.narrowing, self.steadying = 1 + (video.zoom - 1) * depth, 1 + (ZOOMED_SHAKE - 1) * depth
