"""The wizard and the controllers screen, with SDL's virtual joysticks."""

import pytest
from msgspec.structs import replace

from dronesim.client.screens.controllers.overview import ControllersScreen
from dronesim.client.screens.controllers.wizard import WizardScreen
from dronesim.controls.bindings import Key
from dronesim.controls.commands import Command
from dronesim.controls.gestures import StickGesture
from dronesim.controls.hints import first_hints
from dronesim.controls.input_manager import InputManager
from dronesim.controls.keyboard import KeyLayout
from dronesim.controls.notices import Notices
from dronesim.controls.profile import Axis, ThrottleStyle
from dronesim.controls.wizard import StepOutcome, WizardTask
from dronesim.flight.sticks import Mode, Sticks
from tools.client_rig import AETR, TAER, VirtualRadio, plug
from tools.simulated_pilot import Wiring

PAD = {"axes": 6, "reverse": ("pitch", "throttle"), "sprung": True}
LAYOUTS = [
    ("EdgeTX Radiomaster Pocket Joystick", Wiring(AETR)),
    ("OpenTX Radiomaster Pocket Joystick", Wiring((3, 1, 2, 0), axes=7)),  # RETA.
    ("FrSky Taranis Joystick", Wiring(TAER)),
    ("TBS Joystick", Wiring(TAER)),
    ("ELRS Joystick", Wiring((0, 1, 3, 4))),
    ("ExpressLRS Joystick", Wiring((0, 1, 4, 5))),
    ("DJI Virtual Joystick", Wiring(AETR, axes=5, span=(-1, 11 / 660, 1), sprung=True)),
    ("FS-i6S emulator", Wiring((2, 1, 5, 3))),
    ("FlySky NV14 Joystick", Wiring(AETR)),
    ("SPEKTRUM RECEIVER", Wiring((2, 3, 1, 0))),
    ("Spektrum InterLinkDX", Wiring((3, 4, 1, 0), reverse=("pitch",))),
    ("FrSky Simulator", Wiring((1, 0, 2, 3))),
    ("PPM", Wiring((1, 0, 2, 5), span=(0.1, 0.52, 0.9), noise=0.005)),
    ("ERSKY ERSKY9X HID JOYSTICK", Wiring(TAER, bits=8)),
    ("Xbox 360 Controller", Wiring((3, 4, 1, 0), **PAD)),
    ("PS4 Controller", Wiring((2, 3, 1, 0), **PAD)),
    ("Nintendo Switch Pro Controller", Wiring((2, 3, 1, 0), **PAD)),
]


def open_wizard(rig, hands):
    """The shell may have opened it already."""
    if not isinstance(rig.top, WizardScreen):
        rig.app.inputs.wants_wizard.clear()
        rig.app.push(WizardScreen(rig.app, hands.device.instance))
    hands.wizard = rig.top.wizard
    return hands.wizard


def relaunched(info):
    inputs = InputManager(Notices())
    inputs.attach(1, info)
    return inputs


def asks_for_wizard(rig):
    return bool(rig.app.inputs.wants_wizard) or isinstance(rig.top, WizardScreen)


@pytest.mark.parametrize(("name", "wiring"), LAYOUTS, ids=[name for name, _ in LAYOUTS])
def test_after_the_wizard_the_drone_answers_each_stick(rig, name, wiring):
    hands = plug(rig, name, wiring)
    for stuck in (20, 21):
        hands.device.button(stuck, True)
    wizard = open_wizard(rig, hands)
    hands.do_sticks()
    hands.device.button(12, True)
    hands.hold(0.1)
    hands.device.button(12, False)
    hands.finish()
    assert (wizard.outcome, rig.top) == (StepOutcome.SAVED, rig.screen)
    assert relaunched(wizard.info).joysticks[1].profile.stick_axes == wiring.order

    hands.hold(0.3)
    hands.device.button(12, True)
    hands.hold(0.3)
    assert (rig.flight.state.armed, rig.flight.state.touching) == (True, True)
    hands.hold(0.8, throttle=0.7)
    assert rig.flight.state.velocity[2] > 1
    # Body rates are about x forward, y left and z up.
    for job, axis, sign in (("yaw", 2, -1), ("roll", 0, 1), ("pitch", 1, 1)):
        hands.hold(0.15, throttle=0.2, **{job: 0.6})
        rates = rig.flight.state.body_rates
        assert sign * rates[axis] == max(abs(rates)) > 0.5, job
        hands.hold(0.5, throttle=0.2)


