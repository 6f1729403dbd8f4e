import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from dronesim import load_drone, load_track
from dronesim.game.cups import CUPS
from dronesim.game.modes.cup import CupRace
from dronesim.garage.library import save_build
from dronesim.profile.account import STARTING_CREDITS
from dronesim.profile.cup_drones import CupDrones
from dronesim.profile.cups import CupBook, RoundReport
from dronesim.profile.database import database_path
from dronesim.profile.wallet import Wallet
from dronesim.replay.header import YOU
from dronesim.rules.formats import Format
from dronesim.rules.standings import Standing

CUP, TRACK, RACE_PRIZE = CUPS["club"], load_track("field-oval"), 7


def opened(**options):
    book = CupBook(Wallet(pytest.fail, **options), lambda _: None)
    book.refresh()
    return book


def report(round_, rank=1, attempt=1, *, final=True):
    names = [*CUP.rivals[: rank - 1], YOU, *CUP.rivals[rank - 1 :]]
    order = [Standing(name, n + 1, time=50.0 + n, points=Format().points[n]) for n, name in enumerate(names)]
    return RoundReport(CupRace(CUP, attempt, round_, TRACK), order, RACE_PRIZE, final)


def earned():
    return Wallet().credits - STARTING_CREDITS


@pytest.mark.parametrize(("rank", "prize"), [(1, 1000), (3, 400), (4, 0)])
def test_a_cup_is_raced_over_sittings_and_its_podium_pays_and_opens_the_next(rank, prize):
    for round_ in range(len(CUP.rounds)):
        book = opened()
        assert (len(book[CUP].rounds), book[CUP].over, book.is_open(CUPS["national"])) == (round_, False, False)
        book.record(report(round_, rank))
    book = opened()
    assert (book[CUP].yours.rank, book[CUP].prize, book.is_open(CUPS["national"])) == (rank, prize, prize > 0)
    assert earned() == prize + RACE_PRIZE * len(CUP.rounds)


def test_a_game_that_stops_between_the_last_finish_and_the_results_is_paid_once():
    book = opened()
    for round_ in range(len(CUP.rounds)):
        book.record(last := report(round_, final=round_ < len(CUP.rounds) - 1))
    assert (book[CUP].over, earned()) == (False, RACE_PRIZE * len(CUP.rounds))
    assert [opened()[CUP].prize for _ in range(2)] == [CUP.prize] * 2
    last.final = True  # It had not stopped after all: those were other windows.
    book.record(last)
    assert earned() == CUP.prize + RACE_PRIZE * len(CUP.rounds)


def test_the_rivals_final_order_replaces_the_one_at_the_pilot_s_finish():
    book, run = opened(), report(0, final=False)
    book.record(run)
    first, second, third, *rest = run.standings
    run.standings, run.final = [first, replace(second, name=third.name), replace(third, name=second.name), *rest], True
    book.record(run)
    assert [each.name for each in opened()[CUP].rounds[0][:3]] == [YOU, third.name, second.name]
    assert (run.paid, earned()) == ({"Prize": RACE_PRIZE}, RACE_PRIZE)


def test_a_round_flown_twice_counts_and_pays_once():
    one, other = opened(), opened()
    one.record(report(0, rank=5))
    other.record(again := report(0, rank=1))
    assert (other[CUP].yours.rank, again.paid, earned()) == (5, {}, RACE_PRIZE)


def test_starting_again_keeps_the_trophy_and_takes_no_race_of_the_old_attempt():
    book = opened()
    for round_ in range(len(CUP.rounds)):
        book.record(report(round_, rank=2))
    book.start_again(CUP)
    book.record(report(0, attempt=1))
    assert (opened()[CUP].rounds, opened()[CUP].trophy) == ((), 2)
    for round_ in range(len(CUP.rounds)):
        book.record(report(round_, rank=6, attempt=2))
    assert (book[CUP].prize, book[CUP].trophy) == (0, 2)


def test_a_locked_file_only_delays_a_round():
    book = opened(patience=0.02)
    with closing(sqlite3.connect(database_path(), isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        book.record(report(0))
        assert "locked" in str(book.trouble)
    book.refresh()
    assert (book.trouble, len(opened()[CUP].rounds), earned()) == (None, 1, RACE_PRIZE)


def test_the_sandbox_opens_every_cup_and_pays_nothing():
    book = opened(sandbox=lambda: True)
    assert all(map(book.is_open, CUPS.values()))
    for round_ in range(len(CUP.rounds)):
        book.record(report(round_))
    assert (opened()[CUP].prize, earned()) == (0, 0)


def test_a_cup_takes_the_drones_of_its_class_whose_parts_are_owned():
    wallet, whoop = Wallet(), CUPS["whoop"]
    save_build(replace(load_drone(whoop.drone).build, name="Mine"))
    drones = CupDrones(wallet)
    assert [cup.id for cup in CUPS.values() if drones.owned(cup)] == ["rookie"]
    price = drones.price(whoop)
    wallet.buy(*drones.to_buy(whoop))
    assert (list(drones.owned(whoop)), earned()) == ([whoop.drone, "Mine"], -price)
