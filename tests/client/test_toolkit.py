"""Every widget, through the mouse, the keyboard and a radio's four axes."""

import pygame
import pytest

from dronesim.client.ui import Curve, MenuScreen, plot, set_clipboard_text
from dronesim.flight.sticks import Sticks
from tools.client_rig import VirtualRadio


class Sampler(MenuScreen):
    title = "Sampler"
    tab, tilt, shake, lens, name, chosen, wiped = "View", 25, False, "Wide", "", None, False

    def build(self, ui, area):
        self.tab = ui.tabs(area.cut_top(40), ("View", "Lens", "Sound"), self.tab)
        left, right = area.columns(3, 2)
        self.tilt = ui.slider(left.cut_top(), "Tilt", self.tilt, 0, 60, unit="°")
        self.shake = ui.toggle(left.cut_top(), "Shake", self.shake)
        self.lens = ui.choice(left.cut_top(), "Glass", ("Wide", "Medium", "Narrow"), self.lens)
        self.name = ui.text_field(left.cut_top(), "Name", self.name, limit=12, placeholder="None")
        if ui.button(left.cut_top(), "Wipe"):
            self.confirm("Wipe it?", "It cannot be brought back.", "Yes", lambda: setattr(self, "wiped", True))
        curve = Curve([(x / 20, 2 * x * x) for x in range(21)], label="Roll", marker=(0.5, 200))
        plot(ui.canvas, left, [curve], (0, 1), (0, 800), x_label="Stick", y_label="°/s")
        for index, row in ui.rows(right, "parts", 100_000):
            if ui.button(row, f"Part {index}", detail="12 g"):
                self.chosen = index


@pytest.fixture
def sampler(menus):
    return menus.open(Sampler(menus.app))


@pytest.fixture
def radio(menus):
    radio = VirtualRadio()
    menus.wait(0.1)
    return radio


@pytest.fixture(params=["mouse", "keyboard", "radio"])
def use(request, menus):
    if request.param == "radio":
        radio = request.getfixturevalue("radio")
        return lambda label, across=0.5: menus.pick(radio, label, across)
    return menus.click if request.param == "mouse" else lambda label, across=0.5: menus.press(label)


def test_each_widget_answers_each_device(menus, sampler, use):
    use("Shake")
    use("Glass", 0.95)
    use("Part 3")
    for label in ("Name", "q", "Shift", "A", "Done", "Wipe", "Cancel"):
        use(label)
    use("Tilt", 0.95)
    for label in ("4", "2", "Done"):
        use(label)
    assert (sampler.shake, sampler.lens, sampler.chosen, sampler.name, sampler.tilt) == (True, "Medium", 3, "qA", 42)
    assert not sampler.wiped
    for label in ("Wipe", "Yes", "Back"):
        use(label)
    assert sampler.wiped
    assert sampler not in menus.app.screens


def test_a_held_key_repeats_and_stops_at_the_end(menus, sampler):
    menus.go_to("Tilt")
    menus.tap("left")
    assert sampler.tilt == 24
    menus.hold("right")
    for _ in range(50):
        menus.frame(seconds=0.07)
    assert sampler.tilt == 60


def test_tabs_by_mouse_and_keys(menus, sampler):
    menus.click("Sound")
    assert sampler.tab == "Sound"
    menus.tap("left")
    assert sampler.tab == "Lens"


def test_a_slider_is_dragged_with_yaw_held_and_yaw_left_goes_back(menus, radio, sampler):
    menus.point(radio, "Tilt", 0.5)
    radio.sticks(Sticks(yaw=1))
    menus.frame()
    pressed = sampler.tilt
    menus.point(radio, "Tilt", 0.97, yaw=1)
    assert pressed < 30
    assert sampler.tilt == 60
    menus.flick(radio, -1)
    assert sampler not in menus.app.screens


def test_a_long_list_declares_only_what_shows_and_scrolls_by_each_device(menus, radio, sampler):
    def first():
        return next(int(w.label[5:]) for w in menus.top.ui.widgets if w.label.startswith("Part") and w.shown)

    assert len(menus.labels) < 30
    menus.go_to("Part 0")
    for _ in range(15):
        menus.tap("down")
    menus.tap("return")
    assert sampler.chosen == 15
    assert menus.widget("Part 15").seen.height == pytest.approx(menus.widget("Part 15").rect.height)
    by_keys = first()
    menus.wheel(menus.place("Part 15"), -5)
    by_wheel = first()
    radio.sticks(Sticks(pitch=-1))
    menus.wait(1)
    menus.frame()
    assert 0 < by_keys < by_wheel < first()


@pytest.mark.parametrize("held", [Sticks(yaw=1), Sticks(yaw=-1), Sticks(roll=1, yaw=1)])
def test_a_stick_held_as_a_menu_opens_does_nothing_until_centred(menus, radio, held):
    radio.sticks(held)
    menus.frame()
    sampler = Sampler(menus.app)
    sampler.ui.set_focus("Shake")
    menus.open(sampler)
    assert (menus.top, sampler.shake, sampler.gestures.pointer) == (sampler, False, None)
    menus.flick(radio, 1)
    assert sampler.shake


def test_typing_gives_no_commands_and_a_paste_is_cleaned_and_limited(menus, sampler):
    menus.press("Name")
    for letter, key in (("p", "p"), (" ", "space"), ("q", "q")):
        menus.tap(key)
        menus.type(letter)
    menus.tap("backspace")
    set_clipboard_text("Жук\tone two three")
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_v, mod=pygame.KMOD_LCTRL))
    menus.tap("return")
    menus.frame()
    assert sampler.name == "p Жук one tw"


@pytest.mark.parametrize(("typed", "tilt"), [("12,6", 13), ("61", 25), ("nan", 25), ("x", 25)])
def test_an_exact_number_is_taken_only_within_the_range(menus, sampler, typed, tilt):
    menus.press("Tilt")
    menus.type(typed)
    menus.tap("return")
    menus.frame()
    assert (sampler.tilt, menus.top is sampler) == (tilt, tilt != 25)
