"""A log's signals on an even clock at the log's own rate, in a pilot's units."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from scipy.interpolate import CubicSpline

from dronesim.flight.rates import rate_deg_s
from dronesim.flight.tune import Rates, Tune
from dronesim.lab.blackbox.log import Header, Log
from dronesim.lab.blackbox.settings import read_settings
from dronesim.lab.blackbox.units import LEVELLING_MODES, gyro_scale, resolution, stick_positions
from dronesim.maths import Mask, Reals
from dronesim.storage.errors import InputError

SLOWEST_RATE, FASTEST_RATE, FEWEST_FRAMES = 95, 40_000, 100
LONGEST_BRIDGE, LONGEST_GAP = 0.008, 0.25  # s. A straight line spans the first, and a pause is cut to the second.
MOST_SAMPLES = 20_000_000
BETAFLIGHT_NAMES = ("betaflight", "emuflight", "butterflight", "cleanflight")  # These share its rate curves.


@dataclass(frozen=True, slots=True, eq=False)
class Traces:
    """Signals with a row for each sample. What the log lacks is None."""

    rate: float  # Samples a second.
    seconds: Reals  # Since the log began. Long pauses are cut short, so this can jump.
    logged: Mask  # False inside a pause or a damaged stretch.
    levelling: Mask
    gyro: Reals  # deg/s, filtered as the controller saw it.
    setpoint: Reals | None  # deg/s
    setpoint_logged: bool  # Otherwise it is worked out from the sticks, which holds in acro only.
    terms: dict[str, Reals]  # "P", "I", "D", "F": shares of the motor range.
    motors: Reals | None  # Shares of their range.
    tune: Tune | None  # The header's.
    raw_gyro: Reals | None = None
    sticks: Reals | None = None  # Deflections -1..1 in the gyro's sense, and the throttle stick 0..1.
    throttle: Reals | None = None  # 0..1
    motor_hz: Reals | None = None  # Turns a second.


def traces_of(log: Log) -> Traces:
    header, clock = log.header, _EvenClock(log)
    fine = resolution(header)
    if "gyroADC[2]" not in log.columns or (gyro := clock.read("gyroADC", 3, fine * gyro_scale(header))) is None:
        raise InputError(log.source, "has no gyro; turn on Gyro among the fields of Betaflight's Blackbox tab")
    known = not header.firmware or header.firmware.lower().startswith(BETAFLIGHT_NAMES)
    tune = settings.tune if known and (settings := read_settings(header)) else None
    commands, asked = clock.read("rcCommand", 4, fine, stepped=True), _moving(clock.read("setpoint", 3, fine))
    sticks = None if commands is None else stick_positions(commands)
    setpoint = rates_asked(tune.rates, sticks) if asked is None and tune and sticks is not None else asked
    throttles = (each[:, -1] for each in (clock.read("setpoint", 1, 1e-3, first=3), sticks) if each is not None)
    throttle = next((each for each in throttles if each.any()), None)
    terms = {term: _moving(clock.read(f"axis{term}", 3, 1e-3)) for term in "PIDF"}
    count = sum(f"motor[{n}]" in log.columns for n in range(8))
    modes = log.columns.get("flightModeFlags")
    return Traces(
        rate=clock.rate,
        seconds=np.interp(clock.samples, clock.places, log.time_us - log.time_us[0]) / 1e6,
        logged=clock.logged,
        levelling=np.zeros(len(gyro), bool) if modes is None else (modes[clock.frames] & LEVELLING_MODES) > 0,
        gyro=gyro,
        raw_gyro=_raw_gyro(log, clock, gyro, fine),
        setpoint=setpoint,
        setpoint_logged=asked is not None,
        sticks=sticks,
        throttle=None if throttle is None else np.clip(throttle, 0, 1),
        terms={term: values for term, values in terms.items() if values is not None},
        motors=_motor_shares(header, _moving(clock.read("motor", count))),
        motor_hz=_moving(clock.read("eRPM", count or 4, 200 / 60 / max(2, header.number("motor_poles", 14)))),
        tune=tune,
    )


def rates_asked(rates: Rates, sticks: Reals) -> Reals:
    """The deg/s that logged sticks ask for. They are logged after the dead band."""
    rates, travel = replace(rates, deadband=0, yaw_deadband=0), np.linspace(-1, 1, 201)
    curves = ([rate_deg_s(rates, axis, stick) for stick in travel] for axis in range(3))
    return np.column_stack([np.interp(sticks[:, n], travel, curve) for n, curve in enumerate(curves)]).astype("f4")


def raw_debug_mode(header: Header) -> tuple[str, int]:
    """The name and number of the `debug_mode` that logs the gyro before its filters."""
    release = header.release or (4, 0)
    if release >= (3, 3):
        return "GYRO_SCALED", 6
    return ("GYRO", 3) if release < (3, 2) else ("NOTCH", 8)


class _EvenClock:
    """Evenly spaced samples over a log's frames. Where the frames are even, the samples are the frames themselves."""

    def __init__(self, log: Log) -> None:
        self._log, place = log, f"log {log.summary.number}"
        if len(log.time_us) < FEWEST_FRAMES:
            raise InputError(log.source, f"has only {len(log.time_us)} frames, which is too few to analyse", place)
        steps = np.diff(log.time_us) / 1e6
        usual = max(float(np.median(steps)), 1e-6)
        if not SLOWEST_RATE <= 1 / usual <= FASTEST_RATE:
            cause = f"has {1 / usual:,.0f} frames a second; set the logging rate to 1 or 2 kHz"
            raise InputError(log.source, cause, place)
        gaps = (steps > max(LONGEST_BRIDGE, 1.5 * usual)) | (steps <= 0)
        spans = np.clip(steps, usual / 4, LONGEST_GAP) / usual
        # Time stamps jitter where the gyro's samples do not, and interpolating would dull the highest frequencies.
        self._even = np.mean(np.abs(spans - np.rint(spans)) > 0.3) < 0.01
        if self._even:
            spans = np.maximum(np.rint(spans), 1)
        self.rate = float(spans[~gaps].sum() / steps[~gaps].sum())
        self.places = np.concatenate([[0], np.cumsum(spans)])
        if self.places[-1] > MOST_SAMPLES:
            raise InputError(log.source, f"is longer than the limit of {MOST_SAMPLES:,} samples", place)
        self.samples = np.arange(np.floor(self.places[-1]) + 1)
        self.frames = np.searchsorted(self.places, self.samples, side="right") - 1
        self.logged: Mask = ~np.append(gaps, False)[self.frames]

    def read(self, name: str, count: int, scale: float = 1.0, *, first: int = 0, stepped: bool = False) -> Reals | None:
        """`count` fields side by side. One that is not logged, as a term whose gain is zero, is zero."""
        columns = [self._log.columns.get(f"{name}[{n}]") for n in range(first, first + count)]
        if all(column is None for column in columns):
            return None
        values = np.zeros((len(self.samples), count), np.float32, order="F")
        for n, column in enumerate(columns):
            if column is None:
                continue
            if self._even and len(column) == len(values):
                values[:, n] = column
            elif stepped:
                values[:, n] = column[self.frames]
            else:
                values[:, n] = np.interp(self.samples, self.places, column)
                if not self._even and name in ("gyroADC", "gyroUnfilt", "debug", "axisD"):  # Their spectra are taken.
                    values[self.logged, n] = CubicSpline(self.places, column)(self.samples[self.logged])
        values *= scale
        return values


