import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from dronesim.controls.bindings import AxisRange, Binding, Button, Direction, Hat, Key, bind
from dronesim.controls.commands import ALL_COMMANDS, Command, MenuCommand
from dronesim.controls.input_manager import InputManager
from dronesim.controls.keyboard import KeyLayout
from dronesim.controls.layouts import known_profile
from dronesim.controls.notices import Notices
from dronesim.controls.profile import Axis, DeviceInfo
from dronesim.controls.rebinding import added, conflicts, removed
from dronesim.controls.store import keyboard_path, profile_path, read_keyboard, read_profile, write_profile
from dronesim.storage.folders import user_folder

SAMPLES = Path(__file__).parent.parent / "samples"
RADIO = DeviceInfo("EdgeTX Radiomaster Pocket Joystick", axes=8, buttons=24)
PAD = DeviceInfo("PS4 Controller", axes=6, buttons=16)
CONTROLS = st.one_of(
    st.builds(Key, st.sampled_from("abc")),
    st.builds(Button, st.integers(0, 2)),
    st.builds(Hat, st.just(0), st.sampled_from(Direction)),
    st.builds(AxisRange, st.integers(4, 5), st.floats(-1, 0), st.floats(0, 1)),
)
BINDINGS = st.builds(
    bind, CONTROLS, st.sampled_from(ALL_COMMANDS), st.text("A \"'\\é", max_size=5), on_release=st.booleans()
)


def launch(info):
    notices = Notices()
    inputs = InputManager(notices)
    inputs.attach(1, info)
    return inputs, " ".join(notice.text for notice in notices.shown)


def install(text, info=RADIO):
    profile_path(info).parent.mkdir(parents=True, exist_ok=True)
    profile_path(info).write_text(text, encoding="utf-8")


def test_the_frozen_samples_open():
    profile = read_profile(SAMPLES / "controller-1.toml", RADIO)
    assert (profile.stick_axes, profile.stick_mode) == ((1, 2, 0, 3), 1)
    assert profile.pitch == Axis(2, -0.98, 0.01, 0.97, reversed=True, dead_band=0.02)
    assert Binding(AxisRange(5, -0.3, 0.3), Command.HORIZON_MODE, "Axis 6 middle") in profile.bindings
    layout = read_keyboard(SAMPLES / "keyboard-1.toml")
    assert layout.stick_keys["yaw"] == ("j", "l")
    assert Binding(Key("f"), Command.RESTART, "F") in layout.bindings


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(BINDINGS, max_size=8), st.sampled_from([RADIO, PAD]), st.integers(1, 4))
def test_a_profile_comes_back_as_it_was_saved(tmp_path_factory, bindings, info, mode):
    profile = replace(known_profile(info).in_stick_mode(mode), bindings=tuple(bindings))
    path = tmp_path_factory.getbasetemp() / "profile.toml"
    write_profile(path, info, profile)
    loaded = read_profile(path, info)
    assert set(loaded.bindings) == set(bindings)
    assert replace(loaded, bindings=profile.bindings) == profile


@settings(derandomize=True)
@given(CONTROLS, st.sampled_from(ALL_COMMANDS))
def test_removing_a_binding_undoes_adding_it(control, command):
    before, new = (bind(Button(9), Command.PAUSE),), bind(control, command)
    assert removed(added(before, new), new) == before


def test_conflicts_are_within_flight_or_within_menus():
    layout = KeyLayout()
    assert conflicts(layout.bindings, layout.stick_keys) == conflicts(known_profile(PAD).bindings) == {}
    assert conflicts([bind(Key("w"), Command.PAUSE)], layout.stick_keys)[Command.PAUSE, Key("w")] == ("throttle", 1)
    high, upper, low = AxisRange(4, 0.7, 1), AxisRange(4, 0.35, 1), AxisRange(4, -1, -0.7)
    uses = bind(high, Command.ARM), bind(upper, Command.PAUSE), bind(low, Command.RESTART), bind(low, MenuCommand.UP)
    assert conflicts(uses) == {(Command.ARM, high): Command.PAUSE, (Command.PAUSE, upper): Command.ARM}


def test_a_command_newer_than_the_file_gets_its_default_unless_that_is_taken():
    keyboard_path().parent.mkdir(parents=True)
    keyboard_path().write_text('format = 1\n[sticks]\n[commands]\nrestart = [{key = "c"}]\npause = []\n')
    bound = {binding.command: binding.control for binding in InputManager(Notices()).keyboard.bindings}
    assert (bound[Command.RESTART], bound[Command.NEXT_MODE]) == (Key("c"), Key("m"))
    assert not {Command.PAUSE, Command.NEXT_CAMERA} & set(bound)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[roll]", "[roll", "not valid TOML"),
        ("stick_mode = 1", "stick_mode = 7", "stick_mode"),
        ("restart =", "restrat =", "did you mean 'restart'"),
        ("button = 2", "button = 2, hat = 0", "each control needs one of"),
    ],
)
def test_a_damaged_file_is_kept_aside_with_a_message(old, new, cause):
    text = (SAMPLES / "controller-1.toml").read_text().replace(old, new)
    install(text)
    inputs, said = launch(RADIO)
    (aside,) = profile_path(RADIO).parent.iterdir()
    assert cause in said
    assert aside.name in said
    assert (aside.read_text(), inputs.joysticks[1].profile) == (text, known_profile(RADIO))


def test_a_later_releases_file_stays_where_it_is():
    install("format = 2\n")
    assert "needs a newer dronesim" in launch(RADIO)[1]
    assert profile_path(RADIO).read_text() == "format = 2\n"


def test_a_profile_that_cannot_be_saved_lasts_until_the_game_closes():
    inputs, _ = launch(RADIO)
    shutil.rmtree(user_folder(), ignore_errors=True)
    user_folder().write_text("in the way")
    inputs.set_profile(inputs.joysticks[1], known_profile(RADIO).with_dead_band(0.1))
    inputs.detach(1)
    inputs.attach(2, RADIO)
    assert inputs.joysticks[2].profile.roll.dead_band == 0.1


@pytest.mark.parametrize("name", ["../../x", "CON", "Пульт", "a" * 300, "\udcff"])
def test_a_devices_name_stays_in_the_folder(name):
    assert profile_path(DeviceInfo(name)).resolve().parent == (user_folder() / "controllers").resolve()
    assert profile_path(DeviceInfo(name)) != profile_path(DeviceInfo(name, "another guid"))
