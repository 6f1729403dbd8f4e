"""How long frames take."""

PERIOD = 0.5  # s between changes of the figures.


class FrameTime:
    def __init__(self) -> None:
        self.rows: tuple[tuple[str, str], ...] = ()
        self._frames, self._seconds, self._worst = 0, 0.0, 0.0

    def advance(self, seconds: float) -> None:
        self._frames, self._seconds, self._worst = self._frames + 1, self._seconds + seconds, max(self._worst, seconds)
        if self._seconds >= PERIOD:
            self.rows = (
                ("FPS", f"{self._frames / self._seconds:.0f}"),
                ("FRAME", f"{1000 * self._seconds / self._frames:.1f} ms"),
                ("WORST", f"{1000 * self._worst:.1f} ms"),
            )
            self._frames, self._seconds, self._worst = 0, 0.0, 0.0
