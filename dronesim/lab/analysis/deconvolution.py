"""Finds the responses that turn some inputs into an output, by regularised least squares on signals at 1 kHz.

Each response is a spline. Half-second windows count for less the worse they fit, so that gusts and prop wash do not
bend the result. How smooth it is, is chosen by how well each part of the flight is predicted from the others.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.interpolate import BSpline
from scipy.linalg import block_diag
from scipy.ndimage import gaussian_filter1d, minimum_filter1d
from scipy.signal import butter, sosfilt

from dronesim.maths import Floats, Mask, Reals

LENGTH = 500  # ms of a response, and of a window.
STRIDE = 4  # ms between the rows that are fitted.
BAND_HZ = (5, 80)  # Below it the pilot answers the quad as much as the quad the pilot, and above it is only noise.
HISTORY = 150  # ms before a row that must be usable too.
FEWEST_WINDOWS, MOST_PARTS = 5, 8
# Knots in ms, of the main response and of each correction.
FINE = (
    *range(42),
    43,
    45,
    47,
    49,
    51,
    54,
    58,
    63,
    69,
    75,
    82,
    92,
    104,
    118,
    134,
    152,
    175,
    200,
    230,
    270,
    320,
    390,
    LENGTH,
)
COARSE = (0, 8, 16, 25, 36, 50, 68, 90, 120, 160, 220, 320, LENGTH)
# Weights of the prior. They are guesses, tried on simulated flights and on systems with known answers.
SMOOTHNESS, USUAL_SMOOTHNESS = 10.0 ** np.arange(0, 5.5, 0.5), 4  # Those that are tried, and the place of one of them.
CORRECTION_SMOOTHNESS, CORRECTION_SIZE = 1e4, 100.0  # A correction is slow and small.
BEND, SLOPE, SHARPENINGS = 1e-3, 3e-2, 4  # Of a response with sharp corners, such as a pure delay's.
CLEAN = 0.02  # With more of the output unexplained, a corner cannot be told from noise.
SETTLING, JUMP = 1e4, 1e4  # Against ending off the input, and against starting off zero.
LEAST_VARIANCE = 0.01  # (deg/s)^2. Rounding to whole deg/s leaves about this much in the band.
LEAST_UNEXPLAINED = 0.001  # No quad is more linear than this, however clean its log.


@dataclass(frozen=True, slots=True, eq=False)
class Deconvolution:
    impulses: Floats  # (inputs, LENGTH + 1): each input's impulse response.
    parts: Floats  # (parts, inputs, LENGTH + 1): the same from each part of the flight alone.
    explained: float  # Share of the output's power in the band that the inputs account for.
    blur: float  # How far the inputs leave the first response's step undetermined, as a share of the step.


def deconvolve(inputs: Sequence[Reals], output: Reals, usable: Mask, *, settles: bool) -> Deconvolution | None:
    """None where too little is usable. Inputs after the first get corrections, which stay near zero unless needed.

    An output that `settles` is known to reach the first input in the end, as one under an I term does.
    """
    splines = [_splines(COARSE if n else FINE) for n in range(len(inputs))]
    moments, main, size = _moments(inputs, output, usable, splines), splines[0], splines[0].shape[1]
    if len(moments) < FEWEST_WINDOWS:
        return None
    corrections = [CORRECTION_SMOOTHNESS * _curvature(s) + CORRECTION_SIZE * s.T @ s / LENGTH for s in splines[1:]]
    prior = block_diag(np.zeros((size, size)), *corrections, 0.0)
    for n, last in enumerate(np.cumsum([s.shape[1] for s in splines]) - 1):
        miss = np.eye(len(prior))[last] + np.eye(len(prior))[-1] * (n == 0)
        prior += settles * SETTLING * np.outer(miss, miss)

    def penalties(like: Floats | None = None) -> list[Floats]:
        roughness = np.pad(_curvature(main, like), (0, len(prior) - size))
        return [prior + weight * roughness for weight in SMOOTHNESS]

    first = penalties()
    parts = _parts(moments * _weights(moments, first[USUAL_SMOOTHNESS])[:, None, None], size)
    parts *= min(len(moments) / (LEAST_UNEXPLAINED * max(parts[:, -1, -1].sum(), 1e-12)), 1)
    whole, (error, penalty) = parts.sum(axis=0), _best(parts, first)
    if not settles and error < CLEAN * whole[-1, -1]:
        sharp = first[0].copy()
        sharp[0, 0] -= SMOOTHNESS[0] * JUMP  # Only the first spline is off zero at the start.
        for _ in range(SHARPENINGS):
            sharp_error, sharp = _best(parts, penalties(main @ _solve(whole, sharp)[:size]))
        penalty = sharp if sharp_error < error else penalty

    def impulses(coefficients: Floats) -> Floats:
        each = np.split(coefficients, np.cumsum([s.shape[1] for s in splines[:-1]]))
        return np.array([np.diff(s @ c, prepend=0) for s, c in zip(splines, each, strict=True)])

    found = _solve(whole, penalty)
    unexplained = float(_misfit(whole, found) / whole[-1, -1]) if whole[-1, -1] > 0 else 1.0
    covariance = np.linalg.inv((whole + first[USUAL_SMOOTHNESS])[:size, :size])
    blur = float(np.sqrt(np.sum(main @ covariance * main, axis=1)[20:100].mean()))
    each_part = np.array([impulses(_solve(part, penalty / len(parts))) for part in parts])
    return Deconvolution(impulses(found), each_part, 1 - unexplained, blur)


@cache
def _splines(knots: tuple[int, ...]) -> Floats:
    """Step responses that end level, as columns."""
    padded = np.pad(np.array(knots, float), 3, mode="edge")
    columns = BSpline.design_matrix(np.arange(LENGTH + 1.0), padded, 3).toarray()
    return np.column_stack([columns[:, :-2], columns[:, -2:].sum(axis=1)])


def _curvature(splines: Floats, like: Floats | None = None) -> Floats:
    """The quadratic form of a response's bending, in which late bends cost more.

    Given a response `like` it, bends and slopes cost less where that has them, so that a sharp corner does not ring.
    """
    lateness = 1 + np.arange(LENGTH) / 60
    costs = {2: lateness[1:] ** 4, 1: JUMP * (np.arange(LENGTH + 1) == 0)}
    if like is not None:
        bends, slopes = gaussian_filter1d(np.abs(np.diff(like, 2)), 2) + 1e-9, np.abs(np.diff(like, prepend=0))
        costs = {2: lateness[1:] ** 2 * BEND / (bends + 0.003 * bends.max()), 1: SLOPE / (slopes + 1e-3)}
    changes = {2: np.diff(splines, 2, axis=0), 1: np.diff(splines, axis=0, prepend=0)}
    return np.asarray(sum(changes[order].T @ (cost[:, None] * changes[order]) for order, cost in costs.items()))


def _moments(inputs: Sequence[Reals], output: Reals, usable: Mask, splines: Sequence[Floats]) -> Floats:
    """For each window, the mean products of every regressor and the output with each other."""
    sections = np.vstack(
        [butter(1, BAND_HZ[0], "high", fs=1000, output="sos"), butter(2, BAND_HZ[1], fs=1000, output="sos")]
    )
    *inputs, output = (sosfilt(sections, signal - signal[0]) for signal in (*inputs, output))
    pasts = [sliding_window_view(np.pad(signal, (LENGTH, 0)), LENGTH + 1) for signal in inputs]
    taps = [np.diff(columns, axis=0, prepend=0)[::-1].copy() for columns in splines]
    settled = minimum_filter1d(usable, HISTORY + 1, origin=HISTORY // 2, mode="constant")
    moments = []
    for start in range(0, len(output), LENGTH):
        rows = start + STRIDE * np.flatnonzero(settled[start : start + LENGTH : STRIDE])
        if len(rows) >= 10:
            table = np.column_stack([*(past[rows] @ tap for past, tap in zip(pasts, taps, strict=True)), output[rows]])
            moments.append(table.T @ table * (STRIDE / LENGTH))
    return np.array(moments)


def _solve(moments: Floats, penalty: Floats) -> Floats:
    total = moments + penalty
    return np.asarray(np.linalg.solve(total[:-1, :-1] + 1e-9 * np.eye(len(total) - 1), total[:-1, -1]), float)


def _misfit(moments: Floats, coefficients: Floats) -> Floats:
    signed = np.append(coefficients, -1)
    return np.asarray(moments @ signed @ signed)


def _weights(moments: Floats, penalty: Floats) -> Floats:
    """Each window's reciprocal variance. None counts for much more than the usual window in which the sticks move."""
    weights, moving = np.full(len(moments), 0.04), moments[:, 0, 0] >= np.median(moments[:, 0, 0])
    for _ in range(4):
        misfits = np.maximum(_misfit(moments, _solve(np.tensordot(weights, moments, 1), penalty)), LEAST_VARIANCE)
        weights = 1 / (misfits + np.median(misfits[moving]))
        weights /= np.mean((weights * misfits)[moving])
    return weights


def _parts(moments: Floats, size: int) -> Floats:
    """The windows summed in consecutive parts, each with about the same share of the stick's movement."""
    movement = np.cumsum(np.sqrt(np.trace(moments[:, :size, :size], axis1=1, axis2=2)))
    count = int(np.clip(movement[-1] / np.diff(movement, prepend=0).max() / 2, 3, MOST_PARTS))
    ends = np.searchsorted(movement, movement[-1] * np.arange(1, count) / count) + 1
    edges = np.unique([0, *np.clip(ends, 1, len(moments) - 1), len(moments)])
    return np.array([moments[start:end].sum(axis=0) for start, end in pairwise(edges)])


def _best(parts: Floats, penalties: Sequence[Floats]) -> tuple[float, Floats]:
    """The least error in predicting each part from the others, and the penalty that gives it."""
    whole = parts.sum(axis=0)
    errors = [float(sum(_misfit(part, _solve(whole - part, each)) for part in parts)) for each in penalties]
    return min(errors), penalties[int(np.argmin(errors))]
