"""The track, drone and mode that the pilot last picked, as a plan to fly."""

from collections.abc import Callable

from dronesim.client.plan import FlightPlan
from dronesim.course.track import load_track
from dronesim.game.lineup import named_drone, own_drone
from dronesim.profile.pilot_drone import pilot_drone
from dronesim.profile.settings import Settings
from dronesim.storage.errors import InputError
from dronesim.storage.folders import find_file

FIRST_TRACK, FIRST_DRONE = "split-s", "racer-5"
BENCH_DRONE = "trainer"  # What a pilot who has chosen no drone builds on: everyone owns its parts.


def chosen_plan(settings: Settings, warn: Callable[[str], object]) -> FlightPlan:
    """A file that has gone or broken since it was picked gives way to a shipped one."""
    chosen = settings.chosen
    try:
        track = load_track(path := find_file("tracks", chosen.track or FIRST_TRACK))
    except InputError as error:
        warn(f"{error}. Another track takes its place.")
        track = load_track(path := find_file("tracks", FIRST_TRACK))
    try:
        drone_id, stock = named_drone(chosen.drone) if chosen.drone else own_drone(track, path)
    except InputError as error:
        warn(f"{error}. Another drone takes its place.")
        drone_id, stock = named_drone(FIRST_DRONE)
    return FlightPlan(track, pilot_drone(settings, stock, drone_id), chosen.mode, stock=(drone_id, stock))