def _moving(values: Reals | None) -> Reals | None:
    """A field that never changes is one that is not there."""
    return values if values is not None and np.ptp(values, axis=0).any() else None


def _raw_gyro(log: Log, clock: _EvenClock, gyro: Reals, fine: float) -> Reals | None:
    if (raw := _moving(clock.read("gyroUnfilt", 3, fine))) is not None:
        return raw
    if log.header.number("debug_mode", 0) != raw_debug_mode(log.header)[1]:
        return None
    if (raw := _moving(clock.read("debug", 3))) is None:
        return None
    # Forks and development builds number their modes otherwise, so the field must also turn as the gyro does.
    slope = float(np.sum(raw * gyro, dtype=np.float64) / max(np.sum(gyro * gyro, dtype=np.float64), 1e-9))
    return raw if slope > 0.8 and (slope < 1.25 or gyro.std() < 10) else None


def _motor_shares(header: Header, motors: Reals | None) -> Reals | None:
    if motors is None:
        return None
    ends = header.numbers("motorOutput") or header.numbers("minthrottle") + header.numbers("maxthrottle")
    if len(ends) != 2 or ends[0] >= ends[1]:
        ends = [1000, 2000] if motors.min() >= 900 and motors.max() <= 2000 else [48, 2047]
    return np.clip((motors - ends[0]) / (ends[1] - ends[0]), 0, 1)
