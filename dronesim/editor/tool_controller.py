"""The pointer in the scene: what is under it, and what a press, a drag and a release mean to each tool."""

import math

import numpy as np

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
    def __init__(self, desk: EditorState) -> None:
        self.desk = desk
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
        desk, viewpoint = self.desk, self.desk.viewpoint
        camera = viewpoint.position.tobytes(), viewpoint.axes.tobytes(), viewpoint.size
        tool = desk.tool, desk.in_hand, desk.spin, desk.preferences
        if (state := (at, camera, tool, desk.document.version, desk.document.selection)) == self._hover_for:
            return
        self._hover_for = state
        self.hovered = self.handle = self.ghost = self.tape_end = None
        if at is None:
            return
        if desk.tool is Tool.PLACE:
            self.ghost = None if (surface := self.surface(at)) is None else desk.ghost(surface)
        elif desk.tool is Tool.TAPE:
            self.tape_end = self._tape_point(at)
        elif (handle := handle_at(handles(desk), at)) is not None:
            self.handle = handle
        elif hit := self._pick(at):
            self.hovered = hit[0]

    def surface(self, at: Point) -> Floats | None:
        return self.desk.layout.surface(self.desk.viewpoint.ray(at))

    def press(self, at: Point, *, add: bool = False) -> None:
        desk = self.desk
        self.release()
        self.hover(None)
        if desk.tool is Tool.PLACE:
            self.drag = None if (surface := self.surface(at)) is None else Aim(desk, at, surface)
        elif desk.tool is Tool.TAPE:
            if (point := self._tape_point(at)) is not None:
                self.tape = [*self.tape[1 - MOST_TAPE_POINTS :], point]
        elif desk.tool is Tool.ROUTE:
            self._edit_route(at, remove=add)
        else:
            self._grab(at, add=add or desk.adding)

    def move(self, at: Point) -> None:
        if self.drag and at != self._last:
            self.moving |= math.dist(at, self.drag.start) > (AIM_SLOP if isinstance(self.drag, Aim) else SLOP)
            if self.moving:
                self._last = at
                self.drag.to(at)

    def release(self) -> None:
        if self._clicked is not None and not self.moving:
            self.desk.document.select([self._clicked])
        if isinstance(self.drag, Aim) and self.desk.in_hand is None:
            self.desk.tool = Tool.MOVE  # There is one pad.
        self.drag, self.moving, self._clicked, self._last = None, False, None, None

    def cancel(self) -> None:
        self.desk.document.cancel(self.drag)
        self._clicked = None
        self.release()

    def _pick(self, at: Point) -> tuple[int, Floats] | None:
        viewpoint = self.desk.viewpoint
        return self.desk.layout.pick(viewpoint.ray(at), SLACK / viewpoint.focal_length)

    def _grab(self, at: Point, *, add: bool) -> None:
        desk, document = self.desk, self.desk.document
        if not add and (handle := handle_at(handles(desk), at)):
            self.drag, self.handle = handle_drag(desk, at, handle), handle
        elif (hit := self._pick(at)) is None:
            self.drag = Lasso(desk, at, add=add)
            document.select((), add=add)
        elif add:
            document.toggle(hit[0])
        else:
            self._clicked = key = hit[0]
            others = [k for k in document.selection if k != key] if key in document.selection else []
            document.select([*others, key])
            self.drag = Slide(desk, at, hit[1])

    def _edit_route(self, at: Point, *, remove: bool) -> None:
        desk, content = self.desk, self.desk.content
        if (hit := self._pick(at)) is None:
            desk.document.select(())
        elif not remove:
            desk.add_to_route(*hit, after=desk.step)
        elif steps := [n for n, step in enumerate(content.route) if content.owners[step.opening] == hit[0]]:
            desk.document.do(routing.remove(content, steps[-1]))

    def _tape_point(self, at: Point) -> Floats | None:
        """The point that the tape measures to.

        An object's own position, so that gates are measured centre to centre; else the surface.
        """
        desk = self.desk
        if hit := self._pick(at):
            return np.array(desk.item(hit[0]).position, np.float64)
        if (point := self.surface(at)) is not None:
            point[:2] = [snapped(along, desk.preferences.grid_metres) for along in point[:2]]
        return point
