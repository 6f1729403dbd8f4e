import shutil
from pathlib import Path

from dronesim.camera.manager import CameraManager
from dronesim.client.screens.settings.screen import SettingsScreen
from dronesim.client.shell.apply import apply_to_cameras
from dronesim.course.course import build_course
from dronesim.profile.settings import Display, SettingsStore, settings_path
from tests.client.test_osd import spied


def test_a_field_of_view_is_the_pilots_until_the_cameras_own_is_chosen_again(menus):
    menus.open(SettingsScreen(menus.app))
    menus.click("Flying")
    cameras = CameraManager(build_course(None))

    menus.click("Field of view", across=0.93)
    menus.type("95")
    menus.tap("return")
    menus.frame()
    menus.click("Video noise")
    apply_to_cameras(menus.app.settings.current, cameras)
    assert (cameras.fov_degrees, cameras.fpv.noise) == (95, False)

    menus.click("Camera's own field of view")
    menus.app.settings.save()
    assert SettingsStore().current.display == Display(fov=None, video_noise=False)


def test_the_picture_goes_only_with_full_signal_loss_and_then_the_osd_says_why(rig, monkeypatch):
    texts = spied(monkeypatch, "text")
    rig.flight.simulation.place((9000, 0, 500))
    rig.wait(0.1)
    assert 0.5 < rig.screen.view.signal < 1
    assert not any("out of range" in text for _, text, *_ in texts)

    rig.open(SettingsScreen(rig.app))
    rig.click("Effects")
    rig.click("Full signal loss")
    rig.tap("escape")
    rig.wait(0.3)

    assert rig.screen.view.signal == 0
    assert "Video lost: out of range" in [text for _, text, *_ in texts]
    assert SettingsStore().current.effects.signal_loss


def test_settings_from_before_there_was_a_choice_keep_the_picture():
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(Path(__file__).parents[1] / "samples" / "settings-1.toml", settings_path())
    cameras, warnings = CameraManager(build_course(None)), []
    cameras.fpv.link.full_loss = True

    apply_to_cameras(SettingsStore(warnings.append).current, cameras)

    assert (cameras.fpv.link.full_loss, warnings) == (False, [])