def test_unplugging_in_the_wizard_waits_and_then_carries_on(rig):
    wiring = Wiring(TAER)
    hands = plug(rig, "Gadget", wiring)
    assert asks_for_wizard(rig)
    wizard = open_wizard(rig, hands)
    hands.do_sticks(until="pitch")
    hands.device.unplug()
    rig.wait(2)
    assert (wizard.step.job, wizard.outcome) == ("pitch", None)

    hands = plug(rig, "Gadget", wiring)
    assert not rig.app.inputs.wants_wizard
    open_wizard(rig, hands)
    hands.do_sticks()
    hands.finish()
    assert rig.app.inputs.source.profile.stick_axes == TAER

    hands.device.unplug()
    rig.wait(0.1)
    assert rig.flight.sticks.throttle == 0
    plug(rig, "Gadget", wiring)
    assert (rig.app.inputs.source.profile.stick_axes, asks_for_wizard(rig)) == (TAER, False)


def test_four_axes_are_enough_to_calibrate_arm_and_pause(rig):
    hands = plug(rig, "Bare radio", Wiring(TAER, axes=4))
    open_wizard(rig, hands)
    hands.do_sticks()
    hands.finish()
    hints = [control for hint in first_hints(rig.app.inputs, Mode.ACRO) for control in hint.controls]
    assert {StickGesture.ARM, StickGesture.PAUSE} <= set(hints)
    hands.hold(2, yaw=1)
    assert not rig.flight.state.armed, "yaw is still held from saving"

    hands.choose(1)
    assert rig.flight.state.armed
    hands.hold(1.5, throttle=1)
    hands.choose(-1)
    assert rig.flight.state.armed, "a flat spin at zero throttle is no request to disarm"
    hands.hold(0.5, yaw=-1, roll=1, pitch=-1)
    assert rig.top is rig.screen
    hands.hold(1.5, yaw=-1, roll=1, pitch=-1)
    assert rig.top is not rig.screen
    assert rig.app.inputs.menu_sticks() == Sticks()


@pytest.mark.parametrize("use", ["click", "press"])
def test_mouse_or_keys_confirm_a_known_radio(menus, use):
    hands = plug(menus, "TBS Joystick", Wiring(TAER))
    wizard = open_wizard(menus, hands)
    menus.click("Stick mode", 0.9) if use == "click" else menus.press("Stick mode")
    for label in ("Keep old sticks", "Keep CH5", "Previous", "Keep CH5", "Keep CH6", "go on", "go on"):
        getattr(menus, use)(label)
    assert wizard.step.task is WizardTask.REVIEW
    getattr(menus, use)("Save")
    stored = relaunched(wizard.info).joysticks[1].profile
    assert (stored.stick_axes, stored.stick_mode, stored.calibrated) == (TAER, 3, True)


def test_a_skipped_device_does_not_ask_again(menus):
    wizard = open_wizard(menus, plug(menus, "Racing wheel", Wiring(AETR)))
    assert relaunched(wizard.info).wants_wizard
    menus.tap("escape")
    assert not isinstance(menus.top, WizardScreen)
    assert not relaunched(wizard.info).wants_wizard


def test_a_radio_that_lost_its_eighth_axis_asks_to_rebind(rig):
    hands = plug(rig, "EdgeTX", Wiring(AETR))
    rig.app.inputs.set_profile(rig.app.inputs.source, rig.app.inputs.source.profile)
    hands.device.unplug()
    hands = plug(rig, "EdgeTX", Wiring(AETR, axes=7))
    assert asks_for_wizard(rig)
    wizard = open_wizard(rig, hands)
    rig.click("Keep old sticks")
    hands.finish()
    assert not relaunched(wizard.info).wants_wizard


