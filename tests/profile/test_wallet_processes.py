import random
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest

from dronesim.profile.account import STARTING_CREDITS
from dronesim.profile.database import database_path
from dronesim.profile.wallet import Wallet
from tests.profile import shopper

KILLS = 200


@contextmanager
def started(*arguments):
    command = [sys.executable, shopper.__file__, *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:
        try:
            yield process
        finally:
            process.kill()


def shoppers(count):
    """Each starts up while the one before it works."""
    with ExitStack() as stack:
        waiting = stack.enter_context(started())
        for _ in range(count):
            with stack.pop_all():
                process, waiting = waiting, stack.enter_context(started())
                yield process


def check_books(income, pairs):
    """The wallet holds exactly the first so many pairs, and has paid for them once."""
    wallet = Wallet(pytest.fail)
    parts = [part for number in range(pairs) for part in shopper.pair(number)]
    assert {id_ for id_ in wallet.part_ids if id_[:2] in ("a-", "b-")} == {part.id for part in parts}
    assert wallet.credits == STARTING_CREDITS + income - sum(part.price for part in parts)


def check_file():
    with closing(sqlite3.connect(database_path())) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_kill_at_any_moment_of_a_purchase_loses_and_doubles_nothing():
    wallet, chance = Wallet(), random.Random(4)
    income = wallet.earn(1_000_000)
    wallet.close()
    bought = interrupted = 0
    for process in shoppers(KILLS):
        print(bought, file=process.stdin)
        assert process.stdout.readline() == "ready\n"
        began = time.perf_counter()
        assert int(process.stdout.readline()) == bought
        time.sleep(chance.uniform(0, min(time.perf_counter() - began, 0.05)))  # Up to a purchase's length.
        process.kill()
        process.wait()
        bought += 1 + process.stdout.read().count("\n")
        # SQLite's journal exists from a transaction's first write until its commit.
        journal = Path(f"{database_path()}-journal")
        interrupted += journal.exists()
        bought += Wallet(pytest.fail).owns(f"a-{bought}")  # Committed, but killed before it could say so.
        check_books(income, bought)
        journal.unlink(missing_ok=True)  # One that needed no rollback is left lying, and would be counted again.
    check_file()
    print(f"{interrupted} of {KILLS} kills fell inside a transaction; {bought} purchases")
    assert interrupted >= KILLS // 5


def test_running_copies_share_one_wallet_from_its_very_first_moment():
    copies, rounds = 3, 60
    with ExitStack() as stack:
        processes = [stack.enter_context(started(str(rounds))) for _ in range(copies)]
        assert [process.stdout.readline() for process in processes] == ["ready\n"] * copies
        for process in processes:
            print(file=process.stdin)
        won = [process.communicate(timeout=120)[0].split() for process in processes]
        assert [process.returncode for process in processes] == [0] * copies
    assert sorted(int(number) for numbers in won for number in numbers) == list(range(rounds))
    check_books(20 * rounds * copies, rounds)
    check_file()
