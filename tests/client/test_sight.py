"""The measuring tool sees a readout where there is one, and a gate only where the camera points."""

from dronesim.camera.link import VideoLink
from tools.check_sight import HIDDEN, look, opacity_around


def test_the_clock_hides_its_corner_and_nothing_hides_the_middle(open_rig):
    rig = open_rig((640, 360), autopilot=True)
    rig.app.settings.edit("osd", save=False, marker=False)
    rig.wait(0.1)
    assert opacity_around(rig.app, 50, 22) > HIDDEN
    assert opacity_around(rig.app, 320, 150) < 0.01


def test_the_hints_leave_the_bottom_of_the_picture_at_the_first_gate(open_rig):
    rig = open_rig(autopilot=True)
    rig.wait(0.5)
    assert "Pause" in rig.texts()
    while not rig.top.flight.timer.passed:
        rig.frame(drawn=False, seconds=0.05)
    rig.wait(1.1)
    assert "Pause" not in rig.texts()


def test_a_gate_is_out_of_frame_once_the_camera_points_at_the_sky(rig):
    screen, seen = rig.top, []
    for tilt in (10, 90):
        screen.flight.tilt_camera(tilt)
        rig.wait(0.1)
        seen.append(look(screen, VideoLink(screen.flight.course)).in_frame)
    assert seen == [True, False]
