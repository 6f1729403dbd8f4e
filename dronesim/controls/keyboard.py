"""Keys as sticks: each one ramps an axis, so that a tap is a small correction."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from dronesim.controls.bindings import AnyBinding, Binding, Control, Key, MenuBinding
from dronesim.controls.commands import Command, MenuCommand
from dronesim.controls.profile import DeviceKind
from dronesim.controls.stick_modes import USUAL_MODE, reassigned
from dronesim.flight.sticks import Mode, Sticks

SHORTEST_TAP = 0.07  # s. A key that went down and up between two frames counts as held this long.
TURTLE_REACH, TIPPING_DEGREES = 0.6, 130  # One clean flip of a 5-inch, about either axis.
STICK_KEYS = {"roll": ("left", "right"), "pitch": ("down", "up"), "yaw": ("a", "d"), "throttle": ("s", "w")}
MOUSE_BUTTONS = ("mouse left", "mouse middle", "mouse right")  # They are bound as keys are.
KEY_BINDINGS: tuple[AnyBinding, ...] = (
    Binding(Key("space"), Command.TOGGLE_ARM, "Space"),
    Binding(Key("r"), Command.RESTART, "R"),
    Binding(Key("e"), Command.RESPAWN, "E"),
    Binding(Key("backspace"), Command.RESPAWN),
    Binding(Key("c"), Command.NEXT_CAMERA, "C"),
    Binding(Key("z"), Command.ZOOM, "Z"),
    Binding(Key(MOUSE_BUTTONS[2]), Command.ZOOM),
    Binding(Key("f"), Command.FIRE, "F"),
    Binding(Key("left shift"), Command.FIRE),
    Binding(Key(MOUSE_BUTTONS[0]), Command.FIRE),
    Binding(Key("tab"), Command.SCOREBOARD, "Tab"),
    Binding(Key("v"), Command.RECORD, "V"),
    Binding(Key("b"), Command.SAVE_CLIP, "B"),
    Binding(Key("x"), Command.REWIND, "X"),
    Binding(Key("g"), Command.SET_SPAWN, "G"),
    Binding(Key("m"), Command.NEXT_MODE, "M"),
    Binding(Key("t"), Command.TOGGLE_TURTLE, "T"),
    Binding(Key("pageup"), Command.CAMERA_UP, "PgUp"),
    Binding(Key("pagedown"), Command.CAMERA_DOWN, "PgDn"),
    Binding(Key("escape"), Command.PAUSE, "Esc"),
    Binding(Key("p"), Command.PAUSE),
    Binding(Key("1"), Command.ACRO_MODE, "1"),
    Binding(Key("2"), Command.ANGLE_MODE, "2"),
    Binding(Key("3"), Command.HORIZON_MODE, "3"),
    Binding(Key("4"), Command.ALTHOLD_MODE, "4"),
    MenuBinding(Key("up"), MenuCommand.UP, "Up"),
    MenuBinding(Key("down"), MenuCommand.DOWN, "Down"),
    MenuBinding(Key("left"), MenuCommand.LEFT, "Left"),
    MenuBinding(Key("right"), MenuCommand.RIGHT, "Right"),
    MenuBinding(Key("return"), MenuCommand.ACCEPT, "Enter"),
    MenuBinding(Key("keypad enter"), MenuCommand.ACCEPT),
    MenuBinding(Key("space"), MenuCommand.ACCEPT),
    MenuBinding(Key("tab"), MenuCommand.NEXT_TAB, "Tab"),
    MenuBinding(Key("pagedown"), MenuCommand.NEXT_TAB),
    MenuBinding(Key("pageup"), MenuCommand.PREVIOUS_TAB, "PgUp"),
    MenuBinding(Key("escape"), MenuCommand.BACK, "Esc"),
    MenuBinding(Key("p"), MenuCommand.BACK),
    MenuBinding(Key("q"), MenuCommand.QUIT, "Q"),
)


@dataclass(frozen=True, slots=True)
class KeyFeel:
    """How keys move the sticks: guesses that suit the default rates. A reach is where a held key ends."""

    tilt_reach: float = 0.75  # Where the stick asks for an angle.
    spin_reach: float = 0.5  # Where it asks for a rate.
    yaw_reach: float = 0.42
    climb_reach: float = 0.7
    rise: float = 0.16  # s from centre to the reach.
    fall: float = 0.1  # s back.
    throttle_speed: float = 0.5  # Of the travel per second, outside altitude hold.


@dataclass(frozen=True, slots=True)
class KeyLayout:
    """What the pilot can rebind. Each stick has the key that lowers it, then the key that raises it."""

    bindings: tuple[AnyBinding, ...] = KEY_BINDINGS
    stick_keys: Mapping[str, tuple[str, str]] = field(default_factory=lambda: dict(STICK_KEYS))
    stick_mode: int = USUAL_MODE

    def in_stick_mode(self, mode: int) -> "KeyLayout":
        return replace(self, stick_keys=reassigned(self.stick_keys, self.stick_mode, mode), stick_mode=mode)


class Keyboard:
    name = "Keyboard"
    kind = DeviceKind.KEYBOARD
    mode = Mode.ALTHOLD
    fault: str | None = None
    arm_switch_on = False

    def __init__(self, feel: KeyFeel | None = None, layout: KeyLayout | None = None) -> None:
        self.feel = feel or KeyFeel()
        self.layout = layout or KeyLayout()
        self.sensitivity = 1.0  # Multiplies how far a held key moves roll, pitch and yaw.
        self.held: set[Control] = set()
        self.throttle = 0.0  # Outside altitude hold it stays where the keys leave it, like a radio's.
        self._tap_left: dict[str, float] = {}
        self._levels = dict.fromkeys(STICK_KEYS, 0.0)

    @property
    def bindings(self) -> tuple[AnyBinding, ...]:
        return self.layout.bindings

    @property
    def stick_mode(self) -> int:
        return self.layout.stick_mode

    def key(self, name: str, *, pressed: bool) -> bool:
        """Take a press or a release, and return whether the key is one of the sticks'."""
        (self.held.add if pressed else self.held.discard)(Key(name))
        is_stick = any(name in pair for pair in self.layout.stick_keys.values())
        if pressed and is_stick:
            self._tap_left[name] = SHORTEST_TAP
        return is_stick

    def advance(self, seconds: float) -> None:
        for axis, (less, more) in self.layout.stick_keys.items():
            self._levels[axis] = self._ramp(
                self._levels[axis], self._push(more, seconds) - self._push(less, seconds), seconds
            )
        self._tap_left = {name: left - seconds for name, left in self._tap_left.items() if left > seconds}

    def move_throttle(self, seconds: float) -> None:
        self.throttle = min(
            max(self.throttle + self._levels["throttle"] * self.feel.throttle_speed * seconds, 0.0), 1.0
        )

    def sticks(self, mode: Mode) -> Sticks:
        feel, level = self.feel, self._levels
        reach = feel.tilt_reach if mode in (Mode.ANGLE, Mode.ALTHOLD) else feel.spin_reach
        throttle = (1 + level["throttle"] * feel.climb_reach) / 2 if mode is Mode.ALTHOLD else self.throttle
        tilt, turn = reach * self.sensitivity, feel.yaw_reach * self.sensitivity
        return Sticks(level["roll"] * tilt, level["pitch"] * tilt, level["yaw"] * turn, throttle)

    def turtle_sticks(self, tilt_degrees: float) -> Sticks:
        """The sticks in turtle mode. A key cannot ease off, so they centre once the drone will tip over by itself."""
        reach = TURTLE_REACH if tilt_degrees > TIPPING_DEGREES else 0.0
        return Sticks(self._levels["roll"] * reach, self._levels["pitch"] * reach, self._levels["yaw"] * reach)

    def _push(self, name: str, seconds: float) -> float:
        """The share of a frame for which a key counts as down."""
        if Key(name) in self.held:
            return 1.0
        return min(self._tap_left.get(name, 0.0) / max(seconds, 1e-9), 1.0)

    def _ramp(self, level: float, target: float, seconds: float) -> float:
        outward = level * target >= 0 and abs(target) > abs(level)
        step = seconds / (self.feel.rise if outward else self.feel.fall)
        return min(max(target, level - step), level + step)
