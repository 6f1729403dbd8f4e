import pytest
from msgspec.structs import replace

from dronesim import InputError, load_drone
from dronesim.garage.library import delete_drone, export_build, free_name, is_own, plain_name, read_build, save_build

BUILD = load_drone("racer-5").build


def take_in(source):
    """As the workbench does with a file that is dropped on it."""
    build = read_build(source)
    save_build(build := replace(build, name=free_name(plain_name(build))))
    return build


def test_the_frozen_sample_opens_whole(samples):
    drone = load_drone(samples / "build-1.toml")
    assert (drone.name, drone.camera_tilt, drone.tune.roll.p) == ("Sunday racer", 35, 50)
    assert (drone.kit.battery.capacity_mah, drone.build.colors.trim) == (1050, "#18c9a0")


def test_a_name_from_a_mac_or_a_web_page_reads_as_typed(tmp_path):
    export_build(replace(BUILD, name="La\u0308rk\xa05"), tmp_path / "gift.toml")
    assert take_in(tmp_path / "gift.toml").name == "Lärk 5"


@pytest.mark.parametrize("name", ["Mine", "../x", "CON", "a.toml", "Дрон №1"])
def test_a_name_stays_a_name(home, name):
    path = save_build(replace(BUILD, name=name))
    assert path.parent == home / "drones"
    assert load_drone(name).build == replace(BUILD, name=name)


def test_saving_never_overwrites_another_drone():
    save_build(replace(BUILD, name="Mine"))
    for name in ("mine", "Racer-5"):
        with pytest.raises(InputError, match="already has this name"):
            save_build(replace(BUILD, name=name), replacing="racer-5")


def test_rename_copy_share_and_delete(tmp_path):
    save_build(replace(BUILD, name="One"))
    save_build(replace(BUILD, name="Two", camera_tilt=40), replacing="One")
    assert (is_own("One"), is_own("Two")) == (False, True)
    export_build(load_drone("Two").build, tmp_path / "gift.toml")
    assert [take_in(source).name for source in (tmp_path / "gift.toml", "Two")] == ["Two 2", "Two 3"]
    assert load_drone(delete_drone("Two")).camera_tilt == 40
    assert not is_own("Two")
    with pytest.raises(InputError, match="not one of your own"):
        delete_drone("racer-5")
