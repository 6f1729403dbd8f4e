"""Autosave, recovery, preferences and the clipboard."""

import shutil

import numpy as np
import pytest

from dronesim.course.track import Track
from dronesim.editor import recovery
from dronesim.editor.document import Document
from dronesim.editor.opening import document_from
from dronesim.editor.preferences import Preferences, load_preferences
from dronesim.editor.state import EditorState
from dronesim.storage.folders import find_file


def test_unsaved_work_is_on_disk_within_seconds_and_gone_once_it_is_undone():
    document, _ = document_from(find_file("tracks", "field-club"))
    state, autosave = EditorState(document, Preferences()), recovery.Autosave(document)
    document.select([3])
    state.turn(1)
    autosave.advance(2 * recovery.EVERY)

    (work,), troubles = recovery.recovered_work()
    assert (work.track, work.path, troubles) == (document.content.track(), None, [])
    document.undo()
    autosave.advance(2 * recovery.EVERY)
    assert recovery.recovered_work() == ([], [])


def test_the_first_recovery_format_opens_and_a_cut_file_is_kept_aside(samples):
    (folder := recovery.recovery_folder()).mkdir(parents=True)
    whole = shutil.copy(samples / "editor-recovery-1.json", folder / "a.json")
    (folder / "b.json").write_bytes(whole.read_bytes()[:70])

    (work,), (trouble,) = recovery.recovered_work()

    assert (work.track.name, work.track.route) == ("Half done", ("-gate-1",))
    assert "b.json.damaged-1" in trouble
    assert (folder / "b.json.damaged-1").stat().st_size == 70


def test_the_first_preferences_format_opens(samples, home):
    (home / "editor").mkdir(parents=True)
    shutil.copy(samples / "editor-preferences-1.toml", home / "editor" / "preferences.toml")

    assert load_preferences(Preferences()) == Preferences(True, 2.0, 45.0, False, False)


def test_a_clipping_pastes_onto_the_surface_with_ids_of_its_own(samples):
    state, text = EditorState(Document(Track()), Preferences()), (samples / "editor-clipping-1.json").read_text()
    for x in (7.0, 9.0):
        assert state.paste(text, np.array([x, 1, 0]))

    pasted = [(placed.id, placed.position, placed.side) for placed in state.content.track().objects]
    assert pasted == [("flag-1", (7, 1, 0), "left"), ("flag-2", (9, 1, 0), "left")]


@pytest.mark.parametrize(("old", "new"), [("{", "dear sir"), ("[4,", "[1e999,"), ('"flag"', '"moat"'), (":1,", ":2,")])
def test_other_text_is_not_pasted(samples, old, new):
    state = EditorState(Document(Track()), Preferences())

    assert not state.paste((samples / "editor-clipping-1.json").read_text().replace(old, new), None)
    assert not state.document.unsaved
