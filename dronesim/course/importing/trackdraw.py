"""A project file of TrackDraw (dutchdronesquad/trackdraw), versions 1 and 2. Defaults are those of its 3D view."""

import json
import math
from collections import Counter
from pathlib import Path

import numpy as np

from dronesim.course.importing.draft import ImportedTrack, TrackDraft
from dronesim.course.importing.drawn_line import DrawnLine, Meeting
from dronesim.course.importing.fields import Field
from dronesim.course.objects import MAX_LEVELS, Kind, Placed
from dronesim.course.openings import BUILT_IN_PITCH, openings_of
from dronesim.course.track import Pass
from dronesim.maths import Floats
from dronesim.storage.errors import InputError, quoted, suggest
from dronesim.storage.text import MIB, read_text

MAX_BYTES, MAX_SHAPES, MAX_POINTS, NEWEST = 8 * MIB, 5000, 5000, 2
FOOT = 0.3048
_GATES = ("gate", "checkpoint", "tower", "ladder", "divegate")
_KINDS = (*_GATES, "flag", "cone", "barrier", "label", "polyline", "startfinish")


def read(path: Path) -> ImportedTrack:
    root = _parse(path)
    if (version := root["version"].number(1)) > NEWEST:
        raise root["version"].error(f"version {version:g} is newer than the {NEWEST} that can be read")
    draft, shapes = TrackDraft(path, "TrackDraw", root["title"].text(""), root["description"].text("")), _shapes(root)
    plan = _Plan(root["field"], draft)
    if pads := shapes["startfinish"]:
        draft.pad = plan.place(pads[0])
    drawn = [shape for shape in shapes["polyline"] if len(shape["points"].items(MAX_POINTS)) > 1]
    line = plan.line(drawn[0]) if drawn else None

    gates = [(shape, plan.gate(shape)) for shape in shapes["gate"]]
    if line is None:
        draft.route = [Pass(placed.opening_ids[0]) for _, placed in gates]
        draft.follow_neighbours()
        draft.notes.append("Warning: no route is drawn, so the gates are flown in the order they were placed.")
    met = [each for _, placed in gates for each in line.meetings(openings_of(placed))] if line else []
    met += [each for shape in shapes["flag"] if (each := plan.flag(shape, line))]
    if line:
        timed = [p for shape, p in gates if shape["meta"]["timing"]["role"].text("") == "start_finish"]
        _order(draft, line, sorted(met), timed[0].opening_ids if timed else ())
        flown = {step.opening for step in draft.route}
        draft.tally("Not on the drawn route, so not flown", [p.id for _, p in gates if flown.isdisjoint(p.opening_ids)])
    for shape in shapes["cone"]:
        across = 2 * shape["radius"].length(0.2)
        plan.add(shape, Kind.MARKER, 0, (across, 1.25 * across))
    for shape in shapes["barrier"]:
        plan.add(shape, Kind.BARRIER, 0, (shape["width"].length(3.0), shape["height"].length(1.5)))
    draft.tally(
        "Of no stated width, so of TrackDraw's usual", [p.id for s, p in gates if not (s["width"] or s["size"])]
    )
    draft.tally("Left out", ["labels"] * len(shapes["label"]) + ["further lines"] * len(drawn[1:]))
    draft.tally("Nets, fences and hurdles became banners beside the route", ["barrier"] * len(shapes["barrier"]))
    if any(step.opening.startswith("flag") for step in draft.route):
        draft.notes.append("Flags that the drawn line turns about are on the route; the others only stand there.")
    return draft.finish()


def _parse(path: Path) -> Field:
    try:
        root = Field(path, json.loads(read_text(path, MAX_BYTES)))
    except json.JSONDecodeError as error:
        raise InputError(path, f"not valid JSON: {error.msg}", f"line {error.lineno}, column {error.colno}") from error
    except InputError:
        raise
    except (RecursionError, ValueError) as error:
        raise InputError(path, "is nested too deeply, or holds a number of thousands of digits") from error
    if isinstance(root.value, dict):
        root = root["design"] or root
        if root["shapes"] or root["shapeOrder"]:
            return root
    raise InputError(path, "is not a TrackDraw project: it has no `shapes`")


def _shapes(root: Field) -> dict[str, list[Field]]:
    """The project's shapes by kind, with everything that is flown through under "gate"."""
    listed = root["shapes"].items(MAX_SHAPES) or [
        root["shapeById"][each.text()] for each in root["shapeOrder"].items(MAX_SHAPES)
    ]
    shapes: dict[str, list[Field]] = {kind: [] for kind in _KINDS}
    seen = set()
    for shape in listed:
        if (kind := shape["kind"].text().lower()) not in _KINDS:
            raise shape["kind"].error(f"{quoted(kind)} is not known; {suggest(kind, _KINDS)}")
        if (name := shape["id"].text("")) and name in seen:
            raise shape["id"].error(f"the id {quoted(name)} is used twice")
        seen.add(name)
        shapes["gate" if kind in _GATES else kind].append(shape)
    return shapes


