"""How late the gyro's and the D term's filters make a slow signal: measured, or else from the header's settings."""

import math
from typing import NamedTuple

import numpy as np

from dronesim.flight.tune import FilterType, Lowpass
from dronesim.lab.analysis.spectra import Segments
from dronesim.lab.analysis.traces import Traces
from dronesim.lab.blackbox.log import Header
from dronesim.lab.blackbox.settings import notch_delay
from dronesim.maths import Mask, Reals

BAND_HZ = (8, 40)  # Where the loop works, and the filters' phase is still close to a pure delay.
LEAST_COHERENCE = 0.85
D_ON_GYRO_FROM = (3, 5)  # Before, the D term also acted on the setpoint.
# Each kind's delay, in time constants of its cutoff. PT2 and PT3 are stages with their cutoffs raised.
LAGS = {FilterType.PT1: 1.0, FilterType.PT2: 2 / 1.553774, FilterType.PT3: 3 / 1.961459, FilterType.BIQUAD: 2**0.5}


class FilterDelay(NamedTuple):
    ms: float
    measured: bool  # Otherwise it is from the header's low-passes and fixed notches; notches that move add to it.


def gyro_delay(header: Header, traces: Traces, flying: Mask, segments: Segments) -> FilterDelay | None:
    if traces.raw_gyro is not None and (ms := _lag_ms(segments, traces.raw_gyro, traces.gyro, 1)) is not None:
        return FilterDelay(ms, measured=True)
    if not (traces.tune and _lists_filters(header)):
        return None
    return _from_header(header, "gyro", (traces.tune.gyro_lpf1, traces.tune.gyro_lpf2), traces, flying)


def d_term_delay(header: Header, traces: Traces, flying: Mask, segments: Segments) -> FilterDelay | None:
    """What the D term's own filters add to the gyro's."""
    on_gyro = header.is_betaflight and (header.release or (0, 0)) >= D_ON_GYRO_FROM
    if on_gyro and "D" in traces.terms and (ms := _lag_ms(segments, traces.gyro, traces.terms["D"], -1j)) is not None:
        return FilterDelay(ms, measured=True)
    if not (traces.tune and _lists_filters(header)):
        return None
    return _from_header(header, "dterm", (traces.tune.dterm_lpf1, traces.tune.dterm_lpf2), traces, flying)


def _lists_filters(header: Header) -> bool:
    return header.is_betaflight and any(key.startswith(("gyro_lpf1", "gyro_lowpass")) for key in header)


def _lag_ms(segments: Segments, before: Reals, after: Reals, turn: complex) -> float | None:
    """The slope of the phase between two signals on roll and pitch. Unfiltered, their phases would differ by `turn`."""
    band = (segments.hz >= BAND_HZ[0]) & (segments.hz <= BAND_HZ[1])
    cross = sum(segments.cross_power(before[:, axis], after[:, axis]) for axis in range(2))
    first, second = (sum(segments.power(values[:, axis]) for axis in range(2)) for values in (before, after))
    coherence = np.abs(cross) ** 2 / np.maximum(first * second, 1e-30)
    if (kept := band & (coherence >= LEAST_COHERENCE)).sum() < max(band.sum() / 4, 2):
        return None
    lags = -np.angle(np.asarray(cross)[kept] / turn) / (math.tau * segments.hz[kept])
    ms = 1000 * float(np.average(lags, weights=segments.hz[kept] ** 2 / (1.001 - coherence[kept])))
    return max(ms, 0.0) if ms > -0.2 else None


def _from_header(header: Header, name: str, filters: tuple[Lowpass, ...], traces: Traces, flying: Mask) -> FilterDelay:
    throttle = 0.0 if traces.throttle is None else float(np.median(traces.throttle[flying]))
    seconds = 0.0
    for lowpass in filters:
        curve = throttle + throttle * (1 - throttle) * lowpass.dyn_expo / 10
        moving = lowpass.dyn_min_hz + (lowpass.dyn_max_hz - lowpass.dyn_min_hz) * curve
        if (cutoff := moving if lowpass.dyn_min_hz else lowpass.static_hz) > 0:
            seconds += LAGS[lowpass.type] / (math.tau * cutoff)
    for centre, edge in zip(header.numbers(f"{name}_notch_hz"), header.numbers(f"{name}_notch_cutoff"), strict=False):
        seconds += notch_delay(centre, edge)
    return FilterDelay(1000 * seconds, measured=False)
