"""A process that shops until it is killed, or for a number of rounds. It prints what it has finished."""

import sqlite3
import sys
import time

from dronesim.garage.parts import Part
from dronesim.profile.wallet import Wallet
from dronesim.storage.errors import InputError


def pair(number):
    """Bought together."""
    return [Part(f"{side}-{number}", "Part", 1.0, 1 + number % 7 + (side == "b"), "#ffffff") for side in "ab"]


def dawdle(connect):
    """Wait before each write, so that kills fall between them however fast the disk is."""

    def slow_connect(*arguments, **options):
        connection = connect(*arguments, **options)
        connection.set_trace_callback(lambda sql: sql.startswith(("INSERT", "COMMIT")) and time.sleep(0.0005))
        return connection

    return slow_connect


def buy_forever():
    sqlite3.connect = dawdle(sqlite3.connect)
    number = int(sys.stdin.readline())
    wallet = Wallet()
    print("ready", flush=True)
    while True:
        wallet.buy(*pair(number))
        print(number, flush=True)
        number += 1


def compete(rounds):
    wallet = Wallet(patience=30)
    print("ready", flush=True)
    sys.stdin.readline()
    for number in range(rounds):
        wallet.earn(20)
        try:
            wallet.buy(*pair(number))
            print(number, flush=True)
        except InputError as error:
            if "already own" not in str(error):
                raise
        time.sleep(0.002)
    wallet.close()


if __name__ == "__main__":
    compete(int(sys.argv[1])) if sys.argv[1:] else buy_forever()
