"""The names by which one part of the game opens another, without importing it."""

from enum import Enum, auto


class Route(Enum):
    """A place to go, as in `app.go(Route.COACH, replay)`. `wiring.py` says what opens each."""

    MESSAGE = auto()
    TEXT_ENTRY = auto()
    PAUSE = auto()
    TITLE = auto()
    WELCOME = auto()
    TRACK = auto()
    DRONE = auto()
    FLIGHT_MODE = auto()
    IMPORT_TRACK = auto()
    FREE_FLIGHT = auto()
    FREESTYLE = auto()
    OPPONENTS = auto()
    GHOSTS = auto()
    RACE_GHOST = auto()
    RACE = auto()
    CAREER = auto()
    ARENA = auto()
    SCHOOL = auto()
    LESSON = auto()
    MULTIPLAYER = auto()
    REPLAYS = auto()
    REPLAY = auto()
    COACH = auto()
    EDITOR = auto()
    WORKBENCH = auto()
    LOG = auto()
    ANALYSIS = auto()
    TWIN = auto()
    FITTED_TWIN = auto()
    SHOP = auto()
    SETTINGS = auto()
    TUNER = auto()
    CONTROLLERS = auto()
    CALIBRATION = auto()
