"""The kernel cache, on a copy of the package with a tiny kernel added."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import dronesim

HELPER = "from dronesim.flight.jit import stage\n\n@stage\ndef gain():\n    return {}\n"
MIDDLE = "from dronesim.flight.helper import gain\n"
KERNEL = """
from dronesim.flight.jit import kernel
from dronesim.flight.middle import gain

@kernel
def scaled(x):
    return gain() * x
"""
PROGRAM = "from dronesim.flight.tiny import scaled; print(scaled(10), sum(scaled.stats.cache_hits.values()))"


@pytest.fixture
def package(tmp_path):
    folder = tmp_path / "dronesim"
    source = Path(dronesim.__file__).parent
    shutil.copytree(source / "storage", folder / "storage")
    (folder / "flight").mkdir()
    shutil.copy(source / "flight" / "jit.py", folder / "flight")
    files = {"__init__": "", "flight/helper": HELPER.format(2), "flight/middle": MIDDLE, "flight/tiny": KERNEL}
    for name, text in files.items():
        (folder / f"{name}.py").write_text(text)
    return folder


def start(package, cache):
    """The kernel's answer, and whether it came from the cache."""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM],
        cwd=package.parent,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    answer, hits = map(int, done.stdout.split())
    return answer, bool(hits)


def test_a_warm_cache_is_used_until_a_helper_in_another_module_changes(package, tmp_path):
    assert start(package, tmp_path / "cache") == (20, False)
    assert start(package, tmp_path / "cache") == (20, True)
    (package / "flight" / "helper.py").write_text(HELPER.format(3))
    assert start(package, tmp_path / "cache") == (30, False)


def test_damaged_files_are_compiled_again_and_replaced(package, tmp_path):
    cache = tmp_path / "cache"
    start(package, cache)
    for pattern, damage in (("*.nbi", lambda _: b""), ("*.nbc", lambda content: content[: len(content) // 2])):
        (path,) = cache.rglob(pattern)
        path.write_bytes(damage(path.read_bytes()))
        assert start(package, cache) == (20, False)
    assert start(package, cache) == (20, True)


def test_code_that_is_damaged_within_a_sound_file_is_never_run(package, tmp_path):
    cache = tmp_path / "cache"
    (package / "flight" / "helper.py").write_text(HELPER.format(0x12345678))
    start(package, cache)
    (path,) = cache.rglob("*.nbc")
    sound = path.read_bytes()
    path.write_bytes(sound.replace(b"\x78\x56\x34\x12", b"\x01\x00\x00\x00").replace(b"scaled", b"scalar", 1))
    assert start(package, cache) == (10 * 0x12345678, False)


def test_a_new_index_beside_old_code_does_not_bring_the_old_behaviour_back(package, tmp_path):
    """As when the disk fills between the two writes."""
    cache = tmp_path / "cache"
    start(package, cache)
    (path,) = cache.rglob("*.nbc")
    old = path.read_bytes()
    (package / "flight" / "helper.py").write_text(HELPER.format(3))
    start(package, cache)
    path.write_bytes(old)
    assert start(package, cache) == (30, False)


def test_it_starts_where_nothing_can_be_written(package, tmp_path):
    (tmp_path / "file").touch()  # Permissions would not stop an administrator; a file in the way stops anyone.
    assert start(package, tmp_path / "file" / "cache") == (20, False)
