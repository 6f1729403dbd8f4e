import os
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from dronesim.garage.catalogue import shipped_parts
from dronesim.garage.files import load_drone
from dronesim.profile.account import STARTING_CREDITS
from dronesim.profile.database import MIGRATIONS, Database, database_path
from dronesim.profile.wallet import Wallet
from dronesim.storage.errors import InputError

LARK, MOTOR, DEAR = (shipped_parts()[id_] for id_ in ("lark-5", "corvid-2207-1950kv", "drover-2809-1250kv"))


@contextmanager
def opened():
    database_path().parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(database_path(), isolation_level=None)) as connection:
        yield connection


def run_sql(script):
    with opened() as connection:
        connection.executescript(script)


def test_a_pilot_starts_with_credits_and_a_trainer_that_cannot_be_sold():
    wallet, kit = Wallet(pytest.fail), load_drone("trainer").kit
    assert (wallet.credits, wallet.part_ids) == (STARTING_CREDITS, {part.id for part in kit})
    assert wallet.missing(kit._replace(frame=LARK)) == [LARK]
    with pytest.raises(InputError, match="cannot be sold"):
        wallet.sell(kit.frame)


def test_a_purchase_is_all_or_nothing():
    wallet = Wallet()
    with pytest.raises(InputError, match="550 credits, and you have 500"):
        wallet.buy(LARK, MOTOR, DEAR)
    wallet.buy(LARK, LARK)
    with pytest.raises(InputError, match="Lark 5: you already own it"):
        wallet.buy(MOTOR, LARK)
    for copy in (wallet, Wallet()):
        assert (copy.credits, copy.missing([LARK, MOTOR, DEAR])) == (380, [MOTOR, DEAR])


def test_an_edited_price_makes_no_profit():
    wallet = Wallet()
    wallet.buy(replace(LARK, price=8))
    wallet.sell(replace(LARK, price=1_000_000))
    assert Wallet().credits == STARTING_CREDITS - 2


@settings(max_examples=20)
@given(
    st.lists(st.tuples(st.booleans(), st.booleans(), st.sampled_from([LARK, DEAR]), st.integers(0, 400)), max_size=10)
)
def test_no_dealing_from_two_windows_gains_anything(deals):
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, DRONESIM_HOME=folder):
        wallets, credits, paid = (Wallet(), Wallet()), STARTING_CREDITS, {}
        for window, buying, part, price in deals:
            deal = wallets[window].buy if buying else wallets[window].sell
            if not (part.id not in paid and price <= credits if buying else part.id in paid):
                with pytest.raises(InputError):
                    deal(replace(part, price=price))
                continue
            deal(replace(part, price=price))
            credits += -paid.setdefault(part.id, price) if buying else int(0.75 * paid.pop(part.id))
            assert wallets[window].credits == credits <= STARTING_CREDITS - sum(paid.values())
        assert {part.id for part in (LARK, DEAR) if Wallet().owns(part.id)} == paid.keys()


def test_the_sandbox_opens_everything_and_leaves_the_file_alone():
    Wallet().buy(LARK)
    before, on = database_path().read_bytes(), True
    wallet = Wallet(sandbox=lambda: on)
    assert wallet.missing(shipped_parts().values()) == []
    wallet.buy(DEAR)
    assert wallet.earn(50) == 0
    with pytest.raises(InputError, match="sandbox"):
        wallet.sell(LARK)
    wallet.close()
    on = False
    assert (wallet.missing([LARK, DEAR]), database_path().read_bytes()) == ([DEAR], before)


def test_the_first_version_opens_and_a_part_with_no_table_is_kept(samples):
    run_sql((samples / "progress-1.sql").read_text())
    wallet = Wallet(pytest.fail)
    assert (wallet.credits, wallet.refund(LARK)) == (1234, 90)
    wallet.sell(LARK)
    wallet.buy(MOTOR)
    assert Wallet().owns("club-motor")


def test_a_migration_keeps_the_data_and_a_failed_one_changes_nothing():
    Wallet().buy(LARK)
    before, step = database_path().read_bytes(), ("CREATE TABLE future (seconds)",)
    with pytest.raises(InputError):
        Database(pytest.fail, migrations=(*MIGRATIONS, step, step)).read(lambda _: None)
    assert database_path().read_bytes() == before
    later = Database(pytest.fail, migrations=(*MIGRATIONS, step))
    query = "SELECT credits, (SELECT count(*) FROM future) FROM wallet"
    assert [later.read(lambda connection: connection.execute(query).fetchone()) for _ in range(2)] == [(380, 0)] * 2


def rewrite(change):
    return lambda: database_path().write_bytes(change(database_path().read_bytes()))


