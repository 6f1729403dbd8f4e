"""The OSD's presets: which readouts each shows, and where."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from dronesim.profile.settings import OsdElement, OsdPlace, OsdPreset, Readouts, SettingsStore


class Anchor(NamedTuple):
    """Where a panel is wanted. Those with one anchor stack, in the order of `OsdElement`."""

    x: float  # 0 is against the left margin, and 1 against the right.
    y: float
    zoom: float = 1.0
    shift: float = 0.0  # Units to the right.


@dataclass(frozen=True, slots=True)
class PresetStyle:
    name: str
    readouts: Readouts
    anchors: Mapping[OsdElement, Anchor]
    zoom: float = 1.0
    margin: float = 20.0
    gap: float = 8.0
    keeps_path_clear: bool = False
    compact: bool = False
    character_grid: bool = False


_TOP_LEFT, _TOP_RIGHT, _LOW_LEFT, _LOW_RIGHT, _BOTTOM = (
    Anchor(*at) for at in ((0, 0), (1, 0), (0, 1), (1, 1), (0.5, 1))
)
_CLEAN = {
    OsdElement.LESSON: _TOP_LEFT,
    OsdElement.CLOCK: _TOP_LEFT,
    OsdElement.BATTERY: _LOW_LEFT,
    OsdElement.SPEED: _LOW_RIGHT,
    OsdElement.HEALTH: _BOTTOM,
    OsdElement.STATUS: _LOW_LEFT,
    OsdElement.POSITION: _TOP_RIGHT,
    OsdElement.TIME_LEFT: _TOP_LEFT,
    OsdElement.LAPS: _TOP_RIGHT,
    OsdElement.MINIMAP: _TOP_RIGHT,
    OsdElement.ORDER: _TOP_RIGHT,
    OsdElement.GHOSTS: _TOP_RIGHT,
    OsdElement.POWER: _LOW_LEFT,
    OsdElement.STICKS: _LOW_RIGHT,
    OsdElement.FRAME_TIME: _LOW_RIGHT,
    OsdElement.SPLITS: _TOP_LEFT,
    OsdElement.RECORDING: _LOW_RIGHT,
    OsdElement.START_LIGHTS: _BOTTOM,
    OsdElement.PROMPTS: _BOTTOM,
    OsdElement.CALLS: _BOTTOM,
    OsdElement.HINTS: _BOTTOM,
    OsdElement.KILLS: _TOP_RIGHT,
    OsdElement.NOTICES: _LOW_LEFT,
}
_BETAFLIGHT = _CLEAN | {
    OsdElement.STATUS: _LOW_RIGHT,
    OsdElement.START_LIGHTS: Anchor(0.5, 0.7),
    OsdElement.PROMPTS: Anchor(0.5, 0.7),
    OsdElement.CALLS: Anchor(0.5, 0.7),
    OsdElement.NOTICES: Anchor(0.5, 0.84),
}
_FULL = _CLEAN | {
    OsdElement.CLOCK: Anchor(0.5, 0),
    OsdElement.SPLITS: Anchor(0.5, 0, shift=180),
    OsdElement.POSITION: Anchor(0.5, 0, shift=-180),
    OsdElement.TIME_LEFT: Anchor(0.5, 0, shift=-300),
    OsdElement.STATUS: _TOP_RIGHT,
    OsdElement.LAPS: _TOP_LEFT,
    OsdElement.ORDER: Anchor(0, 0.45),
    OsdElement.GHOSTS: Anchor(1, 0.5),
    OsdElement.STICKS: _BOTTOM,
    OsdElement.RECORDING: Anchor(0.5, 0, shift=-250),
    OsdElement.START_LIGHTS: Anchor(0.5, 0.3, 1.4),
    OsdElement.PROMPTS: Anchor(0.5, 0.62),
    OsdElement.CALLS: Anchor(0.5, 0.3, 1.15),
    OsdElement.NOTICES: Anchor(0.5, 0.17),
}
PRESETS = {
    OsdPreset.CLEAN: PresetStyle(
        "Clean race", Readouts(), _CLEAN, zoom=0.88, margin=10, gap=5, keeps_path_clear=True, compact=True
    ),
    OsdPreset.BETAFLIGHT: PresetStyle(
        "Betaflight",
        Readouts(laps=False, marker=False, crosshair=True, speed=False, throttle=True, capacity=True, hints=False),
        _BETAFLIGHT,
        gap=0,
        compact=True,
        character_grid=True,
    ),
    OsdPreset.FULL: PresetStyle("Full", Readouts(minimap=True, crosshair=True, sticks=True), _FULL),
}


def choose_preset(store: SettingsStore, preset: OsdPreset) -> None:
    """Change the preset. Each keeps the pilot's own switches and places, so trying one loses nothing."""
    look, switches = store.current.osd_look, store.current.osd
    if preset is not look.preset:
        kept = look.switches | {look.preset: switches}
        chosen = kept.pop(preset, PRESETS[preset].readouts)
        kept = {name: each for name, each in kept.items() if each != PRESETS[name].readouts}
        store.change(osd=chosen, osd_look=replace(look, preset=preset, switches=kept), save=False)


def move_panels(store: SettingsStore, moved: dict[OsdElement, OsdPlace]) -> None:
    """Set the pilot's own places in the preset that is in use."""
    look = store.current.osd_look
    places = {preset: each for preset, each in (look.places | {look.preset: moved}).items() if each}
    store.edit("osd_look", places=places, save=False)
