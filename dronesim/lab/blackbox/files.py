"""Opens a log, whatever its file is called."""

from pathlib import Path

from dronesim.lab.blackbox.binary import MARK, decode
from dronesim.lab.blackbox.log import Log
from dronesim.lab.blackbox.table import read_csv
from dronesim.storage.errors import InputError
from dronesim.storage.text import MIB, read_bytes

BINARY_SUFFIXES = (".bbl", ".bfl")
MAX_BYTES = 512 * MIB


def read_log(path: Path, number: int | None = None) -> Log:
    """The log of that number, counted from 1, or else the longest."""
    content = read_bytes(path, MAX_BYTES)
    if MARK in content:
        return decode(str(path), content, number)
    if path.suffix.lower() in BINARY_SUFFIXES:
        erased = "is empty" if not content.strip(b"\xff\0") else "is not a blackbox log: it has no `H Product` line"
        raise InputError(path, erased)
    del content
    return read_csv(path, MAX_BYTES, number)
