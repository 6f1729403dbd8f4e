"""The tunes that a pilot has saved by name."""

import logging
import os
import re
from itertools import count
from pathlib import Path

from dronesim.flight.tune import Tune
from dronesim.profile.settings import SettingsStore
from dronesim.storage.atomic import write_atomically
from dronesim.storage.document import read_document, write_document
from dronesim.storage.folders import file_stem, find_file, user_folder
from dronesim.storage.remembered import Warn

TUNE_FORMAT = 1

_log = logging.getLogger(__name__)


def tune_path(name: str) -> Path:
    return user_folder() / "tunes" / f"{file_stem(name)}.toml"


def store_tune(name: str, tune: Tune) -> Path:
    path = tune_path(name)
    write_document(path, tune, TUNE_FORMAT)
    return path


def export_path(name: str, suffix: str) -> Path:
    """A file in the exports folder that is not there yet."""
    stem = re.sub(r"\W+", "-", name.lower())[:40].strip("-")
    paths = (user_folder() / "exports" / f"{stem or 'tune'}-{n}{suffix}" for n in count(1))
    return next(path for path in paths if not os.path.exists(path))  # noqa: PTH110 (never raises)


def export_tune(name: str, tune: Tune) -> Path:
    """Write a whole tune to a new file, as text for programs to read back. It is not for a real quad."""
    from dronesim.flight.betaflight import export  # Not needed to start a flight.

    path = export_path(name, ".txt")
    write_atomically(path, export(tune).encode())
    return path


def save_tune(name: str, tune: Tune, warn: Warn = _log.warning) -> Path:
    """Store a tune under a name and make its rates and its release the pilot's."""
    path = store_tune(name, tune)
    store = SettingsStore(warn)
    store.change(rates=tune.rates, save=False)
    store.edit("chosen", release=tune.firmware, save=False)
    store.write()
    return path


def load_tune(name_or_path: str | os.PathLike[str]) -> Tune:
    """Load a tune that the pilot saved, or a file."""
    return read_document(find_file("tunes", name_or_path), Tune, TUNE_FORMAT)
