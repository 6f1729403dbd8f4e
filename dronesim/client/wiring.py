"""Maps each route to its screen. A screen's module loads when it is first wanted, so that the game starts quickly."""

from collections.abc import Callable
from pkgutil import resolve_name

# By the route's name: a screen's class, or a function that opens screens. Each takes the app, then its own arguments.
OPENERS = {
    "MESSAGE": "ui.dialogs:Dialog",
    "TEXT_ENTRY": "ui.text_entry:TextEntry",
    "PAUSE": "flight.pause:PauseScreen",
    "TITLE": "screens.title:open_title",
    "WELCOME": "screens.welcome:WelcomeScreen",
    "TRACK": "screens.choosing:TrackScreen",
    "DRONE": "screens.choosing:DroneScreen",
    "FLIGHT_MODE": "screens.choosing:ModeScreen",
    "IMPORT_TRACK": "screens.importing:import_dropped",
    "FREE_FLIGHT": "screens.opponents:fly_with_opponents",
    "FREESTYLE": "screens.freestyle.setup:FreestyleScreen",
    "OPPONENTS": "screens.opponents:OpponentsScreen",
    "GHOSTS": "screens.ghosts:GhostsScreen",
    "RACE_GHOST": "screens.ghosts:race_as_ghost",
    "RACE": "screens.race.setup:open_race",
    "CAREER": "screens.career.screen:CareerScreen",
    "ARENA": "screens.arena:ArenaSetupScreen",
    "SCHOOL": "screens.school.syllabus:SchoolScreen",
    "LESSON": "screens.school.briefing:open_lesson",
    "MULTIPLAYER": "screens.multiplayer.rooms:open_multiplayer",
    "REPLAYS": "screens.replays.library:LibraryScreen",
    "REPLAY": "screens.replays.player:open_player",
    "COACH": "screens.coach.screen:open_coach",
    "EDITOR": "screens.editor.start:StartScreen",
    "WORKBENCH": "screens.workbench.screen:open_workbench",
    "LOG": "screens.analysis.screen:offer_log",
    "ANALYSIS": "screens.analysis.screen:choose_log",
    "TWIN": "screens.twin:FittingScreen",
    "FITTED_TWIN": "screens.twin:TwinScreen",
    "SHOP": "screens.shop.screen:ShopScreen",
    "SETTINGS": "screens.settings.screen:SettingsScreen",
    "TUNER": "screens.settings.tuner:TunerScreen",
    "CONTROLLERS": "screens.controllers.overview:ControllersScreen",
    "CALIBRATION": "screens.controllers.wizard:WizardScreen",
}


def opener(route: str) -> Callable[..., object]:
    found: Callable[..., object] = resolve_name(f"dronesim.client.{OPENERS[route]}")
    return found
