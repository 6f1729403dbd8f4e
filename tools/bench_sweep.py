"""How well a sweep's estimates foretell races, and whether a cluster that loses a worker gives the local results.

uv run python -m tools.bench_sweep [TRACK]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from dronesim import load_drone, load_track
from dronesim.garage.catalogue import shipped_parts
from dronesim.garage.parts import PartKind
from dronesim.lab.blackbox.binary import decode
from dronesim.lab.fit.twin import fit_twin
from dronesim.lab.sweep.ranking import race_kit, sweep
from dronesim.lab.tune.search import tune_drone
from dronesim.lab.workers import Threads, open_workers
from dronesim.pilot.racing.skills import Skill
from tools.bench_tuner import BAD_TUNES, spoiled
from tools.cluster_rig import Saboteur, loopback_cluster
from tools.flown_logs import encode, freestyle, header_of

FRAMES = ("gnat-65", "splinter-3", "lark-5", "rambler-7")
SAMPLES, LEAST_CORRELATION = 12, 0.8


def foretold(track) -> bool:
    parts = [part for part in shipped_parts().values() if part.kind is not PartKind.FRAME or part.id in FRAMES]
    entries = sweep(track, parts, finalists=0).entries
    chosen = [entries[n].estimate for n in np.linspace(0, len(entries) - 1, SAMPLES).astype(int)]
    flown = [race_kit((track, Skill.ACE, estimate.kit)).mean_lap for estimate in chosen]
    for estimate, lap in zip(chosen, flown, strict=True):
        print(f"  estimated {estimate.lap:6.2f} s, flown {lap:6.2f} s ", *(part.id for part in estimate.kit[:4]))
    correlation = spearmanr([estimate.lap for estimate in chosen], flown).statistic
    print(f"Rank correlation over {SAMPLES} builds spread through {len(entries):,}: {correlation:.2f}", flush=True)
    return correlation >= LEAST_CORRELATION


def survived(track) -> bool:
    drone = load_drone("racer-5")
    log = decode("flown", encode(freestyle(drone, 30), header_of(drone)))
    parts = [*drone.kit[1:], *(part for part in shipped_parts().values() if part.id.startswith("lark-5"))]
    jobs = {
        "tune": lambda workers: tune_drone(spoiled(*BAD_TUNES["mushy"]), workers).after.tune,
        "fit": lambda workers: fit_twin(log, "Twin", workers).drone,
        "sweep": lambda workers: sweep(track, parts, workers, skill=Skill.CLUB),
    }
    met = True
    for name, job in jobs.items():
        with (
            tempfile.TemporaryDirectory() as folder,
            loopback_cluster(Path(folder)) as rig,
            open_workers(rig.address) as cluster,
        ):
            cluster._client.wait_for_workers(2, 120)
            saboteur = Saboteur(cluster, rig)
            same = job(saboteur) == job(Threads())
        print(f"{name}: killed {saboteur.killed}; {'the same as' if same else 'NOT'} the local result", flush=True)
        met &= same and saboteur.killed is not None
    return met


def main() -> int:
    track = load_track(sys.argv[1] if len(sys.argv) > 1 else "split-s")
    return not all([survived(track), foretold(track)])


if __name__ == "__main__":
    sys.exit(main())
