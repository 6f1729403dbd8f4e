"""The window, its devices and its screens."""

import os

# pygame greets on standard output, where `--json` must stand alone.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
