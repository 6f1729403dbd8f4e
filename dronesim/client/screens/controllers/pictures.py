"""A transmitter with moving sticks, and bars for raw axes."""

import math
from collections.abc import Mapping, Sequence

from dronesim.client.shell.canvas import CENTRE, Canvas, Point
from dronesim.client.shell.theme import ACCENT, INK, MUTED, SLATE, WHITE, Colour, Face, blend, faded
from dronesim.client.ui import Rect, Ui
from dronesim.controls.stick_modes import STICK_JOBS
from dronesim.flight.sticks import Sticks

Pose = Mapping[str, float]  # Each job's stick, -1..1.
WIDTH, HEIGHT = 480.0, 270.0  # Of the transmitter at its natural size.
MOST_BARS = 12
_BODY: Colour = (38, 50, 72, 1.0)
_METAL: Colour = (120, 134, 158, 1.0)


def pose_of(sticks: Sticks) -> Pose:
    return {"roll": sticks.roll, "pitch": sticks.pitch, "yaw": sticks.yaw, "throttle": 2 * sticks.throttle - 1}


def draw_transmitter(
    canvas: Canvas, rect: Rect, mode: int, pose: Pose, asked: Pose | None = None, switch: float | None = None
) -> None:
    """Draw a radio. `asked` has the jobs to light, each with its way to push or 0; `switch` is a lit throw, 0..1."""
    k = min(rect.width / WIDTH, rect.height / HEIGHT)
    x, top = rect.centre[0], rect.centre[1] - k * HEIGHT / 2
    _draw_switches(canvas, (x, top + 40 * k), k, switch)
    canvas.box((x - 52 * k, top + 14 * k), (104 * k, 40 * k), SLATE, 12 * k)
    body = Rect(x - k * WIDTH / 2, top + 34 * k, k * WIDTH, k * (HEIGHT - 34))
    canvas.box(body.at, body.size, _BODY, 56 * k)
    canvas.outline(body.at, body.size, faded(WHITE, 0.14), 56 * k, 1.5)
    canvas.box((x - 30 * k, top + 62 * k), (60 * k, 26 * k), INK, 5 * k)
    canvas.text((x, top + 75 * k), f"MODE {mode}", 12.5 * k, ACCENT, Face.BOLD, CENTRE)
    canvas.disc((x, top + 146 * k), 11 * k, SLATE)
    jobs = STICK_JOBS[mode]
    for side, (upright, sideways) in ((-1, jobs[:2]), (1, jobs[2:])):
        centre = x + side * 124 * k, top + 142 * k
        _draw_gimbal(canvas, centre, k, (upright, sideways), pose, asked or {})
        lit = asked and (upright in asked or sideways in asked)
        text = f"{upright} · {sideways}".upper()
        canvas.text((centre[0], top + 248 * k), text, max(14 * k, 12), WHITE if lit else MUTED, Face.BOLD, CENTRE)


def draw_axes(ui: Ui, rect: Rect, readings: Sequence[float], jobs: Mapping[int, str]) -> None:
    """Draw a bar from the middle for each raw axis, named where it has a job."""
    shown = readings[:MOST_BARS]
    for index, (reading, cell) in enumerate(zip(shown, rect.columns(*[1] * max(len(shown), 4), gap=10), strict=False)):
        bar, colour = cell.cut_bottom(6, 3), ACCENT if index in jobs else MUTED
        ui.label(cell, jobs.get(index, f"axis {index + 1}").capitalize(), 13, colour, Face.TEXT, CENTRE)
        ui.meter(bar, 0)
        length = reading * bar.width / 2
        ui.canvas.box((bar.centre[0] + min(length, 0) - 1, bar.y), (abs(length) + 2, bar.height), colour, 3)


def _draw_switches(canvas: Canvas, at: Point, k: float, switch: float | None) -> None:
    for place in (-168, -112, 112, 168):
        lit = switch is not None and place == -168
        lean = 0.9 * (switch or 0.0) - 0.45 if lit else math.copysign(0.2, place)
        foot = at[0] + place * k, at[1]
        tip = foot[0] + 32 * k * math.sin(lean), foot[1] - 32 * k * math.cos(lean)
        canvas.line([foot, tip], ACCENT if lit else _METAL, 6 * k)
        canvas.disc(tip, 5.5 * k, ACCENT if lit else _METAL)
        canvas.box((foot[0] - 12 * k, foot[1] - 12 * k), (24 * k, 12 * k), SLATE, 3 * k)


def _draw_gimbal(canvas: Canvas, centre: Point, k: float, jobs: tuple[str, str], pose: Pose, asked: Pose) -> None:
    (x, y), reach, (upright, sideways) = centre, 46 * k, jobs
    lit = upright in asked or sideways in asked
    canvas.disc(centre, 90 * k, ACCENT if lit else faded(WHITE, 0.16))
    canvas.disc(centre, 87.5 * k, SLATE)
    canvas.box((x - 62 * k, y - 62 * k), (124 * k, 124 * k), INK, 22 * k)
    for job, (dx, dy) in ((upright, (0, -1)), (sideways, (1, 0))):
        way = asked.get(job, 0.0)
        ends = [(x - dx * reach, y - dy * reach), (x + dx * reach, y + dy * reach)]
        canvas.line(ends, faded(ACCENT, 0.55) if way else faded(WHITE, 0.16), (4 if way else 1.5) * k)
        if way:
            _draw_arrow(canvas, centre, (dx * way, dy * way), k)
    tip = x + pose.get(sideways, 0.0) * reach, y - pose.get(upright, 0.0) * reach
    colour = ACCENT if lit else WHITE
    canvas.disc(centre, 8 * k, _METAL)
    canvas.line([centre, tip], _METAL, 11 * k)
    canvas.disc(tip, 17 * k, colour)
    canvas.disc(tip, 12 * k, blend(colour, INK, 0.25))
    canvas.disc(tip, 9.5 * k, colour)


def _draw_arrow(canvas: Canvas, centre: Point, way: Point, k: float) -> None:
    (x, y), (dx, dy) = centre, way
    corners = ((82, 0), (67, 12), (67, -12))
    canvas.polygon([(x + k * (a * dx - b * dy), y + k * (a * dy + b * dx)) for a, b in corners], ACCENT)
