import json

import pytest

from dronesim.flight.betaflight import parse
from dronesim.flight.tune import AxisRates, Rates
from dronesim.profile.settings import SettingsStore
from dronesim.profile.tunes import load_tune
from tests.flight.test_betaflight_writer import assert_taken_whole
from tests.flight.test_presets import PASTED

DIFF = """# version
# Betaflight / STM32F405 (S405) 4.2.9 Apr 27 2021 / 19:33:01 (e097f4ab7) MSP API: 1.43
set osd_vbat_pos = 2072
set p_roll = 67
rateprofile 1
set pitch_rc_rate = 120
set yaw_expo = 20
Thanks for looking!
"""


def test_json_gives_the_files_integers_and_compiles_nothing(cli, tmp_path, home):
    (tmp_path / "quad.txt").write_text(DIFF, encoding="utf-16", newline="\r\n")
    done = cli("betaflight", "quad.txt", "--json", env={"NUMBA_CACHE_DIR": str(tmp_path / "cache")})
    report = json.loads(done.stdout)
    assert (done.returncode, report["version"], report["ignored"]) == (0, "4.2.9", ["osd_vbat_pos"])
    assert report["rates"] == {
        "type": "BETAFLIGHT",
        "roll": {"rc_rate": 100, "srate": 70, "expo": 0, "max_deg_s": 666.667},
        "pitch": {"rc_rate": 120, "srate": 70, "expo": 0, "max_deg_s": 800},
        "yaw": {"rc_rate": 100, "srate": 70, "expo": 20, "max_deg_s": 666.667},
    }
    assert not home.exists()
    assert not (tmp_path / "cache").exists()


def test_save_makes_the_rates_the_pilots_own(cli, tmp_path):
    (tmp_path / "quad.txt").write_text(DIFF)
    done = cli("betaflight", "quad.txt", "--save", "My [b]quad")
    assert done.returncode == 0
    assert "pitch 120 70 0 800" in " ".join(done.stdout.split())
    assert "Ignored: osd_vbat_pos" in done.stdout
    assert "skipped line 8" in done.stderr
    assert (SettingsStore().current.rates.pitch.rc_rate, load_tune("My [b]quad").roll.p) == (120, 67)
    assert SettingsStore().current.chosen.release == (4, 2)


def test_export_prints_commands_and_nothing_else(cli, tmp_path):
    (tmp_path / "quad.txt").write_text(DIFF)
    done = cli("betaflight", "quad.txt", "--export", "2025.12.1", "--save", "mine")
    assert_taken_whole(done.stdout, "2025.12", gains=False)
    assert (done.returncode, parse(done.stdout).tune.rates) == (0, load_tune("mine").rates)
    assert "skipped line 8" in done.stderr
    report = json.loads(cli("betaflight", "quad.txt", "--export", "4.0", "--gains", "--json").stdout)
    assert_taken_whole(report["commands"], report["release"], gains=True)
    assert (report["version"], parse(report["commands"]).tune.roll.p) == ("4.2.9", 67)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--export", "4.1"], "quad.txt: Betaflight 4.1 has no ACTUAL rates, which came with 4.2. Add --nearest"),
        (["--export", "4.7"], "--export: '4.7' is not a known Betaflight release"),
        (["--gains"], "--gains: needs --export"),
    ],
)
def test_a_refused_export_prints_no_commands_and_saves_nothing(cli, tmp_path, home, options, cause):
    (tmp_path / "quad.txt").write_text(DIFF + "set rates_type = ACTUAL")
    done = cli("betaflight", "quad.txt", "--save", "mine", *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(f"dronesim: {cause}")
    assert not home.exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is not a text file"),
        (DIFF.replace("= 67", "= lots").encode(), "line 4: p_roll"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_nothing_is_saved(cli, tmp_path, home, content, cause):
    (tmp_path / "quad.txt").write_bytes(content)
    done = cli("betaflight", "quad.txt", "--json", "--save", "mine")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(f"dronesim: quad.txt: {cause}")
    assert not home.exists()


def test_a_preset_lists_its_options_and_takes_the_pilots(cli):
    done = cli(
        "betaflight", str(PASTED / "preset.txt"), "--option", "very smooth", "--without", "less d", "--release", "4.4"
    )
    assert done.stdout.startswith('Club tune for a 5", read as Betaflight 4.4')
    assert all(
        line in done.stdout for line in ("[ ] Some vibration", "[x] Very smooth", "[ ] Less D", "D-term filters 1.40")
    )


def test_saving_a_part_leaves_the_rest_of_the_pilots_rates_and_their_release(cli):
    store = SettingsStore()
    store.change(rates=Rates(roll=AxisRates(12, 80), thr_expo=30))
    store.edit("chosen", release=(4, 2))
    assert "Your rates are unchanged" in cli("betaflight", str(PASTED / "preset.txt"), "--save", "club").stdout
    assert (SettingsStore().current, load_tune("club").roll.p) == (store.current, 54)
    assert "4.5 is assumed" in cli("betaflight", str(PASTED / "rates-only.txt"), "--save", "kiss").stderr
    now = SettingsStore().current
    assert (now.rates.type, now.rates.roll.rc_rate, now.rates.thr_expo, now.chosen.release) == ("KISS", 145, 30, (4, 2))


def test_an_export_never_writes_defaults_for_what_the_file_does_not_set(cli, tmp_path):
    (tmp_path / "cap.txt").write_text("set throttle_limit_type = SCALE\nset throttle_limit_percent = 75")
    assert "cap.txt: has no rates" in cli("betaflight", "cap.txt", "--export", "4.5").stderr
    assert "has no gains" in cli("betaflight", str(PASTED / "old-diff.txt"), "--export", "4.5", "--gains").stderr
    written = cli("betaflight", str(PASTED / "preset.txt"), "--export", "4.5", "--gains").stdout
    assert ("set p_roll = 54" in written, "rate" in written) == (True, False)
