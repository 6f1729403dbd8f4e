"""The profile that a device gets with no set-up. docs/controls.md lists the layouts."""

import re
import sys
from collections.abc import Mapping

from dronesim.controls.bindings import AxisRange, Binding, Button, Control, Direction, Hat, bind
from dronesim.controls.commands import AnyCommand, Command, MenuCommand
from dronesim.controls.profile import Axis, DeviceInfo, DeviceKind, DeviceProfile, ThrottleStyle
from dronesim.flight.sticks import Mode

AETR, TAER = (0, 1, 2, 3), (1, 2, 0, 3)  # The axes of roll, pitch, throttle and yaw.
SWITCH_ON = 0.35  # Clear of a three-position switch's middle, and of a channel that is not in use.
PAD_DEAD_BAND = 0.08  # A guess at a used pad's slop.

# The first match wins. Names come before ids because one id covers many radios.
_RADIO_NAMES = (
    ("edgetx|opentx|radiomas|jumper", AETR),
    ("taranis|tbs joystick|tango", TAER),
    ("elrs|expresslrs", (0, 1, 3, 4)),
    ("interlink", (3, 4, 1, 0)),
    ("spektrum", (2, 3, 1, 0)),
    ("frsky simulator", (1, 0, 2, 3)),
    ("flysky|fs-i6", AETR),
    ("^ppm$", (1, 0, 2, 5)),
)
_RADIO_IDS = {"1209:4f54": AETR, "0483:5710": AETR, "04d8:5710": TAER, "0483:572b": (2, 3, 1, 0)}
_SONY_NAMES = r"\bps[345]\b|playstation|dualshock|dualsense|^wireless controller$"
_PAD_NAMES = rf"x-?box|xinput|game ?pad|pro controller|8bitdo|{_SONY_NAMES}"
_PAD_VENDORS = ("045e", "054c", "057e", "046d", "2dc8", "28de")  # Microsoft, Sony, Nintendo, Logitech, 8BitDo, Valve.

# For a pad that SDL has no mapping for, in SDL's notation.
_HAT = "righttrigger:a5,rightshoulder:b5,dpup:h0.1,dpright:h0.2,dpdown:h0.4,dpleft:h0.8"
_LINUX_AXES = "leftx:a0,lefty:a1,lefttrigger:a2,rightx:a3,righty:a4"
_OTHER_AXES = "leftx:a0,lefty:a1,rightx:a2,righty:a3,lefttrigger:a4"
_XBOX_360 = f"{_LINUX_AXES},a:b0,b:b1,x:b2,y:b3,leftshoulder:b4,back:b6,start:b7,{_HAT}"
_XBOX_OTHER = _XBOX_360.replace(_LINUX_AXES, _OTHER_AXES)
_SONY_LINUX = f"{_LINUX_AXES},a:b0,b:b1,x:b3,y:b2,leftshoulder:b4,back:b8,start:b9,{_HAT}"
_HIDAPI = (
    f"{_OTHER_AXES},righttrigger:a5,a:b0,b:b1,x:b2,y:b3,leftshoulder:b9,rightshoulder:b10,"
    "back:b4,start:b6,dpup:b11,dpdown:b12,dpleft:b13,dpright:b14"
)
_HAT_DIRECTIONS = dict(zip("1248", Direction, strict=True))

# SDL's name for the control, the command, and the labels on an Xbox and a PlayStation pad.
_PAD_BINDINGS: tuple[tuple[str, AnyCommand, str, str], ...] = (
    ("a", Command.TOGGLE_ARM, "A", "Cross"),
    ("b", Command.RESPAWN, "B", "Circle"),
    ("x", Command.NEXT_MODE, "X", "Square"),
    ("y", Command.NEXT_CAMERA, "Y", "Triangle"),
    ("leftshoulder", Command.TOGGLE_TURTLE, "LB", "L1"),
    ("rightshoulder", Command.ZOOM, "RB", "R1"),
    ("righttrigger", Command.FIRE, "RT", "R2"),
    ("lefttrigger", Command.FIRE, "LT", "L2"),  # For a pilot whose right one is the throttle.
    ("dpright", Command.SCOREBOARD, "D-pad right", "D-pad right"),
    ("lefttrigger", Command.REWIND, "LT", "L2"),
    ("dpright", Command.SET_SPAWN, "D-pad right", "D-pad right"),
    ("back", Command.RESTART, "Back", "Share"),
    ("start", Command.PAUSE, "Start", "Options"),
    ("dpup", Command.CAMERA_UP, "D-pad up", "D-pad up"),
    ("dpdown", Command.CAMERA_DOWN, "D-pad down", "D-pad down"),
    ("dpleft", Command.RECORD, "D-pad left", "D-pad left"),
    ("dpup", MenuCommand.UP, "D-pad up", "D-pad up"),
    ("dpdown", MenuCommand.DOWN, "D-pad down", "D-pad down"),
    ("dpleft", MenuCommand.LEFT, "D-pad left", "D-pad left"),
    ("dpright", MenuCommand.RIGHT, "D-pad right", "D-pad right"),
    ("a", MenuCommand.ACCEPT, "A", "Cross"),
    ("b", MenuCommand.BACK, "B", "Circle"),
    ("start", MenuCommand.BACK, "Start", "Options"),
    ("rightshoulder", MenuCommand.NEXT_TAB, "RB", "R1"),
    ("leftshoulder", MenuCommand.PREVIOUS_TAB, "LB", "L1"),
    ("y", MenuCommand.QUIT, "Y", "Triangle"),
)


