"""Shows progress while slow steps run in a thread."""

import math
from collections.abc import Callable, Sequence

from dronesim.client.shell.app import App, Screen
from dronesim.client.shell.canvas import CENTRE, RIGHT, Canvas
from dronesim.client.shell.theme import ACCENT, INK, MUTED, SLATE, WHITE, Face, faded
from dronesim.controls.commands import MenuCommand
from dronesim.storage.jobs import Job

Step = tuple[str, Callable[[], object]]

COMPILING_AFTER = 3.0  # s. Loading from the cache is over by then.
USUAL_STEP = 10.0  # s. The bar creeps within a step, whose length nobody knows.
BAR_WIDTH = 440


class LoadingScreen(Screen):
    """The logo and a bar, while the steps run."""

    shortest_frame = 0.0  # `update` waits on the thread instead, and so wakes the moment it ends.

    def __init__(self, app: App, steps: Sequence[Step]) -> None:
        super().__init__(app)
        self.commands.subscribe(MenuCommand.BACK, app.quit)
        self.progress = 0.0
        self._steps, self._step = steps, 0
        self._seconds = [0.0] * len(steps)
        self._job = Job("loading", self._work)

    @property
    def finished(self) -> bool:
        """Whether all the steps are done. It raises what a step raised."""
        if self._job.error:
            raise self._job.error
        return self._job.done

    def update(self, seconds: float) -> None:
        # Each frame takes the interpreter from the thread, so a load from the cache gets few of them.
        self._job.wait(0.04 if sum(self._seconds) > COMPILING_AFTER / 2 else 0.25)
        step = self._step
        self._seconds[step] += seconds
        self.progress = (step - math.expm1(-self._seconds[step] / USUAL_STEP)) / len(self._steps)

    def draw(self, canvas: Canvas) -> None:
        x, y, waited = canvas.width / 2, canvas.height / 2, sum(self._seconds)
        left = x - BAR_WIDTH / 2
        canvas.box((0, 0), (canvas.width, canvas.height), INK)
        canvas.gradient((0, y), (canvas.width, y + 1), INK, SLATE)
        _draw_quad(canvas, x, y - 120, waited)
        start = x - canvas.measure("DRONESIM", 72, Face.DISPLAY) / 2
        start += canvas.text((start, y - 20), "DRONE", 72, WHITE, Face.DISPLAY)
        canvas.text((start, y - 20), "SIM", 72, ACCENT, Face.DISPLAY)
        canvas.box((left, y + 46), (BAR_WIDTH, 6), faded(WHITE, 0.15), 3)
        canvas.box((left, y + 46), (BAR_WIDTH * self.progress, 6), ACCENT, 3)
        label = self._steps[self._step][0]
        canvas.text((left, y + 72), label[:1].upper() + label[1:], 17, WHITE, Face.TEXT)
        if (count := len(self._steps)) > 1:
            canvas.text((left + BAR_WIDTH, y + 72), f"{self._step + 1} of {count}", 17, MUTED, Face.TEXT, RIGHT)
        note = "The first start compiles the flight model for this computer. Later starts skip it."
        canvas.text((x, y + 140), note, 17, faded(MUTED, waited - COMPILING_AFTER), Face.TEXT, CENTRE)

    def _work(self, job: Job[None]) -> None:
        for number, (_, step) in enumerate(self._steps):
            self._step = number
            step()


def _draw_quad(canvas: Canvas, x: float, y: float, seconds: float) -> None:
    for right, down in ((-1, -1), (1, -1), (-1, 1), (1, 1)):
        hub_x, hub_y, turn = x + 26 * right, y + 26 * down, 5 * seconds * right * down
        canvas.line([(x, y), (hub_x, hub_y)], WHITE, 6)
        canvas.disc((hub_x, hub_y), 21, faded(ACCENT, 0.14))
        for blade in range(3):
            angle = turn + blade * math.tau / 3
            canvas.line([(hub_x, hub_y), (hub_x + 20 * math.cos(angle), hub_y + 20 * math.sin(angle))], ACCENT, 4)
        canvas.disc((hub_x, hub_y), 5, WHITE)
    canvas.box((x - 8, y - 14), (16, 28), WHITE, 4)
