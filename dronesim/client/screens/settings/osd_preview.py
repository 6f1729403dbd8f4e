"""A small picture of a flight under the pilot's OSD, arranged as the real one is."""

from dronesim.client.marker import draw_dart
from dronesim.client.osd.arrangement import Arrangement, flight_path
from dronesim.client.osd.sights import draw_crosshair, draw_horizon_line
from dronesim.client.screens.settings.osd_samples import Situation, add_sample
from dronesim.client.shell.app import App
from dronesim.client.shell.boxes import ScreenBox
from dronesim.client.shell.canvas import Canvas
from dronesim.client.shell.theme import WHITE, faded
from dronesim.client.ui import Rect
from dronesim.profile.settings import OsdElement

ZENITH, HAZE = (52, 108, 190, 1.0), (150, 186, 222, 1.0)
FAR_GRASS, NEAR_GRASS, CLOTH = (92, 138, 76, 1.0), (44, 92, 40, 1.0), (238, 96, 36, 1.0)
SKY_SHARE = 0.52


class OsdPreview:
    def __init__(self, app: App) -> None:
        self._app, self._panels = app, Arrangement()
        self.places: dict[OsdElement, Rect] = {}  # Of the panels last drawn, in the menu's units.
        self.bounds = Rect(0, 0, 0, 0)  # Likewise: the picture within its margins.

    def draw(self, canvas: Canvas, room: Rect, situation: Situation, *, path: bool = False) -> None:
        """Draw the picture as large as it fits. With `path`, the flight path is outlined."""
        settings, panels = self._app.settings.current, self._panels
        width, height = (pixels / canvas.scale for pixels in self._app.stage.picture[1])
        zoom = min(room.width / width, room.height / height)
        picture = room.centred(zoom * width, zoom * height)
        add_sample(panels, situation, settings.osd, settings.display.units)
        with (
            canvas.placed(picture.at, zoom),
            canvas.framed(canvas.origin, (round(width * canvas.scale), round(height * canvas.scale))),
        ):
            _draw_scenery(canvas)
            if path:
                clear = flight_path(canvas.width, canvas.height)
                canvas.outline(clear[:2], clear[2:], faded(WHITE, 0.35), 0, 2)
            panels.arrange(canvas, settings.osd_look)
            self._draw_sights(canvas)
            panels.draw(canvas)

        def in_menu(box: ScreenBox) -> Rect:
            return Rect(picture.x + zoom * box.x, picture.y + zoom * box.y, zoom * box.width, zoom * box.height)

        self.places = {each.element: in_menu(each.box) for each in panels.placed}
        self.bounds = in_menu(panels.bounds)

    def _draw_sights(self, canvas: Canvas) -> None:
        shown = self._app.settings.current.osd
        if shown.horizon:
            draw_horizon_line(canvas, (0.0, 1.0), (SKY_SHARE - 0.5) * canvas.height)
        if shown.crosshair:
            draw_crosshair(canvas)
        if shown.marker:
            draw_dart(canvas, (canvas.width / 2 + 110, SKY_SHARE * canvas.height - 96), (0.0, 1.0), 20, 1.0)


def _draw_scenery(canvas: Canvas) -> None:
    """Draw sky, grass and a gate."""
    skyline, x = SKY_SHARE * canvas.height, canvas.width / 2 + 110
    canvas.gradient((0, 0), (canvas.width, skyline + 2), ZENITH, HAZE)
    canvas.gradient((0, skyline), (canvas.width, canvas.height - skyline), FAR_GRASS, NEAR_GRASS)
    for left in (x - 66, x + 48):
        canvas.box((left, skyline - 84), (18, 124), CLOTH)
    canvas.box((x - 66, skyline - 86), (132, 20), WHITE)
