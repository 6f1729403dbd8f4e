"""The rates and tune in a log's header."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import inspect as schema

from dronesim.flight.betaflight.releases import (
    DEVELOPMENT_NAMES,
    OLDEST,
    defaults,
    known_release,
    release_name,
    with_resting_d,
)
from dronesim.flight.betaflight.settings import Setting, settings_by_name
from dronesim.flight.betaflight.values import Values, assemble, type_at
from dronesim.flight.tune import AXES, Firmware, Tune
from dronesim.lab.blackbox.header_gaps import lowest_motor_output, missing_numbers, missing_settings
from dronesim.lab.blackbox.header_names import Stated, stated_settings
from dronesim.lab.blackbox.log import Header
from dronesim.lab.blackbox.older_laws import early_stick_smoothing, from_betaflight_3, from_emuflight, older_defaults

MOTOR_STOP_FEATURE, AIRMODE_FEATURE, ANTI_GRAVITY_FEATURE = 1 << 4, 1 << 22, 1 << 28
LOWEST_PULSE = 900  # A motor range that starts here or above is in microseconds; DShot's is 48 to 2047.

# Settings that change a flight and are not flown, each with the value at which it is off.
_UNFLOWN = {
    "vbat_pid_gain": 0,
    "abs_control_gain": 0,
    "acc_limit": 0,
    "tpa_low_always": 0,
    "anti_gravity_mode": 0,
}


@dataclass(frozen=True, slots=True)
class LogSettings:
    tune: Tune
    notes: tuple[str, ...] = ()  # A sentence on each thing that was assumed, approximated or left out.


def read_settings(header: Header) -> LogSettings | None:
    """None where the header has no gains. What it leaves out has the default of its release."""
    stated = stated_settings(header)
    if not all(f"d_{axis}" in stated for axis in AXES):
        return None
    named = header.betaflight_release or Tune().firmware
    named = DEVELOPMENT_NAMES.get(named, named)
    release, emuflight = known_release(named), header.is_emuflight
    values, approximated = defaults(release), list[str]()
    if named < OLDEST:
        changes, approximated = from_emuflight(stated) if emuflight else from_betaflight_3(stated, named, header.patch)
        stated |= changes
        values |= older_defaults(named, emuflight=emuflight)
        values["i_decay"] = min(max(stated.get("i_decay", 1), 1), 10)
    if release < (4, 3):
        stated |= early_stick_smoothing(stated)
    if named >= (3, 5) and "f_roll" not in stated and "dterm_setpoint_weight" in stated:
        stated |= {f"f_{axis}": stated["dterm_setpoint_weight"] for axis in AXES}
        approximated.append("Blackbox Explorer wrote only roll's F, which is flown on every axis.")
    given, refused = _flown(stated, release)
    values |= given | _features(stated, named) | _motor_range(header, given)
    d_is_peak = "d_min_roll" in stated or (release <= (4, 5) and "d_max_roll" not in stated)

    notes = [f"The header's {', '.join(refused)} cannot be flown, so the default is."] if refused else []
    notes += [*_on_gaps(header, release), *approximated, *_on_unflown(stated)]
    return LogSettings(assemble(with_resting_d(values, d_is_peak=d_is_peak)), tuple(notes))


def motor_duty(header: Header, output: float) -> float:
    """A logged motor value as a share of the battery's voltage."""
    return (output - 1000) / 1000 if lowest_motor_output(header) >= LOWEST_PULSE else (output - 48) / 1999


def _flown(stated: Stated, release: Firmware) -> tuple[Values, list[str]]:
    """The values of the settings that are flown, and the names of those that are out of range."""
    settings, values, refused = settings_by_name(release), {}, []
    for name, number in stated.items():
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
    return words[number] if 0 <= number < len(words) else str(number)


def _features(stated: Stated, named: Firmware) -> Values:
    if (features := stated.get("features")) is None:
        return {}
    return {
        "airmode": bool(features & AIRMODE_FEATURE),
        "anti_gravity": bool(features & ANTI_GRAVITY_FEATURE) or named < (3, 2),  # Then its gain alone turned it on.
        "motor_stop": bool(features & MOTOR_STOP_FEATURE),
    }


def _motor_range(header: Header, given: Values) -> Values:
    """The idle and the output limit as the range of motor values shows them."""
    if len(outputs := header.numbers("motorOutput")) != 2:
        return {}
    low, high = (motor_duty(header, output) for output in outputs)
    values = {"motor_output_limit": min(max(round(high * 100), 1), 100)}
    if outputs[0] >= LOWEST_PULSE or (low > 0 and "motor_idle" not in given):
        values["motor_idle"] = min(max(round(low * 10_000), 0), 2000)
    return values


def _on_gaps(header: Header, release: Firmware) -> Iterator[str]:
    title = f"Betaflight {release_name(release)}"
    if not header.release:
        yield f"The header does not name its firmware, so {title} is assumed."
    elif DEVELOPMENT_NAMES.get(header.release, header.release) != release or not header.is_betaflight:
        yield f"{header.firmware} is flown with the controller of {title}."
    if missing := missing_settings(header):
        yield f"The header lacks {missing}, so the defaults are assumed."
    yield from (f"{remark[0].upper()}{remark[1:]}." for remark in missing_numbers(header))


def _on_unflown(stated: Stated) -> Iterator[str]:
    if names := [name for name, off in _UNFLOWN.items() if stated.get(name, off) != off]:
        yield f"The header's {', '.join(names)} {'is' if len(names) == 1 else 'are'} on, and not flown."
    notches = {"the gyro": ("gyro_notch1", "gyro_notch2"), "the D term": ("dterm_notch",)}
    delays = {signal: sum(_notch_delay(stated, name) for name in names) for signal, names in notches.items()}
    if late := [f"{signal} by {1000 * delay:.1f} ms" for signal, delay in delays.items() if delay >= 1e-4]:
        yield f"The fixed notch filters are not flown. They delay {' and '.join(late)}."


def _notch_delay(stated: Stated, name: str) -> float:
    return notch_delay(stated.get(f"{name}_hz", 0), stated.get(f"{name}_cutoff", 0))


def notch_delay(centre: int, cutoff: int) -> float:
    """In seconds, well below the notch: 1 / (Q w), with Q as the firmware works it out from centre and cutoff."""
    return (centre**2 - cutoff**2) / (math.tau * centre**2 * cutoff) if 0 < cutoff < centre else 0.0