def radio_order(info: DeviceInfo) -> tuple[int, ...] | None:
    """A known radio's axes for roll, pitch, throttle and yaw; None for any other device."""
    name = info.name.strip().lower()
    return next((order for names, order in _RADIO_NAMES if re.search(names, name)), _RADIO_IDS.get(info.usb_id))


def known_profile(info: DeviceInfo, platform: str = sys.platform) -> DeviceProfile:
    """A device's default profile. Radios go first: on Linux SDL calls them pads, and their throttle a trigger."""
    name = info.name.strip().lower()
    if order := radio_order(info):
        unsure = bool(re.search("elrs|expresslrs", name))  # Its throttle and yaw move between systems.
        return _radio(order, platform, pitch_reversed="interlink" in name, guessed=unsure)
    if re.search(_PAD_NAMES, name) or (info.pad_mapping and (info.hats or info.usb_id[:4] in _PAD_VENDORS)):
        return _pad(info, sony=bool(re.search(_SONY_NAMES, name)) or info.usb_id[:4] == "054c")
    return _radio(AETR, platform, guessed=True)


def _radio(
    order: tuple[int, ...], platform: str, *, pitch_reversed: bool = False, guessed: bool = False
) -> DeviceProfile:
    roll, pitch, throttle, yaw = order
    spare = [axis for axis in range(8) if axis not in order]
    if order in (AETR, TAER) and platform == "win32":  # DirectInput swaps EdgeTX's two sliders.
        spare[2:] = spare[3], spare[2]
    arm, mode, turtle, restart = (AxisRange(axis, SWITCH_ON, 1.0) for axis in spare)
    bindings = (
        Binding(arm, Command.ARM, "CH5"),
        Binding(arm, Command.DISARM, on_release=True),
        Binding(mode, Command.ANGLE_MODE, "CH6"),
        Binding(mode, Command.ACRO_MODE, on_release=True),
        Binding(turtle, Command.START_TURTLE, "CH7"),
        Binding(turtle, Command.END_TURTLE, on_release=True),
        Binding(restart, Command.RESTART, "CH8"),
        Binding(Button(0), Command.FIRE, "CH9"),  # EdgeTX sends the channels after the eighth as buttons.
        Binding(Button(1), Command.SCOREBOARD, "CH10"),
        Binding(Button(0), Command.REWIND, "CH9"),
        Binding(Button(1), Command.SET_SPAWN, "CH10"),
        Binding(Button(2), Command.SAVE_CLIP, "CH11"),
    )
    axes = Axis(roll), Axis(pitch, reversed=pitch_reversed), Axis(throttle), Axis(yaw)
    return DeviceProfile(DeviceKind.RADIO, *axes, bindings=bindings, guessed=guessed)


def _pad(info: DeviceInfo, *, sony: bool) -> DeviceProfile:
    mapping = _pad_mapping(info, sony=sony)

    def stick(name: str) -> Axis:
        upright = name.endswith("y")  # Up is negative on a pad.
        index = int(mapping[name].strip("a~"))
        return Axis(index, reversed=upright != mapping[name].endswith("~"), dead_band=PAD_DEAD_BAND)

    bindings = tuple(
        bind(control, command, playstation if sony else xbox)
        for name, command, xbox, playstation in _PAD_BINDINGS
        if (control := _pad_control(mapping.get(name, "")))
    )
    axes = stick("rightx"), stick("righty"), stick("lefty"), stick("leftx")
    return DeviceProfile(DeviceKind.PAD, *axes, ThrottleStyle.CENTRE_IS_ZERO, Mode.ALTHOLD, bindings)


def right_trigger(info: DeviceInfo) -> Axis | None:
    """A known pad's right trigger; None for any other device. Every layout in the tables has it on the sixth axis."""
    code = re.fullmatch(r"a(\d+)(~?)", info.pad_mapping.get("righttrigger", "a5"))
    if not code or int(code[1]) >= info.axes or known_profile(info).kind is not DeviceKind.PAD:
        return None
    return Axis(int(code[1]), reversed=bool(code[2]), dead_band=PAD_DEAD_BAND)


def _pad_mapping(info: DeviceInfo, *, sony: bool) -> Mapping[str, str]:
    """A pad's raw layout: SDL's if it has one, since it knows the driver better than any table of names."""
    if all(re.fullmatch(r"a\d+~?", info.pad_mapping.get(name, "")) for name in ("leftx", "lefty", "rightx", "righty")):
        return info.pad_mapping
    if not info.hats:
        layout = _XBOX_360 if "360" in info.name and info.buttons <= 11 else _HIDAPI
    elif sony:
        layout = _SONY_LINUX
    else:
        layout = _XBOX_360 if info.buttons <= 11 else _XBOX_OTHER
    return dict(entry.split(":") for entry in layout.split(","))


def _pad_control(code: str) -> Control | None:
    if button := re.fullmatch(r"b(\d+)", code):
        return Button(int(button[1]))
    if hat := re.fullmatch(r"h(\d+)\.([1248])", code):
        return Hat(int(hat[1]), _HAT_DIRECTIONS[hat[2]])
    if half := re.fullmatch(r"([+-]?)a(\d+)", code):
        return AxisRange(int(half[2]), *((-1.0, -0.5) if half[1] == "-" else (0.5, 1.0)))
    return None
