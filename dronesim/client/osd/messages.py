"""Panels of words: prompts, warnings, calls, notices and control hints. They wrap, and are never shortened."""

from collections.abc import Sequence
from typing import NamedTuple

from dronesim.client.osd.arrangement import Arrangement
from dronesim.client.osd.layout import ROUNDING, OsdPanel, PanelSpace
from dronesim.client.shell.canvas import CENTRE, Canvas
from dronesim.client.shell.drawing import CAP_HEIGHT, HINT_GAP, HINT_SIZE, draw_keycaps, keycaps_width
from dronesim.client.shell.theme import INK, PANEL, WHITE, Colour, Face, faded
from dronesim.controls.hints import Hint
from dronesim.controls.notices import Notices
from dronesim.profile.settings import OsdElement

SIDE, LINE, DETAIL_SIZE = 13.0, 1.2, 18.0
FADE_STEPS, NOTICE_FADES = 16, 0.3


class OsdMessage(NamedTuple):
    text: str
    colour: Colour = WHITE
    plate: Colour = faded(INK, 0.78)
    icon: str = ""
    icon_colour: Colour | None = None
    controls: tuple[str, ...] = ()  # Key caps, in place of an icon.
    detail: str = ""
    size: float = 22.0
    face: Face = Face.DISPLAY
    opacity: float = 1.0


def stepped(opacity: float) -> float:
    """An opacity in a few steps, so that a fading panel is not built again for every frame."""
    return round(min(max(opacity, 0.0), 1.0) * FADE_STEPS) / FADE_STEPS


def message_panel(space: PanelSpace, message: OsdMessage) -> OsdPanel:
    """A message on a plate. Its detail follows on the same line if there is room, and else goes below."""
    canvas, size, face, opacity = space.canvas, message.size, message.face, message.opacity
    lead = size + 8 if message.icon else keycaps_width(canvas, message.controls) + 6 * bool(message.controls)
    room, step = max(space.width - 2 * SIDE - lead, 5 * size), LINE * size
    lines = canvas.wrapped(message.text, room, size, face) or [""]
    details = canvas.wrapped(message.detail, room, DETAIL_SIZE, Face.BOLD)
    widest = max(canvas.measure(line, size, face) for line in lines)
    detail_width = max((canvas.measure(line, DETAIL_SIZE) for line in details), default=0.0)
    if len(lines) == len(details) == 1 and widest + 14 + detail_width <= room:
        detail_at, width, height = (widest + 14, step / 2 + 1), widest + 14 + detail_width, step
    else:
        detail_at, width = (0.0, step * len(lines) + LINE * DETAIL_SIZE / 2), max(widest, detail_width)
        height = step * len(lines) + LINE * DETAIL_SIZE * len(details)
    width, height, left = width + lead + 2 * SIDE, height + 10, SIDE + lead

    def draw(canvas: Canvas) -> None:
        canvas.box((0, 0), (width, height), faded(message.plate, opacity), ROUNDING)
        if message.icon:
            tint = faded(message.icon_colour or message.colour, opacity)
            canvas.text((SIDE + size / 2, 5 + step / 2), message.icon, 0.8 * size, tint, Face.ICONS, CENTRE)
        draw_keycaps(canvas, (SIDE, 5 + step / 2), message.controls, opacity)
        for row, line in enumerate(lines):
            canvas.text((left, 5 + step * (row + 0.5)), line, size, faded(message.colour, opacity), face)
        for row, line in enumerate(details):
            at = left + detail_at[0], 5 + detail_at[1] + LINE * DETAIL_SIZE * row
            canvas.text(at, line, DETAIL_SIZE, faded(WHITE, opacity))

    words = _hint_text(Hint(message.controls, message.text)), message.detail
    return OsdPanel(width, height, draw, tuple(filter(None, words)))


def hints_panel(space: PanelSpace, hints: Sequence[Hint], opacity: float = 1.0) -> OsdPanel:
    """Control hints in a row, which goes on below where it is too long."""
    x, y, width, places = 10.0, 6 + CAP_HEIGHT / 2, 0.0, list[tuple[float, float]]()
    for hint in hints:
        length = keycaps_width(space.canvas, hint.controls) + 4 + space.canvas.measure(hint.action, HINT_SIZE)
        if places and x + length + 12 > space.width:
            x, y = 10.0, y + CAP_HEIGHT + 4
        places.append((x, y))
        x, width = x + length + HINT_GAP, max(width, x + length + 12)
    height = y + CAP_HEIGHT / 2 + 6

    def draw(canvas: Canvas) -> None:
        canvas.box((0, 0), (width, height), faded(PANEL, opacity), ROUNDING)
        for hint, (left, middle) in zip(hints, places, strict=True):
            caps = draw_keycaps(canvas, (left, middle), hint.controls, opacity)
            canvas.text((left + caps + 4, middle), hint.action, HINT_SIZE, faded(WHITE, opacity))

    return OsdPanel(width, height, draw)


def _hint_text(hint: Hint) -> str:
    return f"{'/'.join(hint.controls)}: {hint.action}" if any(hint.controls) else hint.action


def add_call(panels: Arrangement, message: OsdMessage) -> None:
    panels.add(OsdElement.CALLS, message_panel, message)


def add_prompt(panels: Arrangement, hint: Hint) -> None:
    panels.add(OsdElement.PROMPTS, message_panel, OsdMessage(hint.action, controls=hint.controls))


def add_hints(panels: Arrangement, hints: Sequence[Hint], opacity: float = 1.0) -> None:
    if shown := stepped(opacity):
        panels.add(OsdElement.HINTS, hints_panel, tuple(hints), shown)


def add_notices(panels: Arrangement, notices: Notices) -> None:
    for notice in notices.shown:
        opacity = stepped(notice.seconds_left / NOTICE_FADES)
        panels.add(OsdElement.NOTICES, message_panel, OsdMessage(notice.text, size=17, face=Face.BOLD, opacity=opacity))
