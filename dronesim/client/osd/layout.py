"""What a panel of the OSD is, and the measures that all panels share, in the canvas's units."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from dronesim.client.shell.canvas import Canvas

MARGIN, GAP, PADDING, ROUNDING = 20, 8, 14, 8
PANEL_WIDTH, PANEL_HEIGHT = 176, 86  # Along the top.
GAUGE_WIDTH, GAUGE_HEIGHT = 150, 72  # In the lower corners.


class PanelSpace(NamedTuple):
    """What a panel is built for."""

    canvas: Canvas  # At the scale that the panel will have, to measure text with.
    width: float  # Text is wrapped to keep the panel within this.
    compact: bool  # Whether to show only what a racer needs.


@dataclass(frozen=True, slots=True, eq=False)
class OsdPanel:
    """One readout or message. `draw` keeps within the size, from a top left corner at (0, 0)."""

    width: float
    height: float
    draw: Callable[[Canvas], object]
    lines: tuple[str, ...] = ()  # The same for a character grid. A panel that is a picture has none.
