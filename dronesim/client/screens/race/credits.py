"""What a race paid, and for what."""

from collections.abc import Mapping

from dronesim.client.shell.theme import ACCENT, MUTED, WHITE, Face, Icon, faded
from dronesim.client.ui import Rect, Ui


def draw_credits(ui: Ui, room: Rect, earned: Mapping[str, int], *, sandbox: bool) -> None:
    ui.canvas.box((room.x, room.y - 4), (room.width, 1), faded(WHITE, 0.2))
    row = room.cut_top(32, 0)
    ui.icon(row.cut_left(24), Icon.COINS, 18, ACCENT)
    ui.label(row, f"+{sum(earned.values()):,} credits", 24, ACCENT, Face.DISPLAY)
    parts = "  ·  ".join(f"{name} {credits:,}" for name, credits in earned.items() if credits)
    ui.label(room, "The sandbox is on" if sandbox else parts, 15, MUTED)
