"""Tries every kind of save, the game and the commands on a disk that is really full, and in homes that refuse them.

    sudo .venv/bin/python -m tools.check_disk

For Linux, as root, since it mounts a small tmpfs. It needs a display, and exits with 1 if anything fails.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dronesim.storage.folders import cache_folder
from tools.saves import SAVES, attempt, contents
from tools.trials import FLY, ROOT, TOUR, Trials, bound_by_permissions, set_modes

ATTEMPTS = "import json; from tools.saves import *; print(json.dumps({kind: attempt(kind, 2) for kind in SAVES}))"
DASH = """format = 1
name = "Dash"
route = ["a", "b"]
objects = [{id = "a", kind = "gate", position = [6, 0, 1.5]}, {id = "b", kind = "gate", position = [14, 0, 1.5]}]
"""


@contextmanager
def full(disk: Path) -> Iterator[None]:
    with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
        for _ in range(10_000):
            filler.write(bytes(4096))
    yield
    (disk / "filler").unlink()


@contextmanager
def read_only(disk: Path) -> Iterator[None]:
    set_modes(disk, 0o555)
    yield
    set_modes(disk, 0o755)


@contextmanager
def locked(disk: Path) -> Iterator[None]:
    """As after one start under sudo with a strict umask."""
    (disk / "home").chmod(0)
    yield
    (disk / "home").chmod(0o755)


def try_everything(trials: Trials, name: str, disk: Path) -> None:
    def python(*words: object) -> subprocess.CompletedProcess[str]:
        places = {"PYTHONPATH": ROOT, "NUMBA_CACHE_DIR": trials.folder / "cache"}
        return trials.run(*bound_by_permissions(), sys.executable, *words, **places)

    if trials.ran(f"{name}: no save ends in a traceback", done := python("-c", ATTEMPTS)):
        for kind, told in json.loads(done.stdout).items():
            trials.judge(f"{name}: {kind}", told, "".join(told[:1]).replace(str(disk), ""))
    if trials.ran(f"{name}: every menu opens and a track is flown", done := python(TOUR)):
        told = json.loads(done.stdout.splitlines()[-1])["told"]
        trials.judge(f"{name}: the pilot is told", any("Not recording" in text for text in told))
    trials.ran(f"{name}: `dronesim fly`", python("-m", "dronesim", *FLY))
    race = ("-m", "dronesim", "run", "dash.toml", "--laps", 1)
    trials.ran(f"{name}: an AI pilot races without its cache", python(*race, "--skill", "rookie"))
    for option in ("--telemetry", "--record"):
        done = python(*race, option, disk / "home" / "out")
        trials.judge(f"{name}: `run {option}` says why", done.returncode == 2 and "cannot be" in done.stderr)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        trials, disk = Trials(Path(folder)), Path(folder) / "disk"
        disk.mkdir()
        (trials.folder / "dash.toml").write_text(DASH, "utf-8")
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk], check=True)
        try:
            os.environ["DRONESIM_HOME"] = str(disk / "home")
            trials.judge("with room, every save is silent", not any([attempt(kind, 1) for kind in SAVES]))  # noqa: C419
            # The kernels are spared, to save compiling them for each process. The AI's plans are not.
            shutil.copytree(cache_folder() / "kernels", trials.folder / "cache" / "kernels")
            (disk / "home" / "lines").mkdir()
            (trials.folder / "cache" / "lines").symlink_to(disk / "home" / "lines")
            saved = contents()
            for hardship in (full, read_only, locked):
                with hardship(disk):
                    try_everything(trials, name := hardship.__name__.replace("_", "-"), disk)
                changed = {path for path, _ in saved.items() ^ contents().items()}
                trials.judge(f"{name}: the {len(saved)} files are as they were", not changed, changed or "")
        finally:
            subprocess.run(["umount", disk], check=True)
    sys.exit(trials.failed)


if __name__ == "__main__":
    main()
