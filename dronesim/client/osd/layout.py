"""The measures that the panels share, in the canvas's units."""

MARGIN, GAP, PADDING, ROUNDING = 20, 8, 14, 8
PANEL_WIDTH, PANEL_HEIGHT = 176, 86  # Along the top.
GAUGE_WIDTH, GAUGE_HEIGHT = 150, 72  # In the lower corners.
