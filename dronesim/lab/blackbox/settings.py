"""The rates and tune in a log's header."""

from contextlib import suppress
from dataclasses import dataclass

from msgspec import inspect as schema

from dronesim.flight.betaflight.releases import DEVELOPMENT_NAMES, OLDEST, RELEASES, defaults, release_name
from dronesim.flight.betaflight.settings import Setting, settings_by_name
from dronesim.flight.betaflight.values import Values, assemble, type_at
from dronesim.flight.gains import D_SCALE, F_SCALE
from dronesim.flight.tune import AXES, Firmware, MixerType, Tune
from dronesim.lab.blackbox.log import Header

MOTOR_STOP_FEATURE, AIRMODE_FEATURE, ANTI_GRAVITY_FEATURE = 1 << 4, 1 << 22, 1 << 28
LOWEST_PULSE = 900  # A motor range that starts here or above is in microseconds; DShot's is 48 to 2047.


def _each_axis(name: str) -> tuple[str, ...]:
    return tuple(name.format(axis) for axis in AXES)


# Where the header's name is not the CLI's, or a line holds several settings.
_CLI_NAMES: dict[str, tuple[str, ...]] = {
    **{f"{axis}PID": (f"p_{axis}", f"i_{axis}", f"d_{axis}") for axis in AXES},
    "rc_rates": _each_axis("{}_rc_rate"),
    "rc_expo": _each_axis("{}_expo"),
    "rates": _each_axis("{}_srate"),
    "rate_limits": _each_axis("{}_rate_limit"),
    "d_min": _each_axis("d_min_{}"),
    "d_max": _each_axis("d_max_{}"),
    "ff_weight": _each_axis("f_{}"),
    "feedforward_weight": _each_axis("f_{}"),
    "levelPID": ("angle_p_gain", "horizon_level_strength", "horizon_limit_sticks"),
    "d_min_gain": ("d_max_gain",),
    "airmode_activate_throttle": ("airmode_start_throttle_percent",),
    "dterm_filter_type": ("dterm_lpf1_type",),
    "dterm_filter2_type": ("dterm_lpf2_type",),
    "dterm_lpf_hz": ("dterm_lpf1_static_hz",),
    "gyro_lowpass": ("gyro_lpf1_static_hz",),
    "yaw_lpf_hz": ("yaw_lowpass_hz",),
    **{
        f"{signal}_{name}_dyn_hz": (f"{signal}_lpf1_dyn_min_hz", f"{signal}_lpf1_dyn_max_hz")
        for signal in ("gyro", "dterm")
        for name in ("lowpass", "lpf1")
    },
    "rc_rate": ("roll_rc_rate",),
    "rc_rate_yaw": ("yaw_rc_rate",),
    "rc_expo_yaw": ("yaw_expo",),
}
# What 3.x lacks, unless its header says otherwise.
_BEFORE_4: Values = {
    **{f"{axis}.{term}": 0 for axis in AXES for term in ("d_min", "f")},
    **{f"{signal}_lpf1.dyn_min_hz": 0 for signal in ("gyro", "dterm")},
    **{f"{signal}_lpf2.static_hz": 0 for signal in ("gyro", "dterm")},
    "iterm_relax": "OFF",
    "iterm_limit": 150,
}


@dataclass(frozen=True, slots=True)
class LogSettings:
    tune: Tune
    notes: tuple[str, ...] = ()


def read_settings(header: Header) -> LogSettings | None:
    """None where the header has no gains. What it leaves out has the default of its release."""
    if not all(len(header.numbers(f"{axis}PID")) >= 3 for axis in AXES):
        return None
    named = header.release or Tune().firmware
    named = DEVELOPMENT_NAMES.get(named, named)
    release = max((known for known in RELEASES if known <= named), default=OLDEST)
    given, refused = _given(header, release)
    values = defaults(release) | (_BEFORE_4 if named < OLDEST else {}) | given
    if named < OLDEST:
        _translate_3(header, values)
    for axis in AXES:
        d, d_is_peak = values[f"{axis}.d"], "d_min" in header or (release <= (4, 5) and "d_max" not in header)
        resting, peak = (min(values[f"{axis}.d_min"] or d, d), d) if d_is_peak else (d, values[f"{axis}.d_max"])
        values |= {f"{axis}.d": resting, f"{axis}.d_max": peak if peak > resting else 0}
    for features in header.numbers("features")[:1]:
        values |= {"airmode": bool(features & AIRMODE_FEATURE), "anti_gravity": bool(features & ANTI_GRAVITY_FEATURE)}
        values["motor_stop"] = bool(features & MOTOR_STOP_FEATURE)
    if (mixer := header.get("mixer_type")) in tuple(MixerType):  # Written by name, where other choices are numbers.
        values["mixer_type"] = mixer
    if len(outputs := header.numbers("motorOutput")) == 2:
        low, high = (motor_duty(header, output) for output in outputs)
        if outputs[0] >= LOWEST_PULSE:
            values["motor_idle"] = min(max(round(low * 10_000), 0), 2000)
        values["motor_output_limit"] = min(max(round(high * 100), 1), 100)

    notes = [f"The header's {', '.join(refused)} cannot be flown, so the default is."] if refused else []
    if named != release:
        notes.append(f"{header.firmware} is flown with the controller of Betaflight {release_name(release)}.")
    return LogSettings(assemble(values), tuple(notes))


def motor_duty(header: Header, output: float) -> float:
    """A logged motor value as a share of the battery's voltage."""
    pulses = header.number("motorOutput", header.number("minthrottle", 0)) >= LOWEST_PULSE
    return (output - 1000) / 1000 if pulses else (output - 48) / 1999


def _given(header: Header, release: Firmware) -> tuple[Values, list[str]]:
    settings, values, refused = settings_by_name(release), {}, []
    for key in header:
        for name, number in zip(_CLI_NAMES.get(key, (key,)), header.numbers(key), strict=False):
            if setting := settings.get(name):
                try:
                    values[setting.path] = setting.read(_word(setting, number))
                except ValueError:
                    refused.append(name)
    return values, refused


def _word(setting: Setting, number: int) -> str:
    """The header has the place of a choice in its list, where the CLI has its name."""
    words: list[str] = []
    if setting.own_words:
        words = ["OFF", "ON", *(word for word in setting.own_words if word not in ("OFF", "ON"))]
    elif setting.path == "tpa_mode":
        words = ["PD", "D"]
    elif isinstance(kind := type_at(setting.path.replace(".d_min", ".d")), schema.EnumType):
        words = [member.value for member in kind.cls]
    elif isinstance(kind, schema.BoolType):
        words = ["OFF", "ON"]
    with suppress(IndexError):
        return words[number]
    return str(number)


def _translate_3(header: Header, values: Values) -> None:
    if "rc_rates" not in header:  # Roll and pitch shared a rate and an expo.
        values |= {f"rates.pitch.{key}": values[f"rates.roll.{key}"] for key in ("rc_rate", "expo")}
    values["yaw.i"] = round(values["yaw.i"] / 2.5)  # From 4.0 the firmware multiplies it by this.
    values["tpa_mode"] = "PD"
    for weight in header.numbers("dterm_setpoint_weight")[:1]:  # Feedforward was a share of D.
        for axis in AXES[:2]:
            values[f"{axis}.f"] = min(max(round(values[f"{axis}.d"] * weight / 100 * D_SCALE / F_SCALE), 0), 2000)
