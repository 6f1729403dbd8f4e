import shutil

import pytest

from dronesim.regress import recording
from dronesim.regress.manoeuvres import FixedManoeuvre
from dronesim.storage.folders import shipped_folder


@pytest.fixture
def project(tmp_path, monkeypatch):
    """A working folder with a drone's file and a stick file. For speed, the standard manoeuvres are one short step."""
    step = FixedManoeuvre("roll-step", ((0, 0.5, 0, 0, 0.3), (0.2, 0, 0, 0, 0.3)), position=(0, 0, 50), sample_ms=20)
    monkeypatch.setattr(recording, "standard_manoeuvres", lambda drone: [step])
    folder = tmp_path / "project"
    folder.mkdir()
    shutil.copy(shipped_folder("drones") / "neurobem.toml", folder / "quad.toml")
    (folder / "hop.csv").write_text("t,roll,pitch,yaw,throttle\n0,0,0,0,0.6\n0.2,0,0.2,0,0.5\n0.4,0,0,0,0\n")
    monkeypatch.chdir(folder)
    return folder
