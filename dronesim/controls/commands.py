"""What a key, a button or a switch can ask for. Sticks are not commands: they are sampled."""

from enum import StrEnum


class Command(StrEnum):
    """In flight. A switch has a command for each position; a key or a button has one that toggles."""

    ARM = "arm"
    DISARM = "disarm"
    TOGGLE_ARM = "toggle-arm"
    START_TURTLE = "start-turtle"
    END_TURTLE = "end-turtle"
    TOGGLE_TURTLE = "toggle-turtle"
    ACRO_MODE = "acro-mode"
    ANGLE_MODE = "angle-mode"
    NEXT_MODE = "next-mode"
    RESTART = "restart"
    RESPAWN = "respawn"
    NEXT_CAMERA = "next-camera"
    CAMERA_UP = "camera-up"
    CAMERA_DOWN = "camera-down"
    PAUSE = "pause"


class MenuCommand(StrEnum):
    """On every screen that is not the flight. No value is shared with `Command`."""

    BACK = "menu-back"
    QUIT = "menu-quit"


AnyCommand = Command | MenuCommand
