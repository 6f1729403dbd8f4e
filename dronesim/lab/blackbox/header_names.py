"""A header's settings under the CLI's names, whichever release or tool wrote it."""

import re
from contextlib import suppress

from dronesim.flight.tune import AXES, MixerType
from dronesim.lab.blackbox.log import Header

Stated = dict[str, int]  # By the CLI's name. A choice is its place in the firmware's list.

MOST_IDLE_PERCENT = 20


def _each_axis(name: str) -> tuple[str, ...]:
    return tuple(name.format(axis) for axis in AXES)


def _synonyms(table: dict[str, str | tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    return {
        key: (names,) if isinstance(names, str) else names
        for keys, names in table.items()
        for key in keys.lower().split()
    }


# Where the header's key is not the CLI's name, or a line holds several settings. The keys are those of the firmware's
# blackbox.c from 3.0 on, of EmuFlight's, and of the table that Blackbox Explorer writes above its CSV.
_CLI_NAMES = _synonyms(
    {
        **{f"{axis}PID": (f"p_{axis}", f"i_{axis}", f"d_{axis}") for axis in AXES},
        "rc_rates rc_rate rcRate": _each_axis("{}_rc_rate"),
        "rc_expo rcExpo": _each_axis("{}_expo"),
        "rc_rate_yaw rcYawRate": "yaw_rc_rate",
        "rc_expo_yaw rc_yaw_expo rcYawExpo": "yaw_expo",
        "rates": _each_axis("{}_srate"),
        "rate_limits": _each_axis("{}_rate_limit"),
        "thrMid": "thr_mid",
        "thrExpo": "thr_expo",
        "dynThrPID": "tpa_rate",
        "d_min": _each_axis("d_min_{}"),
        "d_max": _each_axis("d_max_{}"),
        "d_min_gain": "d_max_gain",
        "d_min_advance": "d_max_advance",
        "ff_weight feedforward_weight": _each_axis("f_{}"),
        "dtermSetpointWeight d_setpoint_weight": "dterm_setpoint_weight",
        "setpointRelaxRatio setpoint_relaxation_ratio": "setpoint_relax_ratio",
        "ff_transition": "feedforward_transition",
        "ff_averaging": "feedforward_averaging",
        "ff_jitter_factor": "feedforward_jitter_factor",
        "levelPID": ("angle_p_gain", "horizon_level_strength", "horizon_limit_sticks"),
        "pidSumLimit": "pidsum_limit",
        "pidSumLimitYaw": "pidsum_limit_yaw",
        "itermWindupPointPercent": "iterm_windup",
        "vbat_pid_compensation": "vbat_pid_gain",
        "airmode_activate_throttle": "airmode_start_throttle_percent",
        "digitalIdleOffset digital_idle_value dshot_idle_value": "motor_idle",
        "dynamic_idle_min_rpm": "dyn_idle_min_rpm",
        "fast_pwm_protocol": "motor_pwm_protocol",
        "dterm_filter_type": "dterm_lpf1_type",
        "dterm_filter2_type": "dterm_lpf2_type",
        "gyro_soft_type gyro_lowpass_type": "gyro_lpf1_type",
        "gyro_soft2_type gyro_lowpass2_type": "gyro_lpf2_type",
        "dterm_lpf_hz dterm_lowpass_hz dterm_lowpass_hz_roll": "dterm_lpf1_static_hz",
        "dterm_lpf2_hz dterm_lowpass2_hz dterm_lowpass2_hz_roll": "dterm_lpf2_static_hz",
        "gyro_lowpass gyro_lowpass_hz gyro_lowpass_hz_roll": "gyro_lpf1_static_hz",
        "gyro_lowpass2_hz gyro_lowpass2_hz_roll": "gyro_lpf2_static_hz",
        "dterm_lpf_dyn_hz dterm_lowpass_dyn_hz dterm_lpf1_dyn_hz": ("dterm_lpf1_dyn_min_hz", "dterm_lpf1_dyn_max_hz"),
        "gyro_lowpass_dyn_hz gyro_lpf1_dyn_hz": ("gyro_lpf1_dyn_min_hz", "gyro_lpf1_dyn_max_hz"),
        "dterm_lpf_dyn_expo": "dterm_lpf1_dyn_expo",
        "gyro_lowpass_dyn_expo": "gyro_lpf1_dyn_expo",
        "yaw_lpf_hz": "yaw_lowpass_hz",
        "gyro_notch_hz": ("gyro_notch1_hz", "gyro_notch2_hz"),
        "gyro_notch_cutoff": ("gyro_notch1_cutoff", "gyro_notch2_cutoff"),
        "d_notch_cut": "dterm_notch_cutoff",
        "rc_interp": "rc_interpolation",
        "rc_interp_int": "rc_interpolation_interval",
        "rc_smoothing_cutoffs": ("rc_smoothing_setpoint_cutoff", "rc_smoothing_feedforward_cutoff"),
        "rc_smoothing_filter_type": "rc_smoothing_input_type",
        "rc_smoothing_auto_factor_setpoint": "rc_smoothing_auto_factor",
        **{f"rc_smoothing_{of}_hz": f"rc_smoothing_{of}_cutoff" for of in ("setpoint", "feedforward", "throttle")},
    }
)


def stated_settings(header: Header) -> Stated:
    """Every line that holds whole numbers, whether or not it is a setting that is flown."""
    lines = Header((key.strip().lower().replace(" ", "_"), value) for key, value in header.items())
    stated: Stated = {}
    for key in lines:
        stated |= zip(_CLI_NAMES.get(key, (key,)), lines.numbers(key), strict=False)
    for name in ("rc_rate", "expo"):
        if f"roll_{name}" in stated:  # Up to 3.2, pitch had no number of its own.
            stated.setdefault(f"pitch_{name}", stated[f"roll_{name}"])
    with suppress(ValueError):  # Written by name, where other choices are numbers.
        stated["mixer_type"] = list(MixerType).index(MixerType(lines.get("mixer_type", "")))
    return stated | _from_explorer(lines, stated, header.release or (4, 5))


def _from_explorer(lines: Header, stated: Stated, release: tuple[int, int]) -> Stated:
    """What Blackbox Explorer writes in a way of its own."""
    found: Stated = {}
    # It adds the other D and then F to each axis's gains. Its older versions add only one, and give the other a line.
    other_d = "d_min" if release <= (4, 5) else "d_max"
    adds_d = release >= (4, 0) and f"{other_d}_roll" not in stated and "dterm_setpoint_weight" in stated
    for axis in AXES:
        added = lines.numbers(f"{axis}pid")[3:]
        terms = (other_d, "f") if len(added) > 1 or adds_d else ("f",)
        found |= {f"{term}_{axis}": number for term, number in zip(terms, added, strict=False)}
    for key in ("digitalidleoffset", "motor_idle"):  # In percent, by some of its versions.
        percent = re.fullmatch(r"([0-9]{1,2})(?:[.,]([0-9]{1,2}))?", lines.get(key, "").strip())
        if percent and int(percent[1]) <= MOST_IDLE_PERCENT:
            found["motor_idle"] = 100 * int(percent[1]) + int((percent[2] or "").ljust(2, "0"))
    if "rc_smoothing_mode" in stated:
        found["rc_smoothing" if release >= (4, 3) else "rc_smoothing_type"] = stated["rc_smoothing_mode"]
    return found
