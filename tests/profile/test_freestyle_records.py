import sqlite3
from contextlib import closing

import pytest

from dronesim.profile.database import database_path
from dronesim.profile.freestyle import FreestyleRecords
from dronesim.profile.wallet import Wallet


def test_scores_and_gaps_are_kept_by_map_and_a_second_window_loses_neither():
    first, second = FreestyleRecords("port", pytest.fail), FreestyleRecords("port", pytest.fail)
    assert [first.offer_score(score) for score in (0, 900, 900, 1200)] == [False, True, False, True]
    assert [first.find_gap("Crane's eye") for _ in range(2)] == [True, False]
    first.close()
    assert (second.offer_score(1000), second.find_gap("Letterbox")) == (True, True)
    second.close()
    port, hall = FreestyleRecords("port", pytest.fail), FreestyleRecords("hall", pytest.fail)
    assert (port.best_score, port.gaps) == (1200, {"Crane's eye", "Letterbox"})
    assert (hall.best_score, hall.gaps) == (None, set())


def test_the_released_file_takes_them_and_keeps_its_credits(home, samples):
    home.mkdir()
    with closing(sqlite3.connect(database_path())) as connection:
        connection.executescript((samples / "progress-4.sql").read_text() + "INSERT INTO wallet VALUES (1, 77);")
    records = FreestyleRecords("field", pytest.fail)
    records.offer_score(5)
    records.close()
    assert (FreestyleRecords("field").best_score, Wallet(pytest.fail).credits) == (5, 77)


def test_a_file_that_cannot_be_used_is_reported_once_and_records_stay_in_memory(home):
    home.write_text("in the way")
    records = FreestyleRecords("field", (told := []).append)
    records.offer_score(5)
    records.find_gap("Barn door")
    records.close()
    assert (len(told), records.best_score, records.gaps) == (1, 5, {"Barn door"})
