"""An axis's step response, measured from a flight.

The gyro is deconvolved by what the controller was asked for, and the result is then asked for a standard move. Where
the log has Betaflight's own terms, what is asked includes feedforward and I-term relax, which are not linear: without
them the same quad would show 2% of overshoot on a brisk flight and 20% on a gentle one.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d
from scipy.signal import butter, find_peaks, lfilter, sosfiltfilt

from dronesim.flight.gains import F_SCALE, P_SCALE
from dronesim.flight.tune import AXES, Relax, Tune
from dronesim.lab.analysis.deconvolution import LENGTH, deconvolve
from dronesim.lab.analysis.flying import stretches
from dronesim.lab.analysis.receiver import RAW_STICKS_FROM, Demand, demand_of, stick_for
from dronesim.lab.analysis.traces import Traces, rates_asked
from dronesim.maths import Floats, Mask, Reals

STEP_DEG_S = 100.0
FLICK_DEG_S, FLICK_MS = 185.0, 40  # The move of `dronesim tune`: half stick on the default rates.
PEAK_MS = 300  # Overshoot is looked for up to here, as in `dronesim tune`.
RELAX_DEG_S = 40.0  # The firmware's threshold.
MOVE_DEG_S, MOVE_MS, FEWEST_MOVES = 20, 100, 6
LEAST_EXPLAINED, MOST_BLUR, MOST_DOUBT = 0.25, 0.4, 0.3  # Guesses, beyond which a curve is more noise than quad.
MOST_UNEXPLAINED_P = 0.09  # A guess. Anti-gravity and TPA leave up to 0.05 of the P term's variance in real logs.
SATURATED = 0.9  # Motors this far apart in their range have no more to give, and the quad is not linear.
ADVICE = "Rock or flick that stick briskly, a dozen times or more, in acro."


class ResponseFigures(NamedTuple):
    rise_ms: float | None  # From the start of the move to 90%, if it gets there.
    overshoot: float  # Share of the rate asked for.
    delay_ms: float | None  # To 50%.
    rebound: float  # How far under the rate asked for it falls after its first peak.

    def __str__(self) -> str:
        return f"{'–' if self.rise_ms is None else round(self.rise_ms)} ms, {self.overshoot:.0%} over"


@dataclass(frozen=True, slots=True, eq=False)
class Response:
    """The answer to one move, as shares of the rate asked for, at each millisecond from its start."""

    curve: Floats
    parts: Floats  # (parts, ms): from each part of the flight alone.

    @property
    def figures(self) -> ResponseFigures:
        return figures_of(self.curve)

    @property
    def spread(self) -> tuple[Floats, Floats]:
        """The 10th and 90th percentiles of the parts."""
        return np.percentile(self.parts, 10, axis=0), np.percentile(self.parts, 90, axis=0)

    @property
    def overshoot_doubt(self) -> float:
        """Two standard errors, from how much the parts disagree at the peak."""
        return _doubt(self.parts[:, self.curve[: _peak_end(self.curve)].argmax()])

    @property
    def rise_doubt_ms(self) -> float:
        return _doubt(np.array([_rise_or_end(part) for part in self.parts]))


@dataclass(frozen=True, slots=True, eq=False)
class AxisStep:
    step: Response  # To an instant move.
    flick: Response  # To one that takes as long as a thumb does.
    unaided: Response | None  # The flick with no feedforward, where that is known and in use.
    of_sticks: bool  # The moves are the stick's, through smoothing and feedforward. Otherwise they are the setpoint's.
    moves: int  # Brisk moves of the stick that it rests on.
    explained: float


def figures_of(curve: Floats) -> ResponseFigures:
    early = curve[: _peak_end(curve)]
    peaks = find_peaks(early, height=0.95)[0]
    rebound = max(1 - float(early[peaks[0] :].min()), 0.0) if len(peaks) else 0.0
    return ResponseFigures(_crossing(curve, 0.9), max(float(early.max()) - 1, 0.0), _crossing(curve, 0.5), rebound)


def flick_course(ms: int) -> Floats:
    """A thumb's eased move from 0 to 1 that takes this long."""
    return np.asarray(0.5 - 0.5 * np.cos(np.pi * np.minimum(np.arange(LENGTH + 1) / ms, 1)))


