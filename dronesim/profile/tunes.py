"""The tunes that a pilot has saved, and which of them is current."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

from msgspec import Meta, Struct

from dronesim.flight.tune import Rates, Tune
from dronesim.storage.atomic import keep_aside
from dronesim.storage.document import NewerFormatError, read_document, write_document
from dronesim.storage.errors import InputError
from dronesim.storage.folders import MAX_NAME_LENGTH, file_stem, find_file, user_folder

TUNE_FORMAT = 1
CHOICE_FORMAT = 1

T = TypeVar("T")
Warn = Callable[[str], object]

_log = logging.getLogger(__name__)


class _Choice(Struct, frozen=True):
    name: Annotated[str, Meta(max_length=MAX_NAME_LENGTH)]

    def __post_init__(self) -> None:
        file_stem(self.name)


def tune_path(name: str) -> Path:
    return user_folder() / "tunes" / f"{file_stem(name)}.toml"


def save_tune(name: str, tune: Tune) -> Path:
    """Store a tune under a name and make it the pilot's current one."""
    path = tune_path(name)
    write_document(path, tune, TUNE_FORMAT)
    write_document(_choice_path(), _Choice(name.strip()), CHOICE_FORMAT)
    return path


def load_tune(name_or_path: str | os.PathLike[str]) -> Tune:
    """A tune that the pilot saved, or a file."""
    return read_document(find_file("tunes", name_or_path), Tune, TUNE_FORMAT)


def pilot_rates(warn: Warn = _log.warning) -> Rates | None:
    """The current tune's rates, if there is one. A file that cannot be used gives a warning and never stops a start."""
    if not os.path.exists(_choice_path()):  # noqa: PTH110 (never raises)
        return None
    choice = _read_or_warn(_choice_path(), _Choice, CHOICE_FORMAT, warn)
    tune = choice and _read_or_warn(tune_path(choice.name), Tune, TUNE_FORMAT, warn)
    return tune.rates if tune else None


def _choice_path() -> Path:
    return user_folder() / "current-tune.toml"


def _read_or_warn(path: Path, kind: type[T], version: int, warn: Warn) -> T | None:
    try:
        return read_document(path, kind, version)
    except InputError as error:
        # A file from a later release is sound, and one that would not open may be.
        sound = isinstance(error, NewerFormatError) or isinstance(error.__cause__, OSError)
        warn(f"{error}; {'' if sound else _set_aside(path)}flying the drone's own rates")
        return None


def _set_aside(path: Path) -> str:
    try:
        return f"kept as {keep_aside(path).name}; "
    except InputError:
        return ""
