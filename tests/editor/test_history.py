"""Random edits, undone and redone, saved and loaded."""

import tomllib
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from dronesim.course.course import build_course
from dronesim.course.datum import GatePoint
from dronesim.course.objects import Kind, Placed
from dronesim.course.saving import track_text
from dronesim.course.track import MAX_OBJECTS, MAX_ROUTE, TRACK_FORMAT, Pass, Track, load_track
from dronesim.editor import arranging, edits, routing, transforms
from dronesim.editor.changes import PAD
from dronesim.editor.columns import COLUMNS
from dronesim.editor.document import Document
from dronesim.editor.preferences import Preferences
from dronesim.editor.state import EditorState, Tool
from dronesim.editor.table import ObjectTable
from dronesim.editor.tool_controller import ToolController
from dronesim.editor.typed import TypingError
from dronesim.storage.document import build_document
from dronesim.storage.errors import InputError

BUILT_IN = [kind for kind in Kind if kind is not Kind.MESH]
ORIGINAL = Track(
    name="Mixed",
    route=("a", "-b.3", "flag", "b.1", "a"),
    objects=(
        Placed(id="a", kind=Kind.GATE, position=(10.123456789, 0, 1.1)),
        Placed(kind=Kind.GATE, position=(5, -8, 1.1), rotation=(3, 4, 500)),
        Placed(id="b", kind=Kind.LADDER, position=(20, 10, 1.1), rotation=(0, 0, 90)),
        Placed(kind=Kind.BOX, position=(0, 10, 1), size=(2, 3, 2)),
        Placed(id="flag", kind=Kind.FLAG, position=(5, 20, 0)),
    ),
)


def key_at(state, n):
    keys = [PAD, *sorted(state.content.objects)]
    return keys[n % len(keys)]


def stroke(state, n, x, tool, *, cancel=False):
    tools, state.tool = ToolController(state), tool
    at = state.viewpoint.project(state.item(key_at(state, n)).position)[0][0] + (n % 3) * 25
    tools.press(tuple(at))
    for share in (0.5, 1):
        tools.move((at[0] + 4 * x * share, at[1] + x * share))
    tools.cancel() if cancel else tools.release()


def on_route(change):
    return lambda d, n, x: d.content.route and d.document.do(change(d.content, n % len(d.content.route), x))


def rename(state, n, x):
    placed = replace(state.content[key := key_at(state, n)], id=("a", "b.2", "é ✓", "B", "x")[int(x) % 5])
    if key != PAD and not edits.id_fault(state.content, key, placed):
        state.put({key: placed}, "Rename")


def ladders(state, n, x):
    objects = state.content.objects.items()
    state.put({k: replace(p, size=(1, 1, 2 + n % 7)) for k, p in objects if p.kind is Kind.LADDER}, "Resize")


def type_into_table(state, n, x):
    table, column = ObjectTable(state), COLUMNS[n % len(COLUMNS)]
    texts = column.choices or (f"{x:.2f}", f"{abs(x):.0f}'6\"", f"{x:.0f}", "2 x 1", "3:top, -1", "b", "")
    with suppress(TypingError):
        table.enter(
            range(len(table.keys)) if x < -15 else [int(7 * x) % (len(table.keys) + 1)],
            column,
            texts[int(x) % len(texts)],
        )


def place_prefab(state, n, x):
    if arranging.chosen_objects(state) and len(state.document.selection) < 20:
        state.hold(Placed(kind=Kind.MARKER, position=(0, 0, 0)), arranging.selection_as_prefab(state, "Part"))
        stroke(state, n, x, Tool.PLACE)


MOVES = {
    "cell": type_into_table,
    "rows": lambda d, n, x: ObjectTable(d).paste(len(d.content.objects) + 1, 0, f"cube\t{x:.1f}\t{n}\t\t1\ntunnel"),
    "measure": lambda d, n, x: (setattr(d, "origin", key_at(d, n)), setattr(d, "anchor", list(GatePoint)[n % 3])),
    "group": lambda d, n, x: arranging.group(d) if x > -10 else arranging.ungroup(d),
    "mirror": lambda d, n, x: arranging.mirror(d, n % 2),
    "align": lambda d, n, x: arranging.align(d, n % 3),
    "space": lambda d, n, x: arranging.space_evenly(d),
    "repeat": lambda d, n, x: len(d.document.selection) < 20 and arranging.repeat(d, 1 + n % 2, 3, 9 * x),
    "prefab": place_prefab,
    "opening": on_route(lambda content, n, x: routing.next_opening(content, n)),
    "place": lambda d, n, x: (d.take_up(BUILT_IN[n % len(BUILT_IN)]), stroke(d, n, x, Tool.PLACE)),
    "pad": lambda d, n, x: (d.take_up(None), stroke(d, n, x, Tool.PLACE)),
    "select": lambda d, n, x: d.document.toggle(key_at(d, n)),
    "all": lambda d, n, x: d.select_all(),
    "drag": lambda d, n, x: stroke(d, n, x, (Tool.MOVE, Tool.ROTATE, Tool.SCALE, Tool.ROUTE)[n % 4]),
    "cancel": lambda d, n, x: stroke(d, n, x, Tool.MOVE, cancel=True),
    "nudge": lambda d, n, x: d.nudge(n % 3 - 1, 1),
    "tumble": lambda d, n, x: d.put(transforms.turned(d.selected, (1, 2, 3), np.eye(3)[n % 3], 9 * x), "Rotate"),
    "delete": lambda d, n, x: d.delete(),
    "duplicate": lambda d, n, x: d.duplicate(),
    "paste": lambda d, n, x: d.paste(d.copy() or "", np.array([x, n, 0.0])),
    "drop": lambda d, n, x: d.drop(),
    "face": lambda d, n, x: d.face_the_line(),
    "rename": rename,
    "ladders": ladders,
    "route": lambda d, n, x: d.add_to_route(key_at(d, n)),
    "flip": on_route(lambda content, n, x: routing.flip(content, n)),
    "remove": on_route(lambda content, n, x: routing.remove(content, n)),
    "reorder": on_route(lambda content, n, x: routing.move(content, n, int(x) % len(content.route))),
    "reverse": lambda d, n, x: d.document.do(routing.reverse(d.content)),
    "details": lambda d, n, x: d.document.do(edits.set_details(d.content, "Laps", laps=n + 1, circuit=x > 0)),
    "undo": lambda d, n, x: d.document.undo(),
    "redo": lambda d, n, x: d.document.redo(),
}