def controller_known(traces: Traces, flying: Mask, axis: int) -> bool:
    """Whether the logged setpoint, P and F are what the header's controller would make."""
    tune, terms = traces.tune, traces.terms
    if not (tune and traces.setpoint_logged and traces.setpoint is not None and "P" in terms and flying.sum() > 10):
        return False
    gains, setpoint = tune.gains[axis], traces.setpoint[:, axis]
    if not gains.p or tune.fpv_mix_degrees or (axis == 2 and tune.use_integrated_yaw):
        return False
    if tune.firmware >= RAW_STICKS_FROM and tune.rc_smoothing and traces.sticks is not None:
        some = max(round(traces.rate / 500), 1)
        lag = rates_asked(tune.rates, traces.sticks[::some])[:, axis] - setpoint[::some]
        if some * np.abs(lag).sum() < 1e-3 * traces.rate * np.abs(np.diff(setpoint)).sum():
            return False  # It lags the sticks by under a millisecond, so some tool worked it out from them.
    error = setpoint - traces.gyro[:, axis]
    if axis == 2 and tune.yaw_lowpass_hz:
        error = _lowpass(error, tune.yaw_lowpass_hz, traces.rate)
    error, logged = error[flying], terms["P"][flying, axis] / (P_SCALE * gains.p)
    slope, rounding = _slope(error, logged), (2 + (1e-3 / (P_SCALE * gains.p)) ** 2) / 12
    if not 0.6 < slope < 1.4 or np.var(logged - slope * error) > MOST_UNEXPLAINED_P * np.var(logged) + 1.5 * rounding:
        return False
    plain = F_SCALE * gains.f * traces.rate * np.gradient(setpoint)[flying]
    return not gains.f or ("F" in terms and _slope(plain, terms["F"][flying, axis]) > 0.1)


def measure_step(traces: Traces, flying: Mask, axis: int, link: int | None) -> AxisStep | str:
    """The response, or else why there is none. With the `link`'s interval in ms it is the response to the stick."""
    if traces.setpoint is None:
        return "The log has no setpoint that moves, nor the sticks and rates to work one out. Log the Setpoint field."
    if not flying.any():
        return "The log holds no flying, so there is too little stick movement to measure."
    acro = flying if traces.setpoint_logged else flying & ~traces.levelling
    if acro.sum() < traces.rate * 2 <= flying.sum():
        return "It was flown in a levelling mode, whose setpoint this log does not hold. Fly in acro."
    ticks = np.arange(0, len(acro) - 1, traces.rate / 1000)
    usable, tune = acro[ticks.astype(int)], traces.tune if link else None

    def each_ms(values: Reals) -> Floats:
        if traces.rate > 1100:  # Else noise would fold down into the band that is fitted.
            values = sosfiltfilt(butter(2, 300, fs=traces.rate, output="sos"), values)
        return np.asarray(np.interp(ticks, np.arange(len(values)), values))

    setpoint, name = each_ms(traces.setpoint[:, axis]), AXES[axis]
    if (moves := _count_moves(setpoint, usable)) < FEWEST_MOVES:
        return (
            f"Too little stick movement: the {name} setpoint changed by {MOVE_DEG_S} °/s within {MOVE_MS / 1000:g} s "
            f"{moves} time{'s' * (moves != 1)} in flight, and {FEWEST_MOVES} are needed. {ADVICE}"
        )
    if traces.motors is not None:
        usable &= (np.ptp(traces.motors, axis=1) < SATURATED)[ticks.astype(int)]
    inputs = _inputs(tune, axis, Demand(setpoint, each_ms(_feedforward(traces, tune, axis))))
    if (found := deconvolve(inputs, each_ms(traces.gyro[:, axis]), usable, settles=bool(tune))) is None:
        return (
            "Too little unbroken flight: ground, crashes, gaps and motors at their limits leave only a second or two."
        )
    if found.explained < LEAST_EXPLAINED:
        share = f"{max(found.explained, 0):.0%} of the {name} gyro's motion"
        return f"Too little stick movement beside the shaking: the stick accounts for only {share}. {ADVICE}"

    def answer(deg_s: float, ms: int, feedforward: float = 1.0) -> Response:
        demand = _move(tune, link or 1, axis, deg_s, ms)
        asked = _inputs(tune, axis, Demand(demand.setpoint, feedforward * demand.feedforward))
        curves = [sum(map(np.convolve, asked, impulses)) for impulses in (found.impulses, *found.parts)]
        shares = np.array(curves)[:, : LENGTH + 1] / max(demand.setpoint[-1], 1.0)
        return Response(shares[0], shares[1:])

    step = answer(STEP_DEG_S, 1)
    if found.blur > MOST_BLUR or step.overshoot_doubt > MOST_DOUBT:
        return f"Too little quick stick movement: the {name} moves are too slow or too few to fix the curve. {ADVICE}"
    unaided = answer(FLICK_DEG_S, FLICK_MS, feedforward=0) if tune and tune.gains[axis].f else None
    return AxisStep(step, answer(FLICK_DEG_S, FLICK_MS), unaided, tune is not None, moves, found.explained)


