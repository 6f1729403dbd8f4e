"""The warning that says why the FPV picture is going."""

from dronesim.camera.view import View
from dronesim.client.shell.canvas import Canvas
from dronesim.client.shell.theme import ACCENT, BAD, INK, WARNING_ICON, WHITE, Face

HEIGHT = 0.36  # Of the canvas: under the notices, and above the crosshair.
NO_PICTURE = 0.2  # Under this signal, snow or lost blocks hide the scene.


def draw_video_warning(canvas: Canvas, view: View) -> None:
    if view.loss_cause:
        canvas.keep(_draw_banner, view.loss_cause, view.signal < NO_PICTURE)


def _draw_banner(canvas: Canvas, cause: str, lost: bool) -> None:
    text = f"{'Video lost' if lost else 'Weak video'}: {cause}"
    width, y = canvas.measure(text, 22) + 32, canvas.height * HEIGHT
    x = (canvas.width - width) / 2
    canvas.box((x - 16, y - 21), (width + 34, 42), INK, 8)  # Opaque, to be read over snow.
    canvas.text((x, y), WARNING_ICON, 19, BAD if lost else ACCENT, Face.ICONS)
    canvas.text((x + 32, y), text, 22, WHITE)
