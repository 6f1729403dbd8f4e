"""Proofreads the text over a flight, as it would be drawn with other OSD settings and in other windows."""

from itertools import cycle, product
from typing import NamedTuple

import pytest
from msgspec.structs import replace

from dronesim.client.osd.arrangement import Arrangement
from dronesim.client.osd.presets import PRESETS
from dronesim.client.shell.app import App
from dronesim.client.shell.overlay import Overlay
from dronesim.client.shell.stage import Stage
from dronesim.client.shell.window import Window
from dronesim.profile.settings import LARGEST_OSD, OsdElement, OsdLook, OsdPlace, OsdPreset, Readouts
from tools.gallery_camera import Proofreader

SIZES = (1280, 720), (1920, 1080), (1024, 768), (2560, 1080), (960, 540)
EVERYTHING = Readouts(**dict.fromkeys(Readouts.__struct_fields__, True))
HEAPED = dict.fromkeys(OsdElement, OsdPlace(40, 30, 130))


class Look(NamedTuple):
    name: str
    readouts: Readouts
    osd: OsdLook
    four_by_three: bool = False
    crowded: bool = False  # It asks for more than fits, so panels may be left out.


LOOKS = (
    *(Look(name, style.readouts, OsdLook(name)) for name, style in PRESETS.items()),
    *(Look(f"{name} in 4:3", style.readouts, OsdLook(name), four_by_three=True) for name, style in PRESETS.items()),
    Look("everything, largest", EVERYTHING, OsdLook(scale=LARGEST_OSD), four_by_three=True, crowded=True),
    Look("everything on one spot", EVERYTHING, OsdLook(places={OsdPreset.CLEAN: HEAPED}), crowded=True),
)


def shows_a_flight(app: App) -> bool:
    return isinstance(getattr(app.screens[-1], "panels", None), Arrangement)


class FlightProofreader:
    """Notes text that is over other text, cut short or outside the picture, and panels that found no room."""

    def __init__(self, app: App) -> None:
        self._app, self._turns = app, cycle(product(SIZES, LOOKS))
        self.faults: set[str] = set()
        self.frames = 0

    def read(self, count: int = len(LOOKS)) -> None:
        """Read the present moment in the next few pairs of a window's size and a look. The scene is not drawn."""
        for _ in range(count):
            size, look = next(self._turns)
            self.faults.update(f"{look.name} at {size[0]}x{size[1]}: {fault}" for fault in self._faults(size, look))
            self.frames += 1

    def _faults(self, size: tuple[int, int], look: Look) -> list[str]:
        app, settings, asked = self._app, self._app.settings.current, []
        add, display = Arrangement.add, replace(settings.display, four_by_three=look.four_by_three)

        def note(panels, element, *more):
            asked.append(element)
            add(panels, element, *more)

        with pytest.MonkeyPatch.context() as patch:
            reader = Proofreader(patch, strict=True)
            patch.setattr(Arrangement, "add", note)
            patch.setattr(Window, "size", size)
            for owner, method in ((Stage, "draw"), (Stage, "draw_picture"), (Overlay, "_draw")):
                patch.setattr(owner, method, lambda *_: None)
            patch.setattr(
                app.settings, "current", replace(settings, osd=look.readouts, osd_look=look.osd, display=display)
            )
            app.draw()
        for placed in app.screens[-1].panels.placed:
            asked.remove(placed.element)
        return [*reader.take_faults(), *(f"no room for {element}" for element in asked if not look.crowded)]