def _move(tune: Tune | None, link: int, axis: int, deg_s: float, ms: int) -> Demand:
    if tune is None:
        return Demand(deg_s * (flick_course(ms) if ms > 1 else np.ones(LENGTH + 1)), np.zeros(LENGTH + 1))
    setpoint, feedforward = demand_of(tune, link, axis, stick_for(tune, axis, deg_s) * flick_course(ms))
    # Feedforward comes while the quad has hardly begun to turn, so P has its full share of the sum's limit.
    room = np.maximum(_sum_limit(tune, axis) - P_SCALE * tune.gains[axis].p * setpoint, 0)
    return Demand(setpoint, np.clip(feedforward, -_sum_limit(tune, axis), room))


def _inputs(tune: Tune | None, axis: int, demand: Demand) -> list[Reals]:
    """What drives the loop, in deg/s: the setpoint with feedforward, and the part of it that the I term acts on."""
    if tune is None:
        return [demand.setpoint]
    driving = demand.setpoint
    if axis == 2 and tune.yaw_lowpass_hz:
        driving = _lowpass(driving, tune.yaw_lowpass_hz)
    inputs: list[Reals] = [driving + demand.feedforward / (P_SCALE * tune.gains[axis].p)]
    if tune.iterm_relax in ((Relax.RPY, Relax.RPY_INC) if axis == 2 else set(Relax) - {Relax.OFF}):
        quick = demand.setpoint - _lowpass(demand.setpoint, tune.iterm_relax_cutoff)
        integrated = quick * np.clip(1 - np.abs(quick) / RELAX_DEG_S, 0, 1)
        inputs.append(np.cumsum(integrated) * math.tau * tune.iterm_relax_cutoff / 1000)
    return inputs


def _feedforward(traces: Traces, tune: Tune | None, axis: int) -> Reals:
    """The logged feedforward, less whatever the limit on the PID sum cut off."""
    if tune is None:
        return np.zeros(len(traces.gyro))
    total, limit = np.sum([term[:, axis] for term in traces.terms.values()], axis=0), _sum_limit(tune, axis)
    return np.asarray(
        np.clip(total, -limit, limit) - total + (traces.terms["F"][:, axis] if "F" in traces.terms else 0)
    )


def _sum_limit(tune: Tune, axis: int) -> float:
    return (tune.pidsum_limit_yaw if axis == 2 else tune.pidsum_limit) / 1000


def _lowpass(values: Reals, hertz: float, rate: float = 1000) -> Floats:
    blend = 1 / (1 + rate / (math.tau * hertz))
    return np.asarray(values[0] + lfilter([blend], [1, blend - 1], values - values[0]))


def _count_moves(setpoint: Floats, usable: Mask) -> int:
    """A stick that never rests makes one move every quarter of a second."""
    brisk = usable & (maximum_filter1d(setpoint, MOVE_MS) - minimum_filter1d(setpoint, MOVE_MS) >= MOVE_DEG_S)
    return sum(max((end - start) // 250, 1) for start, end in stretches(brisk))


def _slope(cause: Reals, effect: Reals) -> float:
    return float(np.sum(cause * effect, dtype=np.float64) / max(np.sum(cause * cause, dtype=np.float64), 1e-12))


def _crossing(curve: Floats, level: float) -> float | None:
    if curve.max() < level:
        return None
    if not (after := int(np.argmax(curve >= level))):
        return 0.0
    return float(np.interp(level, curve[after - 1 : after + 1], (after - 1, after)))


def _rise_or_end(curve: Floats) -> float:
    return LENGTH if (ms := _crossing(curve, 0.9)) is None else ms


def _peak_end(curve: Floats) -> int:
    return max(PEAK_MS, round(3 * _rise_or_end(curve)))


def _doubt(parts: Floats) -> float:
    return float(2 * parts.std(ddof=1) / math.sqrt(len(parts)))
