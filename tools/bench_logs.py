"""The blackbox decoder's speed, and how well and how quickly `fit` does on simulated and real flights.

uv run python -m tools.bench_logs [FOLDER OF LOGS]
"""

import sys
import time
from pathlib import Path

from dronesim import load_drone
from dronesim.lab.blackbox.binary import decode
from dronesim.lab.blackbox.files import read_log
from dronesim.lab.fit.figures import authority, drag, motor_lag, sag
from dronesim.lab.fit.twin import fit_twin
from tools.flown_logs import encode, freestyle, header_of, without

SLOWEST_MB_S, LONGEST_FIT, LARGEST_ERROR = 10, 60, 0.1
DRONES = ("whoop-65", "toothpick-3", "racer-5", "freestyle-5", "longrange-7")


def simulated() -> bool:
    print("Error of the twin of 30 simulated seconds: lag, thrust/weight, roll, pitch, yaw | sag, drag")
    met = True
    for seed, name in enumerate(DRONES):
        drone = load_drone(name)
        columns = freestyle(drone, 30, seed)
        for label, kept in (("with rotor speeds", columns), ("without", without(columns, "eRPM"))):
            twin = fit_twin(decode(name, encode(kept, header_of(drone))), name).drone
            errors = [ours / true - 1 for ours, true in zip(_figures(twin), _figures(drone), strict=True)]
            print(f"  {name:12} {label:18}", *(f"{error:+6.1%}" for error in errors), flush=True)
            met &= max(map(abs, errors[:5])) <= LARGEST_ERROR
    return met


def _figures(drone):
    axes = (authority(drone, axis) for axis in range(3))
    return motor_lag(drone), drone.thrust_to_weight, *axes, sag(drone), drag(drone)


def real(path: Path) -> bool:
    read_log(path)
    began = time.process_time()
    log = [read_log(path) for _ in range(5)][-1]
    rate = 5 * path.stat().st_size / 1e6 / (time.process_time() - began)
    began = time.process_time()
    axes = fit_twin(log, "Twin").evidence.axes
    seconds = time.process_time() - began
    errors = ", ".join(f"{axis.name} {axis.rmse:.2f} ({axis.baseline_rmse:.2f}) {axis.outcome}" for axis in axes)
    print(f"{path.name}: decodes at {rate:.0f} MB/s, fits in {seconds:.1f} CPU s; deg/s (baseline): {errors}")
    return rate >= SLOWEST_MB_S and seconds < LONGEST_FIT and axes[0].wins and axes[1].wins


def main() -> int:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data/blackbox")
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in (".bbl", ".bfl"))
    return not all([bool(paths), *map(real, paths), simulated()])


if __name__ == "__main__":
    sys.exit(main())
