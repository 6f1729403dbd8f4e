"""What to tell a pilot about the device in their hands, read from its bindings."""

from collections.abc import Mapping
from dataclasses import dataclass

from dronesim.controls.bindings import Key, label_for
from dronesim.controls.commands import AnyCommand, Command
from dronesim.controls.hub import Hub
from dronesim.controls.joystick import Joystick
from dronesim.controls.profile import DeviceKind, DeviceProfile, ThrottleStyle
from dronesim.controls.rebinding import control_name
from dronesim.controls.stick_modes import STICK_JOBS
from dronesim.flight.sticks import Mode

WaysBack = Mapping[str, tuple[Command, ...]]  # After a crash: what happens, and the commands that bring it about.
WAYS_BACK: WaysBack = {"Restart": (Command.RESTART,), "Respawn": (Command.RESPAWN,)}


@dataclass(frozen=True, slots=True)
class Hint:
    controls: tuple[str, ...]
    action: str


def hint(hub: Hub, action: str, *commands: AnyCommand) -> Hint:
    """The control on the device in use, or its gesture, or else the key."""
    label = ""
    if isinstance(source := hub.source, Joystick):
        gestures = (gesture.value for gesture, command in source.gestures.items() if command in commands)
        label = label_for(source.wired_bindings, *commands) or next(gestures, "")
    return Hint((label or label_for(hub.keyboard.bindings, *commands),), action)


def stick_hints(hub: Hub, mode: Mode) -> list[Hint]:
    lift = "Climb" if mode is Mode.ALTHOLD else "Throttle"
    if isinstance(source := hub.source, Joystick):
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


def take_off_hint(hub: Hub) -> Hint:
    if hub.source is hub.keyboard:
        return Hint((control_name(Key(hub.keyboard.layout.stick_keys["throttle"][1])),), "Take off")
    return Hint((), "Raise the throttle to fly")


def first_hints(hub: Hub, mode: Mode, ways_back: WaysBack = WAYS_BACK) -> list[Hint]:
    """Enough to get into the air, and back after a crash."""
    return [
        hint(hub, "Arm", Command.ARM, Command.TOGGLE_ARM),
        *stick_hints(hub, mode),
        *(hint(hub, action, *commands) for action, commands in ways_back.items()),
        hint(hub, "Pause, help", Command.PAUSE),
    ]


def all_hints(hub: Hub, mode: Mode) -> list[Hint]:
    tilt = hint(hub, "", Command.CAMERA_UP).controls + hint(hub, "", Command.CAMERA_DOWN).controls
    return [
        hint(hub, "Arm and disarm", Command.ARM, Command.TOGGLE_ARM),
        *stick_hints(hub, mode),
        hint(hub, "Restart from the pad", Command.RESTART),
        hint(hub, "Respawn at the last gate", Command.RESPAWN),
        hint(hub, "Turtle mode", Command.START_TURTLE, Command.TOGGLE_TURTLE),
        hint(hub, "Flight mode", Command.NEXT_MODE, Command.ANGLE_MODE),
        hint(hub, "Camera", Command.NEXT_CAMERA),
        hint(hub, "Zoom, while held", Command.ZOOM),
        Hint(tilt, "Camera tilt"),
        hint(hub, "Record a clip", Command.RECORD),
    ]


def arena_hints(hub: Hub) -> list[Hint]:
    """A radio's restart switch fires too: few models send a ninth channel, and the arena has no restart."""
    restart = (Command.RESTART,) if hub.source.kind is DeviceKind.RADIO else ()
    return [
        hint(hub, "Fire", *restart, Command.FIRE),
        hint(hub, "Aim", Command.ZOOM),
        hint(hub, "Scores", Command.SCOREBOARD),
    ]
