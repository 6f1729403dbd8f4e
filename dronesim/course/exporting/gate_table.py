"""A spreadsheet with the pad, a row for each step of the route, and then the gates that are not flown."""

import csv
import io
from pathlib import Path

from dronesim.course.exporting.losses import losses
from dronesim.course.importing.draft import tallied
from dronesim.course.importing.gate_table import BACKWARD, FORWARD, MAX_ROWS, NOT_FLOWN
from dronesim.course.objects import ROUTE_KINDS, SIDED, SIZES, Placed
from dronesim.course.track import Track
from dronesim.storage.cells import text_cell

_HELD = ("frame", "color", "side")
_FIRST = ("name", "kind", "x", "y", "z", "yaw", "width", "height")
_UNITS = dict.fromkeys(("x", "y", "z", "width", "height", "length", "diameter", "frame"), "m")
_UNITS |= dict.fromkeys(("yaw", "pitch", "roll"), "deg")
_Row = dict[str, str | float]


def write(track: Track, path: Path) -> tuple[bytes, list[str]]:
    """The file, with a byte order mark, without which Excel misreads names that are not ASCII; and notes."""
    owners = {name: (placed, n) for placed in track.objects for n, name in enumerate(placed.opening_ids, 1)}
    x, y, z = track.start.position
    rows: list[_Row] = [{"name": "pad", "kind": "start", "x": x, "y": y, "z": z, "yaw": _turn(track.start.yaw)}]
    for name, forward in track.passes:
        placed, rung = owners[name]
        rows.append(_row(placed) | ({"rung": rung} if len(placed.opening_ids) > 1 else {}))
        rows[-1] |= {} if forward else {"flown": BACKWARD}
    flown = {id(placed): placed for placed, _ in (owners[step.opening] for step in track.passes)}
    spare = [placed for placed in track.objects if placed.kind in ROUTE_KINDS and id(placed) not in flown]
    spare = spare[: max(MAX_ROWS - len(rows), 0)]
    rows += [_row(placed) | {"flown": NOT_FLOWN} for placed in spare]
    if any("flown" in row for row in rows):
        rows[1:] = [{"flown": FORWARD} | row for row in rows[1:]]
    columns = list(dict.fromkeys((*_FIRST, *sorted(key for row in rows for key in row))))
    writer = csv.writer(text := io.StringIO())
    writer.writerow(f"{name} ({_UNITS[name]})" if name in _UNITS else name for name in columns)
    writer.writerows([_cell(row.get(name, "")) for name in columns] for row in rows)
    written, places = [*flown.values(), *spare], dict[object, Placed]()
    doubled = [each.id for each in written if places.setdefault((each.kind, each.position), each) is not each]
    notes = losses(track, written, _HELD) + tallied("In the same place as another, so they import as that one", doubled)
    return text.getvalue().encode("utf-8-sig", "replace"), notes


def _row(placed: Placed) -> _Row:
    roll, pitch, yaw = map(_turn, placed.rotation)
    row: _Row = {"name": text_cell(placed.id), "kind": placed.kind, "yaw": yaw}
    row |= dict(zip(("x", "y", "z", *SIZES[placed.kind]), (*placed.position, *placed.dimensions), strict=True))
    more = {"roll": roll, "pitch": pitch, "frame": placed.frame, "color": placed.color}
    more |= {"side": placed.side if placed.kind in SIDED else None}
    return row | {key: value for key, value in more.items() if value}


def _turn(degrees: float) -> float:
    return 180 - (180 - degrees) % 360


def _cell(value: str | float) -> str:
    return value if isinstance(value, str) else f"{round(value, 4) + 0.0:.4f}".rstrip("0").removesuffix(".")
