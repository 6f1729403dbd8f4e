"""The settings of Betaflight 3.x and EmuFlight in the terms of 4.0, the oldest controller that is flown."""

import math
import struct

from dronesim.flight.betaflight.values import Values
from dronesim.flight.gains import D_SCALE, F_SCALE
from dronesim.flight.tune import AXES, Firmware
from dronesim.lab.blackbox.header_names import Stated

YAW_I_FACTOR = 2.5  # From 4.0 the firmware multiplies yaw's I by this.
PT1, BIQUAD, FIR = range(3)
INTERPOLATION, MANUAL_INTERVAL = 0, 3
_FILTERS = tuple(f"{signal}_lpf{n}" for signal in ("gyro", "dterm") for n in (1, 2))


def older_defaults(release: Firmware, *, emuflight: bool) -> Values:
    """How they differ from 4.0 where the header is silent."""
    return {
        **{f"{axis}.{term}": 0 for axis in AXES for term in ("d_min", "f")},
        **{f"{name}.{key}": 0 for name in _FILTERS for key in ("dyn_min_hz", "dyn_max_hz")},
        **{f"{name}.type": "PT1" for name in _FILTERS},
        **{f"{name}.static_hz": 100 if name.endswith("1") else 0 for name in _FILTERS},
        "iterm_relax": "OFF",
        "iterm_rotation": release >= (3, 4),
        "iterm_limit": 400 if emuflight else 150 if release >= (3, 2) else 500,  # Before 3.2 there is no limit.
        "pidsum_limit_yaw": 400 if release >= (3, 2) else 500,
        "anti_gravity_gain": 1000,
        "throttle_boost": 5 if release >= (3, 4) else 0,
        "tpa_mode": "PD",
    }


def from_betaflight_3(stated: Stated, release: Firmware, patch: int) -> tuple[Stated, list[str]]:
    """The settings to change, and a note on each law that is only approximated."""
    changes, notes = _yaw_i(stated), []
    for name in ("anti_gravity_gain", "pidsum_limit", "pidsum_limit_yaw"):
        if 0x3000_0000 < stated.get(name, 0) < 0x5000_0000:  # 3.1 logs the bits of a float, where 1 is now 1000.
            changes[name] = round(1000 * struct.unpack("<f", struct.pack("<I", stated[name]))[0])
    if (pulse := stated.get("airmode_start_throttle_percent", 0)) >= 1000:
        changes["airmode_start_throttle_percent"] = (pulse - 1000) // 10
    for name in _FILTERS:
        if stated.get(f"{name}_type") == FIR:  # A moving average over one period of its cutoff.
            cutoff_hz = round(stated.get(f"{name}_static_hz", 0) / math.pi)
            changes |= {f"{name}_type": PT1, f"{name}_static_hz": cutoff_hz}
            notes.append(f"The FIR filter {name} is flown as a PT1 at {cutoff_hz} Hz, which has the same delay.")
    if release < (3, 5):
        changes["d_yaw"] = 0  # It is in the header, but the controller does not use it.
        # Logged D terms show 100 in 3.1.5 and 3.4.0, and 127 in 3.1.7. That 3.1.6 has 127 is a guess.
        weight = stated.get("dterm_setpoint_weight", 0) / (127 if (3, 1, 6) <= (*release, patch) < (3, 4) else 100)
        changes |= _feedforward(stated, weight, AXES[:2])
        relax = stated.get("setpoint_relax_ratio", 0)
        changes["feedforward_transition"] = 0 if release < (3, 2) and relax >= 100 else relax
        if weight:
            notes.append("D's setpoint weight is flown as the feedforward that it amounts to.")
    return changes, notes


def from_emuflight(stated: Stated) -> tuple[Stated, list[str]]:
    """The same for EmuFlight, which grew out of 3.5 and kept its scales."""
    changes = _yaw_i(stated) | _feedforward(stated, 1 - stated.get("feathered_pids", 100) / 100, AXES)
    changes["dterm_lpf2_type"] = stated.get("dterm_lpf2_type", stated.get("dterm_lpf1_type", PT1))
    if "tpa_rate_d" in stated:  # The percentages that are left at full throttle.
        left = (stated.get("tpa_rate_p", 100) + stated["tpa_rate_d"]) // 2
        changes["tpa_rate"] = max(0, 100 - left)
    if stated.get("iterm_relax_cutoff"):
        changes["iterm_relax"] = 3  # RP_INC.
    notes = [
        "EmuFlight's rate dynamics, boosts and gains that follow the stick are not flown; "
        "its TPA is flown as one rate for P and D, and its roll filters on every axis."
    ]
    free = [name for name in ("gyro_lpf1", "gyro_lpf2") if not stated.get(f"{name}_static_hz")]
    if (cutoff_hz := stated.get("imuf_lowpass_roll")) and free:
        changes |= {f"{free[0]}_static_hz": cutoff_hz, f"{free[0]}_type": BIQUAD}
        notes.append(f"The IMU-F's low-pass is flown as a biquad at {cutoff_hz} Hz, without its Kalman filter.")
    return changes, notes


def early_stick_smoothing(stated: Stated) -> Stated:
    """Up to 4.2: interpolation or a PT1 on the sticks, as the biquad that has the same delay."""
    if stated.get("rc_smoothing_type", INTERPOLATION) != INTERPOLATION:
        cutoff_hz = stated.get("rc_smoothing_setpoint_cutoff", 0)
        is_pt1 = stated.get("rc_smoothing_input_type") == PT1
        return {"rc_smoothing_setpoint_cutoff": min(round(math.sqrt(2) * cutoff_hz), 255)} if is_pt1 else {}
    if "rc_interpolation" not in stated:
        return {}
    # A ramp is late by half its length. Over one packet, that is the delay of the automatic cutoff at a factor of 10.
    ramp_ms = stated.get("rc_interpolation_interval", 0) if stated["rc_interpolation"] == MANUAL_INTERVAL else 0
    cutoff_hz = min(round(1000 * math.sqrt(2) / (math.pi * ramp_ms)), 255) if ramp_ms > 0 else 0
    return {
        "rc_smoothing": int(stated["rc_interpolation"] != 0),
        "rc_smoothing_auto_factor": 10,
        "rc_smoothing_setpoint_cutoff": cutoff_hz,
        "rc_smoothing_feedforward_cutoff": 0,
    }


def _yaw_i(stated: Stated) -> Stated:
    return {"i_yaw": round(stated["i_yaw"] / YAW_I_FACTOR)}


def _feedforward(stated: Stated, weight: float, axes: tuple[str, ...]) -> Stated:
    """The F that equals a share of D acting on the setpoint."""
    return {f"f_{axis}": round(stated[f"d_{axis}"] * weight * D_SCALE / F_SCALE) for axis in axes}
