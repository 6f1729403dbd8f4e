"""Flying with others: the room list, the lobby, a race flown or watched, and its results."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dronesim.client.shell.app import App
    from dronesim.net.address import Address


def open_multiplayer(
    app: "App",
    address: "Address | None" = None,
    *,
    room: str | None = None,
    name: str | None = None,
    password: str = "",
    trust: str = "",
) -> None:
    """The room list. With an address it goes on into that server's room, which it makes if need be."""
    from dronesim.client.screens.multiplayer.joining import Wish
    from dronesim.client.screens.multiplayer.rooms import RoomsScreen

    app.push(rooms := RoomsScreen(app, name))
    if address:
        rooms.join(Wish(address, room, password, trust, create=True))
