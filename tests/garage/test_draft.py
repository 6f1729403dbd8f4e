import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from dronesim.garage import library
from dronesim.garage.catalogue import shipped_parts
from dronesim.garage.draft import Draft, forget_aside, set_aside, take_back
from dronesim.garage.figures import FEEBLE
from dronesim.garage.files import load_drone
from dronesim.garage.fitting import misfits
from dronesim.garage.refit import refit, swapped, with_parts
from dronesim.storage.errors import InputError
from dronesim.storage.folders import user_folder

PARTS = shipped_parts()


@pytest.mark.parametrize("stock", ["whoop-65", "longrange-7"])
def test_room_can_be_made_for_every_part_in_a_drone_that_still_flies(stock):
    draft = Draft.open(stock, PARTS)
    for part in PARTS.values():
        kit = refit(draft.kit, part, PARTS)
        assert part in kit
        assert not misfits(kit)
        if misfits(with_parts(draft.kit, part)):
            assert draft.with_kit(kit).thrust_to_weight >= FEEBLE, part.id
        else:
            assert kit == with_parts(draft.kit, part)


def test_a_digital_camera_changes_only_the_transmitter():
    kit = load_drone("racer-5").kit
    camera = next(p for p in PARTS.values() if p.kind == "camera" and (p.system, p.mount) == ("digital", "micro"))
    assert [new.kind for _, new in swapped(kit, refit(kit, camera, PARTS))] == ["camera", "video_transmitter"]


def test_a_part_that_nothing_takes_is_given_up_on():
    kit = load_drone("racer-5").kit
    assert refit(kit, replace(kit.motor, id="odd", mount="99mm"), PARTS) is None


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(sorted(PARTS)) | st.integers(-30, 90), max_size=6))
def test_undo_goes_back_to_the_start_and_redo_to_the_end(edits):
    draft = Draft.open("racer-5", PARTS)
    start = draft.build
    for edit in edits:
        draft.tilt_camera(edit) if isinstance(edit, int) else draft.fit(refit(draft.kit, PARTS[edit], PARTS))
    end = draft.build
    while draft.can_undo:
        draft.undo()
    assert (draft.build, draft.changed) == (start, False)
    while draft.can_redo:
        draft.redo()
    assert draft.build == end


def test_renaming_leaves_unsaved_edits_unsaved():
    draft = Draft.open("trainer", PARTS)
    draft.save("One")
    draft.tilt_camera(50)
    draft.rename("Two")
    assert (load_drone("Two").camera_tilt, draft.changed, library.is_own("One")) == (15, True, False)


@pytest.mark.parametrize("name", ["", "   ", "\0", "../../up", "😀" * 80, "x" * 80])
def test_any_name_in_a_file_can_be_shared_and_imported(name):
    path = library.share_build(replace(load_drone("trainer").build, name=name))
    assert path.parent == user_folder() / "exports"
    build = library.read_build(path)
    library.save_build(replace(build, name=(kept := library.free_name(library.plain_name(build)))))
    assert library.is_own(kept)


def test_work_set_aside_comes_back_as_changes_to_its_drone():
    draft = Draft.open("trainer", PARTS)
    draft.save("Mine")
    draft.tilt_camera(50)
    set_aside(draft)
    again = take_back(PARTS)
    assert (again.build, again.origin, again.changed) == (draft.build, "Mine", True)
    forget_aside()
    assert take_back(PARTS) is None


def test_damaged_work_set_aside_is_kept():
    set_aside(Draft.open("trainer", PARTS))
    (path := user_folder() / "drones" / "unsaved" / "draft.toml").write_text("[[")
    with pytest.raises(InputError, match="damaged-1"):
        take_back(PARTS)
    assert path.with_name("draft.toml.damaged-1").read_text() == "[["
