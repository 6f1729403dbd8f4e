"""The search itself: the cross-entropy method, with a full covariance, on each axis.

A candidate has gains for all three axes and each axis is scored apart, so one flight teaches something about all three.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from msgspec.structs import replace

from dronesim.flight.tune import AXES, Gains, Tune
from dronesim.garage.drone import Drone
from dronesim.garage.figures import FEEBLE
from dronesim.garage.starting_tune import starting_tune
from dronesim.lab.tune import checkpoint as saved
from dronesim.lab.tune.checkpoint import AxisSearch, Checkpoint
from dronesim.lab.tune.conditions import CONDITIONS, NOMINAL
from dronesim.lab.tune.cost import cost_of
from dronesim.lab.tune.flights import TuneBatch, TuningFleet, fly_tunes
from dronesim.lab.tune.manoeuvres import STEP_LEAD, search_programme, step
from dronesim.lab.tune.space import distance, point_of, tune_at, within_limits
from dronesim.lab.workers import Threads, Workers
from dronesim.maths import Floats
from dronesim.storage.errors import InputError, quoted

Progress = Callable[[float, str], object]  # Is told the share done and what is being done. To stop, it can raise.
ROUNDS, CANDIDATES, ELITE, TUNES_A_JOB = 14, 64, 12, 16
FIRST_SPREAD = np.array([0.45, 0.2, 0.2, 0.45])
RELUCTANCE = 0.25  # A change to the pilot's gains must pay: this share of the cost for each unit of `distance`,
FARTHEST = 0.6  # up to here, beyond which the old gains say nothing about the new;
WORTH_A_CHANGE = 0.08  # and an axis that gains less than this share is left alone.


@dataclass(frozen=True, slots=True, eq=False)
class TuneVerdict:
    tune: Tune
    cost: float  # The mean of the three axes'.
    faults: Floats  # (FAULTS, 3 axes): the mean over the conditions.
    steps: Floats  # (3 axes, packets): deg/s after a flick, on the model as it is.


@dataclass(frozen=True, slots=True, eq=False)
class Tuning:
    name: str
    before: TuneVerdict
    after: TuneVerdict
    asked: Floats  # deg/s: the flick that `steps` answer.
    resumed_at: int  # Rounds that an earlier run had done.

    @property
    def changed(self) -> bool:
        return self.after.tune != self.before.tune


def tune_drone(
    drone: Drone, workers: Workers | None = None, progress: Progress = lambda *_: None, rounds: int = ROUNDS
) -> Tuning:
    """Search for a drone's best tune.

    The same drone gives the same result, on any workers, and however often the search is stopped and begun again.
    """
    _check(drone)
    judge = _Judge(drone, workers or Threads())
    path = saved.checkpoint_path(drone, rounds)
    state = saved.load_checkpoint(path)
    resumed_at = state.rounds_done if state else 0
    note = ", resumed" * bool(resumed_at)
    while state is None or state.rounds_done < rounds:
        done = state.rounds_done if state else 0
        progress(done / (rounds + 1), f"Round {done + 1} of {rounds}{note}")
        state = _round(drone, state, judge)
        try:
            saved.save_checkpoint(path, state)
        except InputError as error:  # It only costs the ability to resume.
            note = f"; progress {error.cause}"
    progress(rounds / (rounds + 1), "Checking the result")
    before, after = _verdicts(drone, [axis.best for axis in state.axes], judge)
    saved.drop_checkpoint(path)
    return Tuning(drone.name, before, after, step(drone, 0).setpoints[STEP_LEAD:, 0], resumed_at)


def _check(drone: Drone) -> None:
    if drone.thrust_to_weight < FEEBLE:
        cause = f"thrust is {drone.thrust_to_weight:.1f} times weight, and the test flights need {FEEBLE}"
        raise InputError(quoted(drone.name), cause)
    try:
        for condition in CONDITIONS:
            condition.apply(drone, drone.tune)
    except ValueError as error:
        raise InputError(quoted(drone.name), f"is too near the model's limits to be varied: {error}") from None


class _Judge:
    def __init__(self, drone: Drone, workers: Workers) -> None:
        self._drone, self._workers, self._programme = drone, workers, search_programme(drone)

    def faults(self, tunes: Sequence[Tune]) -> Floats:
        shares = [tunes[first : first + TUNES_A_JOB] for first in range(0, len(tunes), TUNES_A_JOB)]
        jobs = [TuneBatch(self._drone, share, self._programme) for share in shares]
        return np.concatenate(list(self._workers.map(fly_tunes, jobs)), axis=2)


def _round(drone: Drone, state: Checkpoint | None, judge: _Judge) -> Checkpoint:
    own, done = drone.tune, state.rounds_done if state else 0
    dice = np.random.default_rng(done).standard_normal((CANDIDATES, 3, 4))
    if state:
        means = np.array([axis.mean for axis in state.axes])
        covariances = np.array([axis.covariance for axis in state.axes])
    else:
        # Around what the airframe calls for, since the pilot's own gains may be anywhere.
        means = within_limits(np.array([point_of(gains) for gains in starting_tune(drone).gains]))
        covariances = np.tile(np.diag(FIRST_SPREAD**2), (3, 1, 1))
    variances, directions = np.linalg.eigh(covariances)
    roots = directions * np.sqrt(variances.clip(1e-4))[:, None] @ directions.swapaxes(1, 2)
    points = means + np.einsum("aij,caj->cai", roots, dice)
    points[0], points[1] = means, [point_of(gains) for gains in own.gains]
    points = within_limits(points)
    tunes = [tune_at(point, own) for point in points]
    costs, axes = cost_of(judge.faults(tunes)), []
    for axis in range(3):
        gains = [tune.gains[axis] for tune in tunes]
        moved = np.minimum([distance(each, own.gains[axis]) for each in gains], FARTHEST)
        charged = costs[axis] * (1 + RELUCTANCE * moved)
        order = np.argsort(charged, kind="stable")
        elite = points[order[:ELITE], axis]
        # Taken about the old mean, the spread stays wide for as long as the search is still travelling.
        covariance = 0.5 * covariances[axis] + 0.5 * (elite - means[axis]).T @ (elite - means[axis]) / ELITE
        best, least = gains[order[0]], float(charged[order[0]])
        if state and state.axes[axis].best_cost <= least:
            best, least = state.axes[axis].best, state.axes[axis].best_cost
        axes.append(AxisSearch(elite.mean(axis=0).tolist(), covariance.tolist(), best, least))
    return Checkpoint(done + 1, (axes[0], axes[1], axes[2]))


def _verdicts(drone: Drone, found: Sequence[Gains], judge: _Judge) -> tuple[TuneVerdict, TuneVerdict]:
    """Flies every mix of old and new axes, since one axis's gains bear on the others."""
    mixes = list(product((False, True), repeat=3))
    tunes = [replace(drone.tune, **{AXES[n]: found[n] for n in range(3) if mix[n]}) for mix in mixes]
    faults = judge.faults(tunes)
    costs = cost_of(faults)
    toll = WORTH_A_CHANGE * np.array(mixes) @ costs[:, -1]
    chosen = int(np.argmin(costs.sum(axis=0) + toll))
    fleet = TuningFleet(drone, [tunes[0], tunes[chosen]], [NOMINAL])
    steps = np.array([fleet.fly(step(drone, axis)).rates[STEP_LEAD:, axis] for axis in range(3)])
    steps[2] *= -1
    before, after = (
        TuneVerdict(tunes[n], float(costs[:, n].mean()), faults[:, :, n].mean(axis=-1), steps[..., lane])
        for lane, n in enumerate((0, chosen))
    )
    return before, after
