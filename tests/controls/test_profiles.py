import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from dronesim.controls.bindings import Button, Hat
from dronesim.controls.commands import Command, MenuCommand
from dronesim.controls.layouts import known_profile
from dronesim.controls.profile import Axis, DeviceInfo, DeviceKind
from dronesim.flight.sticks import Mode, Sticks

RADIO = DeviceInfo("EdgeTX Radiomaster Pocket Joystick", axes=8, buttons=24)
PAD = DeviceInfo("PS4 Controller", axes=6, buttons=16)


def test_an_axis_with_part_of_the_range_gives_the_whole_stick():
    axis = Axis(0, minimum=0.1, centre=0.52, maximum=0.9)
    assert [axis.deflection([reading]) for reading in (0.1, 0.52, 0.9)] == [-1, 0, 1]


@given(st.floats(-1, 1), st.floats(-1, 1), st.floats(-0.9, 0.9), st.floats(0, 0.5))
def test_deflection_is_bounded_and_in_order_and_reversing_mirrors_it(a, b, centre, dead_band):
    axis = Axis(0, -0.95, centre, 0.95, dead_band=dead_band)
    assert -1 <= axis.deflection([min(a, b)]) <= axis.deflection([max(a, b)]) <= 1
    assert replace(axis, reversed=True).deflection([a]) == -axis.deflection([a])


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"throttle": Axis(2, minimum=0.3, maximum=0.3)}, "calibration of throttle"),
        ({"roll": Axis(0, centre=1.0)}, "calibration of roll"),
        ({"roll": Axis(0, minimum=float("nan"))}, "calibration of roll"),
        ({"yaw": Axis(2)}, "throttle and yaw are both on axis 3"),
        ({"yaw": Axis(7)}, "yaw needs axis 8"),
    ],
)
def test_a_profile_that_cannot_fly_says_why(change, fault):
    seven_axes = replace(RADIO, axes=7)
    assert known_profile(RADIO).fault(seven_axes) is None
    assert fault in replace(known_profile(RADIO), **change).fault(seven_axes)


@pytest.mark.parametrize(
    ("info", "kind", "order"),
    [
        (replace(RADIO, pad_mapping={"lefttrigger": "a2"}), DeviceKind.RADIO, (0, 1, 2, 3)),
        (DeviceInfo("Unnamed", "0300000009120000544f000011010000"), DeviceKind.RADIO, (0, 1, 2, 3)),
        (DeviceInfo("FrSky RadioMas TX16S Joystick"), DeviceKind.RADIO, (0, 1, 2, 3)),
        (DeviceInfo("FrSky Taranis Joystick"), DeviceKind.RADIO, (1, 2, 0, 3)),
        (DeviceInfo("TBS Joystick"), DeviceKind.RADIO, (1, 2, 0, 3)),
        (DeviceInfo("SPEKTRUM RECEIVER"), DeviceKind.RADIO, (2, 3, 1, 0)),
        (DeviceInfo("Spektrum InterLinkDX"), DeviceKind.RADIO, (3, 4, 1, 0)),
        (DeviceInfo("Xbox 360 Controller", axes=6, buttons=11, hats=1), DeviceKind.PAD, (3, 4, 1, 0)),
        (DeviceInfo("Xbox Series X Controller", axes=6, buttons=16, hats=1), DeviceKind.PAD, (2, 3, 1, 0)),
        (DeviceInfo("Sony DualSense Wireless Controller", axes=6, buttons=13, hats=1), DeviceKind.PAD, (3, 4, 1, 0)),
        (PAD, DeviceKind.PAD, (2, 3, 1, 0)),
    ],
)
def test_known_layouts(info, kind, order):
    profile = known_profile(info)
    assert (profile.kind, profile.guessed) == (kind, False)
    assert tuple(axis.index for axis in (profile.roll, profile.pitch, profile.throttle, profile.yaw)) == order


def test_sdls_mapping_of_a_pad_wins_over_its_name():
    mapping = {"leftx": "a1", "lefty": "a0", "rightx": "a5", "righty": "a2~", "a": "b3", "dpup": "h0.1"}
    profile = known_profile(replace(PAD, pad_mapping=mapping))
    assert profile.sticks([-1, 1, 1, 0, 0, -1], Mode.ACRO) == Sticks(roll=-1, pitch=1, yaw=1, throttle=1)
    bound = {b.command: b.control for b in profile.bindings if isinstance(b.command, Command)}
    assert bound == {Command.TOGGLE_ARM: Button(3), Command.CAMERA_UP: Hat(0, "up")}


def test_a_released_pad_holds_height_or_closes_the_throttle():
    resting = [0.03, -0.05, 0.02, 0.04, -1, -1]
    assert known_profile(PAD).sticks(resting, Mode.ALTHOLD) == Sticks(throttle=0.5)
    assert known_profile(PAD).sticks(resting, Mode.ACRO) == Sticks(throttle=0)


@pytest.mark.parametrize(("platform", "axis"), [("linux", 7), ("win32", 6)])
def test_channel_8_follows_the_systems_order(platform, axis):
    assert [b.control.axis for b in known_profile(RADIO, platform).bindings if b.command is Command.RESTART] == [axis]


def test_flight_and_menu_commands_share_no_name():
    assert not set(map(str, Command)) & set(map(str, MenuCommand))
