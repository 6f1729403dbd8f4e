import json
import sys

import av
import numpy as np
import pytest
from typer.testing import CliRunner

from dronesim.cli.main import app
from dronesim.replay import library
from dronesim.replay.chunks import ChunkKind
from dronesim.replay.reader import read_replay
from dronesim.storage.errors import InputError
from tests.opengl import need_opengl
from tests.replay.runs import forged, in_json, record_hop


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def test_a_run_is_recorded_verified_and_exported(tmp_path):
    replay, live, exported = tmp_path / "lap.dsreplay", tmp_path / "live.csv", tmp_path / "exported.csv"
    flown = json.loads(run("run", "--laps", 1, "--record", replay, "--telemetry", live, "--json").stdout)
    checked = run("replay", "verify", replay, "--json")
    assert (checked.exit_code, json.loads(checked.stdout)["valid"]) == (0, True)
    assert json.loads(checked.stdout)["laps"] == flown["laps"] != []

    run("replay", "export", replay, "--out", exported)
    assert exported.read_text().splitlines()[0] == live.read_text().splitlines()[0]
    wanted, got = (np.loadtxt(path, delimiter=",", skiprows=1) for path in (live, exported))
    assert got[:, :14] == pytest.approx(wanted[:, :14], abs=6e-4)


def test_a_replay_that_does_not_hold_exits_with_one(tmp_path):
    path = record_hop(tmp_path / "hop.dsreplay")
    path.write_bytes(forged(path.read_bytes(), ChunkKind.ENTRANT, in_json(lambda entrant: entrant | {"armed": False})))
    result = run("replay", "verify", path)
    assert result.exit_code == 1
    assert "Not valid: the inputs leave the recorded line at 0.00 s" in result.stdout


def test_the_list_searches_and_shows_what_is_damaged():
    record_hop(library.new_path(), name="[bold]../x")
    library.new_path().write_bytes(b"nonsense")
    assert "is not a dronesim replay" in run("replay", "list").stdout
    assert [one["name"] for one in json.loads(run("replay", "list", "OVAL", "--json").stdout)] == ["[bold]../x"]
    assert run("replay", "verify", "[bold]../x").exit_code == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["x.avi"], "ends in .csv or .mp4"),
        (["x.csv", "--pilot", "Bob"], "'Bob' is not in this replay"),
        (["x.csv", "--start", "9"], "--start: 9 is not between"),
        (["x.mp4", "--size", "641x360"], "even numbers"),
        (["x.mp4", "--camera", "chace"], "did you mean 'chase'"),
        (["x.mp4"], "needs the video extra"),
    ],
)
def test_a_bad_export_says_why_and_writes_nothing(tmp_path, monkeypatch, words, cause):
    path = record_hop(tmp_path / "hop.dsreplay")
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(InputError, match=cause):
        run("replay", "export", path, tmp_path / words[0], *words[1:])
    assert list(tmp_path.iterdir()) == [path]


def test_a_film_is_upright_and_moves(cli, tmp_path):
    need_opengl()
    path, film = record_hop(tmp_path / "hop.dsreplay", 1000), tmp_path / "hop.mp4"
    result = cli("replay", "export", path, film, "--size=160x90", "--fps=6", "--quality=low", "--camera=chase")
    assert result.returncode == 0, result.stderr
    with av.open(film) as container:
        frames = [frame.to_ndarray(format="rgb24").astype(int) for frame in container.decode(video=0)]
    assert [frame.shape for frame in frames] == [(90, 160, 3)] * 6
    sky, grass = frames[-1][:8].mean(axis=(0, 1)), frames[-1][-8:].mean(axis=(0, 1))
    assert (sky.argmax(), grass.argmax()) == (2, 1)
    assert np.abs(frames[0] - frames[-1]).mean() > 3

    with av.open(film) as container:
        rate = container.streams.audio[0].rate
        sound = np.hstack([frame.to_ndarray() for frame in container.decode(audio=0)])
    assert sound.shape == (2, pytest.approx(rate, abs=2048))  # A second, to within the codec's blocks.
    last_frame = sound[0, 5 * rate // 6 + 1000 : rate - 1000]
    hertz = np.abs(np.fft.rfft(last_frame * np.hanning(len(last_frame)))).argmax() * rate / len(last_frame)
    turns = read_replay(path).traces[0].state_at(5 / 6).rotor_speeds.mean() / (2 * np.pi)
    assert hertz / (3 * turns) in (pytest.approx(1, rel=0.02), pytest.approx(2, rel=0.02))  # Of its three blades.
