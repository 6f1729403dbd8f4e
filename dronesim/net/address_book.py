"""The servers that a pilot has added, and the certificate that each server showed first."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from dronesim.net.address import Address
from dronesim.storage.atomic import user_folder_lock
from dronesim.storage.document import read_document
from dronesim.storage.errors import InputError
from dronesim.storage.folders import is_there, user_folder
from dronesim.storage.remembered import remember

BOOK_FORMAT = 1
MAX_SERVERS, MAX_PINS = 32, 2000


class _Book(Struct, frozen=True):
    servers: Annotated[tuple[str, ...], Meta(max_length=MAX_SERVERS)] = ()
    pins: Annotated[dict[str, str], Meta(max_length=MAX_PINS)] = {}

    def __post_init__(self) -> None:
        for text in self.servers:
            Address.parse(text)


class AddressBook:
    """The saved servers and pins. Programs may share the file, so each change rereads it. Trouble goes to `report`."""

    def __init__(self, report: Callable[[str], object] = lambda _: None, path: Path | None = None) -> None:
        self._path, self._report = path or user_folder() / "network" / "servers.toml", report
        self._book = _Book()
        self._read()

    @property
    def servers(self) -> list[Address]:
        return list(dict.fromkeys(map(Address.parse, self._book.servers)))

    @user_folder_lock()
    def add(self, text: str) -> Address:
        address = Address.parse(text)
        self._read()
        if address not in self.servers:
            if len(self._book.servers) == MAX_SERVERS:
                raise InputError(str(address), f"the list already holds {MAX_SERVERS} servers; remove one first")
            self._write(replace(self._book, servers=(*self._book.servers, str(address))))
        return address

    @user_folder_lock()
    def remove(self, address: Address) -> None:
        self._read()
        self._write(replace(self._book, servers=tuple(str(each) for each in self.servers if each != address)))

    def pinned(self, address: Address) -> str | None:
        return self._book.pins.get(str(address))

    @user_folder_lock()
    def pin(self, address: Address, fingerprint: str) -> None:
        self._read()
        pins = [item for item in self._book.pins.items() if item[0] != str(address)][1 - MAX_PINS :]
        self._write(replace(self._book, pins=dict([*pins, (str(address), fingerprint)])))

    def _read(self) -> None:
        try:
            if is_there(self._path):
                self._book = read_document(self._path, _Book, BOOK_FORMAT)
        except InputError as error:
            self._report(str(error))

    def _write(self, book: _Book) -> None:
        self._book = book
        remember(self._path, book, BOOK_FORMAT, self._report)
