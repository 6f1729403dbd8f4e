"""Choosing a blackbox log: a file among the pilot's folders, or one of a file's logs."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import platformdirs
import psutil

from dronesim.client.shell.app import App
from dronesim.client.shell.canvas import CENTRE, LEFT
from dronesim.client.shell.theme import MUTED, WHITE, Face, Icon
from dronesim.client.ui import MenuScreen, Rect, Ui
from dronesim.client.ui.dialogs import WIDTH, Action, Modal
from dronesim.lab.analysis.analysis import Analysis
from dronesim.lab.blackbox.files import BINARY_SUFFIXES
from dronesim.storage.errors import one_line, printable

MOST_ENTRIES = 5000
CARD_FORMATS = ("vfat", "exfat", "msdos", "fat", "fat32")
ADVICE = (
    "Choose a log from your flight controller, or drop one on the window. "
    "Betaflight's Blackbox tab saves them, or shows the controller as a drive."
)


class _Entry(NamedTuple):
    path: Path
    is_folder: bool
    changed: float
    size: int

    @property
    def detail(self) -> str:
        with suppress(OSError, OverflowError, ValueError):  # A card's dates can be anything.
            return f"{self.size / 1e6:.1f} MB · {datetime.fromtimestamp(self.changed).astimezone():%Y-%m-%d %H:%M}"
        return ""


class LogPicker(MenuScreen):
    """A folder's logs, the newest first, and then its folders."""

    def __init__(self, app: App, title: str, chosen: Callable[[Path], object], folder: Path | None = None) -> None:
        super().__init__(app)
        self.title, self._chosen, self._places = title, chosen, _places()
        self._enter(folder or next(iter(self._places.values())))

    def file_dropped(self, path: Path) -> None:
        if os.path.isdir(path):  # noqa: PTH112 (never raises)
            self._enter(path)
        else:
            self._chosen(path)

    def text_pasted(self, text: str) -> None:
        if text := text.strip().strip('"'):
            self.file_dropped(self.folder / os.path.expanduser(printable(text)))  # noqa: PTH111 (never raises)

    def build(self, ui: Ui, area: Rect) -> None:
        side, head = area.cut_left(250, 20), area.cut_top(42)
        if ui.button(head.cut_left(100, 14), "Up", icon=Icon.UNDO, enabled=self.folder.parent != self.folder):
            self._enter(self.folder.parent)
        ui.label(head, _shown(str(self.folder), 90), 17, WHITE, Face.BOLD)
        entries = self._entries
        if not entries:
            ui.label(ui.panel(area), self._trouble or "No logs or folders here.", 18, MUTED, align=CENTRE)
        for index, row in ui.rows(area, self.folder, len(entries), 40):
            entry = entries[index]
            icon, detail = (Icon.FOLDER, "") if entry.is_folder else (Icon.CHART, entry.detail)
            if ui.button(row, _shown(entry.path.name), icon=icon, detail=detail, align=LEFT, size=17, key=entry.path):
                self.file_dropped(entry.path)
        ui.paragraph(side.cut_bottom(110), ADVICE, 15)
        for name, folder in self._places.items():
            if ui.button(side.cut_top(40, 6), name, icon=Icon.FOLDER, align=LEFT, size=17):
                self._enter(folder)
        if ui.button(side.cut_top(40), "Type a path", icon=Icon.PEN, align=LEFT, size=17):
            self.ask_text("A log or a folder", "", self.text_pasted, 400)

    def _enter(self, folder: Path) -> None:
        self.folder, self._entries, self._trouble = Path(os.path.abspath(folder)), [], ""  # noqa: PTH100 (keeps links)
        try:
            self._entries = _listing(self.folder)
        except OSError as error:
            self._trouble = f"This folder cannot be read: {error.strerror or error}."
        self.ui.set_focus(self._entries[0].path if self._entries else "Up")


class LogMenu(Modal):
    """What can be done with a log that is open: take another of its file, or one of the `actions`."""

    def __init__(
        self, app: App, analysis: Analysis, take: Callable[[int], object], actions: Mapping[str, Action]
    ) -> None:
        super().__init__(app)
        self._analysis, self._take, self._actions = analysis, take, actions
        self._logs = [summary for summary in analysis.log.in_file if summary.frames]
        self.ui.set_focus(analysis.log.summary.number)

    def compose(self, ui: Ui, whole: Rect) -> None:
        shown = self._analysis.log.summary
        room = self.box(whole, "Logs in this file", WIDTH, 48 * min(len(self._logs), 7) + 56)
        places = room.cut_bottom(42, 22).columns(*[1] * len(self._actions))
        for index, row in ui.rows(room, "logs", len(self._logs), 40, start_at=self._logs.index(shown)):
            log = self._logs[index]
            label, icon = f"Log {log.number}", Icon.CHECK if log.number == shown.number else Icon.CHART
            if ui.button(row, label, icon=icon, detail=f"{log.seconds:.1f} s", key=log.number):
                self.leave()
                self._take(log.number)
        for (label, action), place in zip(self._actions.items(), places, strict=True):
            if ui.button(place, label):
                self.leave()
                action()


def _shown(name: str, most: int = 200) -> str:
    """The end of a name, without what cannot be drawn."""
    name = one_line(name)
    return name if len(name) <= most else f"…{name[-most:]}"


def _places() -> dict[str, Path]:
    """Memory cards and flight controllers that are plugged in, then the usual folders."""
    places = {}
    with suppress(OSError):
        drives = [d.mountpoint for d in psutil.disk_partitions() if d.fstype.lower() in CARD_FORMATS]
        places = {_shown(Path(at).name or at): Path(at) for at in drives[:3] if not at.startswith(("/boot", "/efi"))}
    usual = {"Downloads": platformdirs.user_downloads_dir(), "Documents": platformdirs.user_documents_dir()}
    usual |= {"Desktop": platformdirs.user_desktop_dir()}
    places |= {name: Path(folder) for name, folder in usual.items() if os.path.isdir(folder)}  # noqa: PTH112
    return places | {"Home": Path(os.path.expanduser("~"))}  # noqa: PTH111 (never raises)


def _listing(folder: Path) -> list[_Entry]:
    entries = []
    with os.scandir(folder) as found:
        for entry in islice(found, MOST_ENTRIES):
            with suppress(OSError):  # A broken link, or a file that has just gone.
                if not entry.name.startswith(".") and (entry.is_dir() or (entry.is_file() and _is_log(entry.name))):
                    entries.append(_Entry(Path(entry), entry.is_dir(), entry.stat().st_mtime, entry.stat().st_size))
    return sorted(entries, key=lambda e: (e.is_folder, 0 if e.is_folder else -e.changed // 60, e.path.name.casefold()))


def _is_log(name: str) -> bool:
    """Serial loggers name theirs LOG00001.TXT."""
    name = name.lower()
    return name.endswith((*BINARY_SUFFIXES, ".csv")) or (name.startswith("log") and name.endswith(".txt"))
