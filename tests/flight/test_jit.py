"""The kernel cache, in real processes, on a copy of the package with tiny kernels added."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import grimp
import pytest

import dronesim
from dronesim.flight.kernel_cache import KEPT_VERSIONS, source_files

SOURCE = Path(dronesim.__file__).parent
GAIN = 0x12345678  # Easy to find in machine code.
KERNELS = """
from dronesim.flight import constants
from dronesim.flight.jit import kernel

@kernel
def gain():
    return constants.GAIN

@kernel
def scaled(x):
    return gain() * x
"""
PROGRAM = """
import errno, os, pathlib, shutil, sys
from dronesim.flight.tiny import scaled
{}
print(scaled(10), sum(scaled.dispatcher.stats.cache_hits.values()))
"""
# Permissions would not stop an administrator. An error from an audit hook stops the call for anyone, on any system.
READ_ONLY = """
def refuse(event, arguments):
    writing = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writing or event in ("os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.utime"):
        raise OSError(errno.EROFS, "Read-only file system")
sys.addaudithook(refuse)
"""
FULL_AFTER_THE_INDEX = """
def refuse(event, arguments):
    if event == "open" and arguments[2] & os.O_WRONLY and ".nbc" in str(arguments[0]):
        raise OSError(errno.ENOSPC, "No space left on device")
sys.addaudithook(refuse)
"""
COMPILED, CACHED = (10 * GAIN, False), (10 * GAIN, True)
DAMAGES = {
    "truncated index": ("*.nbi", lambda content: content[: len(content) // 2]),
    "garbled index": ("*.nbi", lambda content: content[::-1]),
    "truncated code": ("*.nbc", lambda content: content[: len(content) // 2]),
    "garbled code that still loads": ("*.nbc", lambda content: content.replace(b"\x78\x56\x34\x12", b"\x01\0\0\0")),
    "empty seal": ("seal", lambda content: b""),
}


class Install:
    """A copy of the package, and its cache."""

    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def start(self, first="", **environment):
        """The kernel's answer, and whether it came from the cache."""
        environment = os.environ | {"NUMBA_CACHE_DIR": str(self.cache), "PYTHONDONTWRITEBYTECODE": "1"} | environment
        command = [sys.executable, "-c", PROGRAM.format(first)]
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False)
        assert (done.returncode, done.stderr) == (0, "")
        answer, hits = map(int, done.stdout.split())
        return answer, bool(hits)

    def damage(self, name):
        pattern, change = DAMAGES[name]
        (path,) = self.cache.rglob(pattern)
        sound = path.read_bytes()
        assert change(sound) != sound
        path.write_bytes(change(sound))


@pytest.fixture(scope="module")
def started_once(tmp_path_factory):
    install = Install(tmp_path_factory.mktemp("install"))
    shutil.copytree(SOURCE / "storage", install.folder / "dronesim" / "storage")
    files = {"__init__": "", "flight/constants": f"GAIN = {GAIN}", "flight/tiny": KERNELS, "client/screen": ""}
    files |= {f"flight/{name}": (SOURCE / "flight" / f"{name}.py").read_text() for name in ("jit", "kernel_cache")}
    for name, text in files.items():
        install.write(f"dronesim/{name}.py", text)
    assert install.start() == COMPILED
    return install.folder


@pytest.fixture
def install(started_once, tmp_path):
    """One with a warm cache."""
    return Install(shutil.copytree(started_once, tmp_path / "install"))


def test_the_hash_covers_every_module_that_a_kernel_can_reach_and_no_screen():
    graph = grimp.build_graph("dronesim", cache_dir=None)
    having = {
        module
        for module in graph.find_modules_that_directly_import("dronesim.flight.jit")
        if any("kernel" in line["line_contents"] for line in imports_of_jit(graph, module))
    }
    reached = having.union(*map(graph.find_upstream_modules, having)) - {"dronesim"}
    hashed = {".".join(path.relative_to(SOURCE.parent).with_suffix("").parts) for path in source_files()}
    assert {"dronesim.physics.lane", "dronesim.flight.kernels.pid", "dronesim.maths"} <= reached
    # A kernel's own file is watched in any case, which is enough for one that imports only what is hashed.
    assert reached - {module.removesuffix(".__init__") for module in hashed} == {"dronesim.client.sound.mixing"}
    assert not any(module.startswith("dronesim.client") for module in hashed)


