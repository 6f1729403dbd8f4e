import shutil
import sys
import threading
from pathlib import Path

import numpy as np
import pygame
import pytest

from dronesim.camera.manager import CameraMode
from dronesim.client.screens.replays.player import PlayerScreen, open_player
from dronesim.client.shell.routes import Route
from dronesim.game.flight import Flight
from dronesim.game.ghosts import MOST_FILES, GhostChoices
from dronesim.game.recording import Recorder
from dronesim.game.verification import verify
from dronesim.render.quality import Quality
from dronesim.replay import library
from dronesim.replay.chunks import ChunkKind
from dronesim.replay.reader import read_replay
from tests.replay.runs import CLIMB, OVAL, forged, in_json, racer, record_hop, record_laps
from tools.client_rig import VirtualRadio


def take_off(rig):
    rig.hold("space")
    rig.frame(drawn=False)
    rig.hold("w")
    rig.wait(0.8)
    rig.hold()


@pytest.fixture
def player_screen(menus, tmp_path):
    flights = {"Ada": Flight(racer(), OVAL, autopilot=True), "Bob": Flight(racer(), OVAL, "angle")}
    with Recorder(flights, tmp_path / "two.dsreplay") as recorder:
        for flight in flights.values():
            flight.step(CLIMB, 4000)
    menus.app.stage.quality = Quality.LOW
    return open_player(menus.app, recorder.path)


def test_each_run_that_takes_off_is_kept_and_verifies(rig):
    rig.wait(0.2)
    rig.tap("r")  # This one never left the pad.
    take_off(rig)
    rig.tap("pageup")
    rig.tap("m")
    rig.tap("r")
    take_off(rig)
    rig.tap("escape")
    rig.click("Watch replay")
    assert isinstance(rig.top, PlayerScreen)
    assert rig.top.player.length == pytest.approx(rig.flight.state.time, abs=0.011)
    rig.screen.leave()
    assert [verify(read_replay(path)).valid for path in library.files()] == [True, True]


def test_leaving_a_flight_does_not_wait_for_the_pruning(rig, monkeypatch):
    old, release, prune = record_hop(library.new_path()), threading.Event(), library.prune
    monkeypatch.setattr(library, "BUDGET_BYTES", 1)
    monkeypatch.setattr(library, "prune", lambda budget: release.wait(60) and prune(budget))
    interval = sys.getswitchinterval()
    take_off(rig)
    rig.screen.leave()
    (pruning,) = [thread for thread in threading.enumerate() if thread.name == "pruning"]
    assert old.exists()
    release.set()
    pruning.join(60)
    assert (library.files(), sys.getswitchinterval()) == ([rig.screen.recording.last], pytest.approx(interval))


def test_race_it_flies_against_a_friend_s_file_even_with_four_chosen(menus, tmp_path):
    record_laps(first := library.new_path(), 1)
    choices = GhostChoices()
    for _ in range(MOST_FILES):
        choices = choices.with_file(OVAL, Path(shutil.copy(first, library.new_path())))
    choices.save()
    (tmp_path / "Ana.dsreplay").write_bytes(
        forged(first.read_bytes(), ChunkKind.CARD, in_json(lambda card: card | {"created": 5}))
    )
    menus.app.stage.quality = Quality.LOW
    menus.app.go(Route.REPLAYS)
    menus.drop(tmp_path / "Ana.dsreplay")
    theirs = menus.top.chosen.path
    menus.click("Race it")
    assert menus.top.flight.course.track.name == OVAL.name
    assert GhostChoices.load().files_for(OVAL) == [*choices.files_for(OVAL)[1:], theirs]


def test_a_clip_is_started_and_stopped_by_hand(rig):
    take_off(rig)
    rig.tap("v")
    rig.wait(0.5)
    rig.tap("v")
    (clip,) = [one for one in library.listing() if one.spared]
    assert clip.summary.seconds == pytest.approx(0.5, abs=0.04)
    assert read_replay(clip.path).traces[0].state_at(0).position[2] > 0.2
    assert "Clip saved in Replays" in rig.messages


