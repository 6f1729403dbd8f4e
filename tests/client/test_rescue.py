"""An unexpected error, or a full disk, as the game ends."""

import errno
import os

import pygame
import pytest

from dronesim.cli.windowed import game_window
from dronesim.client.flight.launch import start_flight
from dronesim.client.plan import FlightPlan
from dronesim.client.screens.editor.screen import EditorScreen
from dronesim.client.screens.workbench.screen import WorkbenchScreen
from dronesim.client.shell.app import App, Screen
from dronesim.editor import edits
from dronesim.editor.document import Document
from dronesim.editor.recovery import recovered_work
from dronesim.garage.catalogue import load_catalogue
from dronesim.garage.draft import take_back
from dronesim.profile.settings import SettingsStore
from dronesim.render.quality import Quality
from dronesim.replay import library
from dronesim.storage.faults import log_folder
from tests.replay.runs import OVAL, racer
from tools.client_rig import Rig, WoundClock

SIZE = (480, 270)


class Broken(Screen):
    def draw(self, canvas):
        raise ZeroDivisionError("no laps")


class Unclosable(Screen):
    def close(self):
        raise KeyError("second")


@pytest.fixture
def dialogs(display, monkeypatch):
    """The title and text of each last dialog. `dialogs.answers` are the keys pressed at each, or a deed and keys."""

    class Seen(list):
        answers = iter(())

    def run(app, until):
        rig = Rig(app)
        rig.wait(0.3)
        seen.append((rig.top.title, rig.top.text))
        for step in next(seen.answers, ["return"]):
            step() if callable(step) else rig.tap(step)
        rig.frame()
        assert until()

    seen = Seen()
    monkeypatch.setattr(App, "run", run)
    return seen


def rig_of(app):
    app.clock = WoundClock()
    app.push(Screen(app))
    return Rig(app)


def edit_a_track(app):
    document = Document(OVAL)
    app.push(EditorScreen(app, document))
    document.do(edits.set_details(document.content, "Name", name="Unsaved oval"))


def crash(*steps, **options):
    with pytest.raises(SystemExit) as end, game_window(SIZE, **options) as app:  # noqa: PT012
        rig = rig_of(app)
        for step in steps:
            step(rig)
        app.push(Broken(app))
        rig.frame()
    assert end.value.code == 3
    (log,) = log_folder().iterdir()
    return log


def test_an_unexpected_error_saves_every_kind_of_work_and_names_its_log(dialogs, capsys):
    def work(rig):
        rig.open(WorkbenchScreen(rig.app)).bench.draft.tilt_camera(41)
        edit_a_track(rig.app)
        start_flight(rig.app, FlightPlan(OVAL, racer(), autopilot=True, quality=Quality.LOW))
        for _ in range(90):
            rig.frame(drawn=False)
        rig.app.settings.edit("chosen", track="split-s", save=False)  # As in the middle of a drag.

    log = crash(work)

    assert [work.track.name for work in recovered_work()[0]] == ["Unsaved oval"]
    assert take_back(load_catalogue()).build.camera_tilt == 41
    assert SettingsStore().current.chosen.track == "split-s"
    assert [one.summary.seconds for one in library.listing()] == [pytest.approx(1.5, abs=0.1)]
    assert all(words in log.read_text("utf-8") for words in ("in draw", "no laps", "FlightScreen > Broken", "numba"))
    ((_, text),) = dialogs
    assert str(log) in text
    assert text.endswith("Your work has been saved.")
    assert capsys.readouterr().err == f"dronesim: {text}\n"


def test_a_screen_that_fails_to_close_does_not_cost_the_work_below_it(dialogs, capsys):
    log = crash(lambda rig: edit_a_track(rig.app), lambda rig: rig.app.push(Unclosable(rig.app)), attended=False)

    assert len(recovered_work()[0]) == 1
    assert all(words in log.read_text("utf-8") for words in ("no laps", "second"))
    assert "may not have been saved" in capsys.readouterr().err
    assert dialogs == []


def refuse(_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("relents", [True, False])
def test_closing_the_window_on_a_full_disk_offers_to_save_again(dialogs, monkeypatch, capsys, relents):
    sync = os.fsync
    last = [lambda: monkeypatch.setattr(os, "fsync", sync), "return"] if relents else ["right", "return"]
    dialogs.answers = iter([["escape"], last])
    with game_window(SIZE) as app:
        rig = rig_of(app)
        rig.open(WorkbenchScreen(app)).bench.draft.tilt_camera(41)
        edit_a_track(app)
        monkeypatch.setattr(os, "fsync", refuse)
        pygame.event.post(pygame.Event(pygame.QUIT))
        rig.frame(drawn=False)

    assert [title for title, _ in dialogs] == ["Your work is not saved"] * 2
    assert all(words in dialogs[0][1] for words in ("The track", "The drone", "No space left"))
    assert len(recovered_work()[0]) == bool(take_back(load_catalogue())) == relents
    assert ("The track was not saved" in capsys.readouterr().err) != relents


def test_a_refusal_that_no_screen_expected_is_a_dialog_and_the_game_goes_on(menus):
    class Careless(Screen):
        def update(self, seconds):
            raise PermissionError(errno.EACCES, "Permission denied", "ghosts.toml")

    menus.app.push(Careless(menus.app))
    menus.frame()
    assert menus.top.text == "ghosts.toml: cannot be used: Permission denied"
