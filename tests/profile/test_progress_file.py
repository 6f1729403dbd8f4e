"""The career's version of the progress file: its frozen sample, the migration to it, and damage to it."""

import os
import sqlite3
import tempfile
from contextlib import closing
from datetime import date
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dronesim.client.screens.career.logbook import lap_chart
from dronesim.course.daily import daily_track
from dronesim.course.elements import Element
from dronesim.game.cups import CUPS
from dronesim.profile import logbook
from dronesim.profile.advice import what_to_practise
from dronesim.profile.cups import CupBook
from dronesim.profile.database import Database, database_path
from dronesim.profile.freestyle import FreestyleRecords
from dronesim.profile.logbook import Logbook
from dronesim.profile.wallet import Wallet

DAY = date(2027, 1, 6)


def load(sample):
    database_path().parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(database_path())) as connection:
        connection.executescript(sample.read_text())


def rows(connection):
    return {line for line in connection.iterdump() if line.startswith("INSERT")}


def test_the_migration_keeps_every_row_of_the_released_file(home, samples):
    home.mkdir()
    database_path().write_bytes((samples / "df2ff7a" / "home" / "progress.sqlite").read_bytes())
    with closing(sqlite3.connect(database_path())) as connection:
        before, version = rows(connection), connection.execute("PRAGMA user_version").fetchone()
    assert (version, len(before) > 10) == ((4,), True)
    assert Database(pytest.fail).read(rows) == before


def test_the_frozen_sample_opens_whole(samples):
    load(samples / "progress-5.sql")
    book, log, port = (
        CupBook(wallet := Wallet(pytest.fail), pytest.fail),
        Logbook(pytest.fail),
        FreestyleRecords("port"),
    )
    book.refresh()
    club, course = book[CUPS["club"]], log.course(daily_track(DAY), "5-inch 6S")
    assert (wallet.credits, port.best_score, port.gaps) == (1135, 4200, {"Letterbox"})
    assert (club.attempt, club.trophy, club.over, club.yours.rank, club.yours.points) == (2, 2, False, 3, 6)
    assert (course.daily, course.best, course.laps.tolist()) == (DAY, 18.25, [19.5, 18.25, 70.001])
    assert (log.seconds_by_day, log.seconds_by_activity) == ({DAY: 61.5}, {"racing": 61.5})
    assert (log.in_laps(Element.DIVE, DAY), log.drilled_lately(Element.SPLIT_S, "left")) == ((3, 1), (2, 0))


@settings(max_examples=60)
@given(st.integers(1, 20), st.integers(1, 160), st.integers(1, 255))
def test_whatever_stored_byte_is_damaged_the_career_opens(samples, page, back, flipped):
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, DRONESIM_HOME=folder):
        load(samples / "progress-5.sql")
        content = bytearray(database_path().read_bytes())
        content[(4096 * page - back) % len(content)] ^= flipped  # A page keeps its rows at its end.
        database_path().write_bytes(content)
        book = CupBook(Wallet((told := []).append), told.append)
        book.refresh()
        with patch.object(logbook, "_readable_tracks", dict):
            log = Logbook(told.append)
        assert what_to_practise(log, DAY)
        assert all(lap_chart(course).curves for course in log.courses if course.days)
        assert (book.trouble, log.trouble) == (None, None)
