"""A lesson's panel in flight: its steps, clock and hint, and its targets in the world."""

import math
from collections.abc import Iterable
from itertools import groupby

import numpy as np

from dronesim.camera.view import View
from dronesim.client.marker import draw_gate_marker
from dronesim.client.osd.layout import GAP, MARGIN, PADDING, ROUNDING
from dronesim.client.shell.canvas import CENTRE, RIGHT, Canvas
from dronesim.client.shell.theme import (
    ACCENT,
    BAD,
    CASING,
    GOOD,
    GUIDE,
    INK,
    MUTED,
    PANEL,
    WHITE,
    Colour,
    Face,
    Icon,
    faded,
)
from dronesim.course.objects import Kind
from dronesim.course.openings import Opening
from dronesim.game.modes.lesson import LessonMode
from dronesim.maths import Floats
from dronesim.render.renderer import Renderer
from dronesim.rules.lessons.judge import Verdict
from dronesim.rules.lessons.lesson import StepKind

WIDTH, STEP_ROW, STEPS_SHOWN = 330, 24, 5
HINT_SETTLES = 0.12  # s for which a hint must stand before it is shown, so that two do not flicker.
HURRY = 10.0  # s left.
PLAN_RADIUS, PLAN_ZONE = 54, 26  # The plan, and the target within it.


class LessonPanel:
    def __init__(self, mode: LessonMode) -> None:
        self._mode = mode
        self.hint = self._coming = ""
        self._stood = 0.0

    def advance(self, seconds: float) -> None:
        hint = self._mode.judge.hint
        self._stood, self._coming = self._stood + seconds if hint == self._coming else 0.0, hint
        if self._stood >= HINT_SETTLES:
            self.hint = hint

    def draw(self, canvas: Canvas, *, hints: bool = True) -> None:
        judge = self._mode.judge
        bottom = self._draw_steps(canvas)
        if judge.verdict:
            _draw_banner(canvas, judge.verdict)
            return
        if judge.task.step.kind in (StepKind.HOVER, StepKind.LAND):
            self._draw_plan(canvas, bottom + GAP)
        if hints and self.hint:
            width = canvas.measure(self.hint, 26, Face.DISPLAY)
            x, y = (canvas.width - width) / 2 + 14, MARGIN + 24
            canvas.box((x - 48, y - 24), (width + 70, 48), faded(INK, 0.75), 24)
            canvas.text((x - 20, y), Icon.BULB, 20, ACCENT, Face.ICONS, CENTRE)
            canvas.text((x, y), self.hint, 26, WHITE, Face.DISPLAY)

    def _draw_steps(self, canvas: Canvas) -> float:
        """Draw the lesson's steps, and return where the panel ends."""
        judge, lesson = self._mode.judge, self._mode.lesson
        first = max(min(judge.steps_done - 1, len(lesson.steps) - STEPS_SHOWN), 0)
        steps = lesson.steps[first : first + STEPS_SHOWN]
        left, right, height = MARGIN + PADDING, MARGIN + WIDTH - PADDING, 62 + STEP_ROW * len(steps)
        canvas.box((MARGIN, MARGIN), (WIDTH, height), PANEL, ROUNDING)
        hurry = lesson.seconds - judge.seconds < HURRY and not judge.verdict
        clock = f"{lesson.seconds - judge.seconds:.0f} s left" if hurry else f"{judge.seconds:.1f} s"
        canvas.text((right, MARGIN + 22), clock, 20, BAD if hurry else WHITE, align=RIGHT)
        title = canvas.shortened(lesson.title.upper(), WIDTH - 110, 19, Face.DISPLAY)
        canvas.text((left, MARGIN + 22), title, 19, WHITE, Face.DISPLAY)
        for number, step in enumerate(steps, first):
            y, now = MARGIN + 52 + STEP_ROW * (number - first), number == judge.steps_done
            if number < judge.steps_done:
                canvas.text((left + 6, y), Icon.CHECK, 13, GOOD, Face.ICONS, CENTRE)
            else:
                canvas.text(
                    (left + 6, y),
                    Icon.PLAY if now else Icon.RECORD,
                    12 if now else 6,
                    ACCENT if now else MUTED,
                    Face.ICONS,
                    CENTRE,
                )
            say = canvas.shortened(step.say, right - left - 20, 15, Face.TEXT)
            canvas.text((left + 20, y), say, 15, WHITE if now else faded(MUTED, 0.8), Face.TEXT)
        y = MARGIN + height - 15
        canvas.box((left, y), (right - left, 5), faded(WHITE, 0.2), 2.5)
        if (progress := min(judge.task.progress, 1.0)) > 0:
            canvas.box((left, y), ((right - left) * progress, 5), GOOD, 2.5)
        return MARGIN + height

    def _draw_plan(self, canvas: Canvas, top: float) -> None:
        """Draw a plan with the drone in the middle, nose up. Beside it goes its height against the target's."""
        state, step = self._mode.flight.state, self._mode.judge.task.step
        offset, nose = np.subtract(step.at or state.position, state.position), state.axes[:2, 0]
        nose = nose / max(math.hypot(*nose), 1e-6)
        seen = np.array([offset[0] * nose[1] - offset[1] * nose[0], -(offset[:2] @ nose)]) * PLAN_ZONE / step.radius
        seen *= min(1.0, (PLAN_RADIUS + PLAN_ZONE / 2) / max(math.hypot(*seen), 1e-6))
        side, colour = 2 * PLAN_RADIUS + 12, GOOD if self._mode.judge.task.progress > 0 else ACCENT
        x, y = MARGIN + side / 2, top + side / 2
        canvas.box((MARGIN, top), (side + 44, side), PANEL, ROUNDING)
        canvas.box((MARGIN + side, top + 8), (1, side - 16), faded(WHITE, 0.2))
        with canvas.clipped((MARGIN, top + 2), (side, side - 4)):
            canvas.disc((x + seen[0], y + seen[1]), PLAN_ZONE, faded(colour, 0.25))
            corner = x + seen[0] - PLAN_ZONE, y + seen[1] - PLAN_ZONE
            canvas.outline(corner, (2 * PLAN_ZONE, 2 * PLAN_ZONE), colour, PLAN_ZONE, 2)
        canvas.polygon([(x, y - 9), (x + 7, y + 7), (x, y + 3), (x - 7, y + 7)], WHITE)
        bar, half = MARGIN + side + 22, 3 if step.kind is StepKind.LAND else PLAN_ZONE * 0.8
        middle = y - min(max(offset[2] / step.band * PLAN_ZONE * 0.8, half - PLAN_RADIUS), PLAN_RADIUS - half)
        canvas.box((bar - 9, middle - half), (18, 2 * half), faded(colour, 0.25), 3)
        canvas.outline((bar - 9, middle - half), (18, 2 * half), colour, 3, 2)
        canvas.box((bar - 14, y - 1.5), (28, 3), WHITE, 1.5)


