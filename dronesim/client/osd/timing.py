"""The clock, the splits and the list of laps."""

from collections.abc import Sequence

from dronesim.client.osd.figures import clock_text, signed_text
from dronesim.client.osd.layout import GAP, MARGIN, PADDING, PANEL_HEIGHT, PANEL_WIDTH, ROUNDING
from dronesim.client.shell.canvas import CENTRE, RIGHT, Canvas
from dronesim.client.shell.theme import ACCENT, BAD, GOOD, MUTED, PANEL, WHITE, Colour, Face, faded
from dronesim.rules.laps import LapTimer

CLOCK_WIDTH, SPLIT_WIDTH = 232, 112
LAPS_LISTED = 5
LAP_SHOWN = 3.0  # Seconds that a finished lap stays on the clock.


def clock_face(timer: LapTimer, now: float) -> tuple[str, float, Colour]:
    """The clock's title, seconds and colour. A run that ends away from the start stays up until the next begins."""
    running, laps, word = timer.lap_time(now), timer.laps, _lap_word(timer.circuit)
    if running is None and not laps:
        return "FLY THE FIRST GATE TO START", 0.0, WHITE
    if running is not None and not (timer.circuit and laps and running < min(LAP_SHOWN, laps[-1] / 2)):
        return f"{word} {len(laps) + 1}", running, WHITE
    title = f"{word} {len(laps)}" if timer.circuit else "FINISH"
    if len(laps) == 1:
        return title, laps[-1], ACCENT
    gain = laps[-1] - min(laps[:-1])
    return f"{title}   {signed_text(gain, 3)}", laps[-1], GOOD if gain < 0 else ACCENT


def draw_clock(canvas: Canvas, timer: LapTimer, now: float) -> None:
    gates = len(timer.route)
    draw_clock_face(canvas, clock_face(timer, now), timer.passed and (timer.next_index or gates), gates)


def draw_clock_face(canvas: Canvas, face: tuple[str, float, Colour], passed: int, gates: int) -> None:
    title, shown, colour = face
    canvas.keep(_draw_clock_panel, title, colour, passed, gates)
    canvas.text((canvas.width / 2, MARGIN + 46), clock_text(shown), 46, colour, Face.DISPLAY, CENTRE)


def _draw_clock_panel(canvas: Canvas, title: str, colour: Colour, passed: int, gates: int) -> None:
    middle = canvas.width / 2
    canvas.box((middle - CLOCK_WIDTH / 2, MARGIN), (CLOCK_WIDTH, PANEL_HEIGHT), PANEL, ROUNDING)
    canvas.text((middle, MARGIN + 16), title, 14, MUTED if colour is WHITE else colour, align=CENTRE)
    _draw_progress(canvas, (middle - 100, MARGIN + 73), 200, passed, gates)


def draw_split(canvas: Canvas, timer: LapTimer) -> None:
    """Draw the time gained on the best lap, as of the last gate, beside the clock."""
    if timer.delta is None or timer.last_index is None:
        return
    canvas.keep(_draw_split, f"GATE {timer.last_index + 1}" if timer.splits else "FINISH", timer.delta)


def _draw_split(canvas: Canvas, title: str, delta: float) -> None:
    x, colour = (canvas.width + CLOCK_WIDTH) / 2 + GAP, BAD if round(delta, 2) > 0 else GOOD
    canvas.box((x, MARGIN), (SPLIT_WIDTH, 66), PANEL, ROUNDING)
    canvas.text((x + SPLIT_WIDTH / 2, MARGIN + 16), title, 14, MUTED, align=CENTRE)
    canvas.text((x + SPLIT_WIDTH / 2, MARGIN + 43), signed_text(delta, 2), 30, colour, Face.DISPLAY, CENTRE)


def draw_lap_list(canvas: Canvas, track_name: str, laps: Sequence[float], best: float | None, *, circuit: bool) -> None:
    latest = enumerate(laps[-LAPS_LISTED:], max(len(laps) - LAPS_LISTED, 0) + 1)
    canvas.keep(_draw_laps, track_name, best, tuple((f"{_lap_word(circuit)} {n}", lap) for n, lap in latest))


def _draw_laps(canvas: Canvas, track_name: str, best: float | None, listed: tuple[tuple[str, float], ...]) -> None:
    left, right = MARGIN + PADDING, MARGIN + PANEL_WIDTH - PADDING
    canvas.box((MARGIN, MARGIN), (PANEL_WIDTH, 66 + 22 * len(listed) + 8 * bool(listed)), PANEL, ROUNDING)
    roomy = canvas.measure(track_name.upper(), 21, Face.DISPLAY) < 1.2 * (right - left)  # Capitals are wide.
    name, size = canvas.fitted(track_name.upper() if roomy else track_name, right - left, 21, Face.DISPLAY)
    canvas.text((left, MARGIN + 22), name, size, WHITE, Face.DISPLAY)
    canvas.text((left, MARGIN + 47), "BEST", 15, MUTED)
    canvas.text((right, MARGIN + 47), clock_text(best) if best else "–", 19, GOOD if best else MUTED, align=RIGHT)
    if listed:
        canvas.box((left, MARGIN + 62), (right - left, 1), faded(WHITE, 0.2))
    for row, (title, lap) in enumerate(listed):
        y = MARGIN + 78 + 22 * row
        canvas.text((left, y), title, 15, MUTED, Face.TEXT)
        canvas.text((right, y), clock_text(lap), 17, GOOD if lap == best else WHITE, align=RIGHT)


def _draw_progress(canvas: Canvas, at: tuple[float, float], width: float, passed: int, gates: int) -> None:
    """Draw the lap's progress bar, with a segment for each gate, or for each few on a long track."""
    segments = min(gates, 25)
    pitch = (width + 3) / segments
    unlit = faded(WHITE, 0.25)
    for n in range(segments):
        colour = ACCENT if (n + 1) * gates <= passed * segments else unlit
        canvas.box((at[0] + n * pitch, at[1]), (pitch - 3, 4), colour, 1.5)


def _lap_word(circuit: bool) -> str:
    return "LAP" if circuit else "RUN"
