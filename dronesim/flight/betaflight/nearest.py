"""Why a release cannot fly a pilot's rates, and the closest rates that it can."""

import math

from msgspec.structs import replace

from dronesim.flight.betaflight.configurator import converted, limits
from dronesim.flight.betaflight.releases import D_MAX_NAMING, OLDEST, release_name
from dronesim.flight.rates import rate_deg_s, throttle_table
from dronesim.flight.tune import AXES, Firmware, Rates, RatesType, ThrottleLimit

TYPES_FROM = dict.fromkeys(RatesType, OLDEST) | {
    RatesType.KISS: (4, 1),
    RatesType.ACTUAL: (4, 2),
    RatesType.QUICK: (4, 2),
}
QUICK_EXPO_FROM: Firmware = (4, 3)
HOVER_CURVE_FROM = D_MAX_NAMING  # The same release brought `thr_hover`, and gave `thr_expo` another shape.
_PERCENTS = range(101)


def rate_faults(rates: Rates, release: Firmware) -> list[str]:
    """What the release cannot express, each worded to follow its name: "has no ACTUAL rates"."""
    too_large = [
        f"takes a {axis}_{field} of at most {most} with {rates.type} rates, not {getattr(getattr(rates, axis), field)}"
        for axis, field, most in _past_limits(rates)
    ]
    return [fault for fault in (*too_large, _type_fault(rates, release), _throttle_fault(rates, release)) if fault]


def nearest_rates(rates: Rates, release: Firmware) -> tuple[Rates, list[str]]:
    """The rates in this release's terms, and a sentence on each change. Without faults, the curves stay the same."""
    changes = []
    for axis, field, most in _past_limits(rates):
        rates = replace(rates, **{axis: replace(getattr(rates, axis), **{field: most})})
        changes.append(f"{axis}_{field} is written as {most}, which is what the simulator flies.")
    if _type_fault(rates, release):
        rates, gap_deg_s = _nearest_type(rates, release)
        changes.append(f"These {rates.type} rates are within {math.ceil(gap_deg_s)} deg/s of yours.")
    if _throttle_fault(rates, release):
        rates, gap = _nearest_throttle_curve(rates, release)
        changes.append(f"This throttle curve differs from yours by at most {math.ceil(1000 * gap) / 10:g}% throttle.")
    hover = rates.thr_mid if rates.thr_hover is None else rates.thr_hover  # The older curve passes through (mid, mid).
    return replace(rates, thr_hover=hover if release >= HOVER_CURVE_FROM else None), changes


def _past_limits(rates: Rates) -> list[tuple[str, str, int]]:
    """The axis, field and limit of each number that is too large for the type."""
    bounds = [(axis, field, limits(rates.type, field)[1]) for axis in AXES for field in ("rc_rate", "srate")]
    return [(axis, field, most) for axis, field, most in bounds if getattr(getattr(rates, axis), field) > most]


def _type_fault(rates: Rates, release: Firmware) -> str | None:
    if release < TYPES_FROM[rates.type]:
        return f"has no {rates.type} rates, which came with {release_name(TYPES_FROM[rates.type])}"
    quick_expo = rates.type is RatesType.QUICK and rates.quickrates_rc_expo and any(axis.expo for axis in rates.axes)
    if quick_expo and release < QUICK_EXPO_FROM:
        return f"has no quickrates_rc_expo, which came with {release_name(QUICK_EXPO_FROM)}"
    return None


def _throttle_fault(rates: Rates, release: Firmware) -> str | None:
    straight = rates.thr_expo == 0 and rates.thr_hover in (None, rates.thr_mid)  # Under either law.
    if straight or (release >= HOVER_CURVE_FROM) == (rates.thr_hover is not None):
        return None
    change = release_name(HOVER_CURVE_FROM)
    if rates.thr_hover is None:
        return f"gives a thr_expo of {rates.thr_expo} another shape than yours, which is from before {change}"
    numbers = f"thr_mid {rates.thr_mid}, thr_hover {rates.thr_hover}, thr_expo {rates.thr_expo}"
    return f"has no throttle curve like yours ({numbers}), whose shape came with {change}"


def _nearest_type(rates: Rates, release: Firmware) -> tuple[Rates, float]:
    places = [(axis, percent / 100) for axis in range(3) for percent in _PERCENTS]
    wanted = [rate_deg_s(rates, *place) for place in places]

    def gap(other: Rates) -> float:
        return max(abs(rate_deg_s(other, *place) - rate) for place, rate in zip(places, wanted, strict=True))

    kinds = (kind for kind, first in TYPES_FROM.items() if first <= release and kind is not rates.type)
    best = min((converted(rates, kind) for kind in kinds), key=gap)
    return best, gap(best)


def _nearest_throttle_curve(rates: Rates, release: Firmware) -> tuple[Rates, float]:
    wanted = throttle_table(replace(rates, throttle_limit_type=ThrottleLimit.OFF))

    def gap(curve: Rates) -> float:
        return max(abs(got - point) for got, point in zip(throttle_table(curve), wanted, strict=True))

    if release >= HOVER_CURVE_FROM:
        curves = [Rates(thr_mid=rates.thr_mid, thr_hover=rates.thr_mid, thr_expo=expo) for expo in _PERCENTS]
    else:
        curves = [Rates(thr_mid=mid, thr_expo=expo) for mid in _PERCENTS for expo in _PERCENTS]
    best = min(curves, key=gap)
    return replace(rates, thr_mid=best.thr_mid, thr_expo=best.thr_expo, thr_hover=best.thr_hover), gap(best)
