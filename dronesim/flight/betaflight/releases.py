"""Betaflight's releases: their names, their largest gains, and the defaults that a diff from each leaves out."""

import re

from dronesim.flight.betaflight.values import Values, flatten
from dronesim.flight.tune import AXES, Firmware, Tune
from dronesim.storage.errors import InputError, quoted

D_MAX_NAMING: Firmware = (2025, 12)  # From here `d_roll` is the resting gain; before, it was the peak.
SLIDERS_FROM: Firmware = (4, 3)  # From here the flight controller keeps the Configurator's PID sliders.
DEVELOPMENT_NAMES: dict[Firmware, Firmware] = {(4, 6): (2025, 12)}
# A comment in an export. No command of a later release asks for that curve.
OLDER_CURVE = "dronesim flies this throttle curve as 4.5 does"
OWN_TARGET = "DRONESIM"  # Stands for the flight controller in the version line of what we write.

_VERSION = re.compile(r"v?([0-9]{1,4})\.([0-9]{1,2})(?:[.-][\w.+-]{0,40})?", re.IGNORECASE)


def _group(prefix: str, **values: int | str) -> Values:
    return {f"{prefix}.{name}": value for name, value in values.items()}


def _rates(kind: str, rc_rate: int, srate: int) -> Values:
    numbers = {"rc_rate": rc_rate, "srate": srate}
    return {"rates.type": kind} | {f"rates.{axis}.{name}": numbers[name] for axis in AXES for name in numbers}


# Each release lists what it changed; the first lists how it differs from `Tune()`. `d`, `d_min` and `d_max` are as the
# CLI has them. A feature that a release lacks has the value that turns it off.
_CHANGES: dict[Firmware, Values] = {
    (4, 0): {
        **_rates("BETAFLIGHT", 100, 70),
        **_group("roll", p=42, i=60, d=35, f=70, d_min=20, d_max=0),
        **_group("pitch", p=46, i=70, d=38, f=75, d_min=22, d_max=0),
        **_group("yaw", p=35, i=100, d=0, f=0, d_min=0, d_max=0),
        **_group("gyro_lpf1", static_hz=150, dyn_min_hz=150, dyn_max_hz=450, type="BIQUAD"),
        **_group("dterm_lpf1", static_hz=150, dyn_min_hz=150, dyn_max_hz=250, type="BIQUAD"),
        "gyro_lpf2.static_hz": 150,
        "dterm_lpf2.static_hz": 100,
        "yaw_lowpass_hz": 0,
        "d_max_gain": 27,
        "tpa_rate": 50,
        "tpa_breakpoint": 1500,
        "iterm_relax_cutoff": 20,
        "iterm_windup": 100,
        "anti_gravity_gain": 5000,
        "anti_gravity_p_gain": 0,
        "feedforward_smooth_factor": 0,
        "feedforward_jitter_factor": 0,
        "feedforward_boost": 0,
        "feedforward_max_rate_limit": 0,
        "rc_smoothing_auto_factor": 10,
        "angle_limit": 55,
        "angle_feedforward": 0,
        "angle_earth_ref": 0,
        "horizon_level_strength": 50,
        "horizon_delay_ms": 0,
        "crashflip_expo": 0,
    },
    (4, 1): {
        **_group("roll", i=85, f=90),
        **_group("pitch", i=90, f=95),
        **_group("yaw", p=30, i=90, f=90),
        **_group("gyro_lpf1", static_hz=200, dyn_min_hz=200, dyn_max_hz=500, type="PT1"),
        **_group("dterm_lpf1", dyn_min_hz=70, dyn_max_hz=170, type="PT1"),
        "gyro_lpf2.static_hz": 250,
        "dterm_lpf2.static_hz": 150,
        "tpa_rate": 65,
        "tpa_breakpoint": 1250,
        "feedforward_averaging": "2_POINT",
        "feedforward_boost": 15,
        "feedforward_max_rate_limit": 100,
    },
    (4, 2): {
        "yaw.p": 45,
        "roll.d_min": 23,
        "pitch.d_min": 25,
        "d_max_gain": 37,
        "tpa_breakpoint": 1350,
        "iterm_relax_cutoff": 15,
        "anti_gravity_gain": 3500,
        "feedforward_smooth_factor": 37,
        "crashflip_expo": 35,
    },
    (4, 3): {
        **_rates("ACTUAL", 7, 67),
        **_group("roll", p=45, i=80, d=40, f=120, d_min=30),
        **_group("pitch", p=47, i=84, d=46, f=125, d_min=34),
        **_group("yaw", i=80, f=120),
        **_group("gyro_lpf1", static_hz=250, dyn_min_hz=250),
        **_group("dterm_lpf1", static_hz=75, dyn_min_hz=75, dyn_max_hz=150),
        "gyro_lpf2.static_hz": 500,
        "yaw_lowpass_hz": 100,
        "iterm_windup": 85,
        "anti_gravity_p_gain": 100,
        "feedforward_averaging": "OFF",
        "feedforward_smooth_factor": 25,
        "feedforward_jitter_factor": 7,
        "feedforward_max_rate_limit": 90,
        "rc_smoothing_auto_factor": 30,
    },
    (4, 4): {"anti_gravity_gain": 80},
    (4, 5): {
        "angle_limit": 60,
        "angle_feedforward": 50,
        "angle_earth_ref": 100,
        "horizon_level_strength": 75,
        "horizon_delay_ms": 500,
    },
    (2025, 12): {
        **_group("roll", d=30, d_max=40),
        **_group("pitch", d=34, d_max=46),
        "rates.thr_hover": 50,
        "iterm_windup": 80,
        "feedforward_averaging": "2_POINT",
        "feedforward_smooth_factor": 65,
    },
    (2026, 6): {"d_max_gain": 0, "d_max_advance": 35},
}

