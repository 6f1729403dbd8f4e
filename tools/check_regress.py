"""Measures what `dronesim regress` notices, on every stock drone.

uv run python -m tools.check_regress           # 10% more mass, 30% less roll P, and another processor
uv run python -m tools.check_regress --gains   # Also 30% less roll I, D and F

The other processor is numba's generic one, which has no fused multiply-add. Its kernels are compiled afresh.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from msgspec.structs import replace

from dronesim import Drone, load_drone, regress
from dronesim.storage.folders import shipped_folder


def heavier(drone: Drone, factor: float = 1.1) -> Drone:
    return replace(drone, body=replace(drone.body, mass=factor * drone.mass))


def detuned(drone: Drone, axis: str = "roll", term: str = "p", factor: float = 0.7) -> Drone:
    gains = getattr(drone.tune, axis)
    return drone.with_tune(
        replace(drone.tune, **{axis: replace(gains, **{term: round(factor * getattr(gains, term))})})
    )


def _describe(verdict: regress.RegressionVerdict) -> str:
    shares = {result.name: max(each.share for each in result.deviations) for result in verdict.results}
    named = ", ".join(f"{name} {shares.pop(name):.1f}" for name in verdict.drifted)
    return f"{named or 'nothing'}; the rest at most {max(shares.values(), default=0):.2f}"


def _share_elsewhere(baseline: Path) -> float:
    other = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(baseline.parent / "kernels")}
    command = [sys.executable, "-m", "dronesim", "regress", "check", baseline, "--json"]
    done = subprocess.run(command, env=os.environ | other, stdout=subprocess.PIPE, check=False)
    manoeuvres = json.loads(done.stdout)["manoeuvres"].values()
    return max(each["difference"] / each["tolerance"] for flown in manoeuvres for each in flown["quantities"].values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--gains", action="store_true")
    others = (("roll", "i"), ("roll", "d"), ("roll", "f")) * parser.parse_args().gains
    failed = False
    print("Figures are differences over their tolerances.")
    with tempfile.TemporaryDirectory() as folder:
        for name in sorted(path.stem for path in shipped_folder("drones").glob("*.toml")):
            baseline, drone = Path(folder) / f"{name}.toml", load_drone(name)
            regress.record(baseline, name)
            same, heavy, soft = (regress.check(baseline, each) for each in (None, heavier(drone), detuned(drone)))
            elsewhere = _share_elsewhere(baseline)
            print(f"{name}\n  unchanged: {_describe(same)}\n  another processor: at most {elsewhere:.2f}")
            print(f"  10% more mass: {_describe(heavy)}\n  30% less roll P: {_describe(soft)}", flush=True)
            for axis, term in others:
                verdict = regress.check(baseline, detuned(drone, axis, term))
                print(f"  30% less {axis} {term.upper()}: {_describe(verdict)}", flush=True)
            failed |= not (same and elsewhere <= 1 and "hover" in heavy.drifted and soft.drifted == ["roll-step"])
    return failed


if __name__ == "__main__":
    sys.exit(main())
