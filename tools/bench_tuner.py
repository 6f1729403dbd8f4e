"""Whether `tune` mends five bad tunes, judged again in PyBullet on manoeuvres that it never flew, and spares good ones.

uv run python -m tools.bench_tuner [FOLDER]

With a folder of blackbox logs, it also takes one step on the twin of each, and checks that the limits held.
"""

import sys
import time
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from scipy import signal

from dronesim import Simulation, Sticks, load_drone
from dronesim.flight.tune import Gains
from dronesim.lab.blackbox.files import read_log
from dronesim.lab.fit.twin import fit_twin
from dronesim.lab.tune.conditions import Condition
from dronesim.lab.tune.cost import TrialRecord, cost_of, faults_of
from dronesim.lab.tune.limits import NOISE_RISE
from dronesim.lab.tune.manoeuvres import PACKET_TICKS, TuneManoeuvre, programme
from dronesim.lab.tune.origin import firmware_fault
from dronesim.lab.tune.search import tune_drone

LONGEST = 60
STOCK = ("whoop-65", "toothpick-3", "racer-5", "freestyle-5", "longrange-7")
# The drone, and what its stock P, I, D and F are multiplied by.
BAD_TUNES = {
    "mushy": ("racer-5", (0.3, 0.3, 0.4, 0)),
    "ringing": ("freestyle-5", (2.2, 1, 0.3, 1)),
    "hot motors": ("toothpick-3", (1, 1, 3.2, 1)),
    "wallowing": ("longrange-7", (0.35, 1.4, 0.5, 1)),
    "twitchy": ("whoop-65", (0.6, 0.5, 0.5, 4)),
}
UNSEEN_CONDITIONS = (Condition(0.2), Condition(0.7, 1.1, 1.1, 1.3, 0.0015, (0.015, 0.015)))


def spoiled(name, factors):
    drone = load_drone(name)

    def scaled(gains):
        p, i, d, f = factors
        terms = (gains.p * p, gains.i * i, gains.d * d, gains.f * f, gains.d_max * d)
        return Gains(*(min(round(term), 500 if n == 3 else 250) for n, term in enumerate(terms)))

    roll, pitch, yaw = map(scaled, drone.tune.gains)
    return drone.with_tune(replace(drone.tune, roll=roll, pitch=pitch, yaw=yaw))


def unseen_programme(drone):
    """Other sizes, speeds and order than the search's, and then all three sticks at once."""
    rolls = [(-0.2, 0.03, 0.1), (0.45, 0.12, 0.1), (0.8, 0.1, 0.15), (0.0, 0.1, 0.3)]
    flips = [(0.5, 0.06, 0.3), (0.15, 0.05, 0.1), (-0.35, 0.2, 0.05), (0.0, 0.05, 0.3)]
    turns = [(-0.5, 0.12, 0.3), (0.2, 0.2, 0.1), (0.0, 0.05, 0.3)]
    chops = [(0.5, 0.02, 0.25), (1.0, 0.2, 0.4), (1.8, 0.05, 0.3), (0.9, 0.1, 0.3)]
    flights = programme(drone, (rolls, flips, turns), chops, knock=(-2.0, 1.0, -1.0))
    t = np.linspace(0, 2 * np.pi, 300)
    weaving = np.column_stack([0.4 * np.sin(3 * t), 0.35 * np.sin(2 * t), 0.3 * np.sin(t), 1 + 0.3 * np.sin(t)])
    weaving[:, 3] *= flights.moves.sticks[-1, 3]
    return flights._replace(moves=TuneManoeuvre(np.vstack([flights.moves.sticks, weaving])))


class _Watched(Simulation):
    def fly(self, manoeuvre, charge_used):
        self.place((0, 0, 500), (0, 0, -manoeuvre.sinking), body_rates=manoeuvre.knock)
        self._block["charge_used"][0], rows = charge_used, []
        for sticks in manoeuvre.sticks.tolist():
            self.step(Sticks(*sticks), PACKET_TICKS)
            rows.append([*np.degrees(self.state.body_rates), *self._block["duty"][:, 0]])
        return TrialRecord(*np.split(np.array(rows)[..., None], [3], axis=1))


