"""The first screen: one press from flying, with the autopilot racing behind it."""

from collections.abc import Callable
from dataclasses import dataclass

from dronesim.client.app import App
from dronesim.client.backdrop import Backdrop
from dronesim.client.canvas import LEFT
from dronesim.client.free_flight import Plan
from dronesim.client.screens.choosing import DroneScreen, ModeScreen, TrackScreen, mode_name
from dronesim.client.screens.controllers import ControllersScreen, WizardScreen
from dronesim.client.screens.opponents import OpponentsScreen, fly_with_opponents
from dronesim.client.screens.settings.screen import SettingsScreen
from dronesim.client.screens.shop import ShopScreen
from dronesim.client.screens.shop.pieces import balance_text
from dronesim.client.screens.workbench import open_workbench
from dronesim.client.selection import chosen_plan
from dronesim.client.theme import ACCENT, INK, MUTED, PAD_ICON, WHITE, Face, Icon, faded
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


ENTRIES = (
    Entry("Track", Icon.FLAG, lambda t: t.app.push(TrackScreen(t.app)), lambda t: t.plan.track.name),
    Entry("Drone", Icon.DRONE, lambda t: t.app.push(DroneScreen(t.app)), lambda t: t.plan.drone.name),
    Entry("Flight mode", Icon.SLIDERS, lambda t: t.app.push(ModeScreen(t.app)), lambda t: mode_name(t.plan.mode)),
    Entry("Opponents", Icon.MEDAL, lambda t: t.app.push(OpponentsScreen(t.app, t.plan)), lambda t: t.opponents),
    Entry("Shop", Icon.COINS, lambda t: t.app.push(ShopScreen(t.app)), lambda t: balance_text(t.app.wallet)),
    Entry("Workbench", Icon.WRENCH, lambda t: open_workbench(t.app)),
    Entry("Settings", Icon.GEAR, lambda t: t.app.push(SettingsScreen(t.app, t.plan.stock))),
    Entry("Controllers", PAD_ICON, lambda t: t.app.push(ControllersScreen(t.app)), lambda t: t.app.hub.source.name),
    Entry("Quit", Icon.POWER, lambda t: t.app.quit()),
)


class TitleScreen(MenuScreen):
    has_scene = True
    back_label = "Quit"

    def __init__(self, app: App) -> None:
        super().__init__(app)
        self._told: set[str] = set()
        self.plan: Plan = chosen_plan(app.settings.current, self._warn)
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
        self.app.window.set_subject("Main menu")
        self.ui.set_focus("Fly")
        self.gestures.ignore_sticks()  # Else the next press would go to where their pointer was left.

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
        column = whole.centred(whole.width - 2 * MARGIN, min(whole.height - 72, 640)).cut_left(WIDTH)
        column.x -= 40 * self.arriving
        x, y = column.x, column.cut_top(72, 0).centre[1]
        width = canvas.text((x, y), "DRONE", 76, WHITE, Face.DISPLAY)
        canvas.text((x + width, y), "SIM", 76, ACCENT, Face.DISPLAY)
        ui.label(column.cut_top(24, 16), "FPV drone racing", 20, MUTED)
        if ui.button(column.cut_top(58, 12), "Fly", icon=Icon.PLAY, primary=True, align=LEFT, size=30):
            self._drop_backdrop()
            fly_with_opponents(self.app, self.plan)
        height = min(max((column.height + GAP) // len(ENTRIES) - GAP, 34), 46)  # Rows shrink before the list scrolls.
        for index, row in ui.rows(column, "entries", len(ENTRIES), height):
            entry = ENTRIES[index]
            if ui.button(row, entry.label, icon=entry.icon, detail=entry.detail(self), align=LEFT, size=20):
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
