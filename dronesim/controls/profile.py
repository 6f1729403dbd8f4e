"""What one device's axes and buttons mean."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct

from dronesim.controls.bindings import AnyBinding, AxisRange, Button, Control, Hat
from dronesim.flight.sticks import Mode, Sticks

LEAST_TRAVEL = 0.05  # Of an axis that spans 2. With less, noise alone would be a large deflection.


class DeviceKind(StrEnum):
    KEYBOARD = "keyboard"
    PAD = "pad"
    RADIO = "radio"


class ThrottleStyle(StrEnum):
    FULL_TRAVEL = "full-travel"  # A radio's gimbal, or a trigger.
    CENTRE_IS_ZERO = "centre-is-zero"  # A sprung stick. In altitude hold its centre holds the height.


class DeviceInfo(Struct, frozen=True):
    """What the system says about a joystick."""

    name: str
    guid: str = ""
    axes: int = 0
    buttons: int = 0
    hats: int = 0
    pad_mapping: dict[str, str] = {}  # SDL's, as in {"leftx": "a0"}. On Linux it makes one up for any radio.

    @property
    def identity(self) -> tuple[str, str]:
        """The same after a replug, unlike SDL's indexes and instance ids."""
        return self.guid, self.name

    def has(self, control: Control) -> bool:
        match control:
            case AxisRange(axis=axis):
                return 0 <= axis < self.axes
            case Button(index=index):
                return 0 <= index < self.buttons
            case Hat(index=index):
                return 0 <= index < self.hats
        return False

    @property
    def usb_id(self) -> str:
        """As "1209:4f54". An SDL GUID holds each half little-endian, at bytes 4 and 8."""
        g = self.guid.lower()
        return f"{g[10:12]}{g[8:10]}:{g[18:20]}{g[16:18]}"


class Axis(Struct, frozen=True):
    """The calibration of one stick's axis, in raw readings of -1..1."""

    index: int
    minimum: float = -1.0
    centre: float = 0.0
    maximum: float = 1.0
    reversed: bool = False
    dead_band: float = 0.0

    def deflection(self, readings: Sequence[float]) -> float:
        """-1..1 about the centre, with each side scaled to its own end."""
        offset = readings[self.index] - self.centre
        reach = self.maximum - self.centre if offset > 0 else self.centre - self.minimum
        size = max(min(abs(offset) / reach, 1.0) - self.dead_band, 0.0) / (1 - self.dead_band)
        return size if (offset > 0) != self.reversed else -size

    def travel(self, readings: Sequence[float]) -> float:
        """0..1 from end to end."""
        share = (readings[self.index] - self.minimum) / (self.maximum - self.minimum)
        return 1 - share if self.reversed else share

    def is_calibrated(self, *, centred: bool) -> bool:
        spans = (self.centre - self.minimum, self.maximum - self.centre) if centred else (self.maximum - self.minimum,)
        return all(span >= LEAST_TRAVEL for span in spans) and 0 <= self.dead_band < 1


class DeviceProfile(Struct, frozen=True):
    kind: DeviceKind
    roll: Axis
    pitch: Axis
    throttle: Axis
    yaw: Axis
    throttle_style: ThrottleStyle = ThrottleStyle.FULL_TRAVEL
    mode: Mode = Mode.ACRO
    bindings: tuple[AnyBinding, ...] = ()
    guessed: bool = False  # The device is not one that we know.

    def fault(self, info: DeviceInfo) -> str | None:
        """Why the device cannot be flown with this profile. `sticks` trusts a profile that has none."""
        jobs: dict[int, str] = {}
        for job, axis in (("roll", self.roll), ("pitch", self.pitch), ("throttle", self.throttle), ("yaw", self.yaw)):
            if not 0 <= axis.index < info.axes:
                return f"{job} needs axis {axis.index + 1}, and the device has {info.axes}"
            if axis.index in jobs:
                return f"{jobs[axis.index]} and {job} are both on axis {axis.index + 1}"
            if not axis.is_calibrated(centred=job != "throttle" or self.throttle_style != ThrottleStyle.FULL_TRAVEL):
                return f"the calibration of {job} has no travel"
            jobs[axis.index] = job
        return None

    def sticks(self, readings: Sequence[float], mode: Mode) -> Sticks:
        if self.throttle_style is ThrottleStyle.FULL_TRAVEL:
            throttle = self.throttle.travel(readings)
        else:
            push = self.throttle.deflection(readings)
            throttle = (1 + push) / 2 if mode is Mode.ALTHOLD else push
        roll, pitch, yaw = (axis.deflection(readings) for axis in (self.roll, self.pitch, self.yaw))
        return Sticks(roll, pitch, yaw, throttle)