@pytest.mark.parametrize(
    "damage",
    [
        rewrite(lambda _: b"not a database" * 20),
        rewrite(lambda old: old[: len(old) // 2]),
        rewrite(lambda old: old[:4096] + b"\xff" * (len(old) - 4096)),
        rewrite(lambda old: old.replace(b"CREATE TABLE wallet", b"CREATE \xffABLE wallet")),
        rewrite(lambda _: b""),
        rewrite(lambda old: old[:18] + b"\x03" + old[19:]),  # It reads, and takes no writes.
        rewrite(lambda old: old.replace(b"CHECK (", b"CHECK(-", 1)),
        rewrite(lambda old: old.replace(b"typeof(", b"typeog(", 1)),
        lambda: run_sql("DELETE FROM wallet"),
        lambda: run_sql("DROP TABLE owned_parts"),
        lambda: run_sql("PRAGMA user_version = 0"),
        lambda: run_sql("PRAGMA ignore_check_constraints = 1; UPDATE wallet SET credits = 'lots'"),
    ],
)
def test_a_damaged_file_is_kept_aside_with_a_message(home, damage):
    Wallet().buy(LARK)
    damage()
    damaged, told = database_path().read_bytes(), []
    wallet = Wallet(told.append)
    assert (home / "progress.sqlite.damaged-1").read_bytes() == damaged
    assert ["progress.sqlite.damaged-1" in text for text in told] == [True]
    wallet.buy(MOTOR)
    assert Wallet(pytest.fail).credits == STARTING_CREDITS - MOTOR.price


@settings(max_examples=150)
@given(st.integers(0, 4095), st.integers(0, 7), st.integers(1, 255))
def test_whatever_byte_is_damaged_earnings_are_saved(offset, page, flipped):
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, DRONESIM_HOME=folder):
        Wallet().buy(LARK)
        content = bytearray(database_path().read_bytes())
        # A page keeps its bookkeeping at its start and its rows at its end.
        content[(page * 4096 + (offset % 100 if offset < 2000 else offset)) % len(content)] ^= flipped
        database_path().write_bytes(content)
        wallet = Wallet((told := []).append)
        before = wallet.credits
        wallet.earn(7)
        wallet.close()
        assert Wallet().credits == before + 7 or "newer dronesim" in told[0]


def test_damage_while_the_game_runs_costs_nothing():
    wallet = Wallet()
    wallet.buy(LARK)
    database_path().write_bytes(b"not a database" * 20)
    wallet.refresh()
    assert (Wallet().credits, Wallet().missing([LARK])) == (380, [])


def test_a_newer_file_is_left_untouched(home):
    Wallet().buy(LARK)
    run_sql(f"PRAGMA user_version = {len(MIGRATIONS) + 1}; DROP TABLE owned_parts")
    before, told = database_path().read_bytes(), []
    wallet = Wallet(told.append)
    wallet.earn(5)
    with pytest.raises(InputError, match="newer dronesim"):
        wallet.buy(MOTOR)
    wallet.close()
    assert ["newer dronesim" in text for text in told] == [True]
    assert [path.read_bytes() for path in home.glob("progress*")] == [before]


def test_a_lock_refuses_a_purchase_and_only_delays_earnings():
    wallet = Wallet(patience=0.05)
    wallet.buy(LARK)
    with opened() as other:
        other.execute("BEGIN EXCLUSIVE")
        wallet.earn(30)
        with pytest.raises(InputError, match="locked by another program"):
            wallet.buy(MOTOR)
        assert (wallet.credits, wallet.owns(MOTOR.id)) == (410, False)
        late = Wallet(patience=0.05)
        assert "locked" in str(late.trouble)
    wallet.close()
    late.buy(MOTOR)
    assert (late.credits, late.trouble, late.owns(LARK.id)) == (240, None, True)


def test_earning_does_not_wait_for_the_file():
    wallet = Wallet(pytest.fail, patience=60)
    with opened() as other:
        other.execute("BEGIN EXCLUSIVE")
        assert [wallet.earn(7), wallet.earn(7), wallet.credits] == [7, 7, 514]
    wallet.close()
    assert Wallet().credits == 514


def test_a_read_only_file_can_be_browsed_and_loses_nothing():
    Wallet().buy(LARK)
    connect, before = sqlite3.connect, database_path().read_bytes()

    def read_only(path, *arguments, **options):  # Permissions would not hold back an administrator.
        return connect(path if path == ":memory:" else f"{path.as_uri()}?mode=ro", *arguments, uri=True, **options)

    with patch("sqlite3.connect", read_only):
        wallet = Wallet(pytest.fail)
        with pytest.raises(InputError, match="read-only"):
            wallet.sell(LARK)
    assert (wallet.credits, wallet.owns(LARK.id), database_path().read_bytes()) == (380, True, before)


def test_a_folder_that_cannot_be_made_gives_a_message(home):
    home.write_text("in the way")
    told = []
    with pytest.raises(InputError, match=r"progress\.sqlite: cannot be written"):
        Wallet(told.append).buy(LARK)
    assert (len(told), home.read_text()) == (1, "in the way")
