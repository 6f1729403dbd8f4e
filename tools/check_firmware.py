"""Compares the flight controller with recordings of Betaflight's: the RMS difference over the firmware's RMS.

    uv run python -m tools.check_firmware [FOLDER]

Setpoint and F are given for their worst axis, and the others over all axes. It exits with 1 if a trace misses a target.
"""

import argparse
import gzip
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dronesim import replay_controller
from dronesim.flight.betaflight import read

OWN_TRACES = Path(__file__).resolve().parent.parent / "tests" / "flight" / "firmware"
TARGETS = {"setpoint": 0.02, "throttle": 0.01, "F": 0.15}
SMALL_F = 0.002  # Of the motor range. A difference under this passes, whatever its share.


@dataclass(frozen=True)
class Difference:
    rms: float
    firmware_rms: float

    @property
    def share(self) -> float:
        return self.rms / self.firmware_rms if self.firmware_rms else 0.0 if self.rms < 1e-6 else np.inf


def difference(ours: np.ndarray, theirs: np.ndarray) -> Difference:
    return Difference(float(np.sqrt(np.mean((ours - theirs) ** 2))), float(np.sqrt(np.mean(theirs**2))))


def terms_of(trace: Path) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Ours and the firmware's, by term, with a column for each axis or motor."""
    with gzip.open(trace, "rt") as stream:
        conditions = dict(pair.split("=") for pair in stream.readline().split()[1:])
        table = np.genfromtxt(stream, delimiter=",", names=True)

    def columns(prefix: str, suffixes: str = "rpy") -> np.ndarray:
        return np.column_stack([table[prefix + suffix] for suffix in suffixes])

    ours = replay_controller(
        read(trace.with_name(trace.name.removesuffix(".csv.gz") + ".txt")).tune,
        sticks=(columns("rc_", "rpyt") - (1500, 1500, 1500, 1000)) / (500, 500, 500, 1000),
        gyro=np.radians(columns("gyro_")),
        tilt=np.radians(np.column_stack([table["roll"], table["pitch"]])) if "roll" in table.dtype.names else None,
        mode=conditions["mode"],
        link_ticks=int(conditions["link_ms"]),
        cell_volts=float(conditions["cell_volts"]),
    )
    return {
        "setpoint": (ours.setpoint, np.radians(columns("sp_"))),
        "throttle": (ours.throttle[:, None], table["thr"][:, None] / 1000),
        "P": (ours.p, columns("p_") / 1000),
        "I": (ours.i, columns("i_") / 1000),
        "D": (ours.d[:, :2], columns("d_", "rp") / 1000),
        "F": (ours.f, columns("f_") / 1000),
        "motors": (ours.motors, columns("m", "1234") / 1000),
    }


def compare(trace: Path) -> dict[str, Difference]:
    found = {}
    for term, (ours, theirs) in terms_of(trace).items():
        pairs = zip(ours.T, theirs.T, strict=True) if term in TARGETS else [(ours, theirs)]
        found[term] = max((difference(*pair) for pair in pairs), key=lambda one: (misses(term, one), one.share))
    return found


def misses(term: str, found: Difference) -> bool:
    return found.share > TARGETS.get(term, np.inf) and not (term == "F" and found.rms < SMALL_F)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path, default=OWN_TRACES)
    folder = parser.parse_args().folder
    results = {trace.name.removesuffix(".csv.gz"): compare(trace) for trace in sorted(folder.glob("*.csv.gz"))}
    if not results:
        parser.error(f"{folder} holds no traces")
    print(f"{'':28}", *(f"{term:>9}" for term in next(iter(results.values()))), "  F, of the range")
    missed = False
    for name, terms in results.items():
        faults = [term for term, found in terms.items() if misses(term, found)]
        shares = (f"{found.share:9.1%}" for found in terms.values())
        print(f"{name:28}", *shares, f"{terms['F'].rms:9.2%}", f"misses {', '.join(faults)}" if faults else "")
        missed |= bool(faults)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
