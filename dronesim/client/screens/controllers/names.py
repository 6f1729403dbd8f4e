"""The names that the screens give to each command and choice."""

from dronesim.controls.commands import MODE_COMMANDS, Command, MenuCommand
from dronesim.controls.player_controller import MODE_NAMES
from dronesim.controls.profile import ThrottleStyle
from dronesim.controls.rebinding import Job
from dronesim.controls.stick_modes import hand

STICK_ENDS = {
    "throttle": ("down", "up"),
    "yaw": ("left", "right"),
    "pitch": ("back", "forward"),
    "roll": ("left", "right"),
}
THROTTLE_NAMES = {
    ThrottleStyle.FULL_TRAVEL: "Full travel",
    ThrottleStyle.CENTRE_IS_ZERO: "Centre is zero",
    ThrottleStyle.CENTRE_IS_HOVER: "Centre is hover",
    ThrottleStyle.TRIGGER: "Trigger",
}
_NAMES: dict[Job, str] = {
    Command.ARM: "Arm while on",
    Command.TOGGLE_ARM: "Arm or disarm",
    Command.START_TURTLE: "Turtle mode while on",
    Command.END_TURTLE: "Leave turtle mode",
    Command.TOGGLE_TURTLE: "Turtle mode on or off",
    Command.NEXT_MODE: "Next flight mode",
    Command.RESTART: "Restart from the pad",
    Command.RESPAWN: "Respawn at the last gate",
    Command.CAMERA_UP: "Tilt the camera up",
    Command.CAMERA_DOWN: "Tilt the camera down",
    Command.ZOOM: "Zoom while held",
    Command.FIRE: "Fire, in the arena",
    Command.SCOREBOARD: "Arena scores while held",
    Command.RECORD: "Start or stop a clip",
    Command.SAVE_CLIP: "Save the last 20 seconds",
    Command.REWIND: "Rewind while held, in freestyle",
    Command.SET_SPAWN: "Set the spawn, in freestyle",
    MenuCommand.ACCEPT: "Select",
    **{command: f"{MODE_NAMES[mode]} mode" for command, mode in MODE_COMMANDS.items()},
}


def job_name(job: Job) -> str:
    if isinstance(job, tuple):
        return f"{job[0].title()} {STICK_ENDS[job[0]][job[1]]}"
    return _NAMES.get(job) or job.name.replace("_", " ").capitalize()


def stick_mode_name(mode: int) -> str:
    return f"{mode}: throttle {hand('throttle', mode)}, yaw {hand('yaw', mode)}"