@settings(max_examples=120)
@given(st.lists(st.tuples(st.sampled_from(sorted(MOVES)), st.integers(0, 99), st.floats(-20, 20)), min_size=8))
def test_any_edits_undone_give_the_original_and_redone_give_the_result(moves):
    document = Document(ORIGINAL)
    state, seen = EditorState(document, Preferences()), {0: ORIGINAL}
    document.select([0, 2])
    for name, n, x in moves:
        steps = len(document.undos)
        MOVES[name](state, n, x)
        assert len(document.undos) <= steps + 1
        assert seen.setdefault(document.version, document.content.track()) == document.content.track()
    result, steps = document.content.track(), len(document.undos)

    assert build_document("track", tomllib.loads(track_text(result)), Track, TRACK_FORMAT) == result
    while document.undos:
        document.undo()
        assert document.content.track() == seen[document.version]
        assert all(key in document.content for key in document.selection)
    assert document.content.track() == ORIGINAL
    assert track_text(document.content.track()) == track_text(ORIGINAL)
    assert not document.unsaved
    for _ in range(steps):
        document.redo()
    assert document.content.track() == result


def test_a_new_edit_ends_redo_and_one_that_changes_nothing_is_no_step():
    state = EditorState(document := Document(ORIGINAL), Preferences())
    document.select([0])
    state.delete()
    document.undo()
    state.put(state.selected, "Nothing")

    assert (document.selection, len(document.undos), len(document.redos)) == ((0,), 0, 1)
    state.turn(1)
    assert (len(document.undos), len(document.redos)) == (1, 0)


def test_the_route_follows_names_and_loses_what_is_gone():
    state = EditorState(document := Document(ORIGINAL), Preferences())
    state.put({2: replace(state.content[2], id="stack")}, "Rename")
    assert state.content.track().route == ("a", "-stack.3", "flag", "stack.1", "a")
    state.put({2: replace(state.content[2], size=(1, 1, 2))}, "Resize")
    document.select([0])
    state.delete()

    assert state.content.track().route == ("flag", "stack.1")
    with pytest.raises(InputError, match="another object is called 'flag'"):
        state.put({2: replace(state.content[2], id="flag")}, "Rename")


def test_edits_past_a_files_limits_are_refused_whole():
    document = Document(ORIGINAL)
    with pytest.raises(InputError, match="at most 20000 objects"):
        edits.add(document, [ORIGINAL.objects[3]] * MAX_OBJECTS, "Paste")
    document.content.route = (Pass("a"),) * MAX_ROUTE
    with pytest.raises(InputError, match="at most 2000 steps"):
        edits.add(document, ORIGINAL.objects[:1], "Place", route=True)

    assert (len(document.content.objects), document.unsaved) == (5, False)


@pytest.mark.parametrize("name", ["forest-descent", "field-nationals"])
def test_what_the_editor_shows_after_edits_is_what_will_be_flown(name):
    state = EditorState(Document(load_track(name)), Preferences())
    for kind in BUILT_IN:
        state.take_up(kind)
        state.place(state.ghost(np.array([3.0 * len(state.content.objects), 4.0, 30.0])))
    state.layout.update()
    state.document.select([1, 2])
    state.nudge(3, 2, 1)
    state.layout.update()

    course, shown = build_course(state.content.track()), state.layout.groups[0].pieces
    shown = shown[[state.content[key].kind is not Kind.WAYPOINT for key in shown["owner"].tolist()]]
    flown = course.pieces[course.pieces["owner"] < len(course.track.objects)]
    for field in ("position", "axes", "half", "owner", "material"):
        np.testing.assert_allclose(shown[field], flown[field], atol=1e-3)
