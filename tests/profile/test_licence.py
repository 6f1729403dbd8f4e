import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from dronesim.profile.account import STARTING_CREDITS
from dronesim.profile.database import database_path
from dronesim.profile.licence import Licence, Record
from dronesim.profile.wallet import Wallet
from dronesim.rules.lessons.faults import Fault
from dronesim.rules.lessons.judge import Award, Verdict
from dronesim.rules.lessons.lesson import Measure, load_lesson
from dronesim.storage.folders import shipped_folder

LESSON = load_lesson(shipped_folder("lessons") / "first-hover.toml")
FAILED = Verdict(Award.NONE, Fault.TOO_HIGH, "", 0, {})
# Ends the process, with no tidying up, just before the given statement of the save.
DYING = """
import os, sqlite3, sys
from tests.profile.test_licence import *
licence, connect = opened(), sqlite3.connect
def dying(*arguments, **options):
    connection = connect(*arguments, **options)
    connection.set_trace_callback(lambda statement: statement.startswith(sys.argv[1]) and os._exit(9))
    return connection
sqlite3.connect = dying
licence.record("first-hover", LESSON, passed(Award.GOLD, 0.1))
os._exit(9)
"""


def passed(award, drift):
    return Verdict(award, None, "", 1, {Measure.DRIFT: drift})


def opened(**options):
    return Licence(Wallet(**options), pytest.fail)


def earned():
    return Wallet().credits - STARTING_CREDITS


def test_each_medal_pays_once_and_the_best_is_kept():
    verdicts = [FAILED, passed(Award.BRONZE, 0.9), passed(Award.BRONZE, 1.1), passed(Award.GOLD, 0.3), FAILED]
    verdicts += [passed(Award.SILVER, 0.6), passed(Award.GOLD, 0.2)]
    assert [opened().record("first-hover", LESSON, verdict) for verdict in verdicts] == [0, 50, 0, 100, 0, 0, 0]
    assert opened()["first-hover"] == Record(Award.GOLD, 0.2, 7, paid=Award.GOLD)
    assert earned() == 150


def test_two_running_copies_pay_a_medal_once():
    copies = opened(), opened()
    assert [licence.record("first-hover", LESSON, passed(Award.SILVER, 0.5)) for licence in copies] == [100, 0]
    assert earned() == 100


@pytest.mark.parametrize(("statement", "kept"), [("INSERT OR REPLACE INTO wallet", False), ("nothing", True)])
def test_a_kill_keeps_the_medal_and_its_credits_or_neither(statement, kept, pytestconfig):
    command = [sys.executable, "-c", DYING, statement]
    assert subprocess.run(command, cwd=pytestconfig.rootpath, timeout=200, check=False).returncode == 9
    assert (opened()["first-hover"].award, earned()) == ((Award.GOLD, 150) if kept else (Award.NONE, 0))
    opened().record("first-hover", LESSON, passed(Award.GOLD, 0.1))
    assert earned() == 150


def test_a_medal_won_while_the_file_is_locked_is_saved_later():
    licence = opened(patience=0.01)
    with closing(sqlite3.connect(database_path(), isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert licence.record("first-hover", LESSON, passed(Award.SILVER, 0.5)) == 0
    assert "locked" in str(licence.trouble)
    assert licence["first-hover"].award is Award.SILVER
    assert (licence.save(), licence.save(), licence.trouble) == (100, 0, None)
    assert opened()["first-hover"] == Record(Award.SILVER, 0.5, 1, paid=Award.SILVER)


def test_a_medal_won_in_the_sandbox_pays_when_it_is_won_again_outside():
    opened(sandbox=lambda: True).record("first-hover", LESSON, passed(Award.GOLD, 0.1))
    verdicts = FAILED, passed(Award.BRONZE, 0.9), passed(Award.GOLD, 0.2), passed(Award.GOLD, 0.2)
    assert [opened().record("first-hover", LESSON, verdict) for verdict in verdicts] == [0, 50, 100, 0]


@pytest.mark.parametrize(("version", "owed"), [(3, 50), (4, 100)])
def test_an_older_file_s_medals_stay_paid(samples, version, owed):
    database_path().parent.mkdir()
    with closing(sqlite3.connect(database_path())) as connection:
        connection.executescript((samples / f"progress-{version}.sql").read_text())
        if version == 3:
            connection.executescript("INSERT INTO lessons VALUES ('first-hover', 2, 0.5, 3)")
    assert opened().record("first-hover", LESSON, passed(Award.GOLD, 0.1)) == owed


def test_the_sandbox_and_a_pilot_s_own_lessons_give_medals_but_no_credits():
    opened(sandbox=lambda: True).record("first-hover", LESSON, passed(Award.GOLD, 0.1))
    opened().record("mine", LESSON, passed(Award.SILVER, 0.5))
    assert earned() == 0
    assert opened().standing(["first-hover", "mine"]) is Award.SILVER
    assert opened().standing(["first-hover", "landing"]) is Award.NONE