RELEASES = tuple(_CHANGES)
OLDEST, NEWEST = RELEASES[0], RELEASES[-1]


def release_name(firmware: Firmware) -> str:
    return f"{firmware[0]}.{firmware[1]}"


def release_named(text: str, source: str = "release") -> Firmware:
    """The release that `4.5` or `4.5.1` names. Builds called 4.6 are refused: `d_roll` changed its meaning in them."""
    found = _VERSION.fullmatch(text.strip())
    if not found or (release := (int(found[1]), int(found[2]))) not in RELEASES:
        names = ", ".join(map(release_name, RELEASES))
        raise InputError(source, f"{quoted(text)} is not a known Betaflight release; choose from {names}")
    return release


def known_release(firmware: Firmware) -> Firmware:
    """The last release that is no later than `firmware`, or else the oldest."""
    return max((known for known in RELEASES if known <= firmware), default=OLDEST)


def version_line(release: Firmware) -> str:
    return f"# Betaflight / {OWN_TARGET} (SIM) {release_name(release)}.0"


def largest_gain(term: str, release: Firmware) -> int:
    """The most that the CLI takes for `p`, `i`, `d`, `d_min`, `d_max` or `f`. From the firmware's cli/settings.c."""
    if release >= (4, 3):
        return 1000 if term == "f" else 250
    return {"f": 2000, "d_min": 100}.get(term, 200)


def with_resting_d(values: Values, *, d_is_peak: bool) -> Values:
    """The values with `d` as the resting gain and `d_max` as the peak or 0, from either of the CLI's namings."""
    values = dict(values)
    for axis in AXES:
        d = values[f"{axis}.d"]
        resting, peak = (min(values[f"{axis}.d_min"] or d, d), d) if d_is_peak else (d, values[f"{axis}.d_max"])
        values |= {f"{axis}.d": resting, f"{axis}.d_max": peak if peak > resting else 0}
    return values


def defaults(release: Firmware) -> Values:
    values = flatten(Tune(firmware=release))
    for earlier, changes in _CHANGES.items():
        if earlier <= release:
            values |= changes
    return values
