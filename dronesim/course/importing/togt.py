"""A race track of FSC-Lab/TOGT-Planner. As in its src/shape, a shape lies in its own xy and is flown along -z."""

import math
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from msgspec.structs import replace

from dronesim.course.angles import angles
from dronesim.course.convex import rotation_matrix
from dronesim.course.importing.draft import ImportedTrack, TrackDraft, facing
from dronesim.course.importing.fields import Field
from dronesim.course.objects import Kind, Placed
from dronesim.course.track import MAX_ROUTE, Pass
from dronesim.storage.document import MAX_NESTING
from dronesim.storage.errors import InputError, quoted, suggest
from dronesim.storage.text import MIB, read_text

MAX_BYTES = MIB
FRAME, THINNEST_FRAME = 0.15, 0.04  # m. Guesses: the file gives none.
# The planner's margins may take a whole gate, to pin its path to the centre. These are guesses.
SMALLEST, LEAST_LEFT = 0.35, 0.3  # The least that a margin may leave: in metres, and as a share.
POINT, WAYPOINT = 0.15, 1.0  # m. An opening smaller than the first stands for a point, and gets the second's width.
_WHOLE = "Their margins take all or nearly all of these, so they have their full size"
_POINTS = f"Too small to fly through, so unseen waypoints {WAYPOINT:g} m wide"
_TO_OURS = np.array([[0, 0, 1], [0, 1, 0], [-1, 0, 0]])
_TYPES = ("rectangleprisma", "triangleprisma", "pentagonprisma", "hexagonprisma", "singleball")
_APPROXIMATED = {
    "triangleprisma": "Triangles became the rectangles around them",
    "pentagonprisma": "Pentagons became the hoops within them",
    "hexagonprisma": "Hexagons became the hoops within them",
    "singleball": "Balls became unseen waypoints as wide, across the route",
}


def read(path: Path) -> ImportedTrack:
    root = Field(path, _parse(path))
    if not isinstance(root.value, dict) or not root["orders"]:
        raise InputError(path, "is not a TOGT race track: it has no list of gates under `orders`")
    orders = [root["orders"]] if isinstance(root["orders"].value, str) else root["orders"].items(MAX_ROUTE)
    for order in orders:
        if not root[order.text()]:
            raise order.error(f"no gate is called {quoted(order.text())}; {suggest(order.text(), root.value)}")
    names, draft = [order.text() for order in orders], TrackDraft(path, "TOGT", circuit=False)
    if start := root["initState"]["pos"]:
        draft.pad = start.triple()
    ways = draft.ways([root[name]["position"].triple() for name in names])
    built: dict[tuple[object, ...], tuple[str, Any]] = {}
    turned, grounded, resized = [], [], {_WHOLE: list[str](), _POINTS: list[str]()}
    for name, way in zip(names, ways, strict=True):
        gate = root[name]
        (kind, size, note), position = _opening(gate), gate["position"].triple()
        if note:
            resized[note].append(name)
        if kind is Kind.WAYPOINT:
            axes = rotation_matrix(facing(way.sum(axis=0) if np.linalg.norm(way.sum(axis=0)) > 0.1 else way[0]))
        else:
            axes = rotation_matrix(gate["rpy"].triple(0.0)) @ _TO_OURS
        # The planner takes a thin gate from either side, so a file may hold one that faces against its route.
        if against := bool((way @ axes[:, 0] <= 0).all() and (way @ axes[:, 0]).sum() < -0.7):
            turned.append(name)
        # Laps are written out gate by gate, so one gate comes back under several names.
        key = kind, size, *position.round(3), *np.outer(axes[:, 0], axes[:, 0]).round(3).ravel()
        if key not in built:
            look = {} if kind is Kind.WAYPOINT else {"frame": min(FRAME, 0.1 * min(size) + 0.005), "legs": False}
            built[key] = draft.add(kind, position, angles(axes), size, id=f"gate-{len(built) + 1}", **look).id, axes
            reach = np.abs(axes[2, 1:]) * size / 2
            if look and position[2] <= (math.hypot(*reach) if kind is Kind.HOOP else reach.sum()) + 1e-6:
                grounded.append(name)
        draft.route.append(Pass(built[key][0], bool(built[key][1][:, 0] @ axes[:, 0] > 0) != against))

    _thin_stacked_frames(draft.objects)
    for text, changed in resized.items():
        draft.tally(text, changed)
    for word, text in _APPROXIMATED.items():
        draft.tally(text, [name for name in names if root[name]["type"].text().lower() == word])
    draft.tally("Tunnels became one gate, at their middle", [n for n in names if root[n]["length"].number(0.0) > 0.001])
    draft.tally("Warning: the opening meets the ground", grounded)
    draft.tally("Flown against their heading, as the route runs", turned)
    if len(built) < len(names):
        draft.notes.append(f"The {len(names)} steps go through {len(built)} gates: repeats share one.")
    if draft.pad is not None:
        draft.pad[2] = 0
    draft.notes.append("The start is on the ground under initState. The finish is the last gate.")
    return draft.finish()


