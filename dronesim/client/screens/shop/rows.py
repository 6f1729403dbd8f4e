"""How the shop draws a sum of credits, a part's row and its data sheet."""

from dronesim.client.parts import part_facts
from dronesim.client.shell.canvas import RIGHT
from dronesim.client.shell.theme import ACCENT, BAD, GOOD, MUTED, WHITE, Colour, Face, Icon, faded
from dronesim.client.ui import Rect, Ui
from dronesim.garage.parts import Part
from dronesim.profile.account import Account


def draw_amount(ui: Ui, rect: Rect, credits: int, size: float, colour: Colour = WHITE) -> None:
    """At the right-hand end of `rect`."""
    width = ui.canvas.text((rect.right, rect.centre[1]), f"{credits:,}", size, colour, Face.BOLD, RIGHT)
    ui.canvas.text(
        (rect.right - width - 0.35 * size, rect.centre[1]), Icon.COINS, 0.7 * size, ACCENT, Face.ICONS, RIGHT
    )


def draw_balance(ui: Ui, rect: Rect, wallet: Account) -> None:
    if wallet.sandbox:
        ui.label(rect, "Sandbox: every part is open", 20, GOOD, Face.BOLD, RIGHT)
    elif wallet.trouble:
        ui.label(rect, "Your wallet cannot be opened", 20, BAD, Face.BOLD, RIGHT)
    else:
        draw_amount(ui, rect, wallet.credits, 28)


def draw_row(ui: Ui, rect: Rect, part: Part, wallet: Account, *, selected: bool) -> None:
    if selected:
        ui.canvas.box(rect.at, rect.size, (110, 150, 220, 0.18), 6)
        ui.canvas.box((rect.x, rect.y + 6), (4, rect.height - 12), ACCENT, 2)
    room = rect.inset(14, 6)
    spot = room.cut_left(16, 12).centre
    ui.canvas.disc(spot, 9, faded(WHITE, 0.3))
    red, green, blue = bytes.fromhex(part.look[1:])
    ui.canvas.disc(spot, 8, (red, green, blue, 1.0))
    end = room.cut_right(70)
    if part.id in wallet.part_ids:
        ui.label(end.cut_right(ui.canvas.measure("Owned", 16) + 1, 4), "Owned", 16, GOOD, Face.BOLD, RIGHT)
        ui.icon(end.cut_right(16), Icon.CHECK, 13, GOOD)
    else:
        draw_amount(ui, end, part.price, 19, WHITE if wallet.sandbox or part.price <= wallet.credits else BAD)
    facts = part_facts(part)
    ui.label(room.cut_top(22, 0), part.name, 19, WHITE, Face.BOLD)
    ui.label(room, "  ·  ".join(value for _, value in (*facts[:2], facts[-1])), 15, MUTED)


def draw_sheet(ui: Ui, room: Rect, part: Part) -> None:
    ui.heading(room.cut_top(20, 4), "Data sheet")
    for label, value in part_facts(part):
        line = room.cut_top(36, 0)
        ui.canvas.box((line.x, line.bottom), (line.width, 1), faded(WHITE, 0.08))
        ui.label(line.cut_left(ui.canvas.measure(label, 16, Face.TEXT) + 1, 12), label, 16, MUTED)
        ui.label(line, value, 17, WHITE, Face.BOLD, RIGHT)
