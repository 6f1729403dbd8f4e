"""Freestyle's own panels: the combo, and a line of text over a meter."""

from dronesim.client.osd.arrangement import Arrangement
from dronesim.client.osd.layout import PADDING, OsdPanel, PanelSpace
from dronesim.client.osd.messages import OsdMessage, message_panel
from dronesim.client.osd.tables import ListRow, list_panel
from dronesim.client.shell.canvas import Canvas
from dronesim.client.shell.theme import ACCENT, BAD, GOOD, WHITE, Colour, faded
from dronesim.profile.settings import OsdElement
from dronesim.rules.freestyle.scoring import Combo

TRICKS_SHOWN = 6
METER_STEPS = 30  # So that the panel is not built again for every frame.


def add_combo(panels: Arrangement, combo: Combo, time_left: float, landed: bool | None, *, scored: bool) -> None:
    """Add a combo that is under way, or one that has been `landed` or lost. Points are shown only if `scored`."""
    colour = {None: ACCENT, True: GOOD, False: BAD}[landed]
    rows = [
        ListRow(each.trick.name, str(each.points) if scored else "", swatch=colour)
        for each in combo.tricks[-TRICKS_SHOWN:]
    ]
    if scored or combo.multiplier > 1:
        name = {None: "Combo", True: "Landed", False: "Lost"}[landed]
        name += f" ×{combo.multiplier}" if combo.multiplier > 1 else ""
        rows.append(ListRow(name, f"{combo.points:,}" if scored else "", swatch=colour, own=True))
    panels.add(OsdElement.KILLS, _combo_panel, tuple(rows), round(time_left * METER_STEPS) / METER_STEPS)


def _combo_panel(space: PanelSpace, rows: tuple[ListRow, ...], time_left: float) -> OsdPanel:
    panel = list_panel(space, "", rows)
    return _with_meter(panel, time_left, ACCENT) if time_left else panel


def meter_panel(space: PanelSpace, icon: str, text: str, share: float) -> OsdPanel:
    return _with_meter(message_panel(space, OsdMessage(text, icon=icon, icon_colour=ACCENT)), share, ACCENT)


def _with_meter(panel: OsdPanel, share: float, colour: Colour) -> OsdPanel:
    """The panel with a thin bar along its lower edge."""
    at, width = (PADDING / 2, panel.height - 4.5), panel.width - PADDING

    def draw(canvas: Canvas) -> None:
        panel.draw(canvas)
        canvas.box(at, (width, 3), faded(WHITE, 0.25), 1.5)
        canvas.box(at, (width * min(share, 1.0), 3), colour, 1.5)

    return OsdPanel(panel.width, panel.height, draw, panel.lines)
