"""Runs another simulator in an environment of its own, since each pins versions that ours cannot share."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from dronesim.flight.block import TICK


@dataclass(frozen=True)
class Comparison:
    """Our speed over a peer's. A peer with a longer tick needs fewer steps for the same flight."""

    per_step: float
    peer_hz: float

    @property
    def per_simulated_second(self) -> float:
        return self.per_step * self.peer_hz * TICK

    def __str__(self) -> str:
        ratios = f"{self.per_step:.1f}x per step, {self.per_simulated_second:.1f}x per simulated second"
        return f"{ratios} ({1 / TICK:,.0f} Hz against {self.peer_hz:,.0f} Hz)"


def run_peer(script: Path, *requirements: str, arguments: tuple[str, ...] = ()) -> dict[str, float]:
    """Run a script that prints JSON on its last line, with uv supplying the requirements."""
    uv = shutil.which("uv") or sys.exit("This benchmark needs uv, to give the peer its own environment.")
    needs = [word for requirement in requirements for word in ("--with", requirement)]
    command = [uv, "run", "--quiet", "--no-project", "--isolated", "--python", "3.11", *needs, str(script), *arguments]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
    last = next(line for line in reversed(result.stdout.splitlines()) if line.startswith("{"))
    return {name: float(value) for name, value in json.loads(last).items()}
