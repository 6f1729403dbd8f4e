"""The box that waits for a key, a button or a switch to bind."""

from collections.abc import Callable

from dronesim.client.shell.app import App
from dronesim.client.shell.theme import MUTED
from dronesim.client.ui import Rect, Ui
from dronesim.client.ui.dialogs import Modal
from dronesim.controls.bindings import Control, Key
from dronesim.controls.catcher import Catcher
from dronesim.controls.hints import Hint
from dronesim.controls.input_manager import Source
from dronesim.controls.joystick import Joystick
from dronesim.controls.keyboard import MOUSE_BUTTONS

WAIT_SECONDS = 6.0  # Then it gives up, which is how a radio cancels.
_ESCAPE = Key("escape")


class Capture(Modal):
    def __init__(
        self,
        app: App,
        source: Source,
        title: str,
        answer: Callable[[Control], object],
        *,
        takes_escape: bool = False,
        takes_mouse: bool = False,
    ) -> None:
        super().__init__(app)
        self.title, self._source, self._answer, self._takes_escape = title, source, answer, takes_escape
        self._catcher = Catcher(source.profile.stick_axes if isinstance(source, Joystick) else (), releases=False)
        self._takes_mouse, self._on_cancel = takes_mouse and not isinstance(source, Joystick), False
        app.inputs.capture = self._pressed

    def update(self, seconds: float) -> None:
        source = self._source
        if not isinstance(source, Joystick):
            gone = False
        elif catch := self._catcher.advance(source.readings, source.take_buttons(), seconds):
            self._finish(catch.control)
            return
        else:
            gone = source not in self.app.inputs.joysticks.values()
        if gone or (self.age > WAIT_SECONDS and not 0 < self._catcher.progress < 1):
            self.leave()

    def close(self) -> None:
        self.app.inputs.capture = None

    def hints(self) -> list[Hint]:
        return [Hint(("Wait",) if self._takes_escape else ("Esc",), "Cancel")]

    def compose(self, ui: Ui, whole: Rect) -> None:
        inner = self.box(whole, self.title, 560, 110)
        if isinstance(self._source, Joystick):
            request = "Press a button, or flip a switch to its position."
        else:
            request = "Press a key or a mouse button." if self._takes_mouse else "Press a key."
        ui.label(inner.cut_top(24, 14), request)
        ui.meter(inner.cut_top(6, 22), 1 - self.age / WAIT_SECONDS, MUTED)
        cancel = inner.cut_right(180)
        self._on_cancel = bool(self.gestures.pointer and cancel.contains(self.gestures.pointer))
        if ui.button(cancel, "Cancel"):
            self.leave()

    def _pressed(self, source: Source, control: Control) -> None:
        if control == _ESCAPE and not (self._takes_escape and source is self._source):
            self.leave()
        elif isinstance(control, Key) and control.name in MOUSE_BUTTONS:
            if self._takes_mouse and not self._on_cancel:
                self._finish(control)
        elif source is self._source and isinstance(control, Key) and control.name:
            self._finish(control)

    def _finish(self, control: Control) -> None:
        self.leave()
        self._answer(control)