def imports_of_jit(graph, module):
    return graph.get_import_details(importer=module, imported="dronesim.flight.jit")


def test_a_warm_cache_outlasts_a_changed_screen_but_not_a_changed_constant(install):
    install.write("dronesim/client/screen.py", "TITLE = 'Race'")
    assert install.start() == CACHED
    install.write("dronesim/flight/constants.py", "GAIN = 3")
    assert install.start() == (30, False)


def test_code_from_sources_edited_under_a_running_program_is_not_kept(install):
    shutil.rmtree(install.cache)
    edit = """
import importlib, dronesim.flight.constants as constants
pathlib.Path(constants.__file__).write_text("GAIN = 3")
importlib.reload(constants)
"""
    assert install.start(edit) == (30, False)
    install.write("dronesim/flight/constants.py", f"GAIN = {GAIN}")
    assert install.start() == COMPILED


@pytest.mark.parametrize("damage", DAMAGES)
def test_damaged_files_are_compiled_again_and_replaced(install, damage):
    install.damage(damage)
    assert install.start() == COMPILED
    assert install.start() == CACHED


def test_old_code_in_a_new_folder_does_not_bring_the_old_behaviour_back(install):
    (old,) = install.cache.glob("kernels/*")
    install.write("dronesim/flight/constants.py", "GAIN = 3")
    install.start()
    (new,) = set(install.cache.glob("kernels/*")) - {old}
    shutil.copytree(old, new, dirs_exist_ok=True)
    assert install.start() == (30, False)


def test_a_read_only_cache_is_used_unless_it_is_damaged_or_stale(install):
    assert install.start(READ_ONLY) == CACHED
    install.damage("garbled code that still loads")
    assert install.start(READ_ONLY) == COMPILED
    install.write("dronesim/flight/constants.py", "GAIN = 3")
    assert install.start(READ_ONLY) == (30, False)


def test_a_read_only_cache_need_not_hold_every_signature(install):
    assert install.start(READ_ONLY + f"assert scaled(0.5) == {GAIN / 2}; assert scaled(True) == {GAIN}")[0] == 10 * GAIN


def test_it_starts_where_the_cache_cannot_be_made_and_leaves_nothing_in_the_install(install):
    install.write("file", "")
    assert install.start(NUMBA_CACHE_DIR=str(install.folder / "file" / "cache")) == COMPILED
    assert list((install.folder / "dronesim").rglob("*.nb?")) == []


def test_a_disk_that_fills_between_the_index_and_the_code_stops_nothing(install):
    shutil.rmtree(install.cache)
    assert install.start(FULL_AFTER_THE_INDEX) == COMPILED
    assert install.start() == COMPILED
    assert install.start() == CACHED


def test_the_cache_may_be_deleted_under_a_running_program(install):
    assert install.start("scaled(10); shutil.rmtree('cache'); assert scaled(0.0) == 0") == CACHED
    assert not install.cache.exists()


def test_only_our_least_recently_used_folders_are_removed(install):
    (used,) = install.cache.glob("kernels/*")
    old = [install.cache / "kernels" / f"{age:016x}" for age in range(KEPT_VERSIONS + 2)]
    foreign = install.cache / "kernels" / "notes"
    for age, folder in enumerate([*old, foreign, used]):
        folder.mkdir(exist_ok=True)
        os.utime(folder, (10**9 - 100 * age,) * 2)
    assert install.start() == CACHED
    install.write("dronesim/flight/constants.py", "GAIN = 3")
    install.start()
    left = set(install.cache.glob("kernels/*"))
    assert len(left - {foreign}) == KEPT_VERSIONS
    assert {foreign, used, *old[: KEPT_VERSIONS - 2]} < left


def test_a_host_program_keeps_its_own_cache(install):
    install.write("host.py", "import numba\n\n@numba.njit(cache=True)\ndef own():\n    return 1\n")
    host = (
        "scaled(10); import host, numba; host.own(); assert numba.config.CACHE_LOCATOR_CLASSES == 'InTreeCacheLocator'"
    )
    assert install.start(host, NUMBA_CACHE_LOCATOR_CLASSES="InTreeCacheLocator") == CACHED
    assert [path.parent for path in install.folder.rglob("host.own*.nbi")] == [install.folder / "__pycache__"]
