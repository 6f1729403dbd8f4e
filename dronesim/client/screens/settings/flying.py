"""The tab for the camera and the pilot's aids."""

import math

from dronesim.client.screens.settings.editor import Editor
from dronesim.client.shell.canvas import CENTRE, Canvas, Point
from dronesim.client.shell.theme import ACCENT, MUTED, WHITE, Face, faded
from dronesim.client.ui import Rect, Ui

MOST_ANGLE = 80  # Degrees: the most that every Betaflight release takes. A larger one from a file is still flown.
ADVICE = {
    "Camera tilt": "More tilt keeps the horizon in view at speed. Start near 20°; racers fly 40° to 55°. "
    "Each drone keeps its own.",
    "Field of view": "Across the FPV picture. Wider shows more of a turn, and makes gates look smaller.",
    "Camera's own field of view": "Each drone shows what its camera would. Turn it off to keep one for all.",
    "Video noise": "Far from the pad or behind things, analogue video fills with snow and digital breaks up.",
    "Angle limit": "How far the drone leans at full stick in angle mode and altitude hold.",
    "Keyboard sensitivity": "How far a held key moves roll, pitch and yaw.",
    "Propeller damage": "Hits chip the propellers, which then give less thrust, and a hard one wrecks the drone. "
    "A restart or a respawn mends it.",
    "Prop wash": "How much the drone shakes as it sinks through its own wake. Rooms always fly 100%.",
}


class FlyingTab:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor

    def build(self, ui: Ui, area: Rect) -> None:
        editor, settings = self._editor, self._editor.settings
        left, right = area.columns(1, 1, gap=24)
        ui.heading(left.cut_top(22), "Camera")
        editor.set_camera_tilt(ui.slider(left.cut_top(), "Camera tilt", editor.drone.camera_tilt, -30, 90, unit="°"))
        self._build_picture_rows(ui, left)
        ui.heading(left.cut_top(22), "Handling")
        limit = ui.slider(left.cut_top(), "Angle limit", editor.tune.angle_limit, 10, MOST_ANGLE, unit="°")
        editor.set_angle_limit(round(limit))
        keys = ui.slider(left.cut_top(), "Keyboard sensitivity", settings.keyboard.sensitivity, 25, 200, 5, unit="%")
        editor.edit("keyboard", sensitivity=round(keys))
        wash = ui.slider(left.cut_top(), "Prop wash", settings.flying.prop_wash, 0, 200, 10, unit="%")
        damage = ui.toggle(left.cut_top(), "Propeller damage", settings.flying.prop_damage)
        editor.edit("flying", prop_wash=round(wash), prop_damage=damage)
        top, bottom = right.rows(1, 1)
        view, advice = bottom.columns(1, 1, gap=8)
        ui.paragraph(ui.panel(advice), ADVICE.get(ui.focused.label if ui.focused else "", ""))
        self._draw_pictures(ui, top, view)

    @property
    def _fov(self) -> int:
        return self._editor.settings.display.fov or min(round(self._editor.drone.video.fov_degrees), 150)

    def _build_picture_rows(self, ui: Ui, area: Rect) -> None:
        editor, display, before = self._editor, self._editor.settings.display, self._fov
        fov = round(ui.slider(area.cut_top(), "Field of view", before, 30, 150, unit="°"))
        own = ui.toggle(area.cut_top(), "Camera's own field of view", display.fov is None)
        noise = ui.toggle(area.cut_top(gap=20), "Video noise", display.video_noise)
        editor.edit("display", fov=None if own and fov == before else fov, video_noise=noise)

    def _draw_pictures(self, ui: Ui, top: Rect, bottom: Rect) -> None:
        drone, fov = self._editor.drone, self._fov
        side, lean = top.columns(1, 1, gap=8)
        x, y = _frame(ui, side, f"Camera {drone.camera_tilt:g}° up")
        _draw_ray(ui.canvas, (x + 20, y + 36), drone.camera_tilt)
        _draw_side(ui.canvas, (x - 34, y + 36), 0)
        x, y = _frame(ui, lean, f"Leans {drone.tune.angle_limit}° at most")
        ui.canvas.line([(x - 100, y), (x + 100, y)], faded(WHITE, 0.25), 1)
        _draw_wedge(ui.canvas, (x, y), 84, -drone.tune.angle_limit, 0)
        _draw_side(ui.canvas, (x, y), drone.tune.angle_limit)
        x, y = _frame(ui, bottom, f"{fov}° across")
        _draw_wedge(ui.canvas, (x, y + 32), 120, 90 - fov / 2, 90 + fov / 2)
        _draw_top(ui.canvas, (x, y + 50))


def _frame(ui: Ui, rect: Rect, caption: str) -> Point:
    inner = ui.panel(rect)
    ui.label(inner.cut_bottom(16, 4), caption, 16, MUTED, Face.TEXT, CENTRE)
    return inner.centre


def _polar(origin: Point, radius: float, degrees: float) -> Point:
    return origin[0] + radius * math.cos(math.radians(degrees)), origin[1] - radius * math.sin(math.radians(degrees))


def _draw_wedge(canvas: Canvas, tip: Point, radius: float, start: float, end: float) -> None:
    low, high = sorted((start, end))
    arc = [_polar(tip, radius, high + (low - high) * n / 24) for n in range(25)]
    if high - low >= 1:
        canvas.polygon([tip, *arc], faded(ACCENT, 0.2))
    canvas.line(arc, ACCENT, 2)


def _draw_ray(canvas: Canvas, lens: Point, tilt: float) -> None:
    canvas.line([lens, _polar(lens, 100, 0)], faded(WHITE, 0.25), 1)
    _draw_wedge(canvas, lens, 76, 0, tilt)
    canvas.line([lens, _polar(lens, 100, tilt)], ACCENT, 2.5)


def _draw_side(canvas: Canvas, centre: Point, lean: float) -> None:
    def bar(thickness: float, *points: Point, opacity: float = 1.0) -> None:
        turned = [_polar(_polar(centre, ahead, -lean), up, 90 - lean) for ahead, up in points]
        canvas.line(turned, faded(WHITE, opacity), thickness)

    bar(4, (-54, 0), (54, 0))
    bar(14, (-20, 9), (20, 9))
    for ahead in (-48, 48):
        bar(10, (ahead, 0), (ahead, 13))
        bar(2.5, (ahead - 23, 17), (ahead + 23, 17), opacity=0.6)


def _draw_top(canvas: Canvas, centre: Point) -> None:
    for degrees in (45, 135, 225, 315):
        canvas.disc(_polar(centre, 22, degrees), 13, faded(WHITE, 0.25))
        canvas.line([centre, _polar(centre, 24, degrees)], WHITE, 3.5)
    canvas.box((centre[0] - 5, centre[1] - 17), (10, 30), WHITE, 3)
