"""Lays the sheet out: a heading, the plan, the equipment and the table of places, on as many pages as they need."""

import math
import re
from collections.abc import Iterator

import numpy as np
from PIL import Image

from dronesim.course.objects import ROUTE_KINDS, Kind
from dronesim.course.obstacles import rest_height
from dronesim.course.sheet.paper import ACCENT, GREY, HEIGHT, INK, RULE, TINT, WIDTH, Paper, text_width, wrapped
from dronesim.course.sheet.plan import Plan
from dronesim.course.sheet.schedule import ON_THE_GROUND, Entry, Schedule
from dronesim.course.survey import route_length

LEFT, RIGHT, TOP, FOOT = 12.0, WIDTH - 12, 31.0, HEIGHT - 13
ROW, TEXT = 4.3, 2.7
MOST_EQUIPMENT = 45
_SMALLEST_PLAN, _LARGEST_PLAN = 118.0, 185.0
# Heading, where it is, and how it is anchored there.
_COLUMNS = (
    ("No.", 18.0, "lm"),
    ("Obstacle", 36.0, "lm"),
    ("X", 92.0, "rm"),
    ("Y", 108.0, "rm"),
    ("Height", 123.0, "rm"),
    ("Direction", 141.0, "rm"),
    ("From last", 159.0, "rm"),
    ("Size", 164.0, "lm"),
)


def draw_pages(schedule: Schedule) -> Iterator[Image.Image]:
    entries, equipment, help_lines = schedule.entries, _equipment(schedule), _help(schedule)
    above_table = 3.5 * len(help_lines) + 10 + ROW * math.ceil(len(equipment) / 3) + 9
    spare = FOOT - TOP - above_table - ROW * (len(entries) + 1)
    height = min(spare, _LARGEST_PLAN) if spare >= _SMALLEST_PLAN else min(_LARGEST_PLAN, FOOT - TOP - above_table)
    paper, plan = Paper(), Plan(schedule, (LEFT, TOP, RIGHT, TOP + height))
    plan.draw(paper)
    y = plan.bottom + 1.5
    for line in help_lines:
        paper.text((LEFT, y), line, 2.5, GREY)
        y += 3.5
    y = _draw_equipment(paper, equipment, y + 3)

    per_page, fits = int((FOOT - TOP - 5) / ROW) - 1, max(int((FOOT - y - 5) / ROW + 1e-6) - 1, 0)
    fits = fits if fits >= min(len(entries), 6) else 0
    parts = [entries[:fits], *(entries[n : n + per_page] for n in range(fits, len(entries), per_page))]
    for number, part in enumerate(parts, 1):
        if number > 1:
            paper, y = Paper(), TOP
        _draw_heading(paper, schedule, f"Page {number} of {len(parts)}")
        if part:
            _draw_table(paper, schedule, part, y)
        yield paper.finished()


def _draw_heading(paper: Paper, schedule: Schedule, page: str) -> None:
    track, map_name = schedule.course.track, schedule.course.map.name
    length = f"{route_length(track) / schedule.unit:,.0f} {'ft' if schedule.feet else 'm'}"
    race = (
        f"{length} a lap  ·  {track.laps} lap{'s' * (track.laps > 1)}" if track.circuit else f"{length}, point to point"
    )
    facts = f"{len(track.route)} gate{'s' * (len(track.route) > 1)}  ·  {race}" if track.route else "No route"
    paper.shape([(LEFT + 1.6, 12), (LEFT + 3.6, 12), (LEFT + 2, 19), (LEFT, 19)], ACCENT)
    paper.text((LEFT + 6, 15.5), track.name, 7, bold=True, room=148)
    paper.text((RIGHT, 15.5), "SET-UP SHEET", 3.2, ACCENT, "rm", bold=True)
    paper.text((LEFT, 23), f"{facts}  ·  {map_name}", 3.2, room=150)
    paper.text((RIGHT, 23), "Feet and inches" if schedule.feet else "Metres", 3.2, INK, "rm")
    paper.line([(LEFT, 27), (RIGHT, 27)], INK, 0.35)
    paper.text((LEFT, FOOT + 3.5), track.description, 2.4, GREY, room=155)
    paper.text((RIGHT, FOOT + 3.5), f"dronesim  ·  {page}", 2.4, GREY, "rm")


