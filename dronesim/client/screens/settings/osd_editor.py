"""The screen on which the OSD's panels are moved and resized."""

import math

from msgspec.structs import replace

from dronesim.client.osd.presets import PRESETS, move_panels
from dronesim.client.screens.settings.osd_preview import OsdPreview
from dronesim.client.screens.settings.osd_samples import Situation
from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import Point
from dronesim.client.shell.theme import ACCENT, WHITE, Icon, faded
from dronesim.client.ui import MenuScreen, Rect, Ui
from dronesim.controls.hints import Hint
from dronesim.controls.profile import DeviceKind
from dronesim.profile.settings import LARGEST_PANEL, SMALLEST_PANEL, OsdElement, OsdPlace

NAMES = {
    OsdElement.LESSON: "Lesson's steps",
    OsdElement.SPEED: "Speed, height",
    OsdElement.LAPS: "Laps, scores",
    OsdElement.ORDER: "Running order",
    OsdElement.HINTS: "Control hints",
}
SIZE_STEP = 5  # Percent.
SLIP = 3.0  # Units that the pointer may move in a click, which only chooses a panel.
SNAP = 1.5  # Percent. A panel that is dragged this near to the middle is centred.


def element_name(element: OsdElement) -> str:
    return NAMES.get(element, element.replace("_", " ").capitalize())


class OsdEditorScreen(MenuScreen):
    """A pointer drags the panels in the preview. Keys and pads have the same from the sliders beside it."""

    shade = 0.9

    def __init__(self, app: App) -> None:
        super().__init__(app)
        self.title = f"OSD layout: {PRESETS[app.settings.current.osd_look.preset].name}"
        self.preview, self.situation, self.chosen = OsdPreview(app), Situation.FREE_FLIGHT, OsdElement.CLOCK
        self._grip: Point = (0.0, 0.0)  # From the dragged panel's corner to the pointer.
        self._pressed_at: Point | None = None  # Until the press has become a drag.

    def build(self, ui: Ui, area: Rect) -> None:
        controls = area.cut_left(320, 16)
        self.preview.draw(ui.canvas, area, self.situation, path=True)
        places = self.preview.places
        self.chosen = self.chosen if self.chosen in places else next(iter(places), self.chosen)
        for element, rect in places.items():
            self._handle(ui, element, rect)
        self.situation = ui.choice(controls.cut_top(gap=20), "Show", list(Situation), self.situation)
        self.chosen = ui.choice(
            controls.cut_top(), "Panel", sorted(places, key=element_name), self.chosen, element_name
        )
        if self.chosen in places:
            self._build_sliders(ui, controls)
        moved = self.app.settings.current.osd_look.moved
        if ui.button(controls.cut_top(), "Reset this panel", icon=Icon.UNDO, enabled=self.chosen in moved):
            move_panels(self.app.settings, {name: place for name, place in moved.items() if name is not self.chosen})
        if ui.button(controls.cut_top(gap=14), "Reset all", icon=Icon.RESTART, enabled=bool(moved)):
            warning = "Every panel of this preset goes back to its usual place and size."
            self.confirm("Reset the layout?", warning, "Reset", lambda: move_panels(self.app.settings, {}))
        ui.paragraph(controls, "The outline is the flight path. Panels never overlap: the others make room.")

    def hints(self) -> list[Hint]:
        if self.app.inputs.source.kind is DeviceKind.RADIO:
            return [*super().hints(), Hint(("Hold yaw right",), "Drag a panel")]
        return [*super().hints(), Hint(("Drag",), "Move a panel"), Hint(("Wheel",), "Resize it")]

    def close(self) -> None:
        self.app.settings.save()

    def _handle(self, ui: Ui, element: OsdElement, rect: Rect) -> None:
        """Let the pointer choose, drag and resize one panel."""
        handle = ui.interact(rect, "", element, focusable=False)
        if pointer := handle.pressed_at:
            self.chosen, self._pressed_at, self._grip = element, pointer, (pointer[0] - rect.x, pointer[1] - rect.y)
        elif (pointer := handle.dragged_to) and not (self._pressed_at and math.dist(pointer, self._pressed_at) < SLIP):
            self._pressed_at = None
            x, y = self._percent(Rect(pointer[0] - self._grip[0], pointer[1] - self._grip[1], *rect.size))
            self._put(element, x=50 if abs(x - 50) < SNAP else x, y=y)
        elif handle.glow and (wheel := ui.gesture.wheel):
            self.chosen, scale = element, self._place(element).scale + (SIZE_STEP if wheel < 0 else -SIZE_STEP)
            self._put(element, scale=min(max(scale, SMALLEST_PANEL), LARGEST_PANEL))
        if element is self.chosen or handle.glow:
            ring = rect.inset(-2)
            ui.canvas.outline(ring.at, ring.size, ACCENT if element is self.chosen else faded(WHITE, 0.8), 6, 2)

    def _build_sliders(self, ui: Ui, controls: Rect) -> None:
        place = self._place(self.chosen)
        x = ui.slider(controls.cut_top(), "Across", place.x, 0, 100, unit="%")
        y = ui.slider(controls.cut_top(), "Down", place.y, 0, 100, unit="%")
        scale = ui.slider(
            controls.cut_top(gap=20), "Size", place.scale, SMALLEST_PANEL, LARGEST_PANEL, SIZE_STEP, unit="%"
        )
        if OsdPlace(x, y, round(scale)) != place:
            self._put(self.chosen, x=x, y=y, scale=round(scale))

    def _place(self, element: OsdElement) -> OsdPlace:
        """Where the pilot has put a panel, or else where it stands."""
        moved = self.app.settings.current.osd_look.moved
        return moved.get(element) or OsdPlace(*self._percent(self.preview.places[element]))

    def _percent(self, rect: Rect) -> Point:
        bounds = self.preview.bounds
        across = (rect.x - bounds.x) / max(bounds.width - rect.width, 1)
        down = (rect.y - bounds.y) / max(bounds.height - rect.height, 1)
        x, y = (round(100 * min(max(share, 0.0), 1.0), 1) for share in (across, down))
        return x, y

    def _put(self, element: OsdElement, **changes: float) -> None:
        moved = self.app.settings.current.osd_look.moved
        move_panels(self.app.settings, moved | {element: replace(self._place(element), **changes)})
