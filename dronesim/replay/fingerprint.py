"""Names everything, besides the inputs, that the last bit of a flight depends on."""

import hashlib
import platform
from functools import cache
from pathlib import Path

import numba
import numpy as np
from llvmlite import binding

from dronesim.storage.folders import shipped_folder

_SOURCES = (
    "maths.py",
    "flight/**/*.py",
    "physics/*.py",
    "physics/fleet/motion.py",
    "physics/fleet/tumbling.py",
    "course/*.py",
    "game/flight.py",
    "pilot/legs.py",
    "rules/*.py",
)


@cache
def fingerprint(map_id: str) -> str:
    package, digest = Path(__file__).resolve().parent.parent, hashlib.sha256()
    sources = [path for pattern in _SOURCES for path in sorted(package.glob(pattern))]
    for path in (*sources, *shipped_folder("tracks").glob(f"maps/{map_id}.json")):
        digest.update(path.read_bytes())
    digest.update(f"{platform.python_version()} {numba.__version__} {np.__version__}".encode())
    return f"{platform.system()} {platform.machine()} {binding.get_host_cpu_name()} {digest.hexdigest()[:12]}"
