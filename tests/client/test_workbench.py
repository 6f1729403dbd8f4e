import pygame
import pytest

from dronesim.client.flight.screen import FlightScreen
from dronesim.client.screens.title import TitleScreen
from dronesim.client.screens.workbench.screen import WorkbenchScreen
from dronesim.garage import library
from dronesim.garage.catalogue import shipped_parts
from dronesim.garage.figures import figures_of
from dronesim.garage.files import load_drone
from dronesim.profile.settings import Units
from dronesim.storage.folders import user_folder
from tools.client_rig import VirtualRadio

PARTS = shipped_parts()
PACK = "surge-4s-1550"  # It fits the trainer, and is not owned.


def open_bench(rig, drone=None):
    rig.app.settings.edit("chosen", drone=drone)
    rig.screen = rig.open(WorkbenchScreen(rig.app))
    return rig


@pytest.fixture
def bench(menus):
    return open_bench(menus)


def draft(rig):
    return rig.screen.bench.draft


def click(rig, *labels):
    for label in labels:
        rig.click(label)


def choose(rig, slot, part_id):
    """By keys. Rows exist only near the view, so it counts its way down the list."""
    rig.press(slot)
    ids = [part.id for part in rig.screen.pane.parts]
    steps = ids.index(part_id) - ids.index(rig.top.ui.focus[0])
    for key in ["down" if steps > 0 else "up"] * abs(steps) + ["return"]:
        rig.tap(key)
    rig.frame()


def shortcut(rig, key):
    for kind in (pygame.KEYDOWN, pygame.KEYUP):
        pygame.event.post(pygame.Event(kind, key=key, mod=pygame.KMOD_LCTRL))
    rig.frame()
    rig.frame()


def name_it(rig, name):
    rig.wait(0.05)
    shortcut(rig, pygame.K_a)
    rig.type(name)
    rig.tap("return")
    rig.frame()


def neighbour_in_list(rig):
    """A row in sight other than the fitted part's."""
    return next(w.id[0] for w in rig.top.ui.widgets if w.seen == w.rect and w.id[0] in PARTS and not w.focused)


def test_the_title_opens_it(menus):
    menus.open(TitleScreen(menus.app))
    menus.click("Workbench")
    for _ in range(400):
        if isinstance(menus.top, WorkbenchScreen):
            break
        menus.frame(drawn=False)
    assert [type(screen) for screen in menus.app.screens[1:]] == [TitleScreen, WorkbenchScreen]


def test_moving_over_a_part_previews_it_and_a_click_fits_it(bench):
    bench.app.settings.edit("display", units=Units.IMPERIAL)
    before = draft(bench).drone
    bench.click("Battery")
    other = neighbour_in_list(bench)
    bench.mouse(pygame.MOUSEMOTION, bench.place(other))
    bench.wait(0.05)
    shown, lines = bench.screen.shown_drone, bench.screen.readout.lines
    assert (shown.kit.battery.id, draft(bench).drone) == (other, before)
    change = float(lines["Mass"][1].replace("−", "-"))
    assert change == pytest.approx((shown.mass - before.mass) * 35.274, abs=0.011)
    assert abs(change) > 0.1
    assert lines["Top speed"][0] == f"{figures_of(shown).top_speed / 0.44704:.0f} mph"
    bench.click(other)
    assert draft(bench).kit.battery.id == other
    assert bench.top.ui.focused.label == "Battery"
    shortcut(bench, pygame.K_z)
    assert draft(bench).drone == before


def test_from_a_whoop_to_a_seven_inch_by_keys(menus):
    rig = open_bench(menus, "whoop-65")
    choose(rig, "Frame", "rambler-7")
    assert "this frame takes 16mm" in rig.top.text
    assert "Drover 2807" in rig.top.text
    assert not draft(rig).changed
    rig.press("Swap them")
    assert draft(rig).kit.propeller.diameter_in == 7
    assert draft(rig).drone.thrust_to_weight > 4


def test_a_feeble_build_is_flagged(menus):
    rig = open_bench(menus, "toothpick-3")
    assert rig.screen.readout.verdict.startswith("Ready to fly")
    choose(rig, "Propellers", "samara-1.6x1.5x3")
    assert "barely lift itself" in rig.screen.readout.verdict


def test_saving_needs_the_parts_and_buys_them(bench):
    choose(bench, "Battery", PACK)
    credits = bench.app.wallet.credits
    click(bench, "Save", "Cancel")
    assert bench.app.wallet.credits == credits
    click(bench, "Save", "Buy and save")
    name_it(bench, "Racer-5")
    assert bench.top.takes_text, "a stock drone's name is refused"
    name_it(bench, "Сова/1")
    assert load_drone("Сова/1").kit.battery.id == PACK
    assert bench.app.wallet.credits == credits - PARTS[PACK].price
    assert (bench.app.settings.current.chosen.drone, draft(bench).changed) == ("Сова/1", False)


