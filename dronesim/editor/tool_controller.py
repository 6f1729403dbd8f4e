"""Turns the pointer's hovers, presses, drags and releases in the scene into the current tool's actions."""

import math

import numpy as np

from dronesim.course.datum import anchor_point
from dronesim.course.objects import Placed
from dronesim.editor import routing
from dronesim.editor.drags import Aim, Drag, Lasso, Slide, handle_drag
from dronesim.editor.gizmo import Handle, handle_at, handles
from dronesim.editor.state import EditorState, Tool
from dronesim.editor.transforms import snapped
from dronesim.editor.viewpoint import Point
from dronesim.maths import Floats

SLOP, AIM_SLOP = 4.0, 18.0  # Units that a press may wander and still be a click.
SLACK = 4.0  # Units by which a click may miss a thin pole.
MOST_TAPE_POINTS = 50


class ToolController:
    def __init__(self, state: EditorState) -> None:
        self.state = state
        self.drag: Drag | None = None
        self.moving = False  # The drag has left its slop.
        self.hovered: int | None = None
        self.handle: Handle | None = None
        self.ghost: Placed | None = None
        self.tape: list[Floats] = []
        self.tape_end: Floats | None = None  # Under the pointer.
        self._clicked: int | None = None  # One of several selected, which a click without a drag selects alone.
        self._last: Point | None = None
        self._hover_for: object = None

    def hover(self, at: Point | None) -> None:
        state, viewpoint = self.state, self.state.viewpoint
        camera = viewpoint.position.tobytes(), viewpoint.axes.tobytes(), viewpoint.size
        tool = state.tool, state.in_hand, state.anchor, state.spin, state.preferences
        if (seen := (at, camera, tool, state.document.version, state.document.selection)) == self._hover_for:
            return
        self._hover_for = seen
        self.hovered = self.handle = self.ghost = self.tape_end = None
        if at is None:
            return
        if state.tool is Tool.PLACE:
            self.ghost = None if (surface := self.surface(at)) is None else state.ghost(surface)
        elif state.tool is Tool.TAPE:
            self.tape_end = self._tape_point(at)
        elif (handle := handle_at(handles(state), at)) is not None:
            self.handle = handle
        elif hit := self._pick(at):
            self.hovered = hit[0]

    def surface(self, at: Point) -> Floats | None:
        return self.state.layout.surface(self.state.viewpoint.ray(at))

    def press(self, at: Point, *, add: bool = False) -> None:
        state = self.state
        self.release()
        self.hover(None)
        if state.tool is Tool.PLACE:
            self.drag = None if (surface := self.surface(at)) is None else Aim(state, at, surface)
        elif state.tool is Tool.TAPE:
            if (point := self._tape_point(at)) is not None:
                self.tape = [*self.tape[1 - MOST_TAPE_POINTS :], point]
        elif state.tool is Tool.ROUTE:
            self._edit_route(at, remove=add)
        else:
            self._grab(at, add=add or state.adding)

    def move(self, at: Point) -> None:
        if self.drag and at != self._last:
            self.moving |= math.dist(at, self.drag.start) > (AIM_SLOP if isinstance(self.drag, Aim) else SLOP)
            if self.moving:
                self._last = at
                self.drag.to(at)

    def release(self) -> None:
        if self._clicked is not None and not self.moving:
            self.state.document.select([self._clicked])
        if isinstance(self.drag, Aim) and self.state.in_hand is None:
            self.state.tool = Tool.MOVE  # There is one pad.
        self.drag, self.moving, self._clicked, self._last = None, False, None, None

    def cancel(self) -> None:
        self.state.document.cancel(self.drag)
        self._clicked = None
        self.release()

    def _pick(self, at: Point) -> tuple[int, Floats] | None:
        viewpoint = self.state.viewpoint
        return self.state.layout.pick(viewpoint.ray(at), SLACK / viewpoint.focal_length)

    def _grab(self, at: Point, *, add: bool) -> None:
        state, document = self.state, self.state.document
        if not add and (handle := handle_at(handles(state), at)):
            self.drag, self.handle = handle_drag(state, at, handle), handle
        elif (hit := self._pick(at)) is None:
            self.drag = Lasso(state, at, add=add)
            document.select((), add=add)
        elif add and hit[0] in document.selection:
            document.toggle(hit[0])
        elif add:
            document.select(state.with_groups([hit[0]]), add=True)
        elif hit[0] not in document.selection:  # The first click takes a whole group, and the next its one member.
            document.select(state.with_groups([hit[0]]))
            self.drag = Slide(state, at, hit[1])
        else:
            self._clicked = key = hit[0]
            document.select([*(k for k in document.selection if k != key), key])
            self.drag = Slide(state, at, hit[1])

    def _edit_route(self, at: Point, *, remove: bool) -> None:
        state, content = self.state, self.state.content
        if (hit := self._pick(at)) is None:
            state.document.select(())
        elif not remove:
            state.add_to_route(*hit, after=state.step)
        elif steps := [n for n, step in enumerate(content.route) if content.owners[step.opening] == hit[0]]:
            state.document.do(routing.remove(content, steps[-1]))

    def _tape_point(self, at: Point) -> Floats | None:
        """The point that the tape measures to.

        An object's own position, or the leg that the table measures to; else the surface.
        """
        state = self.state
        if hit := self._pick(at):
            placed = state.item(hit[0])
            return np.array([*anchor_point(placed, state.anchor), placed.position[2]])
        if (point := self.surface(at)) is not None:
            point[:2] = [snapped(along, state.preferences.grid_metres) for along in point[:2]]
        return point