def test_a_folder_that_cannot_be_written_gives_a_notice(open_rig, home):
    home.mkdir()
    library.folder().write_text("in the way")
    take_off(rig := open_rig())
    assert rig.top is rig.screen
    assert any(message.startswith("Not recording") for message in rig.messages)


def test_the_player_pauses_steps_scrubs_and_changes_speed(menus, player_screen):
    player = player_screen.player
    menus.wait(1.0)
    assert player.time == pytest.approx(1.0)
    assert player.frame().sweep is not None
    menus.tap("space")
    menus.wait(0.1)
    paused_at = player.time
    assert player.frame().sweep is None
    menus.press("step on")
    assert (player.time, player.frame().sweep) == (pytest.approx(paused_at + 1 / 60), None)
    menus.go_to("Sticks")
    menus.go_to("Back")
    menus.tap(",")
    assert player.time == pytest.approx(paused_at)

    for across in (0.75, 0.25):
        menus.click("Time", across)
        assert player.time == pytest.approx(4 * across, abs=0.05)
        assert np.array_equal(
            player.watched.state.position, player_screen.replay.traces[0].state_at(player.time).position
        )
    for key, speed in (("-", 0.1), ("=", 4)):
        for _ in range(5):
            menus.hold(key)
            menus.hold()
        menus.frame(drawn=False)
        player_screen.playback.paused, before = False, player.time
        menus.wait(0.25)
        assert player.time - before == pytest.approx(speed * 0.25)
    menus.wait(1.0)
    assert (player.time, player_screen.playback.paused) == (4.0, True)


def test_any_camera_shows_any_drone_and_a_radio_alone_works_the_player(menus, player_screen):
    radio, player, seen = VirtualRadio(), player_screen.player, set()
    menus.wait(2.0)
    menus.pick(radio, "play")
    menus.pick(radio, "Drone", 0.9)
    radio.unplug()
    assert (player_screen.playback.paused, player.watched.trace.name) == (True, "Bob")
    assert player.view.position == pytest.approx(player.watched.state.position, abs=0.2)
    for _ in CameraMode:
        menus.tap("c")
        seen.add(player.cameras.mode)
    assert seen == set(CameraMode)

    player.cameras.cut(CameraMode.ORBIT)
    menus.click("hide")
    before = player.view.position
    menus.hold("a")
    menus.wait(0.4)
    assert np.linalg.norm(player.view.position - before) > 0.1
    pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, pos=(9, 9), button=pygame.BUTTON_RIGHT))
    menus.frame()
    assert menus.top is player_screen


def answer(rig, text):
    rig.type(text)
    rig.tap("return")
    rig.frame()


def test_the_library_takes_a_dropped_file_and_renames_searches_verifies_and_deletes(menus, tmp_path):
    own = record_hop(library.new_path())
    menus.app.go(Route.REPLAYS)
    screen = menus.top
    menus.press("Rename")
    answer(menus, "../CON")
    assert read_replay(own).card.name == "../CON"

    menus.drop(record_hop(tmp_path / "From Bob.dsreplay"))
    menus.wait(0.3)
    assert {"From Bob", "../CON"} <= set(menus.labels)
    menus.click("Search")
    answer(menus, "con")
    assert "From Bob" not in menus.labels
    menus.click("Verify")
    for _ in range(100):
        menus.frame(drawn=False)
    assert screen.verdicts[own].valid
    menus.click("Delete")
    menus.click("Delete")
    assert [one.title for one in library.listing()] == ["From Bob"]

    (tmp_path / "holiday.jpg").write_bytes(b"\xff\xd8\xff")
    menus.drop(tmp_path / "holiday.jpg")
    assert "holiday.jpg: is not a dronesim replay" in menus.top.text
