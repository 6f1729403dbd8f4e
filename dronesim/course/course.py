"""A track on its map, built into the one geometry that physics, pilots, cameras and the renderer share."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from dronesim.course.maps import Map, Wind, load_map
from dronesim.course.objects import ROUTE_KINDS, Placed
from dronesim.course.obstacles import pieces_of
from dronesim.course.openings import Opening
from dronesim.course.pieces import Pieces, place_pieces, rotation_matrix
from dronesim.course.solids import Solids
from dronesim.course.track import Track

OPEN_GROUND = Track(name="Open ground")


@dataclass(frozen=True, eq=False)
class Course:
    track: Track
    map: Map
    objects: tuple[Placed, ...]  # The track's, then the map's.
    pieces: Pieces
    openings: dict[str, Opening]  # By id: every one that the track has, on the route or not.

    @cached_property
    def route(self) -> tuple[Opening, ...]:
        return tuple(self.openings[name] for name in self.track.route)

    @cached_property
    def solids(self) -> Solids:
        return Solids(self.pieces[self.pieces["solid"]], list(self.openings.values()))

    @property
    def wind(self) -> Wind:
        return self.track.wind or self.map.wind


@lru_cache(maxsize=4)
def build_course(track: Track | None) -> Course:
    """With no track, open flat ground in still air."""
    track = track or OPEN_GROUND
    scenery = load_map(track.map)
    objects = track.objects + scenery.objects
    pieces = place_pieces([pieces_of(o) for o in objects], [o.position for o in objects], [o.rotation for o in objects])
    gates = [placed for placed in track.objects if placed.id and placed.kind in ROUTE_KINDS]
    frames = rotation_matrix(np.reshape([gate.rotation for gate in gates], (-1, 3)))
    openings = {
        gate.id: Opening(gate.id, np.array(gate.position, np.float64), axes, gate.dimensions[0], gate.dimensions[1])
        for gate, axes in zip(gates, frames, strict=True)
    }
    return Course(track, scenery, objects, pieces, openings)
