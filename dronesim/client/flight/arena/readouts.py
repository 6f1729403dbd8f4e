"""A match's readouts: the clock, the leaders, who shot whom, health, and the calls in the middle."""

import math

from dronesim.client.flight.arena.effects import ArenaEffects
from dronesim.client.flight.arena.marks import SHIELD, health_colour
from dronesim.client.osd.layout import GAP, MARGIN, PANEL_HEIGHT, ROUNDING
from dronesim.client.shell.canvas import CENTRE, RIGHT, Canvas
from dronesim.client.shell.theme import ACCENT, BAD, GOOD, INK, MUTED, PANEL, WHITE, Colour, Face, Icon, faded
from dronesim.flight.block import TICKS_PER_SECOND
from dronesim.rules.arena import DAMAGE, FULL_HEALTH, minutes_text, ranks

LEADERS, LEADERS_WIDTH, LINE = 4, 196, 25
FEED_SECONDS, KILL_SECONDS = 6.0, 1.8
HEART, SHIELD_ICON, WRECK_ICON = "\uf004", "\uf3ed", "\uf714"  # In Font Awesome.


def draw_readouts(canvas: Canvas, effects: ArenaEffects) -> None:
    match = effects.match
    canvas.keep(_draw_clock, math.ceil(match.time_left), match.limits.kills)
    _draw_leaders(canvas, effects)
    _draw_feed(canvas, effects)


def draw_health(canvas: Canvas, effects: ArenaEffects, slot: int, y: float) -> None:
    canvas.keep(_draw_health, y, effects.match.scores[slot].health, effects.match.shielded(slot))


def draw_calls(canvas: Canvas, effects: ArenaEffects) -> None:
    match, slot, middle = effects.match, effects.subject, canvas.width / 2
    kills = [(effects.clock - when, down) for when, down in effects.kills if down.by == slot and slot is not None]
    if match.ended is not None:
        winners = [n for n, rank in enumerate(ranks(match.scores)) if rank == 1]
        yours = match.session.flying and winners == [slot]
        text = "You win" if yours else f"{effects.names[winners[0]]} wins" if len(winners) == 1 else "A draw"
        _draw_banner(canvas, 0.33 * canvas.height, text, ACCENT if yours else WHITE, "Match over")
    elif -3 <= match.time < 0.8:
        word, colour = (str(math.ceil(-match.time)), WHITE) if match.time < 0 else ("GO", GOOD)
        shade = faded(colour, (0.8 - match.time) / 0.3)
        canvas.text((middle, 0.33 * canvas.height), word, 104, shade, Face.DISPLAY, CENTRE, outlined=True)
    elif slot is not None and (down := match.downs.get(slot)):
        wait = max(math.ceil((down.back - match.tick_of(slot)) / TICKS_PER_SECOND), 1)
        text = "Wrecked" if down.by is None else f"Shot down by {effects.names[down.by]}"
        health = 0 if down.by is None else match.scores[down.by].health
        left = f"They have {health} health  ·  " if health else ""
        _draw_banner(canvas, 0.27 * canvas.height, text, WHITE, f"{left}Back in {wait}")
    elif kills and (shown := (KILL_SECONDS - kills[-1][0]) / 0.3) > 0:
        text = f"{effects.names[kills[-1][1].victim]} down"
        canvas.text((middle, 0.33 * canvas.height), text, 30, faded(ACCENT, shown), Face.DISPLAY, CENTRE, outlined=True)


def _draw_banner(canvas: Canvas, y: float, text: str, colour: Colour, below: str) -> None:
    x, half, dark = canvas.width / 2, canvas.measure(text, 38, Face.DISPLAY) / 2 + 10, faded(INK, 0.7)
    x, half, fade = (round(length * canvas.scale) / canvas.scale for length in (x, half, 110))  # Or a seam shows.
    canvas.side_gradient((x - half - fade, y - 32), (fade, 88), faded(INK, 0), dark)
    canvas.side_gradient((x + half, y - 32), (fade, 88), dark, faded(INK, 0))
    canvas.gradient((x - half, y - 32), (2 * half, 88), dark, dark)
    canvas.text((x, y), text, 38, colour, Face.DISPLAY, CENTRE)
    canvas.text((x, y + 35), below, 17, MUTED, align=CENTRE)


