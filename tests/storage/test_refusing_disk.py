"""Every kind of save, on a disk that will not take it. `tools/check_disk.py` fills a real one."""

import os
from contextlib import contextmanager
from pathlib import Path

import pytest

from dronesim.storage import atomic
from dronesim.storage.errors import InputError
from dronesim.storage.folders import file_stem, stem_name
from tools.saves import SAVES, attempt, contents


@contextmanager
def no_room():
    """The system refuses every byte past a file's tenth, SQLite's too."""
    resource = pytest.importorskip("resource", reason="Windows has no limit on a file's size")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("kind", SAVES)
def test_a_full_disk_gives_a_message_and_changes_nothing_until_there_is_room(kind, capsys):
    assert attempt(kind, 1) == []
    saved = contents()
    assert saved
    with no_room():
        told = attempt(kind, 2)
    assert told
    assert contents() == saved
    assert attempt(kind, 2) == []
    assert contents() != saved


@pytest.mark.parametrize("kind", SAVES)
def test_a_home_that_cannot_be_made_gives_a_message(kind, home):
    home.touch()  # Permissions would not stop an administrator; a file in the way stops anyone.
    assert any("cannot be" in text for text in attempt(kind, 1))


@pytest.mark.parametrize(("refusals", "content"), [(3, b"new"), (100, b"old")])
def test_a_file_that_windows_has_in_use_is_waited_for_but_not_for_ever(tmp_path, monkeypatch, refusals, content):
    def replace(source, target):
        if next(left, None) is None:
            return os.replace(source, target)  # noqa: PTH105
        error = PermissionError(13, "The file is being used by another process")
        error.winerror = 32
        raise error

    left, path, told = iter(range(refusals)), tmp_path / "a", False
    path.write_bytes(b"old")
    monkeypatch.setattr(Path, "replace", replace)
    try:
        atomic.write_atomically(path, b"new")
    except InputError:
        told = True
    assert (path.read_bytes(), told, list(tmp_path.iterdir())) == (content, content == b"old", [path])


@pytest.mark.parametrize("name", ["CON", "nul", "Com1", "COM¹", "lpt³"])
def test_no_name_becomes_one_of_windows_devices(name):
    assert file_stem(name).startswith("%")
    assert stem_name(file_stem(name)) == name