def _help(schedule: Schedule) -> list[str]:
    (x, y), diagonal = schedule.corner, schedule.length(math.hypot(*schedule.size)) + " m" * (not schedule.feet)
    square = schedule.short(schedule.step * schedule.unit)
    text = (
        f"Peg out corners A to D; they are square when both diagonals measure {diagonal}. X runs from A towards B, "
        f"and Y from A towards D, in squares of {square}. Height is from the ground to the middle of the opening (a "
        "ladder's lowest, which is its first), or to a prop's foot. Direction is the way it is first flown, clockwise "
        "from the top of the plan."
    )
    if schedule.course.map.objects:
        text += f" Pale shapes are the site; on its map, A is at x = {x:.1f} m, y = {y:.1f} m."
    if schedule.unlisted:
        text += f" {schedule.unlisted:,} more props are counted but not listed."
    return list(wrapped(text.split(), 2.5, RIGHT - LEFT))


def _equipment(schedule: Schedule) -> list[tuple[int, str, str]]:
    items = schedule.equipment()
    if len(items) > MOST_EQUIPMENT:
        items[MOST_EQUIPMENT - 1 :] = [
            (sum(count for count, _, _ in items[MOST_EQUIPMENT - 1 :]), "Others", "of assorted sizes")
        ]
    return items


def _draw_equipment(paper: Paper, items: list[tuple[int, str, str]], y: float) -> float:
    paper.text((LEFT, y), "Bring", 3.4, bold=True)
    rows, wide = math.ceil(len(items) / 3), (RIGHT - LEFT) / 3
    for n, (count, name, size) in enumerate(items):
        x, line = LEFT + n // rows * wide, y + 5 + n % rows * ROW
        _tick_box(paper, x + 1, line)
        text = f"{count:,} \u00d7 {name}"
        paper.text((x + 6, line), text, TEXT, bold=True)
        used = text_width(text, TEXT, True) + 7.5
        paper.text((x + used, line), size, TEXT, GREY, room=wide - used - 1)
    return y + 5 + rows * ROW + 2


def _draw_table(paper: Paper, schedule: Schedule, entries: list[Entry], y: float) -> None:
    paper.text((LEFT, y), "Place", 3.4, bold=True)
    y += 5
    for name, x, anchor in _COLUMNS:
        paper.text((x, y), name, TEXT - 0.2, GREY, anchor, bold=True)
    for n, entry in enumerate(entries):
        y += ROW
        if n % 2 == 0:
            paper.box((LEFT, y - ROW / 2, RIGHT, y + ROW / 2), TINT)
        _tick_box(paper, LEFT + 1, y)
        for column, (cell, (_, x, anchor)) in enumerate(zip(_cells(schedule, entry), _COLUMNS, strict=True)):
            paper.text((x, y), cell, TEXT, INK, anchor, bold=column in (0, 2, 3), room={0: 17, 1: 41}.get(column, 34))
        way = 1.5 * np.array([math.sin(math.radians(entry.bearing)), -math.cos(math.radians(entry.bearing))])
        paper.arrow(np.subtract((131.5, y), way), np.add((131.5, y), way), ACCENT if entry.flown else GREY, 0.3, 1.4)
    paper.line([(LEFT, y + ROW / 2), (RIGHT, y + ROW / 2)], RULE)


def _cells(schedule: Schedule, entry: Entry) -> tuple[str, ...]:
    placed, name = entry.placed, entry.name
    if placed and placed.kind is Kind.FLAG and entry.flown:
        forward = next(step.forward for step in schedule.course.track.passes if step.opening == placed.id)
        name += f", pass on its {placed.side if forward else 'left' if placed.side == 'right' else 'right'}"
    elif placed and placed.kind is Kind.LADDER and entry.flown:
        rungs = [step.opening[-1] for step in schedule.course.track.passes if step.opening in placed.opening_ids]
        name += f", opening {' then '.join(rungs[:4])}"
    elif placed and any(tilts := [round(each) for each in placed.rotation[:2]]):
        name += f", {'pitched' if tilts[1] else 'rolled'} {tilts[1] or tilts[0]}°"
    elif placed and re.sub(r"[-_ ]?\d+$", "", placed.id.lower()) not in ("", "gate", placed.kind):
        name += f"  ·  {placed.id}"
    has_opening = placed is not None and placed.kind in ROUTE_KINDS and placed.kind not in ON_THE_GROUND
    above = entry.rise if has_opening or not placed else entry.rise - rest_height(placed)  # Else of its foot.
    rise = schedule.length(above) if has_opening or abs(above) > 0.05 else ""
    leg = "" if entry.leg is None else schedule.length(entry.leg)
    x, y = map(schedule.length, entry.place)
    return (
        entry.label,
        name,
        x,
        y,
        rise,
        f"{round(entry.bearing) % 360}°",
        leg,
        schedule.size_of(placed) if placed else "",
    )


def _tick_box(paper: Paper, x: float, y: float) -> None:
    paper.box((x, y - 1.3, x + 2.6, y + 1.3), "#ffffff", GREY, 0.2, 0.4)