def test_a_stored_calibration_with_no_travel_cannot_arm(rig):
    radio = VirtualRadio()
    rig.wait(0.1)
    inputs = rig.app.inputs
    inputs.set_profile(inputs.source, replace(inputs.source.profile, throttle=Axis(2, 0.3, 0.3, 0.3)))
    radio.arm_switch(on=True)
    rig.wait(0.1)
    assert not rig.flight.state.armed
    assert "no travel" in rig.screen.controller.warning
    assert relaunched(inputs.source.info).wants_wizard


def test_a_radio_alone_binds_the_middle_of_a_switch(rig):
    radio = VirtualRadio()
    radio.axis(5, -1)
    rig.wait(0.1)
    screen = rig.open(ControllersScreen(rig.app))
    rig.pick(radio, "In flight")
    rig.go_to(("add", Command.TOGGLE_ARM))
    rig.pick(radio, ("add", Command.ARM))
    rig.wait(7)
    assert rig.top is screen, "waiting cancels"
    rig.click(("add", Command.HORIZON_MODE))
    rig.wait(0.3)
    radio.axis(5, 0)
    rig.wait(1.1)
    assert "Axis 6 middle" in rig.labels
    rig.flick(radio, -1)
    for reading, mode in ((1, Mode.ANGLE), (0, Mode.HORIZON)):
        radio.axis(5, reading)
        rig.frame()
        assert rig.flight.mode is mode


def test_keys_are_rebound_kept_and_reset(open_rig):
    rig = open_rig((960, 540))
    screen = rig.open(ControllersScreen(rig.app))
    rig.press("Throttle up")
    rig.tap("r")
    layout = InputManager(Notices()).keyboard.layout
    assert layout.stick_keys["throttle"] == ("s", "r")
    rig.wait(0.3)
    x, y = (round(value * 0.8) for value in rig.widget("Throttle up").rect.centre)
    assert any(red > 200 and green < 150 for red, green, _ in rig.picture()[x, y - 18 : y + 18]), "the conflict shows"

    rig.tap("tab")
    rig.wheel((700, 400), -7)
    rig.click((Command.RESTART, 0))
    rig.press("Change")
    rig.tap("f")
    assert rig.top is screen
    assert [b.control for b in rig.app.inputs.keyboard.bindings if b.command is Command.RESTART] == [Key("f")]
    rig.tap("escape")
    rig.tap("space")
    rig.hold("r")
    rig.wait(1)
    assert rig.flight.state.position[2] > 0.5
    rig.tap("f")
    assert rig.flight.state.position[2] < 0.3

    rig.open(ControllersScreen(rig.app))
    rig.press("Reset to defaults")
    rig.press("Reset")
    assert set(InputManager(Notices()).keyboard.bindings) == set(KeyLayout().bindings)
    assert rig.app.inputs.keyboard.layout == KeyLayout()


def test_a_pads_stick_mode_and_throttle_style_change_what_it_flies(rig):
    hands = plug(rig, "PS4 Controller", Wiring((2, 3, 1, 0), **PAD))
    pad = rig.app.inputs.source
    rig.open(ControllersScreen(rig.app))
    rig.click("Throttle", 0.9)
    assert pad.profile.throttle_style is ThrottleStyle.CENTRE_IS_HOVER
    rig.tap("escape")
    hands.device.button(0, True)
    hands.hold(1.0, throttle=0.6)
    hands.hold(1.5)
    rig.tap("2")
    hands.hold(1.5)
    assert (rig.flight.mode, rig.flight.state.touching) == (Mode.ANGLE, False)
    assert abs(rig.flight.state.velocity[2]) < 0.5

    rig.open(ControllersScreen(rig.app))
    rig.click("Throttle", 0.9)
    assert pad.profile.stick_axes == (2, 3, 5, 0)
    rig.click("Stick mode", 0.9)
    assert pad.profile.stick_axes == (0, 1, 5, 2)
    rig.click("Throttle", 0.9)
    assert pad.profile.stick_axes == (0, 1, 3, 2), "mode 3"
