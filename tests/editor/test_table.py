"""Typed figures, the object table, and arranging."""

import math
import shutil
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from dronesim.course.course import build_course
from dronesim.course.datum import GatePoint
from dronesim.course.objects import ROUTE_KINDS, Kind, Placed, Side
from dronesim.course.saving import save_track
from dronesim.course.track import Track, load_track
from dronesim.editor import arranging, typed
from dronesim.editor.changes import PAD
from dronesim.editor.columns import COLUMNS
from dronesim.editor.document import Document
from dronesim.editor.prefabs import load_prefab, prefab_path, save_prefab, saved_prefabs
from dronesim.editor.preferences import Preferences
from dronesim.editor.state import EditorState, Tool
from dronesim.editor.table import ObjectTable
from dronesim.editor.tool_controller import ToolController
from dronesim.editor.typed import TypingError
from dronesim.storage.errors import InputError

FOOT, INCH = 0.3048, 0.0254
COLUMN = {column.heading: column for column in COLUMNS}


def table_of(track=None, **preferences):
    state = EditorState(Document(track or Track()), Preferences(**preferences))
    return state, ObjectTable(state)


@pytest.mark.parametrize(
    ("text", "metres"),
    [
        ("64ft", 64 * FOOT),
        (" 64 Feet ", 64 * FOOT),
        ("5'6\"", 66 * INCH),
        ("5\u2032 6\u2033", 66 * INCH),
        ("5\u20196\u201d", 66 * INCH),
        ("5'6''", 66 * INCH),
        ("-5' 6", -66 * INCH),
        ("5'-6 1/2\"", 66.5 * INCH),
        ("5 ft. 6½ in.", 66.5 * INCH),
        ("3/4in", 0.75 * INCH),
        ("1m 20cm", 1.2),
        ("\u22122,5", -2.5),
        ("1,300", 1.3),
        (".5yd", 0.4572),
    ],
)
def test_a_length_is_read_as_a_builder_writes_it(text, metres):
    assert typed.length(text) == pytest.approx(metres)


@pytest.mark.parametrize(
    "text", ["", "-", "ft", "5 6", "6\"5'", "5'5'", "1m20", "5kg", "1/0", "nan", "1e999", "5'-", "--5"]
)
def test_what_is_no_length_is_refused(text):
    with pytest.raises(TypingError, match="such as"):
        typed.length(text)


@given(st.floats(-10_000, 10_000), st.booleans())
def test_a_length_reads_back_as_it_is_shown(metres, feet):
    shown = typed.length_text(metres, feet=feet)
    assert typed.length(shown, FOOT if feet else 1) == pytest.approx(metres, abs=0.051 * INCH if feet else 0.00051)


@given(st.integers(0, 999), st.integers(0, 11), st.sampled_from(["{}'{}\"", "{}' {}", "{}ft {}in", "{} FT-{} IN"]))
def test_feet_and_inches_add_up_under_one_sign(feet, inches, form):
    text = form.format(feet, inches)
    assert typed.length(text) == -typed.length(f"-{text}") == pytest.approx((12 * feet + inches) * INCH)


@given(st.one_of(st.text(max_size=12), st.text("0123456789'\" -/.,xmft:", max_size=12)), st.sampled_from(COLUMNS))
def test_any_text_in_any_cell_is_taken_as_one_step_or_refused_whole(text, column):
    before = Track(route=("a.2",), objects=(Placed(id="a", kind=Kind.LADDER, position=(1, 2, 3)),))
    state, table = table_of(before)
    for row in range(3):
        with suppress(TypingError):
            table.enter([row], column, text)
        assert len(state.document.undos) <= 1
        state.document.undo()
        assert state.content.track() == before


def test_a_figure_typed_to_a_leg_stays_true_as_the_gate_is_turned_and_resized():
    state, table = table_of(replace(Track(), start=replace(Track().start, position=(-25, 13, 0))), feet=True)
    state.origin, state.anchor = PAD, GatePoint.LEFT_LEG
    for heading, text in (("X", "64"), ("Y", "-5'6\""), ("Yaw", "90"), ("Size", "7 x 6 ft"), ("Frame", "18in")):
        table.enter([1], COLUMN[heading], text)

    assert state.content[0].position == pytest.approx((-25 + (64 + 5) * FOOT, 13 - 5.5 * FOOT, 4.5 * FOOT), abs=2e-4)
    assert [table.text(1, COLUMN[heading]) for heading in ("X", "Y", "Size")] == ["64'", "-5' 6\"", "7' \u00d7 6'"]
    state.origin = 0
    assert [table.text(row, COLUMN["X"]) for row in (0, 1)] == ["-64'", "0'"]
    assert not table.takes(1, COLUMN["X"])


def test_a_spreadsheets_rows_are_pasted_as_one_step_or_not_at_all():
    state, table = table_of()
    table.paste(1, 0, 'tunnel\t10\t0\r\nflag\t"20\'6"""\t5\t90\t1\tl\r\ndouble\t30\t9\t\t4:2, -5:1\r\n')
    track = state.content.track()

    assert track.route == ("flag-1", "tunnel-1.in", "tunnel-1.out", "double-gate-1.2", "-double-gate-1.1")
    assert (track.objects[1].position, track.objects[1].side) == ((6.2484, 5, 0), Side.LEFT)
    with pytest.raises(TypingError, match="Pasted row 2: Enter a length"):
        table.paste(3, 1, "1\t2\n3\tfour")
    assert (state.content.track(), len(state.document.undos)) == (track, 1)


