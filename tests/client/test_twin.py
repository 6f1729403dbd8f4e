import math
from functools import cache

import pytest

from dronesim import load_drone
from dronesim.client.flight.screen import FlightScreen
from dronesim.client.screens.twin import FittingScreen, TwinScreen
from dronesim.client.screens.workbench.screen import WorkbenchScreen
from dronesim.client.shell.routes import Route
from dronesim.render.quality import Quality
from dronesim.storage.folders import named_files
from tools.flown_logs import encode, freestyle, header_of
from tools.player import Player


@cache
def log(seconds):
    drone = load_drone("racer-5")
    return encode(freestyle(drone, seconds), header_of(drone) | {"Craft name": "Wasp"})


@pytest.fixture
def drop_log(menus, tmp_path):
    def drop(seconds):
        (tmp_path / "LOG00001.BFL").write_bytes(log(seconds))
        menus.open(WorkbenchScreen(menus.app))
        menus.drop(tmp_path / "LOG00001.BFL")
        return menus.top

    return drop


def finish(rig, screen):
    if isinstance(screen, FittingScreen):
        screen.job.wait(280)
    rig.frame()


def test_a_dropped_log_becomes_a_twin_that_flies_and_stays_in_the_hangar(menus, drop_log):
    fitting = drop_log(10)
    assert isinstance(fitting, FittingScreen)
    finish(menus, fitting)
    assert isinstance(menus.top, TwinScreen)
    before = menus.picture()
    menus.click("Yaw")
    assert (menus.picture() != before).any()
    menus.tap("escape")
    menus.press("Cancel")
    assert "Wasp twin" not in named_files("drones")

    menus.press("Save and fly")
    assert isinstance(menus.top, FlightScreen)
    assert menus.top.flight.drone.motor == load_drone("Wasp twin").motor
    menus.top.leave()
    menus.wait(0.3)
    menus.tap("escape")
    menus.click("Open")
    menus.click("Wasp twin")
    menus.click("Delete")
    assert "Wasp twin" not in named_files("drones")


def test_the_solo_arena_takes_a_twin_and_restarts(menus, drop_log):
    finish(menus, drop_log(10))
    menus.click("Save")
    menus.app.settings.edit("chosen", drone="Wasp twin")
    menus.app.stage.quality = Quality.LOW
    menus.app.go(Route.ARENA)
    menus.press("start")
    Player(menus.app).await_thread(lambda: isinstance(menus.top, FlightScreen))
    screen, session = menus.top, menus.top.session
    assert screen.flight.drone.motor == load_drone("Wasp twin").motor

    for _ in range(2):
        start = screen.flight.state.position
        menus.wait(3.2)
        menus.hold("f", "up")
        menus.wait(0.5)
        menus.hold()
        assert session.mode.match.scorer.columns()["You"]["shots"] == 4
        assert math.dist(screen.flight.state.position, start) > 0.1
        menus.tap("escape")
        menus.press("Restart")
        assert (menus.top, screen.hud.match.bolts) == (screen, [])
        assert screen.hud.match.time < -2.9
        assert all(each.flight.locked and each.flight.held for each in session.entrants)


def test_cancelling_stops_the_fit_and_saves_nothing(menus, drop_log):
    fitting = drop_log(10)
    menus.tap("escape")
    finish(menus, fitting)
    assert isinstance(menus.top, WorkbenchScreen)
    assert "Wasp twin" not in named_files("drones")


def test_a_short_log_is_refused_with_what_to_fly(menus, drop_log):
    finish(menus, drop_log(1))
    assert "too short" in menus.top.text
    assert "rolls and flips" in menus.top.text
