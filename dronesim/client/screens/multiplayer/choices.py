"""The names that the pilot last gave, and the rules that they last set."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from dronesim.net.lobby import ROOM_NAME_LENGTH, Nickname, Settings, plain
from dronesim.storage.document import read_document, write_document
from dronesim.storage.errors import InputError
from dronesim.storage.folders import is_there, user_folder

NAMES_FORMAT = RULES_FORMAT = 1


class Names(Struct, frozen=True):
    nickname: Nickname = "Pilot"
    room: Annotated[str, Meta(max_length=ROOM_NAME_LENGTH)] = ""

    @property
    def room_name(self) -> str:
        return plain(self.room) or plain(f"{self.nickname}'s room", ROOM_NAME_LENGTH)


class HouseRules(Struct, frozen=True):
    rules: Settings


def names_path() -> Path:
    return user_folder() / "multiplayer.toml"


def load_names(warn: Callable[[str], object]) -> Names:
    """A file that cannot be read is left as it is, and kept aside by the next save."""
    try:
        return read_document(names_path(), Names, NAMES_FORMAT) if is_there(names_path()) else Names()
    except InputError as error:
        warn(f"{error}. Your nickname is {Names().nickname} for now.")
        return Names()


def save_names(names: Names, warn: Callable[[str], object]) -> None:
    try:
        write_document(names_path(), names, NAMES_FORMAT)
    except InputError as error:
        warn(str(error))


def rules_path() -> Path:
    return user_folder() / "room-rules.toml"


def load_rules(warn: Callable[[str], object]) -> Settings | None:
    try:
        return read_document(rules_path(), HouseRules, RULES_FORMAT).rules if is_there(rules_path()) else None
    except InputError as error:
        warn(f"{error}. The room starts with the usual rules.")
        return None


def save_rules(rules: Settings, warn: Callable[[str], object]) -> None:
    try:
        write_document(rules_path(), HouseRules(rules), RULES_FORMAT)
    except InputError as error:
        warn(str(error))
