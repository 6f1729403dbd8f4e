"""The list of commands with the controls that give them, and the keyboard's stick keys."""

import dataclasses
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from dronesim.client.screens.controllers.capture import Capture
from dronesim.client.screens.controllers.names import STICK_ENDS, job_name
from dronesim.client.shell.app import App
from dronesim.client.shell.theme import BAD, SLATE, WARNING_ICON, WHITE, faded
from dronesim.client.ui import ROW, Rect, Ui
from dronesim.client.ui.dialogs import Action, Dialog
from dronesim.controls.bindings import AnyBinding, Control, Key, bind
from dronesim.controls.commands import AnyCommand, Command, MenuCommand
from dronesim.controls.input_manager import Source
from dronesim.controls.joystick import Joystick
from dronesim.controls.layouts import known_profile
from dronesim.controls.rebinding import Bindings, StickKey, added, conflicts, control_name, removed

MOST_CONTROLS = 4  # For one command: as many as a row has room for.
_HELD = (Command.FIRE, Command.ZOOM, Command.SCOREBOARD)  # Only these may take a mouse button: menus need them too.
_ESCAPES = (Command.PAUSE, MenuCommand.BACK)


class BindingEditor:
    """Made anew each frame, for one device."""

    def __init__(self, app: App, source: Source) -> None:
        self._app, self._source = app, source
        self.conflicts = conflicts(source.bindings, None if isinstance(source, Joystick) else source.layout.stick_keys)

    def command_rows(self, ui: Ui, rect: Rect, commands: Sequence[AnyCommand]) -> None:
        for index, row in ui.rows(rect, (self._source.name, commands[0]), len(commands), ROW + 4):
            command = commands[index]
            bound = [binding for binding in self._source.bindings if binding.command is command]
            ui.canvas.box(row.at, row.size, faded(SLATE, 0.4), 6)
            inner = row.inset(5)
            name = inner.cut_left(0.34 * inner.width).inset(9, 0)
            rival = next((r for b in bound if (r := self.conflicts.get((command, b.control)))), None)
            if rival:
                ui.label(name.cut_bottom(15, 0), f"Shared with: {job_name(rival)}", 13, BAD)
            ui.label(name, job_name(command), 18, WHITE)
            adder = inner.cut_right(70)
            places = inner.columns(*[1] * max(len(bound), 3), gap=6)
            for n, (binding, place) in enumerate(zip(bound, places, strict=False)):
                self._chip(ui, place, binding, n)
            if ui.button(adder, "Add", size=16, enabled=len(bound) < MOST_CONTROLS, key=("add", command)):
                self._capture(command, None)

    def stick_key_rows(self, ui: Ui, rect: Rect) -> None:
        for job in STICK_ENDS:
            for end, place in enumerate(rect.cut_top(38, 6).columns(1, 1, gap=8)):
                key, name = Key(self._app.inputs.keyboard.layout.stick_keys[job][end]), job_name((job, end))
                rival = self.conflicts.get(((job, end), key))
                detail = control_name(key) + (f", shared with: {job_name(rival)}" if rival else "")
                if ui.button(place, name, detail=detail, icon=WARNING_ICON if rival else ""):
                    self._app.push(Capture(self._app, self._source, name, partial(self._set_stick_key, (job, end))))
                if rival:
                    ui.canvas.outline(place.at, place.size, BAD, 6, 2)

    def _chip(self, ui: Ui, place: Rect, binding: AnyBinding, n: int) -> None:
        name = (binding.label or self._name(binding.control)) + (" off" if binding.on_release else "")
        clashes = (binding.command, binding.control) in self.conflicts
        if ui.button(place, name, size=16, icon=WARNING_ICON if clashes else "", key=(binding.command, n)):
            answers: dict[str, Action | None] = {
                "Change": partial(self._capture, binding.command, binding),
                "Remove": lambda: self._set(removed(self._source.bindings, binding)),
                "Cancel": None,
            }
            self._app.push(Dialog(self._app, job_name(binding.command), f"Bound to {name}.", answers))
        if clashes:
            ui.canvas.outline(place.at, place.size, BAD, 6, 2)

    def _name(self, control: Control) -> str:
        source = self._source
        return control_name(control, known_profile(source.info).bindings if isinstance(source, Joystick) else ())

    def _capture(self, command: AnyCommand, old: AnyBinding | None) -> None:
        def answer(control: Control) -> None:
            others = removed(self._source.bindings, old) if old else self._source.bindings
            self._set(
                added(others, bind(control, command, self._name(control), on_release=bool(old and old.on_release)))
            )

        takes_escape = command in _ESCAPES and not isinstance(self._source, Joystick)
        takes = {"takes_escape": takes_escape, "takes_mouse": command in _HELD}
        self._app.push(Capture(self._app, self._source, job_name(command), answer, **takes))

    def _set(self, bindings: Bindings) -> None:
        inputs, source = self._app.inputs, self._source
        if isinstance(source, Joystick):
            inputs.set_profile(source, replace(source.profile, bindings=bindings))
        else:
            inputs.set_key_layout(dataclasses.replace(source.layout, bindings=bindings))

    def _set_stick_key(self, stick_key: StickKey, control: Control) -> None:
        if isinstance(control, Key):
            (job, end), layout = stick_key, self._app.inputs.keyboard.layout
            less, more = layout.stick_keys[job]
            keys = {**layout.stick_keys, job: (less, control.name) if end else (control.name, more)}
            self._app.inputs.set_key_layout(dataclasses.replace(layout, stick_keys=keys))
