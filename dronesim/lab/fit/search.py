"""Levenberg-Marquardt over the model's numbers and every window's unknown start.

Windows do not affect one another, so one flight of the fleet gives the slope in one unknown for all of them at once.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.ndimage import uniform_filter1d

from dronesim.lab.fit.model import NAMES, PRIORS
from dronesim.lab.fit.replaying import CHANNELS, FELT, GYRO, MIXER, ROTORS, VOLTS
from dronesim.lab.fit.windows import UNKNOWNS, Candidate, Windows
from dronesim.maths import Reals, Singles

MOST_ROUNDS = 24
NUDGE = 0.02  # For slopes; in units of each number's spread.
BURST = 75  # Samples: about as long as prop wash lasts.
DAMPINGS = (1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0)
SETTLED = 0.5  # A round that gains less than this much chi-square, or than a thousandth, is the last.
SPREADS, _LOWEST, _HIGHEST = np.array([*PRIORS.values()]).T
# No channel is trusted beyond this: deg/s, duty, rad/s, m/s^2 and volts.
_FLOORS = np.zeros(CHANNELS)
_FLOORS[GYRO], _FLOORS[MIXER], _FLOORS[ROTORS], _FLOORS[FELT], _FLOORS[VOLTS] = 0.5, 5e-4, 2.0, 0.05, 0.01
# The accelerometer alone ties down a window's speed and tilt, which would otherwise be bent to mimic prop wash.
FELT_WEIGHT = 4


@dataclass(frozen=True, slots=True, eq=False)
class FitResult:
    x: Reals
    covariance: Reals


def search(windows: Windows, progress: Callable[[float], object]) -> FitResult:
    x, unknowns = _coarse_start(windows), np.zeros((UNKNOWNS, windows.count))
    for done in range(MOST_ROUNDS):
        progress(done / MOST_ROUNDS)
        misfit, slopes = _linearise(windows, x, unknowns)
        weights = _weights(misfit, windows.present)
        slopes = (slopes * weights).reshape(len(slopes), -1, windows.count).transpose(2, 0, 1).astype(np.float64)
        curvature = slopes @ slopes.swapaxes(1, 2)
        pull = np.einsum("wpn,nw->wp", slopes, (misfit * weights).reshape(-1, windows.count))
        steps = [_step(curvature, pull, x, unknowns, damping) for damping in DAMPINGS]
        tried = [(x, unknowns), *(step for step in steps if _flyable(windows, step[0]))]
        misfits = _misfit(windows, windows.fly(tried))
        costs = np.array([np.square(m * weights).sum(axis=(0, 1), dtype=np.float64) for m in misfits]).sum(axis=1)
        costs += [np.square(numbers / SPREADS).sum() + np.square(starts).sum() for numbers, starts in tried]
        x, unknowns = tried[costs.argmin()]
        if costs[0] - costs.min() < max(SETTLED, 0.001 * costs[0]):
            break
    return FitResult(x, _covariance(curvature, pull))


def _coarse_start(windows: Windows) -> Reals:
    """A starting point for the fit, found without slopes.

    Far from the truth the loop oscillates, and slopes say nothing.
    """
    grid = []
    for tilt, lag, yaw, height in product((-1.4, -0.7, 0.0, 0.7), (-0.7, 0.0), (-0.7, 0.0, 0.7), (0.0, 0.25)):
        factors = {"roll": tilt, "pitch": tilt, "lag": lag, "yaw": yaw - tilt, "rotor_height": height}
        grid.append(np.array([factors.get(name, 0.0) for name in NAMES]))
    if not (grid := [x for x in grid if _flyable(windows, x)]):
        raise ValueError("no drone that can be flown comes near it")
    misfits = _misfit(windows, windows.fly([(x, np.zeros((UNKNOWNS, windows.count))) for x in grid]))
    sizes = np.abs(misfits[:, :, : MIXER.stop]).mean(axis=(1, 3))[:, windows.present[: MIXER.stop]]
    return grid[int(np.log(sizes + 1e-9).sum(axis=1).argmin())]


def _flyable(windows: Windows, x: Reals) -> bool:
    try:
        windows.model.drone(x)
    except (ValueError, OverflowError):
        return False
    return True


def _misfit(windows: Windows, flown: Singles) -> Singles:
    return (flown - windows.logged).astype(np.float32)


def _linearise(windows: Windows, x: Reals, unknowns: Reals) -> tuple[Singles, Singles]:
    """The misfit, and its slope in each number and then each unknown."""
    moves = np.diag(NUDGE * SPREADS)
    free = [n for n, name in enumerate(NAMES) if name not in windows.model.kept]
    signs = [next((sign for sign in (1, -1) if _flyable(windows, x + sign * moves[n])), 0) for n in free]
    nudged = [(x + sign * moves[n], unknowns) for sign, n in zip(signs, free, strict=True)]
    nudged += [(x, unknowns + NUDGE * row[:, None]) for row in np.eye(UNKNOWNS)]
    misfits = _misfit(windows, windows.fly([(x, unknowns), *nudged]))
    scale = np.array(signs + [1] * UNKNOWNS, np.float32)[:, None, None, None] / np.float32(NUDGE)
    slopes = np.zeros((len(NAMES) + UNKNOWNS, *misfits.shape[1:]), np.float32)
    slopes[[*free, *range(len(NAMES), len(slopes))]] = (misfits[1:] - misfits[0]) * scale
    return misfits[0], slopes


def _weights(misfit: Singles, present: Reals) -> Singles:
    """Each misfit's weight, as (rows, CHANNELS, windows).

    A stretch in prop wash counts for less, and so does a misfit that changes only slowly.
    """
    power = uniform_filter1d(np.square(misfit), BURST, axis=0)
    variance = 0.5 * (power + np.median(power, axis=(0, 2))[:, None]) + _FLOORS[:, None] ** 2
    scaled = misfit / np.sqrt(variance)
    likeness = (scaled[1:] * scaled[:-1]).sum(axis=(0, 2)) / (np.square(scaled).sum(axis=(0, 2)) + 1e-9)
    likeness = np.clip(likeness, 0.5, 0.95)
    independent = (1 - likeness) / (1 + likeness)
    independent[FELT] *= FELT_WEIGHT
    return np.asarray(np.sqrt((present * independent)[:, None] / variance), np.float32)


def _eliminated(curvature: Reals, pull: Reals, damping: float) -> tuple[Reals, Reals, Reals, Reals]:
    """Each window's curvature and pull in the model's numbers once its unknowns have followed, and how they follow."""
    n = len(NAMES)
    own = curvature[:, n:, n:] + np.eye(UNKNOWNS)
    own = own * (1 + damping * np.eye(UNKNOWNS))
    follow, alone = np.linalg.solve(own, curvature[:, n:, :n]), np.linalg.solve(own, pull[:, n:, None])
    coupling = curvature[:, :n, n:]
    return curvature[:, :n, :n] - coupling @ follow, pull[:, :n] - (coupling @ alone)[..., 0], follow, alone[..., 0]


def _step(curvature: Reals, pull: Reals, x: Reals, unknowns: Reals, damping: float) -> Candidate:
    pull = pull + np.hstack([np.zeros((len(pull), len(x))), unknowns.T])
    curvatures, pulls, follow, alone = _eliminated(curvature, pull, damping)
    total = curvatures.sum(axis=0) + np.eye(len(x))
    slope = pulls.sum(axis=0) + x / SPREADS
    pinned = ((x <= _LOWEST) & (slope > 0)) | ((x >= _HIGHEST) & (slope < 0))
    move = -np.linalg.solve(total * (1 + np.diag(damping + 1e9 * pinned)), slope)
    moves = -(alone + follow @ move).T
    shrink = min(1.0, 1.5 / max(np.abs(move).max(), 1e-9))
    x = np.clip(x + shrink * move * SPREADS, _LOWEST, _HIGHEST)
    return x, np.clip(unknowns + np.clip(shrink * moves, -2, 2), -10, 10)


def _covariance(curvature: Reals, pull: Reals) -> Reals:
    """The covariance of the model's numbers.

    From the curvature, widened by how much the windows disagree with one another.
    """
    curvatures, pulls, _, _ = _eliminated(curvature, pull, 0.0)
    inverse = np.linalg.inv(curvatures.sum(axis=0) + np.eye(len(NAMES)))
    pulls = pulls - pulls.mean(axis=0)
    return np.asarray((inverse + inverse @ pulls.T @ pulls @ inverse) * np.outer(SPREADS, SPREADS))
