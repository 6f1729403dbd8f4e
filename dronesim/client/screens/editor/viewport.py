"""The scene as a widget: it hands the pointer to the tools, and steers the camera."""

from collections import deque
from dataclasses import dataclass

import pygame

from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import Point, units
from dronesim.client.shell.devices import key_name
from dronesim.client.shell.theme import ACCENT, INK, WHITE, faded
from dronesim.client.ui import Rect, Ui
from dronesim.client.ui.gestures import MOST_WAITING, WHEEL_STEP
from dronesim.controls.commands import MenuCommand
from dronesim.editor.state import EditorState, Tool
from dronesim.editor.tool_controller import ToolController
from dronesim.editor.viewpoint import Outlook

NAME = "Scene"
NOTCH = 1.18
PACE, HURRY, TURNING, ZOOMING = 0.7, 3.0, 280.0, 4.0  # A second: distances to the target, times that, units, a factor.
NUDGES = {MenuCommand.UP: (1, 0), MenuCommand.DOWN: (-1, 0), MenuCommand.LEFT: (0, -1), MenuCommand.RIGHT: (0, 1)}
SHIFTS = {"left shift", "right shift"}


@dataclass(slots=True)
class _Stroke:
    """A press of the mouse with its own release. Presses reach widgets one a frame, so several may be waiting."""

    start: Point
    shift: bool
    end: Point | None = None


class Viewport:
    def __init__(self, app: App, state: EditorState) -> None:
        self._app, self._state = app, state
        self.tools = ToolController(state)
        self.pointer: Point | None = None  # While it is over the scene. Keys and buttons work at the middle.
        self._held: set[str] = set()
        self._strokes: deque[_Stroke] = deque(maxlen=MOST_WAITING)
        self._stroke: _Stroke | None = None  # The one that is dragging, unless a stick or a key is.

    @property
    def shift(self) -> bool:
        return not SHIFTS.isdisjoint(self._held)

    def reset(self) -> None:
        self._held.clear()
        self._strokes.clear()
        self.tools.release()

    def listen(self, seconds: float, *, keys: bool = True) -> None:
        """Without `keys`, letters are being typed, and only Shift counts."""
        viewpoint = self._state.viewpoint
        scale = units(self._app.window.size)[0]
        for event in self._app.events:
            if event.type == pygame.KEYDOWN and not getattr(event, "mod", 0) & (pygame.KMOD_CTRL | pygame.KMOD_GUI):
                self._held.add(key_name(event))
            elif event.type == pygame.KEYUP:
                self._held.discard(key_name(event))
            elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
                self._strokes.append(_Stroke((event.pos[0] / scale, event.pos[1] / scale), self.shift))
            elif event.type == pygame.MOUSEBUTTONUP and event.button == pygame.BUTTON_LEFT:
                if stroke := self._strokes[-1] if self._strokes else self._stroke:
                    stroke.end = stroke.end or (event.pos[0] / scale, event.pos[1] / scale)
            elif event.type == pygame.MOUSEMOTION and any((buttons := getattr(event, "buttons", (0, 0, 0)))[1:]):
                steer = viewpoint.pan if buttons[1] or self.shift else viewpoint.turn
                steer(event.rel[0] / scale, event.rel[1] / scale)
        if not keys:
            self._held &= SHIFTS
        self._fly(min(seconds, 0.1))
        viewpoint.keep_above(self._state.layout.site.terrain)

    def build(self, ui: Ui, rect: Rect) -> None:
        state, tools, gesture = self._state, self.tools, ui.gesture
        widget, middle = ui.interact(rect, NAME), rect.centre
        at = gesture.pointer or (middle if widget.focused else None)
        self.pointer = at if at and rect.contains(at) else None
        if at and widget.activated:
            self._follow(None, down=False)
            self._stroke = None
            while widget.pressed_at and self._strokes and not self._stroke:
                self._stroke = stroke if (stroke := self._strokes.popleft()).start == at else None
            tools.press(at, add=self._stroke.shift if self._stroke else self.shift)
        self._follow(gesture.pointer, down=gesture.down)
        if self.pointer and gesture.wheel:
            towards = tools.surface(self.pointer)
            far = towards is None or state.viewpoint.metres_per_unit(towards) > 3 * state.viewpoint.metres_per_unit(
                state.viewpoint.target
            )
            state.viewpoint.zoom(NOTCH ** min(max(gesture.wheel / WHEEL_STEP, -20), 20), None if far else towards)
        if widget.focused and state.document.selection and state.tool is not Tool.PLACE and not tools.drag:
            for command, (ahead, right) in NUDGES.items():
                if ui.take(command):
                    state.nudge(*((0, 0, ahead) if self.shift else (ahead, right)))
        if not tools.drag:
            tools.hover(self.pointer)
        if widget.focused and gesture.pointer is None:
            _draw_sight(ui, rect, middle)

    def _follow(self, pointer: Point | None, *, down: bool) -> None:
        end = self._stroke.end if self._stroke else None
        if self.tools.drag:
            if at := end or pointer:
                self.tools.move(at)
            if end or not down:
                self.tools.release()

    def _fly(self, seconds: float) -> None:
        held, viewpoint = self._held, self._state.viewpoint
        pairs = ("w", "s"), ("d", "a"), ("e", "q"), ("l", "j"), ("k", "i"), ("-", "=")
        ahead, right, up, turn, tilt, away = (seconds * ((more in held) - (less in held)) for more, less in pairs)
        if viewpoint.outlook is Outlook.TOP:
            up, away = 0.0, away + up
        pace = PACE * (HURRY if self.shift else 1)
        viewpoint.travel(pace * ahead, pace * right, pace * up)
        if turn or tilt:
            viewpoint.turn(TURNING * turn, TURNING * tilt)
        viewpoint.zoom(ZOOMING**away)


def _draw_sight(ui: Ui, rect: Rect, at: Point) -> None:
    ui.canvas.outline(rect.at, rect.size, faded(ACCENT, 0.7), 8, 2)
    for colour, thickness in ((faded(INK, 0.7), 4.5), (WHITE, 2)):
        for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            ui.canvas.line([(at[0] + n * dx, at[1] + n * dy) for n in (6, 16)], colour, thickness)
