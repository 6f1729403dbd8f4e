"""What to tell a pilot about the device in their hands, read from its bindings."""

from collections.abc import Mapping
from dataclasses import dataclass

from dronesim.controls.bindings import Key, label_for
from dronesim.controls.commands import AnyCommand, Command
from dronesim.controls.input_manager import InputManager
from dronesim.controls.joystick import Joystick
from dronesim.controls.profile import DeviceKind, DeviceProfile, ThrottleStyle
from dronesim.controls.rebinding import control_name
from dronesim.controls.stick_modes import STICK_JOBS, hand
from dronesim.flight.sticks import Mode

WaysBack = Mapping[str, tuple[Command, ...]]  # After a crash: what happens, and the commands that bring it about.
WAYS_BACK: WaysBack = {"Restart": (Command.RESTART,), "Respawn": (Command.RESPAWN,)}
AGAIN_FROM_THE_START: WaysBack = {"Restart": (Command.RESTART, Command.RESPAWN)}
RESPAWN_ONLY: WaysBack = {"Respawn": (Command.RESPAWN, Command.RESTART)}
FREESTYLE_WAYS_BACK: WaysBack = {
    "Rewind": (Command.REWIND,),
    "Reset": (Command.RESPAWN,),
    "Set spawn": (Command.SET_SPAWN,),
    "To spawn": (Command.RESTART,),
}


@dataclass(frozen=True, slots=True)
class Hint:
    controls: tuple[str, ...]
    action: str


def hint(inputs: InputManager, action: str, *commands: AnyCommand) -> Hint:
    """The hint for an action: the control on the device in use, or its gesture, or else the key."""
    label = ""
    if isinstance(source := inputs.source, Joystick):
        offered = source.gestures | source.freestyle_gestures
        gestures = (gesture.value for gesture, command in offered.items() if command in commands)
        label = label_for(source.wired_bindings, *commands) or next(gestures, "")
    return Hint((label or label_for(inputs.keyboard.bindings, *commands),), action)


def stick_hints(inputs: InputManager, mode: Mode) -> list[Hint]:
    lift = "Climb" if mode is Mode.ALTHOLD else "Throttle"
    if isinstance(source := inputs.source, Joystick):
        return _pad_hints(source.profile, lift) if source.kind is DeviceKind.PAD else []
    keys = {job: tuple(control_name(Key(name)) for name in pair) for job, pair in source.layout.stick_keys.items()}
    return [
        Hint(keys["throttle"][::-1], lift),
        Hint(keys["yaw"], "Yaw"),
        Hint(keys["pitch"][::-1] + keys["roll"], "Tilt"),
    ]


def _pad_hints(profile: DeviceProfile, lift: str) -> list[Hint]:
    on_trigger = profile.throttle_style is ThrottleStyle.TRIGGER
    jobs = [job.replace("throttle", "" if on_trigger else lift) for job in STICK_JOBS[profile.stick_mode]]
    left, right = (
        ", ".join(filter(None, pair)).replace("pitch, roll", "tilt").capitalize() for pair in (jobs[:2], jobs[2:])
    )
    return [
        *([Hint(("Trigger",), lift)] if on_trigger else []),
        Hint(("Left stick",), left),
        Hint(("Right stick",), right),
    ]


def stick_hint(inputs: InputManager, job: str, way: int, action: str) -> Hint:
    """The hint for one stick, moved up or right (1), down or left (-1), or either way (0)."""
    source = inputs.source
    if not isinstance(source, Joystick):
        pair = source.layout.stick_keys[job]
        return Hint(tuple(control_name(Key(name)) for name in ((pair[way > 0],) if way else pair)), action)
    if job == "throttle" and source.profile.throttle_style is ThrottleStyle.TRIGGER:
        return Hint(("Trigger",), action)
    ways = ("sideways", "right", "left") if job in ("roll", "yaw") else ("up or down", "up", "down")
    return Hint((f"{hand(job, source.stick_mode).title()} stick {ways[way]}",), action)


def take_off_hint(inputs: InputManager) -> Hint:
    if inputs.source is inputs.keyboard:
        return Hint((control_name(Key(inputs.keyboard.layout.stick_keys["throttle"][1])),), "Take off")
    return Hint((), "Raise the throttle to fly")


def first_hints(inputs: InputManager, mode: Mode, ways_back: WaysBack = WAYS_BACK) -> list[Hint]:
    """The hints that get a pilot into the air, and back after a crash."""
    return [
        hint(inputs, "Arm", Command.ARM, Command.TOGGLE_ARM),
        *stick_hints(inputs, mode),
        *(hint(inputs, action, *commands) for action, commands in ways_back.items()),
        hint(inputs, "Pause, help", Command.PAUSE),
    ]


def all_hints(inputs: InputManager, mode: Mode) -> list[Hint]:
    clip = label_for((*inputs.source.bindings, *inputs.keyboard.bindings), Command.SAVE_CLIP)  # No gesture here.
    return [
        hint(inputs, "Arm and disarm", Command.ARM, Command.TOGGLE_ARM),
        *stick_hints(inputs, mode),
        hint(inputs, "Restart from the pad", Command.RESTART),
        hint(inputs, "Respawn at the last gate", Command.RESPAWN),
        *_shared_hints(inputs),
        hint(inputs, "Record a clip", Command.RECORD),
        Hint((clip,), "Save the last 20 s"),
    ]


def freestyle_hints(inputs: InputManager, mode: Mode) -> list[Hint]:
    return [
        hint(inputs, "Rewind, while held", Command.REWIND),
        hint(inputs, "Reset in place", Command.RESPAWN),
        hint(inputs, "Set the spawn", Command.SET_SPAWN),
        hint(inputs, "Back to the spawn", Command.RESTART),
        hint(inputs, "Save the last 20 s", Command.SAVE_CLIP, Command.RECORD),
        hint(inputs, "Arm and disarm", Command.ARM, Command.TOGGLE_ARM),
        *stick_hints(inputs, mode),
        *_shared_hints(inputs),
    ]


def _shared_hints(inputs: InputManager) -> list[Hint]:
    tilt = hint(inputs, "", Command.CAMERA_UP).controls + hint(inputs, "", Command.CAMERA_DOWN).controls
    return [
        hint(inputs, "Turtle mode", Command.START_TURTLE, Command.TOGGLE_TURTLE),
        hint(inputs, "Flight mode", Command.NEXT_MODE, Command.ANGLE_MODE),
        hint(inputs, "Camera", Command.NEXT_CAMERA),
        hint(inputs, "Zoom, while held", Command.ZOOM),
        Hint(tilt, "Camera tilt"),
    ]


def arena_hints(inputs: InputManager) -> list[Hint]:
    """The arena's hints. A radio's restart switch fires too: few send a ninth channel, and there is no restart."""
    restart = (Command.RESTART,) if inputs.source.kind is DeviceKind.RADIO else ()
    return [
        hint(inputs, "Fire", *restart, Command.FIRE),
        hint(inputs, "Aim", Command.ZOOM),
        hint(inputs, "Scores", Command.SCOREBOARD),
    ]