def test_paint_buy_save_and_fly_by_keys_alone(menus):
    rig = open_bench(menus, "whoop-65")
    credits = rig.app.wallet.credits
    rig.press("Paint and camera")
    rig.tap("right")
    rig.go_to("Tilt")
    rig.tap("left")
    rig.tap("escape")
    for label in ("Buy", "Buy", "Save", "Done", "Test flight"):
        rig.press(label)
    stock, saved = load_drone("whoop-65"), load_drone("My Whoop 65")
    assert (saved.build.colors.trim, saved.camera_tilt) == ("#f1efe8", stock.camera_tilt - 1)
    assert rig.app.wallet.credits == credits - stock.kit.price
    assert rig.top.flight.drone.build == saved.build


def test_what_cannot_be_afforded_is_saved_only_in_the_sandbox(menus):
    rig = open_bench(menus, "longrange-7")
    rig.click("Save")
    assert rig.top.title == "Not enough credits"
    rig.app.settings.change(sandbox=True)
    click(rig, "OK", "Save", "Done")
    assert library.is_own(draft(rig).origin)


def test_rename_copy_export_delete_and_import(bench):
    click(bench, "Save", "Done")
    bench.app.settings.edit_drone("My Trainer", camera_tilt=40)
    bench.click("Rename")
    name_it(bench, "Owl")
    assert bench.app.settings.current.setup("Owl").camera_tilt == 40
    click(bench, "Copy", "Done", "Export")
    [exported] = (user_folder() / "exports").iterdir()
    assert str(exported) in bench.top.text
    click(bench, "OK", "Delete", "Delete")
    assert [name for name in library.workable_drones() if library.is_own(name)] == ["Owl"]
    assert bench.app.settings.current.chosen.drone is None
    bench.drop(exported)
    assert draft(bench).origin == "Owl copy"
    click(bench, "Open", "Owl")
    assert draft(bench).origin == "Owl"


def test_a_friends_drone_is_not_saved_until_its_parts_are_owned(bench):
    bench.drop(library.share_build(load_drone("whoop-65").build))
    assert (draft(bench).kit, draft(bench).changed) == (load_drone("whoop-65").kit, True)
    assert not any(map(library.is_own, library.workable_drones()))


def test_unsaved_work_is_asked_about(bench):
    click(bench, "Paint and camera", "Trim: Pink", "Close", "way back", "Cancel")
    assert draft(bench).build.colors.trim == "#f15bb5"
    click(bench, "way back", "Save", "Done")
    assert bench.screen not in bench.app.screens
    open_bench(bench, "My Trainer")
    click(bench, "Paint and camera", "Trim: Red", "Close", "way back", "Discard")
    assert draft(open_bench(bench, "My Trainer")).build.colors.trim == "#f15bb5"


def test_unsaved_work_outlives_the_window(bench):
    click(bench, "Paint and camera", "Lights: Lime")
    bench.app.pop()
    assert draft(open_bench(bench)).build.colors.lights == "#b6f227"


def test_a_test_flight_flies_unowned_parts_and_comes_back(bench):
    choose(bench, "Battery", PACK)
    bench.tap("t")
    assert isinstance(bench.top, FlightScreen)
    assert bench.top.flight.drone.mass == draft(bench).drone.mass
    bench.app.inputs.dispatcher.dispatch(["camera-up"])
    bench.tap("escape")
    bench.click("Workbench")
    assert bench.top is bench.screen
    assert (draft(bench).kit.battery.id, draft(bench).build.camera_tilt) == (PACK, 20)
    assert not bench.app.settings.current.drones


def test_broken_files_are_messages(menus, tmp_path):
    for folder, name, text in (("parts", "motor.csv", "id,name\nx,y\n"), ("drones", "Bent.toml", "format = [")):
        (user_folder() / folder).mkdir(parents=True, exist_ok=True)
        (user_folder() / folder / name).write_text(text)
    rig = open_bench(menus, "Bent")
    assert "motor.csv" in rig.top.text
    click(rig, "OK", "Open", "Bent")
    assert "Bent.toml" in rig.top.text
    rig.click("OK")
    (picture := tmp_path / "holiday.png").write_bytes(bytes(range(256)))
    for dropped in (picture, tmp_path):
        rig.drop(dropped)
        assert dropped.name in rig.top.text
        rig.click("OK")
    assert draft(rig).origin == "trainer"


def test_the_model_follows_a_drag(bench):
    table = bench.screen.turntable
    turn, tilt, before = table.turn, table.tilt, bench.picture()
    for kind, at in ((pygame.MOUSEBUTTONDOWN, (550, 300)), (pygame.MOUSEMOTION, (650, 350))):
        bench.mouse(kind, at)
        bench.frame()
    assert (table.turn - turn, table.tilt - tilt) == pytest.approx((0.9, 0.45), abs=0.05)
    assert abs(bench.picture() - before)[180:300, 80:180].mean() > 3


def test_by_radio_alone(bench):
    radio = VirtualRadio()
    try:
        bench.wait(0.1)
        bench.pick(radio, "Propellers")
        other = neighbour_in_list(bench)
        bench.pick(radio, other)
        if "Swap them" in bench.labels:
            bench.pick(radio, "Swap them")
        bench.pick(radio, "Test flight")
        assert bench.top.flight.drone.kit.propeller.id == other
    finally:
        radio.unplug()
