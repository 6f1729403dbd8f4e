"""Arranges a frame's panels so that each is whole, inside the picture, and over no other."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeVarTuple

from dronesim.client.osd.grid import CELL_HEIGHT, CELL_WIDTH, grid_panel
from dronesim.client.osd.layout import OsdPanel, PanelSpace
from dronesim.client.osd.presets import PRESETS, Anchor
from dronesim.client.shell.boxes import ScreenBox, nearest_free
from dronesim.client.shell.canvas import Canvas
from dronesim.profile.settings import OsdElement, OsdLook

Arguments = TypeVarTuple("Arguments")

BOTTOM_EDGE = 0.12  # Of the picture's height: the strip under the flight path, for messages.
MIDDLE_WIDTH = 0.66  # Of the picture's width: the most for text in the middle, between the corners' gauges.
SHRINKS = (1.0, 0.85, 0.7, 0.55)  # Tried in turn, for a panel that finds no room.
LONGEST_SHOWN = 1 / 59  # s. Nobody reads figures faster, so on a fast screen one arrangement serves a few frames.
SIDEWAYS_COST = 4.0  # So that panels with one anchor make a column.
# Where there is no room for these, the others give way.
ESSENTIAL = {
    OsdElement.LESSON,
    OsdElement.HEALTH,
    OsdElement.START_LIGHTS,
    OsdElement.PROMPTS,
    OsdElement.CALLS,
    OsdElement.NOTICES,
}
_RANKS = {element: rank for rank, element in enumerate(OsdElement)}
_nearest_free = lru_cache(maxsize=512)(nearest_free)  # Most frames ask what the last one did.


def flight_path(width: float, height: float) -> ScreenBox:
    """The part of the picture that the default OSD keeps clear: the middle half of its width, above its bottom edge."""
    return ScreenBox(width / 4, 0, width / 2, (1 - BOTTOM_EDGE) * height)


class _Request(NamedTuple):
    element: OsdElement
    build: Callable[..., OsdPanel]
    arguments: tuple[object, ...]


class PlacedPanel(NamedTuple):
    element: OsdElement
    panel: OsdPanel
    box: ScreenBox
    zoom: float


class Arrangement:
    """The panels of one screen. Each frame, `add` them, `arrange` them, draw what follows the world, and `draw`.

    They keep off whatever the canvas has reserved by then, and reserve their own places for the labels that follow.
    """

    def __init__(self) -> None:
        self.placed: list[PlacedPanel] = []
        self.bounds = ScreenBox(0, 0, 0, 0)  # The picture, within its margins.
        self._requests: list[_Request] = []
        self._built: dict[object, OsdPanel] = {}
        self._earlier: dict[object, OsdPanel] = {}
        self._look, self._style = OsdLook(), PRESETS[OsdLook().preset]
        self._age, self._serves = 0.0, False
        self._drawn_on: object = None

    def add(
        self, element: OsdElement, build: Callable[[PanelSpace, *Arguments], OsdPanel], *arguments: *Arguments
    ) -> None:
        """Ask for a panel in this frame. It must follow from its arguments alone, and they must be hashable."""
        self._requests.append(_Request(element, build, arguments))

    def arrange(self, canvas: Canvas, look: OsdLook) -> None:
        """Give each panel the free place nearest to its anchor. Those that the pilot has moved choose first."""
        self._look, self._style, moved = look, PRESETS[look.preset], look.moved
        self._earlier, self._built, self.placed = self._built, {}, []
        self.bounds = self._bounds(canvas)
        requests, self._requests = self._requests, []
        reserved = tuple(box.grown(self._style.gap) for box in canvas.reserved)
        for request in sorted(requests, key=lambda each: (each.element not in moved, _RANKS[each.element])):
            found = self._find(canvas, request, reserved, self.placed)
            if not found and request.element in ESSENTIAL:
                found = self._find(canvas, request, reserved, [p for p in self.placed if p.element in ESSENTIAL])
            if found:
                self.placed = [*(each for each in self.placed if not each.box.overlaps(found.box)), found]
        self._age, self._drawn_on = 0.0, (canvas, canvas.pixels)
        self.reserve(canvas)

    def age(self, seconds: float) -> None:
        """Count a frame's time. On a fast screen, the last arrangement may then serve for it."""
        self._age += seconds
        self._serves = seconds > 0 and self._age + seconds <= LONGEST_SHOWN

    def expire(self) -> None:
        self._serves = False

    def serves(self, canvas: Canvas) -> bool:
        """Whether this frame can `reserve` and `draw` the panels as they are, instead of adding and arranging them."""
        return self._serves and self._drawn_on == (canvas, canvas.pixels)

    def reserve(self, canvas: Canvas) -> None:
        for _, _, (x, y, width, height), _ in self.placed:
            canvas.reserve((x, y), (width, height))

    def draw(self, canvas: Canvas) -> None:
        self._serves = False
        canvas.keep(_draw_all, *((each.panel, each.box[:2], each.zoom) for each in self.placed))

    def anchor(self, element: OsdElement) -> Anchor:
        usual = self._style.anchors[element]
        if place := self._look.moved.get(element):
            return Anchor(place.x / 100, place.y / 100, usual.zoom * place.scale / 100)
        return usual

    def _bounds(self, canvas: Canvas) -> ScreenBox:
        if not self._style.character_grid:
            return ScreenBox(0, 0, canvas.width, canvas.height).grown(-self._style.margin)
        across, down = self._cell
        width, height = across * (canvas.width // across - 2), down * (canvas.height // down - 1)
        return ScreenBox((canvas.width - width) / 2, (canvas.height - height) / 2, width, height)

    @property
    def _cell(self) -> tuple[float, float]:
        return CELL_WIDTH * self._look.scale / 100, CELL_HEIGHT * self._look.scale / 100

    def _find(
        self, canvas: Canvas, request: _Request, reserved: tuple[ScreenBox, ...], others: list[PlacedPanel]
    ) -> PlacedPanel | None:
        style, anchor = self._style, self.anchor(request.element)
        taken = (*reserved, *(each.box.grown(style.gap) for each in others))
        if confined := style.keeps_path_clear and request.element not in self._look.moved:
            taken += (flight_path(canvas.width, canvas.height),)
        for zoom, width in self._forms(canvas, anchor):
            panel = self._build(canvas, request, zoom, width)
            if confined and panel.width * zoom > width:  # It cannot be wrapped, so it is scaled to its column.
                zoom = 0.98 * width / panel.width
                panel = self._build(canvas, request, zoom, width)
            wanted = self._wanted(anchor, panel.width * zoom, panel.height * zoom)
            if box := _nearest_free(wanted, self.bounds, taken, SIDEWAYS_COST):
                return PlacedPanel(request.element, panel, box, zoom)
        return None

    def _forms(self, canvas: Canvas, anchor: Anchor) -> Iterator[tuple[float, float]]:
        """Each scale and width to try, the best first. What belongs in the middle may go into a column instead."""
        style = self._style
        column = canvas.width / 4 - style.margin if style.keeps_path_clear else 0.29 * canvas.width
        widths = (MIDDLE_WIDTH * canvas.width, column) if 0.25 < anchor.x < 0.75 else (column,)
        for shrink in SHRINKS:
            for width in widths:
                yield shrink * anchor.zoom * style.zoom * self._look.scale / 100, width

    def _build(self, canvas: Canvas, request: _Request, zoom: float, width: float) -> OsdPanel:
        key = request, zoom * canvas.scale, width / zoom, self._look.preset, self.anchor(request.element).x
        if (panel := self._earlier.get(key)) is None:
            with canvas.placed((0, 0), zoom):
                space = PanelSpace(canvas, width / zoom - 0.01, self._style.compact)
                panel = request.build(space, *request.arguments)
                if self._style.character_grid:
                    panel = grid_panel(space, panel, self.anchor(request.element).x)
        self._built[key] = panel
        return panel

    def _wanted(self, anchor: Anchor, width: float, height: float) -> ScreenBox:
        bounds = self.bounds
        right = anchor.x * (bounds.width - width) + anchor.shift * self._look.scale / 100
        down = anchor.y * (bounds.height - height)
        if self._style.character_grid:
            right, down = (cell * round(length / cell) for length, cell in zip((right, down), self._cell, strict=True))
        return ScreenBox(bounds.x + right, bounds.y + down, width, height)


def _draw_all(canvas: Canvas, *panels: tuple[OsdPanel, tuple[float, float], float]) -> None:
    for panel in panels:
        canvas.keep(_draw, *panel)


def _draw(canvas: Canvas, panel: OsdPanel, at: tuple[float, float], zoom: float) -> None:
    with canvas.placed(at, zoom):
        panel.draw(canvas)
