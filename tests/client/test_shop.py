"""The shop, and the credits that laps earn, through real input events."""

import sqlite3
from contextlib import closing
from itertools import pairwise

import numpy as np
import pygame
import pytest
from msgspec.structs import replace

from dronesim.client.flight.launch import start_flight
from dronesim.client.parts import part_facts
from dronesim.client.plan import FlightPlan
from dronesim.client.screens.settings.screen import SettingsScreen
from dronesim.client.screens.shop.screen import ShopScreen
from dronesim.client.screens.title import TitleScreen, open_title
from dronesim.course.track import load_track
from dronesim.flight.sticks import Mode
from dronesim.garage.catalogue import shipped_parts
from dronesim.garage.files import load_drone
from dronesim.garage.library import free_name, read_build, save_build
from dronesim.pilot.autopilot import Autopilot
from dronesim.profile.database import database_path
from dronesim.profile.settings import SettingsStore
from dronesim.profile.wallet import Wallet
from dronesim.render.quality import Quality
from tests.client.test_laps import fly_lap
from tools.client_rig import VirtualRadio

PARTS = shipped_parts()


def open_shop(rig):
    return rig.open(ShopScreen(rig.app))


def ids(shop):
    return [part.id for part in shop.parts]


def saved(part_id):
    wallet = Wallet(pytest.fail)
    return wallet.credits, wallet.owns(part_id)


def test_from_the_title_to_a_purchase_and_a_sale_by_mouse(menus):
    save_build(replace(build := read_build("racer-5"), name=free_name(build.name)))
    menus.app.settings.edit("chosen", drone="racer-5")
    open_title(menus.app)
    menus.click("Shop")
    menus.click("Motors")
    menus.click("fits")
    menus.click("Corvid 2207 1950KV")
    menus.mouse(pygame.MOUSEMOTION, menus.place(menus.top.parts[menus.top.parts.index(menus.top.selected) - 1].name))
    menus.frame()
    menus.click("Buy")
    assert saved("corvid-2207-1950kv") == (330, True), "passing over another row must not choose it"

    menus.click("Sell")
    assert "127 credits" in menus.top.text
    assert "Saved builds that use it: Racer 5." in menus.top.text
    menus.click("Cancel")
    assert saved("corvid-2207-1950kv") == (330, True)
    menus.click("Sell")
    menus.click("Sell")
    assert saved("corvid-2207-1950kv") == (457, False)
    menus.click("Back")
    assert isinstance(menus.top, TitleScreen)


def test_by_keyboard_alone(menus):
    shop = open_shop(menus)
    menus.press("Search")
    menus.type("LARK 5.2 in")
    menus.tap("return")
    menus.frame()
    assert ids(shop) == ["lark-5", "lark-5-stretch", "lark-5-blade"]
    menus.go_to("Sort")
    menus.tap("right")
    assert ids(shop) == ["lark-5-blade", "lark-5-stretch", "lark-5"]
    menus.press("Lark 5")
    menus.tap("left")
    assert shop.ui.focused.label == "Lark 5", "left from the till leads back to the same part"
    menus.tap("up")
    menus.tap("right")
    menus.tap("return")
    assert saved("lark-5-stretch") == (350, True)
    for _ in range(2):  # The question opens on Cancel.
        menus.tap("return")
        menus.wait(0.25)
    assert saved("lark-5-stretch") == (350, True)
    menus.tap("return")
    menus.press("Sell")
    assert saved("lark-5-stretch") == (462, False)
    menus.tap("escape")
    assert shop not in menus.app.screens


def test_by_radio_alone(menus):
    shop, radio = open_shop(menus), VirtualRadio()
    menus.wait(0.1)
    menus.pick(radio, "Batteries")
    menus.pick(radio, "fits")
    part = shop.parts[2]
    menus.pick(radio, part.name)
    menus.pick(radio, "Buy")
    assert (part.kind, saved(part.id)) == ("battery", (500 - part.price, True))
    menus.pick(radio, "Sell")
    menus.pick(radio, "Sell")
    assert not saved(part.id)[1]
    menus.flick(radio, -1)
    assert shop not in menus.app.screens


