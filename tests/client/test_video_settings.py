from dronesim.camera.manager import CameraManager
from dronesim.client.apply import apply_to_cameras
from dronesim.client.screens.settings.screen import SettingsScreen
from dronesim.course.course import build_course
from dronesim.profile.settings import Display, SettingsStore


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
