"""Figures of a track that need no map."""

import math
from itertools import pairwise

from dronesim.course.openings import openings_of
from dronesim.course.track import Track


def route_length(track: Track) -> float:
    """Of one lap, in straight lines between the points where a pilot would go through."""
    aims = {opening.id: opening.aim for placed in track.objects for opening in openings_of(placed)}
    points = [aims[step.opening] for step in track.passes]
    return sum(math.dist(a, b) for a, b in pairwise(points + points[:1] if track.circuit else points))
