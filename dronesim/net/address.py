"""Where a server is."""

import ipaddress
import os
import re
import socket
from typing import NamedTuple

from dronesim.storage.errors import InputError, quoted

DEFAULT_PORT = 47800
INTERFACES_VARIABLE = "DRONESIM_INTERFACES"
_FORM = re.compile(r"(?:\[(?P<six>[0-9a-f:.]{2,45})\]|(?P<name>[\w.-]{1,253}))(?::(?P<port>[0-9]{1,5}))?")


class Address(NamedTuple):
    host: str
    port: int = DEFAULT_PORT

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @classmethod
    def parse(cls, text: str) -> "Address":
        found = _FORM.fullmatch(text.strip().lower())
        if not found or not 0 < (port := int(found["port"] or DEFAULT_PORT)) < 65536:
            example = f"club.example.org:{DEFAULT_PORT} or [::1]:{DEFAULT_PORT}"
            raise InputError(quoted(text), f"is not a server's address; write it as in {example}")
        return cls(found["six"] or found["name"], port)

    @property
    def numeric(self) -> bool:
        try:
            ipaddress.ip_address(self.host)
        except ValueError:
            return False
        return True

    def resolved(self) -> "Address":
        """The numeric address: IPv4 where the name has both. This may wait for a name server."""
        if self.numeric:
            return Address(str(ipaddress.ip_address(self.host)), self.port)
        try:
            found = socket.getaddrinfo(self.host, self.port, type=socket.SOCK_DGRAM)
        except (OSError, UnicodeError):
            raise InputError(quoted(self.host), "no computer of this name was found") from None
        return Address(str(min(found, key=lambda each: each[0] != socket.AF_INET)[4][0]), self.port)


def chosen_interfaces() -> list[str] | None:
    """The IPv4 addresses to which the environment holds the LAN's traffic; None where it names none."""
    text = os.environ.get(INTERFACES_VARIABLE, "").strip().lower()
    if text in ("", "none"):
        return [] if text else None
    try:
        return [str(ipaddress.IPv4Address(item.strip())) for item in text.split(",")]
    except ValueError:
        raise InputError(INTERFACES_VARIABLE, f"{quoted(text)} is not a list of IPv4 addresses, or `none`") from None
