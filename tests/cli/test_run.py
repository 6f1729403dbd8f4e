import json

import numpy as np
import pytest
from pytest import approx

from dronesim import Simulation, Sticks, load_drone, load_track


def test_the_autopilot_finishes_split_s(cli):
    result = cli("run", "split-s", "--laps", 3, "--json")
    assert (result.returncode, result.stderr) == (0, "")
    report = json.loads(result.stdout)
    assert (report["finished"], report["crashes"], len(report["laps"])) == (True, 0, 3)
    assert all(6 < lap < 15 for lap in report["laps"])


def test_a_stick_file_flies_what_the_library_flies(cli, tmp_path):
    (tmp_path / "s.csv").write_text("t,roll,pitch,yaw,throttle\n0,0,0,0,0.4\n0.503,0.2,0.1,0,0.3\n1,1,1,1,1\n")
    result = cli("run", "--sticks", "s.csv", "--telemetry", "out/t.csv")
    assert result.returncode == 0
    assert "Not finished" in result.stdout
    simulation = Simulation(load_drone("racer-5"), load_track("split-s"))
    simulation.step(Sticks(throttle=0.4), 503)
    simulation.step(Sticks(0.2, 0.1, 0, 0.3), 497)
    state, path = simulation.state, tmp_path / "out" / "t.csv"
    assert path.read_text().startswith("t,x,y,z,vx,vy,vz,qx,qy,qz,qw,wx,wy,wz,")
    rows = np.loadtxt(path, delimiter=",", skiprows=1)
    assert rows[:, 0] == approx(np.arange(101) / 100)
    assert rows[-1, 1:14] == approx([*state.position, *state.velocity, *state.attitude, *state.body_rates], abs=1e-5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["splits"], "did you mean 'split-s'"),
        (["--drone", "gone.toml"], "gone.toml: cannot be read"),
        (["--mode", "sport"], "not a flight mode"),
        (["--laps", "0"], "--laps"),
        (["--telemetry", "."], "cannot be written"),
    ],
)
def test_bad_input_exits_2_with_its_cause(cli, arguments, message):
    result = cli("run", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert "Traceback" not in result.stderr
