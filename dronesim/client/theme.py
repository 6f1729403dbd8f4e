"""The game's colours, fonts and icons."""

from enum import Enum, StrEnum
from pathlib import Path

import imgui_bundle
from imgui_bundle import imgui

Colour = tuple[int, int, int, float]  # Red, green and blue in 0..255, and opacity.

WHITE: Colour = (245, 248, 252, 1.0)
MUTED: Colour = (196, 206, 220, 1.0)
INK: Colour = (10, 14, 22, 1.0)
SLATE: Colour = (28, 38, 56, 1.0)
PANEL: Colour = (10, 14, 22, 0.62)
ACCENT: Colour = (255, 184, 36, 1.0)
GOOD: Colour = (84, 230, 140, 1.0)
BAD: Colour = (255, 92, 84, 1.0)

# Code points in Font Awesome 6 Free.
ARROWS = {"Up": "\uf062", "Down": "\uf063", "Left": "\uf060", "Right": "\uf061"}
KEYBOARD_ICON, PAD_ICON, RADIO_ICON, AUTOPILOT_ICON = "\uf11c", "\uf11b", "\uf519", "\uf544"
WARNING_ICON = "\uf071"


class Icon(StrEnum):
    CHECK = "\uf00c"
    LEFT = "\uf053"
    RIGHT = "\uf054"
    PEN = "\uf304"
    PLAY = "\uf04b"
    FLAG = "\uf11e"
    GEAR = "\uf013"
    POWER = "\uf011"
    RESTART = "\uf2ea"
    DRONE = "\uf863"
    WRENCH = "\uf0ad"
    SLIDERS = "\uf1de"
    COINS = "\uf51e"
    MEDAL = "\uf5a2"
    HOME = "\uf015"
    CAMERA = "\uf030"


class Face(Enum):
    TEXT = "Roboto/Roboto-Regular.ttf"
    BOLD = "Roboto/Roboto-Bold.ttf"
    DISPLAY = "Roboto/Roboto-BoldItalic.ttf"
    ICONS = "Font_Awesome_6_Free-Solid-900.otf"


def faded(colour: Colour, share: float) -> Colour:
    return *colour[:3], colour[3] * min(max(share, 0.0), 1.0)


def blend(start: Colour, end: Colour, share: float) -> Colour:
    red, green, blue, opacity = (a + (b - a) * share for a, b in zip(start, end, strict=True))
    return round(red), round(green), round(blue), opacity


def load_fonts() -> dict[Face, imgui.ImFont]:
    folder = Path(imgui_bundle.__file__).parent / "assets" / "fonts"
    return {face: imgui.get_io().fonts.add_font_from_file_ttf(str(folder / face.value), 16) for face in Face}