def test_a_gate_that_becomes_a_tunnel_is_flown_in_and_out_and_back():
    gate = Placed(id="gate-1", kind=Kind.GATE, position=(5, 0, 1.0668))
    state, table = table_of(before := Track(route=("gate-1", "-gate-1"), objects=(gate,)))
    table.enter([1], COLUMN["Kind"], "tun")
    assert state.content.track().route == ("tunnel-1.in", "tunnel-1.out", "-tunnel-1.out", "-tunnel-1.in")
    table.enter([1], COLUMN["Kind"], "g")
    assert state.content.track() == before


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("kind", sorted(ROUTE_KINDS))
def test_a_mirrored_route_is_the_routes_mirror_image(kind, axis):
    placed = Placed(id="a", kind=kind, position=(8, 3, 6), rotation=(10, 20, 30), side=Side.LEFT)
    track = Track(route=(*placed.opening_ids, f"-{placed.opening_ids[0]}"), objects=(placed,))
    state, _ = table_of(track)
    state.select_all()
    arranging.mirror(state, axis)
    flip = 1 - 2 * np.eye(3)[axis]

    for before, after in zip(build_course(track).route, build_course(state.content.track()).route, strict=True):
        assert after.aim == pytest.approx(before.aim * flip + np.eye(3)[axis] * placed.position[axis], abs=1e-3)
        assert after.normal == pytest.approx(before.normal * flip, abs=1e-4)
    assert len(state.document.undos) == 1


def test_objects_are_aligned_by_their_legs_spaced_evenly_and_repeated_with_their_route():
    spots = {"a": (0, 1, 1.524), "b": (30, 2, 3), "c": (4, 5, 1.524)}
    gates = tuple(
        Placed(id=n, kind=Kind.GATE, position=(x, y, 2), size=(w, 2), frame=0.2) for n, (x, y, w) in spots.items()
    )
    state, _ = table_of(Track(route=("c", "-a"), objects=gates))
    state.document.select([0, 1, 2])
    state.anchor = GatePoint.RIGHT_LEG
    arranging.align(state, 1)
    assert [state.content[key].position[1] for key in range(3)] == pytest.approx([5, 5.738, 5])
    arranging.space_evenly(state)
    assert state.content[2].position == pytest.approx((15, 5.369, 2))

    state.document.select([0, 2])
    arranging.group(state)
    arranging.repeat(state, 2, 10, 90)
    track = state.content.track()
    assert track.route == ("c", "-a", "c-1", "-a-1", "c-2", "-a-2")
    assert [(p.position[1], p.group) for p in track.objects[3::2]] == [(15, "group-2"), (25, "group-3")]
    assert len(state.document.undos) == 4


def test_a_click_takes_a_group_and_a_second_its_member(samples):
    state, _ = table_of(load_track(samples / "track-2-gates.toml"))
    tools, at = ToolController(state), tuple(state.viewpoint.project(state.content[4].position)[0][0])
    for expected in ((3, 4), (4,)):
        tools.press(at)
        tools.release()
        assert state.document.selection == expected
        state.tool = Tool.ROTATE  # Whose handles leave the middle free.


def test_a_prefab_is_put_down_in_another_track_with_its_route_and_model(samples, tmp_path):
    shutil.copytree(samples / "track-2", tmp_path / "source")
    model = next(p for p in load_track(next((tmp_path / "source").glob("*.toml"))).objects if p.file)
    track = load_track(samples / "track-2-gates.toml")
    state, _ = table_of(replace(track, objects=(*track.objects, replace(model, position=(15, 20, 0)))))
    state.document.select([3, 4, 6])
    save_prefab(arranging.selection_as_prefab(state, "Back straight"))
    shutil.rmtree(tmp_path / "source")
    prefab_path("Broken").write_text(
        "format = 1\nname = 'Broken'\nroute = ['x']\n[[objects]]\nkind='gate'\nposition=[0,0,1]"
    )
    prefab, broken = saved_prefabs().values()

    other, _ = table_of()
    other.hold(Placed(kind=Kind.MARKER, position=(0, 0, 0)), prefab)
    for x in (0, 50):
        other.spin = 90
        other.place(other.ghost(np.array([x, 0.0, 0.0])))
    made = other.content.track()
    assert made.route[:5] == ("corner.in", "corner.left", "double.2", "-double.1", "corner-1.in")
    assert [(p.position, p.rotation[2], p.group) for p in made.objects[::3]] == [
        ((0, 9, 1.0668), 180, "Back straight"),
        ((50, 9, 1.0668), 180, "Back straight-2"),
    ]
    assert (made.objects[2].digest, len(other.document.undos)) == (model.digest, 2)
    assert isinstance(broken, InputError)
    assert "no object has the id 'x'" in str(broken)


def test_a_released_track_is_unchanged_by_retyping_every_cell_and_saving(samples, tmp_path):
    for path in (*samples.glob("track-1*.toml"), *(samples / "df2ff7a" / "home" / "tracks").glob("*.toml")):
        state, table = table_of(track := load_track(path), feet=True)
        state.origin, state.anchor = PAD, GatePoint.LEFT_LEG
        table.paste(0, 0, table.copied(range(len(table.keys)), COLUMNS))
        save_track(state.content.track(), tmp_path / "saved.toml")

        assert not state.document.unsaved
        assert (tmp_path / "saved.toml").read_text(encoding="utf-8").startswith("format = 1\n")
        assert load_track(tmp_path / "saved.toml") == track


def test_the_frozen_prefab_opens_whole(samples):
    prefab = load_prefab(samples / "editor-prefab-1.toml")
    assert (prefab.name, prefab.steps) == ("Split-S", [(0, 1, True), (0, 0, False), (1, 0, True)])
    assert math.dist(*(placed.position[:2] for placed in prefab.placed_at((5, 5, 0), 30))) == pytest.approx(6, abs=1e-3)
