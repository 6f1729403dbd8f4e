"""Runs another simulator in an environment of its own, since each pins versions that ours cannot share."""

import json
import shutil
import subprocess
import sys
from pathlib import Path


def run_peer(script: Path, *requirements: str, arguments: tuple[str, ...] = ()) -> dict[str, float]:
    """Run a script that prints JSON on its last line, with uv supplying the requirements."""
    uv = shutil.which("uv") or sys.exit("This benchmark needs uv, to give the peer its own environment.")
    needs = [word for requirement in requirements for word in ("--with", requirement)]
    command = [uv, "run", "--quiet", "--no-project", "--isolated", "--python", "3.11", *needs, str(script), *arguments]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True)
    return json.loads(next(line for line in reversed(result.stdout.splitlines()) if line.startswith("{")))