def test_filters(menus):
    Wallet().buy(PARTS["rambler-7-light"], PARTS["lark-5"], replace(PARTS["gnat-65"], id="no-table", price=0))
    menus.app.settings.edit("chosen", drone="racer-5")
    shop = open_shop(menus)
    menus.click("Show", 0.95)
    assert ids(shop) == ["primer-5", "lark-5", "rambler-7-light"]
    assert "Sell" not in menus.labels, "the trainer's frame"
    menus.click("Show", 0.95)
    assert ids(shop)[-1] == "rambler-6", "it costs the 140 that are left"
    assert "lark-5" not in ids(shop)
    menus.click("fits")
    assert ids(shop) == ["tumbler-5", "rambler-6"]
    menus.click("Buy")
    menus.click("till")
    assert menus.top.title == "Sell it?", "a double click must not buy the next part as well"
    menus.click("Cancel")
    menus.click("Motors")
    assert (ids(shop), shop.selected) == ([], None)
    menus.click("Clear search and filters")
    assert {part.kind for part in shop.parts} == {"motor"}
    assert "Buy" not in menus.labels
    assert saved("no-table") == (10, True)


def test_the_picture_follows_the_choice(menus):
    shop = open_shop(menus)
    before = menus.picture()[205:295, 115:175]
    menus.tap("down")
    menus.frame(seconds=0)
    assert shop.selected is shop.parts[1]
    assert (np.abs(menus.picture()[205:295, 115:175] - before).max(axis=2) > 60).mean() > 0.02


def test_a_purchase_that_another_window_has_made_impossible_is_refused(menus):
    open_shop(menus)
    Wallet().buy(PARTS["drover-2809-1250kv"], PARTS["rambler-7-light"])
    menus.click("Buy")
    assert (menus.top.title, menus.app.wallet.credits) == ("Nothing was bought", 0)


def test_trouble_with_files_is_told_and_the_shop_still_opens(menus, home):
    (home / "parts").mkdir(parents=True)
    (home / "parts" / "motors.csv").write_text("id,name\nx,y\n")
    database_path().write_text("not a database" * 20)
    open_shop(menus)
    assert "progress.sqlite.damaged-1" in menus.top.text
    assert "motors.csv" in menus.top.text
    menus.click("OK")
    menus.click("Buy")
    assert saved("midge-65-tough") == (485, True)


def test_the_sandbox_setting_opens_every_part_and_closes_the_till(menus):
    menus.open(SettingsScreen(menus.app))
    menus.click("Game")
    menus.click("Sandbox")
    menus.tap("escape")
    assert SettingsStore().current.sandbox
    open_shop(menus)
    assert menus.app.wallet.missing(PARTS.values()) == []
    assert not {"Buy", "Sell"} & set(menus.labels)


def test_facts_are_in_the_units_of_the_hobby():
    assert part_facts(PARTS["pip-0702-19000kv"])[:4] == [
        ("Stator", "7 × 2 mm"),
        ("Cells", "1S"),
        ("KV", "19000 rpm/V"),
        ("Resistance", "240 mΩ"),
    ]
    assert {part_facts(part)[-1][0] for part in PARTS.values()} == {"Mass"}


def test_a_pilots_lap_pays_by_its_length_even_while_the_file_is_locked(rig):
    flight, radio = rig.flight, VirtualRadio()
    rig.wait(0.1)
    radio.arm_switch(on=True)
    rig.frame()
    thumbs = Autopilot(flight.drone, flight.course, Mode.ACRO)
    gates = [gate.centre for gate in flight.course.route]
    due = int(sum(np.linalg.norm(a - b) for a, b in pairwise([*gates, gates[0]])) / 10)
    with closing(sqlite3.connect(database_path(), isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        fly_lap(rig, lambda: radio.sticks(thumbs.sticks(flight.state, flight.timer.next_index)), limit=60)
        assert f"+{due} credits" in rig.messages
    rig.wait(0.1)
    rig.app.wallet.close()
    assert Wallet().credits == 500 + due


def test_the_autopilots_lap_pays_nothing(open_rig):
    rig = open_rig(autopilot=True)
    fly_lap(rig, lambda: None, limit=60)
    assert rig.app.wallet.credits == 500


def test_a_track_of_one_gate_pays_nothing(menus):
    track = load_track("split-s")
    plan = FlightPlan(replace(track, route=track.route[:1]), load_drone("racer-5"), quality=Quality.LOW)
    start_flight(menus.app, plan).flight.timer.laps += [1.0] * 50
    menus.frame()
    assert menus.app.wallet.credits == 500
