"""What the player draws over the picture: names, the lap's clock, the speed and the sticks."""

from bisect import bisect_right

from dronesim.client.osd import SPEED_UNITS, clock_text
from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import CENTRE, RIGHT, Canvas
from dronesim.client.shell.drawing import draw_name_tags, draw_sticks
from dronesim.client.shell.theme import ACCENT, GOOD, MUTED, PANEL, WHITE, Face
from dronesim.controls.player_controller import MODE_NAMES
from dronesim.render.screening import Screening

MARGIN, LAPS_SHOWN = 24, 5


def draw_names(canvas: Canvas, app: App, screening: Screening) -> None:
    renderer = app.stage.renderer(screening.course)
    places = ((screening.replay.card.called(each.trace.name), each.state.position) for each in screening.present[1:])
    draw_name_tags(canvas, ((name, *renderer.project(screening.view, canvas.pixels, at)) for name, at in places))


def draw_gimbals(canvas: Canvas, app: App, screening: Screening, bottom: float) -> None:
    sticks = screening.watched.trace.sticks_at(screening.time)
    draw_sticks(canvas, (MARGIN + 84, bottom - 40), sticks, app.inputs.source.stick_mode, side=80)


def draw_speed(canvas: Canvas, app: App, screening: Screening, bottom: float) -> None:
    (per_speed, unit), watched = SPEED_UNITS[app.settings.current.display.units], screening.watched
    right = canvas.width - MARGIN
    canvas.box((right - 150, bottom - 66), (150, 66), PANEL, 8)
    canvas.text((right - 62, bottom - 43), f"{per_speed * watched.state.speed:.0f}", 34, WHITE, Face.DISPLAY, RIGHT)
    canvas.text((right - 54, bottom - 38), unit, 16, MUTED)
    mode = MODE_NAMES[watched.trace.mode_at(screening.time)] if watched.state.armed else "Disarmed"
    canvas.text((right - 75, bottom - 15), f"{mode}  ·  {watched.state.volts:.1f} V", 14, MUTED, Face.TEXT, CENTRE)


def draw_laps(canvas: Canvas, screening: Screening, top: float) -> None:
    """The lap under way, above those flown by now."""
    trace, now = screening.watched.trace, screening.time
    done = trace.laps[: bisect_right(trace.laps, now, key=lambda lap: lap.end)]
    best = min((lap.seconds for lap in done), default=None)
    rows = [(f"Lap {n}", lap.seconds, lap.seconds == best) for n, lap in enumerate(done, 1)][-LAPS_SHOWN:]
    passed = bisect_right(trace.passes, now, key=lambda passed: passed.time)
    begun = next((trace.passes[n].time for n in range(passed - 1, -1, -1) if trace.passes[n].index == 0), None)
    under_way = begun is not None and (not done or begun >= done[-1].end)
    if not (rows or under_way):
        return
    left, right = canvas.width - MARGIN - 190, canvas.width - MARGIN - 14
    canvas.box((left, top), (190, 16 + 36 * under_way + 24 * len(rows)), PANEL, 8)
    if begun is not None and under_way:
        canvas.text((left + 14, top + 26), f"Lap {len(done) + 1}", 16, ACCENT)
        canvas.text((right, top + 26), clock_text(now - begun), 26, WHITE, Face.DISPLAY, RIGHT)
    for row, (label, seconds, is_best) in enumerate(reversed(rows)):
        y = top + 20 + 36 * under_way + 24 * row
        canvas.text((left + 14, y), label + "  best" * is_best, 16, GOOD if is_best else MUTED, Face.TEXT)
        canvas.text((right, y), clock_text(seconds), 17, GOOD if is_best else WHITE, align=RIGHT)
