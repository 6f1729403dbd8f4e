"""The editor's keys. `help.py` lists them for the pilot."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import pygame

from dronesim.client.shell.devices import key_name
from dronesim.client.ui.text_entry import is_shortcut
from dronesim.course.objects import Kind
from dronesim.editor import routing
from dronesim.editor.desk import Tool
from dronesim.editor.viewpoint import Outlook

if TYPE_CHECKING:
    from dronesim.client.screens.editor.screen import EditorScreen

Action = Callable[[], object]
TOOLS = (Tool.MOVE, Tool.ROTATE, Tool.SCALE, Tool.ROUTE, Tool.TAPE)


def chord(event: pygame.Event) -> str:
    """As in `ctrl+shift+z`. Ctrl goes with the letter on the key; the digits are the top row on any layout."""
    control, label = is_shortcut(event, event.key), pygame.key.name(event.key, use_compat=False).lower()
    name = label if control and label.isascii() else key_name(event)
    if pygame.KSCAN_1 <= (place := getattr(event, "scancode", 0)) <= pygame.KSCAN_9:
        return str(place - pygame.KSCAN_1 + 1)
    return "ctrl+" * control + "shift+" * bool(getattr(event, "mod", 0) & pygame.KMOD_SHIFT) + name


def shortcuts(screen: "EditorScreen") -> dict[str, Action]:
    desk, document, viewpoint = screen.desk, screen.desk.document, screen.desk.viewpoint

    def look(wanted: Outlook) -> None:
        viewpoint.outlook = Outlook.ORBIT if viewpoint.outlook is wanted else wanted

    def flip() -> None:
        if desk.step is not None:
            document.do(routing.flip(desk.content, desk.step))

    def cut() -> None:
        screen.copy()
        desk.delete()

    def take_gate() -> None:
        desk.take_up(Kind.GATE)
        screen.focus_scene()

    return {
        **{str(number): partial(screen.use, tool) for number, tool in enumerate(TOOLS, 1)},
        "6": take_gate,
        "r": partial(desk.turn, 1),
        "shift+r": partial(desk.turn, -1),
        "end": desk.drop,
        "x": flip,
        "g": screen.view_bar.next_grid,
        "f": desk.frame,
        "t": partial(look, Outlook.TOP),
        "c": partial(look, Outlook.FREE),
        "v": screen.focus_scene,
        "ctrl+z": document.undo,
        "ctrl+y": document.redo,
        "ctrl+shift+z": document.redo,
        "ctrl+a": desk.select_all,
        "ctrl+d": desk.duplicate,
        "ctrl+c": screen.copy,
        "ctrl+x": cut,
        "ctrl+v": screen.paste,
        "delete": desk.delete,
        "backspace": desk.delete,
        "ctrl+s": screen.files.save,
        "ctrl+shift+s": screen.files.save_as,
        "ctrl+e": lambda: screen.files.save_sheet(feet=desk.preferences.feet),
        "f1": screen.show_help,
        "f5": screen.fly,
        "f6": screen.send_autopilot,
    }
