"""How large the drone is that a track is checked for."""

from pathlib import Path

from dronesim.course.track import Track
from dronesim.game.lineup import own_drone
from dronesim.garage.drone import Drone
from dronesim.physics.hull import hull_radius
from dronesim.storage.errors import InputError
from dronesim.storage.folders import user_folder


def drone_span(drone: Drone) -> float:
    """From propeller tip to propeller tip, across the diagonal."""
    return 2 * hull_radius(drone)


def span_for(track: Track, path: Path | None = None) -> float | None:
    """Of the track's own drone, if that can be loaded. `path` is the track's file."""
    try:
        return drone_span(own_drone(track, path or user_folder() / "tracks" / "track.toml")[1])
    except InputError:
        return None