def cost_in_pybullet(drone, tune):
    faults = []
    for condition in UNSEEN_CONDITIONS:
        simulation = _Watched(condition.apply(drone, tune), seed=7)
        used = condition.charge_used
        faults.append(faults_of(unseen_programme(drone), lambda move, s=simulation, used=used: s.fly(move, used)))
        simulation.close()
    return float(cost_of(np.concatenate(faults, axis=-1)).mean())


def measure(label, drone, *, limited):
    began = time.process_time()
    tuning = tune_drone(drone, limited=limited)
    seconds = time.process_time() - began
    before, after = tuning.before, tuning.after
    old, new = (cost_in_pybullet(drone, verdict.tune) for verdict in (before, after))
    print(
        f"{label:24} fleet {before.cost:6.2f} to {after.cost:5.2f}, PyBullet {old:6.2f} to {new:5.2f}, {seconds:.1f} s"
    )
    print_gains(before, after)
    return after.cost / before.cost, new / old, seconds


def print_gains(*verdicts):
    for verdict in verdicts:
        print("   ", *(f"{g.p:3}/{g.i:3}/{g.d:3}-{g.d_max:3}/{g.f:3}  " for g in verdict.tune.gains), flush=True)


def logged_d_noise(log):
    """Roll's D term above 40 Hz, in percent of the motor range: the median of its RMS in each half second."""
    if "axisD[0]" not in log.columns:
        return np.nan
    rate = 1e6 / np.median(np.diff(log.time_us))
    noise = signal.sosfiltfilt(signal.butter(2, 40, "high", fs=rate, output="sos"), log.columns["axisD[0]"] / 10)
    length = round(rate / 2)
    return float(np.median(noise[: len(noise) // length * length].reshape(-1, length).std(axis=1)))


def step_on_twin(path):
    """Whether one step on a log's twin kept its D-term noise down and its undetermined axes as they were."""
    twin = fit_twin(log := read_log(path), path.stem).drone
    tuning = tune_drone(twin)
    before, after, sliders = tuning.before, tuning.after, tuning.sliders
    results = [after, sliders] if sliders else [after]
    rise = max(float((each.d_noise[:, :2] / before.d_noise[:, :2]).max()) - 1 for each in results)
    print(
        f"{path.name}: gyro noise {twin.body.gyro_noise_deg_s:.1f} deg/s, cost {before.cost:.2f} to {after.cost:.2f}, "
        f"by sliders {f'{sliders.cost:.2f}' if sliders else 'none'}, D noise up to {rise:+.0%}, "
        f"undetermined {tuning.limits.frozen_axes}, {'no commands' if firmware_fault(twin) else 'commands'}"
    )
    print(f"    roll's D noise: {before.d_noise[0, 0]:.2f}% on the twin, {logged_d_noise(log):.2f}% in the log")
    print_gains(before, *results)
    return rise <= NOISE_RISE and all(tuning.limits.allow(each.tune) for each in results)


def main() -> int:
    met = True
    for label, (name, factors) in BAD_TUNES.items():
        on_fleet, in_pybullet, seconds = measure(f"{name}, {label}", spoiled(name, factors), limited=False)
        met &= on_fleet <= 0.5 and in_pybullet <= 0.5 and seconds < LONGEST
        on_fleet, in_pybullet, _ = measure("  in one step", spoiled(name, factors), limited=True)
        met &= on_fleet < 1 and in_pybullet < 1
    for name in STOCK:
        on_fleet, in_pybullet, _ = measure(f"{name}, stock", load_drone(name), limited=True)
        met &= on_fleet <= 1 and in_pybullet <= 1.02
    for folder in sys.argv[1:]:
        for path in sorted(Path(folder).glob("*.b[bf]l")):
            met &= step_on_twin(path)
    return not met


if __name__ == "__main__":
    sys.exit(main())
