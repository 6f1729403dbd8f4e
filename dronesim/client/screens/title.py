"""The first screen: one press from flying, with the autopilot racing behind it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from dronesim.client.shell.app import App
from dronesim.client.backdrop import Backdrop
from dronesim.client.shell.canvas import CENTRE, LEFT, RIGHT
from dronesim.client.ghosts import ghosts_summary
from dronesim.client.plan import FlightPlan
from dronesim.client.screens.choosing import DroneScreen, ModeScreen, TrackScreen, mode_name
from dronesim.client.screens.controllers import ControllersScreen, WizardScreen
from dronesim.client.screens.ghosts import GhostsScreen
from dronesim.client.screens.opponents import OpponentsScreen, fly_with_opponents
from dronesim.client.screens.settings.screen import SettingsScreen
from dronesim.client.screens.shop import ShopScreen
from dronesim.client.screens.shop.pieces import balance_text
from dronesim.client.screens.workbench import open_workbench
from dronesim.client.selection import chosen_plan
from dronesim.client.shell.theme import ACCENT, INK, MUTED, PAD_ICON, WHITE, Face, Icon, faded
from dronesim.client.ui import GAP, MenuScreen, Rect, Ui
from dronesim.client.ui.page import MARGIN
from dronesim.controls.commands import MenuCommand

WIDTH = 400


@dataclass(frozen=True, slots=True)
class Entry:
    label: str
    icon: str
    action: Callable[["TitleScreen"], object]
    detail: Callable[["TitleScreen"], str] = lambda _: ""


def _race(title: "TitleScreen") -> None:
    from dronesim.client.screens.race import open_race  # These five load only when they are wanted.

    open_race(title.app, title.plan)


def _school(title: "TitleScreen") -> None:
    from dronesim.client.screens.school import open_school

    open_school(title.app)


def _multiplayer(title: "TitleScreen") -> None:
    from dronesim.client.screens.multiplayer import open_multiplayer

    open_multiplayer(title.app)


def _replays(title: "TitleScreen") -> None:
    from dronesim.client.screens.replays import open_replays

    open_replays(title.app)


def _editor(title: "TitleScreen") -> None:
    from dronesim.client.screens.editor import open_editor

    open_editor(title.app)


WAYS_TO_FLY = (
    Entry("Race", Icon.TROPHY, _race),
    Entry("Licence school", Icon.SCHOOL, _school),
    Entry("Multiplayer", Icon.PEOPLE, _multiplayer),
)
CHOICES = (
    Entry("Track", Icon.FLAG, lambda t: t.app.push(TrackScreen(t.app)), lambda t: t.plan.track.name),
    Entry("Drone", Icon.DRONE, lambda t: t.app.push(DroneScreen(t.app)), lambda t: t.plan.drone.name),
    Entry("Flight mode", Icon.SLIDERS, lambda t: t.app.push(ModeScreen(t.app)), lambda t: mode_name(t.plan.mode)),
    Entry("Opponents", Icon.MEDAL, lambda t: t.app.push(OpponentsScreen(t.app, t.plan)), lambda t: t.opponents),
    Entry("Ghosts", Icon.GHOST, lambda t: t.app.push(GhostsScreen(t.app, t.plan)), lambda t: t.ghosts),
)
PLACES = (
    Entry("Replays", Icon.FILM, _replays),
    Entry("Track editor", Icon.MAP, _editor),
    Entry("Workbench", Icon.WRENCH, lambda t: open_workbench(t.app)),
    Entry("Shop", Icon.COINS, lambda t: t.app.push(ShopScreen(t.app))),
    Entry("Settings", Icon.GEAR, lambda t: t.app.push(SettingsScreen(t.app, t.plan.stock))),
    Entry("Controllers", PAD_ICON, lambda t: t.app.push(ControllersScreen(t.app))),
    Entry("Quit", Icon.POWER, lambda t: t.app.quit()),
)


class TitleScreen(MenuScreen):
    has_scene = True
    back_label = "Quit"

    def __init__(self, app: App) -> None:
        super().__init__(app)
        self._told: set[str] = set()
        self.plan: FlightPlan = chosen_plan(app.settings.current, self._warn)
        self.ghosts: str = ""
        self._backdrop: Backdrop | None = None
        self.commands.subscribe(MenuCommand.QUIT, self.back)

    @classmethod
    def open(cls, app: App) -> None:
        """Go back to the title, or put it in place of every screen if the game was started without it."""
        title = next((screen for screen in app.screens if isinstance(screen, cls)), None) or cls(app)
        while app.screens and not title.on_top:
            app.pop()
        if not app.screens:
            app.push(title)
            app.on_unknown_device = lambda device: app.push(WizardScreen(app, device))

    @property
    def backdrop(self) -> Backdrop:
        if self._backdrop is None:
            self._backdrop = Backdrop(self.plan.track, self.plan.stock[1] if self.plan.stock else self.plan.drone)
        return self._backdrop

    @property
    def opponents(self) -> str:
        return ", ".join(skill.title() for skill in self.app.settings.current.opponents.skills) or "None"

    def shown(self) -> None:
        super().shown()
        before, self.plan = self.plan, chosen_plan(self.app.settings.current, self._warn)
        if (before.track, before.stock) != (self.plan.track, self.plan.stock):
            self._drop_backdrop()
        self.ghosts = ghosts_summary(self.plan.track)
        self.app.window.set_subject("Main menu")
        self.ui.set_focus("Fly")
        self.gestures.ignore_sticks()  # Else the next press would go to where their pointer was left.

    def file_dropped(self, path: Path) -> None:
        from dronesim.client.screens.dropping import open_dropped

        open_dropped(self.app, path)

    def update(self, seconds: float) -> None:
        if warnings := self.app.warnings:
            self.message("Trouble with a file", "\n\n".join(warnings))
            warnings.clear()

    def back(self) -> None:
        self.confirm("Quit?", "Your settings are saved.", "Quit", self.app.quit)

    def close(self) -> None:
        self._drop_backdrop()

    def draw_scene(self) -> None:
        self.backdrop.play(self.app.stage, self.app.seconds)

    def compose(self, ui: Ui, whole: Rect) -> None:
        canvas = ui.canvas
        canvas.side_gradient((0, 0), (300, canvas.height), faded(INK, 0.9), faded(INK, 0.78))
        canvas.side_gradient((300, 0), (360, canvas.height), faded(INK, 0.78), faded(INK, 0))
        page = whole.inset(MARGIN, 0)
        page.cut_bottom(14, 0)
        strip = page.cut_bottom(44, 0)
        column = page.centred(page.width, 530).cut_left(WIDTH)
        column.x -= 40 * self.arriving
        x, y = column.x, column.cut_top(72, 0).centre[1]
        width = canvas.text((x, y), "DRONE", 76, WHITE, Face.DISPLAY)
        canvas.text((x + width, y), "SIM", 76, ACCENT, Face.DISPLAY)
        ui.label(column.cut_top(24, 12), "FPV drone racing", 20, MUTED)
        if ui.button(column.cut_top(54, 8), "Fly", icon=Icon.PLAY, primary=True, align=LEFT, size=30):
            self._drop_backdrop()
            fly_with_opponents(self.app, self.plan)
        for entry in WAYS_TO_FLY:
            self._offer(ui, column.cut_top(40, 6), entry, LEFT, 22)
        column.cut_top(6, 0)
        for entry in CHOICES:
            self._offer(ui, column.cut_top(34, 4), entry, LEFT, 18)
        for entry, cell in zip(PLACES, strip.columns(*[1] * len(PLACES), gap=GAP), strict=True):
            self._offer(ui, cell, entry, CENTRE, 18)
        status = f"{self.app.inputs.source.name}   ·   {balance_text(self.app.wallet)}"
        status = canvas.shortened(status, 600, 17)
        width = canvas.measure(status, 17) + 32
        canvas.box((page.right - width, 20), (width, 34), faded(INK, 0.72), 17)
        canvas.text((page.right - 16, 37), status, 17, WHITE, align=RIGHT)

    def _offer(self, ui: Ui, rect: Rect, entry: Entry, align: float, size: float) -> None:
        if ui.button(rect, entry.label, icon=entry.icon, detail=entry.detail(self), align=align, size=size):
            entry.action(self)

    def _drop_backdrop(self) -> None:
        """Its Bullet world holds 30 MiB. The next frame that shows it makes another."""
        if self._backdrop:
            self._backdrop.close()
        self._backdrop = None

    def _warn(self, text: str) -> None:
        if text not in self._told:
            self._told.add(text)
            self.app.warnings.append(text)
