"""Runs one measurement on this checkout and on an earlier release in turn, each time in a new process."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ROUNDS = 5
Figures = dict[str, float]


def add_checkout_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("checkout", type=Path, nargs="?", help="a folder with release df2ff7a, to compare with")


def environment_of(checkout: Path, **more: str) -> dict[str, str]:
    """The environment in which Python imports `dronesim` and `tools` from this checkout."""
    if not (checkout / "dronesim" / "__init__.py").is_file():
        sys.exit(f"{checkout} is not a checkout of dronesim")
    return os.environ | {"PYTHONPATH": str(checkout.resolve())} | more


def run_script(checkout: Path, script: str, *arguments: str) -> Figures:
    """Run one of our tools on a checkout's code. Its last line is its figures, as JSON."""
    command = [sys.executable, str(ROOT / "tools" / script), *arguments]
    result = subprocess.run(command, env=environment_of(checkout), stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(result.stdout.splitlines()[-1])


class Rounds:
    """The figures of `measure` for each checkout, taken in turn. Without a `release`, there are only ours."""

    def __init__(self, measure: Callable[[Path], Figures], release: Path | None, rounds: int = ROUNDS) -> None:
        self._ours: list[Figures] = []
        self._release: list[Figures] = []
        for _ in range(max(rounds, 1)):
            self._ours.append(measure(ROOT))
            if release:
                self._release.append(measure(release))

    def median(self, name: str) -> float:
        return _median(self._ours, name)

    def ratio(self, name: str) -> float:
        """The median of the rounds' ratios, ours over the release's."""
        return statistics.median(ours[name] / its[name] for ours, its in zip(self._ours, self._release, strict=True))

    def report(self, name: str, unit: str, *, most: float | None = None, most_ratio: float | None = None) -> bool:
        """Print one figure, and return whether it meets its targets."""
        line, met = f"{name:28}{self.median(name):8.2f} {unit:4}", most is None or self.median(name) <= most
        if self._release:
            line += f"release {_median(self._release, name):8.2f}{self.ratio(name):8.2f}x"
            met &= most_ratio is None or self.ratio(name) <= most_ratio
        targets = [f"{most:g} {unit}"] if most else []
        targets += [f"{most_ratio:g}x"] if most_ratio and self._release else []
        print(line, f"  target {' and '.join(targets)}{'' if met else ', MISSED'}" if targets else "", flush=True)
        return met


def _median(rounds: Sequence[Mapping[str, float]], name: str) -> float:
    return statistics.median(figures[name] for figures in rounds)
