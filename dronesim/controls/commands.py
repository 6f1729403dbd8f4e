"""What a key, a button or a switch can ask for. Sticks are not commands: they are sampled."""

from enum import StrEnum

from dronesim.flight.sticks import Mode


class Command(StrEnum):
    """A command in flight. A switch has one for each position; a key or a button has one that toggles."""

    ARM = "arm"
    DISARM = "disarm"
    TOGGLE_ARM = "toggle-arm"
    START_TURTLE = "start-turtle"
    END_TURTLE = "end-turtle"
    TOGGLE_TURTLE = "toggle-turtle"
    ACRO_MODE = "acro-mode"
    ANGLE_MODE = "angle-mode"
    HORIZON_MODE = "horizon-mode"
    ALTHOLD_MODE = "althold-mode"
    DIRECT_MODE = "direct-mode"
    NEXT_MODE = "next-mode"
    RESTART = "restart"
    RESPAWN = "respawn"
    NEXT_CAMERA = "next-camera"
    CAMERA_UP = "camera-up"
    CAMERA_DOWN = "camera-down"
    ZOOM = "zoom"  # For as long as it is held.
    FIRE = "fire"  # In the arena; this and the next, too, for as long as they are held.
    SCOREBOARD = "scoreboard"
    RECORD = "record"  # Starts or stops a clip.
    SAVE_CLIP = "save-clip"  # Of the last seconds.
    REWIND = "rewind"  # In freestyle, for as long as it is held.
    SET_SPAWN = "set-spawn"  # In freestyle.
    PAUSE = "pause"


class MenuCommand(StrEnum):
    """A command on any screen that is not the flight. No value is shared with `Command`."""

    UP = "menu-up"
    DOWN = "menu-down"
    LEFT = "menu-left"
    RIGHT = "menu-right"
    ACCEPT = "menu-accept"
    BACK = "menu-back"
    NEXT_TAB = "menu-next-tab"
    PREVIOUS_TAB = "menu-previous-tab"
    QUIT = "menu-quit"


AnyCommand = Command | MenuCommand
ALL_COMMANDS: tuple[AnyCommand, ...] = (*Command, *MenuCommand)
# No game has both kinds, so a control may give one of each.
ARENA_COMMANDS = frozenset({Command.FIRE, Command.SCOREBOARD})
FREESTYLE_COMMANDS = frozenset({Command.REWIND, Command.SET_SPAWN})
MODE_COMMANDS = {
    Command.ACRO_MODE: Mode.ACRO,
    Command.ANGLE_MODE: Mode.ANGLE,
    Command.HORIZON_MODE: Mode.HORIZON,
    Command.ALTHOLD_MODE: Mode.ALTHOLD,
    Command.DIRECT_MODE: Mode.DIRECT,
}
