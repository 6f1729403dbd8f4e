"""From the names on a command line to the things they stand for."""

from pathlib import Path

from dronesim.course.track import Track, load_track
from dronesim.garage.drone import Drone
from dronesim.garage.files import load_drone
from dronesim.profile.tunes import load_tune
from dronesim.storage.errors import InputError
from dronesim.storage.folders import find_file


def choose(track: str, drone: str | None, tune: str | None) -> tuple[Track, Drone]:
    chosen = load_track(track)
    flown = load_drone(drone) if drone is not None else _own_drone(chosen, find_file("tracks", track))
    return chosen, flown if tune is None else flown.with_tune(load_tune(tune))


def _own_drone(track: Track, path: Path) -> Drone:
    """A track names a drone, or a drone file beside it."""
    try:
        return load_drone(path.parent / track.drone if track.drone.lower().endswith(".toml") else track.drone)
    except InputError as error:
        raise InputError(path, str(error), "drone") from error
