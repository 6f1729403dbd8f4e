"""A track file dropped on the window."""

import time

from dronesim.client.flight.launch import start_flight
from dronesim.client.flight.screen import FlightScreen
from dronesim.client.screens.choosing import TrackScreen
from dronesim.client.screens.importing import ImportBox
from dronesim.client.screens.replays.player import PlayerScreen
from dronesim.client.screens.title import open_title
from dronesim.course.track import load_track
from tests.client.test_coach import await_threads, ghosts_of


def dropped(rig, path):
    """The dialog that ends the import."""
    rig.drop(path)
    give_up = time.monotonic() + 120
    while isinstance(rig.top, ImportBox) and time.monotonic() < give_up:
        time.sleep(0.02)
        rig.frame(drawn=False)
    return rig.top


def test_a_file_dropped_on_the_track_list_is_imported_listed_and_chosen(menus, samples, tmp_path):
    screen = menus.open(TrackScreen(menus.app))
    (tmp_path / "other.trk").write_bytes(b"\x01\x02")

    assert "VelociDrone" in dropped(menus, tmp_path / "other.trk").text
    menus.press("OK")
    assert "Left out: labels" in dropped(menus, samples / "trackdraw-2.json").text
    menus.press("OK")
    menus.wait(0.3)

    assert menus.top is screen
    assert menus.widget("Sunday").shown
    assert menus.app.settings.current.chosen.track == "Sunday"
    assert len(load_track("Sunday").route) == 5


def test_the_title_imports_a_dropped_track_and_plays_a_dropped_replay(menus, samples):
    open_title(menus.app)
    title = menus.top

    dropped(menus, samples / "gates.csv")
    menus.tap("escape")
    assert title.plan.track == load_track(menus.app.settings.current.chosen.track) != load_track("split-s")

    menus.drop(samples / "replay-1.dsreplay")
    assert isinstance(menus.top, PlayerScreen)


def test_the_track_list_credits_the_author(menus, samples):
    menus.open(TrackScreen(menus.app))
    dropped(menus, samples / "track-2-field" / "club.toml")
    menus.press("OK")
    menus.wait(0.3)

    assert {"by Rae Vine", "By Rae Vine · Licence: CC-BY-4.0", "Two gates behind the clubhouse."} <= {*menus.texts()}
    assert load_track("Club field") == load_track(samples / "track-2-field" / "club.toml")


def test_a_dropped_pack_is_installed_and_its_ghost_is_raced(menus, samples):
    open_title(menus.app)
    title = menus.top
    report = dropped(menus, samples / "pack-1.dspack")
    assert (report.title, "Its ghost laps in" in report.text) == ("Pack installed", True)
    menus.press("OK")
    assert title.plan.track == load_track("club")

    start_flight(menus.app, title.plan)
    await_threads(menus, lambda: isinstance(menus.top, FlightScreen))
    assert [ghost.source.name for ghost in ghosts_of(menus).ghosts] == ["Rae Vine's ghost"]
