import os
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronesim.storage.atomic import keep_aside, replacing, write_atomically
from dronesim.storage.errors import InputError
from dronesim.storage.folders import file_stem, find_file, shipped_folder, stem_name
from dronesim.storage.warning import InputWarning


def test_a_write_that_fails_leaves_the_old_file_and_no_draft(tmp_path):
    def write_half():
        with replacing(tmp_path / "f") as stream:
            stream.write(b"ne")
            raise OSError(28, "No space left on device")

    write_atomically(tmp_path / "f", b"old")
    with pytest.raises(InputError, match="f: cannot be written: No space"):
        write_half()
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"f": b"old"}


def test_a_link_is_followed_by_a_save_and_by_keeping_aside(tmp_path):
    (real := tmp_path / "synced" / "settings.toml").parent.mkdir()
    real.write_bytes(b"old")
    (link := tmp_path / "settings.toml").symlink_to(real)
    assert keep_aside(link).read_bytes() == b"old"
    write_atomically(link, b"new")
    assert (link.is_symlink(), real.read_bytes()) == (True, b"new")


def test_the_next_save_clears_what_a_killed_one_left_and_spares_one_in_progress(tmp_path):
    saving = "import sys, pathlib, dronesim.storage.atomic as a\nwith a.replacing(pathlib.Path('f')): input('half\\n')"
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", saving], cwd=tmp_path, stdin=pipe, stdout=pipe) as other:
        other.stdout.readline()
        write_atomically(tmp_path / "g", b"")
        assert len(list(tmp_path.glob(".*.tmp"))) == 1
        other.kill()
    (old := tmp_path / ".0123456789ab.tmp").touch()  # As the first release named them.
    os.utime(old, (0, 0))
    (tmp_path / ".someone-else.tmp").touch()
    write_atomically(tmp_path / "g", b"")
    assert sorted(path.name for path in tmp_path.iterdir()) == [".someone-else.tmp", "g"]


@pytest.mark.parametrize("target", ["", "file/below"])
def test_an_impossible_target_is_refused(tmp_path, target):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot be written"):
        write_atomically(tmp_path / target, b"x")


@given(st.text(st.characters(categories=["L", "N", "P", "S"]) | st.sampled_from("./\\%:"), min_size=1, max_size=15))
def test_a_name_is_a_safe_file_name_and_comes_back(name):
    stem = file_stem(name)
    assert not re.search(r'[<>:"/\\|?*.]', stem)
    assert stem_name(stem) == name


def test_windows_devices_are_avoided():
    assert [file_stem(name) for name in ("con", "LPT1", "console")] == ["%63on", "%4CPT1", "console"]


@pytest.mark.parametrize("name", ["", "  ", "a\nb", "x" * 61, "\U0001f681" * 20])
def test_impossible_names_are_refused(name):
    with pytest.raises(InputError, match="name"):
        file_stem(name)


def test_a_name_finds_shipped_then_saved_files_and_a_path_is_itself(home, tmp_path):
    write_atomically(home / "drones" / "Mine.toml", b"")
    assert find_file("drones", "RACER-5") == shipped_folder("drones") / "racer-5.toml"
    assert find_file("drones", "mine") == home / "drones" / "Mine.toml"
    assert find_file("drones", str(tmp_path / "x.toml")) == tmp_path / "x.toml"
    with pytest.raises(InputError, match="did you mean 'racer-5'"):
        find_file("drones", "racer5")


@pytest.mark.parametrize(("kind", "name"), [("tracks", "split-s"), ("drones", "racer-5")])
def test_a_saved_file_that_a_shipped_one_hides_is_named_in_a_warning(home, kind, name):
    write_atomically(home / kind / f"{name}.toml", b"")
    with pytest.warns(InputWarning, match=f"{name}.toml: is left out, .* shipped {kind}; rename it"):
        assert find_file(kind, name) == shipped_folder(kind) / f"{name}.toml"
