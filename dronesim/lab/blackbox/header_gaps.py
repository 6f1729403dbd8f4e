"""What is missing from a header. Loggers drop bytes most often at the start of a log, while they open its file."""

from dronesim.lab.blackbox.header_names import stated_settings
from dronesim.lab.blackbox.log import Header
from dronesim.storage.errors import listed

MINTHROTTLE, VBATREF, MOTOR_OUTPUT = 4, 9, 11  # The predictors that add a number from the header.
FIRST_DSHOT_PROTOCOL = 5

_ADDED_TO = {
    MOTOR_OUTPUT: ("motorOutput", "motor values"),
    MINTHROTTLE: ("minthrottle", "motor or throttle values"),
    VBATREF: ("vbatref", "voltages"),
}
# Each part of a tune, the first release whose header has it, and a setting of each line that it needs.
_PARTS = (
    ("the rates", (3, 0), "roll_rc_rate roll_expo roll_srate"),
    ("the rates' type", (4, 2), "rates_type"),
    ("the throttle curve", (3, 0), "thr_mid thr_expo"),
    ("the gains", (3, 0), "p_roll p_pitch d_yaw"),
    ("D max", (4, 0), "d_min_roll|d_max_roll"),
    ("feedforward", (3, 5), "f_roll|dterm_setpoint_weight"),
    ("the D-term filters", (3, 0), "dterm_lpf1_static_hz"),
    ("the gyro filters", (3, 0), "gyro_lpf1_static_hz"),
    ("the idle", (3, 1), "motor_idle|motoroutput"),
    ("the features", (3, 0), "features"),
)
# These are asked only of a header that a flight controller began, since tools write shorter ones.
_FINER_PARTS = (
    ("TPA", (3, 1), "tpa_breakpoint"),
    ("I-term relax", (4, 2), "iterm_relax"),
    ("the PID limits", (3, 2), "pidsum_limit"),
    ("the deadbands", (3, 1), "deadband"),
    ("stick smoothing", (4, 3), "rc_smoothing"),
    ("the throttle limit", (4, 3), "throttle_limit_type"),
    ("the gyro's resolution", (4, 5), "blackbox_high_resolution"),
)
_SCALED_BY = {"accSmooth[0]": ("acc_1G", "accelerations"), "eRPM[0]": ("motor_poles", "rotor speeds")}


def missing_numbers(header: Header) -> list[str]:
    """A remark for each number that the frames are counted from or scaled by, and the header does not give."""
    used = {*header.numbers("Field I predictor"), *header.numbers("Field P predictor")}
    fields = header.get("Field I name", "").split(",") if "Firmware type" in header else []
    unscaled = [
        f"the header lacks {key}, so the scale of {values} is a guess"
        for field, (key, values) in _SCALED_BY.items()
        if field in fields and not header.numbers(key)
    ]
    return unscaled + [
        f"the header lacks {key}, so {shifted} may be shifted"
        for predictor, (key, shifted) in _ADDED_TO.items()
        if predictor in used and len(header.numbers(key)) < (2 if predictor == MOTOR_OUTPUT else 1)
    ]


def missing_settings(header: Header) -> str:
    """The parts of a tune that this release logs and this header does not give, in words; or nothing."""
    release = header.betaflight_release or (4, 5)
    stated = stated_settings(header).keys()
    parts = [
        part
        for part, first, names in _PARTS + (_FINER_PARTS if "Firmware type" in header else ())
        if release >= first and not all(stated & name.split("|") for name in names.split())
    ]
    if "the rates" in parts and "the rates' type" in parts:
        parts.remove("the rates' type")
    return listed(parts)


def header_faults(header: Header) -> tuple[str, ...]:
    """Remarks for a log's summary. Only a header that names its firmware is expected to have settings."""
    missing = header.release and missing_settings(header)
    return *missing_numbers(header), *([f"the header lacks {missing}"] if missing else [])


def lowest_motor_output(header: Header) -> int:
    """The number that motor values are counted from. Where its line is lost, it is worked out from the idle."""
    if len(outputs := header.numbers("motorOutput")) == 2:
        return outputs[0]
    stated = stated_settings(header)
    if stated.get("motor_pwm_protocol", 0) >= FIRST_DSHOT_PROTOCOL and "motor_idle" in stated:
        return 48 + (0 if stated.get("dyn_idle_min_rpm") else round(0.1999 * stated["motor_idle"]))
    return header.number("minthrottle", 1150 if MOTOR_OUTPUT in header.numbers("Field I predictor") else 0)
