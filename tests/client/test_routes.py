"""Every route, opened as the screens that use it open it."""

from concurrent.futures import CancelledError

import pytest

from dronesim.client.flight.launch import start_flight
from dronesim.client.plan import FlightPlan
from dronesim.client.shell.routes import Route
from dronesim.client.ui.widgets import Question
from dronesim.client.wiring import OPENERS
from dronesim.course.saving import save_track
from dronesim.game import line_search
from dronesim.lab.blackbox.files import read_log
from dronesim.lab.fit.twin import fit_twin
from dronesim.pilot.racing import plans
from dronesim.render.quality import Quality
from dronesim.replay import library
from tests.game.runs import DRONE, record
from tests.game.sprint import TRACK
from tools.client_rig import VirtualJoystick
from tools.monkey_routes import make_log
from tools.player import Player

PLAN = FlightPlan(TRACK, DRONE, stock=("racer-5", DRONE), quality=Quality.LOW)
SCREENS = {
    Route.MESSAGE: "Dialog",
    Route.TEXT_ENTRY: "TextEntry",
    Route.PAUSE: "PauseScreen",
    Route.TITLE: "TitleScreen",
    Route.WELCOME: "WelcomeScreen",
    Route.TRACK: "TrackScreen",
    Route.DRONE: "DroneScreen",
    Route.FLIGHT_MODE: "ModeScreen",
    Route.IMPORT_TRACK: "ImportBox",
    Route.FREE_FLIGHT: "FlightScreen",
    Route.FREESTYLE: "FreestyleScreen",
    Route.OPPONENTS: "OpponentsScreen",
    Route.GHOSTS: "GhostsScreen",
    Route.RACE_GHOST: "FlightScreen",
    Route.RACE: "RaceSetupScreen",
    Route.CAREER: "CareerScreen",
    Route.ARENA: "ArenaSetupScreen",
    Route.SCHOOL: "SchoolScreen",
    Route.LESSON: "BriefingScreen",
    Route.MULTIPLAYER: "RoomsScreen",
    Route.REPLAYS: "LibraryScreen",
    Route.REPLAY: "PlayerScreen",
    Route.COACH: "CoachScreen",
    Route.EDITOR: "StartScreen",
    Route.WORKBENCH: "WorkbenchScreen",
    Route.LOG: "Dialog",
    Route.ANALYSIS: "LogPicker",
    Route.TWIN: "FittingScreen",
    Route.FITTED_TWIN: "TwinScreen",
    Route.SHOP: "ShopScreen",
    Route.SETTINGS: "SettingsScreen",
    Route.TUNER: "TunerScreen",
    Route.CONTROLLERS: "ControllersScreen",
    Route.CALIBRATION: "WizardScreen",
}


def arguments_for(route, rig, folder):
    match route:
        case Route.MESSAGE:
            return ["Title", "Text"]
        case Route.TEXT_ENTRY:
            return [Question("Name", "", print)]
        case Route.LESSON:
            return ["slalom"]
        case Route.PAUSE:
            return [start_flight(rig.app, PLAN)]
        case Route.FREE_FLIGHT | Route.OPPONENTS | Route.GHOSTS | Route.RACE:
            return [PLAN]
        case Route.RACE_GHOST | Route.REPLAY | Route.COACH:
            record(path := library.new_path())
            return [path]
        case Route.IMPORT_TRACK:
            save_track(TRACK, folder / "sprint.toml")
            return [folder / "sprint.toml"]
        case Route.FITTED_TWIN:
            make_log(folder / "flown.bbl")
            return [fit_twin(read_log(folder / "flown.bbl"), "Twin"), b""]
        case Route.TWIN | Route.LOG:
            (folder / "empty.bfl").touch()
            return [folder / "empty.bfl"]
        case Route.TUNER:
            return [DRONE, print]
        case Route.CALIBRATION:
            device = VirtualJoystick("Shed-built radio")
            rig.frame()
            return [device.instance]
    return []


def test_the_wiring_names_every_route_and_no_other():
    assert set(OPENERS) == {route.name for route in Route}


@pytest.mark.parametrize("route", Route, ids=lambda route: route.name)
def test_a_route_opens_its_screen_once(open_menus, route, tmp_path, monkeypatch):
    monkeypatch.setenv("DRONESIM_INTERFACES", "none")
    for module in (line_search, plans):
        monkeypatch.setattr(module, "plan_for", refuse_to_search)
    rig = Player(open_menus((320, 180)).app)
    rig.app.stage.quality = Quality.LOW
    rig.app.go(route, *arguments_for(route, rig, tmp_path))
    rig.app.draw()
    if route is Route.WORKBENCH:  # It loads behind a screen of its own.
        rig.await_thread(lambda: type(rig.top).__name__ == SCREENS[route])
    assert (type(rig.top).__name__, rig.app.screens.count(rig.top)) == (SCREENS[route], 1)
    if route is Route.IMPORT_TRACK:
        rig.await_thread(lambda: type(rig.top).__name__ == "Dialog")
    rig.frame()


def refuse_to_search(*_):
    raise CancelledError
