"""What one device's axes and buttons mean."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from dronesim.controls.bindings import AnyBinding, AxisRange, Button, Control, Hat
from dronesim.controls.stick_modes import USUAL_MODE, reassigned
from dronesim.flight.sticks import Mode, Sticks

LEAST_TRAVEL = 0.05  # Of an axis that spans 2. With less, noise alone would be a large deflection.


class DeviceKind(StrEnum):
    KEYBOARD = "keyboard"
    PAD = "pad"
    RADIO = "radio"


class ThrottleStyle(StrEnum):
    FULL_TRAVEL = "full-travel"  # A radio's gimbal.
    CENTRE_IS_ZERO = "centre-is-zero"  # A sprung stick. In altitude hold its centre holds the height.
    CENTRE_IS_HOVER = "centre-is-hover"
    TRIGGER = "trigger"

    @property
    def is_sprung(self) -> bool:
        return self in (ThrottleStyle.CENTRE_IS_ZERO, ThrottleStyle.CENTRE_IS_HOVER)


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
        """A key that stays the same after a replug, unlike SDL's indexes and instance ids."""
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
        """Vendor and product, as in "1209:4f54". An SDL GUID holds each little-endian, at bytes 4 and 8."""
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
        """The reading as -1..1 about the centre, with each side scaled to its own end."""
        offset = readings[self.index] - self.centre
        reach = self.maximum - self.centre if offset > 0 else self.centre - self.minimum
        size = max(min(abs(offset) / reach, 1.0) - self.dead_band, 0.0) / (1 - self.dead_band)
        return size if (offset > 0) != self.reversed else -size

    def travel(self, readings: Sequence[float]) -> float:
        """The reading as 0..1 from end to end."""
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
    calibrated: bool = False  # By the wizard.
    stick_mode: int = USUAL_MODE
    spare_stick: Axis | None = None  # The throttle's stick, while a trigger does its job.

    @property
    def stick_axes(self) -> tuple[int, ...]:
        return self.roll.index, self.pitch.index, self.throttle.index, self.yaw.index

    def flies_with(self, control: Control) -> bool:
        return isinstance(control, AxisRange) and control.axis in self.stick_axes

    def stick_places(self) -> dict[str, Axis]:
        """The four axes of the two sticks, by the job that the stick mode gives them."""
        return {"roll": self.roll, "pitch": self.pitch, "throttle": self.spare_stick or self.throttle, "yaw": self.yaw}

    def in_stick_mode(self, mode: int) -> "DeviceProfile":
        """This profile in another stick mode. A radio applies its own before sending, so only a pad's axes move."""
        on_trigger = self.throttle_style is ThrottleStyle.TRIGGER
        if self.kind is not DeviceKind.PAD or (on_trigger and not self.spare_stick):
            return replace(self, stick_mode=mode)
        axes = reassigned(self.stick_places(), self.stick_mode, mode)
        if on_trigger:
            axes["spare_stick"] = axes.pop("throttle")
        return replace(self, stick_mode=mode, **axes)

    def with_dead_band(self, share: float) -> "DeviceProfile":
        axes = {job: getattr(self, job) for job in ("roll", "pitch", "throttle", "yaw", "spare_stick")}
        return replace(self, **{job: replace(axis, dead_band=share) for job, axis in axes.items() if axis})

    def throttle_choices(self, trigger: Axis | None) -> dict[ThrottleStyle, "DeviceProfile"]:
        """This profile with each style of throttle that the device allows."""
        on_trigger = self.throttle_style is ThrottleStyle.TRIGGER
        stick, trigger = (self.spare_stick, self.throttle) if on_trigger else (self.throttle, trigger)
        choices = {
            style: replace(self, throttle=stick, throttle_style=style, spare_stick=None)
            for style in ThrottleStyle
            if stick and (style.is_sprung or (style is ThrottleStyle.FULL_TRAVEL and self.kind is not DeviceKind.PAD))
        }
        if trigger and (on_trigger or trigger.index not in self.stick_axes):
            style = ThrottleStyle.TRIGGER
            choices[style] = replace(self, throttle=trigger, throttle_style=style, spare_stick=stick)
        return choices

    def fault(self, info: DeviceInfo) -> str | None:
        """Why the device cannot be flown with this profile. `sticks` trusts a profile that has none."""
        jobs: dict[int, str] = {}
        for job, axis in (("roll", self.roll), ("pitch", self.pitch), ("throttle", self.throttle), ("yaw", self.yaw)):
            if not 0 <= axis.index < info.axes:
                return f"{job} needs axis {axis.index + 1}, and the device has {info.axes}"
            if axis.index in jobs:
                return f"{jobs[axis.index]} and {job} are both on axis {axis.index + 1}"
            if not axis.is_calibrated(centred=job != "throttle" or self.throttle_style.is_sprung):
                return f"the calibration of {job} has no travel"
            jobs[axis.index] = job
        return None

    def sticks(self, readings: Sequence[float], mode: Mode, hover: float = 0.5) -> Sticks:
        """Turn raw readings into sticks. `hover` is the throttle at which the drone holds its height."""
        roll, pitch, yaw = (axis.deflection(readings) for axis in (self.roll, self.pitch, self.yaw))
        return Sticks(roll, pitch, yaw, self._throttle(readings, mode, hover))

    def _throttle(self, readings: Sequence[float], mode: Mode, hover: float) -> float:
        axis, style = self.throttle, self.throttle_style
        if not style.is_sprung:
            slack = axis.dead_band / 2 if style is ThrottleStyle.TRIGGER else 0.0
            return (axis.travel(readings) - slack) / (1 - slack)
        push = axis.deflection(readings)
        if mode is Mode.ALTHOLD:
            return (1 + push) / 2
        return push if style is ThrottleStyle.CENTRE_IS_ZERO else hover + push * (1 - hover if push > 0 else hover)
