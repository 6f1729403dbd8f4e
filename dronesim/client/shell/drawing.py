"""Small pictures that several screens use."""

from collections.abc import Iterable, Sequence

from dronesim.client.shell.canvas import CENTRE, Canvas, Point
from dronesim.client.shell.labels import draw_label
from dronesim.client.shell.theme import ACCENT, ARROWS, INK, PANEL, WHITE, Face, faded
from dronesim.controls.hints import Hint
from dronesim.controls.notices import Notices
from dronesim.controls.stick_modes import STICK_JOBS
from dronesim.flight.sticks import Sticks

CAP_HEIGHT, CAP_GAP, HINT_GAP, HINT_SIZE = 22, 3, 20, 15


def draw_name_tags(canvas: Canvas, tags: Iterable[tuple[str, float, float, bool]]) -> None:
    """Draw tags, each a name, its drone's pixel, and whether that is in front."""
    for name, x, y, in_front in sorted(tags, key=lambda tag: -tag[2]):
        if in_front:
            draw_label(canvas, (x / canvas.scale, y / canvas.scale - 22), name, 16, ACCENT, reach=40)


def keycaps_width(canvas: Canvas, labels: Sequence[str]) -> float:
    return sum(_cap_width(canvas, label) + CAP_GAP for label in labels)


def draw_keycaps(canvas: Canvas, at: Point, labels: Sequence[str], opacity: float = 1.0) -> float:
    """Draw a row of key caps, and return its width."""
    x, y = at
    for label in labels:
        width = _cap_width(canvas, label)
        canvas.box((x, y - CAP_HEIGHT / 2), (width, CAP_HEIGHT), faded(WHITE, 0.92 * opacity), 4)
        text, size, face = (ARROWS[label], 12, Face.ICONS) if label in ARROWS else (label, 14, Face.BOLD)
        canvas.text((x + width / 2, y), text, size, faded(INK, opacity), face, CENTRE)
        x += width + CAP_GAP
    return x - at[0]


def draw_hint_row(canvas: Canvas, centre: Point, hints: Sequence[Hint], opacity: float = 1.0) -> None:
    widths = [keycaps_width(canvas, hint.controls) + 4 + canvas.measure(hint.action, HINT_SIZE) for hint in hints]
    total = sum(widths) + HINT_GAP * (len(hints) - 1)
    x, y = centre[0] - total / 2, centre[1]
    canvas.box((x - 10, y - 18), (total + 22, 36), faded(PANEL, opacity), 8)
    for hint, width in zip(hints, widths, strict=True):
        caps = draw_keycaps(canvas, (x, y), hint.controls, opacity)
        canvas.text((x + caps + 4, y), hint.action, HINT_SIZE, faded(WHITE, opacity))
        x += width + HINT_GAP


def draw_sticks(canvas: Canvas, centre: Point, sticks: Sticks, stick_mode: int, side: float = 54) -> None:
    canvas.keep(_draw_gimbals, centre, side)
    (x, y), reach = centre, side / 2 - 7
    moved = {"roll": sticks.roll, "pitch": sticks.pitch, "yaw": sticks.yaw, "throttle": 2 * sticks.throttle - 1}
    left_up, left_right, right_up, right_right = (moved[job] for job in STICK_JOBS[stick_mode])
    for hand, right, up in ((-1, left_right, left_up), (1, right_right, right_up)):
        canvas.disc((x + hand * (side / 2 + 4) + right * reach, y - up * reach), 4.5, ACCENT)


def _draw_gimbals(canvas: Canvas, centre: Point, side: float) -> None:
    half, y = side / 2, centre[1]
    for hand in (-1, 1):
        x, reach = centre[0] + hand * (half + 4), half - 7
        canvas.box((x - half, y - half), (side, side), faded(PANEL, 0.7), 8)
        canvas.box((x - reach, y - 0.5), (2 * reach, 1), faded(WHITE, 0.35))
        canvas.box((x - 0.5, y - reach), (1, 2 * reach), faded(WHITE, 0.35))


def draw_notices(canvas: Canvas, notices: Notices, top: float) -> None:
    for row, notice in enumerate(notices.shown):
        opacity, y = notice.seconds_left / 0.3, top + 36 * row
        text = canvas.shortened(notice.text, 700, 17)
        width = canvas.measure(text, 17) + 28
        canvas.box((canvas.width / 2 - width / 2, y - 15), (width, 30), faded(INK, 0.85 * min(opacity, 1)), 15)
        canvas.text((canvas.width / 2, y), text, 17, faded(WHITE, opacity), align=CENTRE)


def _cap_width(canvas: Canvas, label: str) -> float:
    return CAP_HEIGHT if label in ARROWS else max(canvas.measure(label, 14) + 12, CAP_HEIGHT)
