"""What commands do to the user's files and terminal."""

import os
import shutil

import pytest

from dronesim.cli.main import app
from dronesim.storage.errors import InputError
from dronesim.storage.folders import shipped_folder

STEERING = "\\u001b[2J\\u001b]0;title\\u0007\\u009b31m\\u202e"  # As TOML spells them.


@pytest.fixture
def files(tmp_path, samples, home, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, source in {
        "t.toml": shipped_folder("tracks") / "split-s.toml",
        "other.toml": shipped_folder("tracks") / "split-s.toml",
        "track.txt": shipped_folder("tracks") / "split-s.toml",
        "drone.txt": shipped_folder("drones") / "racer-5.toml",
        "gates.csv": samples / "gates.csv",
        "replay.csv": samples / "replay-1.dsreplay",
    }.items():
        shutil.copy(source, name)
    shutil.copytree(samples / "df2ff7a" / "home", home)
    (tmp_path / "sticks.csv").write_text("t,throttle,roll,pitch,yaw\n0,0,0,0,0\n1,0,0,0,0\n")
    (tmp_path / "link.csv").symlink_to("track.txt")
    os.link("track.txt", "twin.png")
    return lambda: {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "run t.toml --telemetry t.toml",
        "run t.toml --record t.toml",
        "run t.toml --record other.toml",
        "run ./track.txt --telemetry link.csv",
        "run ./track.txt --telemetry home/../track.txt",
        "run split-s --drone ./drone.txt --telemetry drone.txt",
        "run split-s --sticks sticks.csv --record sticks.csv",
        "run split-s --telemetry new.csv --record new.csv",
        "run split-s --telemetry home/progress.sqlite",
        "fly ./track.txt --screenshot twin.png",
        "fly split-s --telemetry home/settings.toml",
        "fly split-s --telemetry new.png --screenshot new.png",
        "tracks import gates.csv --out gates.csv",
        "tracks render ./track.txt --out twin.png",
        "replay export replay.csv --out replay.csv",
        "tune ./drone.txt --out drone.txt",
        "tune racer-5 --out new.png --report new.png",
        "sweep ./track.txt --csv link.csv",
        "serve --log-file t.toml",
        "join 127.0.0.1 --record t.toml",
    ],
)
def test_no_command_writes_over_an_input_another_output_or_saved_work(files, command):
    before = files()
    with pytest.raises(InputError, match="a name of its own"):
        app(command.split(), standalone_mode=False)
    assert files() == before


@pytest.mark.parametrize(
    "command",
    ["run t.toml --laps 1", "tracks check t.toml", "tracks list", "run t.toml --drone d.toml", "run bad.toml"],
)
def test_names_never_steer_the_terminal(cli, tmp_path, home, command):
    track = (shipped_folder("tracks") / "split-s.toml").read_text().replace('name = "', f'name = "[red]x{STEERING}', 1)
    (home / "tracks").mkdir(parents=True)
    for path in (tmp_path / "t.toml", home / "tracks" / "t.toml"):
        path.write_text(track)
    (tmp_path / "bad.toml").write_text(f'"[red]x{STEERING}" = 1\n{track}')
    (tmp_path / "d.toml").write_text(f'format = 1\n"[red]x{STEERING}" = 1')
    result = cli(*command.split())
    shown = result.stdout + result.stderr
    assert "[red]x" in shown
    assert shown.replace("\n", "").isprintable()


def test_a_warning_about_a_file_is_one_plain_line_beside_the_json(cli, home):
    (home / "tracks").mkdir(parents=True)
    (home / "tracks" / "split-s.toml").touch()
    result = cli("tracks", "check", "split-s", "--json")
    assert (result.returncode, result.stdout[0]) == (0, "{")
    cause = "is left out, since it has the name of one of the shipped tracks; rename it"
    assert result.stderr == f"dronesim: warning: {home / 'tracks' / 'split-s.toml'}: {cause}\n"
