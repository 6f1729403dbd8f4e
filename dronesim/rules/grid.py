"""The starting grid: a place for each drone beside the pad, on its level and clear of everything."""

import math

import numpy as np
from msgspec.structs import replace

from dronesim.course.course import Course, build_course
from dronesim.course.track import Start, Track
from dronesim.maths import Vector

SPACING = 4.5  # Between slots, in drone radii: more than a whole drone of air.
ROOM = 1.5  # Kept from solids, in radii.
_COLUMNS, _ROWS = 12, 10  # Searched to each side of the pad, and behind it.


def starting_grid(track: Track, count: int, radius: float) -> list[Track]:
    """The track as each entrant flies it; the first starts on the pad itself. `radius` is the largest drone's.

    Rows are arcs about the first gate, so that all in one row have as far to go. Where the pad stands on something too
    small for them all, slots are shared.
    """
    course = build_course(track)
    slots: list[Vector] = []
    for x, y in _candidates(course, SPACING * radius) if count > 1 else ():
        if slot := _footing(course, x, y, radius):
            slots.append(slot)
            if len(slots) == count - 1:
                break
    tracks = [track, *(replace(track, start=Start(slot, track.start.yaw)) for slot in slots)]
    return [tracks[place % len(tracks)] for place in range(count)]


def _candidates(course: Course, spacing: float) -> list[tuple[float, float]]:
    """Places to try for a slot, best first: one in the next row is worth one eight further out along this."""
    pad, yaw = np.array(course.pad[:2]), math.radians(course.track.start.yaw)
    gate = course.route[0].aim[:2] if course.route else pad
    if math.dist(gate, pad) < _COLUMNS / 2 * spacing:  # An arc would close on itself.
        gate = pad + 1000 * np.array([math.cos(yaw), math.sin(yaw)])
    reach, bearing = math.dist(gate, pad), math.atan2(*(pad - gate)[::-1])
    places = [(row, column) for row in range(_ROWS) for column in range(-_COLUMNS, _COLUMNS + 1) if row or column]
    places.sort(key=lambda place: (8 * place[0] + abs(place[1]), place))
    polar = ((reach + row * spacing, bearing + column * spacing / reach) for row, column in places)
    # Rounded, so that machines whose sines differ in the last bit agree.
    return [(round(float(gate[0]) + r * math.cos(a), 3), round(float(gate[1]) + r * math.sin(a), 3)) for r, a in polar]


def _footing(course: Course, x: float, y: float, radius: float) -> Vector | None:
    """A slot here, if the pad's surface (ground or solid) reaches it, with open air above and towards the pad."""
    solids, pad, room = course.solids, course.pad, ROOM * radius
    on_ground = pad[2] - float(course.terrain.height(*pad[:2])) < 1e-3
    z = round(float(course.terrain.height(x, y)), 3) if on_ground else pad[2]
    if (floor := course.model_floor(x, y, z)) > (z if on_ground else -math.inf):  # It is uneven, as the ground is.
        z, on_ground = floor, True
    corners = np.array([(x + dx, y + dy, z) for dx in (-room, room) for dy in (-room, room)])
    if np.abs(solids.clearance(corners)).max() > (0.2 * room if on_ground else 0.005):  # A slope, or an edge.
        return None
    if solids.clearance((x, y, z + 0.1 * room))[0] < 0.08 * room:  # Under something low, such as a mat.
        return None
    above = np.array([x, y, z + 1.1 * room])
    ways = (np.add(above, (0, 0, 2 * room)), np.add(pad, (0, 0, 1.1 * room)))
    return (x, y, z) if all(solids.sphere_cast(above, end, room) == 1 for end in ways) else None
