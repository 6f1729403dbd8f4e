"""The names that the pilot last gave, and the rules that they last set."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from dronesim.net.lobby import ROOM_NAME_LENGTH, Nickname, RoomSettings, plain
from dronesim.storage.folders import user_folder
from dronesim.storage.remembered import Warn, recall, remember

NAMES_FORMAT = RULES_FORMAT = 1


class Names(Struct, frozen=True):
    nickname: Nickname = "Pilot"
    room: Annotated[str, Meta(max_length=ROOM_NAME_LENGTH)] = ""

    @property
    def room_name(self) -> str:
        return plain(self.room) or plain(f"{self.nickname}'s room", ROOM_NAME_LENGTH)


class HouseRules(Struct, frozen=True):
    rules: RoomSettings


def names_path() -> Path:
    return user_folder() / "multiplayer.toml"


def load_names(warn: Warn) -> Names:
    return recall(names_path(), Names, NAMES_FORMAT, warn, f"Your nickname is {Names().nickname} for now.") or Names()


def save_names(names: Names, warn: Warn) -> None:
    remember(names_path(), names, NAMES_FORMAT, warn)


def rules_path() -> Path:
    return user_folder() / "room-rules.toml"


def load_rules(warn: Warn) -> RoomSettings | None:
    house = recall(rules_path(), HouseRules, RULES_FORMAT, warn, "The room starts with the usual rules.")
    return house.rules if house else None


def save_rules(rules: RoomSettings, warn: Warn) -> None:
    remember(rules_path(), HouseRules(rules), RULES_FORMAT, warn)
