"""A club's own place in the editor: models, the ground photo, the boundary, the logo, and sharing."""

import math
import shutil
from pathlib import Path

import numpy as np
import pygame
import pytest
from msgspec import Struct, structs

from dronesim.client.screens.editor.model_box import ModelBox
from dronesim.client.screens.editor.palette import SHELVES
from dronesim.client.screens.editor.screen import EditorScreen
from dronesim.course.objects import Kind
from dronesim.course.track import Track, load_track
from dronesim.editor.document import Document
from dronesim.editor.state import Tool
from dronesim.sharing.packs import install_pack
from tests.client.test_editor import THREE_GATES, answer, chord, on_screen, stroke, until
from tests.client.test_editor_table import figure, fill, keys
from tools.model_rig import barn, write_model


@pytest.fixture
def editor(menus):
    return menus.open(EditorScreen(menus.app, Document(THREE_GATES)))


def click_ground(rig, *points):
    for point in points:
        stroke(rig, on_screen(rig.top, (*point, 0)[:3]))
        rig.frame()
    rig.frame()


def drop_model(rig, path):
    rig.drop(path)
    until(lambda: not isinstance(rig.top, ModelBox) or rig.top.placed, lambda: rig.frame(drawn=False))
    rig.frame()


def written_by(rig, label):
    editor = rig.top
    rig.click(label)
    until(lambda: rig.top is not editor, lambda: rig.frame(drawn=False))
    path = Path(rig.top.text.splitlines()[0])
    rig.click("OK")
    return path


def test_a_dropped_model_is_placed_stood_on_seen_into_and_follows_the_track(menus, editor, tmp_path):
    rig, state, content = menus, editor.state, editor.state.content
    (tmp_path / "scans").mkdir()
    write_model(
        path := tmp_path / "scans" / "barn.glb", np.add(barn(), (40, 0, 7)) / 0.0254 / 2
    )  # Inches, off its origin.
    before = rig.picture()
    drop_model(rig, path)
    for label in ("Up axis", "Drawn in", "Drawn in", "Drawn in"):
        rig.click(label, 0.95)
    assert "6.0 m by 6.0 m, and 2.5 m tall" in rig.texts()
    rig.click("Place it")
    click_ground(rig, (10, 6))
    assert (content[3].position, state.tool) == (pytest.approx((-10, 6, -3.5), abs=1e-3), Tool.MOVE)
    rig.tap("escape")
    x, y = np.multiply(on_screen(editor, (10, 6, 2.5)), 0.4).round().astype(int)
    roofed = rig.picture()
    assert np.abs(roofed - before)[x, y].max() > 30

    stroke(rig, on_screen(editor, (10, 6, 2.5)), on_screen(editor, (10, 5, 2.5)))
    rig.wait(0.05)
    assert content[3].position[1] == 5
    rig.click("Gate")
    click_ground(rig, (10, 5, 2.5))
    state.document.select([3])
    rig.frame()
    rig.click("See inside")
    rig.tap("t")
    click_ground(rig, (11.5, 6.5))
    assert [content[key].position[2] for key in (4, 5)] == pytest.approx([3.5668, 1.0668], abs=1e-3)

    for name in ("Barn", "Barn again"):
        chord(rig, "s", pygame.KMOD_LCTRL | pygame.KMOD_LSHIFT)
        answer(rig, name)
        shutil.rmtree(tmp_path / "scans", ignore_errors=True)
        assert load_track(name).objects == content.track().objects
    rig.click("Mine")
    assert "barn.glb" in rig.labels


def test_a_damaged_model_is_refused_and_one_that_is_too_large_is_a_problem(menus, editor, tmp_path):
    rig = menus
    (tmp_path / "cut.glb").write_bytes(b"glTF\x02\0\0\0")
    drop_model(rig, tmp_path / "cut.glb")
    assert (rig.top.title, editor.state.document.unsaved) == ("This model cannot be used", False)
    rig.click("OK")
    write_model(tmp_path / "barn.glb", barn())
    drop_model(rig, tmp_path / "barn.glb")
    rig.click("Keep its own origin")
    figure(rig, "Scale", "9000")
    until(lambda: editor.inspection.current, lambda: rig.frame(drawn=False, seconds=0.2))
    rig.frame()
    (problem,) = editor.inspection.problems
    assert (rig.top, problem.keys, "Lower its `scale`" in problem.finding.message) == (editor, (3,), True)


