"""A connected radio or pad: its latest readings, seen through its profile."""

from collections.abc import Sequence

from dronesim.controls.bindings import AnyBinding, AxisRange, Control
from dronesim.controls.commands import Command
from dronesim.controls.gestures import Gesture
from dronesim.controls.profile import DeviceInfo, DeviceKind, DeviceProfile
from dronesim.flight.sticks import Mode, Sticks

DELIBERATE_MOVE = 0.25  # Of an axis that spans 2: more than drift, or a knock on the desk.


class Joystick:
    def __init__(self, info: DeviceInfo, profile: DeviceProfile) -> None:
        self.info, self.profile = info, profile
        self.name, self.kind, self.mode = info.name, profile.kind, profile.mode
        self.bindings = tuple(binding for binding in profile.bindings if info.has(binding.control))
        self.fault = profile.fault(info)
        self.readings: Sequence[float] = (0.0,) * info.axes
        self.held: set[Control] = set()
        self._rest: Sequence[float] | None = None
        ranges = (b.control for b in self.bindings if isinstance(b.control, AxisRange))
        self._ranges = list(dict.fromkeys(ranges))
        self._live_axes: set[int] = set()

    @property
    def wired_bindings(self) -> list[AnyBinding]:
        """Without those on a channel that has only ever read centre, as one with no switch behind it does."""
        return [b for b in self.bindings if not isinstance(b.control, AxisRange) or b.control.axis in self._live_axes]

    @property
    def gestures(self) -> dict[Gesture, Command]:
        """Those that make up for controls which the device lacks."""
        bound = {binding.command for binding in self.wired_bindings}
        offered = {} if Command.PAUSE in bound else {Gesture.PAUSE: Command.PAUSE}
        if not bound & {Command.ARM, Command.TOGGLE_ARM}:
            offered |= {Gesture.ARM: Command.ARM, Gesture.DISARM: Command.DISARM}
        return offered

    @property
    def arm_switch_on(self) -> bool:
        return any(b.command is Command.ARM and (b.control in self.held) != b.on_release for b in self.bindings)

    def sticks(self, mode: Mode) -> Sticks:
        return Sticks() if self.fault else self.profile.sticks(self.readings, mode)

    def read(self, readings: Sequence[float]) -> list[tuple[Control, bool]]:
        """Take in the axes, and return each switch position that was entered (True) or left."""
        self.readings = readings
        self._live_axes.update(r.axis for r in self._ranges if abs(readings[r.axis]) > DELIBERATE_MOVE)
        changes: list[tuple[Control, bool]] = [
            (control, inside)
            for control in self._ranges
            if (inside := control.holds(readings[control.axis], held=control in self.held)) != (control in self.held)
        ]
        if self._rest is not None:
            return sorted(changes, key=lambda change: change[1])  # A switch leaves one position before the next.
        # Every axis reads 0 until the first report, which only tells where the switches were left.
        if any(readings) or self.kind is not DeviceKind.RADIO:
            self._rest = readings
            self.held.update(control for control, _ in changes)
        return []

    def was_moved(self) -> bool:
        """Whether a stick has gone a long way since this last said so."""
        if self._rest is None or self.fault:
            return False
        profile, rest = self.profile, self._rest
        axes = (profile.roll, profile.pitch, profile.throttle, profile.yaw)
        moved = any(abs(self.readings[axis.index] - rest[axis.index]) > DELIBERATE_MOVE for axis in axes)
        if moved:
            self._rest = self.readings
        return moved
