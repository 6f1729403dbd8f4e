"""Radios, pads and keys through SDL."""

import csv

import numpy as np
import pygame
import pytest
from pygame._sdl2 import controller

from dronesim.client.shell.devices import key_name
from dronesim.flight.arming import Refusal
from dronesim.flight.sticks import Sticks
from tools.client_rig import VirtualJoystick, VirtualRadio


def armed_radio(rig):
    radio = VirtualRadio()
    rig.wait(0.1)
    radio.arm_switch(on=True)
    rig.frame()
    assert rig.flight.state.armed
    return radio


def test_a_throttle_that_still_reads_centre_does_not_arm_and_says_why(rig):
    radio = VirtualRadio(throttle=0.0)
    rig.wait(0.1)
    radio.arm_switch(on=True)
    rig.wait(0.1)
    assert (rig.flight.state.armed, rig.screen.controller.warning) == (False, Refusal.THROTTLE)

    radio.axis(2, -1)
    rig.wait(0.1)
    assert (rig.flight.state.armed, rig.screen.controller.warning) == (False, Refusal.SWITCH)

    for on in (False, True):
        radio.arm_switch(on)
        rig.frame()
    assert (rig.flight.state.armed, rig.screen.controller.warning) == (True, None)


def test_a_radio_that_sdl_calls_a_pad_keeps_its_whole_throttle_and_shows_in_the_next_frame(rig):
    radio = armed_radio(rig)
    assert controller.is_controller(0)
    for reading, throttle in ((0, 0.5), (1, 1.0), (-1, 0.0)):
        radio.axis(2, reading)
        rig.frame()
        assert rig.flight.sticks == Sticks(throttle=throttle)


def test_unplugging_at_zero_throttle_never_shows_the_motors_half(open_rig, tmp_path):
    rig = open_rig(telemetry=tmp_path / "flight.csv")
    radio = VirtualRadio(throttle=0.0)  # SDL returns an axis to the first value it saw.
    rig.frame()
    radio.axis(2, -1)
    rig.frame()
    radio.arm_switch(on=True)
    rig.wait(0.2)
    assert rig.flight.state.armed
    unplugged_at = rig.flight.state.time

    radio.unplug()
    rig.wait(0.3)

    assert (rig.flight.state.armed, rig.screen.controller.warning) == (False, Refusal.NO_LINK)
    rig.flight.close()
    with (tmp_path / "flight.csv").open() as stream:
        assert {float(row["throttle"]) for row in csv.DictReader(stream) if float(row["t"]) > unplugged_at} == {0.0}


def test_doubled_events_in_flight_give_a_failsafe_and_then_the_same_profile(rig):
    radio = armed_radio(rig)
    profile = rig.app.inputs.source.profile
    radio.axis(2, 0.2)
    pygame.event.post(pygame.Event(pygame.JOYDEVICEADDED, device_index=0))
    rig.wait(0.5)
    assert rig.flight.state.armed
    assert rig.flight.state.position[2] > 0.5

    radio.unplug()
    pygame.event.post(pygame.Event(pygame.JOYDEVICEREMOVED, instance_id=radio.instance))
    pygame.event.post(pygame.Event(pygame.JOYDEVICEADDED, device_index=5))
    rig.frame()
    assert not rig.flight.state.armed

    VirtualRadio(arm=1.0)
    rig.wait(0.1)
    assert rig.app.inputs.source.profile == profile
    assert (rig.flight.state.armed, rig.screen.controller.warning) == (False, Refusal.SWITCH)


@pytest.mark.parametrize(
    ("device", "right_stick", "triggers"),
    [
        ({"name": "Xbox 360 Controller", "buttons": 11, "hats": 1}, (3, 4), (2, 5)),
        ({"name": "PS4 Controller", "buttons": 16}, (2, 3), (4, 5)),
        ({"name": "Some New Pad", "buttons": 15, "vendor": 0x045E, "product": 1, "as_pad": True}, (2, 3), (4, 5)),
    ],
    ids=lambda value: value["name"] if isinstance(value, dict) else "",
)
def test_a_pad_flies_with_no_set_up(rig, device, right_stick, triggers):
    pad = VirtualJoystick(axes=6, **device)
    for trigger in triggers:
        pad.axis(trigger, -1)
    rig.wait(0.1)
    pad.button(0, True)
    rig.wait(0.5)
    assert rig.flight.state.armed
    assert rig.flight.state.touching, "a released stick must not climb away"

    pad.axis(1, -1)
    rig.wait(0.8)
    pad.axis(1, 0)
    forward, left, _ = rig.flight.state.axes.T
    pad.axis(right_stick[0], 0.6)
    pad.axis(right_stick[1], -0.6)
    rig.wait(0.6)
    state = rig.flight.state
    assert state.position[2] > 1.5
    assert state.axes[:, 2] @ forward > 0.2
    assert state.axes[:, 2] @ left < -0.2

    pad.axis(0, 0.5)
    rig.wait(0.2)
    assert rig.flight.state.body_rates[2] < -0.5


def test_a_hat_tilts_the_camera(rig):
    pad = VirtualJoystick("Xbox 360 Controller", axes=6, buttons=11, hats=1)
    rig.wait(0.3)
    before = rig.screen.view.axes[2, 0]
    pad.hat(0, 1)
    rig.wait(0.1)
    assert np.degrees(np.arcsin(rig.screen.view.axes[2, 0]) - np.arcsin(before)) == pytest.approx(5, abs=0.1)


def test_the_arm_switch_is_heard_while_paused(rig):
    radio = armed_radio(rig)
    rig.tap("escape")
    radio.arm_switch(on=False)
    rig.frame()
    assert not rig.flight.state.armed


@pytest.mark.parametrize(
    ("label", "place", "name"),
    [
        ("z", pygame.KSCAN_W, "w"),
        ("a", pygame.KSCAN_Q, "q"),
        ("m", pygame.KSCAN_SEMICOLON, "m"),
        ("к", pygame.KSCAN_R, "r"),
    ],
)
def test_keys_on_french_and_russian_layouts(display, label, place, name):
    pygame.display.init()
    try:
        assert key_name(pygame.Event(pygame.KEYDOWN, key=ord(label), scancode=place)) == name
    finally:
        pygame.display.quit()
