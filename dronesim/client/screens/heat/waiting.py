"""Who a heat is waiting for."""

from dronesim.client.shell.canvas import CENTRE, Canvas
from dronesim.client.shell.theme import INK, WHITE, Face, faded
from dronesim.net.client.room_client import RoomClient


def draw_waiting(canvas: Canvas, session: RoomClient) -> None:
    """Over the grid, until the last pilot has loaded."""
    late = [member.name for member in session.lobby.members if member.loading] if session.lobby else []
    text = canvas.shortened(f"Waiting for {', '.join(late)}" if late else "Everyone is here", 700, 24, Face.DISPLAY)
    width = canvas.measure(text, 24, Face.DISPLAY) + 44
    canvas.box(((canvas.width - width) / 2, 236), (width, 52), faded(INK, 0.85), 10)
    canvas.text((canvas.width / 2, 262), text, 24, WHITE, Face.DISPLAY, CENTRE)
