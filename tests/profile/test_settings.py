import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dronesim.flight.sticks import Mode
from dronesim.flight.tune import AxisRates, Gains, Rates, RatesType, Tune
from dronesim.profile import settings as s
from dronesim.profile.settings import Settings, SettingsStore

MINE = Settings(
    s.Chosen("split-s", "racer-5", Mode.ANGLE),
    s.Flying(45, prop_damage=True),
    s.Keys(70),
    s.Display(135, s.Units.IMPERIAL),
    s.VideoSettings(s.Detail.HIGH, full_screen=True, vsync=False, frame_cap=144),
    s.Sound(35),
    Rates(RatesType.KISS, AxisRates(120, 75, 10), thr_hover=30),
    {"racer-5": s.Setup(37.5, Tune(roll=Gains(50, 81, 31, 121, 41)))},
)


@pytest.fixture
def path(home):
    home.mkdir()
    return home / "settings.toml"


@pytest.fixture
def sample(samples):
    return (samples / "settings-1.toml").read_text(encoding="utf-8")


def stored():
    return SettingsStore(pytest.fail).current


def test_the_first_format_still_opens(path, sample):
    path.write_text(sample, encoding="utf-8")
    assert stored() == MINE


def test_every_section_survives_a_restart():
    SettingsStore(pytest.fail).change(**{name: getattr(MINE, name) for name in Settings.__struct_fields__})
    assert stored() == MINE


@given(st.text(min_size=1, max_size=20), st.integers(-30, 90))
def test_any_drone_id_is_kept_as_it_is(name, tilt):
    store = SettingsStore(pytest.fail)
    store.edit_drone(name, camera_tilt=float(tilt))
    assert stored().setup(name).camera_tilt == tilt
    store.edit_drone(name, camera_tilt=None)
    assert stored().drones == {}


SAVINGS = {
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
    "ANSI with a title": lambda text: f"# Réglages\n\n{text}".encode("cp1252"),
    "indented": lambda text: text.replace("\n", "  \n\n\t").encode(),
    "capital keys": lambda text: re.sub(r"(?m)^\[?\w+", lambda found: found[0].upper(), text).encode(),
    "capital words": lambda text: text.replace("imperial", "Imperial").replace("KISS", "kiss").encode(),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_file_as_editors_save_it_reads_like_the_clean_one(path, sample, saving):
    path.write_bytes(SAVINGS[saving](sample))
    assert stored() == MINE


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "empty"), ("format = 1\n[vid", "TOML"), ("format = 1\n[sound]\nvolume = 900", "sound, volume")],
)
def test_a_damaged_file_is_kept_aside_with_a_message(path, content, cause):
    path.write_text(content)
    warnings = []
    store = SettingsStore(warnings.append)
    store.edit("sound", volume=1)
    (warning,) = warnings
    assert cause in warning
    assert "settings.toml.damaged-1" in warning
    assert path.with_name("settings.toml.damaged-1").read_text() == content
    assert stored() == Settings(sound=s.Sound(1))


def test_a_file_from_a_later_release_is_left_untouched(path):
    path.write_text("format = 2\n[future]")
    warnings = []
    store = SettingsStore(warnings.append)
    store.edit("sound", volume=1)
    assert (store.current.sound.volume, path.read_text()) == (1, "format = 2\n[future]")
    assert list(path.parent.glob("settings*")) == [path]
    (warning,) = warnings
    assert "newer dronesim" in warning


def test_an_unwritable_home_gives_one_message_and_the_game_goes_on(home):
    home.write_text("a file, where the folder should be")
    warnings = []
    store = SettingsStore(warnings.append)
    store.edit("sound", volume=1)
    store.edit("sound", volume=2)
    assert store.current.sound.volume == 2
    (warning,) = warnings
    assert "cannot be written" in warning


def test_a_drag_is_seen_at_once_and_written_at_its_end(home):
    store, seen = SettingsStore(pytest.fail), []
    leave = store.subscribe(lambda before, after: seen.append((before.sound.volume, after.sound.volume)))
    for volume in (10, 10, 20):
        store.edit("sound", volume=volume, save=False)
    assert not home.exists()
    store.save()
    assert stored().sound.volume == 20
    leave()
    store.edit("sound", volume=30)
    assert seen == [(80, 10), (10, 20)]


def test_two_windows_keep_each_others_changes():
    first, second = SettingsStore(pytest.fail), SettingsStore(pytest.fail)
    first.change(rates=MINE.rates)
    second.edit("sound", volume=35)
    assert stored() == Settings(sound=MINE.sound, rates=MINE.rates)


def test_two_windows_keep_each_others_drones_and_neighbouring_values():
    SettingsStore(pytest.fail).edit_drone("whoop", camera_tilt=5)
    first, second = SettingsStore(pytest.fail), SettingsStore(pytest.fail)
    first.edit_drone("racer-5", camera_tilt=41)
    first.edit("video", frame_cap=144)
    first.edit_drone("whoop", camera_tilt=None)
    second.edit_drone("trainer", camera_tilt=12)
    second.edit_drone("racer-5", tune=(tune := MINE.drones["racer-5"].tune))
    second.edit("video", vsync=False)
    drones = {"racer-5": s.Setup(41, tune), "trainer": s.Setup(12)}
    assert stored() == Settings(video=s.VideoSettings(vsync=False, frame_cap=144), drones=drones)


def test_rates_from_two_windows_are_never_mixed():
    first, second = SettingsStore(pytest.fail), SettingsStore(pytest.fail)
    first.change(rates=MINE.rates)
    second.change(rates=Rates(pitch=AxisRates(9, 80, 0)))
    assert stored().rates == Rates(pitch=AxisRates(9, 80, 0))


def test_reset_keeps_only_what_was_picked_in_the_menus(path, sample):
    path.write_text(sample, encoding="utf-8")
    SettingsStore(pytest.fail).reset()
    assert stored() == Settings(MINE.chosen)