def _draw_clock(canvas: Canvas, seconds: int, kills: int) -> None:
    x = canvas.width / 2
    canvas.box((x - 70, MARGIN), (140, 66), PANEL, ROUNDING)
    canvas.text((x, MARGIN + 25), minutes_text(seconds), 38, BAD if seconds <= 10 else WHITE, Face.DISPLAY, CENTRE)
    canvas.text((x, MARGIN + 52), f"FIRST TO {kills}" if kills else "MOST KILLS", 13, MUTED, align=CENTRE)


def _draw_leaders(canvas: Canvas, effects: ArenaEffects) -> None:
    """Draw the top few scores. The last row gives way to the pilot's own."""
    places = ranks(effects.match.scores)
    order = sorted(range(len(places)), key=places.__getitem__)
    shown = order[:LEADERS] if effects.subject not in order[LEADERS:] else [*order[: LEADERS - 1], effects.subject]
    rows = (
        (places[n], effects.names[n], effects.colours[n], effects.match.scores[n].kills, n == effects.subject)
        for n in shown
    )
    canvas.keep(_draw_rows, tuple(rows))


def _draw_rows(canvas: Canvas, rows: tuple[tuple[int, str, Colour, int, bool], ...]) -> None:
    canvas.box((MARGIN, MARGIN), (LEADERS_WIDTH, LINE * len(rows) + 12), PANEL, ROUNDING)
    for row, (rank, name, colour, kills, own) in enumerate(rows):
        y, ink = MARGIN + 6 + LINE * (row + 0.5), WHITE if own else MUTED
        if own:
            canvas.box((MARGIN + 5, y - LINE / 2), (LEADERS_WIDTH - 10, LINE), faded(WHITE, 0.14), 5)
        canvas.text((MARGIN + 19, y), str(rank), 16, ink, Face.DISPLAY, CENTRE)
        canvas.box((MARGIN + 32, y - 7), (4, 14), colour, 1)
        canvas.text((MARGIN + 44, y), *canvas.fitted(name, 114, 16), ink)
        canvas.text((MARGIN + LEADERS_WIDTH - 14, y), str(kills), 19, ACCENT if own else WHITE, Face.DISPLAY, RIGHT)


def _draw_feed(canvas: Canvas, effects: ArenaEffects) -> None:
    y = MARGIN + PANEL_HEIGHT + GAP + 14
    for when, down in reversed(effects.kills):
        if (shown := (FEED_SECONDS - effects.clock + when) / 0.4) <= 0:
            return
        words = [(effects.names[slot], effects.colours[slot]) for slot in (down.by, down.victim) if slot is not None]
        width = sum(canvas.measure(name, 15) for name, _ in words) + (32 if down.by is not None else 22)
        x = canvas.width - MARGIN - width - 10
        canvas.box((x - 10, y - 13), (width + 20, 26), faded(PANEL, shown), 6)
        if down.by is not None:
            x += canvas.text((x, y), words[0][0], 15, faded(words[0][1], shown)) + 10
        canvas.text(
            (x + 6, y), WRECK_ICON if down.by is None else Icon.SIGHT, 13, faded(WHITE, shown), Face.ICONS, CENTRE
        )
        canvas.text((x + 22, y), words[-1][0], 15, faded(words[-1][1], shown))
        y += 30


def _draw_health(canvas: Canvas, y: float, health: int, shielded: bool) -> None:
    """Draw the health bar, with a block for each hit that the drone can take."""
    colour, x = SHIELD if shielded else health_colour(health), canvas.width / 2 - 160
    canvas.box((x, y - 20), (320, 40), PANEL, ROUNDING)
    canvas.text((x + 22, y), SHIELD_ICON if shielded else HEART, 17, colour, Face.ICONS, CENTRE)
    canvas.text((x + 86, y), str(health), 27, WHITE, Face.DISPLAY, RIGHT)
    for block in range(FULL_HEALTH // DAMAGE):
        left, fill = x + 98 + 21 * block, colour if block * DAMAGE < health else faded(WHITE, 0.16)
        canvas.polygon([(left + 3, y - 8), (left + 20, y - 8), (left + 17, y + 8), (left, y + 8)], fill)
