"""What a pilot's rates and throttle curve ask for at each stick position."""

import math

import numpy as np

from dronesim.flight.block import THROTTLE_SEGMENTS
from dronesim.flight.jit import interpreted
from dronesim.flight.kernels.receiver import shape_stick
from dronesim.flight.tune import AxisRates, Rates, RatesType, ThrottleLimit, Tune
from dronesim.maths import Floats

# The firmware lowers larger values to these when it starts: rc_rate, srate.
LARGEST = {
    RatesType.BETAFLIGHT: (255, 100),
    RatesType.RACEFLIGHT: (200, 255),
    RatesType.KISS: (255, 99),
    RatesType.ACTUAL: (200, 200),
    RatesType.QUICK: (255, 200),
}


def curve(rates: Rates, axis: AxisRates) -> tuple[float, ...]:
    """c0, c1, c2, c3, c5, d1, d3 and the limit of x (c0 + c1 a + c2 a^2 + c3 a^3 + c5 a^5) / (1 - d1 a - d3 a^3)."""
    r, s = min(axis.rc_rate, LARGEST[rates.type][0]), min(axis.srate, LARGEST[rates.type][1])
    e = axis.expo / 100
    c0 = c1 = c2 = c3 = c5 = d1 = d3 = 0.0
    match rates.type:
        case RatesType.BETAFLIGHT:
            slope = 2 * (r + 14.54 * max(0, r - 200))
            c0, c3, d1 = slope * (1 - e), slope * e, s / 100
        case RatesType.RACEFLIGHT:
            c0, c2 = 10 * r * (1 - e), 10 * r * e
            c1, c3 = c0 * s / 100, c2 * s / 100
        case RatesType.KISS:
            c0, c2, d1 = 2 * r * (1 - e), 2 * r * e, s / 100
        case RatesType.ACTUAL:
            extra = max(0, 10 * (s - r))
            c0, c1, c5 = 10 * r, extra * (1 - e), extra * e
        case RatesType.QUICK:
            k = 1 - 2 * r / max(10 * s, 2 * r)
            if rates.quickrates_rc_expo:
                c0, c2, d1 = 2 * r * (1 - e), 2 * r * e, k
            else:
                c0, d1, d3 = 2 * r, k * (1 - e), k * e
    return c0, c1, c2, c3, c5, d1, d3, axis.rate_limit


def deadband(rates: Rates, axis: int) -> float:
    return (rates.yaw_deadband if axis == 2 else rates.deadband) / 500


def rate_deg_s(rates: Rates, axis: int, stick: float) -> float:
    """The turn rate that a stick position asks for; `axis` is 0 roll, 1 pitch, 2 yaw."""
    band = deadband(rates, axis)
    deflection = np.float64(stick - min(max(stick, -band), band)) / (1 - band)
    return float(interpreted(shape_stick)(deflection, curve(rates, rates.axes[axis])))


def unlimited_rate_deg_s(rates: Rates, axis: int) -> float:
    """The rate at full stick before `rate_limit`, which feedforward and angle mode measure a setpoint against."""
    return float(interpreted(shape_stick)(np.float64(1), (*curve(rates, rates.axes[axis])[:-1], np.inf)))


def before_camera_mix(tune: Tune, body_rates: Floats) -> Floats:
    """The rates that the sticks must ask for, if `fpv_mix_degrees` is to turn them into these."""
    roll, pitch, yaw = body_rates
    cosine, sine = math.cos(angle := math.radians(tune.fpv_mix_degrees)), math.sin(angle)
    return np.array([cosine * roll + sine * yaw, pitch, cosine * yaw - sine * roll])


def throttle_floor(rates: Rates) -> float:
    """The stick position up to which the throttle counts as closed."""
    return max(0.0, rates.min_check / 1000 - 1)


def throttle_table(rates: Rates) -> list[float]:
    """The curve at even steps of the stick above its floor, scaled but not yet clipped by the throttle limit."""
    scale = rates.throttle_limit_percent / 100 if rates.throttle_limit_type is ThrottleLimit.SCALE else 1.0
    return [scale * _throttle_point(rates, n / THROTTLE_SEGMENTS) for n in range(THROTTLE_SEGMENTS + 1)]


def throttle_cap(rates: Rates) -> float:
    return rates.throttle_limit_percent / 100 if rates.throttle_limit_type is ThrottleLimit.CLIP else 1.0


def throttle_output(rates: Rates, stick: float) -> float:
    """The mixer's throttle, 0..1, for a stick position."""
    positions = np.linspace(throttle_floor(rates), 1, THROTTLE_SEGMENTS + 1)
    return min(float(np.interp(stick, positions, throttle_table(rates))), throttle_cap(rates))


def linearised(throttle: Floats, demand: Floats | float, thrust_linear: float) -> Floats:
    """A motor's share of its range, for the mixer's throttle and the PID's demand on it, as the mixer kernel has it."""
    output = throttle / (1 + (thrust_linear - thrust_linear**2 / 2) * (1 - throttle) ** 2) + demand
    return np.asarray(output * (1 + thrust_linear * (1 - output) ** 2))


def _throttle_point(rates: Rates, t: float) -> float:
    mid, expo = rates.thr_mid / 100, rates.thr_expo / 100
    if rates.thr_hover is None:
        span = (1 - mid if t > mid else mid) or 1.0
        return mid + (t - mid) * (1 - expo + expo * ((t - mid) / span) ** 2)
    hover = rates.thr_hover / 100
    if t <= mid:
        s = t / mid if mid else 0.0
        return hover * s * (1 + expo * (1 - s))
    s = (t - mid) / (1 - mid)
    return 1 - (1 - hover) * (1 - s) * (1 + expo * s)
