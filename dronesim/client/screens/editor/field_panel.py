"""The track panel's page about the place where it is flown."""

import math

from msgspec.structs import replace

from dronesim.client.screens.editor.fields import FIELD, Answer, NumberFields
from dronesim.client.screens.editor.widgets import SPACE, caption, chip
from dronesim.client.ui import MenuScreen, Rect
from dronesim.course.maps import Wind
from dronesim.editor import edits, typed
from dronesim.editor.state import EditorState

STRONGEST, STRONGEST_GUSTS = 50.0, 20.0  # m/s, as a file has them.


class FieldPanel:
    def __init__(self, screen: MenuScreen, state: EditorState, fields: NumberFields) -> None:
        self._screen, self._ui, self._state, self._fields = screen, screen.ui, state, fields
        self._towards = 0.0  # Degrees. Still air has no direction of its own.

    def build(self, room: Rect) -> None:
        self._build_wind(room)

    @property
    def _wind(self) -> Wind:
        return self._state.content.header.wind or self._state.layout.site.map.wind

    def _build_wind(self, room: Rect) -> None:
        ui, wind, own = self._ui, self._wind, self._state.content.header.wind is not None
        line = room.cut_top(24, 3)
        if own and chip(ui, line.cut_right(110), "Use the map's").activated:
            self._set("Wind", wind=None)
        line.cut_top(3, 0)
        caption(ui, line, "Wind, m/s" if own else "The map's wind, m/s")
        x, y, z = wind.velocity
        if x or y:
            self._towards = math.degrees(math.atan2(y, x))
        speed, towards, rising, gusts = room.cut_top(FIELD, 2 * SPACE).columns(1, 1.15, 1, 1, gap=SPACE)
        self._speed(speed, "Wind", math.hypot(x, y), (0, STRONGEST), self._blow)
        self._fields.angle(towards, "Towards", round(self._towards, 1), self._veer)
        self._speed(rising, "Rising", z, (-STRONGEST, STRONGEST), self._rise)
        self._speed(gusts, "Gusts", wind.gusts, (0, STRONGEST_GUSTS), self._gust)

    def _speed(self, rect: Rect, label: str, value: float, limits: tuple[float, float], answer: Answer) -> None:
        def read(text: str) -> float:
            return round(typed.within(typed.speed(text), *limits, "m/s"), 4)

        self._fields.field(rect, label, typed.number_text(value, 2), read, answer)

    def _blow(self, speed: float) -> None:
        x, y = (round(speed * along(math.radians(self._towards)), 4) + 0.0 for along in (math.cos, math.sin))
        self._set("Wind", wind=replace(self._wind, velocity=(x, y, self._wind.velocity[2])))

    def _veer(self, degrees: float) -> None:
        self._towards = degrees
        self._blow(min(math.hypot(*self._wind.velocity[:2]), STRONGEST))

    def _rise(self, speed: float) -> None:
        self._set("Wind", wind=replace(self._wind, velocity=(*self._wind.velocity[:2], speed)))

    def _gust(self, speed: float) -> None:
        self._set("Gusts", wind=replace(self._wind, gusts=speed))

    def _set(self, label: str, **fields: object) -> None:
        self._state.document.do(edits.set_details(self._state.content, label, **fields))
