"""The widgets that a room's screens share: a spinner, a ping, a state, and the ways to go on or leave."""

import math

from dronesim.client.shell.canvas import RIGHT, Canvas, Point
from dronesim.client.shell.theme import ACCENT, BAD, GOOD, MUTED, WHITE, Colour, Face, Icon, faded
from dronesim.client.ui import MenuScreen, Rect, Ui
from dronesim.net.client.room_client import RoomClient

CROWN_ICON, LEAVE_ICON = "\uf521", "\uf2f5"
PING_WIDTH = 76
PING_BARS = (250, 150, 60)  # Milliseconds under which each bar is lit.


def draw_spinner(canvas: Canvas, centre: Point, radius: float, seconds: float) -> None:
    for dot in range(10):
        angle = math.tau * dot / 10
        at = centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle)
        canvas.disc(at, radius / 6, faded(ACCENT, 0.15 + 0.85 * ((dot / 10 - seconds) % 1)))


def draw_ping(ui: Ui, cell: Rect, milliseconds: float | None) -> None:
    if milliseconds is None:
        ui.label(cell, "–", 16, MUTED, align=RIGHT)
        return
    lit, bars = sum(milliseconds < most for most in PING_BARS), cell.cut_right(16, 5)
    for bar in range(len(PING_BARS)):
        colour = (BAD, ACCENT, GOOD)[lit - 1] if bar < lit else faded(WHITE, 0.2)
        ui.canvas.box((bars.x + 6 * bar, bars.centre[1] + 2 - 4 * bar), (4, 5 + 4 * bar), colour, 1)
    ui.label(cell, f"{milliseconds:.0f} ms", 15, MUTED, align=RIGHT)


def draw_state(ui: Ui, cell: Rect, icon: str, text: str, colour: Colour) -> None:
    ui.icon(cell.cut_left(20, 5), icon, 14, colour)
    ui.label(cell, text, 16, colour, Face.BOLD)


def icon_button(ui: Ui, place: Rect, icon: str, key: str) -> bool:
    card = ui.card(place, key)
    ui.icon(place, icon, 15, WHITE if card.focused else MUTED)
    return card.activated


def ask_to_leave(screen: MenuScreen, client: RoomClient) -> None:
    welcome, company = client.connection.welcome, client.lobby and len(client.lobby.members) > 1
    if client.hosting and company and welcome and not welcome.dedicated:
        screen.confirm("Close the room?", "It runs on this computer, so it closes for everyone.", "Close", client.leave)
    elif client.heat and client.heat.flying:
        screen.confirm("Leave the room?", "You will retire from this heat.", "Leave", client.leave)
    elif company:
        screen.confirm("Leave the room?", "The others carry on without you.", "Leave", client.leave)
    else:
        client.leave()


def go_button(ui: Ui, place: Rect, client: RoomClient, start: str) -> bool:
    """The button that starts a heat for the host, and says that any other pilot is ready."""
    if not ((lobby := client.lobby) and (you := client.you)):
        return False
    if client.hosting:
        others = [each for each in lobby.pilots if each is not you]
        detail = f"{sum(each.ready for each in others)} of {len(others)} ready" if others else ""
        return ui.button(place, start, icon=Icon.PLAY, detail=detail, primary=True, size=24, key="go")
    if you.spectating:
        return ui.button(place, "Waiting for the host", icon=Icon.EYE, enabled=False, size=20, key="go")
    if not (you.ready or client.track):
        return ui.button(place, "Fetching the track", icon=Icon.IMPORT, size=20, key="go")
    if you.ready:
        return ui.button(place, "Ready", icon=Icon.CHECK, detail="Waiting for the host", size=24, key="go")
    return ui.button(place, "I am ready", icon=Icon.PLAY, primary=True, size=24, key="go")
