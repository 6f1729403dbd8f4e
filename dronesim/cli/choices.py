"""From the names on a command line to the things they stand for."""

from dronesim.course.track import Track, load_track
from dronesim.game.lineup import named_drone, own_drone
from dronesim.garage.drone import Drone
from dronesim.profile.tunes import load_tune
from dronesim.storage.folders import find_file


def choose(track: str, drone: str | None, tune: str | None) -> tuple[Track, Drone]:
    chosen, (_, flown) = choose_stock(track, drone)
    return chosen, flown if tune is None else flown.with_tune(load_tune(tune))


def choose_stock(track: str, drone: str | None) -> tuple[Track, tuple[str, Drone]]:
    chosen = load_track(track)
    return chosen, named_drone(drone) if drone is not None else own_drone(chosen, find_file("tracks", track))