def _thin_stacked_frames(gates: list[Placed]) -> None:
    """So that no frame reaches into the opening above or below it."""
    framed = sorted((n for n, gate in enumerate(gates) if gate.frame), key=lambda n: gates[n].position)
    for pair in pairwise(framed):
        low, high = (gates[n] for n in pair)
        if low.position[:2] == high.position[:2]:
            gap = round(high.position[2] - low.position[2] - (low.size[-1] + high.size[-1]) / 2, 4)
            for n in pair:
                gates[n] = replace(gates[n], frame=min(gates[n].frame or FRAME, max(gap, THINNEST_FRAME)))


def _opening(gate: Field) -> tuple[Kind, tuple[float, ...], str]:
    """A gate's kind and size, and a note if that is not its size less its margin."""
    kind, whole = _shape(gate, 0.0)
    size = _shape(gate, 1.0)[1]
    if all(left >= min(max(SMALLEST, LEAST_LEFT * full), full) for left, full in zip(size, whole, strict=True)):
        whole = size
    elif min(whole) >= SMALLEST:
        return kind, whole, _WHOLE
    return (kind, whole, "") if min(whole) >= POINT else (Kind.WAYPOINT, (WAYPOINT,) * 2, _POINTS)


def _shape(gate: Field, margins: float) -> tuple[Kind, tuple[float, ...]]:
    """A gate's kind, and its size less that share of its margins."""

    def less(size: str, margin: str, share: float = 1.0) -> float:
        return gate[size].number(None, 0, 1000) - margins * share * gate[margin].number(0.0)

    match word := gate["type"].text().lower():
        case "rectangleprisma":
            return Kind.GATE, (less("width", "marginW"), less("height", "marginH"))
        case "triangleprisma":
            return Kind.GATE, (less("width", "margin"), less("height", "margin"))
        case "pentagonprisma":
            return Kind.HOOP, (2 * math.cos(math.pi / 5) * less("radius", "margin"),)
        case "hexagonprisma":
            return Kind.HOOP, (math.sqrt(3) * less("side", "margin"),)
        case "singleball":
            return Kind.WAYPOINT, (2 * less("radius", "margin", 0.5),) * 2
    raise gate["type"].error(f"{quoted(gate['type'].text())} is not known; {suggest(word, _TYPES)}")


def _parse(path: Path) -> Any:
    """Text, lists and tables, from the parser's events: so no tag makes an object, and no alias multiplies one."""
    top: list[Any] = []
    stack = [top]
    try:
        for event in yaml.parse(read_text(path, MAX_BYTES), getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            line = f"line {event.start_mark.line + 1}" if event.start_mark else ""
            if isinstance(event, yaml.AliasEvent):
                raise InputError(path, "YAML aliases are not read; write the value out", line)
            if isinstance(event, yaml.ScalarEvent):
                stack[-1].append(event.value)
            elif isinstance(event, yaml.CollectionStartEvent):
                if len(stack) > MAX_NESTING:
                    raise InputError(path, f"is nested deeper than the limit of {MAX_NESTING}", line)
                stack.append([])
            elif isinstance(event, yaml.CollectionEndEvent):
                items = stack.pop()
                stack[-1].append(_table(path, items, line) if isinstance(event, yaml.MappingEndEvent) else items)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f"line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise InputError(path, f"not valid YAML: {getattr(error, 'problem', None) or error}"[:200], place) from error
    if not top:
        raise InputError(path, "is empty")
    return top[0]


def _table(path: Path, items: list[Any], end: str) -> dict[str, Any]:
    table = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key, str) or key in table:
            cause = f"the key {quoted(key)} is used twice" if isinstance(key, str) else "a key must be a name"
            raise InputError(path, cause, f"the table that ends at {end}")
        table[key] = value
    return table
