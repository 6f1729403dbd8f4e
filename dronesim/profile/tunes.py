"""The tunes that a pilot has saved by name."""

import logging
import os
from pathlib import Path

from dronesim.flight.tune import Rates, Tune
from dronesim.profile.settings import SettingsStore, Warn
from dronesim.storage.document import read_document, write_document
from dronesim.storage.folders import file_stem, find_file, user_folder

TUNE_FORMAT = 1

_log = logging.getLogger(__name__)


def tune_path(name: str) -> Path:
    return user_folder() / "tunes" / f"{file_stem(name)}.toml"


def save_tune(name: str, tune: Tune, warn: Warn = _log.warning) -> Path:
    """Store a tune under a name and make its rates the pilot's."""
    path = tune_path(name)
    write_document(path, tune, TUNE_FORMAT)
    store = SettingsStore(warn)
    store.change(rates=tune.rates, save=False)
    store.write()
    return path


def load_tune(name_or_path: str | os.PathLike[str]) -> Tune:
    """A tune that the pilot saved, or a file."""
    return read_document(find_file("tunes", name_or_path), Tune, TUNE_FORMAT)


def pilot_rates(warn: Warn = _log.warning) -> Rates | None:
    return SettingsStore(warn).current.rates