def _order(draft: TrackDraft, line: DrawnLine, met: list[Meeting], timed: tuple[str, ...]) -> None:
    """The flying order. A lap begins at the timing gate, or else at the first gate after the pads."""
    ends_meet = math.dist(line.spots[0, :2], line.spots[-1, :2]) < 0.2 * line.length
    draft.circuit = line.closed or ends_meet
    if draft.circuit and len(met) > 1 and met[0].step == met[-1].step:
        met = met[:-1]
    first = 0
    if line.closed and draft.pad is not None:
        pads = line.nearest(draft.pad)[0]
        first = next((n for n, each in enumerate(met) if each.spot >= pads), 0)
    if draft.circuit:
        first = next((n for n, each in enumerate(met) if each.step.opening in timed), first)
    draft.route = [each.step for each in met[first:] + met[:first]]
    if not line.closed:
        ending = "its ends are close, so it is a circuit" if ends_meet else "it is flown once, end to end"
        draft.notes.append(f"The drawn route is open; {ending}.")


class _Plan:
    """Puts shapes in the world. A plan's y runs down the screen, unless its origin is at the bottom left."""

    def __init__(self, field: Field, draft: TrackDraft) -> None:
        self._draft, self._counts = draft, Counter[Kind]()
        self._up = 1 if field["origin"].text("tl").lower() == "bl" else -1
        self._top = 0.0 if self._up == 1 else field["height"].number(0.0)

    def place(self, shape: Field, z: float = 0.0) -> Floats:
        return np.array([shape["x"].number(), self._top + self._up * shape["y"].number(), z])

    def line(self, shape: Field) -> DrawnLine:
        offset = shape["x"].number(0.0), self._up * shape["y"].number(0.0), 0
        points = [self.place(point, point["z"].number(0.0)) + offset for point in shape["points"].items(MAX_POINTS)]
        return DrawnLine(np.array(points), shape["closed"].text("").lower() == "true")

    def add(
        self,
        shape: Field,
        kind: Kind,
        z: float,
        size: tuple[float, ...],
        pitch: float = 0,
        yaw: float | None = None,
        **more: object,
    ) -> Placed:
        """Add a shape to the draft. Unturned, a gate is flown up or down the plan."""
        self._counts[kind] += 1
        yaw = self._up * (shape["rotation"].number(0.0) - 90) if yaw is None else yaw
        name, color = f"{kind}-{self._counts[kind]}", shape["color"].color()
        return self._draft.add(kind, self.place(shape, z), (0, pitch, yaw), size, id=name, color=color, **more)

    def flag(self, shape: Field, line: DrawnLine | None) -> Meeting | None:
        size = (shape["poleHeight"].length(3.5),)
        if line and (turn := line.rounding(self.place(shape))):
            return Meeting(turn[0], Pass(self.add(shape, Kind.FLAG, 0, size, yaw=turn[1], side=turn[2]).id))
        self.add(shape, Kind.FLAG, 0, size)
        return None

    def gate(self, shape: Field) -> Placed:
        kind, model = shape["kind"].text().lower(), shape["meta"]["catalog"]["elementId"].text("").lower()
        if kind == "divegate":
            return self._dive_gate(shape, model)
        width, height, foot = (
            shape["width"].length(3.0),
            shape["height"].length(4.5 if kind == "ladder" else 2.0),
            shape["elevation"].number(0.0, 0),
        )
        frame = shape["thick"].number(0.2, 0.005, 10)
        if "multigp" in model:
            frame = 2 * FOOT if "7x6" in model and kind != "gate" else FOOT
        levels = shape["rungs"].whole(3, 1, MAX_LEVELS) if kind == "ladder" else shape["levels"].whole(1, 1, MAX_LEVELS)
        centre = foot + height / 2
        if kind == "ladder":  # Its height is of all its openings; a plain ladder's has the rungs in it too.
            height /= levels
            centre = foot + height / 2
            height -= 0 if "multigp" in model else min(frame, height / 2)
        if kind == "checkpoint":
            return self.add(shape, Kind.WAYPOINT, centre, (width, height))
        if levels > 1:
            return self.add(shape, Kind.LADDER, centre, (width, height, levels), frame=frame)
        return self.add(shape, Kind.TOWER if kind == "tower" else Kind.GATE, centre, (width, height), frame=frame)

    def _dive_gate(self, shape: Field, model: str) -> Placed:
        width, built_in = (shape["width"] or shape["size"]).length(2.8), BUILT_IN_PITCH[Kind.DIVE_GATE]
        if "multigp" in model:
            size, top = (width, shape["height"].length(6 * FOOT)), shape["elevation"].number(0.0, 0) or 15 * FOOT
            if "launch" in model:
                return self.add(shape, Kind.LAUNCH_GATE, top, size)
            return self.add(shape, Kind.DIVE_GATE, top - 1.5 * FOOT, size, 72.5 - built_in)  # It drops 3 ft in 10.
        # TrackDraw's types call a tilt of 90 flat, but its 3D view, which is what the designer saw, lays 0 flat.
        frame, pitch = min(shape["thick"].number(0.2, 0.005, 10), width / 2), 90 - shape["tilt"].number(0.0, -360, 360)
        return self.add(
            shape, Kind.DIVE_GATE, shape["elevation"].number(3.0), (width - frame,) * 2, pitch - built_in, frame=frame
        )
