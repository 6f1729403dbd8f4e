"""The CLI settings that the simulator flies: each one's name, place in a tune, profile and releases."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

from msgspec import inspect as schema

from dronesim.flight.betaflight.releases import D_MAX_NAMING, NEWEST, OLDEST, SLIDERS_FROM
from dronesim.flight.betaflight.values import type_at
from dronesim.flight.tune import AXES, Firmware
from dronesim.storage.errors import quoted

_WHOLE_NUMBER = re.compile(r"[+-]?[0-9]{1,12}")
_INTERPOLATION_4_1 = {"ON": "OFF", "OFF": "OFF", "AVERAGED": "2_POINT"}
_INTERPOLATION_4_2 = {"ON": "OFF", "OFF": "OFF", **{f"AVERAGED_{n}": f"{n}_POINT" for n in (2, 3, 4)}}


class Scope(Enum):
    """Where the firmware keeps a setting. A profile's value is the command that selects it."""

    MASTER = "master"
    PID = "profile"
    RATE = "rateprofile"


@dataclass(frozen=True)
class Setting:
    name: str
    path: str
    scope: Scope
    first: Firmware = OLDEST
    last: Firmware = NEWEST
    own_words: Mapping[str, str] | None = None  # Where this name spells its choices otherwise than a tune does.

    def is_in(self, release: Firmware) -> bool:
        return self.first <= release <= self.last

    def read(self, text: str) -> Any:
        """The value that `text` stands for. A ValueError says why there is none."""
        kind = self._type()
        if isinstance(kind, schema.IntType):
            assert kind.ge is not None
            assert kind.le is not None
            if not _WHOLE_NUMBER.fullmatch(text) or not kind.ge <= int(text) <= kind.le:
                raise ValueError(f"{self.name} must be a whole number from {kind.ge} to {kind.le}, not {quoted(text)}")
            return int(text)
        words = self._words()
        if text.upper() not in words:
            raise ValueError(f"{self.name} must be one of {', '.join(words)}, not {quoted(text)}")
        return words[text.upper()]

    def spell(self, value: Any) -> str | None:
        """The inverse of `read`; None where this name has no word for the value."""
        if isinstance(self._type(), schema.IntType):
            return str(value)
        return next((word for word, meaning in self._words().items() if meaning == value), None)

    def _type(self) -> schema.Type:
        return type_at(re.sub(r"\.d_min$", ".d", self.path))

    def _words(self) -> Mapping[str, Any]:
        kind = self._type()
        if isinstance(kind, schema.EnumType):
            return self.own_words or {member.value: member.value for member in kind.cls}
        return {"OFF": False, "ON": True}


def _same(scope: Scope, names: str, first: Firmware = OLDEST, last: Firmware = NEWEST, at: str = "") -> list[Setting]:
    """Settings that a tune has under the same names."""
    return [Setting(name, at + name, scope, first, last) for name in names.split()]


def _master() -> Iterator[Setting]:
    scope = Scope.MASTER
    yield from _same(scope, "deadband yaw_deadband min_check", at="rates.")
    yield from _same(scope, "airmode_start_throttle_percent yaw_motors_reversed small_angle crashflip_motor_percent")
    yield from _same(scope, "crashflip_expo", first=(4, 2), last=(4, 5))
    yield from _same(scope, "thrust_linear", last=(4, 2))
    yield from _same(scope, "rc_smoothing rc_smoothing_auto_factor", first=(4, 3))
    yield from _same(scope, "motor_idle alt_hold_climb_rate", first=(2025, 12))
    yield Setting("dshot_idle_value", "motor_idle", scope, last=(4, 5))
    yield Setting("rc_smoothing_auto_smoothness", "rc_smoothing_auto_factor", scope, last=(4, 2))
    yield from _same(scope, "dshot_bidir fpv_mix_degrees")
    yield from _same(scope, "mixer_type", first=(4, 3))
    yield from _same(scope, "rc_smoothing_setpoint_cutoff rc_smoothing_throttle_cutoff", first=(4, 3))
    yield from _same(scope, "rc_smoothing_auto_factor_throttle", first=(4, 3))
    yield from _same(scope, "rc_smoothing_feedforward_cutoff", first=(4, 3), last=(4, 5))
    yield Setting("rc_smoothing_input_hz", "rc_smoothing_setpoint_cutoff", scope, last=(4, 2))
    yield Setting("rc_smoothing_derivative_hz", "rc_smoothing_feedforward_cutoff", scope, last=(4, 2))
    yield from _filters("gyro", scope)


def _filters(signal: str, scope: Scope) -> Iterator[Setting]:
    for number, old in ((1, "lowpass"), (2, "lowpass2")):
        for key, old_key in (("type", "type"), ("static_hz", "hz")):
            yield Setting(f"{signal}_{old}_{old_key}", f"{signal}_lpf{number}.{key}", scope, last=(4, 2))
            yield Setting(f"{signal}_lpf{number}_{key}", f"{signal}_lpf{number}.{key}", scope, first=(4, 3))
    for key in ("min_hz", "max_hz"):
        yield Setting(f"dyn_lpf_{signal}_{key}", f"{signal}_lpf1.dyn_{key}", scope, last=(4, 2))
    for key in ("min_hz", "max_hz", "expo"):
        yield Setting(f"{signal}_lpf1_dyn_{key}", f"{signal}_lpf1.dyn_{key}", scope, first=(4, 3))