def _draw_banner(canvas: Canvas, verdict: Verdict) -> None:
    text, colour = (verdict.fault.headline.upper(), BAD) if verdict.fault else ("PASSED", GOOD)
    width, y = canvas.measure(text, 44, Face.DISPLAY), canvas.height * 0.34
    x = (canvas.width - width) / 2 + 22
    canvas.box((x - 72, y - 36), (width + 104, 72), faded(INK, 0.78), 12)
    canvas.text((x - 32, y), Icon.CROSS if verdict.fault else Icon.CHECK, 34, colour, Face.ICONS, CENTRE)
    canvas.text((x, y), text, 44, colour, Face.DISPLAY)


MIDDLE = 0.4  # m: the small ring to aim for.
NEAREST = 0.25  # m ahead of the camera. A line is broken where it comes nearer.
_CIRCLE = np.array([(math.cos(angle), math.sin(angle), 0) for angle in np.linspace(0, math.tau, 41)])
_UP = np.array([0.0, 0.0, 1.0])


def draw_target(canvas: Canvas, renderer: Renderer, view: View, mode: LessonMode) -> None:
    judge, flight = mode.judge, mode.flight
    step, progress = judge.task.step, judge.task.progress
    if judge.verdict or step.at is None:
        return
    at, colour = np.array(step.at), WHITE if progress > 0 else GUIDE
    ring = at + step.radius * _CIRCLE
    if step.kind is StepKind.HOVER:
        for side in (-1, 1):
            draw_path(canvas, renderer, view, ring + side * step.band * _UP, colour, 3)
        for foot in ring[2:-1:5]:
            post = foot + np.linspace(-step.band, step.band, 4)[:, None] * _UP
            draw_path(canvas, renderer, view, post, colour, 2)
        draw_path(canvas, renderer, view, at + MIDDLE * _CIRCLE[::2], GUIDE, 2.5)
    else:
        draw_path(canvas, renderer, view, ring, colour if step.kind is StepKind.LAND else WHITE, 3)
    outside = math.dist(at[:2], flight.state.position[:2]) > step.radius or at[2] > flight.state.position[2] + 4
    if step.kind is StepKind.ORBIT or outside:
        draw_gate_marker(canvas, renderer, view, Opening("", at, np.eye(3), 1, 1, Kind.WAYPOINT), judge.words.lengths)


def draw_path(
    canvas: Canvas, renderer: Renderer, view: View, points: Iterable[Floats], colour: Colour, thickness: float
) -> None:
    for ahead, run in groupby(points, lambda point: (point - view.position) @ view.axes[:, 0] > NEAREST):
        pixels = [renderer.project(view, canvas.pixels, point) for point in run] if ahead else []
        if len(pixels) > 1:
            line = [(x / canvas.scale, y / canvas.scale) for x, y, _ in pixels]
            canvas.line(line, faded(CASING, colour[3]), thickness + 4)
            canvas.line(line, colour, thickness)