def test_a_photo_is_scaled_by_two_clicks_and_a_distance(menus, editor, samples):
    rig, content = menus, editor.state.content
    before = rig.picture()
    rig.drop(samples / "track-2-field" / "field.jpg")
    rig.click("Ground photo")
    laid = content.header.photo
    assert np.abs(rig.picture() - before).mean() > 5
    click_ground(rig, laid.ground_point(0.25, 0.5), laid.ground_point(0.75, 0.5))
    keys(rig, "300ft\n")
    photo = content.header.photo

    assert photo.size[0] == pytest.approx(600 * 0.3048, rel=0.02)  # A click is to the pixel of a small window.
    assert math.dist(photo.ground_point(0.25, 0.5), laid.ground_point(0.25, 0.5)) < 1
    assert (rig.top, editor.state.tool, len(editor.state.document.undos)) == (editor, Tool.MOVE, 2)


def test_a_boundary_is_drawn_in_order_bent_dragged_and_warned_of(menus, editor):
    rig, content = menus, editor.state.content
    rig.tap("t")
    for label in ("Track", "Field", "Draw the boundary"):
        rig.click(label)
    click_ground(rig, (-2, -2), (19, -2), (10, 5), (10, 15), (-2, 15))
    assert content.header.boundary == ((-2, -2), (19, -2), (10, 5), (10, 15), (-2, 15))
    until(lambda: editor.inspection.current, lambda: rig.frame(drawn=False, seconds=0.2))
    assert [problem.keys for problem in editor.inspection.problems if problem.finding.code == "outside"] == [(1,)]

    stroke(rig, on_screen(editor, (10, 5, 0)), on_screen(editor, (19, 14, 0)))
    rig.frame()
    click_ground(rig, (8, 0))
    rig.hold("left shift")
    click_ground(rig, (10, 15))
    assert content.header.boundary == ((-2, -2), (8, 0), (19, -2), (19, 14), (-2, 15))
    assert len(editor.state.document.undos) == 6


def unset(*tables):
    """The keys that all of these tables, and the tables within them, leave as a file with nothing in it has them."""
    for field in structs.fields(tables[0]):
        values = [getattr(table, field.name) for table in tables]
        items = [item for value in values for item in (value if isinstance(value, tuple) else [value])]
        if inner := [item for item in items if isinstance(item, Struct)]:
            yield from (f"{field.name}.{key}" for key in unset(*inner))
        elif all(value == field.default for value in values):
            yield field.name


def test_every_key_of_the_format_is_set_and_the_track_is_packed_and_exported(menus, samples, tmp_path, monkeypatch):
    rig = menus
    editor = rig.open(EditorScreen(rig.app, Document(Track())))
    content = editor.state.content
    drop_model(rig, samples / "track-2" / "models" / "wall.obj")
    rig.click("Keep its own origin")
    rig.click("Table")
    fill(rig, 0, "X", "-5\t2\t30")
    fill(rig, 2, "Kind", "lad\t9\t9\t45\t\t\t2x2x4\t3\t\tstack\tkit\t5\t6\t8in\tn\tn\tn\t#123456\twood")
    keys(rig, "flag\t20\t0\t\t\tleft\n")
    fill(rig, 1, "Scale", "0.5\tz")
    rig.click("Table")
    rig.top.show_panel("Route")  # A tool is called Route too.
    rig.frame()
    for label in ("Step 1", "Opening", "Opening", "Track", "Drone", "Shape"):
        rig.click(label, 0.9)
    rig.click("Map", 0.5)
    figure(rig, "Laps", "7")
    for page, label in (("Race", "track name"), ("Share", "About"), ("Share", "Author"), ("Share", "Licence")):
        rig.click(page)
        rig.click(label)
        answer(rig, f"Our {label}")
    for name, use in (("club.png", "Club logo"), ("field.jpg", "Ground photo")):
        rig.drop(samples / "track-2-field" / name)
        rig.click(use)
    figure(rig, "Wind", "18km/h\t90\t-1\t2")
    figure(rig, "X", "3\t4\t80\t15")
    rig.click("Around the course")
    track = content.track()

    assert list(unset(track)) == []
    assert {sample.kind for shelf in SHELVES.values() for sample in shelf.values() if sample} == set(Kind) - {Kind.MESH}
    assert (track.route[0], track.wind.velocity, track.objects[1].frame) == ("stack.3", (0, 5, -1), 0.2032)
    rig.click("Share")
    assert "stack" in written_by(rig, "Export CSV").read_text(encoding="utf-8")
    assert "Our Author" in written_by(rig, "Export TrackDraw").read_text(encoding="utf-8")
    pack = written_by(rig, "Save a pack")
    monkeypatch.setenv("DRONESIM_HOME", str(tmp_path / "friend"))
    assert load_track(install_pack(pack)[0].kept.id) == track