def _pid_profile() -> Iterator[Setting]:
    scope = Scope.PID
    for axis in AXES:
        yield from (Setting(f"{term}_{axis}", f"{axis}.{term}", scope) for term in "pidf")
        yield Setting(f"d_min_{axis}", f"{axis}.d_min", scope, last=(4, 5))
        yield Setting(f"d_max_{axis}", f"{axis}.d_max", scope, first=D_MAX_NAMING)
    yield from _filters("dterm", scope)
    yield from _same(scope, "pidsum_limit pidsum_limit_yaw iterm_relax iterm_relax_cutoff iterm_windup")
    yield from _same(scope, "anti_gravity_gain feedforward_transition yaw_lowpass_hz throttle_boost")
    yield from _same(scope, "motor_output_limit horizon_level_strength")
    yield from _same(scope, "iterm_limit", last=(4, 5))
    yield from _same(scope, "vbat_sag_compensation", first=(4, 2))
    yield from _same(scope, "d_max_gain d_max_advance thrust_linear dyn_idle_min_rpm feedforward_boost", first=(4, 3))
    yield from _same(scope, "feedforward_averaging feedforward_smooth_factor feedforward_jitter_factor", first=(4, 3))
    yield from _same(scope, "feedforward_max_rate_limit", first=(4, 3))
    yield from _same(scope, "anti_gravity_p_gain tpa_mode tpa_rate tpa_breakpoint", first=(4, 4))
    yield from _same(scope, "angle_limit angle_p_gain angle_feedforward angle_earth_ref", first=(4, 5))
    yield from _same(scope, "horizon_limit_sticks horizon_limit_degrees horizon_delay_ms", first=(4, 5))
    yield from _same(scope, "throttle_boost_cutoff use_integrated_yaw integrated_yaw_relax iterm_rotation")
    yield from _same(scope, "ez_landing_threshold ez_landing_limit", first=(4, 5))
    yield from _same(scope, "horizon_tilt_effect", last=(4, 4))
    yield from _same(scope, "ff_spike_limit", first=(4, 1), last=(4, 2))
    yield from _same(scope, "dyn_idle_p_gain dyn_idle_i_gain dyn_idle_d_gain dyn_idle_max_increase", first=(4, 3))
    yield from _same(scope, "anti_gravity_cutoff_hz", first=(4, 4))
    yield from _same(scope, "angle_feedforward_smoothing_ms", first=(4, 5))
    yield from _same(scope, "feedforward_yaw_hold_gain feedforward_yaw_hold_time", first=(2025, 12))
    yield Setting("idle_max_increase", "dyn_idle_max_increase", scope, (4, 1), (4, 2))
    yield Setting("d_min_boost_gain", "d_max_gain", scope, last=(4, 2))
    yield Setting("d_min_advance", "d_max_advance", scope, last=(4, 2))
    yield Setting("dyn_lpf_dterm_curve_expo", "dterm_lpf1.dyn_expo", scope, (4, 2), (4, 2))
    yield Setting("ff_interpolate_sp", "feedforward_averaging", scope, (4, 1), (4, 1), _INTERPOLATION_4_1)
    yield Setting("ff_interpolate_sp", "feedforward_averaging", scope, (4, 2), (4, 2), _INTERPOLATION_4_2)
    yield Setting("ff_smooth_factor", "feedforward_smooth_factor", scope, (4, 2), (4, 2))
    yield Setting("ff_boost", "feedforward_boost", scope, (4, 1), (4, 2))
    yield Setting("ff_max_rate_limit", "feedforward_max_rate_limit", scope, (4, 1), (4, 2))
    yield Setting("idle_min_rpm", "dyn_idle_min_rpm", scope, (4, 1), (4, 2))
    yield Setting("angle_level_strength", "angle_p_gain", scope, last=(4, 4))
    yield Setting("level_limit", "angle_limit", scope, last=(4, 4))
    yield Setting("horizon_transition", "horizon_limit_sticks", scope, last=(4, 4))


def _sliders() -> Iterator[Setting]:
    in_profile = "pids_mode master_multiplier i_gain d_gain pi_gain feedforward_gain pitch_d_gain pitch_pi_gain"
    for scope, names in (
        (Scope.PID, f"{in_profile} dterm_filter dterm_filter_multiplier"),
        (Scope.MASTER, "gyro_filter gyro_filter_multiplier"),
    ):
        yield from (Setting(f"simplified_{name}", f"sliders.{name}", scope, SLIDERS_FROM) for name in names.split())
    yield Setting("simplified_dmax_gain", "sliders.d_max_gain", Scope.PID, SLIDERS_FROM, (4, 5))
    yield Setting("simplified_d_max_gain", "sliders.d_max_gain", Scope.PID, D_MAX_NAMING)


def _rate_profile() -> Iterator[Setting]:
    scope = Scope.RATE
    yield Setting("rates_type", "rates.type", scope)
    for axis in AXES:
        for key in ("rc_rate", "srate", "expo", "rate_limit"):
            yield Setting(f"{axis}_{key}", f"rates.{axis}.{key}", scope)
    yield from _same(scope, "thr_mid thr_expo throttle_limit_type throttle_limit_percent", at="rates.")
    yield from _same(scope, "quickrates_rc_expo", first=(4, 3), at="rates.")
    yield from _same(scope, "thr_hover", first=(2025, 12), at="rates.")
    yield from _same(scope, "tpa_mode tpa_rate tpa_breakpoint", last=(4, 3))
    yield from _same(scope, "roll_level_expo pitch_level_expo", first=(4, 3), last=(4, 4))


SETTINGS = (*_master(), *_pid_profile(), *_sliders(), *_rate_profile())
FEATURES = {"AIRMODE": "airmode", "ANTI_GRAVITY": "anti_gravity", "MOTOR_STOP": "motor_stop"}


def settings_by_name(release: Firmware) -> dict[str, Setting]:
    """Every name, as `release` has it. Other releases' names are kept, because development builds mix them."""
    return {setting.name: setting for setting in sorted(SETTINGS, key=lambda s: (s.is_in(release), s.last))}
